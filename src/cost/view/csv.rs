//! A bill as CSV.

use std::io::Write;

use serde_json::json;

use crate::cost::total::per_hour;
use crate::cost::{Bill, BillLine};
use crate::error::Result;
use crate::extras::ChargeLine;
use crate::output::rows::write_csv;

const LINE_COLUMNS: &str = "name kind namespace region instance_type capacity_type os count cost \
    hourly monthly currency price_as_of tenancy zones commitment upfront reason";
const GROUP_COLUMNS: &str = "group count hourly monthly currency unpriced monthly_low monthly_high \
    compute_monthly pods";
/// These come last, so that a script that counts columns finds the others where they were.
const LAST_COLUMNS: &str =
    "hours monthly_low monthly_high hourly_commitment product detail quantity unit assumed";

const ALTERNATIVES: [&str; 3] = ["suggestion", "graviton", "trade_off"];
const OF_SUGGESTION: [&str; 5] = [
    "instance_type",
    "capacity_type",
    "cost",
    "monthly_saving",
    "loses",
];

/// The lines and the charges, or the groups unless there are suggestions. There is no row for the total, so that
/// a column can be summed.
pub fn write(out: &mut impl Write, bill: &Bill) -> Result<()> {
    let suggests = bill.commitments.is_some();
    if let Some(groups) = bill.groups.as_ref().filter(|_| !suggests) {
        return write_csv(out, &Vec::from_iter(GROUP_COLUMNS.split(' ')), groups);
    }
    let mut parts = Vec::new();
    for key in ALTERNATIVES.into_iter().filter(|_| suggests) {
        parts.extend(OF_SUGGESTION.map(|part| (format!("{key}_{part}"), key, part)));
    }
    let mut columns = Vec::from_iter(LINE_COLUMNS.split(' '));
    if bill.groups.is_some() {
        columns.push("group");
    }
    columns.extend(parts.iter().map(|(column, ..)| column.as_str()));
    columns.extend(LAST_COLUMNS.split(' '));
    let flattened = |line: &BillLine| {
        let mut record = json!(line);
        for (column, key, part) in &parts {
            record[column] = record[key][part].clone();
        }
        record
    };
    let as_row = |charge: &ChargeLine| {
        let mut record = json!(charge);
        record["hourly"] = json!(charge.cost.as_ref().ok().map(|it| per_hour(*it)));
        record["monthly_low"] = json!(charge.monthly);
        record["monthly_high"] = json!(charge.monthly);
        // A script may sum this column for the number of machines.
        record["count"] = json!(null);
        record
    };
    let rows = bill.lines.iter().map(flattened);
    write_csv(out, &columns, rows.chain(bill.charges.iter().map(as_row)))
}
