//! The JSON-RPC 2.0 envelope that MCP and A2A share. Params stay raw until the method is known.

use serde::{Deserialize, Serialize};

use super::{
    field::Field,
    json::{self, Raw, Written},
};
use crate::domain::{Error, Kind, compose::compose, text::quoted};

/// The body is not JSON.
pub const PARSE_ERROR: i32 = -32700;
/// The JSON is not a request.
pub const INVALID_REQUEST: i32 = -32600;
/// There is no such method.
pub const METHOD_NOT_FOUND: i32 = -32601;
/// The params do not suit the method.
pub const INVALID_PARAMS: i32 = -32602;
/// The server failed.
pub const INTERNAL_ERROR: i32 = -32603;
/// The request was turned away before any method ran: no key, a foreign origin, the rate limit.
pub const REFUSED: i32 = -32000;

/// A request's id as it was written, so that it goes back unchanged.
pub type Id<'a> = Option<Raw<'a>>;

/// A request, or a notification if it has no id.
#[derive(Debug)]
pub struct Call<'a> {
    /// What the reply must carry.
    pub id: Id<'a>,
    method: Field<'a>,
    params: Option<Raw<'a>>,
}

/// A JSON-RPC error object.
#[derive(Debug, Serialize)]
pub struct Fault {
    /// The protocol's number for it.
    pub code: i32,
    /// What went wrong.
    pub message: String,
    /// Details, in the protocol's own form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Written>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    jsonrpc: Field<'a>,
    id: Id<'a>,
    method: Field<'a>,
    params: Option<Raw<'a>>,
}

impl<'a> Call<'a> {
    /// Reads one message. A fault comes with the id, if that much could be read.
    pub fn read(text: &'a str) -> Result<Self, (Id<'a>, Fault)> {
        let Envelope { jsonrpc, id, method, params } = json::request(text).map_err(|error| {
            let is_json = json::syntax_error(text).is_none();
            (
                None,
                Fault::new(
                    if is_json { INVALID_REQUEST } else { PARSE_ERROR },
                    error.into_message(),
                ),
            )
        })?;
        let invalid = |id, message: &str| Err((id, Fault::new(INVALID_REQUEST, message)));
        if id.is_some_and(|id| id.get().starts_with(['{', '[', 't', 'f'])) {
            return invalid(None, "id must be a string or a number");
        }
        if jsonrpc.bare || jsonrpc.text() != Some("2.0") {
            return invalid(id, r#"jsonrpc must be "2.0""#);
        }
        if method.bare || method.text().is_none() {
            return invalid(id, "method must be a string");
        }
        Ok(Self { id, method, params })
    }

    /// The method's name.
    pub fn method(&self) -> &str {
        self.method.text().unwrap_or_default()
    }

    /// The params, read as `T`. No params are an empty object.
    pub fn params<T: Deserialize<'a>>(&self) -> Result<T, Fault> {
        json::object(self.params.map_or("{}", Raw::get))
            .map_err(|error| Fault::new(INVALID_PARAMS, format!("params: {error}")))
    }

    /// The fault for a method that the server does not have.
    pub fn unknown_method(&self) -> Fault {
        Fault::new(METHOD_NOT_FOUND, format!("there is no method {}", quoted(self.method())))
    }
}

impl Fault {
    /// A fault with no details.
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    /// The fault for a request that was turned away before it was read.
    pub fn refusal(error: &Error) -> Self {
        let code = if error.kind == Kind::Validation { INVALID_REQUEST } else { REFUSED };
        Self::new(code, error.message.as_str())
    }

    /// Adds the details.
    #[must_use]
    pub fn with(self, data: &impl Serialize) -> Self {
        Self { data: Some(Written::of(data)), ..self }
    }
}

/// The reply that carries `result`.
pub fn success(id: Id<'_>, result: &impl Serialize) -> Vec<u8> {
    success_written(id, |bytes| json::append(bytes, result))
}

/// The reply whose result is added by `write`, for JSON that is already text.
pub fn success_written(id: Id<'_>, write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = opening(id);
    compose!(&mut bytes; br#","result":"#);
    write(&mut bytes);
    bytes.push(b'}');
    bytes
}

/// The reply that carries `fault`.
pub fn failure(id: Id<'_>, fault: &Fault) -> Vec<u8> {
    let mut bytes = opening(id);
    compose!(&mut bytes; br#","error":"#);
    json::append(&mut bytes, fault);
    bytes.push(b'}');
    bytes
}

fn opening(id: Id<'_>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(2048);
    compose!(&mut bytes; br#"{"jsonrpc":"2.0","id":"#);
    bytes.extend_from_slice(id.map_or("null", Raw::get).as_bytes());
    bytes
}
