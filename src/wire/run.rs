//! The fields of a request for a run.

use serde::Deserialize;

use super::{
    field::{self, Field},
    requests::ConvertFields,
};
use crate::domain::{
    Error, Result, Tolerance, limits,
    run::{Mode, RunRequest},
};

/// A conversion to put to the configured peers.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["amount", "source_currency", "target_currencies"])))]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RunFields<'a> {
    /// The amount to convert, as a decimal such as 1250.50.
    pub amount: Field<'a>,
    /// ISO 4217 code to convert from, such as USD.
    pub source_currency: Field<'a>,
    /// ISO 4217 codes to convert to: a list, or comma-separated such as EUR,JPY.
    #[serde(alias = "target_currency")]
    pub target_currencies: Field<'a>,
    /// YYYY-MM-DD or an RFC 3339 timestamp. Omit it for the latest rates.
    pub date: Field<'a>,
    /// How rounded_amount breaks a tie: half_even (the default) or half_up.
    pub rounding: Field<'a>,
    /// verified (the default) checks every peer against the ECB; mcp_only and a2a_only relay the
    /// rate tools or the agents unchecked.
    pub mode: Field<'a>,
    /// Names of the peers to ask: a list, or comma-separated. Omit it for all.
    pub peers: Field<'a>,
    /// The relative difference that still counts as agreed, such as 0.005.
    pub tolerance: Field<'a>,
}

impl RunFields<'_> {
    /// The run that they ask for.
    pub fn read(&self) -> Result<RunRequest> {
        let Self { amount, source_currency, target_currencies, date, rounding, .. } = self.clone();
        let fields = ConvertFields { amount, source_currency, target_currencies, date, rounding };
        Ok(RunRequest {
            conversion: fields.read()?,
            mode: self.mode.optional("mode", Mode::parse)?.unwrap_or_default(),
            peers: self.peers.optional("peers", names)?.unwrap_or_default(),
            tolerance: self.tolerance.optional("tolerance", Tolerance::parse)?,
        })
    }
}

fn names(text: &str) -> Result<Vec<String>> {
    let names = field::list(text, |name| Ok(name.to_owned()))?;
    if names.len() > limits::PEERS {
        return Err(Error::invalid(format!("a run may name {} peers at most", limits::PEERS)));
    }
    Ok(names)
}
