//! Replies as server-sent events.

use futures_util::{StreamExt, stream};

use crate::{
    api::http::{Body, Response},
    service::tasks::{Updates, conclude, shard::interrupted},
    wire::{
        a2a::{
            encode::Encoder,
            params::View,
            task::{State, Task},
        },
        json::Written,
    },
};

/// A stream of one event.
pub fn only(reply: Vec<u8>) -> Response {
    respond(Body::Bytes(event(reply)))
}

/// A stream of the task, then of its changes until it ends.
pub fn follow(encoder: Encoder<'_>, view: View, (task, updates): (Task, Updates)) -> Response {
    let first = event(encoder.task(&task, view));
    let (id, version) = (encoder.id.map(|id| Written::of(&id)), encoder.version);
    let changes =
        stream::unfold((task, updates, id), move |(before, mut updates, id)| async move {
            let task = next_state(&before, &mut updates).await?;
            let replies =
                Encoder { id: id.as_ref().map(Written::raw), version }.changes(&before, &task);
            Some((replies.into_iter().flat_map(event).collect(), (task, updates, id)))
        });
    respond(Body::Stream(stream::iter([first]).chain(changes).boxed_local()))
}

async fn next_state(before: &Task, updates: &mut Updates) -> Option<Task> {
    if before.state.is_terminal() {
        return None;
    }
    // A question can stay open after its stream closes, but a run must be seen to end.
    updates.next().await.or_else(|| {
        let mut task = Some(before).filter(|task| task.state == State::Working)?.clone();
        conclude(&mut task, Err(interrupted()));
        Some(task)
    })
}

fn event(mut reply: Vec<u8>) -> Vec<u8> {
    // A data part comes back as it was written, line breaks included.
    reply.retain(|byte| !matches!(byte, b'\n' | b'\r'));
    [b"data: ", reply.as_slice(), b"\n\n"].concat()
}

fn respond(body: Body) -> Response {
    Response::new("text/event-stream", body).header("cache-control", "no-store, no-transform")
}
