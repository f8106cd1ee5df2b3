//! The plain HTTP routes for rates, and the documents that describe this Worker.

use serde::Deserialize;

use super::http::{Body, Request, Response};
use crate::{
    domain::{Error, Result, quote::Quotes},
    wire::{
        json,
        requests::{ClaimFields, ConvertFields, DateFields, PeriodFields},
    },
};

/// The headers of the page's file that must reach the browser.
const PAGE_HEADERS: [&str; 7] = [
    "content-security-policy",
    "cross-origin-embedder-policy",
    "cross-origin-opener-policy",
    "permissions-policy",
    "referrer-policy",
    "x-content-type-options",
    "x-frame-options",
];

/// The fields of a JSON body.
pub fn fields<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    json::request(json::text(body)?)
}

pub async fn convert(request: Request<'_>) -> Result<Response> {
    let conversion = match request.method {
        "POST" => fields::<ConvertFields<'_>>(&request.body().await?)?.read()?,
        _ => ConvertFields::from_query(&request.query()).read()?,
    };
    Ok(Response::json(&Quotes { quotes: request.app().convert(&conversion).await? }))
}

pub async fn verify(request: Request<'_>) -> Result<Response> {
    let body = request.body().await?;
    let claim: ClaimFields<'_> = fields(&body)?;
    Ok(Response::json(&request.caller.verify(&claim.read()?, claim.wants_receipt()?).await?))
}

pub async fn history(request: Request<'_>) -> Result<Response> {
    let period = PeriodFields::from_query(&request.query()).read()?;
    Ok(Response::json(&request.app().rate_history(period).await?))
}

pub async fn currencies(request: Request<'_>) -> Result<Response> {
    let when = DateFields { date: request.query().field("date") }.read()?;
    Ok(Response::json(&request.app().currencies(when).await?))
}

pub async fn fixings(request: Request<'_>, year: &str) -> Result<Response> {
    let year =
        year.parse().map_err(|_| Error::invalid("expected a year, such as 2025").at("year"))?;
    let table = request.app().fixings_table(year).await?;
    Ok(Response::new("text/csv; charset=utf-8", Body::Bytes(table.into()))
        .cacheable(request, "no-cache"))
}

pub async fn health(request: Request<'_>) -> Result<Response> {
    Ok(Response::json(&request.app().health().await?).header("cache-control", "no-store"))
}

pub fn jwks(request: Request<'_>) -> Result<Response> {
    Ok(Response::json(&request.app().receipt_keys()?).cacheable(request, "public, max-age=300"))
}

/// `tests/native/documents` writes it from the types. It is an asset to keep the Wasm small.
pub async fn openapi(request: Request<'_>) -> Result<Response> {
    let file = request.app().ports.assets.read("/openapi.json").await?;
    Ok(Response::json_bytes(file.body).cacheable(request, "public, max-age=300"))
}

/// The page comes through the Worker because `POST /` is A2A, and assets cannot share a path.
pub async fn page(request: Request<'_>) -> Result<Response> {
    let mut file = request.app().ports.assets.read("/").await?;
    let mut response =
        Response::new("text/html; charset=utf-8", Body::Bytes(core::mem::take(&mut file.body)));
    for name in PAGE_HEADERS {
        response.headers.extend(file.header(name).map(|value| (name, value.to_owned().into())));
    }
    Ok(response.cacheable(request, "no-cache"))
}
