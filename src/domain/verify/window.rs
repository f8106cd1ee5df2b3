//! A cheap test that rules out nearly every candidate before [`super::fit`] looks at it.
//!
//! A claim implies a rate. A candidate can fit only if its own rate lies in a window around that
//! one, as wide as every rounding that a fit allows put together. The window may be too wide,
//! never too narrow.

use rust_decimal::Decimal;

use super::Claim;
use crate::domain::{
    Legs,
    decimal::{Quotient, Rounding, shifted, unit},
};

/// Covers a rate at 4 digits (5 parts in 10,000), and Frankfurter's three roundings by size
/// (1 part in 10,000 each).
const COARSE_RELATIVE: Decimal = Decimal::from_parts(52, 0, 0, false, 5);
/// Covers Frankfurter's roundings alone, with those of the window's own ends.
const FINE_RELATIVE: Decimal = Decimal::from_parts(32, 0, 0, false, 5);
/// Covers a rate at 4 places.
const COARSE_ABSOLUTE: Decimal = Decimal::from_parts(51, 0, 0, false, 6);
/// Covers a rate or an answer at Frankfurter's 5 places.
const FINE_ABSOLUTE: Decimal = Decimal::from_parts(51, 0, 0, false, 7);
/// Below this, Frankfurter's rounding of amount × leg to 5 places is past the relative bounds.
const SMALLEST_AMOUNT: Decimal = Decimal::from_parts(2, 0, 0, false, 1);

/// The rates that a claim could have come from.
#[derive(Clone, Copy)]
pub struct Window {
    least: Decimal,
    most: Decimal,
}

impl Window {
    const EVERYTHING: Self = Self { least: Decimal::ZERO, most: Decimal::MAX };

    /// The window for a rounding of the reference rate.
    pub fn for_rounding(claim: &Claim) -> Self {
        Self::around(claim, COARSE_RELATIVE, COARSE_ABSOLUTE, 0).unwrap_or(Self::EVERYTHING)
    }

    /// The window for a mistake whose result is off by `10^power`.
    pub fn for_mistake(claim: &Claim, power: i32) -> Self {
        Self::around(claim, FINE_RELATIVE, FINE_ABSOLUTE, power).unwrap_or(Self::EVERYTHING)
    }

    /// Whether the rate of `legs` is inside.
    pub fn admits(self, legs: Legs) -> bool {
        self.legs_against(legs.source).contains(&legs.target)
    }

    /// The target legs that would put the rate inside.
    pub fn legs_against(self, source: Decimal) -> core::ops::RangeInclusive<Decimal> {
        self.least.saturating_mul(source)..=self.most.saturating_mul(source)
    }

    fn around(claim: &Claim, relative: Decimal, absolute: Decimal, power: i32) -> Option<Self> {
        let amount = claim.amount.value();
        let claimed = shifted(claim.converted.value(), -power)?;
        // After a slip of the point to the right, the claim may have been rounded before it.
        let places = if power > 0 { claimed.normalize().scale() } else { claimed.scale() };
        let own_place = shifted(unit(claim.converted.value().scale()), -power)?;
        let last_place = if power > 0 { own_place.max(unit(places)) } else { own_place };
        let slack = last_place.checked_add(absolute)?;

        let relative = if amount < SMALLEST_AMOUNT {
            let growth = Quotient::new(SMALLEST_AMOUNT, amount)?.times(relative)?;
            growth.to_digits(3, Rounding::HalfUp)?.checked_mul(Decimal::TWO)?
        } else {
            relative
        };
        let rate_of =
            |result: Decimal| Quotient::new(result, amount)?.to_digits(8, Rounding::HalfUp);
        let least = rate_of(claimed.checked_sub(slack)?.max(Decimal::ZERO))?;
        let most = rate_of(claimed.checked_add(slack)?)?;
        let mut window = Self {
            least: least.checked_sub(absolute)?.checked_mul(Decimal::ONE.checked_sub(relative)?)?,
            most: most.checked_add(absolute)?.checked_mul(Decimal::ONE.checked_add(relative)?)?,
        };
        if claim.rate.is_some() {
            // A rate recorded the other way up is rounded there, which moves this one by rate².
            let shift = most.checked_mul(most)?.checked_mul(absolute)?;
            if most.checked_mul(absolute)? > unit(1) {
                return None;
            }
            window.least = window.least.checked_sub(shift.checked_mul(Decimal::TWO)?)?;
            window.most = window.most.checked_add(shift.checked_mul(Decimal::TWO)?)?;
        }
        (relative < unit(1)).then_some(window)
    }
}
