//! A2A over JSON-RPC: versions 1.0 and 0.3 from one handler.

mod card;
mod stream;

pub use self::card::card;
use futures_util::FutureExt;

use super::http::{Request, Response};
use crate::{
    domain::{Error, Result},
    service::tasks::{Refusal, Trouble, conversation::Reply},
    wire::{
        a2a::{
            self, Method, Reason, Version,
            encode::Encoder,
            params::{SendParams, TaskParams},
        },
        json,
        jsonrpc::{self, Call, Fault, Id},
    },
};

/// Why a call has no result.
struct Failure {
    /// The HTTP status, which is 200 unless the caller was turned away.
    status: u16,
    fault: Fault,
}

pub async fn serve(request: Request<'_>) -> Result<Response> {
    let body = request.body().await?;
    let unreadable = |error: Error| (None, Fault::new(jsonrpc::PARSE_ERROR, &error.message));
    let call = match json::text(&body).map_err(unreadable).and_then(Call::read) {
        Ok(call) => call,
        Err((id, fault)) => return Ok(Failure::from(blame_media_type(request, fault)).reply(id)),
    };
    Ok(answer(request, &call).await.unwrap_or_else(|failure| failure.reply(call.id)))
}

/// The reply to a request that was turned away before it was read.
pub fn refusal(error: &Error) -> Response {
    Failure::from(error).reply(None)
}

/// JSON is read whatever it is labelled, as `curl -d` needs. The label matters only when it is not.
fn blame_media_type(request: Request<'_>, fault: Fault) -> Fault {
    let mislabelled =
        || request.header("content-type").is_some_and(|label| !label.contains("json"));
    if fault.code == jsonrpc::PARSE_ERROR && mislabelled() {
        return Reason::ContentTypeNotSupported.fault("the body must be application/json");
    }
    fault
}

async fn answer(request: Request<'_>, call: &Call<'_>) -> Result<Response, Failure> {
    match request.header("a2a-version") {
        Some(stated) => a2a::check_version(&stated)?,
        None => {
            a2a::check_version(request.query().field("A2A-Version").text().unwrap_or_default())?
        }
    }
    let (method, version) = Method::named(call.method()).ok_or_else(|| call.unknown_method())?;
    let encoder = Encoder { id: call.id, version };
    match method {
        Method::Send | Method::Stream => {
            send(request, call, encoder, method == Method::Stream).await
        }
        Method::Push => Err(a2a::no_push().into()),
        Method::ExtendedCard => {
            let reason = match version {
                Version::V1 => Reason::UnsupportedOperation,
                Version::V03 => Reason::ExtendedAgentCardNotConfigured,
            };
            Err(reason.fault("there is no extended card: the public one says all").into())
        }
        _ => on_tasks(request, call, encoder, method).boxed_local().await,
    }
}

async fn send(
    request: Request<'_>,
    call: &Call<'_>,
    encoder: Encoder<'_>,
    streams: bool,
) -> Result<Response, Failure> {
    let params: SendParams<'_> = call.params()?;
    let (message, view) = (params.message()?, params.view()?);
    let reply = match request.caller.reply_to(&message, !streams && params.waits()).await? {
        Reply::Message { id, context_id, text } => encoder.message(id, &context_id, &text),
        Reply::Task(task) => encoder.task(&task, view),
        Reply::Running(run) if streams => return Ok(stream::follow(encoder, view, *run)),
        Reply::Running(run) => encoder.task(&run.0, view),
    };
    Ok(if streams { stream::only(reply) } else { Response::json_bytes(reply) })
}

async fn on_tasks(
    request: Request<'_>,
    call: &Call<'_>,
    encoder: Encoder<'_>,
    method: Method,
) -> Result<Response, Failure> {
    let (caller, params) = (request.caller, TaskParams(call.params()?));
    if method == Method::List {
        let (filter, view) = params.listing()?;
        let size = filter.page_size;
        return Ok(Response::json_bytes(encoder.page(
            &caller.list_tasks(filter).await?,
            size,
            view,
        )));
    }
    let (id, view) = (&params.id()?, params.view()?);
    let task = match method {
        Method::Subscribe => {
            return Ok(stream::follow(encoder, view, caller.watch_task(id).await?));
        }
        Method::Cancel => caller.cancel_task(id).await?,
        _ => caller.get_task(id).await?,
    };
    Ok(Response::json_bytes(encoder.bare_task(&task, view)))
}

impl Failure {
    fn reply(&self, id: Id<'_>) -> Response {
        Response::json_bytes(jsonrpc::failure(id, &self.fault)).status(self.status)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { status: 200, fault }
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self { status: error.status, fault: Fault::refusal(error).with(&error.body()) }
    }
}

impl From<Trouble> for Failure {
    fn from(trouble: Trouble) -> Self {
        let unsupported = |message| Reason::UnsupportedOperation.fault(message);
        Self::from(match trouble {
            Trouble::Failed(error) if error.status < 500 => return Self::from(&error),
            Trouble::Failed(error) => Fault::new(jsonrpc::INTERNAL_ERROR, error.into_message()),
            Trouble::Refused(Refusal::NotFound) => Reason::TaskNotFound
                .fault("there is no such task: one is kept for an hour, for the key that made it"),
            Trouble::Refused(Refusal::NotCancelable) => {
                Reason::TaskNotCancelable.fault("the task has already ended")
            }
            Trouble::Refused(Refusal::Ended) => unsupported("the task has ended: get it instead"),
            Trouble::Refused(Refusal::NotWaiting) => {
                unsupported("the task is not waiting for input: send the message without its id")
            }
            Trouble::Refused(Refusal::OtherContext) => {
                Fault::new(jsonrpc::INVALID_PARAMS, "message.contextId is not that of the task")
            }
        })
    }
}
