//! A2A tasks, as the Worker sees them.
//!
//! They live in [`shard::Shard`]s, each a Durable Object, so that no one object sees them all. A
//! context's tasks share a shard, and a task's id starts with its shard's name. The Worker sends a
//! shard one [`Order`] and reads back lines: an [`Answer`], then the task each time that it changes.

pub mod conversation;
pub mod shard;

use std::{rc::Rc, time::Duration};

use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    App,
    access::{Caller, Cost, KeyId, PeerPermit},
};
use crate::{
    domain::{Error, Kind, Result},
    ports::{ByteStream, Clock},
    wire::{
        a2a::task::{Filter, Page, State, Task},
        json,
    },
};

const SHARDS: u8 = 64;
/// How long a shard has to answer before the caller is served without it.
const STORE_DEADLINE: Duration = Duration::from_secs(5);
/// How long a stream may be silent: longer than any peer's deadline.
const SILENCE: Duration = Duration::from_secs(330);

/// Why a task cannot be had or changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// There is no such task, it has expired, or another key made it.
    NotFound,
    /// It has ended, so it cannot be cancelled.
    NotCancelable,
    /// It has ended, so there is nothing to follow.
    Ended,
    /// It asks no question, so it takes no message.
    NotWaiting,
    /// The message names a context that is not the task's.
    OtherContext,
}

/// Why an operation on a task gave no task.
#[derive(Debug)]
pub enum Trouble {
    /// The protocol has an error for it.
    Refused(Refusal),
    /// The caller was turned away, or the store failed.
    Failed(Error),
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Refusal> for Trouble {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

#[derive(Serialize, Deserialize)]
struct Order {
    key: Option<KeyId>,
    action: Action,
}

#[derive(Serialize, Deserialize)]
enum Action {
    /// Stores a task, unless it no longer has the `seen` messages that it had, and starts its job.
    Put {
        task: Task,
        seen: usize,
        job: Option<Job>,
    },
    Get(String),
    Cancel(String),
    Watch(String),
    List(Filter),
}

/// A run, to execute where a cancel can reach it.
#[derive(Serialize, Deserialize)]
struct Job {
    /// The request as JSON.
    request: String,
    permit: Option<PeerPermit>,
    /// What was assumed in reading it.
    warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Task(Task),
    Page(Page),
    Refused(Refusal),
    Broken(String),
}

/// The later states of a task. It owns all that it needs, so it can outlive the handler.
pub struct Updates {
    bytes: ByteStream,
    unread: Vec<u8>,
    clock: Rc<dyn Clock>,
}

impl Updates {
    /// The task when it next changes, or none if the store has gone quiet or away.
    pub async fn next(&mut self) -> Option<Task> {
        match self.clock.clone().within(SILENCE, self.answer()).await? {
            Ok(Answer::Task(task)) => Some(task),
            _ => None,
        }
    }

    async fn answer(&mut self) -> Result<Answer> {
        let mut searched = 0;
        loop {
            if let Some(end) = self.unread.iter().skip(searched).position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=searched + end).collect();
                return json::object(json::text(&line)?);
            }
            searched = self.unread.len();
            let piece = self.bytes.next().await;
            self.unread.extend(piece.ok_or_else(|| Error::transport("its answer was cut off"))?);
        }
    }
}

impl Caller<'_> {
    /// The task as it stands.
    pub async fn get_task(self, id: &str) -> Result<Task, Trouble> {
        Ok(self.about_task(id, Action::Get).await?.0)
    }

    /// Ends the task, and any calls to peers that it has under way.
    pub async fn cancel_task(self, id: &str) -> Result<Task, Trouble> {
        Ok(self.about_task(id, Action::Cancel).await?.0)
    }

    /// The task as it stands, and its changes until it ends.
    pub async fn watch_task(self, id: &str) -> Result<(Task, Updates), Trouble> {
        self.about_task(id, Action::Watch).await
    }

    /// The tasks of one context. A caller who names none sees none.
    pub async fn list_tasks(self, filter: Filter) -> Result<Page, Trouble> {
        if filter.context_id.is_empty() {
            return Ok(Page::default());
        }
        self.spend(Cost::Tasks).await?;
        let shard = shard_of_context(&filter.context_id);
        match self
            .app
            .order(shard, &Order { key: self.key(), action: Action::List(filter) })
            .await?
        {
            (Answer::Page(page), _) => Ok(page),
            _ => Err(self.app.store_failure("it sent no list").into()),
        }
    }

    async fn about_task(
        self,
        id: &str,
        action: fn(String) -> Action,
    ) -> Result<(Task, Updates), Trouble> {
        let shard = shard_of_task(id).ok_or(Refusal::NotFound)?;
        self.spend(Cost::Tasks).await?;
        self.app.order_task(shard, &Order { key: self.key(), action: action(id.to_owned()) }).await
    }
}

impl App {
    async fn order_task(&self, shard: u8, order: &Order) -> Result<(Task, Updates), Trouble> {
        match self.order(shard, order).await? {
            (Answer::Task(task), updates) => Ok((task, updates)),
            _ => Err(self.store_failure("it sent no task").into()),
        }
    }

    async fn order(&self, shard: u8, order: &Order) -> Result<(Answer, Updates), Trouble> {
        let clock = &self.ports.clock;
        let exchange = async {
            let bytes =
                self.ports.tasks.ask(&format!("v1-{shard:02x}"), json::write(order)).await?;
            let mut updates = Updates { bytes, unread: Vec::new(), clock: clock.clone() };
            Ok::<_, Error>((updates.answer().await?, updates))
        };
        let reason = match clock.within(STORE_DEADLINE, exchange).await {
            Some(Ok((Answer::Refused(refusal), _))) => return Err(refusal.into()),
            Some(Ok((Answer::Broken(reason), _))) => reason,
            Some(Ok(answer)) => return Ok(answer),
            Some(Err(error)) => error.into_message(),
            None => "it did not answer in time".to_owned(),
        };
        Err(self.store_failure(&reason).into())
    }

    fn store_failure(&self, reason: &str) -> Error {
        let error = Error::provider(format!("the task store failed: {reason}"));
        self.log_failure("task_store_failed", &error);
        error
    }

    /// Real time, in milliseconds since 1970.
    fn now_ms(&self) -> i64 {
        let now = self.ports.clock.now();
        now.unix_timestamp() * 1_000 + i64::from(now.millisecond())
    }
}

/// Ends `task` with `outcome` as its artifact.
pub fn conclude(task: &mut Task, outcome: Result<String>) {
    task.state = match &outcome {
        Ok(_) => State::Completed,
        Err(error) if error.kind == Kind::Validation => State::Rejected,
        Err(_) => State::Failed,
    };
    task.artifact = Some(outcome.unwrap_or_else(|error| json::write(&error.body())));
}

fn shard_of_context(context_id: &str) -> u8 {
    Sha256::digest(context_id).first().map_or(0, |byte| byte % SHARDS)
}

/// None if no task of ours could have this id.
fn shard_of_task(id: &str) -> Option<u8> {
    u8::from_str_radix(id.get(..2)?, 16).ok().filter(|&shard| shard < SHARDS && id.len() == 36)
}
