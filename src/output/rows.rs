//! Rows of any shape, in any format, written as they come.

use std::collections::HashSet;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Number, Value as Json};

use super::escape::{cell_text, csv_row, json};
use super::lines::{Cell, Lines};
use super::style::{Format, Style};
use super::table::{Column, Layout, Table};
use crate::catalog::{Record, RowSink};
use crate::error::Result;
use crate::limits::TABLE_BYTES;

/// Give it the columns, then the rows, then call [`Self::finish`]. JSON is an array of objects.
pub struct Rows<'a> {
    out: &'a mut dyn Write,
    format: Format,
    style: Style,
    names: Vec<String>,
    written: usize,
    /// A table is aligned on its first rows, up to [`TABLE_BYTES`]; later ones follow that layout.
    held: Vec<Vec<Json>>,
    held_bytes: usize,
    layout: Option<Layout>,
}

impl<'a> Rows<'a> {
    pub fn new(out: &'a mut dyn Write, format: Format, style: Style) -> Self {
        Self {
            out,
            format,
            style,
            names: Vec::new(),
            written: 0,
            held: Vec::new(),
            held_bytes: 0,
            layout: None,
        }
    }

    pub fn finish(mut self) -> Result<()> {
        match self.format {
            Format::Json => writeln!(self.out, "{}]", if self.written == 0 { "[" } else { "\n" })?,
            Format::Table | Format::Markdown if self.layout.is_none() && !self.names.is_empty() => {
                self.release()?
            }
            _ => {}
        }
        Ok(())
    }

    /// Writes the rows that were held back to align the table.
    fn release(&mut self) -> Result<()> {
        let table = table(&self.names, &std::mem::take(&mut self.held));
        let mut out = Lines::Stream(self.out, self.style);
        self.layout = Some(table.write(&mut out, self.format, self.style.width)?);
        Ok(())
    }
}

/// A column that holds only numbers is aligned to the right.
fn table(names: &[String], rows: &[Vec<Json>]) -> Table {
    let mut columns = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let values = rows.iter().map(|row| &row[index]);
        let mut values = values.filter(|value| !value.is_null()).peekable();
        if values.peek().is_some() && values.all(Json::is_number) {
            columns.push(Column::number(name));
        } else {
            columns.push(Column::text(name));
        }
    }
    let mut table = Table::new(columns);
    rows.iter().for_each(|row| table.row(cells(row)));
    table
}

/// Rounds away the noise of binary arithmetic, so that 0.1 + 0.2 shows as 0.3.
fn cells(values: &[Json]) -> Vec<Cell> {
    let rounded = |number: f64| Number::from_f64(format!("{number:.14e}").parse().ok()?);
    let cell = |value: &Json| match value.as_f64().filter(|_| value.is_f64()).and_then(rounded) {
        Some(number) => Cell::from(number.to_string()),
        None => Cell::from(cell_text(value)),
    };
    values.iter().map(cell).collect()
}

/// An object cannot hold a key twice, so a second `price` becomes `price:1`,
/// as SQLite names it in a subquery.
fn distinct(names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let rename = |name: String| {
        let (mut key, mut repeats) = (name.clone(), 0);
        while !seen.insert(key.clone()) {
            repeats += 1;
            key = format!("{name}:{repeats}");
        }
        key
    };
    names.into_iter().map(rename).collect()
}

impl RowSink for Rows<'_> {
    fn columns(&mut self, names: Vec<String>) -> Result<()> {
        if self.format == Format::Csv {
            let titles = Vec::from_iter(names.iter().map(|name| Json::from(name.as_str())));
            csv_row(self.out, &titles)?;
        }
        self.names = if self.format == Format::Json {
            distinct(names)
        } else {
            names
        };
        Ok(())
    }

    fn row(&mut self, mut values: Vec<Json>) -> Result<()> {
        values.resize(self.names.len(), Json::Null);
        match (self.format, &self.layout) {
            (Format::Csv, _) => csv_row(self.out, &values)?,
            (Format::Json, _) => {
                let opening = if self.written == 0 { b"[\n" } else { b",\n" };
                self.out.write_all(opening)?;
                let record = Record::from_iter(self.names.iter().cloned().zip(values));
                json(self.out, &record)?;
            }
            (_, Some(layout)) => {
                layout.write_row(&mut Lines::Stream(self.out, self.style), &cells(&values))?;
            }
            (_, None) => {
                let bytes = |value: &Json| size_of::<Json>() + value.as_str().map_or(0, str::len);
                self.held_bytes += values.iter().map(bytes).sum::<usize>();
                self.held.push(values);
                if self.held_bytes > TABLE_BYTES {
                    self.release()?;
                }
            }
        }
        self.written += 1;
        Ok(())
    }
}

/// The named fields of structs or maps, one record a row. A field that one lacks is NULL.
pub fn write_records(
    out: &mut dyn Write,
    format: Format,
    names: &[&str],
    records: impl IntoIterator<Item = impl Serialize>,
) -> Result<()> {
    let mut rows = Rows::new(out, format, Style::PLAIN);
    rows.columns(names.iter().map(|name| name.to_string()).collect())?;
    for record in records {
        let mut record = serde_json::to_value(record).map_err(io::Error::from)?;
        let field = |name: &&str| record.get_mut(name).map(Json::take).unwrap_or_default();
        rows.row(names.iter().map(field).collect())?;
    }
    rows.finish()
}

/// As [`write_records`], in CSV.
pub fn write_csv(
    out: &mut dyn Write,
    names: &[&str],
    records: impl IntoIterator<Item = impl Serialize>,
) -> Result<()> {
    write_records(out, Format::Csv, names, records)
}
