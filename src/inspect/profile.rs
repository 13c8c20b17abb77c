//! What `show` knows of a type: its attributes, and where it is offered at what price.

use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value as Json;

use super::notes::{self, *};
use crate::catalog::{
    ListedPrice, Offering, PriceBook, PriceKind, Quote, Record, RegionData, Store, ZoneData, places,
};
use crate::error::Result;
use crate::model::note::{Note, messages};
use crate::model::words::some_of;
use crate::model::{Attribute, Capacity, Currency, Market, Os, Refresh, names_a_mac};
use crate::request::Pricing;
use crate::request::quantity::{glob, is_literal};

/// Which prices and offerings are shown.
#[derive(Clone, Debug, Default)]
pub struct ShowOptions {
    /// Codes, names, patterns such as `eu-*`, or `all`. Without any, every region.
    pub regions: Vec<String>,
    /// Linux by default.
    pub os: Os,
    /// For several types and no `regions`, keeps to the default region, as a table has to.
    pub side_by_side: bool,
}

/// What `ec2db show` prints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profiles {
    /// In the order asked. A pattern's types go by family, and then from small to large.
    pub types: Vec<Profile>,
    /// The notes on all the types together.
    pub note_details: Vec<Note>,
    pub(crate) regions: Vec<Arc<RegionData>>,
    /// The default region if it is among `regions`, and else the first.
    pub(crate) home: Option<Arc<RegionData>>,
    /// Where commitments are compared: the regions that were named, or else the home region.
    pub(crate) commitment_regions: Vec<Arc<RegionData>>,
}

/// One type, with its offerings and one system's prices.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// Such as `m5.large`.
    #[serde(skip)]
    pub name: String,
    /// Its row of the view `instance_types`, or only `instance_type` if nothing describes it.
    #[serde(flatten)]
    pub attributes: Record,
    /// Its row of the view `karpenter_labels`.
    pub karpenter_labels: Option<Record>,
    /// The zones that offer it.
    pub offerings: Vec<Offering>,
    /// Every stored on-demand and spot price, whether or not a selection would use it.
    pub prices: Vec<ListedPrice>,
    /// By region, shared tenancy first, and then cheapest first.
    pub commitments: Vec<ComparedCommitment>,
    /// On-demand prices with dedicated tenancy.
    pub dedicated_prices: Vec<ListedPrice>,
    /// Prices of a whole Dedicated Host of its family.
    pub host_prices: Vec<ListedPrice>,
    /// The messages of `note_details`.
    pub notes: Vec<String>,
    /// The notes on this type alone.
    pub note_details: Vec<Note>,
    #[serde(skip)]
    pub(crate) os: Os,
    #[serde(skip)]
    is_described: bool,
    /// In each region, the lowest spot price that a selection would use.
    #[serde(skip)]
    lowest_spot: Vec<ListedPrice>,
}

/// A commitment's rate, set against the on-demand price of the same tenancy and currency.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ComparedCommitment {
    /// The commitment's own price.
    #[serde(flatten)]
    pub rate: ListedPrice,
    /// Without it, the other two figures are `None` as well.
    pub on_demand_price: Option<f64>,
    /// For a machine that always runs.
    pub saving_percent: Option<f64>,
    /// The share of the term that a machine must run for on demand to cost as much.
    pub break_even_percent: Option<f64>,
}

impl Profiles {
    pub(crate) fn of(
        store: &Store,
        typed: &[impl AsRef<str>],
        options: &ShowOptions,
        default_region: &str,
    ) -> Result<Self> {
        let names = type_names(store, typed)?;
        let names_regions = !options.regions.is_empty();
        let mut regions = if names_regions {
            places::regions(store, &options.regions)?
        } else {
            store.regions()?
        };
        let default = regions.iter().find(|region| region.code == default_region);
        let home = default.or(regions.first()).cloned();
        let mut commitment_regions = Vec::from_iter(home.clone());
        if names_regions {
            commitment_regions = regions.clone();
        } else if options.side_by_side && names.len() > 1 {
            regions = commitment_regions.clone();
        }

        let mut books = BTreeMap::new();
        let mut types = Vec::new();
        for name in names {
            let mut profile = Profile::of(store, name, &regions, options.os)?;
            for region in &regions {
                let lowest = profile.find_lowest_spot(store, &mut books, region)?;
                profile.lowest_spot.extend(lowest);
            }
            let alone = slice::from_ref(&profile);
            profile.note_details = notes_on(store, alone, &commitment_regions, options.os)?;
            profile.notes = messages(&profile.note_details);
            types.push(profile);
        }
        let note_details = notes_on(store, &types, &commitment_regions, options.os)?;
        Ok(Self {
            types,
            note_details,
            regions,
            home,
            commitment_regions,
        })
    }
}

/// Expands the patterns, and keeps each name once.
fn type_names(store: &Store, typed: &[impl AsRef<str>]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for text in typed.iter().map(AsRef::as_ref) {
        if is_literal(text) {
            names.push(text.trim().to_lowercase());
        } else {
            names.extend(store.types_matching(&glob(text)?)?);
        }
    }
    Ok(names.into_iter().unique().collect())
}

/// `regions` are those where commitments are compared.
fn notes_on(
    store: &Store,
    types: &[Profile],
    regions: &[Arc<RegionData>],
    os: Os,
) -> Result<Vec<Note>> {
    let mut found = Vec::new();
    for Profile { name, .. } in types.iter().filter(|profile| !profile.is_described) {
        let message =
            format!("the catalog does not describe {name}; `ec2db update` loads its attributes");
        found.push(UNDESCRIBED_TYPE.note(message).about([name]));
    }

    // A Mac's commitments belong to its host, so only the other types should have any.
    let (macs, mut others): (Vec<_>, Vec<_>) = types.iter().partition(|it| it.is_mac());
    let codes = Vec::from_iter(regions.iter().map(|region| region.code.as_str()));
    let mut unloaded = Vec::new();
    for region in regions {
        if !others.is_empty() && store.commitment_rankings(region, os, None)?.is_empty() {
            unloaded.push(region.code.as_str());
        }
    }
    others.retain(|it| codes.iter().all(|code| it.commitments_in(code).is_empty()));
    if !unloaded.is_empty() {
        let refresh = Refresh::of(unloaded.clone(), os).with_commitments();
        let message = format!(
            "no Savings Plans or Reserved terms are loaded for {os} in {}; `{refresh}` loads them",
            some_of(&unloaded)
        );
        found.push(COMMITMENTS_NOT_LOADED.note(message).about(unloaded));
    } else if !others.is_empty() && !codes.is_empty() {
        let names = Vec::from_iter(others.iter().map(|profile| profile.name.as_str()));
        let refresh = Refresh::of(codes.clone(), os).with_commitments();
        let message = format!(
            "no loaded Savings Plan or Reserved term covers {} in {}; \
             `{refresh}` loads all that AWS sells",
            some_of(&names),
            some_of(&codes)
        );
        found.push(TYPE_WITHOUT_COMMITMENTS.note(message).about(names));
    }

    let mut without_hosts = codes;
    without_hosts.retain(|code| macs.iter().any(|mac| mac.host_in(code).is_none()));
    if !without_hosts.is_empty() {
        let refresh = Refresh::of(without_hosts.clone(), Os::Linux).with_hosts();
        let message = format!(
            "a Mac is sold only as a Dedicated Host, and no price for it is loaded in {}; \
             `{refresh}` loads those that AWS lists",
            some_of(&without_hosts)
        );
        found.push(HOST_NOT_LOADED.note(message).about(without_hosts));
    }

    let mut prices = Vec::from_iter(types.iter().flat_map(|profile| &profile.prices));
    let priced_by_host = types.iter().filter(|profile| profile.is_priced_by_host());
    prices.extend(priced_by_host.flat_map(|mac| &mac.host_prices));
    found.extend(notes::stale_prices(&prices, os));
    Ok(found)
}

impl Profile {
    fn of(store: &Store, name: String, regions: &[Arc<RegionData>], os: Os) -> Result<Self> {
        store.known_type(&name)?;
        let mut offerings = store.type_offerings(&name)?;
        offerings.retain(|offering| regions.iter().any(|it| it.code == offering.region));
        let mut listed = Vec::new();
        for region in regions {
            listed.extend(store.listed_prices(&region.code, Some((&name, os)))?);
        }
        listed.sort_by(|a, b| a.key().cmp(&b.key()));
        let mut take = |kind| Vec::from_iter(listed.extract_if(.., |price| price.kind() == kind));

        let card = store.type_card(&name)?;
        let name_alone = || Record::from_iter([("instance_type".into(), name.as_str().into())]);
        let mut profile = Self {
            is_described: card.is_some(),
            attributes: card.unwrap_or_else(name_alone),
            karpenter_labels: store.type_labels(&name)?,
            offerings,
            prices: take(PriceKind::Shared),
            commitments: Vec::new(),
            dedicated_prices: take(PriceKind::Dedicated),
            host_prices: take(PriceKind::Host),
            notes: Vec::new(),
            note_details: Vec::new(),
            lowest_spot: Vec::new(),
            name,
            os,
        };
        let mut rates = take(PriceKind::Commitment);
        rates.sort_by(|a, b| {
            let group = |rate: &ListedPrice| (!rate.is_shared(), rate.currency);
            let by_group = a.region.cmp(&b.region).then(group(a).cmp(&group(b)));
            by_group.then(a.price.total_cmp(&b.price))
        });
        profile.commitments = rates.into_iter().map(|it| profile.compared(it)).collect();
        Ok(profile)
    }

    fn compared(&self, rate: ListedPrice) -> ComparedCommitment {
        let on_demand = if rate.is_shared() {
            self.on_demand_in(&rate.region)
        } else {
            self.dedicated_in(&rate.region)
        };
        let on_demand = on_demand.filter(|price| price.currency == rate.currency);
        let on_demand_price = on_demand.map(|price| price.price);
        let per_mille = on_demand_price.map(|price| (1000.0 * rate.price / price).round());
        ComparedCommitment {
            rate,
            on_demand_price,
            saving_percent: per_mille.map(|share| (1000.0 - share) / 10.0),
            break_even_percent: per_mille.map(|share| share / 10.0),
        }
    }

    /// In the on-demand price's currency if there is one, and else in dollars if possible.
    fn find_lowest_spot<'a>(
        &self,
        store: &'a Store,
        books: &mut BTreeMap<Currency, PriceBook<'a>>,
        region: &RegionData,
    ) -> Result<Option<ListedPrice>> {
        let wanted = self.on_demand_in(&region.code).map(|price| price.currency);
        let listed = self.prices_in(&region.code, Capacity::Spot);
        let listed = Vec::from_iter(listed.filter(|it| wanted.is_none_or(|c| c == it.currency)));
        let currencies = listed.iter().map(|it| it.currency).unique();
        for currency in currencies.sorted_by_key(|it| (*it != Currency::USD, *it)) {
            let pricing = Pricing {
                currency: Some(currency),
                ..Pricing::default()
            };
            let book = books
                .entry(currency)
                .or_insert(PriceBook::new(store, pricing));
            let quote = book.price(&self.name, &region.code, Market::spot(self.os), [""; 0])?;
            let Quote::Priced(price) = quote else {
                continue;
            };
            let zone = price.by_zone.first().map(|(zone, _)| zone);
            // A zone's price does not count where the type is known not to be offered.
            if zone.is_none() || price.is_offered || !region.has_offerings() {
                let row = listed.iter().find(|row| row.zone_id.as_ref() == zone);
                return Ok(row.copied().cloned());
            }
        }
        Ok(None)
    }

    pub(crate) fn is_mac(&self) -> bool {
        names_a_mac(&self.name)
    }

    /// A Mac's host stands in for its on-demand price, as it does in a selection.
    pub(crate) fn is_priced_by_host(&self) -> bool {
        self.is_mac() && self.os == Os::Linux && !self.host_prices.is_empty()
    }

    /// `None` if it is unknown.
    pub(crate) fn value(&self, attribute: Attribute) -> Option<&Json> {
        let value = self.attributes.get(attribute.column());
        value.filter(|value| !value.is_null())
    }

    pub(crate) fn has(&self, flag: Attribute) -> Option<bool> {
        Some(self.value(flag)?.as_i64()? != 0)
    }

    pub(crate) fn zones_in(&self, region: &str) -> Vec<&str> {
        let offerings = self.offerings.iter().filter(|found| found.region == region);
        offerings.map(|found| found.zone_id.as_str()).collect()
    }

    pub(crate) fn is_offered_in(&self, zone: &ZoneData) -> bool {
        self.offerings.iter().any(|it| it.zone_id == zone.code)
    }

    pub(crate) fn on_demand_in(&self, region: &str) -> Option<&ListedPrice> {
        self.prices_in(region, Capacity::OnDemand).next()
    }

    pub(crate) fn on_demand_or_host_in(&self, region: &str) -> Option<&ListedPrice> {
        let host = self.host_in(region).filter(|_| self.is_priced_by_host());
        self.on_demand_in(region).or(host)
    }

    pub(crate) fn spot_in(&self, region: &str) -> Option<&ListedPrice> {
        self.lowest_spot.iter().find(|it| it.region == region)
    }

    pub(crate) fn dedicated_in(&self, region: &str) -> Option<&ListedPrice> {
        self.dedicated_prices.iter().find(|it| it.region == region)
    }

    pub(crate) fn host_in(&self, region: &str) -> Option<&ListedPrice> {
        self.host_prices.iter().find(|it| it.region == region)
    }

    pub(crate) fn commitments_in(&self, region: &str) -> Vec<&ComparedCommitment> {
        let commitments = self.commitments.iter();
        commitments.filter(|it| it.rate.region == region).collect()
    }

    fn prices_in(&self, region: &str, capacity: Capacity) -> impl Iterator<Item = &ListedPrice> {
        let in_region = self.prices.iter().filter(move |it| it.region == region);
        in_region.filter(move |price| price.capacity_type == Some(capacity))
    }
}
