//! One conversion put to several peers, and their answers laid side by side.

use serde::{Serialize, Serializer};
use time::Date;

use super::{
    Amount, Conversion, Currency, Error, Figure, History, Horizon, Quote, Result, Tolerance,
    Verdict, Verification, When,
    calendar::working_day_on_or_before,
    consensus::Consensus,
    decimal::{Plain, Rounding},
    peer::{PeerAnswer, PeerQuote, Protocol},
    text::{Named, quoted},
    when::IsoDate,
};

/// The name under which this Worker's own tool answers, which no peer may take.
pub const OWN_TOOL: &str = "self";

/// Who answers a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// The chosen MCP peers, or this Worker's own tool where there are none.
    McpOnly,
    /// The chosen A2A peers.
    A2aOnly,
    /// All chosen peers, each checked against the ECB.
    #[default]
    Verified,
}

/// A request for a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "RunTerms")]
pub struct RunRequest {
    /// What to ask.
    pub conversion: Conversion,
    /// Who answers.
    pub mode: Mode,
    /// The peers chosen, by name. Empty for all.
    pub peers: Vec<String>,
    /// The tolerance, if not the default.
    pub tolerance: Option<Tolerance>,
}

/// A run's request as it was understood. It can be sent again as it is.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunTerms {
    /// The amount to convert.
    pub amount: Amount,
    /// The currency to convert from.
    pub source_currency: Currency,
    /// The currencies to convert to.
    pub target_currencies: Vec<Currency>,
    /// A day, a timestamp, or latest.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub date: When,
    /// How the reference's rounded_amount breaks a tie.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub rounding: Rounding,
    /// Who answers.
    pub mode: Mode,
    /// The peers chosen; absent for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peers: Option<Vec<String>>,
    /// The tolerance; absent for the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<Tolerance>,
}

/// What each peer answered to one conversion.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Run {
    /// Who answered.
    pub mode: Mode,
    /// What was asked.
    pub request: RunTerms,
    /// How long the run took. Peers are called side by side.
    pub elapsed_ms: u32,
    /// By name, each peer that left a target unquoted, and why.
    #[serde(serialize_with = "by_name")]
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, Error>"))]
    pub failures: Vec<(String, Error)>,
    /// One for each target, in the order asked.
    pub results: Vec<RunResult>,
}

/// The answers for one target. The fields after `warnings` are present only in `verified`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunResult {
    /// The currency converted to.
    pub target_currency: Currency,
    /// One for each peer that quoted it.
    pub quotes: Vec<RunQuote>,
    /// What to know before relying on these quotes.
    pub warnings: Vec<String>,
    /// The ECB's figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Quote>,
    /// The median of the peers' amounts and the reference. It decides nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consensus_amount: Option<Plain>,
    /// (highest − lowest) ÷ median of the same amounts; null if no peer answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_relative_spread: Option<Option<Plain>>,
    /// Whether every peer's quote agreed with the reference; null if no peer answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreed: Option<Option<bool>>,
    /// The peers that the reference refutes, however many of them agree with each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outliers: Option<Vec<String>>,
}

/// One peer's figures for one target.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RunQuote {
    /// The peer's name, or `self` for this Worker's own tool.
    pub peer: String,
    /// Its rate; null if it stated none.
    pub rate: Option<Figure>,
    /// Its result.
    pub converted_amount: Figure,
    /// The day that it says its rate is of; null if it named none.
    pub date: Option<IsoDate>,
    /// How long its whole call took.
    pub latency_ms: u32,
    /// In `verified`, the judgement of its figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
}

impl Mode {
    /// Reads a mode's name.
    pub fn parse(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().replace('-', "_").as_str() {
            "mcp_only" => Ok(Self::McpOnly),
            "a2a_only" => Ok(Self::A2aOnly),
            "verified" => Ok(Self::Verified),
            _ => Err(Error::invalid(format!(
                "{} is not a mode: use mcp_only, a2a_only or verified",
                quoted(text)
            ))),
        }
    }

    /// Whether it calls peers that speak `protocol`.
    pub fn calls(self, protocol: Protocol) -> bool {
        match self {
            Self::McpOnly => protocol == Protocol::Mcp,
            Self::A2aOnly => protocol == Protocol::A2a,
            Self::Verified => true,
        }
    }
}

impl From<RunRequest> for RunTerms {
    fn from(RunRequest { conversion, mode, peers, tolerance }: RunRequest) -> Self {
        Self {
            amount: conversion.amount,
            source_currency: conversion.source,
            target_currencies: conversion.targets,
            date: conversion.when,
            rounding: conversion.rounding,
            mode,
            peers: Some(peers).filter(|peers| !peers.is_empty()),
            tolerance,
        }
    }
}

impl RunRequest {
    /// The run in which peers gave `answers`. In `verified`, `history` must hold the neighbourhood
    /// of the fixing day.
    pub fn collate(
        &self,
        answers: &[PeerAnswer],
        history: &History,
        horizon: Horizon,
        tolerance: Tolerance,
    ) -> Result<Run> {
        let wanted = self.conversion.when.fixing_day(horizon)?;
        let mut results = Vec::new();
        for &target in &self.conversion.targets {
            let mut result = RunResult::new(target);
            for answer in answers {
                let Some(quote) =
                    answer.quotes.iter().find(|quote| quote.target_currency == target)
                else {
                    continue;
                };
                let claim = quote.claim(&self.conversion, self.tolerance);
                let verify = || claim.verify(history, horizon, tolerance);
                let verification = (self.mode == Mode::Verified).then(verify).transpose()?;
                result.warnings.extend(self.misdating(&answer.peer, quote, wanted, horizon));
                result.add(answer, quote, verification);
            }
            results.push(result);
        }
        if self.mode == Mode::Verified {
            let references = self.conversion.quotes(history, horizon)?;
            results.iter_mut().zip(references).for_each(|(result, quote)| result.judge(quote));
        }
        let failure = |answer: &PeerAnswer| Some((answer.peer.clone(), answer.failure.clone()?));
        Ok(Run { failures: answers.iter().filter_map(failure).collect(), ..self.run_of(results) })
    }

    /// The run that this Worker's own tool answers with `quotes`.
    pub fn answered_here(&self, quotes: Vec<Quote>, latency_ms: u32) -> Run {
        let own = PeerAnswer { peer: OWN_TOOL.to_owned(), latency_ms, ..PeerAnswer::default() };
        let result = |quote: Quote| {
            let mut result = RunResult::new(quote.target_currency);
            result.add(&own, &PeerQuote::from(&quote), None);
            RunResult { warnings: quote.warnings, ..result }
        };
        self.run_of(quotes.into_iter().map(result).collect())
    }

    fn run_of(&self, results: Vec<RunResult>) -> Run {
        let request = self.clone().into();
        Run { mode: self.mode, request, elapsed_ms: 0, failures: Vec::new(), results }
    }

    /// The warning for a quote that owns to another day's rates, which takes no reference to see.
    fn misdating(
        &self,
        peer: &str,
        quote: &PeerQuote,
        wanted: Date,
        horizon: Horizon,
    ) -> Option<String> {
        let stated = quote.date?;
        let early = stated.0 < wanted.min(horizon.due);
        // Asked for the latest, many peers give today's date whichever fixing they used.
        let late =
            self.conversion.when != When::Latest && working_day_on_or_before(stated.0) > wanted;
        let wanted = IsoDate(wanted);
        (early || late)
            .then(|| format!("{peer} quotes the rates of {stated}, but those of {wanted} apply."))
    }
}

impl RunResult {
    fn new(target_currency: Currency) -> Self {
        Self {
            target_currency,
            quotes: Vec::new(),
            warnings: Vec::new(),
            reference: None,
            consensus_amount: None,
            max_relative_spread: None,
            agreed: None,
            outliers: None,
        }
    }

    fn add(&mut self, answer: &PeerAnswer, quote: &PeerQuote, verification: Option<Verification>) {
        self.quotes.push(RunQuote {
            peer: answer.peer.clone(),
            rate: quote.rate.clone(),
            converted_amount: quote.converted_amount.clone(),
            date: quote.date,
            latency_ms: answer.latency_ms,
            verification,
        });
    }

    /// Each peer is measured against the reference alone, so no number of them can outvote it.
    fn judge(&mut self, reference: Quote) {
        let answered = !self.quotes.is_empty();
        let (mut agreed, mut outliers) = (true, Vec::new());
        self.warnings.extend(reference.warnings.iter().cloned());
        for RunQuote { peer, verification, .. } in &self.quotes {
            let Some(check @ Verification { finding, explanation, .. }) = verification else {
                continue;
            };
            agreed &= check.agreed;
            match check.verdict {
                Verdict::Refuted => outliers.push(peer.clone()),
                Verdict::Close => {
                    let finding = Named(finding);
                    self.warnings.push(format!("{peer} is only close ({finding}): {explanation}"));
                }
                Verdict::Confirmed | Verdict::Unverifiable => {}
            }
        }
        if !answered {
            self.warnings.push("No peer answered, so the reference stands alone.".to_owned());
        }
        let amounts = self.quotes.iter().map(|quote| quote.converted_amount.value());
        let consensus = Consensus::of(reference.converted_amount.0, amounts);
        self.consensus_amount = Some(Plain(consensus.median));
        self.max_relative_spread = Some(consensus.spread.filter(|_| answered).map(Plain));
        self.agreed = Some(answered.then_some(agreed));
        self.outliers = Some(outliers);
        self.reference = Some(reference);
    }
}

fn by_name<S: Serializer>(failures: &[(String, Error)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(failures.iter().map(|(name, error)| (name, error)))
}
