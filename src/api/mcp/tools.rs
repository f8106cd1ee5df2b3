//! The MCP tools. Each decodes its arguments, calls the service, and answers in JSON.

use std::borrow::Cow;

use futures_util::FutureExt;

use crate::{
    api::http::Request,
    domain::{Conversion, Result, text::quoted},
    service::App,
    wire::{
        json,
        jsonrpc::{Fault, INVALID_PARAMS},
        mcp::Params,
        requests::{ClaimFields, DateFields, PeriodFields, RateFields, SingleFields},
        run::RunFields,
    },
};

/// Written from the types by `tests/native/documents`, which fails if this copy has drifted.
const TOOLS: &str = include_str!("tools.json");
/// The same for the one tool that needs peers.
const RUN_TOOL: &str = include_str!("run_tool.json");

/// The tools that this deployment offers, as a JSON array.
pub fn list(app: &App) -> Cow<'static, str> {
    match TOOLS.trim_end().strip_suffix(']') {
        Some(others) if app.has_peers() => format!("{others},{RUN_TOOL}]").into(),
        _ => TOOLS.into(),
    }
}

/// The answer of the tool that `params` names, or none if there is no such tool.
pub async fn call(request: Request<'_>, params: &Params<'_>) -> Option<Result<Vec<u8>>> {
    let (app, arguments) = (request.app(), params.arguments.text().unwrap_or("{}"));
    Some(match params.name.text()? {
        "verify_conversion" => verify(request, arguments).await,
        "convert_currency" => {
            quote(app, json::object(arguments).and_then(|fields: SingleFields<'_>| fields.read()))
                .await
        }
        "get_exchange_rate" => {
            quote(app, json::object(arguments).and_then(|fields: RateFields<'_>| fields.read()))
                .await
        }
        "get_rate_history" => history(app, arguments).boxed_local().await,
        "list_currencies" => currencies(app, arguments).boxed_local().await,
        // With a wrong PEERS, a client that knew the tool is told what is wrong.
        "run_conversion" if app.has_peers() || app.peers().is_err() => {
            run(request, arguments).boxed_local().await
        }
        _ => return None,
    })
}

/// The fault for a tool that does not exist.
pub fn unknown(params: &Params<'_>) -> Fault {
    let name = quoted(params.name.text().unwrap_or_default());
    Fault::new(INVALID_PARAMS, format!("there is no tool {name}: tools/list names them"))
}

async fn verify(request: Request<'_>, arguments: &str) -> Result<Vec<u8>> {
    let claim: ClaimFields<'_> = json::object(arguments)?;
    let verification = request.caller.verify(&claim.read()?, claim.wants_receipt()?).await?;
    let mut answer = json::buffer();
    json::append_verification(&mut answer, &verification);
    Ok(answer)
}

async fn quote(app: &App, conversion: Result<Conversion>) -> Result<Vec<u8>> {
    let (quotes, mut answer) = (app.convert(&conversion?).await?, json::buffer());
    quotes.iter().take(1).for_each(|quote| json::append_quote(&mut answer, quote));
    Ok(answer)
}

async fn history(app: &App, arguments: &str) -> Result<Vec<u8>> {
    let period = json::object::<PeriodFields<'_>>(arguments)?.read()?;
    Ok(json::bytes(&app.rate_history(period).await?))
}

async fn currencies(app: &App, arguments: &str) -> Result<Vec<u8>> {
    let when = json::object::<DateFields<'_>>(arguments)?.read()?;
    Ok(json::bytes(&app.currencies(when).await?))
}

async fn run(request: Request<'_>, arguments: &str) -> Result<Vec<u8>> {
    let run = json::object::<RunFields<'_>>(arguments)?.read()?;
    Ok(json::bytes(&request.caller.run(run).await?))
}
