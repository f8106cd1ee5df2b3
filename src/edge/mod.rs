//! The Worker on workerd: its entry points, and the ports on Cloudflare's bindings.

mod bindings;
mod cache;
mod exchange;
mod fetch;
mod rsa;
mod runtime;
mod tasks;

use std::{cell::RefCell, rc::Rc};

use js_sys::{Object, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use worker::{Env, ScheduleContext, ScheduledEvent, event};

use self::{bindings::Bindings, exchange::IncomingRequest, fetch::Fetcher, runtime::Runtime};
use crate::{api, ports::Ports, service::App};

thread_local! {
    static ISOLATE: RefCell<Option<(Env, Rc<App>)>> = const { RefCell::new(None) };
}

/// This isolate's state. Cloudflare may keep an isolate when only its settings change, and then
/// hands it another `env`.
fn app(env: &Env) -> Rc<App> {
    ISOLATE.with_borrow_mut(|isolate| match isolate {
        Some((known, app)) if Object::is(known, env) => app.clone(),
        _ => {
            console_error_panic_hook::set_once();
            let app = Rc::new(App::new(ports(env)));
            *isolate = Some((env.clone(), app.clone()));
            app
        }
    })
}

fn ports(env: &Env) -> Ports {
    let (bindings, runtime) = (Rc::new(Bindings::new(env)), Rc::new(Runtime));
    Ports {
        http: Rc::new(Fetcher),
        store: bindings.clone(),
        tasks: bindings.clone(),
        cache: Rc::new(cache::DataCentre),
        assets: bindings.clone(),
        limiter: bindings.clone(),
        variables: bindings,
        clock: runtime.clone(),
        entropy: runtime.clone(),
        lifetime: runtime.clone(),
        rsa: Rc::new(rsa::WebCrypto),
        log: runtime,
    }
}

/// The entry point for requests. It takes the runtime's own types, since `#[event(fetch)]` would
/// parse the URL and wrap the headers of every request.
#[wasm_bindgen]
pub fn fetch(request: web_sys::Request, env: &Env) -> Promise {
    let app = app(env);
    future_to_promise(async move {
        let (method, url) = (request.method(), request.url());
        let response = api::handle(&app, &method, &url, &IncomingRequest::new(request)).await;
        exchange::respond(response).map(Into::into)
    })
}

#[event(scheduled)]
async fn scheduled(_event: ScheduledEvent, env: Env, _context: ScheduleContext) {
    let app = app(&env);
    if let Err(error) = app.refresh_on_schedule().await {
        app.log_failure("cron_failed", &error);
    }
}
