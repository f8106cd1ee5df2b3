//! Frankfurter's figures, to the digit. This is the only module in which a float touches money.
//!
//! Frankfurter computes in doubles and rounds by size. Ruby's `%.4f` first takes 15 significant
//! digits and then rounds that decimal half to even, so that is what [`round`] does.

#![expect(clippy::float_arithmetic, reason = "reproduces Frankfurter's doubles, in their order")]

use core::fmt;

use rust_decimal::Decimal;

use super::{
    Currency, Legs, Pair,
    decimal::{Quotient, Rounding},
    numeral::{Notation, Numeral},
};

/// Above this, Frankfurter rounds to a whole number, and v1 prints it with no `.0`.
pub const WHOLE_ABOVE: f64 = 5000.0;

/// What `/v1` answers for `amount` of the pair's source. Its rate is the answer for 1.
pub fn v1_answer(amount: Decimal, pair: Pair, legs: Legs) -> Option<Decimal> {
    to_decimal(v1_float(to_float(amount)?, pair, legs)?)
}

/// [`v1_answer`] as the double that Frankfurter prints. None where it divides by zero.
pub fn v1_float(amount: f64, pair: Pair, legs: Legs) -> Option<f64> {
    let per_euro = |leg| Some(amount * to_float(leg)?);
    if pair.source == Currency::EUR {
        let product = per_euro(legs.target)?;
        return if amount == 1.0 { Some(product) } else { round(product) };
    }
    let target = if pair.target == Currency::EUR { amount } else { round(per_euro(legs.target)?)? };
    round(amount * target / round(per_euro(legs.source)?)?)
}

/// The rate that `/v2` gives with `providers=ECB`.
pub fn v2_rate(pair: Pair, legs: Legs) -> Option<Decimal> {
    if pair.source == Currency::EUR {
        return Some(legs.target);
    }
    to_decimal(round(to_float(legs.target)? / to_float(legs.source)?)?)
}

/// The double nearest to `value`.
pub fn to_float(value: Decimal) -> Option<f64> {
    // A quotient of two exactly held doubles is correctly rounded, and far quicker than parsing.
    match (u32::try_from(value.mantissa()), 10_u32.checked_pow(value.scale())) {
        (Ok(mantissa), Some(power)) => Some(f64::from(mantissa) / f64::from(power)),
        _ => Some(divide_exactly(value.mantissa().try_into().ok()?, 10_u128.pow(value.scale()))),
    }
}

/// Long division in binary. `str::parse` would do, but its tables add 13 KB to the page's Wasm.
fn divide_exactly(numerator: u128, denominator: u128) -> f64 {
    let (mut quotient, mut rest, mut unit) =
        (numerator / denominator, numerator % denominator, 1.0);
    while rest != 0 && quotient >> 64 == 0 {
        quotient = quotient * 2 + rest * 2 / denominator;
        rest = rest * 2 % denominator;
        unit /= 2.0;
    }
    // The last bit is past a double's 53, and only tells a tie from just above one.
    (quotient | u128::from(rest != 0)) as f64 * unit
}

fn round(value: f64) -> Option<f64> {
    let places = match value {
        _ if !value.is_finite() => return None,
        _ if value > WHOLE_ABOVE => return Some(value.round()),
        _ if value > 80.0 => 2,
        _ if value > 20.0 => 3,
        _ if value > 1.0 => 4,
        _ if value > 0.0001 => 5,
        _ => 6,
    };
    let power = f64::from(10_u32.pow(places));
    let units = value * power;
    // Fifteen digits can change the outcome only next to a tie.
    if (units.fract() - 0.5).abs() > 1e-6 {
        return Some(units.round() / power);
    }
    let exact = Quotient::new(to_decimal(value)?, Decimal::ONE)?;
    to_float(exact.to_places(places as i32, Rounding::HalfEven)?)
}

/// `value` at 15 significant digits, which gives back any decimal that it was made from.
fn to_decimal(value: f64) -> Option<Decimal> {
    let text = format!("{value:.14e}");
    let (decimal, _) = Numeral::read(&text, Notation::Unknown).ok()?.value()?;
    Some(decimal.normalize())
}

/// The `amount` of a `/v1` request, as the double that Frankfurter makes of it.
#[derive(Clone, Copy, Debug)]
pub struct V1Amount(f64);

impl V1Amount {
    /// The amount when none is given.
    pub const ONE: Self = Self(1.0);

    /// Reads a positive number. Where Ruby would read the start of `text` and drop the rest, as
    /// in `12abc` or `1,000.50`, this reads nothing.
    pub fn parse(text: &str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let mut joints = text.split('_').zip(text.split('_').skip(1));
        let sound =
            joints.all(|(before, after)| before.ends_with(is_digit) && after.starts_with(is_digit));
        let digits = text.trim().replace('_', "");
        let plain = digits.bytes().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte));
        let numeral = Numeral::read(&digits, Notation::DecimalPoint).ok()?;
        let value = match numeral.value() {
            Some((decimal, _)) => to_float(decimal)?,
            None => huge_float(&numeral.to_plain()),
        };
        let one_point = digits.split('.').nth(2).is_none();
        (sound && plain && one_point && value.is_finite() && value > 0.0).then_some(Self(value))
    }

    /// What `/v1` prints for this much of the pair's source, unless its doubles give no number.
    pub fn convert(self, pair: Pair, legs: Legs) -> Option<impl fmt::Display + use<>> {
        let value = v1_float(self.0, pair, legs)?;
        let is_rounded = pair.source != Currency::EUR || self.0 != 1.0;
        Some(Printed { value, is_integer: is_rounded && value > WHOLE_ABOVE })
    }
}

/// The double for a number too large for a `Decimal`, from its leading 120 bits.
fn huge_float(plain: &str) -> f64 {
    let (mut bits, mut unit) = (0_u128, 1.0);
    for digit in plain.bytes().take_while(u8::is_ascii_digit) {
        bits = bits * 10 + if unit == 1.0 { u128::from(digit - b'0') } else { 0 };
        while bits >> 120 != 0 {
            (bits, unit) = (bits >> 1 | bits & 1, unit * 2.0);
        }
    }
    bits as f64 * unit
}

impl fmt::Display for V1Amount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printed { value: self.0, is_integer: false }.fmt(formatter)
    }
}

/// A number as Frankfurter's JSON has it: `5082`, `1.0`, `1.0939`, `4.2e-05`.
struct Printed {
    value: f64,
    is_integer: bool,
}

impl fmt::Display for Printed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fits_integer = self.value < i64::MAX as f64;
        match self.value {
            value if self.is_integer => write!(formatter, "{value:.0}"),
            value if fits_integer && value.fract() == 0.0 => write!(formatter, "{value:.1}"),
            value if fits_integer && value >= 0.0001 => write!(formatter, "{value}"),
            value => {
                let text = format!("{value:e}");
                let (digits, exponent) = text.split_once('e').ok_or(fmt::Error)?;
                let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
                let point = if digits.contains('.') { "" } else { ".0" };
                write!(formatter, "{digits}{point}e{exponent:+03}")
            }
        }
    }
}
