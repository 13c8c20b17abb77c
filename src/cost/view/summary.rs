//! The line above a bill, and the sums below it.

use std::collections::{BTreeMap, BTreeSet};

use crate::cost::{Bill, Check, Comparison, Limit, Line, Outcome, Total};
use crate::model::words::count;
use crate::model::{Currency, Expense, Tenancy};
use crate::output::numbers::{cents, hourly, span};

/// A difference to the cent, with its sign.
pub fn signed_cents(amount: Expense) -> String {
    let plus = if amount.cents() > 0 { "+" } else { "" };
    format!("{plus}{}", cents(amount))
}

pub fn machines(number: u64) -> String {
    count(number, "machine")
}

/// What hourly sums come to in a month, such as `12.00 CNY and 3.50 USD`.
pub fn monthly_sums(hourly: &BTreeMap<Currency, Expense>) -> String {
    let sum = |(currency, hourly): (_, &Expense)| format!("{} {currency}", cents(hourly.monthly()));
    Vec::from_iter(hourly.iter().map(sum)).join(" and ")
}

/// What all the lines share, and the date of their prices.
pub fn title(bill: &Bill) -> String {
    let shared = |value: fn(&Line) -> Option<String>| {
        let mut values = BTreeSet::from_iter(bill.lines.iter().filter_map(value));
        values.pop_first().filter(|_| values.is_empty())
    };
    let regions = BTreeSet::from_iter(bill.lines.iter().map(|line| &line.item.region));
    let place = match regions.len() {
        ..=1 => regions
            .first()
            .map_or(&bill.default_region, |it| it)
            .clone(),
        several => count(several, "region"),
    };
    let days = bill.lines.iter().filter_map(Line::priced);
    let days = BTreeSet::from_iter(days.map(|price| price.as_of));
    let days = BTreeSet::from_iter(days.into_iter().filter_map(|moment| moment.date()));
    let parts = [
        Some(place),
        shared(|line| Some(line.item.os.to_string())),
        shared(|line| Some(line.item.tenancy.to_string()))
            .filter(|tenancy| tenancy != Tenancy::Shared.as_str()),
        shared(|line| Some(line.item.capacity?.to_string())),
        shared(|line| Some(line.priced()?.commitment?.to_string())),
        bill.total.currency().map(|currency| currency.to_string()),
        span(&days).map(|days| format!("prices of {days}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub fn facts(bill: &Bill) -> Vec<(&'static str, String)> {
    let total = &bill.total;
    let mut facts = Vec::new();
    let at_least = if total.is_complete() { "" } else { "at least " };
    for (currency, sum) in &total.hourly {
        let (month, hour) = (cents(sum.monthly()), hourly(sum.to_f64()));
        let amounts = format!("{at_least}{month} {currency} a month, {hour} an hour");
        facts.push(("Total", amounts));
    }
    if total.hourly.is_empty() {
        let amount = match total.is_complete() {
            true => format!("0.00 {} a month", bill.usual_currency),
            false => format!(
                "at least 0.00 {} a month: nothing has a price",
                bill.usual_currency
            ),
        };
        facts.push(("Total", amount));
    }
    facts.extend(paid_at_once(bill).map(|sum| ("Upfront", sum)));
    facts.push(("Covers", coverage(total)));
    if total.lacks_pods {
        let lack = "the pods of some objects, which a note names";
        facts.push(("Lacks", lack.into()));
    }
    if let Some(comparison) = &bill.comparison {
        facts.extend(comparison_facts(comparison, total));
    }
    facts.extend(bill.checks.iter().map(check));
    facts
}

fn paid_at_once(bill: &Bill) -> Option<String> {
    let currency = bill.total.currency()?;
    let upfront = |line: &Line| Some(Expense::of(line.priced()?.upfront?, line.count?));
    let sum: Expense = bill.lines.iter().filter_map(upfront).sum();
    let text = format!(
        "{} {currency}, which the total spreads over the term",
        cents(sum)
    );
    (sum > Expense::ZERO).then_some(text)
}

fn coverage(total: &Total) -> String {
    let all = machines(total.machines);
    match total.unpriced {
        0 => format!("{all}, compute only: no disks, traffic or taxes"),
        unpriced => {
            let priced = total.machines.saturating_sub(unpriced);
            format!("{priced} of {all}, compute only: no disks, traffic or taxes")
        }
    }
}

fn comparison_facts(comparison: &Comparison, total: &Total) -> Vec<(&'static str, String)> {
    let before = &comparison.before;
    let amount = match (before.hourly.is_empty(), before.is_complete()) {
        (true, true) => "nothing".into(),
        (true, false) => "unknown".into(),
        (false, true) => format!("{} a month", monthly_sums(&before.hourly)),
        (false, false) => format!("at least {} a month", monthly_sums(&before.hourly)),
    };
    let mut facts = vec![("Before", amount)];
    let Some(increase) = comparison.increase else {
        return facts;
    };
    let change = signed_cents(increase.monthly());
    let earlier = before.in_one_currency().unwrap_or_default();
    let change = match (before.is_complete(), total.is_complete()) {
        _ if comparison.changes.is_empty() => "none".into(),
        _ if before.hourly.is_empty() && total.hourly.is_empty() => "unknown".into(),
        (true, true) if earlier == Expense::ZERO => format!("{change} a month"),
        (true, true) => {
            let percent = 100.0 * increase.to_f64() / earlier.to_f64();
            format!("{change} a month ({percent:+.1}%)")
        }
        _ => format!("{change} a month, among the machines that have a price"),
    };
    facts.push(("Change", change));
    facts
}

fn check(Check { limit, outcome }: &Check) -> (&'static str, String) {
    let label = match limit {
        Limit::Budget(_) => "Budget",
        Limit::Increase(_) => "Allowed rise",
    };
    let verdict = match outcome {
        Outcome::Within => "met".into(),
        Outcome::Over(excess) => format!("exceeded by {}", excess_in_cents(*excess)),
        Outcome::Unknown => "not met, since the total is incomplete".into(),
    };
    (
        label,
        format!("{} a month: {verdict}", cents(limit.amount())),
    )
}

pub fn excess_in_cents(excess: Expense) -> String {
    match excess.cents() {
        0 => "under 0.01".into(),
        _ => cents(excess),
    }
}
