//! `verify`: whether a catalog is sound.

use std::io::Write;

use serde::Serialize;
use serde_json::json;

use crate::catalog::Store;
use crate::error::{At, Error, ErrorKind, Result};
use crate::model::note::Note;
use crate::model::words::count;
use crate::output::rows::write_records;
use crate::output::{Format, Printer, clean, json_line};

/// More than this says nothing new about a damaged file.
const PROBLEMS_SHOWN: usize = 20;

/// What a check of a catalog's pages, rules and checksums found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The catalog's path, or `baked-in`.
    pub catalog: String,
    /// Whether there are no problems.
    pub ok: bool,
    /// One sentence for each.
    pub problems: Vec<String>,
    /// The tables whose rows do not match their checksum, as after an edit by hand.
    pub changed_tables: Vec<String>,
    /// The messages of `note_details`.
    pub notes: Vec<String>,
    /// What else there is to know.
    pub note_details: Vec<Note>,
}

impl Verification {
    pub(crate) fn of(store: &Store) -> Result<Self> {
        let (mut problems, changed_tables) = store.verify().at(store.name())?;
        let mismatch = |table| format!("the rows of {table} do not match their checksum");

        problems.extend(changed_tables.iter().map(mismatch));
        Ok(Self {
            catalog: store.name().into(),
            ok: problems.is_empty(),
            problems,
            changed_tables,
            notes: Vec::new(),
            note_details: Vec::new(),
        })
    }

    /// Prints the verdict. Damage is an error, even if the reader has closed the pipe.
    pub(crate) fn print(&self, printer: &mut Printer, format: Format) -> Result<()> {
        let printed = self.write(printer, format);
        if self.ok {
            return printed;
        }
        let mut message = format!(
            "the catalog is damaged ({}); restore a copy, or delete it and run `ec2db update`",
            count(self.problems.len(), "problem")
        );
        if !self.changed_tables.is_empty() {
            message += "; if you edited it on purpose, run `ec2db verify --reseal` instead";
        }
        Err(Error::new(ErrorKind::Damaged, message).at(&self.catalog))
    }

    fn write(&self, printer: &mut Printer, format: Format) -> Result<()> {
        let out = printer.out();
        match format {
            Format::Json => json_line(out, self)?,
            Format::Table if self.ok => writeln!(out, "{}: ok", clean(&self.catalog))?,
            Format::Table => {
                for problem in self.problems.iter().take(PROBLEMS_SHOWN) {
                    writeln!(out, "{}", clean(problem))?;
                }
            }
            format => {
                let records = self.problems.iter().map(|it| json!({"problem": it}));
                write_records(out, format, &["problem"], records)?;
            }
        }
        printer.flush()
    }
}
