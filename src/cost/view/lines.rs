//! The table of a bill's lines, or of its groups.

use std::collections::BTreeSet;

use super::notes::brief_reason;
use crate::cost::{Bill, Group, GroupBy, Item, Line, Total};
use crate::model::words::count;
use crate::model::{Capacity, Currency, Expense, Os, Tenancy};
use crate::output::numbers::{cents, or_unknown};
use crate::output::widths::LAST_RESORT;
use crate::output::{Column, Table, hourly};

/// A column that says which machines a row is about.
struct Facet {
    column: Column,
    value: fn(&Item) -> String,
}

/// The name and type, and whatever else differs among some rows. The title has the rest.
pub struct Facets(Vec<Facet>);

impl Facets {
    pub fn of<'a>(items: impl Iterator<Item = &'a Item> + Clone) -> Self {
        let facet = |column, value| Facet { column, value };
        let name = facet(Column::name("NAME"), |it| or_unknown(it.full_name()));
        let instance_type = facet(Column::text("TYPE"), |it| {
            or_unknown(it.instance_type.clone())
        });
        let mut others = vec![
            facet(Column::text("KIND").optional(1), |it| it.kind.clone()),
            facet(Column::text("REGION").optional(LAST_RESORT), |it| {
                it.region.clone()
            }),
            facet(Column::prose("PRICED AS").optional(LAST_RESORT), market),
        ];
        others.retain(|it| BTreeSet::from_iter(items.clone().map(it.value)).len() > 1);
        let has_names = items.clone().any(|item| item.name.is_some());
        let name = has_names.then_some(name).into_iter();
        Self(name.chain([instance_type]).chain(others).collect())
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.0.iter().map(|facet| facet.column.clone())
    }

    pub fn cells(&self, item: &Item) -> impl Iterator<Item = String> {
        self.0.iter().map(|facet| (facet.value)(item))
    }

    /// The cells of a row that stands for several.
    pub fn rest(&self, rows: usize) -> impl Iterator<Item = String> {
        let blanks = self.0.iter().skip(1).map(|_| String::new());
        std::iter::once(format!("({rows} more)")).chain(blanks)
    }
}

/// Whatever sets the machines apart from Linux on demand.
fn market(item: &Item) -> String {
    let parts = [
        (item.os != Os::Linux).then_some(item.os.as_str()),
        (item.tenancy != Tenancy::Shared).then_some(item.tenancy.as_str()),
        (item.capacity == Some(Capacity::Spot)).then_some(Capacity::Spot.as_str()),
    ];
    match Vec::from_iter(parts.into_iter().flatten()).join(" ") {
        none if none.is_empty() => or_unknown(item.capacity),
        parts => parts,
    }
}

/// Writes amounts, each with its currency where a bill has several.
#[derive(Clone, Copy)]
pub struct Months {
    names_currency: bool,
}

impl Months {
    pub fn of(total: &Total) -> Self {
        let names_currency = total.hourly.len() > 1;
        Self { names_currency }
    }

    pub fn cell(self, hourly: Expense, currency: Currency) -> String {
        match self.names_currency {
            true => format!("{} {currency}", cents(hourly.monthly())),
            false => cents(hourly.monthly()),
        }
    }

    fn total(self, total: &Total) -> String {
        let sum = total.in_one_currency().zip(total.currency());
        or_unknown(sum.map(|(hourly, currency)| self.cell(hourly, currency)))
    }
}

/// The rows that are shown, and those that are left. One row is never summed up as "1 more".
pub fn split<T>(rows: &[T], limit: usize) -> (&[T], &[T]) {
    match rows.len() > limit.saturating_add(1) {
        true => rows.split_at(limit),
        false => (rows, &[]),
    }
}

/// The dearest lines, and then as many of those that have no price.
pub fn tables(bill: &Bill, limit: usize) -> impl Iterator<Item = Table> {
    let lines = &bill.lines;
    let (priced, unpriced) = lines.split_at(lines.partition_point(|it| it.hourly().is_some()));
    let facets = Facets::of(lines.iter().map(|line| &line.item));
    let months = Months::of(&bill.total);
    let priced = (!priced.is_empty()).then(|| with_prices(priced, &facets, months, limit));
    let unpriced = (!unpriced.is_empty()).then(|| with_reasons(unpriced, &facets, limit));
    priced.into_iter().chain(unpriced)
}

fn with_prices(lines: &[Line], facets: &Facets, months: Months, limit: usize) -> Table {
    let is_by_zone = |line: &Line| line.priced().is_some_and(|price| price.is_by_zone);
    let has_zones = lines
        .iter()
        .any(|it| is_by_zone(it) && !it.zones.is_empty());

    let mut columns = Vec::from_iter(facets.columns());
    columns.extend(has_zones.then(|| Column::text("ZONE").optional(5)));
    columns.push(Column::number("COUNT"));
    columns.push(Column::number("EACH/H").optional(6));
    columns.push(Column::number("MONTHLY"));
    let mut table = Table::new(columns);
    let (shown, rest) = split(lines, limit);
    for line in shown {
        let mut row = Vec::from_iter(facets.cells(&line.item));
        row.extend(has_zones.then(|| zones(line)));
        row.push(or_unknown(line.count));
        row.push(or_unknown(line.priced().map(|it| hourly(it.cost.to_f64()))));
        row.push(months.total(&Total::of([line])));
        table.row(row);
    }
    if !rest.is_empty() {
        let total = Total::of(rest);
        let mut row = Vec::from_iter(facets.rest(rest.len()));
        row.extend(has_zones.then(String::new));
        row.extend([total.machines.to_string(), String::new()]);
        row.push(months.total(&total));
        table.row(row);
    }
    table
}

fn with_reasons(lines: &[Line], facets: &Facets, limit: usize) -> Table {
    let own_columns = [Column::number("COUNT"), Column::text("NO PRICE")];
    let mut table = Table::new(facets.columns().chain(own_columns));
    let (shown, rest) = split(lines, limit);
    for line in shown {
        let reason = line.price.as_ref().err().map(brief_reason);
        let own_cells = [or_unknown(line.count), or_unknown(reason)];
        table.row(facets.cells(&line.item).chain(own_cells));
    }
    if !rest.is_empty() {
        let machines = Total::of(rest).machines.to_string();
        table.row(facets.rest(rest.len()).chain([machines]));
    }
    table
}

fn zones(line: &Line) -> String {
    match line.zones.len() {
        ..=1 => or_unknown(line.zones.first()),
        several => count(several, "zone"),
    }
}

pub fn groups(bill: &Bill, group_by: &GroupBy, limit: usize) -> Table {
    let (months, has_unpriced) = (Months::of(&bill.total), bill.total.unpriced > 0);
    let mut columns = vec![Column::name(group_by.name().to_uppercase())];
    columns.extend(["COUNT", "HOURLY", "MONTHLY", "SHARE"].map(Column::number));
    columns.extend(has_unpriced.then(|| Column::number("UNPRICED")));
    let mut table = Table::new(columns);
    let mut add = |name: String, total: &Total| {
        let sum = total.in_one_currency().zip(total.currency());
        let share = sum.and_then(|(sum, currency)| {
            let whole = bill.total.hourly.get(&currency)?.to_f64();
            (whole > 0.0).then(|| format!("{:.0}%", 100.0 * sum.to_f64() / whole))
        });
        table.row([
            name,
            total.machines.to_string(),
            or_unknown(sum.map(|(sum, _)| hourly(sum.to_f64()))),
            months.total(total),
            or_unknown(share),
            total.unpriced.to_string(),
        ]);
    };
    let groups = group_by.groups(&bill.lines);
    let (shown, rest) = split(&groups, limit);
    for Group { value, total } in shown {
        add(value.clone().unwrap_or("(none)".into()), total);
    }
    if !rest.is_empty() {
        let total = rest.iter().map(|group| &group.total).sum();
        add(format!("({} more)", rest.len()), &total);
    }
    table
}
