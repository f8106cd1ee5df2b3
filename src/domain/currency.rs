//! Currency codes, and what ISO 4217 says of them.

use core::fmt;

use serde::{Serialize, Serializer};

use super::{
    Error, Result,
    text::{quoted, trimmed},
};

/// Currencies in the ECB's history that `iso_currency` no longer lists: code, name, minor units.
const WITHDRAWN: [(&str, &str, u32); 9] = [
    ("CYP", "Cypriot pound", 2),
    ("EEK", "Estonian kroon", 2),
    ("LTL", "Lithuanian litas", 2),
    ("LVL", "Latvian lats", 2),
    ("MTL", "Maltese lira", 2),
    ("ROL", "Old Romanian leu", 2),
    ("SIT", "Slovenian tolar", 2),
    ("SKK", "Slovak koruna", 2),
    ("TRL", "Old Turkish lira", 0),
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
        current.or_else(|| self.withdrawn().map(|(_, name, _)| name.to_owned()))
    }

    /// The decimal places of the smallest coin: 2 for USD, 0 for JPY.
    pub fn minor_units(self) -> u32 {
        let current = self.iso().and_then(|currency| currency.exponent()).map(u32::from);
        current.or_else(|| self.withdrawn().map(|(_, _, units)| units)).unwrap_or(2)
    }

    fn iso(self) -> Option<iso_currency::Currency> {
        self.spell(iso_currency::Currency::from_code)
    }

    fn withdrawn(self) -> Option<(&'static str, &'static str, u32)> {
        self.spell(|code| WITHDRAWN.into_iter().find(|entry| entry.0 == code))
    }

    fn spell<T>(self, write: impl FnOnce(&str) -> T) -> T {
        let [_, letters @ ..] = self.0.to_be_bytes();
        write(str::from_utf8(&letters).unwrap_or_default())
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spell(|code| formatter.write_str(code))
    }
}

impl fmt::Debug for Currency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Serialize for Currency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.spell(|code| serializer.serialize_str(code))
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
