//! When the ECB publishes: its working days, and Frankfurt's clock.

use time::{
    Date, Duration, Month, Time, UtcDateTime, Weekday,
    macros::{date, time},
};

/// The day of the ECB's first fixing.
pub const FIRST_FIXING: Date = date!(1999 - 01 - 04);

const PUBLISHED: Time = time!(16:00);
const DUE: Time = time!(18:00);

/// What the calendar expects at one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Horizon {
    /// The instant.
    pub now: UtcDateTime,
    /// The date in Frankfurt.
    pub today: Date,
    /// The newest fixing that may be out. Later ones are invisible.
    pub expected: Date,
    /// The newest fixing that must be out. Without it an answer is stale.
    pub due: Date,
}

impl Horizon {
    /// The calendar as it stands at `now`.
    pub fn at(now: UtcDateTime) -> Self {
        let local = now.saturating_add(offset_at(now));
        let today = local.date();
        let newest_by = |hour: Time| {
            working_day_on_or_before(if local.time() >= hour { today } else { day_before(today) })
        };
        Self { now, today, expected: newest_by(PUBLISHED), due: newest_by(DUE) }
    }

    /// The calendar at another instant. It changes only on the hour.
    #[must_use]
    pub fn moved_to(self, now: UtcDateTime) -> Self {
        let same_hour = (now.date(), now.hour()) == (self.now.date(), self.now.hour());
        if same_hour { Self { now, ..self } } else { Self::at(now) }
    }

    /// When the fixing after the expected one is looked for.
    pub fn next_publication(self) -> UtcDateTime {
        published_at(working_day_after(self.expected))
    }
}

/// Whether the ECB publishes a fixing on `date`.
pub fn is_working_day(date: Date) -> bool {
    if matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday) {
        return false;
    }
    let (year, month, day) = date.to_calendar_date();
    match (month, day) {
        (Month::January | Month::May, 1) | (Month::December, 25 | 26) => false,
        // It shut for the millennium and for the cash changeover.
        (Month::December, 31) => !matches!(year, 1999 | 2001),
        // Good Friday and Easter Monday, except in its first year.
        (Month::March | Month::April, _) if year != 1999 => {
            let day_of_march = i32::from(day) + if month == Month::April { 31 } else { 0 };
            !matches!(day_of_march - easter_day_of_march(year), -2 | 1)
        }
        _ => true,
    }
}

/// The day whose fixing applies on `date`.
pub fn working_day_on_or_before(mut date: Date) -> Date {
    while !is_working_day(date) && date > Date::MIN {
        date = day_before(date);
    }
    date
}

/// The first working day after `date`.
pub fn working_day_after(date: Date) -> Date {
    let mut later = core::iter::successors(date.next_day(), |day| day.next_day());
    later.find(|&day| is_working_day(day)).unwrap_or(Date::MAX)
}

/// 16:00 in Frankfurt on `date`.
pub fn published_at(date: Date) -> UtcDateTime {
    from_frankfurt_time(date, PUBLISHED)
}

/// The instant at which Frankfurt's clocks show `time` on `date`.
pub fn from_frankfurt_time(date: Date, time: Time) -> UtcDateTime {
    let local = UtcDateTime::new(date, time);
    local.saturating_sub(offset_at(local.saturating_sub(Duration::HOUR)))
}

/// `date` moved by `days`.
pub fn plus_days(date: Date, days: i64) -> Date {
    date.saturating_add(Duration::days(days))
}

fn day_before(date: Date) -> Date {
    date.previous_day().unwrap_or(date)
}

/// Summer time runs from 01:00 UTC on March's last Sunday to the same hour on October's.
fn offset_at(instant: UtcDateTime) -> Duration {
    let past_last_sunday = || {
        let since_sunday = instant.weekday().number_days_from_sunday();
        instant.day() >= 25 + since_sunday && (since_sunday > 0 || instant.hour() >= 1)
    };
    let summer = match instant.month() as u8 {
        3 => past_last_sunday(),
        4..=9 => true,
        10 => !past_last_sunday(),
        _ => false,
    };
    Duration::hours(if summer { 2 } else { 1 })
}

/// Easter Sunday counted from 1 March, so that 32 is 1 April, by the Gregorian computus.
fn easter_day_of_march(year: i32) -> i32 {
    let (golden, century, rest) = (year % 19, year / 100, year % 100);
    let lunar_correction = (century - (century + 8) / 25 + 1) / 3;
    let full_moon = (19 * golden + century - century / 4 - lunar_correction + 15) % 30;
    let to_sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - full_moon - rest % 4) % 7;
    let week_early = (golden + 11 * full_moon + 22 * to_sunday) / 451;
    22 + full_moon + to_sunday - 7 * week_early
}
