//! Keeping an amount down to what the latest usage supports.

use std::ops::Range;

use super::trial::{Trial, rounded_down};

const DAY: usize = 24;
const WEEK: usize = 7 * DAY;
/// A smaller fall is not worth a note.
const LEAST_FALL: f64 = 0.02;
const WELL_BELOW: f64 = 0.9;
/// A fall counts if it is so many standard errors, so that a noisy day is none.
const STANDARD_ERRORS: f64 = 3.0;

/// The amount for the latest usage, if that is lower than `best`. `newest_start` is the hour at
/// which a commitment began that could not be replayed over the hours before it.
pub fn lower_amount(trial: &Trial, best: f64, spend: &[f64], newest_start: usize) -> Option<f64> {
    // Only the spend below the line uses a commitment, so higher peaks make up for no trough.
    let spend = Vec::from_iter(spend.iter().map(|hour| hour.min(best)));
    let end = spend.len();
    let mut amount = best;
    if newest_start > 0 {
        amount = amount.min(trial.best(newest_start..end));
    }
    if end >= 2 * WEEK {
        let earlier = (1..end / WEEK).map(|weeks| last(WEEK, end - weeks * WEEK));
        if earlier
            .into_iter()
            .any(|week| has_fallen(&spend[week], &spend[last(WEEK, end)]))
        {
            amount = amount.min(trial.best(last(WEEK, end)));
        }
    }
    for day in days_above_the_last(&spend) {
        let (before, now) = (trial.best(day), trial.best(last(DAY, end)));
        if before > 0.0 {
            // If that weekday is always quiet, the amount falls by the same share as it did.
            amount = amount.min(rounded_down(now * (best / before).max(1.0)));
        }
    }
    (amount < best).then_some(amount)
}

/// The share, in thousandths, by which usage may fall from now on before the amount loses money.
/// Busier days of the past are no margin, so the latest usage must bear the fall too.
pub fn bearable_fall(trial: &Trial, amount: f64, spend: &[f64]) -> i64 {
    let end = spend.len();
    let mut periods = vec![trial.period()];
    if end > WEEK {
        periods.push(last(WEEK, end));
    }
    if days_above_the_last(spend).next().is_some() {
        periods.push(last(DAY, end));
    }
    let falls = periods
        .into_iter()
        .map(|hours| trial.break_even_fall(hours, amount));
    falls.min().unwrap_or(0)
}

/// The earlier days from which the last one has fallen.
fn days_above_the_last(spend: &[f64]) -> impl Iterator<Item = Range<usize>> {
    let end = spend.len();
    // Only the same weekday tells a fall from a weekend. Without one, every earlier day is asked.
    let days_back = if end >= WEEK + DAY {
        7..8
    } else {
        1..end / DAY
    };
    days_back
        .map(move |days| last(DAY, end - days * DAY))
        .filter(move |day| has_fallen(&spend[day.clone()], &spend[last(DAY, end)]))
}

/// How many of the last hours are each well below every hour of the days before, and below the
/// amount. A few such hours move no amount, and are usually a report that is still being filled in.
pub fn low_last_hours(spend: &[f64], amount: f64) -> usize {
    if spend.len() < 2 * DAY {
        return 0;
    }
    let earlier = &spend[..spend.len() - DAY];
    let lowest = earlier.iter().copied().fold(amount, f64::min);
    let is_low = |hour: &&f64| **hour < WELL_BELOW * lowest;
    spend.iter().rev().take_while(is_low).count()
}

fn last(hours: usize, end: usize) -> Range<usize> {
    end - hours..end
}

/// Compares each hour with its like, so that the daily cycle plays no part.
fn has_fallen(before: &[f64], now: &[f64]) -> bool {
    let hours = before.len() as f64;
    let falls = || before.iter().zip(now).map(|(before, now)| before - now);
    let mean = falls().sum::<f64>() / hours;
    let variance = falls().map(|fall| (fall - mean).powi(2)).sum::<f64>() / (hours - 1.0);
    let is_large = mean > LEAST_FALL * before.iter().sum::<f64>() / hours;
    is_large && mean > STANDARD_ERRORS * (variance / hours).sqrt()
}
