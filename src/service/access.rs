//! Who may do what. `ACCESS`, `API_KEYS`, `ALLOWED_ORIGINS` and the rate limit are enforced here
//! and nowhere else.
//!
//! Whatever calls a peer takes a [`PeerPermit`], and only [`Caller::permit_peers`] makes one, so
//! no protocol can forget to ask.

use std::rc::Rc;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

use super::{App, settings::Access};
use crate::{
    domain::{Error, Result},
    ports::Incoming,
    wire::url::Url,
};

/// How long a caller who is past the rate limit is told to wait: the binding's period.
pub const RETRY_AFTER_SECONDS: u32 = 60;

/// The accepted keys, as digests, so that comparing takes the same time whatever their lengths.
pub struct ApiKeys(Vec<[u8; 32]>);

/// Names a key without revealing it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyId(String);

/// Proof that a caller may have peers called. It can travel with a task to where the task runs.
#[derive(Debug, Serialize, Deserialize)]
// An empty array, since `()` would travel as `null` and arrive as no permit.
pub struct PeerPermit([(); 0]);

/// What costs the owner money or storage. Each has its own allowance.
#[derive(Clone, Copy, Debug)]
pub enum Cost {
    /// Calling peers.
    Peers,
    /// Storing or reading a task.
    Tasks,
    /// Auditing a file.
    Audit,
    /// Asking the upstream for a `/v2` answer.
    Relay,
}

impl ApiKeys {
    /// Reads a comma-separated list.
    pub fn new(list: &str) -> Self {
        let keys = list.split(',').map(str::trim).filter(|key| !key.is_empty());
        Self(keys.map(|key| Sha256::digest(key).into()).collect())
    }

    /// Whether no key is set, so that none can be accepted.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn identify(&self, key: &str) -> Option<KeyId> {
        let digest = Sha256::digest(key);
        let known = self.0.iter().fold(Choice::from(0), |known, ours| known | ours.ct_eq(&digest));
        bool::from(known).then(|| KeyId(URL_SAFE_NO_PAD.encode(Sha256::digest(digest))))
    }
}

impl KeyId {
    /// The name, as text to store.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The sender of one request. Its headers are read only if a rule needs them.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    /// The isolate that serves it.
    pub app: &'a Rc<App>,
    /// What it dialled.
    pub url: Url<'a>,
    /// Its headers and body.
    pub incoming: &'a dyn Incoming,
}

impl Caller<'_> {
    /// The address at which others reach this Worker, without a trailing slash.
    pub fn public_url(self) -> Result<String> {
        let Url { origin, .. } = self.url;
        Ok(match self.app.settings.public_url.clone()? {
            Some(url) => url,
            // Dialling a bind address reaches the same machine, but clients refuse one on a card.
            None if self.url.is_bind_address() => origin.replacen(self.url.host(), "127.0.0.1", 1),
            None => origin.to_owned(),
        })
    }

    /// The caller's key, if it sent one of ours.
    pub fn key(self) -> Option<KeyId> {
        let header = self.incoming.header("authorization")?;
        let (scheme, key) = header.trim().split_once(' ')?;
        self.app
            .settings
            .api_keys
            .identify(key.trim())
            .filter(|_| scheme.eq_ignore_ascii_case("bearer"))
    }

    /// Lets the caller in to anything that is not open to all.
    pub fn admit(self) -> Result<()> {
        match self.app.settings.access.clone()? {
            Access::Private => self.require_key("this Worker is private"),
            Access::Public | Access::Open => Ok(()),
        }
    }

    /// Lets the caller have peers called, and counts it against the rate limit.
    pub async fn permit_peers(self) -> Result<PeerPermit> {
        self.require_trusted_origin()?;
        // A page can have a browser send a GET with no Origin, as for an image.
        let foreign = |site: String| matches!(site.as_str(), "cross-site" | "same-site");
        if self.incoming.header("origin").is_none()
            && self.incoming.header("sec-fetch-site").is_some_and(foreign)
        {
            return Err(foreign_origin());
        }
        if self.app.settings.access.clone()? != Access::Open {
            self.require_key("calling peers needs a key")?;
        }
        self.spend(Cost::Peers).await?;
        Ok(PeerPermit([]))
    }

    /// Refuses a browser's request unless its page is ours or in `ALLOWED_ORIGINS`.
    pub fn require_trusted_origin(self) -> Result<()> {
        let Some(origin) = self.incoming.header("origin") else {
            return Ok(());
        };
        let origin = Url::parse(&origin).ok_or_else(foreign_origin)?;
        let is_origin = |url: &String| Url::parse(url).is_some_and(|url| url.has_origin_of(origin));
        // Over plain http, DNS rebinding lets any page make Host and Origin agree.
        let ours = origin.has_origin_of(self.url) && (origin.is_https() || origin.is_loopback());
        let settings = &self.app.settings;
        if ours || settings.public_url.iter().flatten().any(is_origin) {
            return Ok(());
        }
        let allowed = settings.allowed_origins.as_ref().map_err(Clone::clone)?;
        if allowed.iter().any(is_origin) { Ok(()) } else { Err(foreign_origin()) }
    }

    /// Counts one use of something costly against the caller's key, or else its address.
    pub async fn spend(self, cost: Cost) -> Result<()> {
        let who = self.key().map(|key| key.0).or_else(|| self.incoming.header("cf-connecting-ip"));
        if self.app.ports.limiter.allows(&format!("{cost:?}:{}", who.unwrap_or_default())).await {
            return Ok(());
        }
        Err(Error::rate_limited(format!(
            "too many requests: try again in {RETRY_AFTER_SECONDS} seconds"
        )))
    }

    fn require_key(self, reason: &str) -> Result<()> {
        let remedy = if self.app.settings.api_keys.is_empty() {
            "the setting API_KEYS holds none: its owner must set it, or set ACCESS to open"
        } else if self.key().is_some() {
            return Ok(());
        } else if self.incoming.header("authorization").is_some() {
            "the key sent is not one of API_KEYS"
        } else {
            "no key was sent: use the header Authorization: Bearer <key>"
        };
        Err(Error::unauthenticated(format!("{reason}, and {remedy}")))
    }
}

fn foreign_origin() -> Error {
    Error::forbidden(
        "a page on another origin may not do this unless the setting ALLOWED_ORIGINS lists it",
    )
}
