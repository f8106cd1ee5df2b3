//! Runs. Planning one calls nobody, so a key is asked for exactly when a peer will be called.

use futures_util::future::join_all;

use super::{
    App,
    access::{Caller, PeerPermit},
    rates::Need,
};
use crate::{
    domain::{
        Error, Result,
        history::neighbourhood,
        peer::PeerAnswer,
        run::{Mode, Run, RunRequest},
    },
    wire::peer::config::Peer,
};

/// A request for a run that is known to be sound, and the peers that it will call.
pub struct Plan {
    request: RunRequest,
    peers: Vec<Peer>,
}

impl Plan {
    /// What was asked.
    pub fn request(&self) -> &RunRequest {
        &self.request
    }
}

impl App {
    /// Checks `request` and chooses its peers.
    pub fn plan_run(&self, request: RunRequest) -> Result<Plan> {
        request.conversion.when.fixing_day(self.horizon()?)?;
        let configured = self.peers()?;
        for name in &request.peers {
            self.peer(name).map_err(|error| Error::invalid(error.into_message()).at("peers"))?;
        }
        let chosen = |peer: &&Peer| {
            request.mode.calls(peer.protocol)
                && (request.peers.is_empty() || request.peers.contains(&peer.name))
        };
        let peers: Vec<_> = configured.iter().filter(chosen).cloned().collect();
        if peers.is_empty() && request.mode == Mode::A2aOnly {
            let among = if request.peers.is_empty() { "the setting PEERS" } else { "peers" };
            let message = format!("a2a_only needs an A2A peer, and {among} names none");
            return Err(Error::invalid(message).at("mode"));
        }
        Ok(Plan { request, peers })
    }

    /// Calls the plan's peers side by side, and tells `on_arrival` as each one answers or fails.
    /// Dropping the future hangs up on them all.
    pub async fn execute_run(
        &self,
        Plan { request, peers }: &Plan,
        permit: Option<&PeerPermit>,
        on_arrival: &dyn Fn(&PeerAnswer),
    ) -> Result<Run> {
        let (started, horizon) = (self.ports.clock.now(), self.horizon()?);
        let conversion = &request.conversion;
        if peers.is_empty() && request.mode == Mode::McpOnly {
            let quotes = self.convert(conversion).await?;
            let elapsed_ms = self.milliseconds_since(started);
            return Ok(Run { elapsed_ms, ..request.answered_here(quotes, elapsed_ms) });
        }
        let tolerance = request.tolerance.map_or_else(|| self.settings.tolerance.clone(), Ok)?;
        if request.mode == Mode::Verified {
            let day = conversion.when.fixing_day(horizon)?;
            let uses = |code| code == conversion.source || conversion.targets.contains(&code);
            self.hold(Need { days: neighbourhood(day), day, uses: &uses }, horizon).await?;
            // Nobody should pay for answers that cannot be checked.
            conversion.quotes(&self.rates.history(), horizon)?;
        }
        let question = conversion.for_peers(horizon)?;
        let ask = async |peer| {
            let permit = permit.ok_or_else(|| Error::forbidden("this run may not call peers"))?;
            let answer = self.ask_peer(peer, &question, None, permit).await;
            on_arrival(&answer);
            Ok(answer)
        };
        let answers =
            join_all(peers.iter().map(ask)).await.into_iter().collect::<Result<Vec<_>>>()?;
        let run = request.collate(&answers, &self.rates.history(), horizon, tolerance)?;
        Ok(Run { elapsed_ms: self.milliseconds_since(started), ..run })
    }
}

impl Caller<'_> {
    /// The permit that `plan` needs, if it calls any peer.
    pub async fn permit_run(self, plan: &Plan) -> Result<Option<PeerPermit>> {
        if plan.peers.is_empty() { Ok(None) } else { self.permit_peers().await.map(Some) }
    }

    /// Plans a run and executes it, for a caller who waits.
    pub async fn run(self, request: RunRequest) -> Result<Run> {
        let plan = self.app.plan_run(request)?;
        let permit = self.permit_run(&plan).await?;
        self.app.execute_run(&plan, permit.as_ref(), &|_| {}).await
    }
}
