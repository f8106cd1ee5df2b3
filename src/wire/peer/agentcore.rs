//! What Bedrock AgentCore wants beside a credential.

use sha2::{Digest, Sha256};

use super::{config::Peer, sigv4::hex};
use crate::wire::url::Url;

const SESSION_HEADER: &str = "x-amzn-bedrock-agentcore-runtime-session-id";

/// The header that keeps a peer on AgentCore in one session, since each new one starts a machine.
/// The id is derived, not drawn, so that every isolate sends the same.
pub fn session_header(peer: &Peer) -> Option<(String, String)> {
    let Url { origin, path, .. } = Url::parse(&peer.url)?;
    (path.contains("/runtimes/") && path.contains("/invocations")).then(|| {
        let digest = Sha256::digest(format!("{} {origin}{path}", peer.name));
        (SESSION_HEADER.to_owned(), format!("fxwitness-{}", hex(&digest)))
    })
}
