//! Writing a set of prices, one timeline at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rusqlite::named_params;

use super::outcome::Change;
use super::shrinking::{RowCounts, Tolerance};
use super::timeline::{MarketPrices, Period, Price, Sighting, TimelineKey, merge};
use super::writer::Writer;
use crate::catalog::notes;
use crate::catalog::sql::Run;
use crate::error::{At, Result};
use crate::model::{
    Capacity, Commitment, CommitmentSet, CreditPrice, Grain, Moment, Money, Os, PriceRow, PriceSet,
    SourceKind, TypeName, ZoneRef,
};

/// Where a set speaks of one timeline. A zone's name and its id may both lead there.
enum Mention<'a> {
    Row(&'a PriceRow),
    Changes(&'a (TypeName, ZoneRef)),
    /// A whole set lacks it.
    Withdrawn,
}

type Mentions<'a> = BTreeMap<TimelineKey, Vec<Mention<'a>>>;

impl Writer<'_> {
    pub(super) fn prices(&mut self, set: &PriceSet, as_of: Moment) -> Result<()> {
        let region_id = self.region_id(&set.region)?;
        let stored = MarketPrices {
            connection: self.connection,
            region_id,
            os: set.market.os,
            purchase_id: set.market.purchase_id(),
        };
        let params = named_params! {
            ":region": region_id, ":os": set.market.os, ":purchase": stored.purchase_id,
            ":by_zone": set.grain == Grain::Zone,
        };
        let current: Vec<Period> = self
            .connection
            .records(query!("write/current_prices"), params)?;
        let mut mentions = self.mentions(set)?;
        if set.whole {
            self.withdraw_unlisted(set, &current, as_of, &mut mentions)?;
        }
        let current: BTreeMap<_, _> = current.iter().map(|now| (now.key(), *now)).collect();

        let kind = SourceKind::of_prices(set.market, set.grain).as_str();
        let params = named_params! {":kind": kind, ":region": region_id, ":os": set.market.os};
        let listings: Vec<Moment> = self
            .connection
            .values(query!("write/whole_listings"), params)?;
        for (key, mentions) in mentions {
            let mut new = sightings(set, &mentions, as_of)?;
            let now = current.get(&key).copied();
            let reaches_back = now.is_none_or(|now| new[0].0.is_before(now.valid_from));
            let mut known = if reaches_back {
                stored.past(key)?
            } else {
                Vec::new()
            };
            known.extend(now);
            if now.is_none() {
                // A later, complete listing proves that a price which is absent now was gone then.
                let last_seen = known.last().map_or(as_of, |last| as_of.max(last.as_of));
                let gone_at = listings.iter().find(|at| last_seen.is_before(**at));
                new.extend(gone_at.map(|at| (*at, None)));
            }
            let timeline = merge(key, &known, &new);
            if timeline != known {
                stored.replace(key, &known, &timeline)?;
            }
            if let Some(change) = change(now, &timeline, as_of) {
                self.outcome.record(change);
            }
        }
        Ok(())
    }

    pub(super) fn commitments(&mut self, set: &CommitmentSet, as_of: Moment) -> Result<()> {
        for commitment in Commitment::all().filter(|it| it.kind.scheme() == set.scheme) {
            self.prices(&set.prices(commitment), as_of).at(commitment)?;
        }
        Ok(())
    }

    fn mentions<'s>(&mut self, set: &'s PriceSet) -> Result<Mentions<'s>> {
        let mut mentions = Mentions::new();
        let mut add = |name, zone: Option<&ZoneRef>, mention| -> Result<()> {
            let zone_key = match zone {
                Some(zone) => self.zone_key(&set.region, zone)?.key,
                None => 0,
            };
            let type_id = self.type_id(name)?;
            let key = TimelineKey { type_id, zone_key };
            mentions.entry(key).or_default().push(mention);
            Ok(())
        };
        for row in &set.rows {
            add(&row.instance_type, row.zone.as_ref(), Mention::Row(row))?;
        }
        for series @ (name, zone) in set.changes.keys() {
            add(name, Some(zone), Mention::Changes(series))?;
        }
        Ok(mentions)
    }

    /// Withdraws the current prices that a whole set lacks, unless it looks incomplete.
    fn withdraw_unlisted(
        &mut self,
        set: &PriceSet,
        current: &[Period],
        as_of: Moment,
        mentions: &mut Mentions,
    ) -> Result<()> {
        let mut disputed = BTreeSet::new();
        for name in &set.disputed {
            disputed.insert(self.type_id(name)?);
        }
        let lost: Vec<&Period> = current
            .iter()
            .filter(|now| !mentions.contains_key(&now.key()) && !disputed.contains(&now.type_id))
            .filter(|now| !as_of.is_before(now.as_of))
            .collect();
        let rows = RowCounts {
            before: current.len(),
            after: mentions.len() + disputed.len(),
            lost: lost.len(),
        };
        if set.market.capacity() == Capacity::Spot {
            self.check_shrinking(rows, Tolerance::Moderate)?;
        } else {
            self.check_shrinking(rows, Tolerance::Loose)?;
            self.check_offered_prices(set, &lost)?;
        }
        for period in lost {
            mentions.insert(period.key(), vec![Mention::Withdrawn]);
        }
        Ok(())
    }

    fn check_offered_prices(&mut self, set: &PriceSet, lost: &[&Period]) -> Result<()> {
        let region_id = self.region_id(&set.region)?;
        let mut names: Vec<String> = Vec::new();
        for period in lost {
            let params = named_params! {":region": region_id, ":type": period.type_id};
            let still_offered = query!("write/still_offered");
            names.extend(self.connection.values(still_offered, params)?);
        }
        self.check_withdrawals(&names)?;
        if !names.is_empty() {
            let kind = SourceKind::of_prices(set.market, set.grain);
            let note = notes::prices_withdrawn(kind, &set.region, &names);
            self.outcome.notes.add(note);
        }
        Ok(())
    }

    pub(super) fn credits(&mut self, region_id: i64, os: Os, prices: &[CreditPrice]) -> Result<()> {
        for price in prices {
            let params = named_params! {
                ":region": region_id, ":os": os, ":family": price.family,
                ":currency": price.currency, ":amount": price.amount,
            };
            let changed = self.connection.run(query!("write/credit_price"), params)?;
            self.outcome.record_many(Change::Changed, changed);
        }
        Ok(())
    }
}

/// What a set says of one timeline in order of time, the last price confirmed at `as_of`.
fn sightings(set: &PriceSet, mentions: &[Mention], as_of: Moment) -> Result<Vec<Sighting>> {
    let currency = set.region.currency();
    let mut sightings: Vec<Sighting> = Vec::new();
    for mention in mentions {
        match mention {
            Mention::Row(row) => {
                let price = |(amount, currency)| Price::new(amount, currency, row.instalments);
                sightings.push((as_of, row.price.map(price)));
            }
            Mention::Withdrawn => sightings.push((as_of, None)),
            Mention::Changes(series) => {
                for [since, amount] in set.changes.read(series)? {
                    let price = Price::new(Money(amount), currency, None);
                    sightings.push((Moment(since).min(as_of), Some(price)));
                }
            }
        }
    }
    // Of two prices with one timestamp, the higher is the safer.
    sightings.sort_by_key(|&(at, price)| (at, Reverse(price)));
    sightings.dedup_by_key(|(at, _)| *at);
    if let Some(&(at, price)) = sightings.last()
        && at < as_of
    {
        sightings.push((as_of, price));
    }
    Ok(sightings)
}

fn change(before: Option<Period>, timeline: &[Period], as_of: Moment) -> Option<Change> {
    let after = timeline.last().filter(|last| last.valid_to.is_none());
    match (before, after) {
        (None, Some(_)) => Some(Change::Added),
        (Some(_), None) => Some(Change::Removed),
        (Some(before), Some(after)) if before.price() != after.price() => Some(Change::Changed),
        (_, Some(after)) if !as_of.is_before(after.as_of) => None,
        _ if timeline.is_empty() => None,
        _ => Some(Change::Archived),
    }
}
