//! Charges for people.

use itertools::Itertools;

use super::line::{ChargeLine, merged};
use crate::output::numbers::{amount, or_unknown};
use crate::output::{Column, Table, figure};

/// With more lines than these, like charges share a row whoever they belong to.
const NAMED_ROWS: usize = 8;

/// `names_all` keeps each line on a row of its own.
pub fn table(lines: &[ChargeLine], names_all: bool) -> Table {
    let mut rows = lines.to_vec();
    if !names_all && rows.len() > NAMED_ROWS {
        for row in &mut rows {
            (row.name, row.namespace, row.group) = (None, None, None);
            (row.kind, row.hours) = Default::default();
            row.region.clear();
        }
        rows = merged(rows);
    }
    let has_currencies = !rows.iter().flat_map(|row| &row.currency).all_equal();

    let mut table = Table::new([]);
    rows.iter().for_each(|_| table.row([""; 0]));
    let mut add = |column, cell: &dyn Fn(&ChargeLine) -> String| {
        table.add_column(column, rows.iter().map(|row| cell(row).into()));
    };
    if rows.iter().any(|row| row.name.is_some()) {
        add(Column::name("NAME"), &|row| or_unknown(row.full_name()));
    }
    add(Column::text("CHARGE"), &|row| {
        let detail = row.detail.as_deref().unwrap_or_default();
        let mark = if row.assumed { " (assumed)" } else { "" };
        format!("{} {detail}", row.product).trim_end().to_string() + mark
    });
    if !rows.iter().map(|row| &row.region).all_equal() {
        add(Column::text("REGION").optional(2), &|row| {
            row.region.clone()
        });
    }
    add(Column::number("COUNT").optional(1), &|row| {
        row.count.to_string()
    });
    add(Column::text("QUANTITY"), &|row| match row.quantity {
        Some(_) if row.product != "volume" && row.product != "fargate" => String::new(),
        quantity => or_unknown(quantity.map(|it| format!("{} {}", figure(it), row.unit))),
    });
    add(
        Column::number("MONTHLY"),
        &|row| match (row.monthly, &row.currency) {
            (Some(sum), Some(currency)) if has_currencies => format!("{} {currency}", amount(sum)),
            (monthly, _) => monthly.map_or("no price".into(), amount),
        },
    );
    table
}
