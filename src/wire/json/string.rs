//! The inside of a JSON string: where its escapes are, and what they stand for.

use std::borrow::Cow;

use crate::domain::compose::Piece;

/// How many bytes come before the first quotation mark, backslash or control character. It looks
/// at eight at a time.
#[inline(always)]
pub fn plain_length(text: &[u8]) -> usize {
    let mut rest = text;
    while let Some((word, after)) = rest.split_first_chunk() {
        if let Some(index) = first_special(*word) {
            return text.len() - rest.len() + index;
        }
        rest = after;
    }
    if let Some(last) = text.last_chunk() {
        return first_special(*last).map_or(text.len(), |index| text.len() - last.len() + index);
    }
    while let [b' '..=b'!' | b'#'..=b'[' | b']'.., after @ ..] = rest {
        rest = after;
    }
    text.len() - rest.len()
}

#[inline(always)]
fn first_special(bytes: [u8; 8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let word = u64::from_le_bytes(bytes);
    // Sets the top bit of each byte that is below `limit`; exact up to the first such byte.
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let special = (below(word, b' ') | equal(b'"') | equal(b'\\')) & (ONES << 7);
    (special != 0).then(|| special.trailing_zeros() as usize / 8)
}

/// The text that the inside of a string stands for. None if it has half a surrogate pair.
pub fn unescape(inside: &str) -> Option<Cow<'_, str>> {
    if plain_length(inside.as_bytes()) == inside.len() {
        return Some(inside.into());
    }
    let (mut text, mut rest) = (String::with_capacity(inside.len()), inside);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (character, length) = escaped_character(escape.as_bytes())?;
        text.push_str(plain);
        text.push(character);
        rest = escape.get(length..)?;
    }
    Some((text + rest).into())
}

/// The character that the bytes after a backslash stand for, and how many they are.
fn escaped_character(escape: &[u8]) -> Option<(char, usize)> {
    let character = match escape {
        [b'b', ..] => '\u{8}',
        [b'f', ..] => '\u{c}',
        [b'n', ..] => '\n',
        [b'r', ..] => '\r',
        [b't', ..] => '\t',
        [b'u', digits @ ..] => {
            let second = digits.get(4..)?.strip_prefix(b"\\u").and_then(code_unit);
            let units = [code_unit(digits)?, second.unwrap_or_default()];
            let character = char::decode_utf16(units).next()?.ok()?;
            return Some((character, 6 * character.len_utf16() - 1));
        }
        _ => char::from(*escape.first()?),
    };
    Some((character, 1))
}

/// The value of the four hexadecimal digits that `text` starts with.
pub fn code_unit(text: &[u8]) -> Option<u16> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u16);
    text.get(..4)?.iter().try_fold(0, |unit, &byte| Some(unit << 4 | digit(byte)?))
}

/// Adds `text`, which is UTF-8, to the end of `json` as a string.
pub fn add_quoted(json: &mut Vec<u8>, text: &[u8]) {
    json.push(b'"');
    let mut rest = text;
    while let Some(word) = rest.first_chunk() {
        // Copying too much and taking some back is quicker than a copy of unknown length.
        let (start, special) = (json.len(), first_special(*word));
        word.add_to(json);
        let Some(plain) = special else {
            rest = rest.get(word.len()..).unwrap_or_default();
            continue;
        };
        json.truncate(start + plain);
        if let Some([special, after @ ..]) = rest.get(plain..) {
            add_escaped(json, *special);
            rest = after;
        }
    }
    rest.iter().for_each(|&byte| add_escaped(json, byte));
    json.push(b'"');
}

#[inline(always)]
fn add_escaped(json: &mut Vec<u8>, byte: u8) {
    match byte {
        b'"' | b'\\' => [b'\\', byte].add_to(json),
        b' '.. => json.push(byte),
        _ => add_control(json, byte),
    }
}

#[cold]
fn add_control(json: &mut Vec<u8>, byte: u8) {
    match byte {
        b'\n' => json.extend(br"\n"),
        b'\r' => json.extend(br"\r"),
        b'\t' => json.extend(br"\t"),
        _ => json.extend(format!(r"\u{byte:04x}").as_bytes()),
    }
}
