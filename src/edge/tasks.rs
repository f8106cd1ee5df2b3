//! The Durable Object that holds A2A tasks.

use worker::{DurableObject, Env, Request, Response, Result, State, durable_object};

/// The class that `wrangler.toml` binds as `TASKS`.
#[durable_object]
pub struct TaskStore;

impl DurableObject for TaskStore {
    fn new(_state: State, _env: Env) -> Self {
        Self
    }

    async fn fetch(&self, _request: Request) -> Result<Response> {
        Response::error("no tasks are stored", 501)
    }
}
