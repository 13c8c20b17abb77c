//! One type across regions: the zones that offer it, and its price as a bar.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use crate::catalog::{ListedPrice, RegionData, ZoneData};
use crate::error::Result;
use crate::inspect::profile::Profile;
use crate::model::words::some_of;
use crate::model::{Currency, Money};
use crate::output::charts::bar;
use crate::output::numbers::{dated, hourly, or_unknown};
use crate::output::page::Page;
use crate::output::style::GREEN;
use crate::output::table::{Cell, Column, Table};

const LONGEST_BAR: usize = 40;
const SHORTEST_BAR: usize = 4;

struct RegionRow<'a> {
    region: &'a RegionData,
    offered: Vec<&'a str>,
    on_demand: Option<&'a ListedPrice>,
    spot: Option<&'a ListedPrice>,
}

impl RegionRow<'_> {
    fn currency(&self) -> Option<Currency> {
        self.on_demand.or(self.spot).map(|price| price.currency)
    }

    /// Dollars, then other currencies, then no price; and within each the cheapest first.
    fn order(&self) -> impl Ord + use<> {
        let currency = self.currency();
        let amount = self.on_demand.map(|price| Money::at_most(price.price));
        let group = (currency.is_none(), currency != Some(Currency::USD));
        (group, currency, amount.is_none(), amount)
    }

    /// The stem of the region's zone ids, and a mark under each of `numbers`.
    fn grid(&self, numbers: &[&str]) -> (Cell, Cell) {
        let Some((stem, _)) = self.region.zones.iter().find_map(id_parts) else {
            return ("?".into(), Cell::default());
        };
        let padded = |number: &&str| format!("{:1$}", self.mark(number), number.len());
        let marks = numbers.iter().map(padded).join(" ");
        (format!("{stem}-az").into(), marks.into())
    }

    fn mark(&self, number: &str) -> &'static str {
        let has_number = |zone: &&ZoneData| id_parts(zone).is_some_and(|(_, own)| own == number);
        match self.region.zones.iter().find(has_number) {
            None => " ",
            Some(zone) if self.offered.contains(&zone.code.as_str()) => "●",
            Some(zone) if zone.offered_at.is_some() => "·",
            Some(_) => "?",
        }
    }
}

/// `use1` and `2` for `use1-az2`; `None` for a zone that has no place in the grid.
fn id_parts(zone: &ZoneData) -> Option<(&str, &str)> {
    zone.code.rsplit_once("-az").filter(|_| zone.is_ordinary())
}

pub fn write(page: &mut Page, profile: &Profile, regions: &[Arc<RegionData>]) -> Result<()> {
    let lines = regions.iter().map(|region| RegionRow {
        region,
        offered: profile.zones_in(&region.code),
        on_demand: profile.on_demand_or_host_in(&region.code),
        spot: profile.spot_in(&region.code),
    });
    let (mut lines, absent): (Vec<RegionRow>, Vec<RegionRow>) =
        lines.partition(|line| !line.offered.is_empty() || line.currency().is_some());
    lines.sort_by_key(RegionRow::order);

    let (mut numbers, mut outlying) = (BTreeSet::new(), Vec::new());
    for zone in lines.iter().flat_map(|line| &line.region.zones) {
        if let Some((_, number)) = id_parts(zone) {
            numbers.insert(number);
        } else if profile.is_offered_in(zone) {
            outlying.push(zone.code.as_str());
        }
    }
    let numbers = Vec::from_iter(numbers);

    // One table, and so one scale, for each currency.
    for group in lines.chunk_by(|a, b| a.currency() == b.currency()) {
        page.heading(&title(group, profile))?;
        page.table(&table(group, &numbers, page.style.width))?;
    }

    let mut footer = Vec::new();
    if !numbers.is_empty() {
        footer.push("● offered, · not offered, ? unknown.".to_string());
    }
    if !outlying.is_empty() {
        footer.push(format!("Also offered in {}.", outlying.join(", ")));
    }
    if !absent.is_empty() {
        let regions = some_of(absent.iter().map(|line| &line.region.code));
        footer.push(format!("No offering or price in {regions}."));
    }
    if footer.is_empty() {
        return Ok(());
    }
    page.paragraph(&footer.join(" "))
}

fn title(group: &[RegionRow], profile: &Profile) -> String {
    let subject = if profile.is_priced_by_host() {
        "Dedicated Host"
    } else {
        profile.os.price_list_name()
    };
    let Some(currency) = group.first().and_then(RegionRow::currency) else {
        return format!("Offered, with no {subject} price");
    };
    let prices = group.iter().flat_map(|line| [line.on_demand, line.spot]);
    let dated = dated(prices.flatten().filter_map(ListedPrice::day));
    format!("{subject} prices in {currency} an hour{dated}")
}

fn table(group: &[RegionRow], numbers: &[&str], page_width: usize) -> Table {
    let mut table = Table::new([Column::text("REGION")]);
    group.iter().for_each(|line| table.row([&line.region.code]));
    if !numbers.is_empty() {
        let (stems, marks): (Vec<_>, Vec<_>) = group.iter().map(|it| it.grid(numbers)).unzip();
        table.add_column(Column::text("ZONE"), stems);
        table.add_column(Column::text(numbers.join(" ")), marks);
    }
    let spot = Vec::from_iter(group.iter().map(|line| line.spot));
    let on_demand = Vec::from_iter(group.iter().map(|line| line.on_demand));
    for (title, prices) in [("SPOT", &spot), ("ON-DEMAND", &on_demand)] {
        if prices.iter().any(Option::is_some) {
            let amounts = prices.iter().map(|it| it.map(|it| hourly(it.price)));
            table.add_column(
                Column::number(title),
                amounts.map(|it| or_unknown(it).into()),
            );
        }
    }
    let highest = on_demand
        .iter()
        .flatten()
        .map(|it| it.price)
        .reduce(f64::max);
    let room = table.room_left(page_width).min(LONGEST_BAR);
    if let Some(highest) = highest
        && room >= SHORTEST_BAR
    {
        let as_bar = |price: &ListedPrice| Cell::styled(bar(price.price / highest, room), GREEN);
        let bars = group.iter().map(|line| line.on_demand.map(as_bar));
        table.add_column(Column::text(""), bars.map(Option::unwrap_or_default));
    }
    table
}
