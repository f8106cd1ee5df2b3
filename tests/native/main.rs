//! The whole Worker but its edge, on fake ports.

mod fakes;
mod rates;
