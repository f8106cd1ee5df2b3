//! Finding an agent's card, and reading from it where and how to call.

use serde::Serialize;

use super::{
    Outgoing, Stage, is_printable,
    object::Object,
    reply::{check_status, saying},
};
use crate::{
    domain::{Error, Result, secrets::Secrets},
    wire::{json, url::Url},
};

const CARD_PATH: &str = "/.well-known/agent-card.json";
/// Where the card was before 0.3.
const OLD_CARD_PATH: &str = "/.well-known/agent.json";

/// A version of A2A that we speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Version {
    /// 1.0.
    #[serde(rename = "1.0")]
    V1,
    /// 0.3.
    #[serde(rename = "0.3")]
    V03,
}

/// One JSON-RPC address on a card.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Interface {
    /// The address as the card gives it, which is never dialled as such.
    pub advertised_url: String,
    /// The address to dial, on the configured origin.
    pub endpoint: String,
    /// The version that the card states for it, if it states one that we speak.
    pub version: Option<Version>,
    /// What each 1.0 request must name, if anything.
    pub tenant: Option<String>,
}

/// What a caller needs of a card.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Card {
    /// At least one, in the card's order.
    pub interfaces: Vec<Interface>,
}

impl Version {
    /// Reads `1.0`, `0.3.0` and the like. Servers of 0.2 take the same requests as those of 0.3.
    pub fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim().trim_start_matches('v').split('.');
        match (numbers.next()?, numbers.next()) {
            ("1", _) => Some(Self::V1),
            ("0", Some("2" | "3")) => Some(Self::V03),
            _ => None,
        }
    }

    /// As the `A2A-Version` header writes it.
    pub fn as_str(self) -> &'static str {
        self.pick("1.0", "0.3")
    }

    pub(super) fn other(self) -> Self {
        self.pick(Self::V03, Self::V1)
    }

    pub(super) fn pick<T>(self, current: T, legacy: T) -> T {
        if self == Self::V1 { current } else { legacy }
    }
}

impl Card {
    /// Reads the card of the peer that is configured at `url`.
    pub fn read(text: &str, url: &str) -> Result<Self> {
        let card = object(text)?;
        let interface = |entry: &Object<'_>, binding: &str, versioned: &Object<'_>| {
            let advertised_url = entry.text("url")?;
            let binding = entry.first_text(&[binding, "transport"]);
            binding.is_none_or(|name| name.eq_ignore_ascii_case("jsonrpc")).then(|| Interface {
                endpoint: endpoint(url, &advertised_url),
                advertised_url,
                version: versioned.text("protocolVersion").and_then(|text| Version::parse(&text)),
                tenant: entry.text("tenant").filter(|tenant| !tenant.is_empty()),
            })
        };
        let current = card.objects("supportedInterfaces");
        // Beside that list, the top level can say 0.3 of a server that refuses 0.3.
        let interfaces: Vec<_> = if current.is_empty() {
            let others = card.objects("additionalInterfaces");
            let entries = [&card].into_iter().chain(&others);
            entries.filter_map(|entry| interface(entry, "preferredTransport", &card)).collect()
        } else {
            current.iter().filter_map(|entry| interface(entry, "protocolBinding", entry)).collect()
        };
        if interfaces.is_empty() {
            return Err(Error::protocol("the card names no JSON-RPC address"));
        }
        Ok(Self { interfaces })
    }

    /// The version to try first: 1.0, unless every interface says 0.3.
    pub fn version(&self) -> Version {
        let legacy = self.interfaces.iter().all(|each| each.version == Some(Version::V03));
        if legacy { Version::V03 } else { Version::V1 }
    }

    /// The interface that states `version`, or else the first.
    pub fn interface(&self, version: Version) -> Option<&Interface> {
        let stating = self.interfaces.iter().find(|each| each.version == Some(version));
        stating.or(self.interfaces.first())
    }
}

/// The search for a card, through the places where it may be.
#[derive(Clone, Debug)]
pub struct Search {
    current: String,
    /// The other places, last first.
    rest: Vec<String>,
    /// Whether the last place is the root of an origin that the peer has only a path of.
    ends_at_root: bool,
}

impl Search {
    /// Starts at `card_path` under `url`, or else at the well-known paths.
    pub fn new(url: &str, card_path: Option<&str>) -> Self {
        let Url { origin, path, query } = split(url);
        let path = path.trim_end_matches('/');
        let place = |under: &str, file: &str| {
            with_query(format!("{origin}{under}/{}", file.trim_start_matches('/')), query)
        };
        let ends_at_root = card_path.is_none() && !path.is_empty();
        let mut rest = Vec::from_iter(ends_at_root.then(|| place("", CARD_PATH)));
        rest.extend(card_path.is_none().then(|| place(path, OLD_CARD_PATH)));
        Self { current: place(path, card_path.unwrap_or(CARD_PATH)), rest, ends_at_root }
    }

    /// The request to make now. Foundry serves no card without the header.
    pub fn request(&self) -> Outgoing {
        Outgoing::get(Stage::Card, self.current.clone())
            .header("accept", "application/json")
            .header("a2a-version", Version::V1.as_str())
    }

    /// Whether that answer is the card. If it is not, there is another request to make.
    pub fn found(&mut self, status: u16, body: &str) -> Result<bool> {
        if let Some(next) = self.rest.pop_if(|_| matches!(status, 404 | 405)) {
            self.current = next;
            return Ok(false);
        }
        check_status(status, body).map(|()| true)
    }

    /// Reads the card that was found, for the peer at `url`.
    pub(super) fn read(&self, text: &str, url: &str) -> Result<Card> {
        let mut card = Card::read(text, url)?;
        // The card at the root may be a neighbour's, whose answers are not this peer's.
        if self.ends_at_root && self.rest.is_empty() {
            card.interfaces.iter_mut().for_each(|each| each.endpoint = endpoint(url, ""));
        }
        Ok(card)
    }
}

/// The card `text` as it may be shown to others: unchanged, but for any secret in its strings.
pub fn relay(text: &str, secrets: &Secrets) -> Result<String> {
    let mut rest = text.trim_start_matches('\u{feff}');
    object(rest)?;
    let mut shown = String::new();
    while let Some((before, after)) = rest.find('"').and_then(|at| rest.split_at_checked(at)) {
        // Decoded first, so that an escape cannot disguise a secret.
        let mut scanner = json::Scanner::new(after);
        let string = scanner.string().and_then(json::unescape);
        let string = string.ok_or_else(|| Error::protocol("the card is not valid Unicode"))?;
        shown.extend([before, &json::write(&secrets.hide(&string))]);
        rest = after.get(scanner.position()..).unwrap_or_default();
    }
    Ok(shown + rest)
}

fn object(text: &str) -> Result<Object<'_>> {
    Object::parse(text).ok_or_else(|| Error::protocol(saying("it is not a JSON object", text)))
}

/// A card chooses at most the path. It often gives the address that its server binds, and could
/// give anyone's, where our credentials must not go.
fn endpoint(configured: &str, advertised: &str) -> String {
    let ours = split(configured);
    let theirs = Url::parse(advertised).filter(|theirs| {
        // A path that was configured is a proxy's, unless the card knows the proxy's origin too.
        let credible = ours.path == "/" || (theirs.has_origin_of(ours) && theirs.path != "/");
        credible && is_printable(advertised)
    });
    let Url { path, query, .. } = theirs.unwrap_or(ours);
    with_query(
        format!("{}{path}", ours.origin),
        if ours.query.is_empty() { query } else { ours.query },
    )
}

/// A peer's URL. One that is its card's, as ADK's clients are given, stands for the agent's.
fn split(url: &str) -> Url<'_> {
    let url = Url::parse(url).unwrap_or(Url { origin: url, path: "/", query: "" });
    let agent = url.path.strip_suffix(CARD_PATH).or_else(|| url.path.strip_suffix(OLD_CARD_PATH));
    Url { path: agent.map_or(url.path, |path| if path.is_empty() { "/" } else { path }), ..url }
}

fn with_query(url: String, query: &str) -> String {
    if query.is_empty() { url } else { format!("{url}?{query}") }
}
