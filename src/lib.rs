//! fxwitness checks currency conversions against the ECB's reference rates, in exact decimals.
//!
//! Imports go one way, and a test holds them to it:
//!
//! ```text
//! edge → api → service → wire, ports → domain
//! ```

// A panic ends the Wasm instance, and every request in it.
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::string_slice,
    clippy::unreachable,
    clippy::unwrap_used
)]
#![deny(clippy::float_arithmetic)]

pub mod api;
pub mod domain;
pub mod ports;
pub mod service;
pub mod wire;

#[cfg(feature = "browser")]
mod browser;
#[cfg(feature = "worker")]
mod edge;

/// This release, as `/health`, the card and the protocols state it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How this Worker introduces itself to the servers it calls.
pub const USER_AGENT: &str = concat!("fxwitness/", env!("CARGO_PKG_VERSION"));
