//! The tables of a bill's lines, groups and changes.

use super::facets::{Facets, split};
use super::summary::{amount_cell, is_nothing, range, signed};
use crate::cost::grouping::NONE;
use crate::cost::{Bill, BillGroup, BillLine, ChangeSide, Comparison};
use crate::error::Result;
use crate::extras;
use crate::model::Capacity;
use crate::model::words::count;
use crate::output::numbers::or_unknown;
use crate::output::widths::LAST_RESORT;
use crate::output::{Column, Page, Table, figure, hourly};

/// The most expensive lines, and then as many of those that have no price.
pub fn write(page: &mut Page, bill: &Bill, limit: usize) -> Result<()> {
    let lines = &bill.lines;
    let (priced, unpriced) = lines.split_at(lines.partition_point(|it| it.monthly.is_some()));
    let facets = Facets::of(lines);
    if !priced.is_empty() {
        page.table(&with_prices(bill, priced, &facets, limit))?;
    }
    if !unpriced.is_empty() {
        page.table(&with_reasons(unpriced, &facets, limit))?;
    }
    if !bill.charges.is_empty() {
        page.table(&extras::table(&bill.charges, limit == usize::MAX))?;
    }
    Ok(())
}

fn with_prices(bill: &Bill, lines: &[BillLine], facets: &Facets, limit: usize) -> Table {
    let (shown, rest) = split(lines, limit);
    let is_spot = |line: &BillLine| line.capacity_type.as_deref() == Some(Capacity::Spot.as_str());
    let mut table = facets.table([]);
    shown.iter().for_each(|line| table.row(facets.cells(line)));
    if !rest.is_empty() {
        table.row(facets.rest(rest.len()));
    }
    let mut add = |column, cell: &dyn Fn(&BillLine) -> String, of_rest: String| {
        table.add_column(
            column,
            shown.iter().map(cell).chain([of_rest]).map(Into::into),
        );
    };
    if shown.iter().any(|it| is_spot(it) && !it.zones.is_empty()) {
        add(Column::text("ZONE").optional(5), &zones, String::new());
    }
    let machines = machines(rest).to_string();
    add(
        Column::number("COUNT"),
        &|it| or_unknown(it.count),
        machines,
    );
    let each = Column::number("EACH/H").optional(6);
    add(each, &|it| or_unknown(it.cost.map(hourly)), String::new());
    let monthly =
        |lines: &[BillLine]| sum_cell(bill, lines.iter().map(|it| (it.monthly, &it.currency)));
    add(
        Column::number("MONTHLY"),
        &|it| monthly(std::slice::from_ref(it)),
        monthly(rest),
    );
    if shown.iter().any(|it| it.monthly_low != it.monthly_high) {
        let column = Column::prose("RANGE").optional(LAST_RESORT);
        add(
            column,
            &|it| range(it.monthly_low, it.monthly_high).unwrap_or_default(),
            String::new(),
        );
    }
    table
}

fn with_reasons(lines: &[BillLine], facets: &Facets, limit: usize) -> Table {
    let mut table = facets.table([Column::number("COUNT"), Column::text("NO PRICE")]);
    let (shown, rest) = split(lines, limit);
    for line in shown {
        let own_cells = [or_unknown(line.count), or_unknown(line.reason.as_ref())];
        table.row(facets.cells(line).into_iter().chain(own_cells));
    }
    if !rest.is_empty() {
        let machines = machines(rest).to_string();
        table.row(facets.rest(rest.len()).into_iter().chain([machines]));
    }
    table
}

/// A line of unknown size counts as one.
fn machines(lines: &[BillLine]) -> u64 {
    let counts = lines.iter().map(|line| line.count.unwrap_or(1));
    counts.fold(0, u64::saturating_add)
}

fn zones(line: &BillLine) -> String {
    match line.zones.len() {
        ..=1 => or_unknown(line.zones.first()),
        several => count(several, "zone"),
    }
}

/// The sum of the amounts that are known, and its currency. `None` for several currencies or none.
fn sum<'a>(
    amounts: impl Iterator<Item = (Option<f64>, &'a Option<String>)>,
) -> Option<(f64, &'a str)> {
    let mut known = amounts.filter_map(|(amount, currency)| amount.zip(currency.as_deref()));
    let first = known.next()?;
    known.try_fold(first, |(sum, currency), (amount, own)| {
        (own == currency).then_some((sum + amount, currency))
    })
}

fn sum_cell<'a>(
    bill: &Bill,
    amounts: impl Iterator<Item = (Option<f64>, &'a Option<String>)>,
) -> String {
    or_unknown(sum(amounts).map(|(sum, currency)| amount_cell(bill, sum, currency)))
}

pub fn groups(bill: &Bill, groups: &[BillGroup], limit: usize) -> Table {
    let heading = bill.group_by.as_deref().unwrap_or_default();
    let mut columns = vec![Column::name(heading.to_uppercase().replace(", ", " / "))];
    let is_split = groups.iter().any(|group| group.pods > 0);
    let counted = if is_split { "PODS" } else { "COUNT" };
    columns.extend([counted, "HOURLY", "MONTHLY", "SHARE"].map(Column::number));
    if bill.total.unpriced > 0 {
        columns.push(Column::number("UNPRICED"));
    }
    let mut table = Table::new(columns);
    let mut add = |name: String, groups: &[BillGroup]| {
        let totals = groups.iter().map(|group| &group.total);
        let each_hour = sum(totals.clone().map(|it| (it.hourly, &it.currency)));
        let each_month = totals.clone().map(|it| (it.monthly, &it.currency));
        let share = sum(each_month.clone()).and_then(|(sum, currency)| share(bill, sum, currency));
        let counts = groups
            .iter()
            .map(|it| if is_split { it.pods } else { it.total.count });
        let unpriced = totals.map(|it| it.unpriced);
        table.row([
            name,
            counts.fold(0, u64::saturating_add).to_string(),
            or_unknown(each_hour.map(|(sum, _)| hourly(sum))),
            sum_cell(bill, each_month),
            or_unknown(share),
            unpriced.fold(0, u64::saturating_add).to_string(),
        ]);
    };
    let (shown, rest) = split(groups, limit);
    for group in shown {
        let name = group.group.clone().unwrap_or(NONE.into());
        add(name, std::slice::from_ref(group));
    }
    if !rest.is_empty() {
        add(format!("({} more)", rest.len()), rest);
    }
    table
}

/// The bill's monthly total in one currency.
pub fn total_in(bill: &Bill, currency: &str) -> Option<f64> {
    let mut totals = bill.totals.iter().chain([&bill.total]);
    totals
        .find(|total| total.currency.as_deref() == Some(currency))?
        .monthly
}

/// A monthly amount as a percentage of the total in its currency.
pub fn share(bill: &Bill, monthly: f64, currency: &str) -> Option<String> {
    let whole = total_in(bill, currency).filter(|whole| *whole > 0.0)?;
    Some(format!("{:.0}%", 100.0 * monthly / whole))
}

pub fn write_changes(page: &mut Page, comparison: &Comparison, limit: usize) -> Result<()> {
    // Where nothing ran before, the bill itself is the list of changes.
    if comparison.changes.is_empty() || is_nothing(&comparison.before) {
        return Ok(());
    }
    let facets = Facets::of(&comparison.changes);
    let mut table = facets.table(["BEFORE", "AFTER", "MONTHLY"].map(Column::number));
    let (shown, rest) = split(&comparison.changes, limit);
    for change in shown {
        let has_size = matches!(change.product.as_deref(), Some("volume" | "fargate"));
        let amount = |side: &ChangeSide| match change.unit.as_ref().filter(|_| has_size) {
            Some(unit) => or_unknown(side.quantity.map(|it| format!("{} {unit}", figure(it)))),
            None => side.count.to_string(),
        };
        table.row(facets.cells(change).into_iter().chain([
            amount(&change.before),
            amount(&change.after),
            or_unknown(change.monthly_increase.map(signed)),
        ]));
    }
    if !rest.is_empty() {
        table.row(facets.rest(rest.len()));
    }
    page.heading("Changes")?;
    page.table(&table)
}
