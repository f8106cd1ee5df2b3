//! Text to tokens: words, marks, numbers and dates, each with the meaning that it has alone.

use std::{borrow::Cow, mem::discriminant};

use time::Date;

use super::{
    lexicon::{self, Link, Meaning},
    numbers,
};
use crate::{
    domain::{Currency, When, calendar::plus_days, numeral::leading_digits, when::parse_date},
    wire::dates::Spelling,
};

#[derive(Clone, Debug)]
pub enum Kind<'a> {
    Word(Meaning),
    /// As written, with an exponent for any scale: `2.5k` is `2.5E3`.
    Number(Cow<'a, str>),
    /// The date, or why it cannot be told.
    Date(Result<When, String>),
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind<'a>,
}

impl Token<'_> {
    pub fn meaning(&self) -> Option<Meaning> {
        match self.kind {
            Kind::Word(meaning) => Some(meaning),
            _ => None,
        }
    }

    /// Inlined, so that another kind of word is told by one comparison.
    #[inline(always)]
    pub fn means(&self, meaning: Meaning) -> bool {
        matches!(self.kind, Kind::Word(own) if discriminant(&own) == discriminant(&meaning) && own == meaning)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number(_))
    }

    pub fn is_currency(&self) -> bool {
        matches!(self.kind, Kind::Word(Meaning::Code(_) | Meaning::Unit(_)))
    }
}

const DASHES: [char; 4] = ['-', '−', '–', '—'];

pub fn tokens(text: &str, today: Date) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::with_capacity(16);
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(is_silent);
        let Some(first) = rest.chars().next() else {
            return tokens;
        };
        let before = text.get(..text.len() - rest.len()).unwrap_or_default();
        let (length, kind) = if first.is_alphabetic() {
            word(rest, today)
        } else if numbers::starts(rest) && !ends_word(before, rest) {
            number(before, rest, today)
        } else {
            mark(rest, first)
        };
        let Some((written, after)) = rest.split_at_checked(length.max(first.len_utf8())) else {
            return tokens;
        };
        match kind {
            Some(Kind::Word(Meaning::Unknown)) if push_pair(&mut tokens, written) => {}
            Some(kind) => tokens.push(Token { text: written, kind }),
            None => {}
        }
        rest = after;
    }
}

/// Spaces, and the marks that only dress a text up.
fn is_silent(c: char) -> bool {
    match c {
        '\n' => false,
        '"' | '\'' | '`' | '*' | '_' | '(' | ')' | '[' | ']' | '{' | '}' => true,
        '“' | '”' | '‘' | '’' | '•' | '\u{fe0f}' => true,
        _ => c.is_whitespace(),
    }
}

/// Whether `rest` starts with a full stop that touches the word before it, as in `Thanks.5 USD`.
fn ends_word(before: &str, rest: &str) -> bool {
    rest.starts_with('.') && before.ends_with(char::is_alphanumeric)
}

fn word_length(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    match text.as_bytes().get(ascii) {
        Some(0x80..) => text.len() - text.trim_start_matches(char::is_alphabetic).len(),
        _ => ascii,
    }
}

fn word(text: &str, today: Date) -> (usize, Option<Kind<'_>>) {
    let (length, meaning) = known_word(text);
    let kind = match meaning {
        Meaning::Today => Kind::Date(Ok(When::Latest)),
        Meaning::Yesterday => Kind::Date(Ok(When::Day(plus_days(today, -1)))),
        Meaning::Time | Meaning::Unknown => match date(text, today) {
            Some(found) => return found,
            None => Kind::Word(meaning),
        },
        _ => Kind::Word(meaning),
    };
    (length, Some(kind))
}

/// The longest entry of the lexicon that `text` starts with, or else its first word.
fn known_word(text: &str) -> (usize, Meaning) {
    let length = word_length(text);
    let (word, after) = text.split_at_checked(length).unwrap_or((text, ""));
    let entry = |length| Some((length, lexicon::meaning(text.get(..length)?)?));
    if let Some(ending) = after.strip_prefix(['\'', '’']).filter(|rest| word_length(rest) > 0) {
        let whole = text.len() - ending.len() + word_length(ending);
        let meaning = match ending.get(..word_length(ending)).unwrap_or_default() {
            "s" | "S" => lexicon::meaning(word).or_else(|| code(word)),
            ending => lexicon::meaning(&format!("{word}'{ending}")),
        };
        return (whole, meaning.unwrap_or(Meaning::Unknown));
    }
    let alone = lexicon::entry(word);
    let longer = match after.as_bytes() {
        [b' ' | b'-' | b'_', ..] if alone.opens_phrase => {
            entry(length + 1 + after.get(1..).map_or(0, word_length))
        }
        [b'$', ..] => entry(length + 1),
        [b'.', _, b'.', ..] => entry(length + 3),
        _ => None,
    };
    longer.unwrap_or_else(|| match word {
        "US" => (length, Meaning::Nation(Currency::from_letters(*b"USD"))),
        _ => (length, alone.meaning.or_else(|| code(word)).unwrap_or(Meaning::Unknown)),
    })
}

fn code(word: &str) -> Option<Meaning> {
    let code = Currency::parse(Some(word).filter(|word| word.len() == 3)?).ok()?;
    if code.is_listed() {
        return Some(Meaning::Code(code));
    }
    word.bytes().all(|byte| byte.is_ascii_uppercase()).then_some(Meaning::Homonym(code))
}

/// Adds a pair written as one word, such as `EURUSD`, if `word` is one.
fn push_pair<'a>(tokens: &mut Vec<Token<'a>>, word: &'a str) -> bool {
    let token = |text| {
        let meaning = code(text).filter(|meaning| matches!(meaning, Meaning::Code(_)))?;
        Some(Token { text, kind: Kind::Word(meaning) })
    };
    let pair = word.split_at_checked(3).and_then(|(base, quote)| token(base).zip(token(quote)));
    let link = Token { text: "/", kind: Kind::Word(Meaning::Link(Link::Versus)) };
    pair.map(|(base, quote)| tokens.extend([base, link, quote])).is_some()
}

fn number<'a>(before: &str, text: &'a str, today: Date) -> (usize, Option<Kind<'a>>) {
    let digits = leading_digits(text);
    // Eight digits are an amount, unless they follow "on".
    let after_on = || before.ends_with(" on ") || before.ends_with("On ");
    let may_be_date = matches!(digits, 1 | 2 | 4) || (digits == 8 && after_on());
    if may_be_date && let Some(found) = date(text, today) {
        return found;
    }
    let length = numbers::length(text);
    let (written, after) = text.split_at_checked(length).unwrap_or((text, ""));
    let suffix = after.get(..word_length(after)).unwrap_or_default();
    if matches!(suffix, "st" | "nd" | "rd" | "th" | "am" | "pm") {
        return (length + suffix.len(), Some(Kind::Word(Meaning::Time)));
    }
    match after.trim_start_matches(' ').strip_prefix('%') {
        Some(rest) => (text.len() - rest.len(), Some(Kind::Word(Meaning::Unknown))),
        // Ledgers write a negative amount as `100-` or `(100)`.
        None if after.starts_with("- ") || (before.ends_with('(') && after.starts_with(')')) => {
            (length + 1, Some(Kind::Word(Meaning::Unknown)))
        }
        None => (length, Some(Kind::Number(written.into()))),
    }
}

fn date(text: &str, today: Date) -> Option<(usize, Option<Kind<'_>>)> {
    let (spelling, rest) = Spelling::leading(text, today)?;
    let mut when = spelling.when(None).map_err(|error| error.into_message());
    // In `on August 29, 25 USD to EUR`, what looks like the year may be the amount.
    let (_, next) = known_word(rest.trim_start_matches(' '));
    let before_currency = matches!(next, Meaning::Code(_) | Meaning::Unit(_) | Meaning::Scale(_));
    if before_currency && text.get(..10).and_then(parse_date).is_none() {
        when = Err("I cannot tell where the date ends and the amount begins".to_owned());
    }
    Some((text.len() - rest.len(), Some(Kind::Date(when))))
}

fn mark(text: &str, first: char) -> (usize, Option<Kind<'_>>) {
    let entry = |length| Some((length, lexicon::meaning(text.get(..length)?)?));
    let length = first.len_utf8();
    let arrow = matches!(first, '-' | '=').then(|| entry(3).or_else(|| entry(2))).flatten();
    if let Some((length, meaning)) = arrow.or_else(|| entry(length)) {
        return (length, Some(Kind::Word(meaning)));
    }
    if !DASHES.contains(&first) {
        return (length, Some(Kind::Word(Meaning::Unknown)));
    }
    let after = text.get(length..).unwrap_or_default();
    if numbers::starts(after) {
        let length = numbers::length(after);
        let written = format!("-{}", after.get(..length).unwrap_or_default());
        return (text.len() - after.len() + length, Some(Kind::Number(written.into())));
    }
    // Before an amount, as in `-$5` or `- USD 5`, a dash may be a minus sign.
    let ahead = after.trim_start_matches(' ').trim_start_matches(char::is_alphabetic);
    let ahead = ahead.trim_start_matches(['$', '€', '£', '¥', '₹', '₩', ' ']);
    let named = !matches!(known_word(after.trim_start()).1, Meaning::Cue(_) | Meaning::Link(_));
    (length, (named && numbers::starts(ahead)).then_some(Kind::Word(Meaning::Unknown)))
}
