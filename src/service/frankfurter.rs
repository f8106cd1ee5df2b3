//! Frankfurter's v1, answered from our own fixings.

use std::{ops::RangeInclusive, rc::Rc};

use time::Date;

use super::{App, rates::Need};
use crate::{
    domain::{
        Currency, Horizon, Result,
        calendar::plus_days,
        selection::{CARRIED_DAYS, Selection, Standing, fixing_day},
    },
    wire::frankfurter::{
        Refusal,
        v1::{self, Parameters},
    },
};

/// How much of a range is written at a time.
const PIECE_BYTES: usize = 1 << 18;

/// An answer and how it stands, or Frankfurter's reason for having none.
pub type Answer<Body> = Result<(Body, Standing), Refusal>;

/// The answer for a range, in pieces that are written as they are asked for.
pub struct Series {
    app: Rc<App>,
    parameters: Parameters,
    /// The days still to be written.
    days: RangeInclusive<Date>,
    opening: String,
}

impl App {
    /// The names of the latest fixing's currencies.
    pub async fn v1_currencies(&self) -> Result<Answer<String>> {
        let all = Selection::new(Currency::EUR, None);
        let horizon = self.hold_selection(&all, None, None).await?;
        let history = self.rates.history();
        let found = all.on(None, &history, horizon).ok_or(Refusal::NoRates);
        Ok(found.map(|(fixing, _, standing)| (v1::currencies(fixing), standing)))
    }

    /// The rates of `day`, or the latest.
    pub async fn v1_day(
        &self,
        day: Option<Date>,
        parameters: Parameters,
    ) -> Result<Answer<String>> {
        let horizon = self.hold_selection(&parameters.selection, None, day).await?;
        let history = self.rates.history();
        let found = parameters.selection.on(day, &history, horizon).ok_or(Refusal::NoRates);
        Ok(found.and_then(|(fixing, selection, standing)| {
            let parameters = Parameters { selection, ..parameters };
            parameters.check(fixing)?;
            Ok((parameters.day(fixing), standing))
        }))
    }

    /// The rates from `start` to `end`, or to the latest.
    pub async fn v1_range(
        self: &Rc<Self>,
        start: Date,
        end: Option<Date>,
        parameters: Parameters,
    ) -> Result<Answer<Series>> {
        let horizon = self.hold_selection(&parameters.selection, Some(start), end).await?;
        let history = self.rates.history();
        let found =
            parameters.selection.over(start, end, &history, horizon).ok_or(Refusal::NoRates);
        Ok(found.and_then(|(days, standing)| {
            // Once the answer has begun, it is too late to refuse.
            history.between(&days).iter().try_for_each(|fixing| parameters.check(fixing))?;
            let opening = parameters.range_opening(*days.start(), *days.end());
            Ok((Series { app: self.clone(), parameters, days, opening }, standing))
        }))
    }

    async fn hold_selection(
        &self,
        selection: &Selection,
        start: Option<Date>,
        end: Option<Date>,
    ) -> Result<Horizon> {
        let horizon = self.horizon()?;
        let day = fixing_day(end, horizon);
        let first = start.map_or(plus_days(day, -CARRIED_DAYS), |_| fixing_day(start, horizon));
        let uses = |currency| selection.uses(currency);
        self.hold(Need { days: first.min(day)..=day, day, uses: &uses }, horizon).await?;
        Ok(horizon)
    }
}

impl Series {
    /// Text that changes when the answer to the same request would. A leg that is held never changes, so a
    /// count of them stands for their values.
    pub fn fingerprint(&self) -> String {
        let history = self.app.rates.history();
        let selection = &self.parameters.selection;
        let rates =
            history.between(&self.days).iter().map(|fixing| selection.rates(fixing).count());
        format!("{} {} {}", crate::VERSION, self.opening, rates.sum::<usize>())
    }
}

impl Iterator for Series {
    type Item = Vec<u8>;

    fn next(&mut self) -> Option<Vec<u8>> {
        let history = self.app.rates.history();
        let (mut piece, last) = (core::mem::take(&mut self.opening), *self.days.end());
        for fixing in history.between(&self.days) {
            if piece.len() >= PIECE_BYTES {
                break;
            }
            if self.parameters.selection.is_in(fixing) {
                self.parameters.write_day(fixing, last, &mut piece);
            }
            self.days = plus_days(fixing.date(), 1)..=last;
        }
        (!piece.is_empty()).then(|| piece.into_bytes())
    }
}
