//! Exact arithmetic on [`Decimal`].
//!
//! `Decimal`'s own division rounds at 28 digits, and rounding that again can turn a near tie into
//! a tie. A [`Quotient`] keeps both mantissas and divides them once, at the place asked for.

mod spelling;

use core::cmp::Ordering;

use rust_decimal::Decimal;
use serde::Serialize;

pub use self::spelling::{Padded, Plain, eight_digits};

/// How many significant digits a rate or a converted amount carries.
pub const SIGNIFICANT_DIGITS: u32 = 20;
const MAX_PLACES: i32 = Decimal::MAX_SCALE as i32;
/// Any number of this many digits fits a `u128`.
const U128_DIGITS: u32 = 38;

/// Where a value exactly halfway between two others goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rounding {
    /// To the even neighbour.
    #[default]
    HalfEven,
    /// Away from zero.
    HalfUp,
}

/// An undivided, non-negative fraction: `numerator ÷ denominator × 10^exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Quotient {
    numerator: u128,
    denominator: u128,
    exponent: i32,
}

impl Quotient {
    /// `dividend ÷ divisor`, unless the divisor is zero.
    pub fn new(dividend: Decimal, divisor: Decimal) -> Option<Self> {
        (!divisor.is_zero()).then(|| Self {
            numerator: dividend.mantissa().unsigned_abs(),
            denominator: divisor.mantissa().unsigned_abs(),
            exponent: divisor.scale() as i32 - dividend.scale() as i32,
        })
    }

    /// This times `factor`, exactly.
    pub fn times(self, factor: Decimal) -> Option<Self> {
        Some(Self {
            numerator: product(self.numerator, factor.mantissa().unsigned_abs())?,
            exponent: self.exponent - factor.scale() as i32,
            ..self
        })
    }

    /// The value to [`SIGNIFICANT_DIGITS`], as answers give it.
    pub fn value(self) -> Option<Decimal> {
        self.to_digits(SIGNIFICANT_DIGITS, Rounding::HalfEven)
    }

    /// The value at `digits` significant digits, and 28 decimal places at most.
    pub fn to_digits(self, digits: u32, rounding: Rounding) -> Option<Decimal> {
        let places = digits as i32 - self.whole_digits()?;
        self.to_places(places.min(MAX_PLACES), rounding)
    }

    /// The value at `places` decimal places; at −2 that is to the nearest hundred.
    pub fn to_places(self, places: i32, rounding: Rounding) -> Option<Decimal> {
        let (whole, rest) = self.divide(self.exponent + places)?;
        let up = match rest {
            Ordering::Less => false,
            Ordering::Equal => rounding == Rounding::HalfUp || whole % 2 == 1,
            Ordering::Greater => true,
        };
        scaled(whole.checked_add(u128::from(up))?, -places)
    }

    /// How many digits stand before the point: 3 for 109.39, −1 for 0.05.
    fn whole_digits(self) -> Option<i32> {
        let surplus = digit_count(self.numerator) as i32 - digit_count(self.denominator) as i32;
        let padding = power_of_ten(surplus.unsigned_abs())?;
        let reaches = if surplus >= 0 {
            self.numerator >= product(self.denominator, padding)?
        } else {
            product(self.numerator, padding)? >= self.denominator
        };
        Some(surplus + i32::from(reaches) + self.exponent)
    }

    /// The whole part of `numerator × 10^shift ÷ denominator`, and its remainder against a half.
    fn divide(self, shift: i32) -> Option<(u128, Ordering)> {
        let lowering = power_of_ten(shift.min(0).unsigned_abs());
        let Some(divisor) = lowering.and_then(|power| product(self.denominator, power)) else {
            return Some((0, Ordering::Less));
        };
        let (mut whole, mut rest) = (0_u128, self.numerator);
        let mut digits_left = shift.max(0).unsigned_abs();
        // Long division, as many digits at a time as a u128 holds: nearly always one round.
        loop {
            let step = digits_left.min(U128_DIGITS.saturating_sub(digit_count(rest)));
            let power = power_of_ten(step)?;
            let dividend = product(rest, power)?;
            let part = dividend / divisor;
            whole = product(whole, power)?.checked_add(part)?;
            rest = dividend - product(part, divisor)?;
            digits_left -= step;
            if digits_left == 0 {
                return Some((whole, rest.cmp(&(divisor - rest))));
            }
        }
    }
}

/// `a × b`, if it fits. Wasm multiplies only 64 bits, so `checked_mul` alone takes three calls.
#[inline(always)]
fn product(a: u128, b: u128) -> Option<u128> {
    match 2 * u128::BITS - a.leading_zeros() - b.leading_zeros() {
        ..=64 => Some(u128::from(a as u64 * b as u64)),
        65..=128 => Some(a * b),
        _ => wide_product(a, b),
    }
}

#[cold]
fn wide_product(a: u128, b: u128) -> Option<u128> {
    a.checked_mul(b)
}

/// `mantissa × 10^exponent`, if a `Decimal` can hold it.
pub fn scaled(mantissa: u128, exponent: i32) -> Option<Decimal> {
    let (mantissa, scale) = match u32::try_from(exponent) {
        Ok(zeros) => (product(mantissa, power_of_ten(zeros)?)?, 0),
        Err(_) => (mantissa, exponent.unsigned_abs()),
    };
    Decimal::try_from_i128_with_scale(i128::try_from(mantissa).ok()?, scale).ok()
}

/// `value × 10^power`, rounded only if it passes 28 decimal places. None if it is too large.
pub fn shifted(value: Decimal, power: i32) -> Option<Decimal> {
    let exactly = scaled(value.mantissa().unsigned_abs(), power - value.scale() as i32);
    exactly.or_else(|| Some(value.times(scaled(1, power)?)).filter(|_| power < 0))
}

/// One unit of the decimal place `places`: 0.01 for 2.
pub const fn unit(places: u32) -> Decimal {
    let scale = if places < Decimal::MAX_SCALE { places } else { Decimal::MAX_SCALE };
    Decimal::from_parts(1, 0, 0, false, scale)
}

/// How many digits of `value` stand before the point: 3 for 109.39, −1 for 0.05.
pub fn whole_digits(value: Decimal) -> i32 {
    digit_count(value.mantissa().unsigned_abs()) as i32 - value.scale() as i32
}

/// Arithmetic that stops at the largest decimal instead of panicking. `rust_decimal` inlines a
/// kilobyte of code at each operation, so these keep one copy of each.
pub trait Saturating {
    /// The sum.
    fn plus(self, other: Decimal) -> Decimal;
    /// The difference.
    fn minus(self, other: Decimal) -> Decimal;
    /// The product, rounded at 28 digits.
    fn times(self, other: Decimal) -> Decimal;
}

impl Saturating for Decimal {
    #[inline(never)]
    fn plus(self, other: Decimal) -> Decimal {
        self.saturating_add(other)
    }

    fn minus(self, other: Decimal) -> Decimal {
        self.plus(-other)
    }

    #[inline(never)]
    fn times(self, other: Decimal) -> Decimal {
        self.saturating_mul(other)
    }
}

/// How far apart two values are.
pub fn distance(a: Decimal, b: Decimal) -> Decimal {
    a.minus(b).abs()
}

/// `10^exponent`, if it fits.
pub fn power_of_ten(exponent: u32) -> Option<u128> {
    #[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
    static POWERS: [u128; U128_DIGITS as usize + 1] = {
        let mut powers = [1; U128_DIGITS as usize + 1];
        let mut index = 1;
        while index < powers.len() {
            powers[index] = powers[index - 1] * 10;
            index += 1;
        }
        powers
    };
    POWERS.get(exponent as usize).copied()
}

/// How many decimal digits `number` has. `ilog10` would divide, which is slow on 128 bits in Wasm.
pub fn digit_count(number: u128) -> u32 {
    // 1233 / 4096 is just under log10(2).
    let estimate = ((u128::BITS - number.leading_zeros()) * 1233) >> 12;
    estimate + u32::from(power_of_ten(estimate).is_some_and(|power| number >= power))
}
