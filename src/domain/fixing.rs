//! One day's table of ECB reference rates, all quoted per euro.

use rust_decimal::Decimal;
use time::Date;

use super::{
    Currency, Pair,
    decimal::{Quotient, digit_count},
    numeral::{Notation, Numeral},
};

/// A day's rates. A rate per euro is called a leg, since a cross rate takes two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixing {
    date: Date,
    /// Sorted by currency, without the euro.
    legs: Vec<(Currency, Decimal)>,
}

impl Fixing {
    /// The fixing of `date`, with room for `capacity` legs and none yet.
    pub fn new(date: Date, capacity: usize) -> Self {
        Self { date, legs: Vec::with_capacity(capacity) }
    }

    /// The day on which it was published.
    pub fn date(&self) -> Date {
        self.date
    }

    /// Adds a leg. One that is already there stays as it is.
    pub fn add(&mut self, currency: Currency, leg: Decimal) {
        if self.legs.last().is_none_or(|&(last, _)| last < currency) {
            self.legs.push((currency, leg));
        } else if let Err(index) = self.position(currency) {
            self.legs.insert(index, (currency, leg));
        }
    }

    /// Units of `currency` per euro.
    pub fn leg(&self, currency: Currency) -> Option<Decimal> {
        if currency == Currency::EUR {
            return Some(Decimal::ONE);
        }
        self.legs.get(self.position(currency).ok()?).map(|&(_, leg)| leg)
    }

    /// Both legs of `pair`, if this fixing has both.
    pub fn legs(&self, pair: Pair) -> Option<Legs> {
        Some(Legs { source: self.leg(pair.source)?, target: self.leg(pair.target)? })
    }

    /// Every leg that the ECB published, in alphabetical order. The euro is not among them.
    pub fn published(&self) -> &[(Currency, Decimal)] {
        &self.legs
    }

    /// Every leg, the euro's first.
    pub fn with_euro(&self) -> impl Iterator<Item = (Currency, Decimal)> {
        core::iter::once((Currency::EUR, Decimal::ONE)).chain(self.legs.iter().copied())
    }

    /// Every leg in alphabetical order, the euro's among them.
    pub fn alphabetical(&self) -> impl Iterator<Item = (Currency, Decimal)> {
        let (before, after) =
            self.legs.split_at(self.legs.partition_point(|&(code, _)| code < Currency::EUR));
        let euro = core::iter::once((Currency::EUR, Decimal::ONE));
        before.iter().copied().chain(euro).chain(after.iter().copied())
    }

    fn position(&self, currency: Currency) -> Result<usize, usize> {
        self.legs.binary_search_by_key(&currency, |&(code, _)| code)
    }
}

/// Reads a leg. The ECB has never used more than 7 digits or 6 places, so a much longer number
/// was computed by someone else; the bound also keeps every product exact.
pub fn read_leg(text: &str) -> Option<Decimal> {
    const MAX_DIGITS: u32 = 10;
    if let Some(leg) = read_usual_leg(text) {
        return Some(leg);
    }
    let (value, _) = Numeral::read(text, Notation::Unknown).ok()?.value()?;
    let leg = value.normalize();
    let short =
        digit_count(leg.mantissa().unsigned_abs()) <= MAX_DIGITS && leg.scale() <= MAX_DIGITS;
    (short && !leg.is_zero()).then_some(leg)
}

/// A short leg with no zero to drop, in one pass: a cold request may read 8,000 for each year.
fn read_usual_leg(text: &str) -> Option<Decimal> {
    let length = u32::try_from(text.len()).ok().filter(|&length| length <= 9)?;
    let (mut digits, mut places) = (0, None);
    for (position, byte) in (1..).zip(text.bytes()) {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u32::from(byte - b'0'),
            b'.' if places.is_none() => places = Some(length - position),
            _ => return None,
        }
    }
    (digits % 10 != 0).then(|| Decimal::from_parts(digits, 0, 0, false, places.unwrap_or(0)))
}

/// The two legs of a pair, from one fixing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Legs {
    /// Units of the source currency per euro.
    pub source: Decimal,
    /// Units of the target currency per euro.
    pub target: Decimal,
}

impl Legs {
    /// Units of the target for one of the source.
    pub fn rate(self) -> Option<Quotient> {
        Quotient::new(self.target, self.source)
    }

    /// The legs of the opposite direction.
    #[must_use]
    pub fn inverted(self) -> Self {
        Self { source: self.target, target: self.source }
    }
}
