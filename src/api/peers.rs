//! The plain HTTP routes for peers and runs.

use super::{
    http::{Request, Response},
    rest::fields,
};
use crate::{
    domain::{Error, Result, peer::Protocol, text::quoted},
    wire::{peer::Version, requests::ConvertFields, run::RunFields},
};

pub async fn run(request: Request<'_>) -> Result<Response> {
    let run = fields::<RunFields<'_>>(&request.body().await?)?.read()?;
    Ok(Response::json(&request.caller.run(run).await?))
}

pub fn list(request: Request<'_>) -> Result<Response> {
    Ok(Response::json(&request.app().list_peers()?))
}

pub async fn ask(request: Request<'_>, name: &str) -> Result<Response> {
    let (app, permit) = (request.app(), request.caller.permit_peers().await?);
    let peer = app.peer(name)?;
    let version = |text: &str| match Version::parse(text) {
        _ if peer.protocol == Protocol::Mcp => {
            Err(Error::invalid(format!("{name} speaks MCP, not A2A")))
        }
        Some(version) => Ok(version),
        None => {
            Err(Error::invalid(format!("{} is not an A2A version: use 1.0 or 0.3", quoted(text))))
        }
    };
    let pin = request.query().field("protocol_version").optional("protocol_version", version)?;
    let conversion = fields::<ConvertFields<'_>>(&request.body().await?)?.read()?;
    let question = conversion.for_peers(app.horizon()?)?;
    Ok(Response::json(&app.ask_peer(peer, &question, pin, &permit).await))
}

pub async fn card(request: Request<'_>, name: &str) -> Result<Response> {
    let (app, permit) = (request.app(), request.caller.permit_peers().await?);
    let card = app.peer_card(app.peer(name)?, &permit).await?;
    // These are a stranger's bytes on our origin.
    Ok(Response::json_bytes(card.into())
        .header("cache-control", "no-store")
        .header("x-content-type-options", "nosniff"))
}
