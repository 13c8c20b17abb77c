//! The view of `history`.

use std::io::Write;

use super::history_charts;
use crate::catalog::PricePeriod;
use crate::error::Result;
use crate::inspect::history::History;
use crate::model::note::Note;
use crate::model::words::count;
use crate::output::charts::{change_cell, sparkline};
use crate::output::numbers::hourly;
use crate::output::rows::{write_csv, write_records};
use crate::output::{Column, Exit, Format, Page, Table, View, width};

const COLUMNS: &[&str] = &[
    "region",
    "zone_id",
    "instance_type",
    "os",
    "capacity_type",
    "price",
    "currency",
    "valid_from",
    "valid_to",
    "change_percent",
];

pub struct HistoryView {
    pub history: History,
    /// How many of each timeline's latest periods a page lists.
    pub limit: usize,
}

impl View for HistoryView {
    fn name(&self) -> String {
        match self.history.timelines.iter().flatten().next() {
            Some(period) => format!("Price history of {}", period.instance_type),
            None => "Price history".into(),
        }
    }

    fn page(&self, page: &mut Page) -> Result<()> {
        if page.is_html() {
            history_charts::write(page, &self.history.timelines)?;
        }
        for periods in &self.history.timelines {
            let Some(latest) = periods.last() else {
                continue;
            };
            let shown = &periods[periods.len().saturating_sub(self.limit)..];
            page.heading(&title(latest, shown.len(), periods.len()))?;
            page.table(&table(shown, page.is_html()))?;
            let has_charts = page.style.is_terminal && !page.is_markdown();
            if let Some(trend) = trend(periods, page.style.width).filter(|_| has_charts) {
                page.paragraph(&trend)?;
            }
        }
        Ok(())
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        let periods = self.history.timelines.iter().flatten();
        write_records(out, Format::Json, COLUMNS, periods)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        write_csv(out, COLUMNS, self.history.timelines.iter().flatten())
    }

    fn note_details(&self) -> &[Note] {
        &self.history.note_details
    }

    fn exit(&self) -> Exit {
        if self.history.timelines.is_empty() {
            return Exit::NoMatch;
        }
        Exit::Done
    }
}

fn title(latest: &PricePeriod, shown: usize, periods: usize) -> String {
    let mut title = format!("{} in {}", latest.instance_type, latest.region);
    if let Some(zone) = &latest.zone_id {
        title += &format!(" ({zone})");
    }
    title += &format!(", {} {}", latest.os, latest.capacity_type);
    if shown < periods {
        title += &format!(": the last {shown} of {}", count(periods, "price"));
    }
    title
}

fn table(periods: &[PricePeriod], is_html: bool) -> Table {
    // With spaces, a time can wrap on a phone.
    let time = |time: &Option<String>, otherwise: &str| match time {
        Some(time) if is_html => time.replace('T', " ").replace('Z', " UTC"),
        Some(time) => time.clone(),
        None => otherwise.into(),
    };
    let mut table = Table::new([
        Column::text("FROM"),
        Column::text("UNTIL"),
        Column::number("PRICE/H"),
        Column::number("CHANGE"),
    ]);
    for period in periods {
        table.row([
            time(&period.valid_from, "unknown").into(),
            time(&period.valid_to, "current").into(),
            format!("{} {}", hourly(period.price), period.currency).into(),
            change_cell(period.change_percent),
        ]);
    }
    table
}

/// A sparkline with its range, where there are two prices or more.
/// It leaves out the prices that are not in the latest one's currency.
pub(super) fn trend(periods: &[PricePeriod], columns: usize) -> Option<String> {
    let latest = periods.last()?;
    let currency = latest.currency;
    let comparable = periods.iter().filter(|period| period.currency == currency);
    let prices: Vec<f64> = comparable.map(|period| period.price).collect();
    if prices.len() < 2 {
        return None;
    }
    let low = hourly(prices.iter().copied().fold(latest.price, f64::min));
    let high = hourly(prices.iter().copied().fold(latest.price, f64::max));
    let range = format!("  low {low}, high {high} {currency}");
    let room = columns.saturating_sub(width(&range));
    Some(sparkline(&prices, room) + &range)
}
