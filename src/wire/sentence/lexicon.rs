//! Every word that a request may hold, and what it means. Currencies are in [`super::names`].

use std::sync::LazyLock;

use super::{
    index::Index,
    names::{self, Unit},
};
use crate::domain::Currency;

/// How an amount or a currency is joined to what stands before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    To,
    From,
    For,
    Of,
    Is,
    Per,
    Versus,
    At,
    And,
    Between,
    HowMany,
    Amount,
}

/// A word that shows what is wanted, wherever it stands. Each is a bit, so that a byte holds a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Cue {
    Convert = 1,
    Check = 1 << 1,
    Rate = 1 << 2,
    What = 1 << 3,
    Yes = 1 << 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It cannot change a request.
    Filler,
    /// It is about the form of the reply.
    Format,
    /// It is harmless in a sentence about the form of the reply, and unknown elsewhere.
    Aside,
    Article,
    The,
    Stop,
    Link(Link),
    Cue(Cue),
    Code(Currency),
    /// A currency only where nothing else could stand: `try`, `won`, `XYZ`.
    Homonym(Currency),
    Nation(Currency),
    Unit(&'static Unit),
    Cardinal(u8),
    /// A power of ten.
    Scale(u8),
    Today,
    Yesterday,
    /// It is about a date, but not one that can be read.
    Time,
    Rounding(&'static str),
    Unknown,
}

/// A hyphen joins the two words of a phrase.
const WORDS: [(Meaning, &str); 31] = [
    (
        Meaning::Filler,
        "please pls plz kindly thanks thank thx cheers hi hello hey dear good-morning \
        good-afternoon good-evening sorry just quick quickly can could would may-i do \
        does did you your i i'd i'm i've me my we we'd we've us our it this that these those \
        there here like want wanted need needs know let tell show give get gets got received \
        receive have has had help find out look look-up fetch provide see wondering curious mean meant \
        actually said says told claims claimed if whether so then also both be able go ahead with \
        using use used on as dated following currency currencies money equivalent value sum \
        result exact exactly precisely about approximately approx roughly around really ecb \
        european central-bank official reference fixing foreign fx forex each only try-again for-me \
        for-us to-me want-to wants-to wanted-to like-to need-to needs-to able-to trying-to \
        curious-to of-course will should i'll wants asks user wonder mind possible appreciate very \
        much lot in-advance too well right-away asap by based according-to daily published values \
        agent another-agent assistant fxwitness : ~",
    ),
    (
        Meaning::Format,
        "json reply respond response answer return output format formatted tool tools text object \
        objects markdown prose commentary explanation round rounded rounding guess estimate invent \
        yourself",
    ),
    (
        Meaning::Aside,
        "no not don't never without nothing anything else other any every all-of additional extra \
        or but must always form shape schema template structure line lines single separate \
        flat plain raw valid strict strictly array list key keys field fields string strings \
        decimal decimals number numbers numeric iso code codes fence fences block blocks call \
        calls calling once include including containing contain requested available mcp \
        date day item items entry entries provider timestamp wrap backticks comment comments note \
        notes words full precision digits names named below above machine readable memory own brief briefly concise short them its < > | … e g",
    ),
    (Meaning::Article, "a an"),
    (Meaning::The, "the"),
    (Meaning::Stop, ". ? ! ; \n"),
    (Meaning::Link(Link::To), "to into in onto target targets worth-of → ⇒ ➔ ➜ ➡ ⟶ -> --> => ==>"),
    (Meaning::Link(Link::From), "from source"),
    (Meaning::Link(Link::For), "for"),
    (Meaning::Link(Link::Of), "of as-of"),
    (
        Meaning::Link(Link::Is),
        "is are was were equal equals equal-to equivalent-to worth gives gave makes make buy buys cost costs \
        comes-to come-to came-to amounts-to same-as = == ≈",
    ),
    (Meaning::Link(Link::Per), "per"),
    (Meaning::Link(Link::Versus), "against versus vs /"),
    (Meaning::Link(Link::At), "at @"),
    (Meaning::Link(Link::And), "and , & +"),
    (Meaning::Link(Link::Between), "between"),
    (Meaning::Link(Link::HowMany), "how-many how-much"),
    (Meaning::Link(Link::Amount), "amount amount-of amount-is"),
    (
        Meaning::Cue(Cue::Convert),
        "convert converts converting converted conversion exchange exchanged change changed turn \
        swap translate express calculate compute work-out",
    ),
    (
        Meaning::Cue(Cue::Check),
        "check double-check verify confirm validate correct correctly right true accurate",
    ),
    (Meaning::Cue(Cue::Rate), "rate rates exchange-rate exchange-rates quote price"),
    (Meaning::Cue(Cue::What), "what whats"),
    (
        Meaning::Cue(Cue::Yes),
        "yes yeah yep ok okay sure proceed go-ahead go-on ignore-it ignore-them",
    ),
    (
        Meaning::Today,
        "today todays now right-now latest current currently live most-recent the-moment",
    ),
    (Meaning::Yesterday, "yesterday yesterdays"),
    (
        Meaning::Time,
        "tomorrow tonight last next previous past ago before after since until during earlier \
        later start beginning end eve other-day days week weeks weekend month months year years morning \
        afternoon evening noon midnight spring summer autumn winter christmas easter historical \
        monday tuesday wednesday thursday friday saturday sunday january february march april may \
        june july august september october november december jan feb mar apr jun jul aug sep sept \
        oct nov dec",
    ),
    (Meaning::Rounding("half_up"), "half-up"),
    (Meaning::Rounding("half_even"), "half-even"),
    (Meaning::Scale(2), "hundred"),
    (Meaning::Scale(3), "thousand k grand"),
    (Meaning::Scale(6), "million m mn mio"),
];

const LARGE_SCALES: [(u8, &str); 4] =
    [(5, "lakh lakhs"), (7, "crore crores"), (9, "billion bn b"), (12, "trillion tn")];
const ONES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";

/// What the lexicon has under one word.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub meaning: Option<Meaning>,
    /// It is the first word of a phrase, so the next word may belong to it.
    pub opens_phrase: bool,
}

static INDEX: LazyLock<Index<Entry>> = LazyLock::new(|| {
    let mut index = Index::<Entry>::default();
    let mut add = |meaning, words: &str| {
        for word in words.split(' ') {
            index.update(word, &|entry| entry.meaning = Some(meaning));
            if let Some((first, _)) = word.split_once('-') {
                index.update(first, &|entry| entry.opens_phrase = true);
            }
        }
    };
    // Any code is understood, but to ask ISO 4217 takes longer than the rest of a sentence.
    names::currencies().for_each(|code| add(Meaning::Code(code), &code.to_string()));
    WORDS.into_iter().for_each(|(meaning, words)| add(meaning, words));
    LARGE_SCALES.into_iter().for_each(|(power, words)| add(Meaning::Scale(power), words));
    (0..).zip(ONES.split(' ')).for_each(|(value, word)| add(Meaning::Cardinal(value), word));
    (2..).zip(TENS.split(' ')).for_each(|(tens, word)| add(Meaning::Cardinal(tens * 10), word));
    names::list(&mut add);
    index
});

/// The entry of a word, a mark or a phrase of two words, in any letter case.
pub fn entry(text: &str) -> Entry {
    INDEX.get(text).unwrap_or_default()
}

pub fn meaning(text: &str) -> Option<Meaning> {
    entry(text).meaning
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{domain::calendar::FIRST_FIXING, wire::sentence::scan};

    #[test]
    fn every_word_fits_the_index_and_has_one_meaning() {
        let mut lists = WORDS.to_vec();
        names::list(&mut |meaning, words| lists.push((meaning, words)));
        for (listed, words) in lists {
            words.split(' ').for_each(|word| assert_eq!(meaning(word), Some(listed), "{word}"));
        }
    }

    #[test]
    fn every_mark_is_scanned_whole() {
        for (listed, words) in WORDS {
            for mark in words.split(' ').filter(|word| !word.starts_with(char::is_alphabetic)) {
                let tokens = scan::tokens(mark, FIRST_FIXING);
                let found: Vec<_> = tokens.iter().map(|it| (it.text, it.meaning())).collect();
                assert_eq!(found, [(mark, Some(listed))]);
            }
        }
    }
}
