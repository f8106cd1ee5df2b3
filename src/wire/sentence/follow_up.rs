//! How a later message completes or replaces what was said before it.

use super::draft::{Draft, Goal, Named};
use crate::{domain::text::quoted, wire::field::Field};

impl Draft<'_> {
    /// This request, with the `words` that came beside it. They may add to it, but not differ.
    #[must_use]
    pub fn beside(self, words: Self) -> Self {
        if words.doubts.muddle.is_some() || !words.loose.is_empty() || self.differs_from(&words) {
            return Self::muddled("The text and the JSON may not ask for the same".to_owned());
        }
        self.filled_from(words)
    }

    /// The request once the caller has gone on to say `next`.
    #[must_use]
    pub fn then(mut self, mut next: Self) -> Self {
        if self.doubts.muddle.is_some() {
            self = Self { date: self.date, ..Self::default() };
            self.doubts.date = self.stated_date().map(earlier_date);
        }
        let in_doubt = self.doubts.unread.is_some() || self.doubts.date.is_some();
        let changes_goal = self.goal == Goal::Check && next.goal == Goal::Convert;
        let starts_over = next.doubts.muddle.is_some()
            || (next.stands_alone() && (in_doubt || changes_goal || self.differs_from(&next)));
        if starts_over {
            if let (Some(date), None) = (self.stated_date(), next.date.text()) {
                next.doubts.date.get_or_insert(earlier_date(date));
                next.date = self.date;
            }
            return next;
        }
        if next.agrees {
            self.doubts.unread = None;
        }
        self.expect_claim(&mut next);
        self.narrow_names(&mut next);
        // `100 EUR` after `USD to EUR` turns the request round, so the target is open again.
        let source = next.source.as_ref().and_then(Named::code);
        self.targets.retain(|target| source.is_none() || target.code() != source);
        let mut draft = next.filled_from(self);
        draft.place_loose();
        draft
    }

    /// Gives the currencies that have no part the one that is still open.
    pub fn place_loose(&mut self) {
        let loose = core::mem::take(&mut self.loose);
        if self.source.is_none() && loose.len() == 1 {
            self.source = loose.into_iter().next();
        } else if self.targets.is_empty() {
            self.targets = loose;
        } else if !loose.is_empty() {
            let names: Vec<_> = loose.iter().map(Named::text).collect();
            self.doubts.unread.get_or_insert(quoted(&names.join(" ")));
        }
    }

    fn stands_alone(&self) -> bool {
        let has_amount = self.amount.text().is_some() || self.goal == Goal::Rate;
        has_amount && self.source.is_some() && !self.targets.is_empty()
    }

    /// Whether both state a value, and not the same one.
    fn differs_from(&self, other: &Self) -> bool {
        let fields = [
            (&self.amount, &other.amount),
            (&self.converted_amount, &other.converted_amount),
            (&self.rate, &other.rate),
            (&self.date, &other.date),
            (&self.rounding, &other.rounding),
        ];
        let differ = |one: &[Named], other: &[Named]| {
            let codes = |names: &[Named]| names.iter().map(Named::code).collect::<Vec<_>>();
            !one.is_empty() && !other.is_empty() && codes(one) != codes(other)
        };
        fields.iter().any(|(one, other)| one.text().zip(other.text()).is_some_and(|(a, b)| a != b))
            || differ(self.source.as_slice(), other.source.as_slice())
            || differ(&self.targets, &other.targets)
    }

    /// Takes the amount in `next` as the claimed result, if that is what this check waits for.
    fn expect_claim(&self, next: &mut Self) {
        let waits = self.goal == Goal::Check
            && self.amount.text().is_some()
            && self.converted_amount.text().is_none();
        let currency = next.source.as_ref().map(Named::code);
        let is_result = match (currency, self.targets.first()) {
            (None, _) => true,
            (Some(currency), Some(target)) => currency == target.code(),
            (Some(currency), None) => self.source.as_ref().is_some_and(|s| s.code() != currency),
        };
        if waits && is_result && next.amount.text().is_some() && next.targets.is_empty() {
            next.converted_amount = core::mem::take(&mut next.amount);
            next.targets.extend(next.source.take());
        }
    }

    /// Uses up the currencies in `next` that say what a shared name stood for.
    fn narrow_names(&mut self, next: &mut Self) {
        fn narrow(names: &mut [Named], answers: &mut Vec<Named>) {
            for name in names.iter_mut().filter(|name| name.code().is_none()) {
                if let Some(index) = answers.iter().position(|answer| name.is_narrowed_by(answer)) {
                    *name = answers.remove(index);
                }
            }
        }
        narrow(self.source.as_mut_slice(), &mut next.loose);
        narrow(&mut self.targets, &mut next.loose);
        if next.targets.len() == 1 {
            narrow(&mut self.targets, &mut next.targets);
        }
        // `100 dollars` after `CAD to EUR` are Canadian.
        next.source.take_if(|name| self.source.as_ref().is_some_and(|it| name.is_narrowed_by(it)));
    }

    /// This draft, with what it leaves unsaid taken from `other`.
    fn filled_from(self, mut other: Self) -> Self {
        fn or<'a>(own: Field<'a>, other: Field<'a>) -> Field<'a> {
            if own.text().is_some() { own } else { other }
        }
        let mut doubts = self.doubts;
        doubts.unread = match (other.doubts.unread, doubts.unread) {
            (Some(earlier), Some(later)) => Some(format!("{earlier} and {later}")),
            (earlier, later) => earlier.or(later),
        };
        doubts.date = doubts.date.or(other.doubts.date.filter(|_| self.date.text().is_none()));
        other.warnings.extend(self.warnings);
        Self {
            goal: match other.goal {
                Goal::Unstated => self.goal,
                _ if self.goal == Goal::Check => self.goal,
                earlier => earlier,
            },
            amount: or(self.amount, other.amount),
            source: self.source.or(other.source),
            targets: if self.targets.is_empty() { other.targets } else { self.targets },
            loose: self.loose,
            converted_amount: or(self.converted_amount, other.converted_amount),
            rate: or(self.rate, other.rate),
            date: or(self.date, other.date),
            rounding: or(self.rounding, other.rounding),
            tolerance: or(self.tolerance, other.tolerance),
            receipt: or(self.receipt, other.receipt),
            mode: or(self.mode, other.mode),
            peers: or(self.peers, other.peers),
            warnings: other.warnings,
            doubts,
            agrees: false,
        }
    }
}

/// The doubt over a request that starts afresh, and may or may not mean the date given before.
fn earlier_date(date: &str) -> String {
    format!("The earlier request was for {}", quoted(date))
}
