//! The protocols: a plain request in, a plain response out. Nothing here knows of workerd.

mod a2a;
mod audit;
mod cors;
mod frankfurter;
pub mod http;
mod mcp;
mod peers;
mod rehearsal;
mod rest;
mod route;

use std::rc::Rc;

use futures_util::FutureExt;

pub use self::rehearsal::rehearse;
use self::{
    http::{Request, Response},
    route::Route,
};
use crate::{
    domain::{Error, Result},
    ports::Incoming,
    service::{App, access::Caller},
    wire::url::Url,
};

/// Answers one request.
pub async fn handle(app: &Rc<App>, method: &str, url: &str, incoming: &dyn Incoming) -> Response {
    let Some(url) = Url::parse(url) else {
        return Response::error(&Error::invalid("the request's URL cannot be read"));
    };
    let request = Request { method, caller: Caller { app, url, incoming } };
    let route = Route::of(request);
    if method == "OPTIONS" {
        return cors::preflight(request, route);
    }
    let mut response = serve(request, route).await.unwrap_or_else(|error| route.refuse(&error));
    if method == "HEAD" {
        response.body = http::Body::Bytes(Vec::new());
    }
    response
}

async fn serve(request: Request<'_>, route: Route<'_>) -> Result<Response> {
    route.admit(request)?;
    // What is off the hot path is boxed: this future stays small, and a cold isolate compiles less.
    match route {
        Route::Page => rest::page(request).boxed_local().await,
        Route::Health => rest::health(request).boxed_local().await,
        Route::Jwks => rest::jwks(request),
        Route::OpenApi => rest::openapi(request).boxed_local().await,
        Route::Convert => rest::convert(request).await,
        Route::Verify => rest::verify(request).await,
        Route::Audit => audit::serve(request).boxed_local().await,
        Route::History => rest::history(request).boxed_local().await,
        Route::Currencies => rest::currencies(request).boxed_local().await,
        Route::Fixings(year) => rest::fixings(request, year).boxed_local().await,
        Route::Run => peers::run(request).boxed_local().await,
        Route::Peers => peers::list(request),
        Route::Peer(name) => peers::ask(request, name).boxed_local().await,
        Route::PeerCard(name) => peers::card(request, name).boxed_local().await,
        Route::A2a => a2a::serve(request).await,
        Route::Card => a2a::card(request),
        Route::V1(path) => frankfurter::v1(request, path).boxed_local().await,
        Route::V2(path) => frankfurter::v2(request, path).boxed_local().await,
        Route::Mcp => mcp::serve(request).await,
        Route::Unknown => Err(Error::not_found("there is no such route: /openapi.json lists them")),
    }
}
