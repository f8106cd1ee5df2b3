//! Each operation, once. REST, MCP and A2A only decode into these and encode out of them.

pub mod access;
pub mod audit;
pub mod frankfurter;
pub mod health;
mod operations;
pub mod peers;
pub mod rates;
pub mod relay;
pub mod run;
pub mod settings;
pub mod tasks;

use std::cell::{Cell, OnceCell};

use serde::Serialize;
use time::UtcDateTime;

use self::{peers::Acquaintances, rates::Rates, settings::Settings};
use crate::{
    domain::{Error, Horizon, Result, receipt::Notary},
    ports::Ports,
    wire::json,
};

/// All that an isolate keeps between requests. It holds values, never another request's I/O.
pub struct App {
    /// The settings, read once.
    pub settings: Settings,
    /// The world.
    pub ports: Ports,
    /// The fixings in memory.
    pub rates: Rates,
    /// When this isolate first served its agent card.
    pub card_made: OnceCell<UtcDateTime>,
    /// The answers of `/v2` in memory.
    pub relay: relay::RelayState,
    /// The peers' cards, sessions and tokens.
    acquaintances: Acquaintances,
    last_horizon: Cell<Horizon>,
    notary: OnceCell<Result<Option<Notary>>>,
}

impl App {
    /// A cold isolate.
    pub fn new(ports: Ports) -> Self {
        let app = Self {
            settings: Settings::read(&*ports.variables),
            rates: Rates::default(),
            card_made: OnceCell::new(),
            relay: relay::RelayState::default(),
            acquaintances: Acquaintances::default(),
            last_horizon: Horizon::at(UtcDateTime::UNIX_EPOCH).into(),
            notary: OnceCell::new(),
            ports,
        };
        for error in app.settings.errors() {
            app.log_failure("bad_setting", error);
        }
        app
    }

    /// What the calendar expects now, or at `FIXED_NOW`.
    pub fn horizon(&self) -> Result<Horizon> {
        let now = self.settings.fixed_now.clone()?.unwrap_or_else(|| self.ports.clock.now());
        self.last_horizon.update(|last| last.moved_to(now));
        Ok(self.last_horizon.get())
    }

    /// What signs receipts, if `SIGNING_KEY` is set.
    fn notary(&self) -> Result<Option<&Notary>> {
        let read = || {
            settings::read_notary(&*self.ports.variables)
                .inspect_err(|error| self.log_failure("bad_setting", error))
        };
        self.notary.get_or_init(read).as_ref().map(Option::as_ref).map_err(Clone::clone)
    }

    /// Logs a failure under the name `event`.
    pub fn log_failure(&self, event: &str, error: &Error) {
        #[derive(Serialize)]
        struct Line<'a> {
            event: &'a str,
            error: &'a Error,
        }
        self.ports.log.record(true, &json::write(&Line { event, error }));
    }

    /// Logs something that went well under the name `event`.
    pub fn log(&self, event: &str, message: &str) {
        #[derive(Serialize)]
        struct Line<'a> {
            event: &'a str,
            message: &'a str,
        }
        self.ports.log.record(false, &json::write(&Line { event, message }));
    }
}
