//! The client side of A2A and MCP, with no I/O, so that the Worker and the page share it.
//!
//! A [`Dialogue`] says what to send next and is told what came back. Whoever drives it brings the
//! network, the clock and the credentials.

mod a2a;
pub mod agentcore;
pub mod card;
pub mod config;
mod mcp;
pub mod object;
mod quotes;
mod reply;
pub mod sigv4;
pub mod token;
mod tool;

use core::time::Duration;

pub use self::card::Version;
use self::{card::Card, quotes::Tally, reply::Reply};
use crate::domain::{
    Conversion, Error, Kind, Result,
    peer::{Carrier, PeerAnswer, Protocol},
    secrets::Secrets,
    text::excerpt,
};

/// How much of a failure's message is kept, the peer's own words included.
const MESSAGE_CHARS: usize = 260;

/// A step of a call, as a failure names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Getting a credential.
    Credentials,
    /// Fetching the agent card.
    Card,
    /// Agreeing an MCP revision.
    Handshake,
    /// Listing the tools.
    Tools,
    /// Sending the A2A message.
    Message,
    /// Fetching a task that was still working.
    Poll,
    /// Calling the tool.
    ToolCall,
    /// Finding the quotes in what came back.
    Answer,
}

/// A request to make.
#[derive(Clone, Debug)]
pub struct Outgoing {
    /// `GET` or `POST`.
    pub method: &'static str,
    /// Always on the peer's configured origin.
    pub url: String,
    /// Names in lower case, and values.
    pub headers: Vec<(String, String)>,
    /// Empty for none.
    pub body: String,
    /// How long to wait first.
    pub wait: Duration,
    /// What it is for.
    pub stage: Stage,
}

/// What one call learnt of a peer, which spares the next its card or handshake.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    card: Option<Card>,
    /// The version that the agent really answered in, whatever its card says.
    spoken: Option<Version>,
    session: Option<mcp::Session>,
}

/// One conversion put to one peer.
pub struct Dialogue {
    script: Script,
    context: Context,
    pending: Option<Outgoing>,
    failure: Option<(Stage, Error)>,
}

enum Script {
    A2a(a2a::Script),
    Mcp(mcp::Script),
}

/// What the two protocols have in common.
struct Context {
    url: String,
    nonce: String,
    requests: u32,
    memory: Memory,
    tally: Tally,
    version: Option<&'static str>,
    carrier: Option<Carrier>,
}

impl Stage {
    /// Whether it only prepares the question, and so counts towards `card_ms`.
    pub fn is_discovery(self) -> bool {
        matches!(self, Self::Card | Self::Handshake | Self::Tools)
    }

    /// The one boundary that a peer's failure crosses: it names the step, hides secrets, and only
    /// then cuts the peer's words short, so that no cut leaves half a secret showing.
    pub fn report(self, error: Error, secrets: &Secrets) -> Error {
        let step = match self {
            Self::Credentials => "getting its credential",
            Self::Card => "fetching its card",
            Self::Handshake => "the handshake",
            Self::Tools => "listing its tools",
            Self::Message => "sending the message",
            Self::Poll => "polling its task",
            Self::ToolCall => "calling its tool",
            Self::Answer => "reading its answer",
        };
        let words = secrets.hide(&excerpt(&error.message, 4 * MESSAGE_CHARS));
        error.reworded(format!("{step}: {}", excerpt(&words, MESSAGE_CHARS)))
    }
}

impl Dialogue {
    /// Begins. `conversion` comes from [`Conversion::for_peers`], `nonce` is unique to this call,
    /// and `pin` insists on one A2A version.
    pub fn new(
        protocol: Protocol,
        url: &str,
        card_path: Option<&str>,
        conversion: Conversion,
        nonce: String,
        memory: Memory,
        pin: Option<Version>,
    ) -> Self {
        let (url, tally) = (url.to_owned(), Tally::new(conversion));
        let mut context =
            Context { url, nonce, requests: 0, memory, tally, version: None, carrier: None };
        let (script, first) = match protocol {
            Protocol::A2a => {
                let (script, first) = a2a::Script::open(&mut context, card_path, pin);
                (Script::A2a(script), first)
            }
            Protocol::Mcp => {
                let (script, first) = mcp::Script::open(&mut context);
                (Script::Mcp(script), first)
            }
        };
        Self { script, context, pending: Some(first), failure: None }
    }

    /// The request to make now, or none once the dialogue is over.
    pub fn request(&self) -> Option<&Outgoing> {
        self.pending.as_ref()
    }

    /// Takes the answer to that request, with its `Mcp-Session-Id` header.
    pub fn receive(&mut self, status: u16, session_id: Option<&str>, body: &str) {
        let Some(Outgoing { stage, .. }) = self.pending else {
            return;
        };
        let reply = Reply::new(status, body, &self.context.request_id());
        let next: Result<_> = match &mut self.script {
            Script::A2a(script) => script.receive(&mut self.context, stage, &reply),
            Script::Mcp(script) => script.receive(&mut self.context, &reply, session_id),
        };
        match next {
            Ok(next) => self.pending = next,
            Err(error) => self.fail(error),
        }
    }

    /// Ends the dialogue because that request got no answer.
    pub fn fail(&mut self, error: Error) {
        if let Some(stage) = self.request().map(|request| request.stage) {
            self.fail_at(stage, error);
        }
    }

    /// Ends the dialogue at a step of the driver's own.
    pub fn fail_at(&mut self, stage: Stage, error: Error) {
        if matches!(error.kind, Kind::Protocol | Kind::Transport) {
            // The agent may have moved.
            self.context.memory.card = None;
        }
        self.pending = None;
        self.failure = Some((stage, error));
    }

    /// The outcome, without its timings, and what to remember for next time.
    pub fn finish(self, peer: &str, secrets: &Secrets) -> (PeerAnswer, Memory) {
        let Context { tally, memory, version, carrier, .. } = self.context;
        let (quotes, shortfall) = tally.finish();
        let failure = self.failure.or(shortfall.map(|error| (Stage::Answer, error)));
        let answer = PeerAnswer {
            peer: peer.to_owned(),
            quotes,
            failure: failure.map(|(stage, error)| stage.report(error, secrets)),
            protocol_version: version,
            carrier,
            ..PeerAnswer::default()
        };
        (answer, memory)
    }
}

impl Context {
    /// Unique across calls, since several of them may share one MCP session.
    fn request_id(&self) -> String {
        format!("{}-{}", self.nonce, self.requests)
    }

    /// A JSON-RPC request whose params have the JSON `members`.
    fn call(&mut self, stage: Stage, url: String, method: &str, members: &str) -> Outgoing {
        self.requests += 1;
        let id = self.request_id();
        let body = format!(
            r#"{{"jsonrpc":"2.0","id":"{id}","method":"{method}","params":{{{members}}}}}"#
        );
        Outgoing::post(stage, url, body)
    }
}

impl Outgoing {
    fn get(stage: Stage, url: String) -> Self {
        let (headers, body) = (Vec::new(), String::new());
        Self { method: "GET", url, headers, body, wait: Duration::ZERO, stage }
    }

    fn post(stage: Stage, url: String, body: String) -> Self {
        Self { method: "POST", body, ..Self::get(stage, url) }
            .header("content-type", "application/json")
    }

    fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

/// Whether `text` can stand in a header or a URL as it is.
pub fn is_printable(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// Whether `text` is a name of letters, digits and `-_.`, safe in a path and as a header's name.
fn is_name(text: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    text.len() <= 64 && text.bytes().all(plain) && text.bytes().any(|byte| byte != b'.')
}
