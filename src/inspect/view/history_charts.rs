//! The headline and the charts of `history` in HTML.

use itertools::Itertools;

use crate::catalog::PricePeriod;
use crate::error::Result;
use crate::model::words::some_of;
use crate::model::{Capacity, Currency, Expense, Moment};
use crate::output::html::{Bar, BarChart, Figure, Series, SeriesLook, Step, TimeChart};
use crate::output::{Page, hourly};

/// The prices of one region, capacity type and zone, oldest first.
type Timeline = Vec<PricePeriod>;

pub fn write(page: &mut Page, timelines: &[Timeline]) -> Result<()> {
    let latest = Vec::from_iter(timelines.iter().filter_map(|timeline| timeline.last()));
    let Some(first) = latest.first() else {
        return page.paragraph("The catalog has no such price.");
    };
    let regions = some_of(latest.iter().map(|period| &period.region).unique());
    page.title(&format!("{regions}, {}, one machine", first.os))?;

    let mut current = latest.clone();
    current.retain(|period| period.valid_to.is_none());
    current.sort_by(|one, other| one.price.total_cmp(&other.price));
    // Two currencies are never compared, so the headline keeps to the most usual one.
    let mut currencies = Vec::from_iter(
        current
            .iter()
            .map(|it| it.currency)
            .sorted()
            .dedup_with_count(),
    );
    currencies.sort_by_key(|(prices, _)| std::cmp::Reverse(*prices));
    let in_currency =
        |currency| Vec::from_iter(current.iter().copied().filter(|it| it.currency == currency));
    match currencies.first() {
        Some((_, currency)) => page.headline(&figures(&in_currency(*currency)))?,
        None => page.headline(&[Figure::new("Current price", "unknown")])?,
    }

    let mut has_chart = false;
    for of_region in timelines.chunk_by(|one, next| one[0].region == next[0].region) {
        let all = of_region.iter().flatten();
        for currency in all.map(|period| period.currency).sorted().dedup() {
            if let Some(chart) = over_time(of_region, currency) {
                page.chart(&chart)?;
                has_chart = true;
            }
        }
    }
    if current.len() > 1 || !has_chart {
        for (_, currency) in currencies {
            let bar = |it: &PricePeriod| {
                Bar::new(format!("{} {}", place(it), it.capacity_type), monthly(it))
            };
            page.chart(&BarChart {
                title: format!("At the latest price, {currency} a month"),
                bars: in_currency(currency).into_iter().map(bar).collect(),
            })?;
        }
    }
    Ok(())
}

fn monthly(period: &PricePeriod) -> f64 {
    Expense::nearest(period.price).monthly().to_f64()
}

fn place(period: &PricePeriod) -> &str {
    period.zone_id.as_ref().unwrap_or(&period.region)
}

/// The lowest price of each capacity type. `current` is sorted by price.
fn figures(current: &[&PricePeriod]) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (capacity, label) in [(Capacity::OnDemand, "On demand"), (Capacity::Spot, "Spot")] {
        let mut prices = current.iter().filter(|it| it.capacity_type == capacity);
        let Some(lowest) = prices.next() else {
            continue;
        };
        let mut detail = format!("{} an hour", hourly(lowest.price));
        if prices.next().is_some() {
            detail += &format!(" in {}, the lowest", place(lowest));
        }
        let [month, year] = Figure::monthly_and_yearly(label, monthly(lowest), lowest.currency);
        let day = moment(&lowest.valid_from).and_then(Moment::date);
        let since = match (day, lowest.change_percent) {
            (Some(day), Some(change)) => format!("{change:+.1}%, {day}"),
            (Some(day), None) => format!("since {day}"),
            (None, _) => String::new(),
        };
        figures.extend([month.with_detail(detail), year.with_detail(since)]);
    }
    figures
}

fn moment(text: &Option<String>) -> Option<Moment> {
    Moment::parse(text.as_deref()?).ok()
}

/// `None` where no price of the region has ever changed or ended.
fn over_time(timelines: &[Timeline], currency: Currency) -> Option<TimeChart> {
    let step = |period: &PricePeriod| {
        Some(Step {
            from: moment(&period.valid_from)?,
            until: moment(&period.valid_to),
            amount: period.price,
        })
    };
    let mut series = Vec::new();
    for timeline in timelines {
        let periods = timeline.iter().filter(|period| period.currency == currency);
        let zone = timeline[0].zone_id.iter().map(|zone| format!(" in {zone}"));
        series.push(Series {
            name: format!("{}{}", timeline[0].capacity_type, String::from_iter(zone)),
            look: SeriesLook::Line,
            steps: periods.filter_map(step).collect(),
        });
    }
    series.retain(|series| !series.steps.is_empty());
    // A price that never moved is drawn only for as long as those that did, which would otherwise
    // be squeezed against the edge.
    let steps = series.iter().flat_map(|series| &series.steps);
    let ended = steps.filter(|step| step.until.is_some());
    let start = ended.map(|step| step.from).min()?;
    for step in series.iter_mut().flat_map(|series| &mut series.steps) {
        step.from = step.from.max(start);
    }
    let title = format!("{}, {currency} an hour", timelines[0][0].region);
    Some(TimeChart { title, series })
}
