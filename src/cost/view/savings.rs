//! The savings below a bill.

use std::collections::BTreeMap;

use super::facets::{Facets, split};
use super::lines::{share, total_in};
use super::summary::amount_cell;
use crate::cost::{Alternatives, Bill, BillLine, CommitmentTotal, Saving, SavingKind, Suggestion};
use crate::error::Result;
use crate::model::words::first_of;
use crate::model::words::full_name;
use crate::output::numbers::{amount, or_unknown};
use crate::output::{Column, Page, Table, hourly};
use crate::select::loss_words;

/// Takes one of a line's alternatives.
type Pick = fn(&Alternatives) -> Option<&Suggestion>;

pub fn write(
    page: &mut Page,
    bill: &Bill,
    commitments: &[CommitmentTotal],
    limit: usize,
) -> Result<()> {
    if !bill.lines.is_empty() {
        write_types(page, bill, limit)?;
    }
    if let Some(savings @ [_, ..]) = bill.savings.as_deref() {
        page.heading("Volumes, addresses and clusters")?;
        page.table(&other_savings(bill, savings, limit))?;
    }
    if !commitments.is_empty() {
        page.heading("Today's machines under a commitment")?;
        page.table(&commitment_table(bill, commitments))?;
    }
    Ok(())
}

fn write_types(page: &mut Page, bill: &Bill, limit: usize) -> Result<()> {
    let lossless = savings(bill, |it| it.suggestion.as_ref());
    page.heading("Cheaper types that lose nothing")?;
    if lossless.is_empty() {
        page.paragraph("None was found.")?;
    } else {
        page.table(&table(bill, &lossless, limit))?;
        page.paragraph(&format!("They save {}.", sum(bill, &lossless)))?;
    }

    let others: [(_, Pick); 2] = [
        ("Trade-offs: cheaper types that lose something", |it| {
            it.trade_off.as_ref()
        }),
        ("On Graviton, which needs arm64 images", |it| {
            it.graviton.as_ref()
        }),
    ];
    for (heading, pick) in others {
        let own = savings(bill, pick);
        if own.is_empty() {
            continue;
        }
        page.heading(heading)?;
        page.table(&table(bill, &own, limit))?;
        let in_all = sum(
            bill,
            &savings(bill, |it| pick(it).or(it.suggestion.as_ref())),
        );
        page.paragraph(&format!("With these, the saving comes to {in_all}."))?;
    }

    Ok(())
}

/// The largest first.
fn savings(
    bill: &Bill,
    pick: impl Fn(&Alternatives) -> Option<&Suggestion>,
) -> Vec<(&BillLine, &Suggestion)> {
    let lines = bill.lines.iter();
    let mut savings =
        Vec::from_iter(lines.filter_map(|it| Some((it, pick(it.alternatives.as_ref()?)?))));
    savings.sort_by(|(_, one), (_, other)| other.monthly_saving.total_cmp(&one.monthly_saving));
    savings
}

fn currency(line: &BillLine) -> &str {
    line.currency.as_deref().unwrap_or_default()
}

/// Such as `12.00 USD a month, 9% of the total`.
fn sum(bill: &Bill, savings: &[(&BillLine, &Suggestion)]) -> String {
    let mut sums = BTreeMap::<&str, f64>::new();
    for (line, suggestion) in savings {
        *sums.entry(currency(line)).or_default() += suggestion.monthly_saving;
    }
    let in_words = |(currency, sum)| {
        let share = or_unknown(share(bill, sum, currency));
        format!("{} {currency} a month, {share} of the total", amount(sum))
    };
    Vec::from_iter(sums.into_iter().map(in_words)).join(", and ")
}

fn table(bill: &Bill, savings: &[(&BillLine, &Suggestion)], limit: usize) -> Table {
    let facets = Facets::of(savings.iter().map(|(line, _)| *line));
    let mut columns = vec![
        Column::number("COUNT").optional(3),
        Column::text("INSTEAD"),
        Column::number("EACH/H").optional(2),
        Column::number("SAVES/MONTH"),
    ];
    if savings.iter().any(|(_, it)| !it.loses.is_empty()) {
        columns.push(Column::prose("LOSES"));
    }
    let mut table = facets.table(columns);
    let (shown, rest) = split(savings, limit);
    for (line, suggestion) in shown {
        let mut instead = suggestion.instance_type.clone();
        if line.capacity_type.as_ref() != Some(&suggestion.capacity_type) {
            instead += &format!(" {}", suggestion.capacity_type);
        }
        table.row(facets.cells(*line).into_iter().chain([
            or_unknown(line.count),
            instead,
            hourly(suggestion.cost),
            amount_cell(bill, suggestion.monthly_saving, currency(line)),
            loss_words(&suggestion.loses),
        ]));
    }
    if !rest.is_empty() {
        table.row(facets.rest(rest.len()));
    }
    table
}

/// Like savings share a row, unless all rows are asked for.
fn other_savings(bill: &Bill, savings: &[Saving], limit: usize) -> Table {
    let mut table = Table::new([
        Column::text("TO DO"),
        Column::number("COUNT"),
        Column::number("SAVES/MONTH"),
        Column::prose("WHICH"),
    ]);
    let mut rows = BTreeMap::<_, Vec<&Saving>>::new();
    for (position, it) in savings.iter().enumerate() {
        let own_row = (limit == usize::MAX).then_some(position);
        rows.entry((it.saving, &it.currency, own_row))
            .or_default()
            .push(it);
    }
    for ((kind, currency, _), savings) in rows {
        let action = match kind {
            SavingKind::Gp2ToGp3 => "change gp2 to equal gp3",
            SavingKind::DetachedVolume => "delete detached volumes",
            SavingKind::IdleAddress => "release idle addresses",
            SavingKind::ExtendedSupport => "upgrade old clusters",
        };
        let names = savings
            .iter()
            .filter_map(|it| full_name(&it.namespace, &it.name));
        table.row([
            action.into(),
            savings.iter().map(|it| it.count).sum::<u64>().to_string(),
            amount_cell(
                bill,
                savings.iter().map(|it| it.monthly_saving).sum(),
                currency,
            ),
            first_of(2, names),
        ]);
    }
    table
}

fn commitment_table(bill: &Bill, totals: &[CommitmentTotal]) -> Table {
    let mut columns = vec![Column::text("COMMITMENT")];
    columns.extend(["TO BUY/H", "UPFRONT", "MONTHLY", "SAVING"].map(Column::number));
    if totals.iter().any(|total| total.uncovered > 0) {
        columns.push(Column::number("UNCOVERED").optional(1));
    }
    let mut table = Table::new(columns);
    for total in totals {
        let today = total_in(bill, &total.currency).unwrap_or_default();
        table.row([
            total.commitment.clone(),
            hourly(total.hourly_commitment),
            amount(total.upfront),
            amount_cell(bill, total.monthly, &total.currency),
            or_unknown(share(bill, today - total.monthly, &total.currency)),
            total.uncovered.to_string(),
        ]);
    }
    table
}
