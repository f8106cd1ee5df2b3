//! The words and numbers that dates are made of.

use time::{Month, Weekday};

/// In English, German, French, Spanish, Italian, Dutch and Portuguese. Three letters or more of
/// any name will do.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio januari janeiro",
    "february février fevrier febrero febbraio februari fevereiro",
    "march märz maerz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: [&str; 7] = [
    "monday montag lundi",
    "tuesday dienstag",
    "wednesday mittwoch mercredi",
    "thursday donnerstag jeudi",
    "friday freitag vendredi",
    "saturday samstag samedi",
    "sunday sonntag dimanche",
];

/// A place in a text. A method that finds nothing leaves it where it was.
#[derive(Clone, Copy)]
pub struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }

    pub fn rest(self) -> &'a str {
        self.0
    }

    /// Moves on only if `read` finds something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    /// Passes spaces and any of `marks`.
    pub fn skip(&mut self, marks: &[char]) {
        self.run(|c| c.is_whitespace() || marks.contains(&c));
    }

    pub fn mark(&mut self, marks: &[char]) -> Option<char> {
        let mark = self.0.chars().next().filter(|c| marks.contains(c))?;
        self.0 = self.0.strip_prefix(mark)?;
        Some(mark)
    }

    /// The value of the next digits, and how many they are.
    pub fn number(&mut self) -> Option<(u32, usize)> {
        self.attempt(|scanner| {
            let digits = scanner.run(|c| c.is_ascii_digit());
            Some((digits.parse().ok()?, digits.len()))
        })
    }

    /// Which of `words` comes next, in any letter case.
    pub fn word_of(&mut self, words: &[&str]) -> Option<usize> {
        self.attempt(|scanner| {
            let word = scanner.word();
            words.iter().position(|known| known.eq_ignore_ascii_case(word))
        })
    }

    pub fn word(&mut self) -> &'a str {
        self.run(char::is_alphabetic)
    }

    pub fn month(&mut self) -> Option<Month> {
        self.name(&MONTHS).map(|index| Month::January.nth_next(index))
    }

    pub fn weekday(&mut self) -> Option<Weekday> {
        self.name(&WEEKDAYS).map(|index| Weekday::Monday.nth_next(index))
    }

    pub fn run(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.0.trim_start_matches(belongs);
        let run = self.0.strip_suffix(rest).unwrap_or_default();
        self.0 = rest;
        run
    }

    /// The one entry of `table` with a name that starts with the next word.
    fn name(&mut self, table: &[&str]) -> Option<u8> {
        // The names have no letter outside Latin-1, where the two cases differ by one bit.
        let fold = |c: char| u32::from(c) | 0x20;
        self.attempt(|scanner| {
            let word = Some(scanner.word()).filter(|word| word.chars().nth(2).is_some())?;
            let starts = |name: &str| {
                let mut letters = name.chars();
                word.chars().all(|c| letters.next().map(fold) == Some(fold(c)))
            };
            let mut found = (0..).zip(table).filter(|(_, names)| names.split(' ').any(starts));
            found.next().filter(|_| found.next().is_none()).map(|(index, _)| index)
        })
    }
}
