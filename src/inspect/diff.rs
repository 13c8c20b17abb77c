//! What differs between two catalogs.

use std::collections::{BTreeMap, BTreeSet};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::notes::ZONES_NOT_COMPARED;
use crate::catalog::{ListedPrice, Offering, PriceKind, Record, Store, TypeState, places};
use crate::error::Result;
use crate::model::note::{Note, messages};
use crate::model::words::{kebab, some_of};
use crate::model::{ALL, Currency};

/// What `ec2db diff` prints.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The name of the old catalog.
    pub old: String,
    /// The name of the new catalog.
    pub new: String,
    /// The codes of the regions that were compared. Empty for all.
    #[serde(skip)]
    pub regions: Vec<String>,
    summary: Record,
    /// Newly known, or newly sold in some region.
    pub types_added: Vec<String>,
    /// No longer known, or no longer sold anywhere.
    pub types_retired: Vec<String>,
    /// On-demand and spot prices of shared tenancy.
    #[serde(flatten, serialize_with = "with_prefix")]
    pub prices: PriceChanges,
    /// In zones where both catalogs have offerings.
    pub offerings_gained: Vec<Offering>,
    /// In zones where both catalogs have offerings.
    pub offerings_lost: Vec<Offering>,
    /// Zones where only one catalog has offerings.
    pub zones_not_compared: Vec<String>,
    /// Savings Plans and Reserved terms.
    pub commitments: PriceChanges,
    /// On-demand prices of dedicated instances.
    pub dedicated_prices: PriceChanges,
    /// Prices of whole Dedicated Hosts.
    pub host_prices: PriceChanges,
    /// Prices of volumes, addresses and EKS, with Fargate's Savings Plan rates.
    pub other_prices: PriceChanges,
    /// The messages of `note_details`.
    pub notes: Vec<String>,
    /// What the reader should know.
    pub note_details: Vec<Note>,
}

/// How the prices of one kind differ.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PriceChanges {
    /// The largest move first, and changes of currency last.
    pub moved: Vec<PriceMove>,
    /// Only in the new catalog.
    pub added: Vec<ListedPrice>,
    /// Only in the old catalog.
    pub removed: Vec<ListedPrice>,
}

/// One price with another amount, currency or upfront sum.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PriceMove {
    /// As the old catalog has it.
    pub old: ListedPrice,
    /// As the new catalog has it.
    pub new: ListedPrice,
    /// `None` across currencies.
    pub change_percent: Option<f64>,
}

impl Diff {
    pub(crate) fn between(old: &Store, new: &Store, regions: &[String]) -> Result<Self> {
        let mut diff = Self {
            old: old.name().into(),
            new: new.name().into(),
            regions: regions_of_either(old, new, regions)?,
            ..Self::default()
        };
        let before = Contents::of(old, &diff.regions)?;
        let after = Contents::of(new, &diff.regions)?;
        diff.compare_prices(old, new)?;
        diff.types_added = after.types_beyond(&before);
        diff.types_retired = before.types_beyond(&after);
        diff.offerings_gained = after.offerings_beyond(&before);
        diff.offerings_lost = before.offerings_beyond(&after);
        let one_sided = &before.zones() ^ &after.zones();
        diff.zones_not_compared = one_sided.into_iter().map(String::from).collect();
        if !diff.zones_not_compared.is_empty() {
            let zones = &diff.zones_not_compared;
            let names = some_of(zones);
            let message =
                format!("offerings are not compared in {names}: only one side has any there");
            diff.note_details = vec![ZONES_NOT_COMPARED.note(message).about(zones)];
            diff.notes = messages(&diff.note_details);
        }
        diff.summary = diff.counts();
        Ok(diff)
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.summary.values().all(|count| count == 0)
    }

    pub(crate) fn by_kind(&self) -> [(PriceKind, &PriceChanges); 5] {
        [
            (PriceKind::Shared, &self.prices),
            (PriceKind::Commitment, &self.commitments),
            (PriceKind::Dedicated, &self.dedicated_prices),
            (PriceKind::Host, &self.host_prices),
            (PriceKind::Other, &self.other_prices),
        ]
    }

    fn changes_of(&mut self, kind: PriceKind) -> &mut PriceChanges {
        match kind {
            PriceKind::Shared => &mut self.prices,
            PriceKind::Commitment => &mut self.commitments,
            PriceKind::Dedicated => &mut self.dedicated_prices,
            PriceKind::Host => &mut self.host_prices,
            PriceKind::Other => &mut self.other_prices,
        }
    }

    /// Goes one region at a time, since a catalog can hold a million prices.
    fn compare_prices(&mut self, old: &Store, new: &Store) -> Result<()> {
        let mut codes = BTreeSet::from_iter(old.region_codes()?.iter().chain(new.region_codes()?));
        codes.retain(|code| self.regions.is_empty() || self.regions.contains(code));
        for code in codes {
            let before = old.listed_prices(code, None)?;
            let after = new.listed_prices(code, None)?;
            let mut pairs =
                BTreeMap::from_iter(before.iter().map(|it| (it.key(), [Some(it), None])));
            for price in &after {
                pairs.entry(price.key()).or_default()[1] = Some(price);
            }
            for pair in pairs.into_values() {
                match pair {
                    [Some(old), Some(new)] => {
                        let moved = &mut self.changes_of(new.kind()).moved;
                        moved.extend(PriceMove::between(old, new));
                    }
                    [Some(old), None] => self.changes_of(old.kind()).removed.push(old.clone()),
                    [None, Some(new)] => self.changes_of(new.kind()).added.push(new.clone()),
                    [None, None] => {}
                }
            }
        }
        let size = |change: &PriceMove| change.change_percent.map_or(-1.0, f64::abs);
        for kind in self.by_kind().map(|(kind, _)| kind) {
            let moved = &mut self.changes_of(kind).moved;
            moved.sort_by(|a, b| size(b).total_cmp(&size(a)));
        }
        Ok(())
    }

    fn counts(&self) -> Record {
        let mut counts = Record::new();
        let mut count = |name: &str, number: usize| counts.insert(name.into(), number.into());
        count("types_added", self.types_added.len());
        count("types_retired", self.types_retired.len());
        let (up, down) = self.prices.ups_and_downs();
        count("prices_up", up);
        count("prices_down", down);
        let names = [
            "prices",
            "commitments",
            "dedicated_prices",
            "host_prices",
            "other_prices",
        ];
        for (name, (_, changes)) in names.iter().zip(self.by_kind()) {
            count(&format!("{name}_moved"), changes.moved.len());
            count(&format!("{name}_added"), changes.added.len());
            count(&format!("{name}_removed"), changes.removed.len());
        }
        count("offerings_gained", self.offerings_gained.len());
        count("offerings_lost", self.offerings_lost.len());
        counts
    }
}

/// Empty for all. Only one of the catalogs needs to have a region.
fn regions_of_either(old: &Store, new: &Store, typed: &[String]) -> Result<Vec<String>> {
    let mut codes = BTreeSet::new();
    for one in typed.chunks(1) {
        match (places::codes(old, one), places::codes(new, one)) {
            (Err(_), Err(error)) => return Err(error),
            (before, after) => codes.extend(before.into_iter().chain(after).flatten()),
        }
    }
    if typed.iter().any(|text| kebab(text) == ALL) {
        codes.clear();
    }
    Ok(Vec::from_iter(codes))
}

impl PriceChanges {
    pub(crate) fn is_empty(&self) -> bool {
        self.moved.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }

    /// A move to another currency is neither.
    pub(crate) fn ups_and_downs(&self) -> (usize, usize) {
        let comparable = self.moved.iter().filter(|it| it.change_percent.is_some());
        let (up, down): (Vec<_>, Vec<_>) = comparable.partition(|it| it.new.price > it.old.price);
        (up.len(), down.len())
    }
}

fn with_prefix<S: Serializer>(prices: &PriceChanges, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    map.serialize_entry("prices_moved", &prices.moved)?;
    map.serialize_entry("prices_added", &prices.added)?;
    map.serialize_entry("prices_removed", &prices.removed)?;
    map.end()
}

impl PriceMove {
    fn between(old: &ListedPrice, new: &ListedPrice) -> Option<Self> {
        let figures = |price: &ListedPrice| (price.amount(), price.upfront, price.hourly);
        (figures(old) != figures(new)).then(|| Self {
            old: old.clone(),
            new: new.clone(),
            change_percent: change_percent(old.amount(), new.amount()),
        })
    }
}

/// One flat object: what the price is of, and then the figures of each side.
impl Serialize for PriceMove {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("region", &self.new.region)?;
        map.serialize_entry("zone_id", &self.new.zone_id)?;
        map.serialize_entry("instance_type", &self.new.instance_type)?;
        map.serialize_entry("family", &self.new.family)?;
        map.serialize_entry("os", &self.new.os)?;
        map.serialize_entry("capacity_type", &self.new.capacity_type)?;
        map.serialize_entry("tenancy", &self.new.tenancy)?;
        map.serialize_entry("commitment", &self.new.commitment)?;
        if self.new.product.is_some() {
            map.serialize_entry("product", &self.new.product)?;
            map.serialize_entry("detail", &self.new.detail)?;
            map.serialize_entry("unit", &self.new.unit)?;
            map.serialize_entry("above", &self.new.above)?;
        }
        for (side, price) in [("old", &self.old), ("new", &self.new)] {
            map.serialize_entry(&format_args!("{side}_upfront"), &price.upfront)?;
            map.serialize_entry(&format_args!("{side}_hourly"), &price.hourly)?;
            map.serialize_entry(&format_args!("{side}_price"), &price.price)?;
            map.serialize_entry(&format_args!("{side}_currency"), &price.currency)?;
        }
        map.serialize_entry("change_percent", &self.change_percent)?;
        map.end()
    }
}

/// From one price to another, to two decimals. There is no such figure across currencies.
pub fn change_percent(
    (old, old_currency): (f64, Currency),
    (new, new_currency): (f64, Currency),
) -> Option<f64> {
    (old_currency == new_currency).then(|| ((new / old - 1.0) * 10_000.0).round() / 100.0)
}

/// The types and offerings of one catalog, in the regions that are compared.
struct Contents {
    types: BTreeMap<String, TypeState>,
    offerings: BTreeSet<Offering>,
}

impl Contents {
    fn of(store: &Store, regions: &[String]) -> Result<Self> {
        let mut offerings = store.offerings()?;
        offerings.retain(|offering| regions.is_empty() || regions.contains(&offering.region));
        let types = store.type_states(regions)?.into_iter();
        Ok(Self {
            types: types.map(|state| (state.name.clone(), state)).collect(),
            offerings: offerings.into_iter().collect(),
        })
    }

    fn zones(&self) -> BTreeSet<&str> {
        BTreeSet::from_iter(self.offerings.iter().map(|it| it.zone_id.as_str()))
    }

    /// The types that this side knows and the other does not, or sells and the other does not.
    fn types_beyond(&self, other: &Self) -> Vec<String> {
        let is_beyond = |own: &&TypeState| match other.types.get(&own.name) {
            Some(theirs) => own.is_sold && !theirs.is_sold,
            None => true,
        };
        let in_regions = self.types.values().filter(|state| state.is_in_regions);
        Vec::from_iter(in_regions.filter(is_beyond).map(|it| it.name.clone()))
    }

    fn offerings_beyond(&self, other: &Self) -> Vec<Offering> {
        let compared = other.zones();
        let beyond = self.offerings.difference(&other.offerings);
        let beyond = beyond.filter(|offering| compared.contains(offering.zone_id.as_str()));
        beyond.cloned().collect()
    }
}
