//! Where fixings come from: memory, then the bundle's files, then KV, then Frankfurter.
//!
//! A request says what it [`Need`]s, and [`App::hold`] does what it can to have that in memory.
//! It is no error if the upstream fails: the domain then answers from what is held, marked stale.

mod pacing;
mod refresh;

use std::{
    cell::{Cell, Ref, RefCell},
    ops::RangeInclusive,
    time::Duration,
};

use futures_util::{FutureExt, future::try_join_all};
use serde::Serialize;
use time::Date;

use self::pacing::{Pacing, Turn};
use super::App;
use crate::{
    domain::{
        Currency, Error, History, Horizon, Kind, Result,
        calendar::{plus_days, working_day_after},
        when::IsoInstant,
    },
    wire::{self, json},
};

/// How long a request may spend on KV and the upstream, so that it is answered within 3 seconds.
pub(super) const REQUEST_BUDGET: Duration = Duration::from_millis(2_700);
/// Nobody waits for the cron, so it can bear a slow upstream.
const CRON_BUDGET: Duration = Duration::from_secs(25);
/// How often a request looks whether another's fetch has finished.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The fixings that a request needs.
#[derive(Clone)]
pub struct Need<'a> {
    /// The days whose fixings should be held. Days that cannot have one yet are ignored.
    pub days: RangeInclusive<Date>,
    /// The fixing that the answer rests on.
    pub day: Date,
    /// Which currencies are worth another fetch if that fixing came without them.
    pub uses: &'a dyn Fn(Currency) -> bool,
}

impl Need<'_> {
    /// Every currency on `days`.
    pub fn all(days: RangeInclusive<Date>) -> Self {
        Self { day: *days.end(), days, uses: &|_| true }
    }
}

/// A failure of the upstream or of KV.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Incident {
    /// Which layer failed.
    pub kind: Kind,
    /// What went wrong.
    pub message: String,
    /// When, in real time.
    pub at: IsoInstant,
}

/// The fixings in this isolate's memory, and how fetching more has gone.
pub struct Rates {
    history: RefCell<History>,
    /// Every fixing up to this day is held whole, which spares a warm request any closer look.
    complete_until: Cell<Date>,
    pacing: Pacing,
    upstream_incident: RefCell<Option<Incident>>,
    store_incident: RefCell<Option<Incident>>,
}

impl Default for Rates {
    fn default() -> Self {
        let history = wire::history::seed();
        Self {
            complete_until: history.bundled_until().into(),
            history: history.into(),
            pacing: Pacing::default(),
            upstream_incident: RefCell::default(),
            store_incident: RefCell::default(),
        }
    }
}

impl Rates {
    /// The fixings held. Never keep this across an `await`: another request may add to them.
    pub fn history(&self) -> Ref<'_, History> {
        self.history.borrow()
    }

    /// What was wrong when the upstream was last asked, and when KV was last used.
    pub fn incidents(&self) -> (Option<Incident>, Option<Incident>) {
        (self.upstream_incident.borrow().clone(), self.store_incident.borrow().clone())
    }

    /// The first day that `need` wants and that is missing, or lacks a currency that it uses.
    fn first_gap(&self, need: &Need<'_>, horizon: Horizon) -> Option<Date> {
        let (complete_until, last) =
            (self.complete_until.get(), horizon.expected.min(*need.days.end()));
        if last <= complete_until {
            return None;
        }
        let history = self.history();
        let first = working_day_after(complete_until.max(plus_days(*need.days.start(), -1)));
        let days = core::iter::successors(Some(first), |&day| Some(working_day_after(day)));
        let missing = days
            .take_while(|&day| day <= last)
            .find(|&day| history.between(&(day..=day)).is_empty());
        let day = need.day.min(last);
        missing.or_else(|| history.outstanding(day).into_iter().any(need.uses).then_some(day))
    }

    /// Moves `complete_until` past each fixing that has come whole.
    fn advance(&self) {
        let history = self.history();
        loop {
            let next = working_day_after(self.complete_until.get());
            if history.between(&(next..=next)).is_empty() || !history.outstanding(next).is_empty() {
                return;
            }
            self.complete_until.set(next);
        }
    }
}

impl App {
    /// Brings what `need` names into memory, as far as that can be done. If it is there already,
    /// this does no I/O.
    pub async fn hold(&self, need: Need<'_>, horizon: Horizon) -> Result<()> {
        let years = self.rates.history().missing_years(&need.days);
        // Boxed, so that a warm request's future stays small.
        if !years.is_empty() {
            try_join_all(years.into_iter().map(|year| self.load_year(year))).boxed_local().await?;
        }
        if self.rates.first_gap(&need, horizon).is_some() {
            self.fill(&need, horizon).boxed_local().await;
        }
        Ok(())
    }

    /// The cron's work: asks the upstream for the last days, and stores what is new.
    pub async fn refresh_on_schedule(&self) -> Result<()> {
        let horizon = self.horizon()?;
        let need = Need::all(horizon.expected..=horizon.expected);
        self.refresh(&need, horizon, self.ports.clock.now() + CRON_BUDGET, refresh::Ask::Always)
            .await;
        Ok(())
    }

    async fn load_year(&self, year: i32) -> Result<()> {
        let read = async {
            let file = self.ports.assets.read(&wire::history::asset_path(year)).await?;
            wire::history::read_table(json::text(&file.body)?)
        };
        let fixings = read.await.map_err(|error| {
            let error =
                Error::provider(format!("the bundled rates of {year} cannot be read: {error}"));
            self.log_failure("bundle_failed", &error);
            error
        })?;
        self.rates.history.borrow_mut().load_year(year, fixings);
        Ok(())
    }

    /// One request fetches, under a lease. The others watch memory on timers of their own, since
    /// a future that belongs to another request would hang if that request ended.
    async fn fill(&self, need: &Need<'_>, horizon: Horizon) {
        let clock = &self.ports.clock;
        let deadline = clock.now() + REQUEST_BUDGET;
        while clock.now() < deadline && self.rates.first_gap(need, horizon).is_some() {
            match self.rates.pacing.turn(clock.now(), deadline) {
                Turn::Fetch => {
                    let release = self.ports.lifetime.extend();
                    self.refresh(need, horizon, deadline, refresh::Ask::IfLacking).await;
                    return release();
                }
                Turn::Wait => clock.sleep(POLL_INTERVAL).await,
                Turn::GoWithout => return,
            }
        }
    }
}
