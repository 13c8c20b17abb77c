//! The headline and the charts of a bill in HTML.

use super::summary::has_prices;
use crate::cost::grouping::NONE;
use crate::cost::{Bill, BillLine, BillTotal, LimitKind};
use crate::error::Result;
use crate::model::words::count;
use crate::model::words::full_name;
use crate::output::Page;
use crate::output::html::{Bar, BarChart, Figure};
use crate::output::numbers::grouped;

pub fn write(page: &mut Page, bill: &Bill) -> Result<()> {
    let totals = Vec::from_iter(bill.totals.iter().chain([&bill.total]));
    let mut figures = Vec::from_iter(totals.iter().filter_map(|it| sums(it)).flatten());
    figures.extend(change(bill));
    figures.extend(saving(bill));
    figures.extend(verdict(bill));
    page.headline(&figures)?;
    for total in totals.into_iter().filter(|total| has_prices(total)) {
        if let Some((monthly, currency)) = total.monthly.zip(total.currency.as_deref()) {
            page.chart(&parts(bill, currency))?;
            let others = other_totals(bill, monthly, currency);
            if others.bars.len() > 1 {
                page.chart(&others)?;
            }
        }
    }
    Ok(())
}

/// `None` for a total over several currencies.
fn sums(total: &BillTotal) -> Option<Vec<Figure>> {
    let (monthly, currency) = total.monthly.zip(total.currency.as_ref())?;
    if !total.complete && !has_prices(total) {
        let unknown = Figure::new("Total", "unknown");
        return Some(vec![unknown.with_detail("nothing has a price")]);
    }
    let label = if total.complete { "Total" } else { "At least" };
    let [month, year] = Figure::monthly_and_yearly(label, monthly, currency);
    let mut machines = count(total.count, "machine");
    if total.unpriced > 0 {
        machines = format!("{} of {machines}", total.count - total.unpriced);
    }
    Some(vec![
        month.with_detail(format!("{:.4} an hour", total.hourly?)),
        year.with_detail(machines),
    ])
}

fn change(bill: &Bill) -> Option<Figure> {
    let comparison = bill.comparison.as_ref()?;
    if !has_prices(&comparison.before) && !has_prices(&bill.total) {
        return None;
    }
    let increase = comparison.monthly_increase?;
    let currency = bill.total.currency.as_ref()?;
    let plus = if increase >= 0.005 { "+" } else { "" };
    let mut figure = Figure::money("Change, a month", increase, currency);
    figure.value.insert_str(0, plus);
    figure.detail = format!("{plus}{} a year", grouped(12.0 * increase));
    if !(comparison.before.complete && bill.total.complete) {
        figure.detail += ", among what has a price";
    }
    if bill.not_covered.iter().any(|resource| resource.changed) {
        figure.detail += ", without other services";
    }
    Some(figure)
}

/// What the types that lose nothing save a month.
fn lossless_saving(bill: &Bill, currency: &str) -> Option<f64> {
    let lines = bill.lines.iter();
    let lines = lines.filter(|line| line.currency.as_deref() == Some(currency));
    let suggestions = lines.filter_map(|line| line.alternatives.as_ref()?.suggestion.as_ref());
    suggestions.map(|it| it.monthly_saving).reduce(|a, b| a + b)
}

fn saving(bill: &Bill) -> Option<Figure> {
    let currency = bill.total.currency.as_ref()?;
    let monthly = lossless_saving(bill, currency)?;
    let figure = Figure::money("Could save, a month", monthly, currency);
    Some(figure.with_detail(format!(
        "{} a year, on cheaper types",
        grouped(12.0 * monthly)
    )))
}

/// Of the first limit that is not met, if there is one.
fn verdict(bill: &Bill) -> Option<Figure> {
    let check = bill.limits.iter().min_by_key(|check| check.met)?;
    let label = match check.limit {
        LimitKind::Budget => "Budget",
        LimitKind::MaxIncrease => "Allowed rise",
    };
    let figure = Figure::new(label, if check.met { "met" } else { "not met" });
    Some(figure.with_detail(format!("{} a month", grouped(check.monthly))))
}

fn parts(bill: &Bill, currency: &str) -> BarChart {
    let amount = |monthly: Option<f64>, own: &Option<String>| {
        monthly.filter(|_| own.as_deref() == Some(currency))
    };
    let mut parts = Vec::new();
    // A group in several currencies has no amount, and its bar would be missing from the total.
    if let Some(groups) = bill.groups.as_ref().filter(|_| bill.totals.is_empty()) {
        for group in groups {
            let name = group.group.clone().unwrap_or(NONE.into());
            parts.extend(group.total.monthly.map(|monthly| (name, monthly)));
        }
    } else {
        for line in &bill.lines {
            parts.extend(amount(line.monthly, &line.currency).map(|it| (label(line), it)));
        }
        for charge in &bill.charges {
            let monthly = amount(charge.monthly, &charge.currency);
            parts.extend(monthly.map(|it| (charge.product_in_words().into(), it)));
        }
    }
    BarChart::of_parts(format!("Where it goes, {currency} a month"), parts)
}

fn label(line: &BillLine) -> String {
    let name = full_name(&line.namespace, &line.name);
    let name = name.or(line.instance_type.clone());
    name.unwrap_or(line.kind.clone())
}

/// The bill, beside what it was and what it could be.
fn other_totals(bill: &Bill, monthly: f64, currency: &str) -> BarChart {
    let mut bars = Vec::new();
    if let Some(before) = bill.comparison.as_ref().map(|it| &it.before)
        && before.currency.as_deref() == Some(currency)
        && has_prices(before)
    {
        let label = if before.complete {
            "Before"
        } else {
            "Before, at least"
        };
        bars.extend(before.monthly.map(|it| Bar::new(label, it).muted()));
    }
    bars.push(Bar::new("This bill", monthly));
    let mut add = |label: &str, amount| bars.push(Bar::new(label, amount).muted());
    if let Some(most) = bill.total.maximum_monthly.filter(|most| *most > monthly) {
        add("All scaled to its maximum", most);
    }
    if let Some(saving) = lossless_saving(bill, currency) {
        add("With cheaper types", monthly - saving);
    }
    // The table below also has the plans that are paid upfront.
    for total in bill.commitments.iter().flatten() {
        if total.currency == currency && total.upfront == 0.0 {
            add(&total.commitment, total.monthly);
        }
    }
    let title = format!("Compared, {currency} a month");
    BarChart { title, bars }
}
