//! The one error type that every protocol reports.

use core::ops::Deref;

use serde::{Deserialize, Serialize};

/// The result of anything that can fail in a way the caller should hear of.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Which layer failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The request is wrong, or past a limit.
    Validation,
    /// There is no such rate, or a peer or the upstream declined or gave bad data.
    Provider,
    /// A credential is missing or was refused.
    Authentication,
    /// The other side could not be reached, or our rate limit was hit.
    Transport,
    /// No whole answer came by the deadline.
    Timeout,
    /// The other side answered outside its protocol, or left out the answer.
    Protocol,
}

/// A failure: its kind, a sentence for a person or a model, and the field at fault.
// Boxed, which keeps every `Result` small, and the Wasm with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

/// What an [`Error`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Details {
    /// Which layer failed.
    pub kind: Kind,
    /// What went wrong, and where possible how to put it right.
    pub message: String,
    /// The request field or the setting at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<&'static str>,
    /// The HTTP status that reports it.
    #[serde(skip)]
    pub status: u16,
}

macro_rules! constructors {
    ($($(#[$doc:meta])* $name:ident => $kind:ident, $status:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(message: impl Into<String>) -> Self {
            Self::new(Kind::$kind, $status, message.into())
        }
    )*};
}

impl Error {
    constructors! {
        /// The request is wrong.
        invalid => Validation, 400;
        /// The request names a route or a peer that does not exist.
        not_found => Validation, 404;
        /// The route does not take the request's method.
        wrong_method => Validation, 405;
        /// The request is past a limit of size.
        too_large => Validation, 413;
        /// The ECB published no such rate.
        no_rate => Provider, 422;
        /// Something that we depend on declined or gave bad data.
        provider => Provider, 502;
        /// A credential is missing or wrong.
        unauthenticated => Authentication, 401;
        /// No credential would make the request acceptable.
        forbidden => Authentication, 403;
        /// The other side could not be reached.
        transport => Transport, 502;
        /// The caller is past our rate limit.
        rate_limited => Transport, 429;
        /// No whole answer came by the deadline.
        timeout => Timeout, 504;
        /// The other side answered outside its protocol.
        protocol => Protocol, 502;
    }

    #[cold]
    #[inline(never)]
    fn new(kind: Kind, status: u16, message: String) -> Self {
        Self(Box::new(Details { kind, message, field: None, status }))
    }

    /// The same failure in other words.
    #[must_use]
    pub fn reworded(&self, message: String) -> Self {
        Self(Box::new(Details { message, ..*self.0 }))
    }

    /// Its message alone.
    pub fn into_message(self) -> String {
        self.0.message
    }

    /// Names the field at fault.
    #[must_use]
    pub fn at(mut self, field: &'static str) -> Self {
        self.0.field = Some(field);
        self
    }

    /// The error as it goes on the wire: `{"error": …}`.
    pub fn body(&self) -> ErrorBody<'_> {
        ErrorBody { error: self }
    }
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

/// What every protocol sends in place of an answer.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ErrorBody<'a> {
    /// The failure.
    pub error: &'a Error,
}
