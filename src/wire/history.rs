//! Tables of fixings as text: the bundle's files (see `data/README.md`) and the values in KV.

use core::fmt::Write;

use serde::{Deserialize, Serialize};

use super::json;
use crate::domain::{
    Currency, Error, Fixing, History, Result,
    decimal::Plain,
    fixing::read_leg,
    history::Span,
    sorted,
    when::{IsoDate, parse_date},
};

const RECENT: &str = include_str!("../../data/history/v1/recent.csv");
const SPANS: &str = include_str!("../../data/history/v1/spans.csv");
const STORED_VERSION: u32 = 1;

/// The history that is compiled in: the bundle's last fixings, and when each currency was quoted.
pub fn seed() -> History {
    let spans = SPANS.lines().skip(1).filter_map(|line| {
        let mut cells = line.split(',');
        let currency = Currency::parse(cells.next()?).ok()?;
        Some(Span { currency, days: parse_date(cells.next()?)?..=parse_date(cells.next()?)? })
    });
    History::new(read_table(RECENT).unwrap_or_default(), spans.collect())
}

/// Where a bundled year is among the static assets.
pub fn asset_path(year: i32) -> String {
    format!("/history/v1/{year}.csv")
}

/// Reads a table of fixings. Its cells are codes, dates and digits, so none is ever quoted.
pub fn read_table(text: &str) -> Result<Vec<Fixing>> {
    let unreadable =
        |line: usize| Error::provider(format!("line {line} of the table of fixings is damaged"));
    let mut lines = text.lines();
    let header =
        lines.next().and_then(|line| line.strip_prefix("Date")).ok_or_else(|| unreadable(1))?;
    let currencies: Result<Vec<_>> = header.split(',').skip(1).map(Currency::parse).collect();
    let currencies = currencies.map_err(|_| unreadable(1))?;

    let mut fixings: Vec<Fixing> = Vec::new();
    for (index, line) in lines.enumerate() {
        let in_order =
            |fixing: &Fixing| fixings.last().is_none_or(|last| last.date() < fixing.date());
        let fixing = read_row(line, &currencies).filter(in_order);
        fixings.push(fixing.ok_or_else(|| unreadable(index + 2))?);
    }
    Ok(fixings)
}

fn read_row(line: &str, currencies: &[Currency]) -> Option<Fixing> {
    // A search for a single `char` is slow to start, and the cells are short.
    let mut cells = line.split([',']);
    let mut fixing = Fixing::new(parse_date(cells.next()?)?, currencies.len());
    for &currency in currencies {
        match cells.next()? {
            "" => {}
            cell => fixing.add(currency, read_leg(cell)?),
        }
    }
    cells.next().is_none().then_some(fixing)
}

/// Writes a table that [`read_table`] reads.
pub fn write_table(fixings: &[Fixing]) -> String {
    let legs = fixings.iter().flat_map(Fixing::published);
    let currencies = sorted::distinct(legs.map(|&(currency, _)| currency));
    // Writing to a string cannot fail.
    let mut text = String::from("Date");
    for currency in &currencies {
        let _ = write!(text, ",{currency}");
    }
    for fixing in fixings {
        let _ = write!(text, "\n{}", IsoDate(fixing.date()));
        for &currency in &currencies {
            text.push(',');
            if let Some(leg) = fixing.leg(currency) {
                let _ = write!(text, "{}", Plain(leg));
            }
        }
    }
    text + "\n"
}

/// A table inside JSON, so that a value cut short cannot pass for one with a shorter last rate.
#[derive(Serialize, Deserialize)]
struct Stored {
    v: u32,
    table: String,
}

/// The KV key of a year's fixings.
pub fn stored_key(year: i32) -> String {
    format!("fixings/v{STORED_VERSION}/{year}")
}

/// Reads a KV value.
pub fn read_stored(text: &str) -> Result<Vec<Fixing>> {
    match json::object(text) {
        Ok(Stored { v: STORED_VERSION, table }) => read_table(&table),
        _ => Err(Error::provider("the value is not a table of fixings in format 1")),
    }
}

/// Writes a KV value.
pub fn write_stored(fixings: &[Fixing]) -> String {
    json::write(&Stored { v: STORED_VERSION, table: write_table(fixings) })
}
