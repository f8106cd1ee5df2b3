//! The plain request and response that the protocols work with.

use std::borrow::Cow;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::cors::ANY_ORIGIN;
use crate::{
    domain::{Error, Result, limits},
    service::{
        App,
        access::{Caller, RETRY_AFTER_SECONDS},
    },
    wire::{json, query::Query},
};

/// The media type of nearly every answer.
pub const JSON: &str = "application/json";

/// The headers of nearly every answer.
pub const PLAIN_HEADERS: [(&str, &str); 2] = [("content-type", JSON), ANY_ORIGIN];

/// An incoming request.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// `GET`, `POST` and so on.
    pub method: &'a str,
    /// Who sent it, and to where.
    pub caller: Caller<'a>,
}

impl<'a> Request<'a> {
    /// The isolate that serves it.
    pub fn app(self) -> &'a App {
        self.caller.app
    }

    /// The value of the header `name`, given in lower case.
    pub fn header(self, name: &'static str) -> Option<String> {
        self.caller.incoming.header(name)
    }

    /// The parameters of its URL.
    pub fn query(self) -> Query<'a> {
        Query::parse(self.caller.url.query)
    }

    /// The body, within the usual limit.
    pub async fn body(self) -> Result<Vec<u8>> {
        self.body_within(limits::REQUEST_BYTES).await
    }

    /// The body, or a refusal as soon as it is known to be longer than `limit`.
    pub async fn body_within(self, limit: usize) -> Result<Vec<u8>> {
        let too_large = || Error::too_large(format!("the body may be {} MiB at most", limit >> 20));
        self.caller.incoming.body(limit).await?.ok_or_else(too_large)
    }

    /// Whether the caller says that it already has the answer tagged `etag`.
    pub fn has_cached(self, etag: &str) -> bool {
        self.header("if-none-match").is_some_and(|tags| {
            tags.split(',')
                .map(str::trim)
                .any(|tag| tag == "*" || tag.trim_start_matches("W/") == etag)
        })
    }
}

/// What a response carries.
pub enum Body {
    /// All at once.
    Bytes(Vec<u8>),
    /// Piece by piece, as it is made.
    Stream(LocalBoxStream<'static, Vec<u8>>),
}

impl Body {
    /// Streams `pieces`, making each as it is asked for. A lone piece goes out all at once.
    pub fn from_pieces(mut pieces: impl Iterator<Item = Vec<u8>> + 'static) -> Self {
        let first = pieces.next().unwrap_or_default();
        match pieces.next() {
            Some(second) => {
                Self::Stream(stream::iter([first, second].into_iter().chain(pieces)).boxed_local())
            }
            None => Self::Bytes(first),
        }
    }
}

/// An answer to a request.
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// Names in lower case, and values.
    pub headers: Vec<(&'static str, Cow<'static, str>)>,
    /// The body.
    pub body: Body,
}

impl Response {
    /// A 200 that any origin may read.
    pub fn new(content_type: impl Into<Cow<'static, str>>, body: Body) -> Self {
        let headers =
            vec![("content-type", content_type.into()), (ANY_ORIGIN.0, ANY_ORIGIN.1.into())];
        Self { status: 200, headers, body }
    }

    /// A 200 whose body is JSON already.
    pub fn json_bytes(bytes: Vec<u8>) -> Self {
        Self::new(JSON, Body::Bytes(bytes))
    }

    /// A 200 with `value` as JSON.
    pub fn json(value: &impl Serialize) -> Self {
        Self::json_bytes(json::bytes(value))
    }

    /// `error` in our own shape.
    pub fn error(error: &Error) -> Self {
        Self::json(&error.body()).status(error.status)
    }

    /// Sets the status, with the headers that go with it.
    #[must_use]
    pub fn status(self, status: u16) -> Self {
        let response = Self { status, ..self };
        match status {
            401 => response.exposed_header("www-authenticate", r#"Bearer realm="fxwitness""#),
            429 => response.exposed_header("retry-after", RETRY_AFTER_SECONDS.to_string()),
            _ => response,
        }
    }

    /// Adds a header.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Adds a header that a page on another origin may read.
    #[must_use]
    pub fn exposed_header(self, name: &'static str, value: impl Into<Cow<'static, str>>) -> Self {
        self.header(name, value).header("access-control-expose-headers", name)
    }

    /// Adds `etag`, and turns into a 304 if the caller has that answer already.
    #[must_use]
    pub fn tagged(self, request: Request<'_>, etag: String) -> Self {
        let unchanged = request.has_cached(&etag);
        let response = self.exposed_header("etag", etag);
        if unchanged {
            Self { status: 304, body: Body::Bytes(Vec::new()), ..response }
        } else {
            response
        }
    }

    /// Lets caches keep it under `cache_control`, and ask again by a tag of its bytes.
    #[must_use]
    pub fn cacheable(
        self,
        request: Request<'_>,
        cache_control: impl Into<Cow<'static, str>>,
    ) -> Self {
        let response = self.header("cache-control", cache_control);
        match &response.body {
            Body::Bytes(bytes) => {
                let tag = etag(bytes);
                response.tagged(request, tag)
            }
            Body::Stream(_) => response,
        }
    }
}

/// An entity tag that changes when `content` does.
pub fn etag(content: &[u8]) -> String {
    let digest = Sha256::digest(content);
    format!("\"{}\"", URL_SAFE_NO_PAD.encode(digest.get(..15).unwrap_or_default()))
}
