//! The whole Worker but its edge, on fake ports.

mod accuracy;
mod arithmetic;
mod bundle;
mod documents;
mod fake_tasks;
mod fakes;
mod layers;
mod mcp;
mod rates;
mod rest;
mod verification;
