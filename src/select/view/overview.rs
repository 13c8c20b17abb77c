//! Several requests in one table: a row each, with what was asked and the best match.

use std::collections::HashMap;

use super::columns::{TableColumn, shown};
use super::paste::first_of_each_type;
use super::table::{MISSING_ZONES, in_place_of_matches};
use super::title::Title;
use crate::error::Result;
use crate::model::Attribute;
use crate::output::numbers::{UNKNOWN, or_unknown};
use crate::output::style::RED;
use crate::output::widths::LAST_RESORT;
use crate::output::{Cell, Column, Page, Table};
use crate::request::{Columns, Field, MatchKey};
use crate::select::{Match, Selection};

/// In this table, a request's kind and its monthly cost outlast the columns of a type's size.
const KIND_PRIORITY: u8 = 17;
const MONTHLY_PRIORITY: u8 = 18;

/// Takes the answers one by one, and keeps only the best match of each.
#[derive(Default)]
pub struct Overview {
    title: Title,
    rows: Vec<Row>,
    columns: Columns,
}

struct Row {
    kind: String,
    /// With its namespace.
    name: String,
    os: String,
    asks: String,
    /// The number of types, where the answer is a set.
    set_size: Option<usize>,
    /// In place of the type, if there is no match.
    verdict: &'static str,
    best: Option<Box<Match>>,
    is_satisfied: bool,
    why: Option<String>,
}

impl Overview {
    pub fn add(&mut self, mut selection: Selection, asks: String) {
        let verdict = in_place_of_matches(&selection);
        let types = first_of_each_type(&selection).len();
        selection.matches.truncate(1);
        selection.trade_offs.clear();
        self.title.add(&selection);
        self.columns = selection.context.columns;
        let name = selection.name.unwrap_or(UNKNOWN.into());
        self.rows.push(Row {
            kind: selection.kind.unwrap_or_default(),
            name: match selection.namespace {
                Some(namespace) => format!("{namespace}/{name}"),
                None => name,
            },
            os: selection.os,
            asks,
            set_size: selection.context.is_set.then_some(types),
            verdict,
            best: selection.matches.pop().map(Box::new),
            is_satisfied: selection.satisfied,
            why: selection.why,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn write(&self, page: &mut Page) -> Result<()> {
        page.title(&self.title.to_string())?;
        page.table(&self.table())?;
        if self.best_matches().any(|it| !it.missing_zones.is_empty()) {
            page.paragraph(MISSING_ZONES)?;
        }
        page.paragraph("The best match of each; --limit N lists more, and --limit 0 all.")?;
        for row in &self.rows {
            if let Some(why) = &row.why {
                page.paragraph(&format!("{} {}: {why}", row.kind, row.name))?;
            }
        }
        Ok(())
    }

    fn best_matches(&self) -> impl Iterator<Item = &Match> {
        self.rows.iter().filter_map(|row| row.best.as_deref())
    }

    /// Whether two rows would look like one request without their kinds.
    fn needs_kinds(&self) -> bool {
        let mut kinds = HashMap::new();
        let mut rows = self.rows.iter();
        rows.any(|row| *kinds.entry(&row.name).or_insert(&row.kind) != &row.kind)
    }

    fn match_columns(&self) -> Vec<TableColumn> {
        let has_several_regions = self.title.regions.len() > 1;
        let mut shown = shown(self.best_matches(), &self.columns, has_several_regions);
        // Beside a request's name, these tell too little to be worth their room.
        let is_minor = |it: &TableColumn| {
            let minor = [Attribute::ClockMhz, Attribute::NetworkGbps].map(Field::from);
            minor.contains(&it.field) && it.priority.is_some()
        };
        shown.retain(|it| !is_minor(it) || self.columns.asked.contains(&it.field));
        for column in &mut shown {
            if self.columns.asked.contains(&column.field) {
                // Names wrap before the reader loses what was asked about.
                column.priority = column.priority.and(Some(LAST_RESORT));
            } else if column.field == MatchKey::Monthly.into() {
                column.priority = column.priority.and(Some(MONTHLY_PRIORITY));
            }
        }
        shown
    }

    fn table(&self) -> Table {
        let mut kind = Column::text("KIND");
        if !self.needs_kinds() {
            kind = kind.optional(KIND_PRIORITY);
        }
        let mut table = Table::new([kind, Column::name("NAME")]);
        for row in &self.rows {
            table.row([&row.kind, &row.name]);
        }
        let mut add = |column: Column, cell: &dyn Fn(&Row) -> Cell| {
            table.add_column(column, self.rows.iter().map(cell));
        };
        if !self.columns.replaces_usual {
            add(Column::prose("ASKS"), &|row| (&row.asks).into());
        }
        if self.title.systems.len() > 1 {
            add(Column::text("OS"), &|row| (&row.os).into());
        }
        if self.rows.iter().any(|row| row.set_size.is_some()) {
            let size = |row: &Row| or_unknown(row.set_size).into();
            add(Column::number("TYPES"), &size);
        }
        for shown in self.match_columns() {
            add(shown.column(), &|row| row.cell(&shown));
        }
        table
    }
}

impl Row {
    fn cell(&self, shown: &TableColumn) -> Cell {
        match (&self.best, shown.field) {
            (Some(best), Field::TYPE) if !self.is_satisfied => {
                Cell::styled(format!("{} (fails)", shown.cell(best)), RED)
            }
            (Some(best), _) => shown.cell(best).into(),
            (None, Field::TYPE) => Cell::styled(self.verdict, RED),
            (None, _) => UNKNOWN.into(),
        }
    }
}
