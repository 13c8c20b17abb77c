//! The views of `sql --list` and `sql --schema`.

use std::io::Write;

use serde_json::{Value as Json, json};

use crate::catalog::Description;
use crate::catalog::cookbook::Recipe;
use crate::error::Result;
use crate::output::page::Page;
use crate::output::report::View;
use crate::output::rows::{write_csv, write_json};
use crate::output::table::{Column, Table};

const RECIPE_COLUMNS: &[&str] = &["name", "question", "parameters"];
const SCHEMA_COLUMNS: &[&str] = &["view", "column", "unit", "description"];

pub struct CookbookView(pub &'static [Recipe]);

impl View for CookbookView {
    fn page(&self, page: &mut Page) -> Result<()> {
        if page.is_markdown() {
            return page.records(RECIPE_COLUMNS, self.0.iter().map(record));
        }
        let mut table = Table::new([Column::text("NAME"), Column::prose("QUESTION (PARAMETERS)")]);
        for recipe in self.0 {
            let question = match &defaults(recipe)[..] {
                [] => recipe.title().into(),
                defaults => format!("{} ({})", recipe.title(), defaults.join(", ")),
            };
            table.row([recipe.name, &question]);
        }
        page.table(&table)
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        let columns = [RECIPE_COLUMNS, &["sql"]].concat();
        write_json(out, &columns, self.0.iter().map(record))
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        write_csv(out, RECIPE_COLUMNS, self.0.iter().map(record))
    }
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

pub struct SchemaView {
    pub descriptions: Vec<Description>,
    /// A table describes each column, in place of only naming it.
    pub in_full: bool,
}

impl View for SchemaView {
    fn page(&self, page: &mut Page) -> Result<()> {
        if page.is_markdown() {
            return page.records(SCHEMA_COLUMNS, &self.descriptions);
        }
        let mut table = Table::new([Column::text("NAME"), Column::prose("DESCRIPTION")]);
        for rows in self.descriptions.chunk_by(|a, b| a.view == b.view) {
            let (summary, columns): (Vec<_>, Vec<_>) =
                rows.iter().partition(|row| row.column.is_none());
            for row in summary {
                table.row([&row.view, &row.description]);
            }
            if self.in_full {
                columns.iter().for_each(|row| table.row(described(row)));
            } else {
                let names = Vec::from_iter(columns.iter().filter_map(|row| row.column.as_deref()));
                table.row([String::new(), format!("({})", names.join(", "))]);
            }
        }
        page.table(&table)
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        write_json(out, SCHEMA_COLUMNS, &self.descriptions)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        write_csv(out, SCHEMA_COLUMNS, &self.descriptions)
    }
}

fn described(row: &Description) -> [String; 2] {
    let mut description = row.description.clone();
    if let Some(unit) = &row.unit {
        description += &format!(" [{unit}]");
    }
    let name = row.column.as_deref().unwrap_or_default();
    [format!("  {name}"), description]
}
