//! The page's Wasm: thin exports over `domain` and `wire`.
//!
//! Values cross as JSON text. A failure is thrown as the JSON of its [`Error`]. Fetching and the
//! clock are the page's job.

mod caller;
mod ledger;

use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::{
    domain::{
        Claim, Error, Figure, History, Horizon, Quote, Result, Tolerance, Verification,
        calendar::working_day_after,
        decimal::Rounding,
        history::neighbourhood,
        when::{IsoDate, parse_instant},
    },
    wire::{
        history, json,
        requests::{ClaimFields, ConvertFields},
    },
};

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        json::write(&error).into()
    }
}

/// The fixings that the tab holds, its calendar and its tolerance.
#[wasm_bindgen]
pub struct Verifier {
    history: History,
    horizon: Horizon,
    tolerance: Tolerance,
}

/// A verification, with what its chart needs.
#[derive(Serialize)]
struct Examination<'a> {
    verification: &'a Verification,
    claimed: &'a Figure,
    nearby: Vec<Quote>,
}

#[wasm_bindgen]
impl Verifier {
    /// A verifier that holds the bundle's last fixings. `now` is in RFC 3339.
    #[wasm_bindgen(constructor)]
    pub fn new(now: &str, tolerance: Option<String>) -> Result<Self> {
        let tolerance = tolerance.as_deref().map_or(Ok(Tolerance::DEFAULT), Tolerance::parse)?;
        Ok(Self { history: history::seed(), horizon: horizon_at(now)?, tolerance })
    }

    /// Moves the calendar.
    pub fn set_now(&mut self, now: &str) -> Result<()> {
        self.horizon = horizon_at(now)?;
        Ok(())
    }

    /// The tolerance for a claim that states none.
    pub fn tolerance(&self) -> String {
        json::write(&self.tolerance)
    }

    /// The years in which fixings newer than those held are expected.
    pub fn years_behind(&self) -> Vec<i32> {
        let expected = self.horizon.expected;
        let newest = self.history.up_to(expected).last().map(|fixing| fixing.date());
        let first_lacking = match newest {
            Some(day) if self.history.outstanding(day).is_empty() => working_day_after(day),
            Some(day) => day,
            None => return Vec::new(),
        };
        (first_lacking.year()..=expected.year()).filter(|_| first_lacking <= expected).collect()
    }

    /// The bundled years to add before judging `claim`, or with none, the latest rates.
    pub fn missing_years(&self, claim: Option<String>) -> Result<Vec<i32>> {
        let when = claim.as_deref().map(read_claim).transpose()?.map(|claim| claim.when);
        let day = when.unwrap_or_default().fixing_day(self.horizon)?;
        Ok(self.history.missing_years(&neighbourhood(day)))
    }

    /// Takes in a year's table of fixings.
    pub fn add_year(&mut self, year: i32, table: &str) -> Result<()> {
        self.history.load_year(year, history::read_table(table)?);
        Ok(())
    }

    /// The currency codes of the newest fixing.
    pub fn currencies(&self) -> Result<String> {
        let newest = self.history.choose(self.horizon.expected, self.horizon)?.fixing;
        Ok(json::write(&newest.with_euro().map(|(currency, _)| currency).collect::<Vec<_>>()))
    }

    /// The quotes for a convert request.
    pub fn convert(&self, request: &str) -> Result<String> {
        let conversion = json::object::<ConvertFields>(request)?.read()?;
        Ok(json::write(&conversion.quotes(&self.history, self.horizon)?))
    }

    /// The verification of a claim, and the same conversion at each nearby fixing, oldest first.
    pub fn examine(&self, claim: &str) -> Result<String> {
        let claim = read_claim(claim)?;
        let verification = &claim.verify(&self.history, self.horizon, self.tolerance)?;
        let nearby = self.nearby(&claim, verification.reference.date);
        Ok(json::write(&Examination { verification, claimed: &claim.converted, nearby }))
    }
}

impl Verifier {
    fn nearby(&self, claim: &Claim, IsoDate(centre): IsoDate) -> Vec<Quote> {
        let neighbours = || self.history.neighbours(centre, self.horizon);
        let is_near = |day| day == centre || neighbours().any(|near| near.date() == day);
        let quote = |day| {
            let choice = self.history.choose(day, self.horizon).ok()?;
            let legs = choice.fixing.legs(claim.pair)?;
            Quote::new(claim.amount, claim.pair, choice, legs, Rounding::default()).ok()
        };
        let days = self.history.between(&neighbourhood(centre)).iter().map(|fixing| fixing.date());
        days.filter(|&day| is_near(day)).filter_map(quote).collect()
    }
}

fn read_claim(claim: &str) -> Result<Claim> {
    json::object::<ClaimFields>(claim)?.read()
}

fn horizon_at(now: &str) -> Result<Horizon> {
    parse_instant(now).map(Horizon::at).ok_or_else(|| Error::invalid("the clock cannot be read"))
}
