//! The operations on rates. Each makes sure that its fixings are held, then asks the domain.

use time::{Date, Month};

use super::{App, access::Caller, rates::Need};
use crate::{
    domain::{
        Claim, Conversion, Error, Quote, Result, Verification, When,
        calendar::FIRST_FIXING,
        history::neighbourhood,
        receipt::{KeySet, Notary},
        series::{CurrencyList, Period, RateHistory},
    },
    wire::history::write_table,
};

impl App {
    /// One quote for each target, in order.
    pub async fn convert(&self, conversion: &Conversion) -> Result<Vec<Quote>> {
        let horizon = self.horizon()?;
        let day = conversion.when.fixing_day(horizon)?;
        let uses =
            |currency| currency == conversion.source || conversion.targets.contains(&currency);
        self.hold(Need { days: day..=day, day, uses: &uses }, horizon).await?;
        conversion.quotes(&self.rates.history(), horizon)
    }

    /// The judgement of `claim`.
    pub async fn verify(&self, claim: &Claim) -> Result<Verification> {
        let tolerance = claim.tolerance.map_or_else(|| self.settings.tolerance.clone(), Ok)?;
        let horizon = self.horizon()?;
        let day = claim.when.fixing_day(horizon)?;
        let uses = |currency| currency == claim.pair.source || currency == claim.pair.target;
        self.hold(Need { days: neighbourhood(day), day, uses: &uses }, horizon).await?;
        claim.verify(&self.rates.history(), horizon, tolerance)
    }

    /// The rates of a pair over a period.
    pub async fn rate_history(&self, period: Period) -> Result<RateHistory> {
        let horizon = self.horizon()?;
        let days = period.days(horizon)?;
        let uses = |currency| currency == period.pair.source || currency == period.pair.target;
        self.hold(Need { day: *days.end(), days, uses: &uses }, horizon).await?;
        period.rates(&self.rates.history(), horizon)
    }

    /// The currencies of a fixing.
    pub async fn currencies(&self, when: When) -> Result<CurrencyList> {
        let horizon = self.horizon()?;
        let day = when.fixing_day(horizon)?;
        self.hold(Need::all(day..=day), horizon).await?;
        CurrencyList::at(when, &self.rates.history(), horizon)
    }

    /// A year's fixings, bundled and newer, as a table in the bundle's format.
    pub async fn fixings_table(&self, year: i32) -> Result<String> {
        let horizon = self.horizon()?;
        let (first_year, this_year) = (FIRST_FIXING.year(), horizon.today.year());
        let day = |month, day| {
            let date = Date::from_calendar_date(year, month, day).ok();
            date.filter(|_| (first_year..=this_year).contains(&year)).ok_or_else(|| {
                Error::no_rate(format!("there are fixings of {first_year} to {this_year}"))
            })
        };
        let days = day(Month::January, 1)?..=day(Month::December, 31)?.min(horizon.expected);
        self.hold(Need::all(days.clone()), horizon).await?;
        Ok(write_table(self.rates.history().between(&days)))
    }

    /// The keys that check this deployment's receipts.
    pub fn receipt_keys(&self) -> Result<KeySet> {
        let mut keys = Vec::from_iter(self.notary()?.map(|notary| notary.public_key().clone()));
        for retired in self.settings.retired_keys.clone()? {
            if !keys.contains(&retired) {
                keys.push(retired);
            }
        }
        Ok(KeySet { keys })
    }

    pub(super) fn require_notary(&self) -> Result<&Notary> {
        self.notary()?.ok_or_else(|| {
            let remedy = "make one with `fxwitness keygen`, and store it with `wrangler secret put SIGNING_KEY`";
            Error::invalid(format!("a receipt needs the secret SIGNING_KEY, which is not set: {remedy}")).at("receipt")
        })
    }
}

impl Caller<'_> {
    /// The judgement of `claim`, with a receipt if one is wanted.
    pub async fn verify(self, claim: &Claim, wants_receipt: bool) -> Result<Verification> {
        let notary = wants_receipt.then(|| self.app.require_notary()).transpose()?;
        let mut verification = self.app.verify(claim).await?;
        if let Some(notary) = notary {
            let (issuer, now) = (self.public_url()?, self.app.horizon()?.now);
            verification.receipt = Some(notary.sign(claim, &verification, &issuer, now));
        }
        Ok(verification)
    }
}
