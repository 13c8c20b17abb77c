//! The view of `diff`.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::{Value as Json, json};

use crate::catalog::{ListedRate, Offering, PoolPrice};
use crate::error::{Result, Spelling};
use crate::inspect::diff::{Differences, PriceChange, Summary};
use crate::inspect::rate_diff::RateChanges;
use crate::inspect::view::rate_diff;
use crate::inspect::view::remarks::worded;
use crate::model::words::{count, some_of};
use crate::model::{Capacity, Market, Os};
use crate::output::charts::change_cell;
use crate::output::escape::json_line;
use crate::output::numbers::PriceColumn;
use crate::output::page::Page;
use crate::output::report::View;
use crate::output::rows::write_csv;
use crate::output::table::{Cell, Column, Table};

const CSV_COLUMNS: &[&str] = &[
    "change",
    "instance_type",
    "region",
    "zone_id",
    "os",
    "capacity_type",
    "old_price",
    "old_currency",
    "new_price",
    "new_currency",
    "change_percent",
];

pub struct DiffView {
    pub found: Differences,
    /// How many entries of each list a page shows; `None` is all.
    pub limit: Option<usize>,
}

impl View for DiffView {
    fn page(&self, page: &mut Page) -> Result<()> {
        let found = &self.found;
        let mut title = format!("From {} to {}", found.old, found.new);
        if !found.regions.is_empty() {
            title += &format!(", in {}", some_of(&found.regions));
        }
        page.heading(&title)?;
        if found.summary == Summary::default() {
            return page.paragraph("No differences.");
        }
        let mut facts = totals(&found.summary).to_vec();
        for (kind, changes) in found.rates.changed() {
            facts.push((rate_diff::label(kind), rate_diff::totals(changes)));
        }
        page.facts(facts)?;
        let limit = self.limit.unwrap_or(usize::MAX);
        write_moves(page, &found.prices_moved, limit)?;
        for (title, entries) in [
            ("Types added", by_family(&found.types_added)),
            ("Types retired", by_family(&found.types_retired)),
            ("Prices added", by_region(&found.prices_added)),
            ("Prices removed", by_region(&found.prices_removed)),
            ("Offerings gained", by_zone(&found.offerings_gained)),
            ("Offerings lost", by_zone(&found.offerings_lost)),
        ] {
            write_list(page, title, entries, limit)?;
        }
        for (kind, changes) in found.rates.changed() {
            write_rates(page, rate_diff::label(kind), changes, limit)?;
        }
        Ok(())
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        json_line(out, &self.found)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        let rates = &self.found.rates;
        let mut columns = CSV_COLUMNS.to_vec();
        // A script that counts the columns goes on working until such prices are loaded.
        if rates.changed().next().is_some() {
            columns.extend(rate_diff::CSV_COLUMNS);
        }
        let of_rates = rates
            .changed()
            .flat_map(|(kind, changes)| rate_diff::csv_records(kind, changes));
        write_csv(
            out,
            &columns,
            csv_records(&self.found).into_iter().chain(of_rates),
        )
    }

    fn notes(&self, spelling: Spelling) -> Vec<String> {
        worded(self.found.remark().as_slice(), spelling)
    }
}

fn totals(counts: &Summary) -> [(&'static str, String); 3] {
    let moved = counts.prices_moved;
    let (up, down) = (counts.prices_up, counts.prices_down);
    let directions = match moved - up - down {
        _ if moved == 0 => String::new(),
        0 => format!(" ({up} up, {down} down)"),
        others => format!(" ({up} up, {down} down, {others} to another currency)"),
    };
    let types = format!(
        "{} added, {} retired",
        counts.types_added, counts.types_retired
    );
    let prices = format!(
        "{moved} moved{directions}, {} added, {} removed",
        counts.prices_added, counts.prices_removed
    );
    let offerings = format!(
        "{} gained, {} lost",
        counts.offerings_gained, counts.offerings_lost
    );
    [
        ("Types", types),
        ("Prices", prices),
        ("Offerings", offerings),
    ]
}

fn write_moves(page: &mut Page, changes: &[PriceChange], limit: usize) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let mut title = "Largest price moves".to_string();
    if limit < changes.len() {
        title += &format!(": {limit} of {}", changes.len());
    }
    page.heading(&title)?;
    page.table(&moves(&changes[..changes.len().min(limit)]))
}

fn write_rates(page: &mut Page, label: &str, changes: &RateChanges, limit: usize) -> Result<()> {
    let moved = &changes.moved;
    if !moved.is_empty() {
        let mut title = format!("{label} moved");
        if limit < moved.len() {
            title += &format!(": {limit} of {}", moved.len());
        }
        page.heading(&title)?;
        page.table(&rate_diff::moves(&moved[..moved.len().min(limit)]))?;
    }
    let word = |region: &str, rates: &[&ListedRate]| format!("{region} ({})", rates.len());
    for (verb, rates) in [("added", &changes.added), ("removed", &changes.removed)] {
        let entries = grouped(rates, |rate| &rate.subject.region, word);
        write_list(page, &format!("{label} {verb}"), entries, limit)?;
    }
    Ok(())
}

fn market_name(market: Market) -> String {
    match (market.os, market.capacity()) {
        (Os::Linux, capacity) => capacity.to_string(),
        (os, Capacity::OnDemand) => os.to_string(),
        (os, capacity) => format!("{os} {capacity}"),
    }
}

fn moves(changes: &[PriceChange]) -> Table {
    let old = changes.iter().map(|it| (it.old_price, it.old_currency));
    let new = changes.iter().map(|it| (it.new_price, it.new_currency));
    let amounts = PriceColumn::of(old.chain(new));
    let names_markets = changes
        .iter()
        .any(|change| change.market() != Market::default());
    let mut columns = vec![Column::text("TYPE"), Column::text("WHERE")];
    columns.extend(names_markets.then(|| Column::prose("OFFER")));
    columns.push(Column::number(amounts.heading("OLD")));
    columns.push(Column::number(amounts.heading("NEW")));
    columns.push(Column::number("CHANGE"));
    let mut table = Table::new(columns);
    for change in changes {
        let place = change.zone_id.as_ref().unwrap_or(&change.region);
        let mut cells: Vec<Cell> = vec![(&change.instance_type).into(), place.into()];
        cells.extend(names_markets.then(|| market_name(change.market()).into()));
        cells.push(amounts.cell(change.old_price, change.old_currency).into());
        cells.push(amounts.cell(change.new_price, change.new_currency).into());
        cells.push(change_cell(change.change_percent));
        table.row(cells);
    }
    table
}

/// An item of a list, which may stand for several differences.
struct ListItem {
    differences: usize,
    text: String,
}

fn write_list(
    page: &mut Page,
    title: &str,
    mut entries: Vec<ListItem>,
    limit: usize,
) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.differences));
    let (shown, rest) = entries.split_at(limit.min(entries.len()));
    let mut text = Vec::from_iter(shown.iter().map(|entry| entry.text.as_str())).join(", ");
    let more: usize = rest.iter().map(|entry| entry.differences).sum();
    if more > 0 {
        text += &format!(" and {more} more");
    }
    page.heading(title)?;
    page.paragraph(&text)
}

/// One entry for the items that share a key.
fn grouped<T>(
    items: &[T],
    key: impl Fn(&T) -> &str,
    word: impl Fn(&str, &[&T]) -> String,
) -> Vec<ListItem> {
    let mut groups = BTreeMap::<&str, Vec<&T>>::new();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    let entry = |(key, group): (&str, Vec<&T>)| ListItem {
        differences: group.len(),
        text: word(key, &group),
    };
    groups.into_iter().map(entry).collect()
}

/// A few sizes by name; more as their family.
fn by_family(names: &[String]) -> Vec<ListItem> {
    let word = |family: &str, names: &[&String]| match names.len() {
        ..=2 => some_of(names),
        sizes => format!("{family} ({})", count(sizes, "size")),
    };
    grouped(names, |name| name.split('.').next().unwrap_or(name), word)
}

fn by_region(prices: &[PoolPrice]) -> Vec<ListItem> {
    let word = |region: &str, prices: &[&PoolPrice]| format!("{region} ({})", prices.len());
    grouped(prices, |price| &price.region, word)
}

fn by_zone(offerings: &[Offering]) -> Vec<ListItem> {
    let word = |zone: &str, offerings: &[&Offering]| {
        let types = match offerings.len() {
            ..=2 => some_of(offerings.iter().map(|found| &found.instance_type)),
            types => count(types, "type"),
        };
        format!("{zone} ({types})")
    };
    grouped(offerings, |offering| &offering.zone_id, word)
}

fn csv_records(found: &Differences) -> Vec<Json> {
    let mut records = Vec::new();
    let mut add = |change: &str, mut record: Json| {
        record["change"] = change.into();
        records.push(record);
    };
    for name in &found.types_added {
        add("type-added", json!({"instance_type": name}));
    }
    for name in &found.types_retired {
        add("type-retired", json!({"instance_type": name}));
    }
    for change in &found.prices_moved {
        add("price-moved", json!(change));
    }
    for price in &found.prices_added {
        add("price-added", on_side("new", price));
    }
    for price in &found.prices_removed {
        add("price-removed", on_side("old", price));
    }
    for offering in &found.offerings_gained {
        add("offering-gained", json!(offering));
    }
    for offering in &found.offerings_lost {
        add("offering-lost", json!(offering));
    }
    records
}

fn on_side(side: &str, price: &PoolPrice) -> Json {
    let mut record = json!(price);
    record[format!("{side}_price")] = record["price"].take();
    record[format!("{side}_currency")] = record["currency"].take();
    record
}
