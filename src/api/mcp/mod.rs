//! MCP over Streamable HTTP: stateless, JSON replies, four revisions on one endpoint.
//!
//! No session is ever made, so `initialize` only agrees a revision and each request stands alone.

mod era;
mod tools;

use futures_util::FutureExt;

use self::era::Era;
use super::http::{Body, JSON, Request, Response};
use crate::{
    domain::{Error, Result, compose::compose, limits},
    wire::{
        json,
        jsonrpc::{self, Call, Fault, Id},
        mcp::{NEWEST_HANDSHAKE, Params, REVISIONS, STATELESS},
    },
};

const SERVER_INFO: &str =
    concat!(r#"{"name":"fxwitness","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);
const CAPABILITIES: &str = r#""capabilities":{"tools":{"listChanged":false}}"#;
const INSTRUCTIONS: &str = "\"instructions\":\"Exact currency conversion at the European Central \
    Bank's daily reference rates. Call a tool for every rate, conversion or check, and quote its \
    figures as they are: do not recall rates or do the arithmetic yourself. Pass on any warnings.\"";
/// The tools change only with a deployment.
const CACHE_HINTS: &str = r#","ttlMs":3600000,"cacheScope":"public""#;

/// The answer to one message. A notification has no body.
struct Reply {
    status: u16,
    body: Vec<u8>,
}

impl Reply {
    fn failure(status: u16, id: Id<'_>, fault: &Fault) -> Self {
        Self { status, body: jsonrpc::failure(id, fault) }
    }

    /// A result whose members are the pieces of JSON in `members`, joined.
    fn result(id: Id<'_>, era: Era, members: &[&str]) -> Self {
        Self::written(id, era, &|json| {
            members.iter().for_each(|piece| json.extend_from_slice(piece.as_bytes()));
        })
    }

    /// A result whose members `write` adds.
    fn written(id: Id<'_>, era: Era, write: &dyn Fn(&mut Vec<u8>)) -> Self {
        let body = jsonrpc::success_written(id, |json| {
            json.push(b'{');
            write(json);
            if era == Era::Stateless {
                compose!(json; br#","resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":"#);
                json.extend_from_slice(SERVER_INFO.as_bytes());
                json.push(b'}');
            }
            json.push(b'}');
        });
        Self { status: 200, body }
    }
}

pub async fn serve(request: Request<'_>) -> Result<Response> {
    let body = request.body().await?;
    let reply = match json::text(&body) {
        Ok(text) if text.trim_ascii_start().starts_with('[') => {
            answer_batch(request, text).boxed_local().await?
        }
        Ok(text) => answer(request, text).await,
        Err(error) => Reply::failure(400, None, &Fault::new(jsonrpc::PARSE_ERROR, &error.message)),
    };
    if reply.status == 200 && accepts_only_events(request) {
        let event =
            [b"event: message\ndata: ", on_one_line(reply.body).as_slice(), b"\n\n"].concat();
        return Ok(Response::new("text/event-stream", Body::Bytes(event)));
    }
    Ok(Response::json_bytes(reply.body).status(reply.status))
}

/// The reply to a request that was turned away before it was read.
pub fn refusal(error: &Error) -> Response {
    let fault = Fault::refusal(error).with(&error.body());
    Response::json_bytes(jsonrpc::failure(None, &fault)).status(error.status)
}

/// Revision 2025-03-26 alone has batches.
async fn answer_batch(request: Request<'_>, text: &str) -> Result<Reply> {
    let Ok(messages) = json::read::<Vec<json::Raw<'_>>>(text) else {
        return Ok(Reply::failure(
            400,
            None,
            &Fault::new(jsonrpc::PARSE_ERROR, "cannot read the JSON"),
        ));
    };
    if request.header("mcp-protocol-version").as_deref() == Some(STATELESS) {
        return Err(Error::invalid(format!("revision {STATELESS} has no batches")));
    }
    if !(1..=limits::BATCH).contains(&messages.len()) {
        return Err(Error::invalid(format!("a batch must hold 1 to {} messages", limits::BATCH)));
    }
    let mut replies = Vec::new();
    for message in messages {
        replies.push(answer(request, message.get()).await.body);
    }
    replies.retain(|reply| !reply.is_empty());
    if replies.is_empty() {
        return Ok(Reply { status: 202, body: Vec::new() });
    }
    Ok(Reply { status: 200, body: [b"[", replies.join(&b',').as_slice(), b"]"].concat() })
}

async fn answer(request: Request<'_>, text: &str) -> Reply {
    let call = match Call::read(text) {
        Ok(call) => call,
        Err((id, fault)) => return Reply::failure(400, id, &fault),
    };
    let id = call.id;
    if id.is_none() {
        return Reply { status: 202, body: Vec::new() };
    }
    let read = call.params().and_then(|params| Ok((Era::of(request, &call, &params)?, params)));
    let (era, params): (Era, Params<'_>) = match read {
        Ok(read) => read,
        Err(fault) => return Reply::failure(400, id, &fault),
    };
    let cache_hints = if era == Era::Stateless { CACHE_HINTS } else { "" };
    match (call.method(), era) {
        ("tools/call", _) => match tools::call(request, &params).await {
            Some(outcome) => tool_reply(id, era, outcome),
            None => Reply::failure(200, id, &tools::unknown(&params)),
        },
        ("tools/list", _) => {
            Reply::result(id, era, &[r#""tools":"#, &tools::list(request.app()), cache_hints])
        }
        ("initialize", Era::Handshake) => {
            let known = |asked: &&str| *asked != STATELESS && REVISIONS.contains(asked);
            let agreed = params.protocol_version.text().filter(known).unwrap_or(NEWEST_HANDSHAKE);
            let members = [
                r#""protocolVersion":""#,
                agreed,
                r#"","serverInfo":"#,
                SERVER_INFO,
                ",",
                CAPABILITIES,
                ",",
                INSTRUCTIONS,
            ];
            Reply::result(id, era, &members)
        }
        ("server/discover", _) => {
            let members = [
                r#""supportedVersions":"#,
                &json::write(&REVISIONS),
                ",",
                CAPABILITIES,
                ",",
                INSTRUCTIONS,
                CACHE_HINTS,
            ];
            Reply::result(id, Era::Stateless, &members)
        }
        ("ping", Era::Handshake) => Reply::result(id, era, &[]),
        (_, Era::Handshake) => Reply::failure(200, id, &call.unknown_method()),
        (_, Era::Stateless) => Reply::failure(404, id, &call.unknown_method()),
    }
}

/// The answer goes twice: as text for a model, and as structured content for a program.
fn tool_reply(id: Id<'_>, era: Era, outcome: Result<Vec<u8>>) -> Reply {
    let is_error = outcome.is_err();
    let answer = outcome.unwrap_or_else(|error| json::bytes(&error.body()));
    Reply::written(id, era, &|json| {
        compose!(json; br#""content":[{"type":"text","text":"#);
        json::add_quoted(json, &answer);
        compose!(json; b"}]");
        // Some clients hold structured content to the output schema even on an error.
        if !is_error {
            compose!(json; br#","structuredContent":"#);
            json.extend_from_slice(&answer);
        }
        compose!(json; br#","isError":"#, is_error);
    })
}

/// The specification has clients accept both forms, but some name only the event stream.
fn accepts_only_events(request: Request<'_>) -> bool {
    request.header("accept").is_some_and(|accept| {
        // The first test spares nearly every request the searches.
        let takes_json =
            accept.starts_with(JSON) || accept.contains("json") || accept.contains("/*");
        !takes_json && accept.contains("text/event-stream")
    })
}

fn on_one_line(mut json: Vec<u8>) -> Vec<u8> {
    json.retain(|&byte| byte != b'\n');
    json
}
