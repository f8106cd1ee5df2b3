//! Frankfurter's v2, relayed: from memory, then the data centre's cache, then the upstream.
//!
//! One request fetches an answer, and others that want it watch for the value on timers of their
//! own. Only an answer that passes its checks is kept, and the last such stands in for a failure.

mod backoff;
mod fetch;
mod memory;

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
    time::Duration,
};

use time::UtcDateTime;

use self::{backoff::Backoff, memory::Memory};
use super::{
    App,
    access::{Caller, Cost},
    rates::{POLL_INTERVAL, REQUEST_BUDGET},
};
use crate::{
    domain::{Error, Result},
    wire::frankfurter::{
        relayed::{Relayed, cache_key},
        v2::Target,
    },
};

/// How long a range of over a year may take, when there is no earlier answer to fall back on.
const LONG_BUDGET: Duration = Duration::from_secs(20);
/// How long a read or a write of the data centre's cache may take.
const CACHE_BUDGET: Duration = Duration::from_millis(200);
/// How long past its lifetime an answer may stand in for a failure.
const STALE_SECONDS: i64 = 7 * 86_400;

/// What the relay answers.
#[derive(Clone)]
pub enum Relay {
    /// A kept answer, within its lifetime.
    Hit(Rc<Relayed>),
    /// A good answer, just fetched.
    Miss(Rc<Relayed>),
    /// The last good answer, past its lifetime, since no newer one could be had.
    Stale(Rc<Relayed>),
    /// An answer with a rate of zero that may be Frankfurter's own rounding. It is never kept.
    Doubtful(Rc<Relayed>),
    /// Frankfurter's refusal of the request: its status and body. It is never kept.
    Refused(u16, Rc<[u8]>),
}

/// What an isolate remembers of the relay.
#[derive(Default)]
pub struct RelayState {
    memory: RefCell<Memory>,
    backoff: RefCell<Backoff>,
    flights: RefCell<Vec<Rc<Flight>>>,
}

/// A fetch under way. It has a deadline rather than a guard, since `Drop` may never run.
struct Flight {
    key: String,
    deadline: UtcDateTime,
    outcome: OnceCell<Result<Relay>>,
}

impl RelayState {
    fn flight(&self, key: &str, now: UtcDateTime) -> Option<Rc<Flight>> {
        let mut flights = self.flights.borrow_mut();
        flights.retain(|flight| now < flight.deadline);
        flights.iter().find(|flight| flight.key == key).cloned()
    }
}

/// One request's errand.
struct Errand<'a> {
    app: &'a App,
    target: &'a Target,
    url: String,
    key: String,
}

impl Caller<'_> {
    /// Frankfurter's answer to `target`.
    pub async fn relay(self, target: &Target) -> Result<Relay> {
        let (app, clock) = (&**self.app, &self.app.ports.clock);
        let off = || {
            Error::provider(
                "this route is relayed to Frankfurter, and the setting FRANKFURTER_URL is off",
            )
        };
        let url = app.settings.upstream.clone()?.ok_or_else(off)? + &target.path;
        let errand = Errand { app, target, key: cache_key(&url, target.accept), url };

        let started = clock.now();
        let kept = errand.look_up().await;
        if let Some(fresh) = kept.as_ref().filter(|kept| kept.time_left(clock.now()) > 0) {
            return Ok(Relay::Hit(fresh.clone()));
        }
        let is_long = kept.is_none() && target.is_long(started.date());
        let deadline = started + if is_long { LONG_BUDGET } else { REQUEST_BUDGET };
        match (errand.ask(self, deadline).await, kept) {
            (Err(_) | Ok(Relay::Doubtful(_)), Some(last_good)) => Ok(Relay::Stale(last_good)),
            (outcome, _) => outcome,
        }
    }
}

impl Errand<'_> {
    /// The newest kept answer. Another isolate may have cached a newer one than memory holds.
    async fn look_up(&self) -> Option<Rc<Relayed>> {
        let (ports, memory) = (&self.app.ports, &self.app.relay.memory);
        let remembered = || memory.borrow_mut().get(&self.key);
        let time_left = |answer: &Rc<Relayed>| answer.time_left(ports.clock.now());
        if let Some(fresh) = remembered().filter(|answer| time_left(answer) > 0) {
            return Some(fresh);
        }
        let value = ports.clock.within(CACHE_BUDGET, ports.cache.get(&self.key)).await.flatten();
        let cached = value.and_then(Relayed::read).map(Rc::new);
        let newest = cached.into_iter().chain(remembered()).max_by_key(time_left)?;
        memory.borrow_mut().put(&self.key, &newest);
        (time_left(&newest) > -STALE_SECONDS).then_some(newest)
    }

    /// Fetches the answer, or waits for the request that is fetching it.
    async fn ask(&self, caller: Caller<'_>, deadline: UtcDateTime) -> Result<Relay> {
        let (state, clock) = (&self.app.relay, &self.app.ports.clock);
        if let Some(outcome) = self.join(deadline).await {
            return outcome;
        }
        caller.spend(Cost::Relay).await?;
        // Another request may have set off, or even come back, while this one was counted.
        if let Some(outcome) = self.join(deadline).await {
            return outcome;
        }
        let remembered = state.memory.borrow_mut().get(&self.key);
        if let Some(fresh) = remembered.filter(|answer| answer.time_left(clock.now()) > 0) {
            return Ok(Relay::Hit(fresh));
        }
        state.backoff.borrow_mut().begin(&self.key, clock.now(), deadline)?;

        let flight = Rc::new(Flight { key: self.key.clone(), deadline, outcome: OnceCell::new() });
        state.flights.borrow_mut().push(flight.clone());
        let release = self.app.ports.lifetime.extend();
        let outcome = self.fetch(deadline).await;
        flight.outcome.get_or_init(|| outcome.clone());
        if let Ok(Relay::Miss(answer)) = &outcome {
            self.keep(answer).await;
        }
        state.flights.borrow_mut().retain(|other| !Rc::ptr_eq(other, &flight));
        release();
        outcome
    }

    /// The outcome of another request's try, or none if it falls to this one to fetch.
    async fn join(&self, deadline: UtcDateTime) -> Option<Result<Relay>> {
        let (state, clock) = (&self.app.relay, &self.app.ports.clock);
        if let Err(last_failure) = state.backoff.borrow().allows(&self.key, clock.now()) {
            return Some(Err(last_failure));
        }
        while let Some(flight) = state.flight(&self.key, clock.now()) {
            while flight.outcome.get().is_none() && clock.now() < flight.deadline.min(deadline) {
                clock.sleep(POLL_INTERVAL).await;
            }
            if let Some(outcome) = flight.outcome.get() {
                return Some(outcome.clone());
            }
            // A try with too little time would be taken for a hang, and pause everyone.
            if clock.until(deadline) < REQUEST_BUDGET / 4 {
                return Some(Err(Error::provider("Frankfurter: no whole answer in time")));
            }
        }
        None
    }

    async fn keep(&self, answer: &Rc<Relayed>) {
        if !answer.may_be_kept() {
            return;
        }
        let ports = &self.app.ports;
        self.app.relay.memory.borrow_mut().put(&self.key, answer);
        let seconds = answer.time_left(ports.clock.now()).max(0) + STALE_SECONDS;
        let lifetime = Duration::from_secs(seconds.unsigned_abs());
        ports
            .clock
            .within(CACHE_BUDGET, ports.cache.put(&self.key, answer.write(), lifetime))
            .await;
    }
}
