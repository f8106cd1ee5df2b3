//! Money, dates and verdicts. Everything here is pure and synchronous: the time is an argument.

pub mod admission;
pub mod amount;
pub mod calendar;
pub mod compose;
pub mod consensus;
pub mod currency;
pub mod decimal;
pub mod error;
pub mod fixing;
pub mod frankfurter_rounding;
pub mod history;
pub mod limits;
pub mod numeral;
pub mod peer;
pub mod quote;
pub mod receipt;
pub mod run;
pub mod secrets;
pub mod selection;
pub mod series;
pub mod sorted;
pub mod text;
pub mod uuid;
pub mod verify;
pub mod when;

pub use amount::{Amount, Figure, Tolerance};
pub use calendar::Horizon;
pub use currency::{Currency, Pair};
pub use error::{Error, Kind, Result};
pub use fixing::{Fixing, Legs};
pub use history::History;
pub use quote::{Conversion, Quote};
pub use verify::{Claim, Finding, Verdict, Verification};
pub use when::When;
