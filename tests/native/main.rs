//! The whole Worker but its edge, on fake ports.

mod arithmetic;
mod bundle;
mod documents;
mod fakes;
mod layers;
mod rates;
