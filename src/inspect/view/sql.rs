//! The views of `sql --list` and `sql --schema`.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use crate::catalog::Description;
use crate::catalog::cookbook::Recipe;
use crate::error::Result;
use crate::output::rows::write_records;
use crate::output::{Column, Format, Printer, Table};

pub fn print_recipes(printer: &mut Printer, format: Format) -> Result<()> {
    if format != Format::Table {
        let mut columns = vec!["name", "question", "parameters"];
        if format == Format::Json {
            columns.push("sql");
        }
        let records = Recipe::all().iter().map(record);
        return write_records(printer.out(), format, &columns, records);
    }
    let mut table = Table::new([Column::text("NAME"), Column::prose("QUESTION (PARAMETERS)")]);
    for recipe in Recipe::all() {
        let question = match &defaults(recipe)[..] {
            [] => recipe.title().into(),
            defaults => format!("{} ({})", recipe.title(), defaults.join(", ")),
        };
        table.row([recipe.name, &question]);
    }
    printer.page(format, |page| page.table(&table))
}

fn defaults(recipe: &Recipe) -> Vec<String> {
    let assignment = |(name, value)| format!("{name}={value}");
    recipe.defaults().map(assignment).collect()
}

fn record(recipe: &Recipe) -> Json {
    json!({
        "name": recipe.name,
        "question": recipe.title(),
        "parameters": defaults(recipe),
        "sql": recipe.sql,
    })
}

/// A table only names each column, unless it is to be `in_full`.
pub fn print_schema(
    printer: &mut Printer,
    format: Format,
    rows: &[Description],
    in_full: bool,
) -> Result<()> {
    if format != Format::Table {
        let columns = ["view", "column", "unit", "description"];
        return write_records(printer.out(), format, &columns, rows);
    }
    let mut table = Table::new([Column::text("NAME"), Column::prose("DESCRIPTION")]);
    for rows in rows.chunk_by(|a, b| a.view == b.view) {
        let (summary, columns): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| row.column.is_none());
        for row in summary {
            table.row([&row.view, &row.description]);
        }
        if in_full {
            columns.iter().for_each(|row| table.row(described(row)));
        } else {
            let names = columns.iter().flat_map(|row| &row.column).join(", ");
            table.row([String::new(), format!("({names})")]);
        }
    }
    printer.page(format, |page| page.table(&table))
}

fn described(row: &Description) -> [String; 2] {
    let mut description = row.description.clone();
    if let Some(unit) = &row.unit {
        description += &format!(" [{unit}]");
    }
    let name = row.column.as_deref().unwrap_or_default();
    [format!("  {name}"), description]
}
