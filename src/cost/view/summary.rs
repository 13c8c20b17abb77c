//! The line above a bill, and the sums below it.

use std::collections::BTreeSet;

use crate::cost::notes::excess;
use crate::cost::{Bill, BillLine, BillTotal, Comparison, LimitCheck, LimitKind};
use crate::input::cluster::PLANNED_NODE;
use crate::model::Tenancy;
use crate::model::words::{count, some_of};
use crate::output::numbers::{amount, hourly, span};

type Fact = (&'static str, String);

/// A difference to the cent, with its sign.
pub fn signed(difference: f64) -> String {
    let plus = if difference >= 0.005 { "+" } else { "" };
    format!("{plus}{}", amount(difference))
}

/// A monthly amount in a table, with its currency where the bill has several.
pub fn amount_cell(bill: &Bill, monthly: f64, currency: &str) -> String {
    if bill.totals.is_empty() {
        return amount(monthly);
    }
    format!("{} {currency}", amount(monthly))
}

/// `None` where both ends are the same.
pub fn range(low: Option<f64>, high: Option<f64>) -> Option<String> {
    (low != high).then_some(format!("{} to {}", amount(low?), amount(high?)))
}

/// What all the lines share, and the dates of the prices.
pub fn title(bill: &Bill) -> String {
    let values = |value: fn(&BillLine) -> Option<&String>| {
        BTreeSet::from_iter(bill.lines.iter().filter_map(value))
    };
    let shared = |value| {
        let values = values(value);
        values
            .first()
            .filter(|_| values.len() == 1)
            .map(|it| it.to_string())
    };
    let mut regions = values(|line| Some(&line.region));
    regions.extend(bill.charges.iter().map(|charge| &charge.region));
    let place = match regions.len() {
        ..=1 => regions
            .first()
            .copied()
            .unwrap_or(&bill.default_region)
            .clone(),
        several => count(several, "region"),
    };
    let mut days = values(|line| line.price_as_of.as_ref());
    days.extend(bill.charges.iter().filter_map(|it| it.price_as_of.as_ref()));
    let commitments = bill.commitments.iter().flatten();
    days.extend(commitments.filter_map(|it| it.price_as_of.as_ref()));
    let parts = [
        Some(place),
        shared(|line| Some(&line.os)),
        shared(|line| Some(&line.tenancy)).filter(|it| it != Tenancy::Shared.as_str()),
        shared(|line| line.commitment.as_ref().or(line.capacity_type.as_ref())),
        bill.total
            .currency
            .clone()
            .filter(|_| has_prices(&bill.total)),
        span(&days).map(|days| format!("prices of {days}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub fn facts(bill: &Bill) -> Vec<Fact> {
    let mut facts = Vec::new();
    for total in bill.totals.iter().chain([&bill.total]) {
        facts.extend(sums(total).unwrap_or_default());
    }
    facts.extend(maximum(bill).map(|text| ("At most", text)));
    facts.extend(commitment(bill).unwrap_or_default());
    facts.push(("Covers", coverage(bill)));
    if bill.groups.iter().flatten().any(|group| group.pods > 0) {
        let rule = "by requests, with a vCPU as 9 GiB; (idle) is what no pod requests";
        facts.push(("Split", rule.into()));
    }
    let is_all_priced = bill.charges.iter().all(|charge| charge.monthly.is_some());
    if !bill.total.complete && bill.total.unpriced == 0 && is_all_priced {
        facts.push(("Lacks", "part of the input, which a note names".into()));
    }
    if !bill.not_covered.is_empty() {
        let names = bill.not_covered.iter().map(|resource| &resource.name);
        facts.push(("Not covered", some_of(names)));
    }
    if let Some(comparison) = &bill.comparison {
        facts.push(("Before", before(&comparison.before)));
        facts.extend(change(comparison, &bill.total).map(|change| ("Change", change)));
    }
    facts.extend(bill.limits.iter().map(|limit| verdict(limit, bill)));
    facts
}

pub fn has_prices(total: &BillTotal) -> bool {
    total.count > total.unpriced || total.monthly > Some(0.0)
}

pub fn is_nothing(total: &BillTotal) -> bool {
    total.count == 0 && !has_prices(total)
}

/// `None` where nothing can grow, now or before.
fn maximum(bill: &Bill) -> Option<String> {
    let can_grow = |total: &BillTotal| total.maximum_monthly != total.monthly;
    let before = bill.comparison.as_ref().map(|it| &it.before);
    if !can_grow(&bill.total) && !before.is_some_and(can_grow) {
        return None;
    }
    let figure = |total: &BillTotal| total.maximum_monthly.map_or("unknown".into(), amount);
    let mut text = format!(
        "{} a month, if all scales to its maximum",
        figure(&bill.total)
    );
    if let Some(before) = before.filter(|it| it.maximum_monthly != bill.total.maximum_monthly) {
        text += &format!("; before, {}", figure(before));
    }
    Some(text)
}

/// `None` for a total over several currencies.
fn sums(total: &BillTotal) -> Option<Vec<Fact>> {
    let at_least = if total.complete { "" } else { "at least " };
    let currency = total.currency.as_ref()?;
    let mut sum = format!("{at_least}{} {currency} a month", amount(total.monthly?));
    if has_prices(total) {
        sum += &format!(", {} an hour", hourly(total.hourly?));
    } else if !total.complete {
        sum += ": nothing has a price";
    }
    let mut facts = vec![("Total", sum)];
    if let Some(range) = range(total.monthly_low, total.monthly_high) {
        facts.push((
            "Range",
            format!("{range} a month, by the pools that AWS picks"),
        ));
    }
    Some(facts)
}

/// What must be bought for the lines that a commitment covers.
fn commitment(bill: &Bill) -> Option<Vec<Fact>> {
    let currency = bill.total.currency.as_ref()?;
    let plan = bill.lines.iter().find_map(|it| it.commitment.as_ref())?;
    let to_buy = bill.lines.iter().filter_map(|it| it.hourly_commitment);
    let to_buy = format!("{} {currency} an hour of {plan}", hourly(to_buy.sum()));
    let mut facts = vec![("To buy", to_buy)];
    let upfront = |line: &BillLine| Some(line.upfront? * line.count? as f64);
    let upfront: f64 = bill.lines.iter().filter_map(upfront).sum();
    if upfront > 0.0 {
        let upfront = amount(upfront);
        let text = format!("{upfront} {currency}, which the total spreads over the term");
        facts.push(("Upfront", text));
    }
    Some(facts)
}

fn coverage(bill: &Bill) -> String {
    let total = &bill.total;
    let is_planned = |line: &BillLine| line.kind == PLANNED_NODE;
    let are_planned = !bill.lines.is_empty() && bill.lines.iter().all(is_planned);
    let noun = if are_planned {
        "planned node"
    } else {
        "machine"
    };
    let mut machines = count(total.count, noun);
    if total.unpriced > 0 {
        machines = format!("{} of {machines}", total.count - total.unpriced);
    }
    if bill.compute_only {
        return format!("{machines}, compute only: no disks, traffic or taxes");
    }
    let priced = bill.charges.iter().filter(|it| it.monthly.is_some());
    let products = BTreeSet::from_iter(priced.map(|it| it.product.as_str()));
    let shows_volumes = bill.charges.iter().any(|it| it.product == "volume");
    let mut covered = Vec::from_iter((total.count > 0 || products.is_empty()).then_some(machines));
    for (product, words) in [
        ("volume", "volumes"),
        ("ipv4", "addresses"),
        ("eks-cluster", "cluster fees"),
        ("auto-mode", "Auto Mode's fee"),
        ("fargate", "Fargate"),
    ] {
        covered.extend(products.contains(product).then(|| words.into()));
    }
    let unseen = match bill.machines_without_disks {
        0 => String::new(),
        all if all == total.count && !shows_volumes => "; the input shows no disks".into(),
        some => format!(
            "; not the disks of {}, which the input lacks",
            count(some, "machine")
        ),
    };
    format!("{}{unseen}; no traffic or taxes", covered.join(", "))
}

fn before(total: &BillTotal) -> String {
    let at_least = if total.complete { "" } else { "at least " };
    match total.monthly.zip(total.currency.as_ref()) {
        None => "in several currencies".into(),
        Some((monthly, currency)) if has_prices(total) => {
            format!("{at_least}{} {currency} a month", amount(monthly))
        }
        Some(_) if total.complete => "nothing".into(),
        Some(_) => "unknown".into(),
    }
}

fn change(comparison: &Comparison, total: &BillTotal) -> Option<String> {
    let (before, increase) = (&comparison.before, comparison.monthly_increase?);
    let is_complete = before.complete && total.complete;
    let mut text = format!("{} a month", signed(increase));
    if comparison.changes.is_empty() {
        text = "none".into();
    } else if !has_prices(before) && !has_prices(total) {
        return Some("unknown".into());
    } else if let Some(earlier) = before.monthly.filter(|it| is_complete && *it > 0.0) {
        text += &format!(" ({:+.1}%)", 100.0 * increase / earlier);
    }
    if let Some(high) = comparison.monthly_increase_high.filter(|it| *it > increase) {
        text += &format!(", at most {}", signed(high));
    }
    if !is_complete {
        text += ", among what has a price";
    }
    Some(text)
}

fn verdict(check: &LimitCheck, bill: &Bill) -> Fact {
    let (label, has_range) = match (check.limit, &bill.comparison) {
        (LimitKind::MaxIncrease, Some(it)) => (
            "Allowed rise",
            it.monthly_increase != it.monthly_increase_high,
        ),
        _ => ("Budget", bill.total.monthly != bill.total.monthly_high),
    };
    let mut verdict = match check.excess.map(excess) {
        Some(by) if has_range => format!("exceeded by {by} at the top of the range"),
        Some(by) => format!("exceeded by {by}"),
        None if check.met => "met".into(),
        None => "not met, since the total is incomplete".into(),
    };
    if !check.not_covered.is_empty() {
        verdict += &format!(
            "; changed and not covered: {}",
            check.not_covered.join(", ")
        );
    }
    let percent = check
        .percent
        .map(|it| format!(" ({it}%)"))
        .unwrap_or_default();
    (
        label,
        format!("{} a month{percent}: {verdict}", amount(check.monthly)),
    )
}
