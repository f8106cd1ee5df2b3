//! Requests that an isolate puts to itself as it starts.
//!
//! V8 compiles a Wasm function when it is first called, which would be most of a first request's
//! CPU time. Start-up has an allowance of its own, so the compiling is done then.

use std::rc::Rc;

use async_trait::async_trait;
use futures_util::FutureExt;

use super::{handle, http::Response};
use crate::{
    domain::{Result, calendar::published_at},
    ports::{Entropy, Incoming, Ports, Variables},
    service::App,
};

/// Each as its method, its URL and its body.
const REQUESTS: [(&str, &str, &str); 4] = [
    ("GET", "http://self/api/convert?amount=1.5&source_currency=USD&target_currencies=GBP", ""),
    ("GET", "http://self/v1/latest?base=USD&symbols=GBP", ""),
    (
        "POST",
        "http://self/mcp",
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"verify_conversion","arguments":{"amount":"1.5","source_currency":"USD","target_currency":"GBP","converted_amount":"123.45"}}}"#,
    ),
    (
        "POST",
        "http://self/a2a",
        r#"{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"message":{"messageId":"1","role":"ROLE_USER","parts":[{"text":"Convert 1.5 USD to GBP."}]}}}"#,
    ),
];

/// The answers to a request in each protocol, from an [`App`] that is then thrown away. None of
/// them needs I/O, which a starting isolate may not do.
pub fn rehearse(ports: Ports) -> Vec<Response> {
    let stage = Rc::new(Stage);
    let mut app = App::new(Ports { variables: stage.clone(), entropy: stage, ..ports });
    let last_fixing = app.rates.history().bundled_until();
    app.settings.fixed_now = Ok(Some(published_at(last_fixing)));
    let app = Rc::new(app);
    let answer = |(method, url, body)| handle(&app, method, url, &Script(body)).now_or_never();
    REQUESTS.into_iter().filter_map(answer).collect()
}

/// A deployment with no upstream. No caller sees its ids.
struct Stage;

impl Variables for Stage {
    fn get(&self, name: &str) -> Option<String> {
        (name == "FRANKFURTER_URL").then(|| "off".to_owned())
    }
}

impl Entropy for Stage {
    fn fill(&self, _: &mut [u8]) {}
}

struct Script(&'static str);

#[async_trait(?Send)]
impl Incoming for Script {
    fn header(&self, _: &'static str) -> Option<String> {
        None
    }

    async fn body(&self, _: usize) -> Result<Option<Vec<u8>>> {
        Ok(Some(self.0.into()))
    }
}
