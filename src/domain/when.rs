//! The date that a caller asks for, and dates and instants in ISO 8601.

use core::fmt;

use serde::{Serialize, Serializer};
use time::{Date, Duration, Month, Time, UtcDateTime};

use super::{
    Error, Horizon, Result,
    calendar::{self, FIRST_FIXING},
    compose::written_as_ascii,
    decimal::eight_digits,
    text::quoted,
};

/// Which fixing a caller wants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum When {
    /// The newest.
    #[default]
    Latest,
    /// The newest on or before a day.
    Day(Date),
    /// The newest published by a moment.
    Moment(UtcDateTime),
}

impl When {
    /// Reads `latest`, a date or a timestamp. One with no zone is in Frankfurt time.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let day = parse_date(text).map(Self::Day);
        let latest = || {
            let names = ["latest", "today", "now"];
            names.iter().any(|name| text.eq_ignore_ascii_case(name)).then_some(Self::Latest)
        };
        day.or_else(|| parse_instant(text).map(Self::Moment)).or_else(latest).ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a date: use YYYY-MM-DD, an RFC 3339 timestamp, or 'latest'",
                quoted(text)
            ))
        })
    }

    /// The day whose fixing should apply.
    pub fn fixing_day(self, horizon: Horizon) -> Result<Date> {
        let (asked, fixing) = match self {
            Self::Latest => (horizon.today, horizon.expected),
            Self::Day(day) => (day, calendar::working_day_on_or_before(day)),
            Self::Moment(moment) => {
                let then = Horizon::at(moment);
                (then.today, then.expected)
            }
        };
        if asked > horizon.today {
            let (asked, today) = (IsoDate(asked), IsoDate(horizon.today));
            let message = format!("{asked} is in the future: today in Frankfurt is {today}");
            return Err(Error::invalid(message).at("date"));
        }
        if fixing < FIRST_FIXING {
            let message = format!("the ECB's first fixing is of {}", IsoDate(FIRST_FIXING));
            return Err(Error::no_rate(message).at("date"));
        }
        Ok(fixing.min(horizon.expected))
    }
}

impl fmt::Display for When {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Latest => formatter.write_str("latest"),
            Self::Day(day) => IsoDate(day).fmt(formatter),
            Self::Moment(moment) => IsoInstant(moment).fmt(formatter),
        }
    }
}

impl Serialize for When {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Reads exactly `YYYY-MM-DD`.
pub fn parse_date(text: &str) -> Option<Date> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text.as_bytes() else {
        return None;
    };
    let year = i32::from(two_digits(y1, y2)?) * 100 + i32::from(two_digits(y3, y4)?);
    let month = Month::try_from(two_digits(m1, m2)?).ok()?;
    Date::from_calendar_date(year, month, two_digits(d1, d2)?).ok()
}

/// Reads `YYYY-MM-DD`, then `T` or a space, then a time as [`at_time`] reads it.
pub fn parse_instant(text: &str) -> Option<UtcDateTime> {
    let (date, time) = text.split_at_checked(10)?;
    at_time(parse_date(date)?, time.strip_prefix(['T', 't', ' '])?)
}

/// The instant on `date` given by `HH:MM[:SS[.fff]]` and a zone: `Z`, `UTC`, `+01:00`, `+0100`,
/// `+01`, or none for Frankfurt.
pub fn at_time(date: Date, text: &str) -> Option<UtcDateTime> {
    let &[h1, h2, b':', m1, m2, ref rest @ ..] = text.as_bytes() else {
        return None;
    };
    let (second, zone) = match *rest {
        [b':', s1, s2, b'.' | b',', ref rest @ ..] => {
            let fraction = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            (two_digits(s1, s2)?, rest.get(fraction..).filter(|_| fraction > 0)?)
        }
        [b':', s1, s2, ref rest @ ..] => (two_digits(s1, s2)?, rest),
        _ => (0, rest),
    };
    // A leap second belongs to the minute that it ends.
    let second = if second == 60 { 59 } else { second };
    let time = Time::from_hms(two_digits(h1, h2)?, two_digits(m1, m2)?, second).ok()?;
    match zone.trim_ascii_start() {
        [] => Some(calendar::from_frankfurt_time(date, time)),
        zone => UtcDateTime::new(date, time).checked_sub(zone_offset(zone)?),
    }
}

fn zone_offset(zone: &[u8]) -> Option<Duration> {
    let (sign, digits) = match zone {
        b"Z" | b"z" | b"UTC" | b"GMT" => return Some(Duration::ZERO),
        [b'+', digits @ ..] => (1, digits),
        [b'-', digits @ ..] => (-1, digits),
        _ => return None,
    };
    let (hours, minutes) = match *digits {
        [h1, h2] => (two_digits(h1, h2)?, 0),
        [h1, h2, b':', m1, m2] | [h1, h2, m1, m2] => (two_digits(h1, h2)?, two_digits(m1, m2)?),
        _ => return None,
    };
    (hours < 24 && minutes < 60)
        .then(|| Duration::minutes(sign * (i64::from(hours) * 60 + i64::from(minutes))))
}

fn two_digits(tens: u8, ones: u8) -> Option<u8> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| (tens - b'0') * 10 + (ones - b'0'))
}

/// A date written `YYYY-MM-DD`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct IsoDate(pub Date);

/// An instant written `YYYY-MM-DDTHH:MM:SSZ`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String", inline))]
pub struct IsoInstant(pub UtcDateTime);

impl IsoDate {
    fn ascii(self) -> [u8; 10] {
        let (year, month, day) = self.0.to_calendar_date();
        let number = year.unsigned_abs() * 10_000 + month as u32 * 100 + u32::from(day);
        let [y1, y2, y3, y4, m1, m2, d1, d2] = eight_digits(number);
        [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]
    }
}

impl IsoInstant {
    fn ascii(self) -> [u8; 20] {
        let (hour, minute, second) = self.0.as_hms();
        let number = u32::from(hour) * 10_000 + u32::from(minute) * 100 + u32::from(second);
        let [_, _, h1, h2, n1, n2, s1, s2] = eight_digits(number);
        let [y1, y2, y3, y4, dash, m1, m2, _, d1, d2] = IsoDate(self.0.date()).ascii();
        [y1, y2, y3, y4, dash, m1, m2, dash, d1, d2, b'T', h1, h2, b':', n1, n2, b':', s1, s2, b'Z']
    }
}

written_as_ascii!(IsoDate, IsoInstant);
