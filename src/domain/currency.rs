//! Currency codes, and what ISO 4217 says of them.

use core::fmt;

use super::{
    Error, Result,
    compose::written_as_ascii,
    text::{quoted, trimmed},
};

/// Currencies in the ECB's history that `iso_currency` no longer lists.
const WITHDRAWN: [(&[u8; 3], &str); 9] = [
    (b"CYP", "Cypriot pound"),
    (b"EEK", "Estonian kroon"),
    (b"LTL", "Lithuanian litas"),
    (b"LVL", "Latvian lats"),
    (b"MTL", "Maltese lira"),
    (b"ROL", "Old Romanian leu"),
    (b"SIT", "Slovenian tolar"),
    (b"SKK", "Slovak koruna"),
    (b"TRL", "Old Turkish lira"),
];

/// The currencies whose smallest coin is not a hundredth, by its decimal places. Every answer needs
/// this, and `iso_currency` is slow to ask; a test holds the two together.
const MINOR_UNITS: [(u32, &[[u8; 4]]); 3] = [
    (0, b"BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF TRL UGX UYI VND VUV XAF XOF XPF ".as_chunks().0),
    (3, b"BHD IQD JOD KWD LYD OMR TND ".as_chunks().0),
    (4, b"CLF UYW ".as_chunks().0),
];

/// Three capital letters. Whether the ECB quotes them is for a fixing to say.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct Currency(u32);

impl Currency {
    /// The euro, against which the ECB quotes every other currency.
    pub const EUR: Self = Self::from_letters(*b"EUR");

    /// A code written in the source, such as `*b"USD"`.
    pub const fn from_letters([a, b, c]: [u8; 3]) -> Self {
        // One integer that sorts as the letters do, since finding a leg compares many codes.
        Self(u32::from_be_bytes([0, a, b, c]))
    }

    /// Reads a code, whatever its case and the spaces around it.
    pub fn parse(text: &str) -> Result<Self> {
        match <[u8; 3]>::try_from(trimmed(text).as_bytes()) {
            Ok([a, b, c])
                if a.is_ascii_alphabetic()
                    && b.is_ascii_alphabetic()
                    && c.is_ascii_alphabetic() =>
            {
                Ok(Self::from_letters([
                    a.to_ascii_uppercase(),
                    b.to_ascii_uppercase(),
                    c.to_ascii_uppercase(),
                ]))
            }
            _ => Err(Error::invalid(format!(
                "{} is not a currency code: use three letters, such as USD",
                quoted(text)
            ))),
        }
    }

    /// The English name, if the code is or was in ISO 4217.
    pub fn name(self) -> Option<String> {
        let current = self.iso().map(|currency| currency.name().to_owned());
        current.or_else(|| self.withdrawn().map(str::to_owned))
    }

    /// Whether the code is or was in ISO 4217.
    pub fn is_listed(self) -> bool {
        self.iso().is_some() || self.withdrawn().is_some()
    }

    /// The decimal places of the smallest coin: 2 for USD, 0 for JPY.
    pub fn minor_units(self) -> u32 {
        let [a, b, c] = self.ascii();
        let entry = u32::from_le_bytes([a, b, c, b' ']);
        let lists = |codes: &[[u8; 4]]| codes.iter().any(|&code| u32::from_le_bytes(code) == entry);
        MINOR_UNITS.iter().find(|(_, codes)| lists(codes)).map_or(2, |&(places, _)| places)
    }

    fn iso(self) -> Option<iso_currency::Currency> {
        iso_currency::Currency::from_code(str::from_utf8(&self.ascii()).ok()?)
    }

    fn withdrawn(self) -> Option<&'static str> {
        WITHDRAWN.iter().find(|(code, _)| **code == self.ascii()).map(|&(_, name)| name)
    }

    fn ascii(self) -> [u8; 3] {
        let [_, letters @ ..] = self.0.to_be_bytes();
        letters
    }
}

written_as_ascii!(Currency);

impl fmt::Debug for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A direction of conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// What is converted.
    pub source: Currency,
    /// What it is converted to.
    pub target: Currency,
}

impl Pair {
    /// The opposite direction.
    #[must_use]
    pub fn inverted(self) -> Self {
        Self { source: self.target, target: self.source }
    }
}
