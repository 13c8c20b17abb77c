//! Points in time, in UTC.

use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};

use super::words::quoted;
use crate::error::{Result, invalid};

/// In seconds, as a [`Moment`] counts.
pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;
/// A price counts as stale after this long.
const STALE_AFTER: i64 = 30 * DAY;

/// Unix seconds. Midnight stands for "some time that day".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[display("{}", self.date().as_deref().unwrap_or("an unknown date"))]
pub struct Moment(pub i64);

impl Moment {
    /// The date of a KIP file that is read in place. It is shown as NULL.
    pub const UNKNOWN: Self = Self(0);

    pub fn now() -> Self {
        Self(Timestamp::now().as_second())
    }

    /// Reads an ISO 8601 date or time; one without an offset is in UTC.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let civil = || Offset::UTC.to_timestamp(text.parse::<DateTime>()?);
        let parsed = text.parse::<Timestamp>().or_else(|_| civil());
        parsed
            .ok()
            .map(|at| Self(at.as_second()))
            .filter(|at| *at > Self::UNKNOWN)
            .ok_or_else(|| invalid!("{} is not a date; write it like 2026-05-12", quoted(text)))
    }

    pub fn start_of_day(self) -> Self {
        Self(self.0 - self.0 % DAY)
    }

    /// The last second that this moment may stand for.
    pub fn latest(self) -> Self {
        if self.0 % DAY == 0 {
            Self(self.0.saturating_add(DAY - 1))
        } else {
            self
        }
    }

    /// Whether this is certainly earlier. On equal dates it is not, so the later import wins.
    pub fn is_before(self, other: Self) -> bool {
        self.latest() < other
    }

    pub fn is_over_a_year_ahead(self) -> bool {
        self.0 > Self::now().0 + 366 * DAY
    }

    pub fn minus(self, span: Duration) -> Self {
        Self(self.0.saturating_sub_unsigned(span.as_secs()))
    }

    pub fn is_long_before(self, other: Self) -> bool {
        self.is_before(Self(other.0.saturating_sub(STALE_AFTER)))
    }

    pub fn is_stale(self) -> bool {
        self.is_long_before(Self::now())
    }

    pub fn is_over_a_year_ago(self) -> bool {
        self.0 < Self::now().0 - 366 * DAY
    }

    /// `2025-03-02`, unless unknown.
    pub fn date(self) -> Option<String> {
        let at = Timestamp::from_second(self.0)
            .ok()
            .filter(|_| self != Self::UNKNOWN)?;
        Some(Offset::UTC.to_datetime(at).date().to_string())
    }
}

/// Reads `500ms`, `30s`, `5m`, `12h`, `7d` or `2w`. A bare number has the unit `bare`.
pub fn parse_duration(text: &str, bare: &str) -> Result<Duration> {
    let number = text.trim().trim_end_matches(char::is_alphabetic);
    let unit = match &text.trim()[number.len()..] {
        "" => bare,
        unit => unit,
    };
    // jiff reads the unit alone, since it takes no fraction of a day.
    let duration = || {
        let one: Span = format!("1{unit}").parse().ok()?;
        let one = one.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        let count: f64 = number.trim().parse().ok()?;
        Duration::try_from_secs_f64(count * one.as_secs_f64()).ok()
    };
    duration().ok_or_else(|| {
        invalid!(
            "{} is not a duration; write it like 30s, 12h or 7d",
            quoted(text)
        )
    })
}
