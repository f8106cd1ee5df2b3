//! The whole Worker but its edge, on fake ports.

mod a2a;
mod accuracy;
mod arithmetic;
mod audit;
mod bundle;
mod dates;
mod documents;
mod fake_tasks;
mod fakes;
mod frankfurter_v1;
mod frankfurter_v2;
mod json;
mod layers;
mod mcp;
mod peers;
mod rates;
mod rest;
mod verification;
