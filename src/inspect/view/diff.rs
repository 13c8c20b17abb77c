//! The view of `diff`.

use std::collections::BTreeMap;
use std::io::Write;

use itertools::{Itertools, chain};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::catalog::{ListedPrice, Offering, PriceKind};
use crate::error::Result;
use crate::inspect::diff::{Diff, PriceChanges, PriceMove};
use crate::model::note::Note;
use crate::model::words::{count, some_of};
use crate::model::{Capacity, Os};
use crate::output::charts::change_cell;
use crate::output::numbers::hourly;
use crate::output::rows::write_csv;
use crate::output::{Cell, Column, Page, Table, View, json_line};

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

/// These follow the others only if a commitment, a dedicated price, a host or another
/// product differs, so that a
/// script which counts columns works until such prices are loaded.
const MORE_CSV_COLUMNS: &[&str] = &[
    "family",
    "tenancy",
    "commitment",
    "old_upfront",
    "old_hourly",
    "new_upfront",
    "new_hourly",
];

/// These come last, and only if another product's price differs.
const PRODUCT_CSV_COLUMNS: &[&str] = &["product", "detail", "unit", "above"];

pub struct DiffView {
    pub diff: Diff,
    /// How many entries of each list a page shows.
    pub limit: usize,
}

impl View for DiffView {
    fn page(&self, page: &mut Page) -> Result<()> {
        let diff = &self.diff;
        let mut title = format!("From {} to {}", diff.old, diff.new);
        if !diff.regions.is_empty() {
            title += &format!(", in {}", some_of(&diff.regions));
        }
        page.heading(&title)?;
        if diff.is_empty() {
            return page.paragraph("No differences.");
        }
        page.facts(totals(diff))?;
        self.write_moves(page, "Largest price moves", &diff.prices.moved)?;
        self.write_list(page, "Types added", by_family(&diff.types_added))?;
        self.write_list(page, "Types retired", by_family(&diff.types_retired))?;
        self.write_list(page, "Prices added", by_region(&diff.prices.added))?;
        self.write_list(page, "Prices removed", by_region(&diff.prices.removed))?;
        self.write_list(page, "Offerings gained", by_zone(&diff.offerings_gained))?;
        self.write_list(page, "Offerings lost", by_zone(&diff.offerings_lost))?;
        for (kind, changes) in other_kinds(diff) {
            let title = |change| format!("{} {change}", label(kind));
            self.write_moves(page, &title("moved"), &changes.moved)?;
            self.write_list(page, &title("added"), by_region(&changes.added))?;
            self.write_list(page, &title("removed"), by_region(&changes.removed))?;
        }
        Ok(())
    }

    fn json(&self, out: &mut impl Write) -> Result<()> {
        json_line(out, &self.diff)
    }

    fn csv(&self, out: &mut impl Write) -> Result<()> {
        let diff = &self.diff;
        let mut columns = CSV_COLUMNS.to_vec();
        if other_kinds(diff).next().is_some() {
            columns.extend(MORE_CSV_COLUMNS);
        }
        if !diff.other_prices.is_empty() {
            columns.extend(PRODUCT_CSV_COLUMNS);
        }
        let of_type = |change, name| json!({"change": change, "instance_type": name});
        let added = diff.types_added.iter().map(|it| of_type("type-added", it));
        let retired = diff.types_retired.iter();
        let retired = retired.map(|it| of_type("type-retired", it));
        let gained = csv_rows("offering-gained".into(), &diff.offerings_gained);
        let lost = csv_rows("offering-lost".into(), &diff.offerings_lost);
        let shared = price_rows((PriceKind::Shared, &diff.prices));
        let others = other_kinds(diff).flat_map(price_rows);
        let rows = chain!(added, retired, shared, gained, lost, others);
        write_csv(out, &columns, rows)
    }

    fn note_details(&self) -> &[Note] {
        &self.diff.note_details
    }
}

impl DiffView {
    fn write_moves(&self, page: &mut Page, title: &str, moves: &[PriceMove]) -> Result<()> {
        if moves.is_empty() {
            return Ok(());
        }
        let shown = &moves[..moves.len().min(self.limit)];
        if shown.len() < moves.len() {
            page.heading(&format!("{title}: {} of {}", shown.len(), moves.len()))?;
        } else {
            page.heading(title)?;
        }
        page.table(&table(shown))
    }

    fn write_list(&self, page: &mut Page, title: &str, mut items: Vec<ListItem>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        items.sort_by_key(|item| std::cmp::Reverse(item.differences));
        let (shown, rest) = items.split_at(self.limit.min(items.len()));
        let mut text = shown.iter().map(|item| &item.text).join(", ");
        let more: usize = rest.iter().map(|item| item.differences).sum();
        if more > 0 {
            text += &format!(" and {more} more");
        }
        page.heading(title)?;
        page.paragraph(&text)
    }
}

/// Commitments, dedicated prices, hosts and other products, as far as any of them differ.
fn other_kinds(diff: &Diff) -> impl Iterator<Item = (PriceKind, &PriceChanges)> {
    let kinds = diff.by_kind().into_iter();
    kinds.filter(|(kind, changes)| *kind != PriceKind::Shared && !changes.is_empty())
}

fn label(kind: PriceKind) -> &'static str {
    match kind {
        PriceKind::Shared => "Prices",
        PriceKind::Commitment => "Commitments",
        PriceKind::Dedicated => "Dedicated prices",
        PriceKind::Host => "Host prices",
        PriceKind::Other => "Other prices",
    }
}

fn totals(diff: &Diff) -> Vec<(&'static str, String)> {
    let of_prices = |changes: &PriceChanges, directions: &str| {
        let (added, removed) = (changes.added.len(), changes.removed.len());
        let moved = changes.moved.len();
        format!("{moved} moved{directions}, {added} added, {removed} removed")
    };
    let moved = diff.prices.moved.len();
    let (up, down) = diff.prices.ups_and_downs();
    let directions = match moved - up - down {
        _ if moved == 0 => String::new(),
        0 => format!(" ({up} up, {down} down)"),
        others => format!(" ({up} up, {down} down, {others} to another currency)"),
    };
    let (added, retired) = (diff.types_added.len(), diff.types_retired.len());
    let (gained, lost) = (diff.offerings_gained.len(), diff.offerings_lost.len());
    let mut totals = vec![
        ("Types", format!("{added} added, {retired} retired")),
        ("Prices", of_prices(&diff.prices, &directions)),
        ("Offerings", format!("{gained} gained, {lost} lost")),
    ];
    totals.extend(other_kinds(diff).map(|(kind, changes)| (label(kind), of_prices(changes, ""))));
    totals
}

/// What sets a price apart from the others of its type. Linux and shared tenancy go without saying.
fn offer(PriceMove { old, new, .. }: &PriceMove) -> String {
    let tier = new.above.filter(|above| *above > 0);
    let tier = tier.map(|above| format!("above {above}"));
    let of_product = [&new.detail, &new.unit, &tier].into_iter().flatten();
    let mut words = Vec::from_iter(of_product.map(String::as_str));
    if let Some(os) = new.os.filter(|os| *os != Os::Linux) {
        words.push(os.as_str());
    }
    if let Some(capacity) = new.capacity_type
        && (words.is_empty() || capacity == Capacity::Spot)
    {
        words.push(capacity.as_str());
    }
    if !new.is_shared() {
        words.push(&new.tenancy);
    }
    words.extend(new.commitment.as_deref());
    let mut text = words.join(" ");
    if let (Some(old), Some(new)) = (old.upfront, new.upfront)
        && old != new
    {
        text += &format!(", upfront {old:.2} to {new:.2}");
    }
    text
}

fn table(moves: &[PriceMove]) -> Table {
    let sides = moves.iter().flat_map(|it| [&it.old, &it.new]);
    // The headings name the currency, if there is only one.
    let currency = sides.map(|it| it.currency).all_equal_value().ok();
    let unit = String::from_iter(currency.map(|it| format!(" {it}")));
    let amount = |side: &ListedPrice| match currency {
        Some(_) => hourly(side.price),
        None => format!("{} {}", hourly(side.price), side.currency),
    };
    let plain = Capacity::OnDemand.as_str();
    let names_offers = moves.iter().any(|it| offer(it) != plain);
    // A volume is priced by the month, so the headings of other products name no period.
    let is_of_products = moves.iter().any(|it| it.new.kind() == PriceKind::Other);
    let (what, period) = if is_of_products {
        ("PRODUCT", "")
    } else {
        ("TYPE", "/H")
    };
    let mut columns = vec![Column::text(what), Column::text("WHERE")];
    if names_offers {
        columns.push(Column::prose("OFFER"));
    }
    let figures = [
        format!("OLD{unit}{period}"),
        format!("NEW{unit}{period}"),
        "CHANGE".into(),
    ];
    columns.extend(figures.map(Column::number));
    let mut table = Table::new(columns);
    for change @ PriceMove { old, new, .. } in moves {
        let mut cells: Vec<Cell> = vec![new.name().into(), new.place().into()];
        if names_offers {
            cells.push(offer(change).into());
        }
        cells.extend([amount(old).into(), amount(new).into()]);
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

/// Up to two sizes of a family are named, and more are counted.
fn by_family(names: &[String]) -> Vec<ListItem> {
    let word = |family: &str, names: &[&String]| match names.len() {
        ..=2 => some_of(names),
        sizes => format!("{family} ({})", count(sizes, "size")),
    };
    grouped(names, |name| name.split('.').next().unwrap_or(name), word)
}

fn by_region(prices: &[ListedPrice]) -> Vec<ListItem> {
    let word = |region: &str, prices: &[&ListedPrice]| format!("{region} ({})", prices.len());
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

/// One row for each item, with this in its column `change`.
fn csv_rows(change: String, items: &[impl Serialize]) -> impl Iterator<Item = Json> {
    items.iter().map(move |item| {
        let mut row = json!(item);
        row["change"] = change.as_str().into();
        row
    })
}

fn price_rows((kind, changes): (PriceKind, &PriceChanges)) -> impl Iterator<Item = Json> {
    let noun = match kind {
        PriceKind::Shared => "price",
        PriceKind::Commitment => "commitment",
        PriceKind::Dedicated => "dedicated",
        PriceKind::Host => "host",
        PriceKind::Other => "other",
    };
    let moved = csv_rows(format!("{noun}-moved"), &changes.moved);
    let added = csv_rows(format!("{noun}-added"), &changes.added).map(|row| on_side("new", row));
    let removed = csv_rows(format!("{noun}-removed"), &changes.removed);
    chain!(moved, added, removed.map(|row| on_side("old", row)))
}

fn on_side(side: &str, mut row: Json) -> Json {
    for key in ["upfront", "hourly", "price", "currency"] {
        row[format!("{side}_{key}")] = row[key].take();
    }
    row
}
