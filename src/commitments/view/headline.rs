//! The headline and the charts of the advice in HTML.

use crate::commitments::advice::{CommitmentAdvice, CommitmentOption};
use crate::model::{HOUR, Moment};
use crate::output::html::{Figure, Series, SeriesLook, Step, TimeChart};

/// Of the first option. Only a sound recommendation is called something to buy.
pub fn figures(advice: &CommitmentAdvice, is_what_if: bool) -> Vec<Figure> {
    let Some(first) = advice.options.first() else {
        return vec![Figure::new("To buy", "unknown")];
    };
    if first.hourly_commitment == 0.0 {
        return vec![Figure::new("To buy", "nothing")];
    }
    let amount = Figure {
        label: match (is_what_if, advice.upper_bound) {
            (true, _) => "Replayed, an hour",
            (false, true) => "Upper bound, an hour",
            (false, false) => "To buy, an hour",
        }
        .into(),
        value: format!("{:.3}", first.hourly_commitment),
        unit: advice.currency.clone(),
        detail: first.commitment.clone(),
    };
    let verb = match (first.saving < 0.0, advice.upper_bound) {
        (true, _) => "Loses",
        (false, true) => "Saves at best",
        (false, false) => "Saves",
    };
    let saving = Figure::monthly_and_yearly(verb, first.monthly_saving.abs(), &advice.currency);
    let mut figures = vec![amount];
    figures.extend(saving);
    figures.extend(first.utilization_percent.map(|used| {
        let covers = format!("covers {:.1}% of the usage", first.coverage_percent);
        Figure::new("Used", format!("{used:.1}%")).with_detail(covers)
    }));
    figures
}

/// Each hour's spend with the commitment's line through it.
pub fn spend(
    advice: &CommitmentAdvice,
    first: &CommitmentOption,
    start: Moment,
    title: String,
) -> TimeChart {
    let step = |from: usize, until: usize, amount| Step {
        from: Moment(start.0 + from as i64 * HOUR),
        until: Some(Moment(start.0 + until as i64 * HOUR)),
        amount,
    };
    let hours = advice.hourly_spend.iter().enumerate();
    let mut series = vec![Series {
        name: format!("Uncovered spend, {} an hour", advice.currency),
        look: SeriesLook::Area,
        steps: hours
            .map(|(hour, spend)| step(hour, hour + 1, *spend))
            .collect(),
    }];
    if first.hourly_commitment > 0.0 {
        series.push(Series {
            name: format!("Commitment of {:.3}", first.hourly_commitment),
            look: SeriesLook::Line,
            steps: vec![step(0, advice.hourly_spend.len(), first.hourly_commitment)],
        });
    }
    TimeChart { title, series }
}
