//! The savings below a bill.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::lines::{Facets, Months, split};
use super::summary::monthly_sums;
use crate::cost::{Advice, Alternatives, Bill, CommittedTotal, Line, Suggestion};
use crate::error::Result;
use crate::model::{Attribute, Currency, Expense};
use crate::output::numbers::cents;
use crate::output::{Column, Page, Table, hourly};

/// A suggestion with its line.
struct Saving<'a> {
    line: &'a Line,
    suggestion: &'a Suggestion,
    hourly: Expense,
    currency: Currency,
}

pub fn write(page: &mut Page, bill: &Bill, advice: &Advice, limit: usize) -> Result<()> {
    let savings = |pick| savings(bill, advice, pick);
    let replacements = savings(|found| found.replacement.as_ref());
    page.heading("Cheaper types")?;
    if replacements.is_empty() {
        page.paragraph("None was found that loses nothing.")?;
    } else {
        page.table(&table(bill, &replacements, limit, false))?;
        let saving = sum(bill, &replacements);
        page.paragraph(&format!(
            "They save {saving}. Clock, network, pod limit and bare metal are not compared."
        ))?;
    }

    let on_graviton = savings(|found| found.graviton.as_ref());
    if !on_graviton.is_empty() {
        page.heading("On Graviton, which needs arm64 images")?;
        page.table(&table(bill, &on_graviton, limit, true))?;
        let in_all = sum(bill, &savings(Alternatives::best));
        page.paragraph(&format!("With these, the saving comes to {in_all}."))?;
    }

    if !advice.commitments.is_empty() {
        page.heading("Today's machines under a commitment")?;
        page.table(&commitments(bill, &advice.commitments))?;
    }
    Ok(())
}

/// The largest first.
fn savings<'a>(
    bill: &'a Bill,
    advice: &'a Advice,
    pick: fn(&Alternatives) -> Option<&Suggestion>,
) -> Vec<Saving<'a>> {
    let saving = |(line, found): (&'a Line, _)| {
        let suggestion = pick(found)?;
        Some(Saving {
            line,
            suggestion,
            hourly: suggestion.hourly_saving(line),
            currency: line.priced()?.currency,
        })
    };
    let mut savings = Vec::from_iter(bill.lines.iter().zip(&advice.lines).filter_map(saving));
    savings.sort_by_key(|saving| Reverse(saving.hourly));
    savings
}

fn sum(bill: &Bill, savings: &[Saving]) -> String {
    let mut sums = BTreeMap::<Currency, Expense>::new();
    for saving in savings {
        let sum = sums.entry(saving.currency).or_default();
        *sum = *sum + saving.hourly;
    }
    let amounts = monthly_sums(&sums);
    let Some(whole) = bill.total.in_one_currency() else {
        return format!("{amounts} a month");
    };
    let share = percent(sums.into_values().sum(), whole);
    format!("{amounts} a month, {share} of the total")
}

fn percent(part: Expense, whole: Expense) -> String {
    match whole == Expense::ZERO {
        true => "0%".into(),
        false => format!("{:.0}%", 100.0 * part.to_f64() / whole.to_f64()),
    }
}

/// The heading of a move to Graviton has said that the architecture changes.
fn losses(suggestion: &Suggestion, is_on_graviton: bool) -> String {
    let is_news = |lost: &&str| !is_on_graviton || *lost != Attribute::Arch.column();
    Vec::from_iter(suggestion.loses.iter().copied().filter(is_news)).join(" ")
}

fn table(bill: &Bill, savings: &[Saving], limit: usize, is_on_graviton: bool) -> Table {
    let facets = Facets::of(savings.iter().map(|saving| &saving.line.item));
    let months = Months::of(&bill.total);
    let losses = |saving: &Saving| losses(saving.suggestion, is_on_graviton);
    let has_losses = savings.iter().any(|saving| !losses(saving).is_empty());
    let columns = facets.columns().chain([
        Column::number("COUNT").optional(3),
        Column::text("INSTEAD"),
        Column::number("EACH/H").optional(2),
        Column::number("SAVES/MONTH"),
    ]);
    let mut table = Table::new(columns.chain(has_losses.then(|| Column::prose("LOSES"))));
    let (shown, rest) = split(savings, limit);
    for saving in shown {
        let Saving {
            line, suggestion, ..
        } = saving;
        let instead = match line.item.capacity == Some(suggestion.capacity) {
            true => suggestion.instance_type.clone(),
            false => format!("{} {}", suggestion.instance_type, suggestion.capacity),
        };
        table.row(facets.cells(&line.item).chain([
            line.machines().to_string(),
            instead,
            hourly(suggestion.cost.to_f64()),
            months.cell(saving.hourly, saving.currency),
            losses(saving),
        ]));
    }
    if !rest.is_empty() {
        table.row(facets.rest(rest.len()));
    }
    table
}

fn commitments(bill: &Bill, totals: &[CommittedTotal]) -> Table {
    let months = Months::of(&bill.total);
    let has_uncovered = totals.iter().any(|total| total.uncovered > 0);
    let mut columns = vec![Column::text("COMMITMENT")];
    columns.extend(["MONTHLY", "SAVING", "PAID AT ONCE"].map(Column::number));
    columns.extend(has_uncovered.then(|| Column::number("UNCOVERED").optional(1)));
    let mut table = Table::new(columns);
    for total in totals {
        let today = bill.total.hourly.get(&total.currency).copied();
        let today = today.unwrap_or_default();
        table.row([
            total.commitment.to_string(),
            months.cell(total.hourly, total.currency),
            percent(today - total.hourly, today),
            cents(total.upfront),
            total.uncovered.to_string(),
        ]);
    }
    table
}
