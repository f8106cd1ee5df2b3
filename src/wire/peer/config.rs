//! The setting `PEERS`.
//!
//! Someone may paste a secret anywhere in it, so no message repeats a value but a peer's name.

use core::time::Duration;

use super::{
    is_name, is_printable,
    object::{self, Object},
};
use crate::{
    domain::{Figure, decimal::shifted, limits, peer::Protocol, run::OWN_TOOL},
    wire::url::Url,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_TIMEOUT_MS: u64 = 300_000;
/// The runtime writes these itself.
const RESERVED_HEADERS: [&str; 4] = ["connection", "content-length", "host", "transfer-encoding"];

/// What is wrong with an entry.
type Result<T> = core::result::Result<T, String>;

/// A remote agent or rate tool. It has no `Debug`, as its headers and query may be secrets.
#[derive(Clone)]
pub struct Peer {
    /// What callers choose it by.
    pub name: String,
    /// Where it is.
    pub url: String,
    /// What it speaks.
    pub protocol: Protocol,
    /// Where its card is under `url`, if not at the well-known path.
    pub card_path: Option<String>,
    /// How long a whole call may take.
    pub timeout: Duration,
    /// Sent with every request: names in lower case, and values.
    pub headers: Vec<(String, String)>,
    /// How we prove who we are.
    pub auth: Option<Auth>,
}

/// A way of authenticating to a peer.
#[derive(Clone)]
pub enum Auth {
    /// A fixed token.
    Bearer(SecretName),
    /// OAuth 2 client credentials.
    OAuth2(OAuth2),
    /// An ID token got with a Google service account's key.
    Google(Google),
    /// AWS Signature Version 4.
    Aws(Aws),
}

/// The name of a secret, and the key of `auth` that gave it.
#[derive(Clone)]
pub struct SecretName {
    /// What to look up.
    pub name: String,
    /// The key.
    pub key: &'static str,
}

/// A client of an OAuth 2 token server.
#[derive(Clone)]
pub struct OAuth2 {
    /// Where tokens are issued.
    pub token_url: String,
    /// The client's id.
    pub client_id: String,
    /// The client's secret.
    pub secret: SecretName,
    /// What the token is for.
    pub scope: Option<String>,
    /// The same, as Auth0 names it.
    pub audience: Option<String>,
    /// Whether the id and secret go in a `Basic` header, not in the form.
    pub basic: bool,
}

/// A Google service account.
#[derive(Clone)]
pub struct Google {
    /// Its key file.
    pub secret: SecretName,
    /// Whom the token is for.
    pub audience: String,
    /// Where tokens are issued, if not where the key file says.
    pub token_url: Option<String>,
}

/// An AWS identity.
#[derive(Clone)]
pub struct Aws {
    /// Such as `us-east-1`.
    pub region: String,
    /// Such as `bedrock-agentcore`.
    pub service: String,
    /// The access key's id.
    pub access_key_id: SecretName,
    /// The secret access key.
    pub secret: SecretName,
    /// The session token of temporary credentials.
    pub session_token: Option<SecretName>,
}

/// Reads the setting, or says what is wrong with it.
pub fn read(json: &str) -> Result<Vec<Peer>> {
    let entries = object::items(json).ok_or("it must be a JSON list of peers")?;
    if entries.len() > limits::PEERS {
        return Err(format!("it may list {} peers at most", limits::PEERS));
    }
    let mut peers: Vec<Peer> = Vec::new();
    for (entry, number) in entries.into_iter().zip(1..) {
        let peer = Peer::read(entry).map_err(|fault| format!("in peer {number}, {fault}"))?;
        if peers.iter().any(|known| known.name == peer.name) {
            return Err(format!("two peers are named {}", peer.name));
        }
        peers.push(peer);
    }
    Ok(peers)
}

impl Peer {
    fn read(json: &str) -> Result<Self> {
        let entry = Entry::new(json, "")?;
        entry.allow(&[
            "name",
            "url",
            "protocol",
            "card_path",
            "timeout_seconds",
            "headers",
            "auth",
        ])?;
        let url = entry.required("url", A_URL, dialable)?;
        let peer = Self {
            name: entry.required(
                "name",
                "up to 64 letters, digits and -_. (but not self)",
                |name| (is_name(name) && name != OWN_TOOL).then(|| name.to_owned()),
            )?,
            protocol: entry.required("protocol", "a2a or mcp", Protocol::parse)?,
            card_path: entry.optional("card_path", "a path under url", |path| {
                let sound =
                    is_printable(path) && !path.contains(['?', '#']) && !path.contains("://");
                sound.then(|| path.to_owned())
            })?,
            timeout: entry
                .optional("timeout_seconds", "above 0 and at most 300", seconds)?
                .unwrap_or(DEFAULT_TIMEOUT),
            headers: entry.object.raw("headers").map(headers).transpose()?.unwrap_or_default(),
            auth: entry.object.raw("auth").map(|json| Auth::read(json, &url)).transpose()?,
            url,
        };
        if peer.auth.is_some() && peer.headers.iter().any(|(name, _)| name == "authorization") {
            return Err("auth and headers must not both set Authorization".to_owned());
        }
        Ok(peer)
    }
}

impl Auth {
    fn read(json: &str, peer_url: &str) -> Result<Self> {
        let entry = Entry::new(json, "auth.")?;
        let text = |text: &str| Some(text.to_owned());
        let name = |text: &str| is_name(text).then(|| text.to_owned());
        match entry.object.text("type").unwrap_or_default().as_str() {
            "bearer" => {
                entry.allow(&["type", "secret"])?;
                Ok(Self::Bearer(entry.secret("secret", None)?))
            }
            "oauth2" => {
                entry.allow(&[
                    "type",
                    "token_url",
                    "client_id",
                    "secret",
                    "scope",
                    "audience",
                    "client_auth",
                ])?;
                let basic =
                    |method: &str| matches!(method, "basic" | "post").then_some(method == "basic");
                Ok(Self::OAuth2(OAuth2 {
                    token_url: entry.required("token_url", A_URL, dialable)?,
                    client_id: entry.required("client_id", "text", text)?,
                    secret: entry.secret("secret", None)?,
                    scope: entry.optional("scope", "text", text)?,
                    audience: entry.optional("audience", "text", text)?,
                    basic: entry.optional("client_auth", "post or basic", basic)?.unwrap_or(false),
                }))
            }
            "google_id_token" => {
                entry.allow(&["type", "secret", "audience", "token_url"])?;
                let origin = Url::parse(peer_url).map_or(peer_url, |url| url.origin);
                Ok(Self::Google(Google {
                    secret: entry.secret("secret", None)?,
                    audience: entry
                        .optional("audience", "text", text)?
                        .unwrap_or_else(|| origin.to_owned()),
                    token_url: entry.optional("token_url", A_URL, dialable)?,
                }))
            }
            "aws_sigv4" => {
                entry.allow(&[
                    "type",
                    "region",
                    "service",
                    "access_key_id",
                    "secret",
                    "session_token",
                ])?;
                let service = entry.optional("service", "a name such as lambda", name)?;
                let session_token =
                    entry.object.raw("session_token").map(|_| entry.secret("session_token", None));
                Ok(Self::Aws(Aws {
                    region: entry.required("region", "a name such as us-east-1", name)?,
                    service: service.unwrap_or_else(|| "bedrock-agentcore".to_owned()),
                    access_key_id: entry.secret("access_key_id", Some("AWS_ACCESS_KEY_ID"))?,
                    secret: entry.secret("secret", Some("AWS_SECRET_ACCESS_KEY"))?,
                    session_token: session_token.transpose()?,
                }))
            }
            _ => Err("auth.type must be bearer, oauth2, google_id_token or aws_sigv4".to_owned()),
        }
    }

    /// Its `type`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bearer(_) => "bearer",
            Self::OAuth2(_) => "oauth2",
            Self::Google(_) => "google_id_token",
            Self::Aws(_) => "aws_sigv4",
        }
    }

    /// The secrets that it uses.
    pub fn secrets(&self) -> Vec<&SecretName> {
        match self {
            Self::Bearer(secret)
            | Self::OAuth2(OAuth2 { secret, .. })
            | Self::Google(Google { secret, .. }) => vec![secret],
            Self::Aws(aws) => {
                [&aws.access_key_id, &aws.secret].into_iter().chain(&aws.session_token).collect()
            }
        }
    }
}

impl SecretName {
    /// How a message refers to it: by name, unless that could be the secret itself, misplaced.
    pub fn label(&self) -> String {
        let is_word = |word: &str| {
            let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
            word.len() <= 12 && letters.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        if self.name.split('_').all(is_word) {
            format!("the secret {}", self.name)
        } else {
            format!("the secret that auth.{} names", self.key)
        }
    }
}

/// A JSON object of the setting, and the prefix under which messages name its keys.
struct Entry<'a> {
    object: Object<'a>,
    prefix: &'static str,
}

impl<'a> Entry<'a> {
    fn new(json: &'a str, prefix: &'static str) -> Result<Self> {
        let what = prefix.strip_suffix('.').unwrap_or("the entry");
        let object = Object::parse(json).ok_or_else(|| format!("{what} must be a JSON object"))?;
        Ok(Self { object, prefix })
    }

    /// A misspelt key would otherwise send a request without its credential, or its deadline.
    fn allow(&self, keys: &[&str]) -> Result<()> {
        if self.object.keys().all(|key| keys.contains(&key)) {
            return Ok(());
        }
        let keys: Vec<_> = keys.iter().map(|key| format!("{}{key}", self.prefix)).collect();
        Err(format!("a key is not one of {}", keys.join(", ")))
    }

    fn optional<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        self.object.raw(key).map(|_| self.required(key, expected, parse)).transpose()
    }

    fn required<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        let value = self.object.text(key).filter(|text| !text.trim().is_empty());
        value
            .and_then(|text| parse(text.trim()))
            .ok_or_else(|| format!("{}{key} must be {expected}", self.prefix))
    }

    fn secret(&self, key: &'static str, default: Option<&str>) -> Result<SecretName> {
        let name = match default {
            Some(name) if self.object.raw(key).is_none() => name.to_owned(),
            _ => self.required(key, "the name of a secret, not its value", |name| {
                is_name(name).then(|| name.to_owned())
            })?,
        };
        Ok(SecretName { name, key })
    }
}

const A_URL: &str = "an http or https URL that can be dialled, with no user name";

/// `text`, if it is a URL that may be dialled.
pub fn dialable(text: &str) -> Option<String> {
    let url = Url::parse(text)?;
    // A password with a slash in it reads as a port and a path, which `/api/peers` would list.
    let port = url.authority().strip_prefix(url.host())?.strip_prefix(':');
    let has_sound_port = port.is_none_or(|port| port.parse::<u16>().is_ok());
    let sound =
        has_sound_port && !url.is_bind_address() && is_printable(text) && !text.contains('#');
    sound.then(|| text.to_owned())
}

fn seconds(text: &str) -> Option<Duration> {
    let milliseconds = shifted(Figure::parse(text).ok()?.value(), 3)?.normalize();
    let whole =
        u64::try_from(milliseconds.mantissa()).ok().filter(|_| milliseconds.scale() == 0)?;
    (1..=LONGEST_TIMEOUT_MS).contains(&whole).then(|| Duration::from_millis(whole))
}

fn headers(json: &str) -> Result<Vec<(String, String)>> {
    let Entry { object, .. } = Entry::new(json, "headers.")?;
    let header = |key: &str| {
        let (name, value) = (key.to_ascii_lowercase(), object.text(key)?.trim().to_owned());
        let sound = is_name(&name) && is_printable(&value.replace(' ', ""));
        (sound && !RESERVED_HEADERS.contains(&name.as_str())).then_some((name, value))
    };
    let headers: Option<_> = object.keys().map(header).collect();
    headers.ok_or_else(|| {
        "headers must map names, other than Host and the like, to ASCII text".to_owned()
    })
}
