//! The ports that need no binding: time, randomness, logs and the request's lifetime.

use std::time::Duration;

use async_trait::async_trait;
use js_sys::{Function, Promise};
use time::UtcDateTime;
use wasm_bindgen::prelude::*;
use web_sys::console;

use crate::ports::{Clock, Entropy, Lifetime, Log};

#[wasm_bindgen(raw_module = "cloudflare:workers")]
extern "C" {
    #[wasm_bindgen(js_name = waitUntil)]
    fn wait_until(promise: &Promise);
}

pub struct Runtime;

#[async_trait(?Send)]
impl Clock for Runtime {
    fn now(&self) -> UtcDateTime {
        UtcDateTime::UNIX_EPOCH
            .saturating_add(time::Duration::milliseconds(js_sys::Date::now() as i64))
    }

    async fn sleep(&self, duration: Duration) {
        worker::Delay::from(duration).await;
    }
}

impl Entropy for Runtime {
    fn fill(&self, bytes: &mut [u8]) {
        // An id that could be guessed would be worse than none.
        getrandom::fill(bytes).unwrap_throw();
    }
}

impl Log for Runtime {
    fn record(&self, failure: bool, json: &str) {
        let write = if failure { console::error_1 } else { console::log_1 };
        write(&json.into());
    }
}

impl Lifetime for Runtime {
    fn extend(&self) -> Box<dyn FnOnce()> {
        let mut finish: Option<Function> = None;
        wait_until(&Promise::new(&mut |resolve, _| finish = Some(resolve)));
        Box::new(move || drop(finish.map(|resolve| resolve.call0(&JsValue::UNDEFINED))))
    }
}
