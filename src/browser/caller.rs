//! The Worker's own A2A and MCP client, with the page as its network.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{
    domain::{Error, Result, peer::Protocol, secrets::Secrets},
    wire::{
        json,
        peer::{Dialogue, Memory, Stage, Version},
        requests::ConvertFields,
    },
};

/// Puts conversions to one agent or tool, one at a time, and remembers its card or session.
#[wasm_bindgen]
pub struct Caller {
    protocol: Protocol,
    url: String,
    card_path: Option<String>,
    secrets: Secrets,
    memory: Memory,
    dialogue: Option<Dialogue>,
}

#[derive(Serialize)]
struct Step<'a> {
    method: &'a str,
    url: &'a str,
    headers: &'a [(String, String)],
    body: &'a str,
    wait_ms: u32,
    is_card: bool,
    is_discovery: bool,
}

#[wasm_bindgen]
impl Caller {
    /// A caller that knows nothing yet. `token` is only kept out of failures: the page sends it.
    #[wasm_bindgen(constructor)]
    pub fn new(
        protocol: &str,
        url: String,
        card_path: Option<String>,
        token: &str,
    ) -> Result<Self> {
        let protocol = Protocol::parse(protocol).ok_or_else(|| Error::invalid("use a2a or mcp"))?;
        let mut secrets = Secrets::default();
        secrets.add(token);
        Ok(Self { protocol, url, card_path, secrets, memory: Memory::default(), dialogue: None })
    }

    /// Starts a call. `version` insists on one version of A2A.
    pub fn begin(&mut self, request: &str, nonce: String, version: Option<String>) -> Result<()> {
        self.dialogue = Some(Dialogue::new(
            self.protocol,
            &self.url,
            self.card_path.as_deref(),
            json::object::<ConvertFields>(request)?.read()?,
            nonce,
            core::mem::take(&mut self.memory),
            version.as_deref().and_then(Version::parse),
        ));
        Ok(())
    }

    /// The request to make now, or none once the call is over.
    pub fn step(&self) -> Option<String> {
        let request = self.dialogue.as_ref()?.request()?;
        Some(json::write(&Step {
            method: request.method,
            url: &request.url,
            headers: &request.headers,
            body: &request.body,
            wait_ms: request.wait.as_millis().try_into().unwrap_or(u32::MAX),
            is_card: request.stage == Stage::Card,
            is_discovery: request.stage.is_discovery(),
        }))
    }

    /// Takes the answer to that request, with its `Mcp-Session-Id` header.
    pub fn receive(&mut self, status: u16, session_id: Option<String>, body: &str) {
        if let Some(dialogue) = &mut self.dialogue {
            dialogue.receive(status, session_id.as_deref(), body);
        }
    }

    /// Ends the call, and gives its outcome.
    pub fn finish(&mut self) -> Option<String> {
        let (answer, memory) = self.dialogue.take()?.finish(&self.url, &self.secrets);
        self.memory = memory;
        Some(json::write(&answer))
    }
}
