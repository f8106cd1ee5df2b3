//! The time of day after a date: `17:00:05.250`, `4:30 PM CET`, `4pm`, `9:00 GMT+0100`.

use time::{Date, Duration, Time, UtcDateTime};

use super::scanner::Scanner;
use crate::domain::calendar::from_frankfurt_time;

/// Hours east of UTC. CST and IST are left out, since each names several zones.
const ZONES: [(&str, i64); 23] = [
    ("Z", 0),
    ("UT", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 1),
    ("BST", 1),
    ("CET", 1),
    ("MEZ", 1),
    ("CEST", 2),
    ("MESZ", 2),
    ("EET", 2),
    ("EEST", 3),
    ("EST", -5),
    ("EDT", -4),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
    ("SGT", 8),
    ("HKT", 8),
    ("JST", 9),
];

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// None for the likes of 25:00.
    time: Option<Time>,
    /// East of UTC; none for Frankfurt.
    offset: Option<Duration>,
}

impl Clock {
    pub fn utc(time: Time) -> Self {
        Self { time: Some(time), offset: Some(Duration::ZERO) }
    }

    /// Reads what joins a time to its date, the time and its zone.
    pub fn after_date(scanner: &mut Scanner<'_>) -> Option<Self> {
        scanner.skip(&[',']);
        let iso = scanner.word_of(&["T", "at", "um"]) == Some(0);
        scanner.skip(&[]);
        let (mut hour, minute, second) = match scanner.number()? {
            (all, 6) if iso => (all / 10_000, Some(all / 100 % 100), Some(all % 100)),
            (hour, ..=2) => (hour, scanner.attempt(sixtieths), scanner.attempt(sixtieths)),
            _ => return None,
        };
        if second.is_some() {
            scanner.attempt(fraction);
        }
        match scanner.attempt(afternoon) {
            Some(afternoon) if hour <= 12 => hour = hour % 12 + if afternoon { 12 } else { 0 },
            None if minute.is_none() => return None,
            _ => {}
        }
        // A leap second belongs to the minute that it ends.
        let second = second.map_or(0, |second| if second == 60 { 59 } else { second });
        let time = Time::from_hms(hour as u8, minute.unwrap_or(0) as u8, second as u8).ok();
        Some(Self { time, offset: scanner.attempt(zone) })
    }

    pub fn is_bare_midnight(self) -> bool {
        self.time == Some(Time::MIDNIGHT) && self.offset.is_none()
    }

    pub fn on(self, day: Date) -> Option<UtcDateTime> {
        match self.offset {
            Some(offset) => UtcDateTime::new(day, self.time?).checked_sub(offset),
            None => Some(from_frankfurt_time(day, self.time?)),
        }
    }
}

fn sixtieths(scanner: &mut Scanner<'_>) -> Option<u32> {
    scanner.mark(&[':'])?;
    scanner.number().filter(|&(_, digits)| digits == 2).map(|(value, _)| value)
}

fn fraction(scanner: &mut Scanner<'_>) -> Option<()> {
    scanner.mark(&['.', ','])?;
    (!scanner.run(|c| c.is_ascii_digit()).is_empty()).then_some(())
}

/// Whether it is `pm` or `p.m.` rather than `am`.
fn afternoon(scanner: &mut Scanner<'_>) -> Option<bool> {
    scanner.skip(&[]);
    let index = scanner.word_of(&["am", "pm", "a", "p"])?;
    if index >= 2 {
        scanner.mark(&['.'])?;
        scanner.word_of(&["m"])?;
        scanner.mark(&['.']);
    }
    Some(index % 2 == 1)
}

fn zone(scanner: &mut Scanner<'_>) -> Option<Duration> {
    scanner.skip(&[]);
    let name = scanner.word();
    let named = ZONES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let offset = match named {
        Some((_, 0)) => scanner.attempt(signed_offset).unwrap_or_default(),
        Some((_, hours)) => Duration::hours(hours),
        None if name.is_empty() => signed_offset(scanner)?,
        None => return None,
    };
    // JavaScript and Java add the zone's name in brackets.
    scanner.attempt(|scanner| {
        scanner.skip(&[]);
        scanner.mark(&['(', '['])?;
        scanner.run(|c| c.is_alphabetic() || " /_".contains(c));
        scanner.mark(&[')', ']'])
    });
    Some(offset)
}

fn signed_offset(scanner: &mut Scanner<'_>) -> Option<Duration> {
    let sign = if scanner.mark(&['+', '-', '−'])? == '+' { 1 } else { -1 };
    let (hours, minutes) = match scanner.number()? {
        (both, 4) => (both / 100, both % 100),
        (hours, ..=2) => (hours, scanner.attempt(sixtieths).unwrap_or(0)),
        _ => return None,
    };
    (hours < 24 && minutes < 60).then(|| Duration::minutes(sign * i64::from(hours * 60 + minutes)))
}
