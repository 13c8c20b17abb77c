//! What `verify` found.

use std::io::Write;

use serde_json::json;

use crate::catalog::Soundness;
use crate::error::Result;
use crate::output::escape::{clean, json_line};
use crate::output::report::Printer;
use crate::output::rows::write_records;
use crate::output::style::Format;

/// More than this says nothing new about a damaged file.
const PROBLEMS_SHOWN: usize = 20;

pub fn print(
    printer: &mut Printer,
    format: Format,
    catalog: &str,
    soundness: &Soundness,
) -> Result<()> {
    let mismatch = |table| format!("the rows of {table} do not match their checksum");
    let mut problems = soundness.problems.clone();
    problems.extend(soundness.changed_tables.iter().map(mismatch));
    let style = printer.style();
    let out = printer.out();
    match format {
        Format::Json => {
            let ok = problems.is_empty();
            json_line(
                out,
                &json!({"catalog": catalog, "ok": ok, "problems": problems}),
            )?;
        }
        Format::Table if problems.is_empty() => writeln!(out, "{}: ok", clean(catalog))?,
        Format::Table => {
            for problem in problems.iter().take(PROBLEMS_SHOWN) {
                writeln!(out, "{}", clean(problem))?;
            }
        }
        format => {
            let records = problems.iter().map(|problem| json!({"problem": problem}));
            write_records(out, format, style, &["problem"], records)?;
        }
    }
    printer.flush()
}
