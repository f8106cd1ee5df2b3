//! Calling the configured peers. `wire::peer` knows what to say; this brings the network, the
//! deadline, the credentials, and what is remembered between calls.

mod credentials;
mod line;

use std::{cell::RefCell, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::Serialize;
use time::UtcDateTime;

pub(super) use self::credentials::missing_secrets;
use self::line::Line;
use super::{App, access::PeerPermit};
use crate::{
    domain::{
        Conversion, Error, Result,
        peer::{PeerAnswer, Protocol},
        text::quoted,
    },
    wire::{
        peer::{
            Dialogue, Memory, Stage, Version,
            card::{self, Search},
            config::{Auth, Peer},
        },
        url::Url,
    },
};

/// How long a card is trusted. An MCP session is kept until its server forgets it.
const CARD_LIFETIME: Duration = Duration::from_secs(300);

/// What this isolate remembers of each peer, by name.
#[derive(Default)]
pub struct Acquaintances(RefCell<Vec<(String, Acquaintance)>>);

#[derive(Default)]
struct Acquaintance {
    memory: Option<Expiring<Memory>>,
    token: Option<Expiring<String>>,
}

struct Expiring<T> {
    value: T,
    until: UtcDateTime,
}

/// The configured peers.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PeerList {
    /// In the order of the setting.
    pub peers: Vec<PeerListing>,
}

/// What anyone may know of a peer.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PeerListing {
    /// What to choose it by.
    pub name: String,
    /// What it speaks.
    pub protocol: Protocol,
    /// Where it is, less any query string, which may hold a key.
    pub url: String,
    /// Where its card is under `url`; null for the well-known path.
    pub card_path: Option<String>,
    /// How long a call may take.
    pub timeout_ms: u32,
    /// The type of its authentication; null for none.
    pub auth: Option<&'static str>,
}

impl Acquaintances {
    fn with<T>(&self, peer: &Peer, action: impl FnOnce(&mut Acquaintance) -> T) -> T {
        let mut known = self.0.borrow_mut();
        if let Some((_, acquaintance)) = known.iter_mut().find(|(name, _)| *name == peer.name) {
            return action(acquaintance);
        }
        let mut stranger = Acquaintance::default();
        let outcome = action(&mut stranger);
        known.push((peer.name.clone(), stranger));
        outcome
    }
}

impl<T: Clone> Expiring<T> {
    fn get(&self, now: UtcDateTime) -> Option<T> {
        (now < self.until).then(|| self.value.clone())
    }
}

impl App {
    /// Whether any peer can be called.
    pub fn has_peers(&self) -> bool {
        self.peers().is_ok_and(|peers| !peers.is_empty())
    }

    /// The configured peers, or what is wrong with the setting.
    pub fn peers(&self) -> Result<&[Peer]> {
        self.settings.peers.as_deref().map_err(Clone::clone)
    }

    /// The peer called `name`.
    pub fn peer(&self, name: &str) -> Result<&Peer> {
        let unknown = || format!("there is no peer {}: /api/peers lists them", quoted(name));
        let peer = self.peers()?.iter().find(|peer| peer.name == name);
        peer.ok_or_else(|| Error::not_found(unknown()))
    }

    /// The configured peers, without their secrets.
    pub fn list_peers(&self) -> Result<PeerList> {
        let listing = |peer: &Peer| PeerListing {
            name: peer.name.clone(),
            protocol: peer.protocol,
            url: peer.url.split('?').next().unwrap_or_default().to_owned(),
            card_path: peer.card_path.clone(),
            timeout_ms: peer.timeout.as_millis() as u32,
            auth: peer.auth.as_ref().map(Auth::name),
        };
        Ok(PeerList { peers: self.peers()?.iter().map(listing).collect() })
    }

    /// Puts `question`, which comes from [`Conversion::for_peers`], to `peer`. A failure is part
    /// of the answer.
    pub async fn ask_peer(
        &self,
        peer: &Peer,
        question: &Conversion,
        pin: Option<Version>,
        permit: &PeerPermit,
    ) -> PeerAnswer {
        let started = self.ports.clock.now();
        let known = self.acquaintances.with(peer, |known| known.memory.as_ref()?.get(started));
        let known = known.unwrap_or_default();
        let mut dialogue = Dialogue::new(
            peer.protocol,
            &peer.url,
            peer.card_path.as_deref(),
            question.clone(),
            self.nonce(),
            known.clone(),
            pin,
        );
        let (mut line, mut card_ms) = (Line::open(self, peer, permit), 0);
        while let Some(request) = dialogue.request() {
            let (stage, sent) = (request.stage, self.ports.clock.now());
            match line.send(request).await {
                Ok(reply) => {
                    let body = String::from_utf8_lossy(&reply.body);
                    dialogue.receive(reply.status, reply.header("mcp-session-id"), &body);
                }
                Err((stage, error)) => dialogue.fail_at(stage, error),
            }
            card_ms += if stage.is_discovery() { self.milliseconds_since(sent) } else { 0 };
        }
        let (answer, learnt) = dialogue.finish(&peer.name, &line.secrets);
        if learnt != known {
            self.remember(peer, learnt);
        }
        if let Some(failure) = &answer.failure {
            let message = format!("{}: {failure}", peer.name);
            self.log_failure("peer_failed", &failure.reworded(message));
        }
        PeerAnswer { card_ms, latency_ms: self.milliseconds_since(started), ..answer }
    }

    /// The card of `peer` as JSON, fetched now.
    pub async fn peer_card(&self, peer: &Peer, permit: &PeerPermit) -> Result<String> {
        if peer.protocol == Protocol::Mcp {
            return Err(Error::not_found(format!("{} speaks MCP, so has no card", peer.name)));
        }
        let mut line = Line::open(self, peer, permit);
        let mut search = Search::new(&peer.url, peer.card_path.as_deref());
        let fetch = async {
            let in_card = |error| (Stage::Card, error);
            loop {
                let reply = line.send(&search.request()).await?;
                let body = String::from_utf8_lossy(&reply.body);
                if search.found(reply.status, &body).map_err(in_card)? {
                    return card::relay(&body, &line.secrets).map_err(in_card);
                }
            }
        };
        fetch.await.map_err(|(stage, error): (Stage, _)| stage.report(error, &line.secrets))
    }

    /// Whole milliseconds of real time since `start`.
    pub(super) fn milliseconds_since(&self, start: UtcDateTime) -> u32 {
        (self.ports.clock.now() - start).whole_milliseconds().try_into().unwrap_or_default()
    }

    fn remember(&self, peer: &Peer, value: Memory) {
        let until = match peer.protocol {
            Protocol::A2a => self.ports.clock.now() + CARD_LIFETIME,
            Protocol::Mcp => UtcDateTime::MAX,
        };
        self.acquaintances.with(peer, |known| known.memory = Some(Expiring { value, until }));
    }

    fn nonce(&self) -> String {
        let mut bytes = [0; 15];
        self.ports.entropy.fill(&mut bytes);
        URL_SAFE_NO_PAD.encode(bytes)
    }
}

/// Whether `url` is on the origin that `peer` is configured at.
fn is_at_home(peer: &Peer, url: &str) -> bool {
    Url::parse(url).zip(Url::parse(&peer.url)).is_some_and(|(url, home)| url.has_origin_of(home))
}
