//! Amounts and figures as people read them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::model::Expense;

/// Unknown is a dash, never a zero.
pub const UNKNOWN: &str = "-";

pub fn or_unknown(value: Option<impl ToString>) -> String {
    value.map_or(UNKNOWN.into(), |value| value.to_string())
}

/// An hourly amount: four decimals, or up to six where it has them.
pub fn hourly(amount: f64) -> String {
    let text = format!("{amount:.6}");
    let shorter = text.strip_suffix("00").or(text.strip_suffix('0'));
    shorter.unwrap_or(&text).into()
}

/// What an hourly amount comes to in a month.
pub fn monthly(hourly: f64) -> String {
    amount(Expense::nearest(hourly).monthly().to_f64())
}

/// An amount to the cent. The noise of binary numbers is rounded off first, so that
/// half a cent still rounds up.
pub fn amount(amount: f64) -> String {
    let in_cents = (amount * 1e8).round() / 1e6;
    // Adding zero turns a negative zero into a plain one.
    format!("{:.2}", in_cents.round() / 100.0 + 0.0)
}

/// As [`amount`], with commas between the thousands.
pub fn grouped(value: f64) -> String {
    let mut text = amount(value);
    let first_digit = usize::from(text.starts_with('-'));
    let point = text.find('.').unwrap_or(0);
    for position in (first_digit + 1..=point).rev().step_by(3).skip(1) {
        text.insert(position, ',');
    }
    text
}

/// A figure with at most three decimals and no trailing zeros.
pub fn figure(number: f64) -> String {
    format!("{number:.3}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .into()
}

/// `1`, not `1.0`, which Go and other decoders refuse for an integer.
pub fn json_number(number: f64) -> serde_json::Value {
    match number as i64 {
        whole if whole as f64 == number => whole.into(),
        _ => number.into(),
    }
}

/// The number that `text` starts with, and the rest. An exponent has no decimals to line up.
fn leading_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.trim_start_matches(['+', '-']);
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_number = rest.len() < digits.len() && (rest.is_empty() || rest.starts_with([' ', '%']));
    is_number.then(|| text.split_at(text.len() - rest.len()))
}

/// How many decimals the number has that `text` starts with.
pub fn decimals(text: &str) -> usize {
    let fraction = leading_number(text).and_then(|(number, _)| number.split_once('.'));
    fraction.map_or(0, |(_, digits)| digits.len())
}

/// Pads the number that `text` starts with, so that the points of a column line up.
pub fn with_decimals(text: &str, wanted: usize) -> Cow<'_, str> {
    match (leading_number(text), wanted.saturating_sub(decimals(text))) {
        (Some((number, rest)), missing @ 1..) => {
            let point = if missing == wanted { "." } else { "" };
            format!("{number}{point}{}{rest}", "0".repeat(missing)).into()
        }
        _ => text.into(),
    }
}

/// Gives all of `texts` the decimals of the one that has most.
pub fn align<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    let texts = Vec::from_iter(texts);
    let most = texts.iter().map(|text| decimals(text)).max().unwrap_or(0);
    for text in texts {
        *text = with_decimals(text, most).into_owned();
    }
}

/// The one day, or the first to the last.
pub fn span(days: &BTreeSet<impl AsRef<str>>) -> Option<String> {
    let (first, last) = (days.iter().next()?, days.iter().next_back()?);
    Some(match days.len() {
        1 => first.as_ref().into(),
        _ => format!("{} to {}", first.as_ref(), last.as_ref()),
    })
}

/// `, of` and the span of days, to end a phrase. Nothing where none is known.
pub fn dated<'a>(days: impl IntoIterator<Item = &'a str>) -> String {
    let days = span(&BTreeSet::from_iter(days));
    days.map(|days| format!(", of {days}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_touches_only_a_leading_number() {
        let texts = ["4 GiB", "0.5", "-1.25%", "-", "1e-7", "5-10%", "0.125"];
        assert_eq!(
            texts.map(|text| with_decimals(text, 2)),
            ["4.00 GiB", "0.50", "-1.25%", "-", "1e-7", "5-10%", "0.125"]
        );
    }

    #[test]
    fn amounts_keep_the_digits_that_matter() {
        assert_eq!(
            [0.068, 0.06912, 98.32, 0.001275].map(hourly),
            ["0.0680", "0.06912", "98.3200", "0.001275"]
        );
        assert_eq!(
            [0.0, 999.994, 999.995, -123456.0, 1234567.8].map(grouped),
            ["0.00", "999.99", "1,000.00", "-123,456.00", "1,234,567.80"]
        );
        assert_eq!(monthly(0.068), "49.64");
        assert_eq!(monthly(0.0765), "55.85", "55.845 rounds as on a bill");
        assert_eq!(
            [1.005, -1.005, -0.001, 1234567.845].map(amount),
            ["1.01", "-1.01", "0.00", "1234567.85"]
        );
        assert_eq!(
            [0.0, 0.125, 100.0, 0.6123].map(figure),
            ["0", "0.125", "100", "0.612"]
        );
    }
}
