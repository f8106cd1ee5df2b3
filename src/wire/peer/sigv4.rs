//! AWS Signature Version 4, as botocore makes it for every service but S3.

use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use time::UtcDateTime;

use super::config::Aws;
use crate::{
    domain::{sorted, when::IsoInstant},
    wire::{query::Query, url::Url},
};

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
/// Proxies may change these on the way, which would break a signature that covered them.
const UNSIGNED: [&str; 3] = ["expect", "user-agent", "x-amzn-trace-id"];

/// The values of an AWS identity's secrets.
pub struct Identity {
    /// The access key's id.
    pub access_key_id: String,
    /// The secret access key.
    pub secret: String,
    /// The session token of temporary credentials.
    pub session_token: Option<String>,
}

/// Signs requests as of one instant.
pub struct Signer<'a> {
    identity: &'a Identity,
    /// As `20261123T180000Z`.
    timestamp: String,
    /// As `20261123/us-east-1/bedrock-agentcore/aws4_request`.
    scope: String,
}

impl<'a> Signer<'a> {
    /// One for the region and service of `aws`.
    pub fn new(identity: &'a Identity, aws: &Aws, now: UtcDateTime) -> Self {
        let timestamp = IsoInstant(now).to_string().replace(['-', ':'], "");
        let day = timestamp.get(..8).unwrap_or_default();
        let scope = format!("{day}/{}/{}/aws4_request", aws.region, aws.service);
        Self { identity, timestamp, scope }
    }

    /// Adds the date, any session token and `authorization` to `headers`, and returns the signature.
    pub fn sign(
        &self,
        method: &str,
        url: &str,
        headers: &mut Vec<(String, String)>,
        body: &[u8],
    ) -> String {
        let Self { identity, timestamp, scope } = self;
        let url = Url::parse(url).unwrap_or(Url { origin: "", path: "/", query: "" });
        headers.push(("x-amz-date".to_owned(), timestamp.clone()));
        headers.extend(
            identity.session_token.clone().map(|token| ("x-amz-security-token".to_owned(), token)),
        );

        let mut signed = vec![("host".to_owned(), url.authority().to_ascii_lowercase())];
        for (name, value) in headers.iter().filter(|(name, _)| !UNSIGNED.contains(&name.as_str())) {
            let value = value.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            sorted::insert(&mut signed, (name.clone(), value));
        }
        let names = signed.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(";");
        let lines: String =
            signed.iter().flat_map(|(name, value)| [name, ":", value, "\n"]).collect();
        let (path, query, payload) =
            (canonical_path(url.path), canonical_query(url.query), hash(body));
        let request =
            hash(format!("{method}\n{path}\n{query}\n{lines}\n{names}\n{payload}").as_bytes());

        let root = format!("AWS4{}", identity.secret).into_bytes();
        let key = scope.split('/').fold(root, |key, part| mac(&key, part));
        let signature = hex(&mac(&key, &format!("{ALGORITHM}\n{timestamp}\n{scope}\n{request}")));
        let id = &identity.access_key_id;
        let authorization = format!(
            "{ALGORITHM} Credential={id}/{scope}, SignedHeaders={names}, Signature={signature}"
        );
        headers.push(("authorization".to_owned(), authorization));
        signature
    }
}

/// `bytes` in lower-case hexadecimal.
pub(super) fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// The path is encoded already, and is encoded again: an ARN's `%3A` is signed as `%253A`.
fn canonical_path(path: &str) -> String {
    let segments: Vec<_> =
        path.split('/').filter(|segment| !segment.is_empty()).map(encoded).collect();
    let slash = if path.ends_with('/') && !segments.is_empty() { "/" } else { "" };
    format!("/{}{slash}", segments.join("/"))
}

fn canonical_query(query: &str) -> String {
    let mut pairs = Vec::new();
    for pair in Query::parse(query).pairs().map(|(name, value)| (encoded(name), encoded(value))) {
        sorted::insert(&mut pairs, pair);
    }
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&")
}

fn encoded(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'-' | b'_' | b'.' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(spell).collect()
}

fn hash(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn mac(key: &[u8], message: &str) -> Vec<u8> {
    // HMAC takes a key of any length, so this cannot fail.
    let keyed = Hmac::<Sha256>::new_from_slice(key);
    keyed.map(|mac| mac.chain_update(message).finalize().into_bytes().to_vec()).unwrap_or_default()
}
