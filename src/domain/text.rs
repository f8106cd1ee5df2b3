//! Quoting other people's text in our own messages.

/// At most `limit` characters of `text`, on one line.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut characters = text.trim().chars();
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let mut kept: String = characters.by_ref().take(limit).map(printable).collect();
    if characters.next().is_some() {
        kept.push('…');
    }
    kept
}

/// The start of a value that a caller sent, in quotation marks.
pub fn quoted(text: &str) -> String {
    format!("'{}'", excerpt(text, 40))
}
