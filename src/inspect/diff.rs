//! What differs between two catalogs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::change::change_percent;
use super::rate_diff::RateDifferences;
use super::remark::Remark;
use crate::catalog::{Offering, PoolPrice, Store, by_name, places};
use crate::error::Result;
use crate::model::{Capacity, Currency, Market, Os, RegionChoice};

#[derive(Debug, Serialize)]
pub struct Differences {
    /// The names of the two catalogs.
    pub old: String,
    pub new: String,
    /// Empty for all.
    #[serde(skip)]
    pub regions: Vec<String>,
    pub summary: Summary,
    /// Newly known, or newly sold in some region.
    pub types_added: Vec<String>,
    /// No longer known, or no longer sold anywhere.
    pub types_retired: Vec<String>,
    /// The largest move first.
    pub prices_moved: Vec<PriceChange>,
    pub prices_added: Vec<PoolPrice>,
    pub prices_removed: Vec<PoolPrice>,
    pub offerings_gained: Vec<Offering>,
    pub offerings_lost: Vec<Offering>,
    /// Zones with offerings on one side only. The other's silence is no gain or loss.
    pub zones_not_compared: Vec<String>,
    #[serde(flatten)]
    pub rates: RateDifferences,
}

#[derive(Debug, Serialize)]
pub struct PriceChange {
    pub region: String,
    pub zone_id: Option<String>,
    pub instance_type: String,
    #[serde(serialize_with = "by_name")]
    pub os: Os,
    #[serde(serialize_with = "by_name")]
    pub capacity_type: Capacity,
    pub old_price: f64,
    #[serde(serialize_with = "by_name")]
    pub old_currency: Currency,
    pub new_price: f64,
    #[serde(serialize_with = "by_name")]
    pub new_currency: Currency,
    /// `None` across currencies.
    pub change_percent: Option<f64>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub types_added: usize,
    pub types_retired: usize,
    pub prices_moved: usize,
    pub prices_up: usize,
    pub prices_down: usize,
    pub prices_added: usize,
    pub prices_removed: usize,
    pub offerings_gained: usize,
    pub offerings_lost: usize,
    pub commitments_moved: usize,
    pub commitments_added: usize,
    pub commitments_removed: usize,
    pub dedicated_prices_moved: usize,
    pub dedicated_prices_added: usize,
    pub dedicated_prices_removed: usize,
    pub host_prices_moved: usize,
    pub host_prices_added: usize,
    pub host_prices_removed: usize,
}

impl Differences {
    /// In the regions that were typed, or everywhere if there are none.
    pub fn between(old: &Store, new: &Store, typed: &[String]) -> Result<Self> {
        let regions = regions_of_either(old, new, typed)?;
        let (before, after) = (Side::of(old, &regions)?, Side::of(new, &regions)?);
        let one_sided = &before.zones() ^ &after.zones();
        let mut found = Self {
            old: old.name().into(),
            new: new.name().into(),
            rates: RateDifferences::between(old, new, &regions)?,
            regions,
            summary: Summary::default(),
            types_added: after.types_beyond(&before),
            types_retired: before.types_beyond(&after),
            prices_moved: after.prices_moved_since(&before),
            prices_added: after.prices_beyond(&before),
            prices_removed: before.prices_beyond(&after),
            offerings_gained: after.offerings_beyond(&before),
            offerings_lost: before.offerings_beyond(&after),
            zones_not_compared: one_sided.into_iter().map(String::from).collect(),
        };
        found.summary = found.summarize();
        Ok(found)
    }

    pub fn remark(&self) -> Option<Remark> {
        let zones = &self.zones_not_compared;
        (!zones.is_empty()).then(|| Remark::ZonesNotCompared(zones.clone()))
    }

    fn summarize(&self) -> Summary {
        let moves = self.prices_moved.iter();
        let comparable = moves.filter(|change| change.change_percent.is_some());
        let (up, down): (Vec<_>, Vec<_>) =
            comparable.partition(|change| change.new_price > change.old_price);
        Summary {
            types_added: self.types_added.len(),
            types_retired: self.types_retired.len(),
            prices_moved: self.prices_moved.len(),
            prices_up: up.len(),
            prices_down: down.len(),
            prices_added: self.prices_added.len(),
            prices_removed: self.prices_removed.len(),
            offerings_gained: self.offerings_gained.len(),
            offerings_lost: self.offerings_lost.len(),
            commitments_moved: self.rates.commitments.moved.len(),
            commitments_added: self.rates.commitments.added.len(),
            commitments_removed: self.rates.commitments.removed.len(),
            dedicated_prices_moved: self.rates.dedicated_prices.moved.len(),
            dedicated_prices_added: self.rates.dedicated_prices.added.len(),
            dedicated_prices_removed: self.rates.dedicated_prices.removed.len(),
            host_prices_moved: self.rates.host_prices.moved.len(),
            host_prices_added: self.rates.host_prices.added.len(),
            host_prices_removed: self.rates.host_prices.removed.len(),
        }
    }
}

/// Empty for all. One side may lack a region; that is a difference, not a mistake.
fn regions_of_either(old: &Store, new: &Store, typed: &[String]) -> Result<Vec<String>> {
    let (mut codes, mut is_all) = (Vec::new(), false);
    for text in typed {
        match RegionChoice::parse(text)? {
            RegionChoice::Code(code) => {
                if old.region(&code)?.is_none() {
                    places::with_codes(new, std::slice::from_ref(&code))?;
                }
                codes.push(code);
            }
            RegionChoice::Pattern(pattern) if pattern.is_all() => is_all = true,
            RegionChoice::Pattern(pattern) => {
                codes.extend(places::matching(&[old, new], &pattern)?)
            }
        }
    }
    Ok(if is_all { Vec::new() } else { codes })
}

impl PriceChange {
    pub fn market(&self) -> Market {
        Market::on_demand(self.os).bought(self.capacity_type.into())
    }

    fn between(old: &PoolPrice, new: &PoolPrice) -> Option<Self> {
        let before = (old.price, old.currency);
        let after = (new.price, new.currency);
        (before != after).then(|| Self {
            region: new.region.clone(),
            zone_id: new.zone_id.clone(),
            instance_type: new.instance_type.clone(),
            os: new.os,
            capacity_type: new.capacity_type,
            old_price: old.price,
            old_currency: old.currency,
            new_price: new.price,
            new_currency: new.currency,
            change_percent: change_percent(before, after),
        })
    }
}

/// What a price is of. The lists of prices keep this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PriceKey {
    region: String,
    instance_type: String,
    /// By name, so that systems sort by the alphabet.
    os: &'static str,
    capacity: Capacity,
    zone_id: Option<String>,
}

impl PriceKey {
    fn of(price: &PoolPrice) -> Self {
        Self {
            region: price.region.clone(),
            instance_type: price.instance_type.clone(),
            os: price.os.as_str(),
            capacity: price.capacity_type,
            zone_id: price.zone_id.clone(),
        }
    }
}

/// One catalog, cut down to the regions in question.
struct Side {
    /// Whether each known type is sold.
    is_sold: BTreeMap<String, bool>,
    prices: BTreeMap<PriceKey, PoolPrice>,
    offerings: BTreeSet<Offering>,
    is_whole: bool,
}

impl Side {
    fn of(store: &Store, regions: &[String]) -> Result<Self> {
        let is_wanted = |region: &String| regions.is_empty() || regions.contains(region);
        let states = store.type_states()?.into_iter();
        let mut prices = store.all_prices()?;
        prices.retain(|price| is_wanted(&price.region));
        let mut offerings = store.offerings()?;
        offerings.retain(|offering| is_wanted(&offering.region));
        let keyed = |price| (PriceKey::of(&price), price);
        Ok(Self {
            is_sold: states.map(|state| (state.name, state.sold)).collect(),
            prices: prices.into_iter().map(keyed).collect(),
            offerings: offerings.into_iter().collect(),
            is_whole: regions.is_empty(),
        })
    }

    /// The largest move first, and changes of currency last.
    fn prices_moved_since(&self, before: &Self) -> Vec<PriceChange> {
        let change = |(key, old)| PriceChange::between(old, self.prices.get(key)?);
        let mut moved: Vec<PriceChange> = before.prices.iter().filter_map(change).collect();
        let size = |change: &PriceChange| change.change_percent.map_or(-1.0, f64::abs);
        moved.sort_by(|a, b| size(b).total_cmp(&size(a)));
        moved
    }

    fn zones(&self) -> BTreeSet<&str> {
        self.offerings
            .iter()
            .map(|offering| offering.zone_id.as_str())
            .collect()
    }

    fn types_beyond(&self, other: &Self) -> Vec<String> {
        let priced = self.prices.values().map(|price| &price.instance_type);
        let present: BTreeSet<&String> = priced
            .chain(self.offerings.iter().map(|found| &found.instance_type))
            .collect();
        // Unknown sorts below known, and known below sold.
        let further = self
            .is_sold
            .iter()
            .filter(|(name, sold)| Some(*sold) > other.is_sold.get(*name));
        further
            .map(|(name, _)| name)
            .filter(|name| self.is_whole || present.contains(name))
            .cloned()
            .collect()
    }

    fn prices_beyond(&self, other: &Self) -> Vec<PoolPrice> {
        self.prices
            .iter()
            .filter(|(key, _)| !other.prices.contains_key(key))
            .map(|(_, price)| price.clone())
            .collect()
    }

    fn offerings_beyond(&self, other: &Self) -> Vec<Offering> {
        let compared = other.zones();
        let beyond = self.offerings.difference(&other.offerings);
        beyond
            .filter(|offering| compared.contains(offering.zone_id.as_str()))
            .cloned()
            .collect()
    }
}
