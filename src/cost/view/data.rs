//! A bill as JSON and as CSV.

use std::io::Write;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::worded::{BillLine, BillTotal, per_month};
use crate::cost::{Bill, Change, Check, CommittedTotal, Group, Line, Outcome, Suggestion, Total};
use crate::error::Result;
use crate::output::json_line;
use crate::output::rows::write_csv;

#[derive(Serialize)]
struct Answer<'a> {
    lines: Lines<'a>,
    total: BillTotal,
    #[serde(flatten)]
    extras: Map<String, Value>,
    satisfied: bool,
    notes: Vec<String>,
}

/// Written one at a time, since there may be as many as there are machines.
struct Lines<'a>(&'a Bill);

impl Serialize for Lines<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(records(self.0))
    }
}

#[derive(Serialize)]
struct Record {
    #[serde(flatten)]
    line: BillLine,
    #[serde(flatten)]
    extras: Map<String, Value>,
}

fn records(bill: &Bill) -> impl Iterator<Item = Record> {
    bill.lines.iter().enumerate().map(|(position, line)| {
        let mut extras = Map::new();
        if let Some(group_by) = &bill.group_by {
            extras.insert("group".into(), json!(group_by.value(&line.item)));
        }
        if let Some(advice) = &bill.advice {
            let found = &advice.lines[position];
            extras.insert("suggestion".into(), suggestion(&found.replacement, line));
            extras.insert("graviton".into(), suggestion(&found.graviton, line));
        }
        let line = BillLine::of(line);
        Record { line, extras }
    })
}

fn suggestion(suggestion: &Option<Suggestion>, line: &Line) -> Value {
    let Some(suggestion) = suggestion else {
        return Value::Null;
    };
    json!({
        "instance_type": suggestion.instance_type,
        "cost": suggestion.cost.to_f64(),
        "monthly_saving": per_month(suggestion.hourly_saving(line)),
        "loses": suggestion.loses,
        "capacity_type": suggestion.capacity.as_str(),
    })
}

pub fn write_json(out: &mut impl Write, bill: &Bill, notes: Vec<String>) -> Result<()> {
    let answer = Answer {
        lines: Lines(bill),
        total: BillTotal::of(&bill.total, bill),
        extras: extras(bill),
        satisfied: bill.is_satisfied,
        notes,
    };
    json_line(out, &answer)
}

/// The keys that only some bills have.
fn extras(bill: &Bill) -> Map<String, Value> {
    let mut extras = Map::new();
    let mut add = |key: &str, value| extras.insert(key.into(), value);
    if bill.total.hourly.len() > 1 {
        let totals = bill.total.hourly.iter().map(|(currency, hourly)| {
            let (hourly, monthly) = (hourly.to_f64(), per_month(*hourly));
            json!({"hourly": hourly, "monthly": monthly, "currency": currency.as_str()})
        });
        add("totals", totals.collect());
    }
    if let Some(group_by) = &bill.group_by {
        let groups = group_by.groups(&bill.lines);
        add("groups", groups.iter().map(|it| group(it, bill)).collect());
    }
    if let Some(advice) = &bill.advice {
        let commitments = advice.commitments.iter().map(commitment);
        add("commitments", commitments.collect());
    }
    if let Some(comparison) = &bill.comparison {
        add("before", json!(BillTotal::of(&comparison.before, bill)));
        add(
            "monthly_increase",
            json!(comparison.increase.map(per_month)),
        );
        add("changes", comparison.changes.iter().map(change).collect());
    }
    if !bill.checks.is_empty() {
        add("limits", bill.checks.iter().map(limit).collect());
    }
    extras
}

/// A group's amounts are unknown, and not zero, where none of its machines has a price.
fn group(Group { value, total }: &Group, bill: &Bill) -> Value {
    let mut worded = BillTotal::of(total, bill);
    if total.hourly.is_empty() {
        (worded.hourly, worded.monthly, worded.currency) = (None, None, None);
    }
    let mut group = json!(worded);
    group["group"] = json!(value);
    group
}

fn commitment(total: &CommittedTotal) -> Value {
    json!({
        "commitment": total.commitment.to_string(),
        "hourly": total.hourly.to_f64(),
        "upfront": total.upfront.to_f64(),
        "monthly": per_month(total.hourly),
        "currency": total.currency.as_str(),
        "uncovered": total.uncovered,
    })
}

fn change(change: &Change) -> Value {
    let side = |total: &Total| {
        let hourly = total.in_one_currency().filter(|_| total.is_complete());
        json!({"count": total.machines, "monthly": hourly.map(per_month)})
    };
    let item = &change.item;
    json!({
        "name": item.name,
        "kind": item.kind,
        "namespace": item.namespace,
        "region": item.region,
        "instance_type": item.instance_type,
        "capacity_type": item.capacity.map(|capacity| capacity.as_str()),
        "os": item.os.as_str(),
        "before": side(&change.before),
        "after": side(&change.after),
        "monthly_increase": change.increase().map(per_month),
    })
}

fn limit(Check { limit, outcome }: &Check) -> Value {
    json!({
        "limit": limit.setting(),
        "monthly": limit.amount().to_f64(),
        "met": *outcome == Outcome::Within,
    })
}

const LINE_COLUMNS: &[&str] = &[
    "name",
    "kind",
    "namespace",
    "region",
    "instance_type",
    "capacity_type",
    "os",
    "count",
    "cost",
    "hourly",
    "monthly",
    "currency",
    "price_as_of",
    "tenancy",
    "zones",
    "commitment",
    "upfront",
    "reason",
];
const GROUP_COLUMNS: &[&str] = &[
    "group", "count", "hourly", "monthly", "currency", "unpriced",
];
const SUGGESTIONS: [&str; 2] = ["suggestion", "graviton"];
const OF_SUGGESTION: [&str; 5] = [
    "instance_type",
    "capacity_type",
    "cost",
    "monthly_saving",
    "loses",
];

/// The lines, or the groups unless there are suggestions. There is no row for the total, so that
/// a column can be summed.
pub fn write_rows(out: &mut impl Write, bill: &Bill) -> Result<()> {
    if let (Some(group_by), None) = (&bill.group_by, &bill.advice) {
        let groups = group_by.groups(&bill.lines);
        return write_csv(out, GROUP_COLUMNS, groups.iter().map(|it| group(it, bill)));
    }
    let suggestions = SUGGESTIONS.iter().filter(|_| bill.advice.is_some());
    let parts = suggestions.flat_map(|key| OF_SUGGESTION.map(|part| (*key, part)));
    let parts = Vec::from_iter(parts.map(|(key, part)| (format!("{key}_{part}"), key, part)));
    let mut columns = LINE_COLUMNS.to_vec();
    columns.extend(bill.group_by.as_ref().map(|_| "group"));
    columns.extend(parts.iter().map(|(column, ..)| column.as_str()));
    let flattened = |mut record: Record| {
        for (column, key, part) in &parts {
            let value = record.extras[*key][*part].clone();
            record.extras.insert(column.clone(), value);
        }
        record
    };
    write_csv(out, &columns, records(bill).map(flattened))
}
