//! The protocols: a plain request in, a plain response out. Nothing here knows of workerd.

mod a2a;
mod audit;
mod cors;
mod frankfurter;
pub mod http;
mod mcp;
mod peers;
mod rest;
mod route;

use std::rc::Rc;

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
    // What is not on the hot path is boxed, so that this future stays small.
    match route {
        Route::Page => Box::pin(rest::page(request)).await,
        Route::Health => Box::pin(rest::health(request)).await,
        Route::Jwks => rest::jwks(request),
        Route::OpenApi => Box::pin(rest::openapi(request)).await,
        Route::Convert => rest::convert(request).await,
        Route::Verify => rest::verify(request).await,
        Route::Audit => Box::pin(audit::serve(request)).await,
        Route::History => Box::pin(rest::history(request)).await,
        Route::Currencies => Box::pin(rest::currencies(request)).await,
        Route::Fixings(year) => Box::pin(rest::fixings(request, year)).await,
        Route::Run => Box::pin(peers::run(request)).await,
        Route::Peers => peers::list(request),
        Route::Peer(name) => Box::pin(peers::ask(request, name)).await,
        Route::PeerCard(name) => Box::pin(peers::card(request, name)).await,
        Route::A2a => a2a::serve(request).await,
        Route::Card => a2a::card(request),
        Route::V1(path) => Box::pin(frankfurter::v1(request, path)).await,
        Route::V2(path) => Box::pin(frankfurter::v2(request, path)).await,
        Route::Mcp => mcp::serve(request).await,
        Route::Unknown => Err(Error::not_found("there is no such route: /openapi.json lists them")),
    }
}
