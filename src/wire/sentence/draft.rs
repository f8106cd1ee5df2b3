//! A request as far as it has been told: what is known, what is missing and what is in doubt.

use serde::Deserialize;

use super::{lexicon::Meaning, names::Unit, scan::Token};
use crate::{
    domain::{Claim, Conversion, Currency, Result, run::RunRequest, text::quoted},
    wire::{
        field::{self, Field},
        json,
        requests::{ClaimFields, ConvertFields},
        run::RunFields,
    },
};

/// A whole request.
#[derive(Debug)]
pub enum Ask {
    /// A conversion, or a rate as the conversion of one unit.
    Convert(Conversion),
    /// A claim, and whether a receipt is wanted.
    Verify(Claim, bool),
    /// A run across peers.
    Run(RunRequest),
}

/// What a draft comes to.
#[derive(Debug)]
pub enum Reading {
    /// The request, and what was assumed in reading it.
    Whole(Ask, Vec<String>),
    /// What to ask the caller.
    Question(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Goal {
    #[default]
    Unstated,
    Convert,
    Rate,
    Check,
}

/// A currency as the caller named it.
#[derive(Clone, Debug)]
pub(super) enum Named {
    Code(Currency),
    /// A name that several currencies share, and how it was written.
    Shared(&'static Unit, String),
}

impl Named {
    pub fn of(token: &Token<'_>) -> Option<Self> {
        match token.meaning()? {
            Meaning::Code(code) => Some(Self::Code(code)),
            Meaning::Unit(unit) => Some(
                unit.certain()
                    .map_or_else(|| Self::Shared(unit, token.text.to_owned()), Self::Code),
            ),
            _ => None,
        }
    }

    /// The currency that it is taken for.
    pub fn code(&self) -> Option<Currency> {
        match self {
            Self::Code(code) => Some(*code),
            Self::Shared(unit, _) => unit.usual(),
        }
    }

    /// Whether `other` says which of this name's currencies is meant.
    pub fn is_narrowed_by(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Shared(unit, _), Self::Code(code)) if unit.admits(*code))
    }

    pub fn text(&self) -> String {
        match self {
            Self::Shared(unit, written) if unit.usual().is_none() => written.clone(),
            _ => self.code().map(String::from).unwrap_or_default(),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Doubts {
    /// Why the text makes no request at all.
    pub muddle: Option<String>,
    /// The words that are not in the lexicon.
    pub unread: Option<String>,
    /// Why the date cannot be told.
    pub date: Option<String>,
}

/// What one or more messages have said of a request.
#[derive(Debug, Default)]
pub struct Draft<'a> {
    pub(super) goal: Goal,
    pub(super) amount: Field<'a>,
    pub(super) source: Option<Named>,
    pub(super) targets: Vec<Named>,
    /// Currencies that have yet to be given a part.
    pub(super) loose: Vec<Named>,
    pub(super) converted_amount: Field<'a>,
    pub(super) rate: Field<'a>,
    pub(super) date: Field<'a>,
    pub(super) rounding: Field<'a>,
    pub(super) tolerance: Field<'a>,
    pub(super) receipt: Field<'a>,
    pub(super) mode: Field<'a>,
    pub(super) peers: Field<'a>,
    pub(super) warnings: Vec<String>,
    pub(super) doubts: Doubts,
    /// It says "yes".
    pub(super) agrees: bool,
}

/// The fields of a conversion, a claim and a run together, since they tell which it is.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct AnyFields<'a> {
    amount: Field<'a>,
    source_currency: Field<'a>,
    target_currency: Field<'a>,
    target_currencies: Field<'a>,
    converted_amount: Field<'a>,
    rate: Field<'a>,
    date: Field<'a>,
    rounding: Field<'a>,
    tolerance: Field<'a>,
    receipt: Field<'a>,
    mode: Field<'a>,
    peers: Field<'a>,
}

impl<'a> Draft<'a> {
    /// A draft of a text that makes no request, for this reason.
    pub fn muddled(reason: String) -> Self {
        Self { doubts: Doubts { muddle: Some(reason), ..Doubts::default() }, ..Self::default() }
    }

    /// Reads a JSON request. A currency that is not a code is an error, as in every protocol.
    pub fn from_json(text: &'a str) -> Result<Self> {
        json::check_nesting(text)?;
        let fields: AnyFields<'a> = match json::object(text) {
            Ok(fields) => fields,
            Err(error) => return Ok(Self::muddled(format!("I {error}"))),
        };
        let named = |text: &str| Currency::parse(text).map(Named::Code);
        let list = |text: &str| field::list(text, named);
        let targets = match fields.target_currencies.optional("target_currencies", list)? {
            Some(targets) => Some(targets),
            None => fields.target_currency.optional("target_currency", list)?,
        };
        let claims = fields.converted_amount.text().or(fields.rate.text()).is_some()
            || fields.receipt.optional("receipt", field::flag)? == Some(true);
        Ok(Self {
            goal: if claims { Goal::Check } else { Goal::Unstated },
            source: fields.source_currency.optional("source_currency", named)?,
            targets: targets.unwrap_or_default(),
            amount: fields.amount,
            converted_amount: fields.converted_amount,
            rate: fields.rate,
            date: fields.date,
            rounding: fields.rounding,
            tolerance: fields.tolerance,
            receipt: fields.receipt,
            mode: fields.mode,
            peers: fields.peers,
            ..Self::default()
        })
    }

    /// The same, where numbers have been doubles: the `.0` of `109.0` is not a claimed place.
    #[must_use]
    pub fn through_doubles(mut self) -> Self {
        for figure in [&mut self.converted_amount, &mut self.rate] {
            let whole = figure.text().and_then(|text| text.strip_suffix(".0"));
            if let Some(whole) = whole.filter(|_| figure.bare) {
                *figure = whole.to_owned().into();
            }
        }
        self
    }

    /// The request, or the question that stands in its way.
    pub fn finish(mut self) -> Result<Reading> {
        if self.goal == Goal::Rate && self.amount.text().is_none() {
            self.amount = "1".into();
        }
        if let Some(question) = self.question() {
            return Ok(Reading::Question(question));
        }
        for name in self.source.iter().chain(&self.targets) {
            if let Named::Shared(_, written) = name {
                self.warnings.push(format!("{} was read as {}.", quoted(written), name.text()));
            }
        }
        let source_currency = self.source.as_ref().map(Named::text).unwrap_or_default().into();
        let targets = self.targets_text().into();
        let Self { amount, converted_amount, rate, date, rounding, tolerance, receipt, .. } = self;
        let Self { mode, peers, .. } = self;
        let ask = if mode.text().or(peers.text()).is_some() {
            let fields = RunFields {
                amount,
                source_currency,
                target_currencies: targets,
                date,
                rounding,
                mode,
                peers,
                tolerance,
            };
            Ask::Run(fields.read()?)
        } else if self.goal == Goal::Check {
            let fields = ClaimFields {
                amount,
                source_currency,
                target_currency: targets,
                converted_amount,
                rate,
                date,
                tolerance,
                receipt,
            };
            Ask::Verify(fields.read()?, fields.wants_receipt()?)
        } else {
            let fields = ConvertFields {
                amount,
                source_currency,
                target_currencies: targets,
                date,
                rounding,
            };
            Ask::Convert(fields.read()?)
        };
        Ok(Reading::Whole(ask, self.warnings))
    }

    /// The date, unless the latest rates are meant.
    pub(super) fn stated_date(&self) -> Option<&str> {
        self.date.text().filter(|&date| date != "latest")
    }

    pub(super) fn targets_text(&self) -> String {
        let names = self.targets.iter().map(Named::text);
        names.reduce(|list, name| list + ", " + &name).unwrap_or_default()
    }
}
