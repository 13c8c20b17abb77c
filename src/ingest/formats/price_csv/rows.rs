//! From a price table's rows to sets of prices.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::amount::{DecimalMarks, is_blank, strip_period, strip_symbol};
use super::layout::{Heading, PriceHeading, PriceLayout};
use crate::error::{At, Result, bail, invalid};
use crate::ingest::notes::{PRICE_CURRENCY_ASSUMED, Skip};
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::io::delimited::{HeaderRow, read_rows};
use crate::io::text::Text;
use crate::limits::check_row_count;
use crate::model::clue::{Clue, check_quotes};
use crate::model::words::{fold, quoted};
use crate::model::{
    Capacity, Currency, ListPrice, Listed, Market, Moment, Money, Os, Place, Region, Tenancy,
    TypeName, ZoneKind, ZoneRef,
};

/// What a price is for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct PriceKey {
    region: Region,
    market: Market,
    name: TypeName,
    zone: Option<ZoneRef>,
}

/// A price whose number waits for the whole file, which tells its decimal mark.
struct WrittenPrice {
    line: u64,
    date: Option<Moment>,
    /// `None` says that the price ended.
    number: Option<Box<str>>,
    currency: Currency,
}

/// A year's history has hundreds of rows for each key, which is held once.
#[derive(Default)]
struct WrittenPrices {
    by_key: BTreeMap<PriceKey, Vec<WrittenPrice>>,
    rows: usize,
}

struct PriceLine<'a> {
    number: u64,
    cells: &'a StringRecord,
    layout: &'a PriceLayout,
    /// What the lines above the header say of the prices.
    title_clues: &'a [Clue],
}

impl PriceLine<'_> {
    fn cell(&self, heading: Heading) -> Option<&str> {
        let cell = self.cells.get(*self.layout.columns.get(&heading)?);
        cell.filter(|cell| !cell.is_empty())
    }

    fn parse<T>(&self, heading: Heading, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.cell(heading).map(parse).transpose()
    }

    fn read(&self, prices: &mut WrittenPrices, data: &mut SourceData) -> Result<()> {
        let width = self.layout.width;
        if self.cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            bail!(
                "it has more fields than the header; \
                 a decimal comma needs quotes, or another separator"
            );
        }
        for (heading, index) in &self.layout.prices {
            let Some(cell) = self.cells.get(*index) else {
                bail!("it has {} of the header's {width} fields", self.cells.len());
            };
            if let Some((key, price)) = self.price(*heading, cell, data)? {
                prices.by_key.entry(key).or_default().push(price);
                prices.rows += 1;
            }
        }
        check_row_count(prices.rows)
    }

    /// Returns `None` for a price that is skipped.
    fn price(
        &self,
        heading: PriceHeading,
        cell: &str,
        data: &mut SourceData,
    ) -> Result<Option<(PriceKey, WrittenPrice)>> {
        let Some(name) = self.parse(Heading::InstanceType, TypeName::parse)? else {
            bail!("it has no instance type");
        };
        let zone = self.parse(Heading::ZoneId, ZoneRef::parse)?;
        let Place::Region(region) = self.place(zone.as_ref(), data)? else {
            return data.skipped(Skip::EDGE_ZONE);
        };
        let (capacity, zone) = match (self.capacity(heading)?, zone) {
            (Some(Capacity::Spot), zone) => (Capacity::Spot, zone),
            (_, Some(zone)) if zone.kind() != ZoneKind::Availability => {
                return data.skipped(Skip::EDGE_ZONE);
            }
            (None, Some(_)) => bail!(
                "it has a zone but no capacity_type; say whether the price is spot or on-demand"
            ),
            _ => (Capacity::OnDemand, None),
        };
        let tenancy = match self.cell(Heading::Tenancy) {
            None => Tenancy::Shared,
            Some(word) => match fold(word).as_str() {
                "default" => Tenancy::Shared,
                "host" | "dedicatedhost" => return data.skipped(Skip::ON_HOST),
                _ => Tenancy::parse(word)?,
            },
        };
        if tenancy == Tenancy::Dedicated && capacity == Capacity::Spot {
            bail!("it is a spot price for a dedicated instance, which a catalog cannot hold");
        }
        let stated_os = heading.os.or(self.parse(Heading::Os, Os::parse)?);
        let os = match (stated_os, &data.hints.systems[..]) {
            (Some(os), _) => os,
            // Beside a column for Windows, the plain one is Linux's.
            (None, [only]) if self.layout.prices.keys().all(|price| price.os.is_none()) => *only,
            (None, _) => Os::Linux,
        };
        if !data.hints.wants(os) {
            return data.skipped(Skip::OTHER_OS);
        }
        if cell.is_empty() || is_blank(cell) {
            return data.skipped(Skip::NO_PRICE);
        }
        let has_ended = cell.eq_ignore_ascii_case("ended");
        let (number, shown) = strip_symbol(strip_period(cell)?)?;
        let currency = self.currency(shown, &region, data)?;
        let key = PriceKey {
            region,
            market: Market {
                purchase: capacity.into(),
                tenancy,
                os,
            },
            name,
            zone,
        };
        let date = self.parse(Heading::AsOf, Moment::parse)?;
        self.check_unread_columns(heading, &key)?;
        let price = WrittenPrice {
            line: self.number,
            date,
            number: (!has_ended).then(|| number.into()),
            currency,
        };
        Ok(Some((key, price)))
    }

    /// Refuses a price that the title or an unread column shows to be of another kind than it is taken for.
    fn check_unread_columns(&self, heading: PriceHeading, key: &PriceKey) -> Result<()> {
        let states = |column| self.cell(column).is_some();
        let names_capacity = heading.capacity.is_some() || self.layout.has_spot_column();
        let Market { os, tenancy, .. } = key.market;
        let contradicts = |clue: &Clue| match clue {
            Clue::Spot => !names_capacity && !states(Heading::CapacityType),
            Clue::Committed => !names_capacity,
            Clue::Dedicated => tenancy == Tenancy::Shared && !states(Heading::Tenancy),
            Clue::System => os == Os::Linux && heading.os.is_none() && !states(Heading::Os),
            Clue::SqlServer => !os.has_sql_server(),
            Clue::Region(region) => *region != key.region && !states(Heading::Region),
            Clue::Stopped | Clue::PartTime => false,
        };
        let refusal = |text: String, clue: &Clue| {
            invalid!(
                "{text} may say what the price is for, and is not read; state that in a column \
                 headed {}, or delete it",
                clue.heading()
            )
        };
        if let Some(clue) = self.title_clues.iter().find(|clue| contradicts(clue)) {
            return Err(refusal("the title above the header".into(), clue));
        }
        for (index, unread) in &self.layout.unread {
            let value = self.cells.get(*index).unwrap_or_default();
            if let Some(clue) = Clue::all_in(value).find(contradicts) {
                let cell = format!("{} under {}", quoted(value), quoted(unread));
                return Err(refusal(cell, &clue));
            }
        }
        Ok(())
    }

    fn place(&self, zone: Option<&ZoneRef>, data: &SourceData) -> Result<Place> {
        let Some(place) = self.parse(Heading::Region, Place::parse)? else {
            let region = zone.and_then(ZoneRef::region).or(data.hints.region.clone());
            let missing =
                || invalid!("it has no region").advising("add one, or give it with {region}");
            return region.map(Place::Region).ok_or_else(missing);
        };
        if let (Place::Region(region), Some(zone)) = (&place, zone) {
            zone.check_region(region)?;
        }
        Ok(place)
    }

    /// A price's heading outranks its row. Beside a spot column, the plain one is on demand.
    fn capacity(&self, heading: PriceHeading) -> Result<Option<Capacity>> {
        let of_row = self.parse(Heading::CapacityType, Capacity::parse)?;
        let by_contrast = self.layout.has_spot_column().then_some(Capacity::OnDemand);
        Ok(heading.capacity.or(of_row).or(by_contrast))
    }

    fn currency(
        &self,
        shown: Option<Currency>,
        region: &Region,
        data: &mut SourceData,
    ) -> Result<Currency> {
        match (self.parse(Heading::Currency, Currency::parse)?, shown) {
            (Some(stated), Some(shown)) if stated != shown => {
                bail!("the price is in {shown}, but the currency is {stated}")
            }
            (Some(currency), _) | (None, Some(currency)) => Ok(currency),
            (None, None) => {
                let currency = region.currency();
                if currency != Currency::USD {
                    let message =
                        format!("prices for {region} name no currency and are taken as {currency}");
                    data.notes
                        .add(PRICE_CURRENCY_ASSUMED.note(message).about([region]));
                }
                Ok(currency)
            }
        }
    }
}

fn read_prices(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<WrittenPrices> {
    let layout = PriceLayout::of(header, data).at(format_args!("line {}", header.line))?;
    let title_clues = Vec::from_iter(Clue::all_in(&text.head[..header.offset]));
    let mut prices = WrittenPrices::default();
    read_rows(text, header, |number, cells| {
        check_quotes(cells, header.delimiter)?;
        let is_comment = cells.get(0).is_some_and(|first| first.starts_with('#'));
        if is_comment || *cells == header.cells || cells.as_slice().is_empty() {
            return Ok(());
        }
        let line = PriceLine {
            number,
            cells,
            layout: &layout,
            title_clues: &title_clues,
        };
        line.read(&mut prices, data)
    })?;
    Ok(prices)
}

pub fn read(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<()> {
    let prices = read_prices(text, header, data)?.by_key;
    let mut marks = DecimalMarks::default();
    let numbers = prices
        .values()
        .flatten()
        .filter_map(|it| it.number.as_ref());
    numbers.for_each(|number| marks.observe(number));
    let mut by_date = BTreeMap::<Option<Moment>, PriceSets>::new();
    let mut histories = BTreeMap::<Region, PriceSets>::new();
    for (key, written) in prices {
        let offer = || (key.name.clone(), key.zone.clone());
        let sightings = settle(&key, written, &marks, data)?;
        // A slice for each date would visit every pool of a long history once for each of its days.
        if let Some(samples) = spot_samples(&key, &sightings) {
            let sets = histories.entry(key.region.clone()).or_default();
            sets.add_sightings(&key.region, key.market, offer(), &samples)?;
            continue;
        }
        for (date, price) in sightings {
            let sets = by_date.entry(date).or_default();
            sets.date = date;
            let listed = price.map_or(Listed::NoOffer, Listed::At);
            sets.add(&key.region, key.market, offer(), listed)?;
        }
    }
    for sets in histories.into_values().chain(by_date.into_values()) {
        data.push_prices(sets);
    }
    Ok(())
}

/// A row's date if it has one, and its price unless that ended.
type Sighting = (Option<Moment>, Option<ListPrice>);

/// Reads the numbers of one key's rows, and refuses two prices for one time.
fn settle(
    key: &PriceKey,
    written: Vec<WrittenPrice>,
    marks: &DecimalMarks,
    data: &mut SourceData,
) -> Result<Vec<Sighting>> {
    let (mut sightings, mut seen) = (Vec::new(), BTreeMap::new());
    for WrittenPrice {
        line,
        date,
        number,
        currency,
    } in written
    {
        let amount = number.map(|number| marks.parse(&number));
        let amount = amount.transpose().at(format_args!("line {line}"))?;
        if amount.is_some_and(|amount| amount.nonzero().is_none()) {
            data.skip(Skip::NO_PRICE);
            continue;
        }
        let price = amount.map(|amount| ListPrice::new(amount, currency));
        // Only spot prices move within a day, so two others of one day are for different things.
        let time = match key.market.capacity() {
            Capacity::OnDemand => date.map(Moment::start_of_day),
            Capacity::Spot => date,
        };
        match seen.insert(time, (line, price)) {
            Some((other_line, other)) if other != price => bail!(
                "line {line}: {} costs {} here but {} on line {other_line}; \
                 keep one, or tell them apart by a column headed os, tenancy or capacity_type",
                key.name,
                in_words(price),
                in_words(other)
            ),
            Some(_) => data.skip(Skip("that repeat another")),
            None => {}
        }
        sightings.push((date, price));
    }
    Ok(sightings)
}

/// `None` unless they are all dated spot prices in the region's own currency.
fn spot_samples(key: &PriceKey, sightings: &[Sighting]) -> Option<Vec<(Moment, Money)>> {
    if key.market.capacity() != Capacity::Spot || sightings.is_empty() {
        return None;
    }
    let sample = |&(date, price): &Sighting| {
        let price = price.filter(|it| it.currency == key.region.currency())?;
        Some((date?, price.amount))
    };
    sightings.iter().map(sample).collect()
}

fn in_words(price: Option<ListPrice>) -> String {
    match price {
        Some(price) => format!("{} {}", price.amount, price.currency),
        None => "'ended'".into(),
    }
}
