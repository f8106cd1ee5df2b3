//! JSON in and out, within the limits. No number here ever becomes a float.

mod writer;

use serde::{Deserialize, Serialize};

use self::writer::Writer;
use crate::domain::{Error, Result, limits, text::excerpt};

/// The text of a body, without a byte order mark.
pub fn text(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).map_err(|_| Error::invalid("the body is not UTF-8"))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Reads a JSON object. Serde alone would also fill a struct from an array.
pub fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    if !text.trim_ascii_start().starts_with('{') {
        return Err(Error::invalid("expected a JSON object"));
    }
    serde_json::from_str(text).map_err(|error| {
        Error::invalid(format!("cannot read the JSON: {}", excerpt(&error.to_string(), 120)))
    })
}

/// Refuses JSON that nests past the limit. Call it once, on a whole document.
pub fn check_nesting(text: &str) -> Result<()> {
    if text.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count() <= limits::NESTING {
        return Ok(());
    }
    if depths(text).any(|(_, depth)| depth > limits::NESTING) {
        let limit = limits::NESTING;
        return Err(Error::invalid(format!("JSON may nest {limit} levels deep at most")));
    }
    Ok(())
}

/// The position of each bracket outside a string, and how many are open after it.
pub fn depths(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    text.bytes().enumerate().filter_map(move |(position, byte)| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            b'{' | b'[' | b'}' | b']' if !in_string => {
                let opens = matches!(byte, b'{' | b'[');
                depth = if opens { depth + 1 } else { depth.saturating_sub(1) };
                return Some((position, depth));
            }
            _ => {}
        }
        None
    })
}

/// How many bytes of a string's text come before its first quotation mark, backslash or control
/// character. It looks at eight at a time.
pub fn plain_length(text: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let mut rest = text;
    while let Some((word, after)) = rest.split_first_chunk() {
        let word = u64::from_le_bytes(*word);
        // Sets the top bit of each byte that is below `limit`; exact up to the first such byte.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let special = (below(word, b' ') | equal(b'"') | equal(b'\\')) & (ONES << 7);
        if special != 0 {
            return text.len() - rest.len() + special.trailing_zeros() as usize / 8;
        }
        rest = after;
    }
    while let [b' '..=b'!' | b'#'..=b'[' | b']'.., after @ ..] = rest {
        rest = after;
    }
    text.len() - rest.len()
}

/// `value` as JSON text.
pub fn write(value: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(1024);
    append(&mut bytes, value);
    String::from_utf8(bytes).unwrap_or_default()
}

/// Adds `value` as JSON to the end of `bytes`.
pub fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    let mut writer = Writer::new(bytes);
    let written = value.serialize(&mut writer);
    debug_assert!(written.is_ok(), "one of our types has a shape that the writer refuses");
    writer.finish();
}
