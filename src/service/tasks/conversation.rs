//! Answering a message. A conversion or a check is answered at once, and touches no store; a
//! failure, a question and a run become tasks.

use std::iter;

use futures_util::FutureExt;

use super::{Action, Job, Order, Refusal, Trouble, Updates, conclude, shard_of_context};
use crate::{
    domain::{Error, Result, limits, peer::PeerAnswer, run::RunRequest, uuid::Uuid},
    service::{
        App,
        access::{Caller, Cost},
    },
    wire::{
        a2a::{
            content::{self, Content},
            params::Message,
            task::{Arrival, State, Task, Turn},
        },
        json,
        run::RunFields,
        sentence::{Ask, Reading},
    },
};

/// What a message is answered with.
pub enum Reply {
    /// The answer itself.
    Message {
        /// The reply's own id.
        id: Uuid,
        /// The caller's context, or a new one.
        context_id: String,
        /// One JSON object a line.
        text: Vec<u8>,
    },
    /// A task that has ended, or that asks a question.
    Task(Box<Task>),
    /// A run under way, and how it goes on.
    Running(Box<(Task, Updates)>),
}

/// What the messages so far call for.
enum Step {
    Answer(Vec<u8>),
    Question(String),
    Run(Box<RunRequest>, Vec<String>),
}

impl Caller<'_> {
    /// The reply to `message`. Unless the caller `waits`, a run is given as soon as it has begun.
    pub async fn reply_to(self, message: &Message<'_>, waits: bool) -> Result<Reply, Trouble> {
        if let Some(task_id) = message.task_id {
            return self.follow_up(task_id, message, waits).boxed_local().await;
        }
        let reading = self.app.read(iter::once(&message.content));
        match self.step(reading).await {
            Ok(Step::Answer(text)) => Ok(self.app.message(message, text)),
            step => self.open_task(message, step, waits).boxed_local().await,
        }
    }

    async fn step(self, reading: Result<Reading>) -> Result<Step> {
        let (ask, warnings) = match reading? {
            Reading::Whole(ask, warnings) => (ask, warnings),
            Reading::Question(question) => return Ok(Step::Question(question)),
        };
        Ok(match ask {
            Ask::Convert(conversion) => {
                let mut lines = Vec::with_capacity(384 * conversion.targets.len());
                for quote in &mut self.app.convert(&conversion).await? {
                    quote.warnings.extend_from_slice(&warnings);
                    json::append_quote(&mut lines, quote);
                    lines.push(b'\n');
                }
                lines.pop();
                Step::Answer(lines)
            }
            Ask::Verify(claim, wants_receipt) => {
                let mut verification = self.verify(&claim, wants_receipt).boxed_local().await?;
                verification.reference.warnings.extend(warnings);
                let mut line = json::buffer();
                json::append_verification(&mut line, &verification);
                Step::Answer(line)
            }
            Ask::Run(request) => Step::Run(Box::new(request), warnings),
        })
    }

    async fn open_task(
        self,
        message: &Message<'_>,
        step: Result<Step>,
        waits: bool,
    ) -> Result<Reply, Trouble> {
        self.spend(Cost::Tasks).await?;
        let [mut id, context] = self.app.random();
        let context_id = message.context_id.map_or_else(|| context.to_string(), str::to_owned);
        id.0[0] = shard_of_context(&context_id);
        let task = Task {
            id: id.to_string(),
            context_id,
            state: State::Working,
            updated_ms: 0,
            history: Vec::new(),
            artifact: None,
            arrivals: Vec::new(),
        };
        self.advance(task, message, step, waits).await
    }

    async fn follow_up(
        self,
        task_id: &str,
        message: &Message<'_>,
        waits: bool,
    ) -> Result<Reply, Trouble> {
        let task = match self.get_task(task_id).await {
            // With the store down, a message that is a whole request can still be answered.
            Err(Trouble::Failed(error)) if error.status >= 500 => {
                return match self.step(self.app.read(iter::once(&message.content))).await {
                    Ok(Step::Answer(text)) => Ok(self.app.message(message, text)),
                    _ => Err(error.into()),
                };
            }
            task => task?,
        };
        if message.context_id.is_some_and(|context_id| context_id != task.context_id) {
            return Err(Refusal::OtherContext.into());
        }
        if task.state != State::InputRequired {
            return Err(Refusal::NotWaiting.into());
        }
        let earlier = task.history.iter().filter(|turn| !turn.from_agent).map(|turn| &turn.content);
        let step = match self.step(self.app.read(earlier.chain([&message.content]))).await {
            Ok(Step::Question(_)) if task.history.len() / 2 >= limits::QUESTIONS => {
                let limit = limits::QUESTIONS;
                Err(Error::invalid(format!(
                    "the request is still not whole after {limit} questions"
                )))
            }
            step => step,
        };
        self.advance(task, message, step, waits).await
    }

    /// Takes `step`, and stores the task. If the store fails, the caller is still answered.
    async fn advance(
        self,
        mut task: Task,
        message: &Message<'_>,
        step: Result<Step>,
        waits: bool,
    ) -> Result<Reply, Trouble> {
        let (app, seen) = (self.app, task.history.len());
        let turn = |id, from_agent, content| Turn { id, from_agent, content };
        task.history.push(turn(message.id.to_owned(), false, message.content.kept()));
        task.updated_ms = app.now_ms();
        let mut job = None;
        match step {
            Ok(Step::Answer(text)) => conclude(&mut task, json::text(&text).map(str::to_owned)),
            Ok(Step::Question(question)) => {
                let ([id, _], text) = (app.random(), question.into());
                task.history.push(turn(id.to_string(), true, Content { text, data: None }));
                task.state = State::InputRequired;
            }
            Ok(Step::Run(request, warnings)) => match app.plan_run(*request) {
                Ok(plan) => {
                    let permit = self.permit_run(&plan).await?;
                    job = Some(Job { request: json::write(plan.request()), permit, warnings });
                    task.state = State::Working;
                }
                Err(error) => conclude(&mut task, Err(error)),
            },
            Err(error) => conclude(&mut task, Err(error)),
        }

        let order =
            Order { key: self.key(), action: Action::Put { task: task.clone(), seen, job } };
        match app.order_task(shard_of_context(&task.context_id), &order).await {
            Ok(running) if task.state == State::Working && !waits => {
                return Ok(Reply::Running(Box::new(running)));
            }
            Ok((stored, mut updates)) => {
                task = stored;
                while task.state == State::Working {
                    let Some(next) = updates.next().await else { break };
                    task = next;
                }
            }
            Err(Trouble::Failed(_)) => {}
            Err(refused) => return Err(refused),
        }
        if let (State::Working, Action::Put { job: Some(job), .. }) = (task.state, &order.action) {
            conclude(&mut task, app.execute_job(job, &|_| ()).await);
            task.updated_ms = app.now_ms();
        }
        Ok(Reply::Task(Box::new(task)))
    }
}

impl App {
    fn read<'a>(&self, messages: impl Iterator<Item = &'a Content<'a>>) -> Result<Reading> {
        content::read(messages, self.horizon()?.today)
    }

    fn message(&self, asked: &Message<'_>, text: Vec<u8>) -> Reply {
        let [id, context] = self.random();
        let context_id = asked.context_id.map_or_else(|| context.into(), str::to_owned);
        Reply::Message { id, context_id, text }
    }

    /// Enough for two ids, in one call to the runtime.
    fn random(&self) -> [Uuid; 2] {
        let mut bytes = [[0; 16]; 2];
        self.ports.entropy.fill(bytes.as_flattened_mut());
        bytes.map(Uuid)
    }

    /// The job's Run, as JSON.
    pub(super) async fn execute_job(
        &self,
        job: &Job,
        on_arrival: &dyn Fn(Arrival),
    ) -> Result<String> {
        let plan = self.plan_run(json::object::<RunFields<'_>>(&job.request)?.read()?)?;
        let report = |answer: &PeerAnswer| {
            on_arrival(Arrival {
                peer: answer.peer.clone(),
                latency_ms: answer.latency_ms,
                failure: answer.failure.as_ref().map(|error| error.kind),
                summary: answer.to_string(),
            });
        };
        let mut run = self.execute_run(&plan, job.permit.as_ref(), &report).await?;
        run.results.iter_mut().for_each(|result| result.warnings.extend_from_slice(&job.warnings));
        Ok(json::write(&run))
    }
}
