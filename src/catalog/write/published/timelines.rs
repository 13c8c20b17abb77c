//! Joining the prices of a published catalog, past and current, to those of a draft.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Connection;

use super::slices::slice;
use crate::catalog::sql::Run;
use crate::catalog::write::meters::meter_timelines;
use crate::catalog::write::timeline::{
    Period, PriceRow, StoredTimeline, TimelineKey, absence_since, current, merge, observations_of,
};
use crate::catalog::write::writer::{Outcome, RowCounts, Writer};
use crate::error::{At, Result};
use crate::model::{
    Content, Grain, Market, Moment, Os, PriceSet, Product, Region, SourceKey, SourceKind, TypeName,
    ZoneRef,
};

record! {
    struct MarketRow { region: String, os: Os, purchase_id: i64, by_zone: bool }
}

record! {
    struct ProductRow { region: String, product: Product, is_on_demand: bool }
}

record! {
    struct TimelineRow { type_id: i64, zone_key: i64, name: String, zone: Option<String> }
}

/// The dates at which each side had a whole list, oldest first. What that lacks was gone by then.
#[derive(Default)]
struct WholeLists {
    ours: Vec<Moment>,
    theirs: Vec<Moment>,
}

/// One market's prices in one region of a catalog.
struct MarketPrices<'a> {
    connection: &'a Connection,
    region_id: i64,
    market: Market,
    current: BTreeMap<TimelineKey, Period>,
}

pub fn join_all(
    draft: &Connection,
    published: &Connection,
    force: bool,
) -> Result<Vec<(SourceKey, Outcome)>> {
    let mut joined = Vec::new();
    for key in keys(published)? {
        // The slice only tells the writer what the rows are of.
        let slice = slice(
            key.clone(),
            Moment::UNKNOWN,
            Content::Prices(PriceSet::default()),
        );
        let mut writer = Writer::new(draft, &slice, force)?;
        match key.kind.product() {
            Some(_) => writer.join_meters(published),
            None => writer.join_markets(published),
        }
        .at(key.describe())?;
        joined.push((key, writer.outcome));
    }
    Ok(joined)
}

fn keys(published: &Connection) -> Result<BTreeSet<SourceKey>> {
    let mut keys = BTreeSet::new();
    for row in published.records::<MarketRow>(query!("published/markets"), [])? {
        let region = Region::parse(&row.region)?;
        let grain = if row.by_zone {
            Grain::Zone
        } else {
            Grain::Region
        };
        let market = Market::all_of(row.os).find(|it| it.purchase_id() == row.purchase_id);
        keys.extend(market.map(|market| SourceKey::of_prices(&region, market, grain)));
    }
    for row in published.records::<ProductRow>(query!("published/products"), [])? {
        let mut key = SourceKey::of_product(&Region::parse(&row.region)?, row.product);
        if !row.is_on_demand {
            key.kind = SourceKind::FargateSavingsPlanPrices;
        }
        keys.insert(key);
    }
    Ok(keys)
}

impl Writer<'_> {
    fn join_meters(&mut self, published: &Connection) -> Result<()> {
        let mut known = meter_timelines(self.connection, &self.slice.key)?;
        for (key, theirs) in meter_timelines(published, &self.slice.key)? {
            let ours = known.remove(&key).unwrap_or_default();
            let joined = self.join(&ours, &theirs, &WholeLists::default());
            self.replace_meter_timeline(&key, &joined)?;
        }
        Ok(())
    }

    fn join_markets(&mut self, published: &Connection) -> Result<()> {
        let key = &self.slice.key;
        let their_region: i64 =
            published.value("SELECT id FROM region WHERE code = ?", [self.region])?;
        let params = (key.kind.as_str(), their_region, key.os, true);
        let whole_lists = WholeLists {
            ours: self.earlier_loads(true)?,
            theirs: published.values(query!("write/source_dates"), params)?,
        };
        let by_zone = key.kind.grain() == Grain::Zone;
        for market in key.markets() {
            let ours = MarketPrices::read(self.connection, self.region_id, market, by_zone)?;
            let theirs = MarketPrices::read(published, their_region, market, by_zone)?;
            // Each of our timelines, with theirs if they have one.
            let mut pairs = BTreeMap::from_iter(ours.current.keys().map(|key| (*key, None)));
            let params = (their_region, market.os, market.purchase_id(), by_zone);
            for row in published.records::<TimelineRow>(query!("published/timelines"), params)? {
                let (type_id, zone_key) = (row.type_id, row.zone_key);
                let (name, zone) = (TypeName::parse(&row.name)?, row.zone.map(ZoneRef::Id));
                let key = self.timeline_key(&name, zone.as_ref())?;
                pairs.insert(key, Some(TimelineKey { type_id, zone_key }));
            }
            let mut lost = Vec::new();
            for (our_key, their_key) in pairs {
                let known = ours.timeline(our_key)?;
                let new = their_key.map(|key| theirs.timeline(key)).transpose()?;
                let joined = self.join(&known, &new.unwrap_or_default(), &whole_lists);
                if joined != known {
                    ours.stored(our_key).replace(&known, &joined)?;
                }
                if their_key.is_none() && current(&joined).is_none() {
                    lost.push(our_key);
                }
            }
            // A price that the publisher saw end was judged then. One that it never had was not.
            let rows = RowCounts {
                before: ours.current.len(),
                after: theirs.current.len(),
                lost: lost.len(),
            };
            self.check_losses(market, rows, &lost)?;
        }
        Ok(())
    }

    /// The timeline that both sides' observations give. It counts what became of the current price.
    fn join<P: Clone + Ord>(
        &mut self,
        ours: &[Period<P>],
        theirs: &[Period<P>],
        whole_lists: &WholeLists,
    ) -> Vec<Period<P>> {
        // Two prices of one date would otherwise be repeated each time that the file is taken.
        let known = BTreeSet::from_iter(observations_of(ours));
        let mut new = observations_of(theirs);
        new.retain(|observation| !known.contains(observation));
        new.extend(match (current(ours), current(theirs)) {
            (Some(only), None) => absence_since(only.as_of, theirs, &whole_lists.theirs),
            (None, Some(only)) => absence_since(only.as_of, ours, &whole_lists.ours),
            _ => None,
        });
        let joined = merge(ours, new);

        let outcome = &mut self.outcome;
        outcome.rows += usize::from(current(theirs).is_some());
        match (current(ours), current(&joined), current(theirs)) {
            (None, Some(_), _) => outcome.added += 1,
            (Some(_), None, _) => outcome.removed += 1,
            (Some(before), Some(after), _) if before.price != after.price => outcome.changed += 1,
            (Some(before), Some(after), _) if before.as_of < after.as_of => outcome.confirmed += 1,
            (None, None, Some(_)) => outcome.ignored += 1,
            (_, Some(after), Some(it)) if it.as_of < after.as_of => outcome.ignored += 1,
            _ if joined != ours => outcome.archived += 1,
            _ => {}
        }
        joined
    }
}

impl<'a> MarketPrices<'a> {
    fn read(
        connection: &'a Connection,
        region_id: i64,
        market: Market,
        by_zone: bool,
    ) -> Result<Self> {
        let params = (region_id, market.os, market.purchase_id(), by_zone);
        let rows: Vec<PriceRow> = connection.records(query!("write/current_prices"), params)?;
        Ok(Self {
            connection,
            region_id,
            market,
            current: rows.iter().map(|row| (row.key(), row.period())).collect(),
        })
    }

    fn stored(&self, key: TimelineKey) -> StoredTimeline<'a> {
        StoredTimeline::new(self.connection, self.region_id, self.market, key)
    }

    fn timeline(&self, key: TimelineKey) -> Result<Vec<Period>> {
        let mut timeline = self.stored(key).past()?;
        timeline.extend(self.current.get(&key));
        Ok(timeline)
    }
}
