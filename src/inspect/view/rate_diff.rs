//! The part of `diff` that shows commitments, dedicated prices and hosts.

use serde_json::{Value as Json, json};

use crate::catalog::{ListedRate, RateKind, RateSubject};
use crate::inspect::rate_diff::{RateChanges, RateMove};
use crate::model::Os;
use crate::output::charts::change_cell;
use crate::output::numbers::PriceColumn;
use crate::output::table::{Cell, Column, Table};

/// They follow the columns of the other prices.
pub const CSV_COLUMNS: &[&str] = &[
    "family",
    "tenancy",
    "commitment",
    "old_upfront",
    "old_hourly",
    "new_upfront",
    "new_hourly",
];

pub fn label(kind: RateKind) -> &'static str {
    match kind {
        RateKind::Commitment => "Commitments",
        RateKind::Dedicated => "Dedicated prices",
        RateKind::Host => "Host prices",
    }
}

pub fn totals(changes: &RateChanges) -> String {
    format!(
        "{} moved, {} added, {} removed",
        changes.moved.len(),
        changes.added.len(),
        changes.removed.len()
    )
}

/// What sets a rate apart from the others of its type, but for the usual system and tenancy.
fn offer(subject: &RateSubject) -> String {
    let os = subject.os.as_deref().filter(|os| *os != Os::Linux.as_str());
    let tenancy = (!subject.is_shared()).then_some(subject.tenancy.as_str());
    let words = [os, tenancy, subject.commitment.as_deref()];
    Vec::from_iter(words.into_iter().flatten()).join(" ")
}

fn upfront(change: &RateMove) -> Option<String> {
    let (old, new) = (change.old_upfront?, change.new_upfront?);
    (old != new).then(|| format!(", upfront {old:.2} to {new:.2}"))
}

pub fn moves(changes: &[RateMove]) -> Table {
    let old = changes.iter().map(|it| (it.old_price, it.old_currency));
    let new = changes.iter().map(|it| (it.new_price, it.new_currency));
    let amounts = PriceColumn::of(old.chain(new));
    let columns = [
        Column::text("TYPE"),
        Column::text("WHERE"),
        Column::prose("OFFER"),
        Column::number(amounts.heading("OLD")),
        Column::number(amounts.heading("NEW")),
        Column::number("CHANGE"),
    ];
    let mut table = Table::new(columns);
    for change in changes {
        let subject = &change.subject;
        let cells: [Cell; 6] = [
            subject.name().into(),
            subject.region.as_str().into(),
            (offer(subject) + &upfront(change).unwrap_or_default()).into(),
            amounts.cell(change.old_price, change.old_currency).into(),
            amounts.cell(change.new_price, change.new_currency).into(),
            change_cell(change.change_percent),
        ];
        table.row(cells);
    }
    table
}

/// None has a `capacity_type` or a `change` that starts with `price`: those mean a shared
/// on-demand or spot price.
pub fn csv_records(kind: RateKind, changes: &RateChanges) -> impl Iterator<Item = Json> {
    let noun = match kind {
        RateKind::Commitment => "commitment",
        RateKind::Dedicated => "dedicated",
        RateKind::Host => "host",
    };
    let moved = changes.moved.iter().map(|change| ("moved", json!(change)));
    let added = changes
        .added
        .iter()
        .map(|rate| ("added", on_side("new", rate)));
    let removed = changes
        .removed
        .iter()
        .map(|rate| ("removed", on_side("old", rate)));
    moved
        .chain(added)
        .chain(removed)
        .map(move |(verb, mut record)| {
            record["change"] = format!("{noun}-{verb}").into();
            record
        })
}

fn on_side(side: &str, rate: &ListedRate) -> Json {
    let mut record = json!(rate);
    for key in ["upfront", "hourly", "price", "currency"] {
        record[format!("{side}_{key}")] = record[key].take();
    }
    record
}
