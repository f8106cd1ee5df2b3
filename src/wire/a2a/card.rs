//! The agent card. One document serves both versions, since each ignores the other's members.

use crate::{VERSION, wire::json};

const SKILLS: &str = r#"{"id":"convert_currency","name":"Convert currency","description":"Converts an amount to one or more currencies at the European Central Bank's reference rates, latest or of any day since 1999, in exact decimals. Answers with one JSON quote a line.","tags":["currency","conversion","exchange rate","ECB"],"examples":["Convert 100 USD to EUR","Convert 100 USD to the following currencies: EUR, JPY.","What is the GBP to CHF rate on 2025-08-29?","{\"amount\":\"100\",\"source_currency\":\"USD\",\"target_currencies\":[\"EUR\"]}"]},
{"id":"verify_conversion","name":"Verify a conversion","description":"Checks a claimed conversion against the ECB and names the mistake, such as an inverted rate or the wrong day. Answers with a JSON verdict.","tags":["currency","verification","audit"],"examples":["Is 100 USD 91.42 EUR?","{\"amount\":\"100\",\"source_currency\":\"USD\",\"target_currency\":\"EUR\",\"converted_amount\":\"91.42\"}"]}"#;

/// Left open, for its security to follow.
const RUN_SKILL: &str = r#",
{"id":"run_conversion","name":"Compare agents","description":"Puts one conversion to the configured agents and rate tools, and checks each answer against the ECB. The request is JSON with a mode: verified, a2a_only or mcp_only.","tags":["currency","verification","agents"],"examples":["{\"amount\":\"100\",\"source_currency\":\"USD\",\"target_currencies\":[\"EUR\"],\"mode\":\"verified\"}"]"#;

/// In both forms at once: a 0.3 client reads the 1.0 form alone as mutual TLS.
const BEARER: &str = r#",
"securitySchemes":{"bearer":{"type":"http","scheme":"bearer","httpAuthSecurityScheme":{"scheme":"Bearer","description":"An API key, from this agent's owner."}}}"#;
const NEEDS_BEARER: &str =
    r#","security":[{"bearer":[]}],"securityRequirements":[{"schemes":{"bearer":{"list":[]}}}]"#;

/// What a card says that depends on the deployment.
#[derive(Clone, Copy, Debug)]
pub struct Card<'a> {
    /// Where callers reach it, without a trailing slash.
    pub url: &'a str,
    /// Whether there are peers to run a conversion across.
    pub runs: bool,
    /// Whether a run needs a key.
    pub key_for_runs: bool,
    /// Whether everything does.
    pub key_for_all: bool,
}

impl Card<'_> {
    /// The card as JSON.
    pub fn write(self) -> String {
        let when = |holds, text| if holds { text } else { "" };
        let url = json::write(&format!("{}/", self.url));
        let (run_skill, run_end) = (when(self.runs, RUN_SKILL), when(self.runs, "}"));
        let run_security = when(self.runs && self.key_for_runs, NEEDS_BEARER);
        let (schemes, security) =
            (when(self.key_for_runs, BEARER), when(self.key_for_all, NEEDS_BEARER));
        format!(
            r#"{{"name":"fxwitness","version":"{VERSION}",
"description":"Converts currencies and checks conversions against the European Central Bank's reference rates, in exact decimals. It has no model: it reads plain English or JSON, and asks when a request is unclear.",
"supportedInterfaces":[{{"url":{url},"protocolBinding":"JSONRPC","protocolVersion":"1.0"}},{{"url":{url},"protocolBinding":"JSONRPC","protocolVersion":"0.3"}}],
"url":{url},"preferredTransport":"JSONRPC","protocolVersion":"0.3.0",
"capabilities":{{"streaming":true,"pushNotifications":false,"extendedAgentCard":false}},
"defaultInputModes":["text/plain","application/json"],"defaultOutputModes":["text/plain"]{schemes}{security},
"skills":[{SKILLS}{run_skill}{run_security}{run_end}]}}"#
        )
    }
}
