//! Writing a set of prices, one timeline at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::timeline::{
    Observation, Period, PriceRow, StoredTimeline, TimelineKey, absence_since, current, merge,
};
use super::writer::{RowCounts, Tolerance, Writer};
use crate::catalog::notes::PRICES_WITHDRAWN;
use crate::catalog::sql::Run;
use crate::error::{At, Result};
use crate::model::words::some_of;
use crate::model::{
    Capacity, Currency, Grain, ListPrice, Market, Moment, Money, PriceSet, Region, Tenancy,
    TypeName, ZoneRef,
};

/// Where a set speaks of one timeline. A zone's name and its id may both lead there.
enum Mention<'a> {
    /// `None` says that there is no such offer.
    Price(Option<ListPrice>),
    Changes(&'a (TypeName, Option<ZoneRef>)),
}

type Mentions<'a> = BTreeMap<TimelineKey, Vec<Mention<'a>>>;

impl Writer<'_> {
    pub(super) fn prices(&mut self, set: &PriceSet) -> Result<()> {
        for market in self.slice.key.markets() {
            match market.purchase.commitment() {
                Some(commitment) => self.market(set, market).at(commitment)?,
                // A catalog holds no spot prices of dedicated instances.
                None if market.capacity() == Capacity::Spot
                    && market.tenancy != Tenancy::Shared => {}
                None => self.market(set, market)?,
            }
        }
        self.describe_priced(set.described.values())
    }

    fn market(&mut self, set: &PriceSet, market: Market) -> Result<()> {
        let (region_id, as_of) = (self.region_id, self.slice.as_of);
        let by_zone = self.slice.key.kind.grain() == Grain::Zone;
        let params = (region_id, market.os, market.purchase_id(), by_zone);
        let current: Vec<PriceRow> = self
            .connection
            .records(query!("write/current_prices"), params)?;
        let (mut mentions, in_doubt) = self.mentions(set, market)?;
        if self.slice.is_whole {
            let is_listed =
                |it: &PriceRow| mentions.contains_key(&it.key()) || in_doubt.contains(&it.type_id);
            let lost = current
                .iter()
                .filter(|now| !is_listed(now) && !as_of.is_before(now.as_of));
            let lost = Vec::from_iter(lost.map(PriceRow::key));
            let rows = RowCounts {
                before: current.len(),
                after: mentions.len() + in_doubt.len(),
                lost: lost.len(),
            };
            self.check_losses(market, rows, &lost)?;
            mentions.extend(
                lost.into_iter()
                    .map(|key| (key, vec![Mention::Price(None)])),
            );
        }
        let current = BTreeMap::from_iter(current.iter().map(|now| (now.key(), now.period())));
        let whole_lists = self.earlier_loads(true)?;
        let region = self.slice.key.region.as_ref();
        let currency = region.map_or(Currency::USD, Region::currency);
        for (key, mentions) in mentions {
            let stored = StoredTimeline::new(self.connection, region_id, market, key);
            let mut new = observations(set, &mentions, currency, as_of)?;
            let now = current.get(&key).copied();
            let mut known = Vec::new();
            if now.is_none_or(|now| new[0].0.is_before(now.valid_from)) {
                known = stored.past()?;
            }
            known.extend(now);
            if now.is_none() {
                let last_seen = new.last().map_or(as_of, |(at, _)| *at);
                new.extend(absence_since(last_seen, &known, &whole_lists));
            }
            let timeline = merge(&known, new);
            if timeline != known {
                stored.replace(&known, &timeline)?;
            }
            self.count_change(now.as_ref(), &timeline);
        }
        Ok(())
    }

    /// Also returns the types whose price the set leaves in doubt. They keep the one they have.
    fn mentions<'s>(
        &mut self,
        set: &'s PriceSet,
        market: Market,
    ) -> Result<(Mentions<'s>, BTreeSet<i64>)> {
        let (mut mentions, mut in_doubt) = (Mentions::new(), BTreeSet::new());
        for ((name, zone), listed) in set.by_type.get(&market).into_iter().flatten() {
            let key = self.timeline_key(name, zone.as_ref())?;
            if listed.is_in_doubt() {
                in_doubt.insert(key.type_id);
            } else {
                mentions
                    .entry(key)
                    .or_default()
                    .push(Mention::Price(listed.price()));
            }
        }
        for series @ (name, zone) in set.changes.keys() {
            let key = self.timeline_key(name, zone.as_ref())?;
            mentions
                .entry(key)
                .or_default()
                .push(Mention::Changes(series));
        }
        Ok((mentions, in_doubt))
    }

    pub(super) fn timeline_key(
        &mut self,
        name: &TypeName,
        zone: Option<&ZoneRef>,
    ) -> Result<TimelineKey> {
        let zone_key = match zone {
            Some(zone) => self.zone(zone)?.key,
            None => 0,
        };
        let type_id = self.type_id(name)?;
        Ok(TimelineKey { type_id, zone_key })
    }

    /// Refuses a whole set that lacks so many of the current prices that it looks incomplete.
    pub(super) fn check_losses(
        &mut self,
        market: Market,
        rows: RowCounts,
        lost: &[TimelineKey],
    ) -> Result<()> {
        if market.capacity() == Capacity::Spot {
            return self.check_shrinking(rows, Tolerance::Moderate);
        }
        self.check_shrinking(rows, Tolerance::Loose)?;
        let mut names: Vec<String> = Vec::new();
        for key in lost {
            let params = [self.region_id, key.type_id];
            names.extend(
                self.connection
                    .values(query!("write/still_offered"), params)?,
            );
        }
        self.check_withdrawals(&names)?;
        if !names.is_empty() {
            let (types, prices) = (some_of(&names), self.slice.key.describe());
            let note = PRICES_WITHDRAWN.note(format!(
                "{types}: no longer priced among the {prices}, though not known to be retired"
            ));
            self.outcome.notes.add(note.about(names));
        }
        Ok(())
    }

    pub(super) fn count_change<P: PartialEq>(
        &mut self,
        before: Option<&Period<P>>,
        timeline: &[Period<P>],
    ) {
        match (before, current(timeline)) {
            (None, Some(_)) => self.outcome.added += 1,
            (Some(_), None) => self.outcome.removed += 1,
            (Some(before), Some(after)) if before.price != after.price => self.outcome.changed += 1,
            (_, Some(after)) if !self.slice.as_of.is_before(after.as_of) => {}
            _ if timeline.is_empty() => {}
            _ => self.outcome.archived += 1,
        }
    }
}

/// What a set says of one timeline in order of time. A listing confirms its last price at `as_of`.
fn observations(
    set: &PriceSet,
    mentions: &[Mention],
    currency: Currency,
    as_of: Moment,
) -> Result<Vec<Observation>> {
    let mut observations: Vec<Observation> = Vec::new();
    for mention in mentions {
        match mention {
            Mention::Price(price) => observations.push((as_of, *price)),
            Mention::Changes(series) => {
                for [since, amount] in set.changes.read(series)? {
                    let price = ListPrice::new(Money(amount), currency);
                    observations.push((Moment(since).min(as_of), Some(price)));
                }
            }
        }
    }
    // Of two prices with one timestamp, the higher is the safer.
    observations.sort_by_key(|&(at, price)| (at, Reverse(price)));
    observations.dedup_by_key(|(at, _)| *at);
    if let Some(&(at, price)) = observations.last()
        && at < as_of
        && !set.ends_at_last_change
    {
        observations.push((as_of, price));
    }
    Ok(observations)
}
