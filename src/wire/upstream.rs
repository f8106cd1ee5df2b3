//! Asking Frankfurter's v2 for the ECB's own digits, and reading its rows.

use core::ops::RangeInclusive;

use serde::Deserialize;
use time::Date;

use super::{field::Field, json};
use crate::domain::{
    Currency, Error, Result,
    admission::Offer,
    fixing::read_leg,
    when::{IsoDate, parse_date},
};

/// The URL of the ECB's rates per euro on `days`.
pub fn rates_url(root: &str, days: &RangeInclusive<Date>) -> String {
    let (from, to) = (IsoDate(*days.start()), IsoDate(*days.end()));
    format!("{root}/v2/rates?providers=ECB&from={from}&to={to}")
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Row<'a> {
    pub date: Field<'a>,
    pub base: Field<'a>,
    pub quote: Field<'a>,
    pub rate: Field<'a>,
}

impl Row<'_> {
    /// Each row has its own date: a retired currency lingers under the day of its last rate.
    fn offer(&self) -> Option<Offer> {
        self.base.text().filter(|&base| base == "EUR")?;
        Some(Offer {
            date: parse_date(self.date.text()?)?,
            currency: Currency::parse(self.quote.text()?).ok()?,
            leg: self.rate.text().filter(|text| !text.contains([',', ' '])).and_then(read_leg),
        })
    }
}

/// The rates of an answer, and how many of its rows were not a dated rate per euro.
pub fn read_rates(body: &[u8]) -> Result<(Vec<Offer>, usize)> {
    let rows = json::text(body).ok().and_then(|text| json::read::<Vec<Row<'_>>>(text).ok());
    let rows = rows.ok_or_else(|| Error::protocol("the answer is not a JSON list of rates"))?;
    let mut offers: Vec<Offer> = rows.iter().filter_map(Row::offer).collect();
    let unreadable = rows.len() - offers.len();
    offers.retain(|offer| offer.currency != Currency::EUR);
    Ok((offers, unreadable))
}
