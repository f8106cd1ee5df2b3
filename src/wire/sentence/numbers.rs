//! Where a number ends, and numbers in words: `2.5k`, `3 million`, `two hundred and fifty`.

use super::{
    lexicon::{Link, Meaning},
    scan::{Kind, Token},
};
use crate::domain::numeral::leading_digits;

/// Whether `text` starts with a digit, or a point and a digit.
pub fn starts(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

/// The bytes of the number that `text` starts with, with its separators and exponent.
pub fn length(text: &str) -> usize {
    let mut rest = after_digits(text);
    // A space groups thousands only in `1 000 000`: after a short first group, and before a mark.
    let mut spaced = matches!(leading_digits(text), 1..=3);
    loop {
        let grouped = rest.strip_prefix([' ', '\u{a0}', '\u{2009}', '\u{202f}']);
        let next = grouped.filter(|next| spaced && leading_digits(next) == 3).or_else(|| {
            spaced = false;
            let exponent = rest.strip_prefix(['e', 'E']);
            let signed = exponent.map(|next| next.strip_prefix(['+', '-']).unwrap_or(next));
            signed.or_else(|| rest.strip_prefix(['.', ',', '\'', '’']))
        });
        match next.filter(|next| leading_digits(next) > 0) {
            Some(next) => rest = after_digits(next),
            None => return text.len() - rest.len(),
        }
    }
}

fn after_digits(text: &str) -> &str {
    text.get(leading_digits(text)..).unwrap_or_default()
}

/// Turns each scaled number, and each run of number words, into one number.
pub fn join(tokens: &mut Vec<Token<'_>>) {
    let mut at = 0;
    while let Some(rest @ [first, ..]) = tokens.get(at..) {
        let joined = match &first.kind {
            Kind::Number(digits) => scaled(digits, rest.get(1..).unwrap_or_default()),
            Kind::Word(Meaning::Article | Meaning::Cardinal(_)) => spelled(rest),
            _ => None,
        };
        if let Some((count, number)) = joined {
            tokens.drain(at + 1..at + count);
            if let Some(first) = tokens.get_mut(at) {
                first.kind = Kind::Number(number.into());
            }
        }
        at += 1;
    }
}

/// `2.5k`, `3 hundred thousand`.
fn scaled(digits: &str, rest: &[Token<'_>]) -> Option<(usize, String)> {
    let (count, power) = match (rest.first()?.meaning()?, rest.get(1).and_then(Token::meaning)) {
        (Meaning::Scale(2), Some(Meaning::Scale(power @ 3..))) => (3, power + 2),
        (Meaning::Scale(power), _) => (2, power),
        _ => return None,
    };
    Some((count, format!("{digits}E{power}")))
}

/// The longest sound number in words that `tokens` start with, and how many it takes.
fn spelled(tokens: &[Token<'_>]) -> Option<(usize, String)> {
    // `group` is what has been said since the last scale of a thousand or more.
    let (mut total, mut group, mut ceiling) = (0_u64, 0_u64, u8::MAX);
    let (mut count, mut last) = (0, None);
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).and_then(Token::meaning);
        let is_word = token.text.len() > 2;
        match (last, token.meaning()) {
            (None, Some(Meaning::Article)) if matches!(next, Some(Meaning::Scale(_))) => group = 1,
            (None | Some(Meaning::Scale(_) | Meaning::Link(_)), Some(Meaning::Cardinal(value))) => {
                group += u64::from(value);
            }
            (Some(Meaning::Cardinal(20..)), Some(Meaning::Cardinal(value @ 1..10))) => {
                group += u64::from(value);
            }
            (_, Some(Meaning::Scale(2))) if (1..100).contains(&group) => group *= 100,
            (_, Some(Meaning::Scale(power @ 3..))) if group > 0 && power < ceiling && is_word => {
                total += group * 10_u64.pow(power.into());
                (group, ceiling) = (0, power);
            }
            (Some(Meaning::Scale(_)), Some(Meaning::Link(Link::And)))
                if token.text.eq_ignore_ascii_case("and")
                    && matches!(next, Some(Meaning::Cardinal(_))) => {}
            _ => break,
        }
        (count, last) = (index + 1, token.meaning());
    }
    (count > 0 && total + group > 0).then(|| (count, (total + group).to_string()))
}
