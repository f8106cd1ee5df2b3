//! The two answers that are written most often, as templates.
//!
//! They give the bytes that `Serialize` would, and a test holds them to that.

use super::{append, string::add_quoted};
use crate::domain::{Quote, Verification, compose::compose};

/// Adds `quote` to the end of `json`.
pub fn append_quote(json: &mut Vec<u8>, quote: &Quote) {
    compose!(json;
        br#"{"source_currency":""#, quote.source_currency,
        br#"","target_currency":""#, quote.target_currency,
        br#"","amount":""#, quote.amount,
        br#"","rate":""#, quote.rate,
        br#"","converted_amount":""#, quote.converted_amount,
        br#"","rounded_amount":""#, quote.rounded_amount,
        br#"","date":""#, quote.date,
        br#"","observed_at":""#, quote.observed_at,
        br#"","provider":"ECB","stale":"#, quote.stale,
    );
    if quote.warnings.is_empty() {
        return compose!(json; br#","warnings":[]}"#);
    }
    compose!(json; br#","warnings":"#);
    append(json, &quote.warnings);
    json.push(b'}');
}

/// Adds `verification` to the end of `json`.
pub fn append_verification(json: &mut Vec<u8>, verification: &Verification) {
    compose!(json; br#"{"verdict":"#);
    append(json, &verification.verdict);
    compose!(json; br#","finding":"#);
    append(json, &verification.finding);
    compose!(json; br#","explanation":"#);
    add_quoted(json, verification.explanation.as_bytes());
    compose!(json; br#","agreed":"#, verification.agreed, br#","relative_difference":"#);
    match verification.relative_difference {
        Some(difference) => compose!(json; b"\"", difference, b"\""),
        None => compose!(json; b"null"),
    }
    compose!(json; br#","tolerance":""#, verification.tolerance, br#"","reference":"#);
    append_quote(json, &verification.reference);
    if let Some(date) = verification.matched_date {
        compose!(json; br#","matched_date":""#, date, b"\"");
    }
    if let Some(currency) = verification.matched_currency {
        compose!(json; br#","matched_currency":""#, currency, b"\"");
    }
    if let Some(receipt) = &verification.receipt {
        compose!(json; br#","receipt":"#);
        add_quoted(json, receipt.as_bytes());
    }
    json.push(b'}');
}
