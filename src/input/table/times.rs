//! Times, as databases and spreadsheets write them. One without an offset is in UTC.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use regex::Regex;

use crate::error::{Result, bail};
use crate::model::Moment;
use crate::model::words::quoted;

const ADVICE: &str = "write it like 2026-11-01 13:00";

/// The time with the month first, and with the day first. Both are the same for a clear form.
fn readings(text: &str) -> [Option<Moment>; 2] {
    static LOCAL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"(?i)^(\d+)([-/.])(\d+)[-/.](\d+)(?:,?\s+(\d+):(\d\d)(?::\d\d)?\s*([ap]m)?)?$";
        Regex::new(pattern).expect("the pattern is compiled in")
    });
    let text = text.trim_end_matches(" UTC");
    if let Ok(moment) = Moment::parse(text) {
        return [Some(moment); 2];
    }
    if let Ok(unix_seconds @ 1_000_000_000..2_000_000_000) = text.parse() {
        return [Some(Moment(unix_seconds)); 2];
    }
    let Some(found) = LOCAL.captures(text) else {
        return [None; 2];
    };
    let number = |group| {
        found
            .get(group)
            .map_or(Some(0), |it| it.as_str().parse::<i16>().ok())
    };
    let at = |year, month, day| {
        let small = |group| i8::try_from(number(group)?).ok();
        let hour = match found.get(7) {
            Some(half) if half.as_str().eq_ignore_ascii_case("pm") => small(5)? % 12 + 12,
            Some(_) => small(5)? % 12,
            None => small(5)?,
        };
        let year = number(year).map(|year| if year < 100 { year + 2000 } else { year })?;
        let civil = DateTime::new(year, small(month)?, small(day)?, hour, small(6)?, 0, 0);
        let seconds = Offset::UTC.to_timestamp(civil.ok()?).ok()?.as_second();
        (seconds > 0).then_some(Moment(seconds))
    };
    if found[1].len() == 4 {
        [at(1, 3, 4); 2]
    } else if &found[2] == "." {
        [at(4, 3, 1); 2]
    } else {
        [at(4, 1, 3), at(4, 3, 1)]
    }
}

/// `time` alone, unless it is only an hour of the day, such as `13` or `13:00`.
pub fn joined(date: Option<&str>, time: &str) -> String {
    match date.filter(|_| !time.contains(['-', '/', '.'])) {
        Some(date) if time.contains(':') => format!("{date} {time}"),
        Some(date) => format!("{date} {time}:00"),
        None => time.into(),
    }
}

pub fn check(text: &str) -> Result<()> {
    if readings(text) == [None; 2] {
        bail!("{} is not a date with a time; {ADVICE}", quoted(text));
    }
    Ok(())
}

/// Where `11/02/2026` may have its day or its month first, the series tells: in the wrong order,
/// some date does not exist, or the days lie months apart.
pub fn parse_all(texts: &[&str]) -> Result<Vec<Moment>> {
    let both = Vec::from_iter(texts.iter().map(|text| readings(text)));
    let all_in = |order: usize| Option::<Vec<Moment>>::from_iter(both.iter().map(|it| it[order]));
    let span = |times: &[Moment]| Some(times.iter().max()?.0 - times.iter().min()?.0);
    match (all_in(0), all_in(1)) {
        (Some(times), None) | (None, Some(times)) => return Ok(times),
        (Some(one), Some(other)) if one == other || span(&one) < span(&other) => return Ok(one),
        (Some(one), Some(other)) if span(&other) < span(&one) => return Ok(other),
        _ => {}
    }
    let mut unclear = texts.iter().zip(&both).filter(|(_, it)| it[0] != it[1]);
    let example = quoted(unclear.next().map_or("", |(text, _)| text));
    bail!("the date {example} is ambiguous: its day or its month may come first; {ADVICE}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_shows_the_order_of_its_dates() {
        let expected =
            ["2026-11-01T23:00Z", "2026-11-02T00:00Z"].map(|it| Moment::parse(it).unwrap());
        for texts in [
            ["2026-11-01 23:00:00.000 UTC", "2026-11-02 00:00:00.000 UTC"],
            ["2026-11-02T00:00+01:00", "2026-11-02T01:00+01:00"],
            ["1793574000", "1793577600"],
            ["2026/11/01 23:00", "2026/11/2 0:00"],
            ["01.11.2026 23:00", "02.11.2026 00:00"],
            ["11/1/26 11:00 PM", "11/2/26 12:00 AM"],
            ["01/11/2026 23:00", "02/11/2026 00:00"],
        ] {
            assert_eq!(parse_all(&texts).unwrap(), expected, "{texts:?}");
        }
        assert!(parse_all(&["01/11/2026 10:00", "01/11/2026 11:00"]).is_err());
        assert!(parse_all(&["13/11/2026 10:00", "11/14/2026 11:00"]).is_err());
    }
}
