//! The lines that differ from an earlier bill's.

use super::lines::{Facets, split};
use super::summary::signed_cents;
use crate::cost::Comparison;
use crate::error::Result;
use crate::output::numbers::UNKNOWN;
use crate::output::{Column, Page, Table};

pub fn write(page: &mut Page, comparison: &Comparison, limit: usize) -> Result<()> {
    // Where nothing ran before, the bill itself is the list of changes.
    if comparison.changes.is_empty() || comparison.before.machines == 0 {
        return Ok(());
    }
    let facets = Facets::of(comparison.changes.iter().map(|change| &change.item));
    let figures = ["BEFORE", "AFTER", "MONTHLY"].map(Column::number);
    let mut table = Table::new(facets.columns().chain(figures));
    let (shown, rest) = split(&comparison.changes, limit);
    for change in shown {
        let increase = change.increase().map(|it| signed_cents(it.monthly()));
        table.row(facets.cells(&change.item).chain([
            change.before.machines.to_string(),
            change.after.machines.to_string(),
            increase.unwrap_or(UNKNOWN.into()),
        ]));
    }
    if !rest.is_empty() {
        table.row(facets.rest(rest.len()));
    }
    page.heading("Changes")?;
    page.table(&table)
}
