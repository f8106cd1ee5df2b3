//! JSON in and out, within the limits. No number here ever becomes a float.

mod answers;
mod raw;
mod reader;
mod scanner;
mod string;
mod writer;

use serde::{Deserialize, Serialize, de::IgnoredAny};

use self::writer::Writer;
pub use self::{
    answers::{append_quote, append_verification},
    raw::{Raw, Written},
    scanner::Scanner,
    string::{add_quoted, unescape},
};
use crate::domain::{Error, Result, limits, text::excerpt};

/// The name by which our reader and writer know a [`Raw`].
const RAW: &str = "$";

/// The text of a body, without a byte order mark.
pub fn text(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).map_err(|_| Error::invalid("the body is not UTF-8"))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Reads a JSON object that a caller sent, which must not nest past the limit.
pub fn request<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    object_within(Scanner::within(text, limits::NESTING))
        .map_err(|error| check_nesting(text).err().unwrap_or(error))
}

/// Reads a JSON object.
pub fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    object_within(Scanner::new(text))
}

fn object_within<'a, T: Deserialize<'a>>(mut scanner: Scanner<'a>) -> Result<T> {
    if !scanner.text.trim_ascii_start().starts_with('{') {
        return Err(Error::invalid("expected a JSON object"));
    }
    read_all(&mut scanner)
}

/// Reads one value of any type.
pub fn read<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    read_all(&mut Scanner::new(text))
}

fn read_all<'a, T: Deserialize<'a>>(scanner: &mut Scanner<'a>) -> Result<T> {
    let text = scanner.text;
    match T::deserialize(&mut *scanner) {
        Ok(value) if scanner.peek().is_none() => Ok(value),
        Ok(_) => Err(unreadable(text, "something follows it")),
        Err(misfit) => Err(unreadable(text, &format!("{misfit}, at byte {}", scanner.position()))),
    }
}

fn unreadable(text: &str, misfit: &str) -> Error {
    let reason = syntax_error(text);
    let reason = excerpt(reason.as_deref().unwrap_or(misfit), 120);
    Error::invalid(format!("cannot read the JSON: {reason}"))
}

/// What is wrong with the syntax of `text`, and where, in the words of `serde_json`.
pub fn syntax_error(text: &str) -> Option<String> {
    serde_json::from_str::<IgnoredAny>(text).err().map(|error| error.to_string())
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

/// `value` as JSON text.
pub fn write(value: &impl Serialize) -> String {
    String::from_utf8(bytes(value)).unwrap_or_default()
}

/// `value` as the bytes of JSON.
pub fn bytes(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = buffer();
    append(&mut bytes, value);
    bytes
}

/// Room for most answers.
pub fn buffer() -> Vec<u8> {
    Vec::with_capacity(1024)
}

/// Adds `value` as JSON to the end of `bytes`.
pub fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    let written = value.serialize(&mut Writer::new(bytes));
    debug_assert!(written.is_ok(), "one of our types has a shape that the writer refuses");
}
