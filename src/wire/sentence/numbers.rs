//! Where a number ends, and numbers in words: `2.5k`, `3 million`, `two hundred and fifty`.

use super::{
    lexicon::{Link, Meaning},
    scan::{Kind, Token},
};

/// Whether `text` starts with a digit, or a point and a digit.
pub fn starts(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

/// The bytes of the number that `text` starts with, with its separators and exponent.
pub fn length(text: &str) -> usize {
    fn digits(text: &str) -> usize {
        text.bytes().take_while(u8::is_ascii_digit).count()
    }
    let mut rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    // A space groups thousands only in `1 000 000`: after a short first group, and before a mark.
    let mut spaced = matches!(digits(text), 1..=3);
    loop {
        let grouped = rest.strip_prefix([' ', '\u{a0}', '\u{2009}', '\u{202f}']);
        let next = grouped.filter(|next| spaced && digits(next) == 3).or_else(|| {
            spaced = false;
            let exponent = rest.strip_prefix(['e', 'E']);
            let signed = exponent.map(|next| next.strip_prefix(['+', '-']).unwrap_or(next));
            signed.or_else(|| rest.strip_prefix(['.', ',', '\'', '’']))
        });
        match next.filter(|next| digits(next) > 0) {
            Some(next) => rest = next.trim_start_matches(|c: char| c.is_ascii_digit()),
            None => return text.len() - rest.len(),
        }
    }
}

/// Turns each scaled number, and each run of number words, into one number.
pub fn join(tokens: &mut Vec<Token<'_>>) {
    let mut at = 0;
    while let Some(rest @ [_, ..]) = tokens.get(at..) {
        if let Some((count, number)) = scaled(rest).or_else(|| spelled(rest)) {
            tokens.drain(at + 1..at + count);
            tokens
                .get_mut(at)
                .into_iter()
                .for_each(|first| first.kind = Kind::Number(number.clone()));
        }
        at += 1;
    }
}

/// `2.5k`, `3 hundred thousand`.
fn scaled(tokens: &[Token<'_>]) -> Option<(usize, String)> {
    let [Token { kind: Kind::Number(digits), .. }, rest @ ..] = tokens else {
        return None;
    };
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
