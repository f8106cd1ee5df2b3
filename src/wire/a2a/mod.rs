//! A2A's JSON-RPC binding, as a server speaks it. There is one model, that of 1.0: [`params`]
//! reads either version's spelling into it, and [`encode`] writes it in the caller's.

pub mod card;
pub mod content;
pub mod encode;
pub mod params;
pub mod task;

use serde::Serialize;

use super::jsonrpc::{self, Fault};
pub use super::peer::card::Version;
use crate::domain::text::{quoted, trimmed};

/// What a call asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `SendMessage`.
    Send,
    /// `SendStreamingMessage`.
    Stream,
    /// `GetTask`.
    Get,
    /// `ListTasks`.
    List,
    /// `CancelTask`.
    Cancel,
    /// `SubscribeToTask`.
    Subscribe,
    /// Any of the four that configure push notifications.
    Push,
    /// `GetExtendedAgentCard`.
    ExtendedCard,
}

impl Method {
    /// The method of this name. The name also tells the version, which gateways strip from headers.
    pub fn named(name: &str) -> Option<(Self, Version)> {
        let method = match name {
            "SendMessage" | "message/send" => Self::Send,
            "SendStreamingMessage" | "message/stream" => Self::Stream,
            "GetTask" | "tasks/get" => Self::Get,
            "ListTasks" | "tasks/list" => Self::List,
            "CancelTask" | "tasks/cancel" => Self::Cancel,
            "SubscribeToTask" | "tasks/resubscribe" => Self::Subscribe,
            "GetExtendedAgentCard" | "agent/getAuthenticatedExtendedCard" => Self::ExtendedCard,
            "CreateTaskPushNotificationConfig"
            | "GetTaskPushNotificationConfig"
            | "ListTaskPushNotificationConfigs"
            | "DeleteTaskPushNotificationConfig"
            | "tasks/pushNotificationConfig/set"
            | "tasks/pushNotificationConfig/get"
            | "tasks/pushNotificationConfig/list"
            | "tasks/pushNotificationConfig/delete" => Self::Push,
            _ => return None,
        };
        Some((method, if name.contains('/') { Version::V03 } else { Version::V1 }))
    }
}

/// Refuses a stated `A2A-Version` that is not served. A patch number plays no part.
pub fn check_version(stated: &str) -> Result<(), Fault> {
    match trimmed(stated).as_bytes() {
        []
        | b"1"
        | b"1.0"
        | b"0.3"
        | [b'1', b'.', b'0', b'.', ..]
        | [b'0', b'.', b'3', b'.', ..] => Ok(()),
        _ => Err(Reason::VersionNotSupported
            .fault(format!("A2A {} is not served: use 1.0 or 0.3", quoted(stated)))),
    }
}

/// The errors that A2A adds to JSON-RPC's, by their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Reason {
    /// There is no such task, or it is another's.
    TaskNotFound = -32001,
    /// The task has ended.
    TaskNotCancelable = -32002,
    /// The card offers no push notifications.
    PushNotificationNotSupported = -32003,
    /// The card does not offer it, or the task is past it.
    UnsupportedOperation = -32004,
    /// The content is neither text nor JSON.
    ContentTypeNotSupported = -32005,
    /// There is no extended card.
    ExtendedAgentCardNotConfigured = -32007,
    /// The version is neither 1.0 nor 0.3.
    VersionNotSupported = -32009,
}

impl Reason {
    /// The fault, with the `ErrorInfo` that names it.
    pub fn fault(self, message: impl Into<String>) -> Fault {
        #[derive(Serialize)]
        struct Info {
            #[serde(rename = "@type")]
            kind: &'static str,
            reason: Reason,
            domain: &'static str,
        }
        let kind = "type.googleapis.com/google.rpc.ErrorInfo";
        Fault::new(self as i32, message).with(&[Info {
            kind,
            reason: self,
            domain: "a2a-protocol.org",
        }])
    }
}

/// The fault for whatever asks for a push notification.
pub fn no_push() -> Fault {
    Reason::PushNotificationNotSupported
        .fault("no notifications are pushed: stream or poll instead")
}

fn invalid(message: impl Into<String>) -> Fault {
    Fault::new(jsonrpc::INVALID_PARAMS, message)
}
