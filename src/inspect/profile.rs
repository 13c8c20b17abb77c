//! What the catalog knows of a type: its attributes, and where it is offered at what price.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value as Json;

use super::rates::Rates;
use super::remark::Remark;
use crate::catalog::{
    ListedRate, Offering, PoolPrice, Record, RegionData, Store, ZoneData, places,
};
use crate::error::Result;
use crate::model::{Attribute, Capacity, Currency, Market, Os, Refresh, names_a_mac};

/// A Mac's host cannot be released sooner.
pub const MAC_MINIMUM_HOURS: f64 = 24.0;

pub enum Coverage {
    Everywhere,
    /// The home region alone.
    Home,
    /// As they were typed.
    Regions(Vec<String>),
}

pub struct ProfileQuestion {
    pub instance_types: Vec<String>,
    pub coverage: Coverage,
    pub default_region: String,
    pub os: Os,
}

pub struct Profiles {
    pub types: Vec<Profile>,
    pub regions: Vec<Arc<RegionData>>,
    /// The default region if it is among them, else the first.
    pub home: Option<Arc<RegionData>>,
    /// Where commitments are compared: the regions that were named, or else the home region.
    pub in_focus: Vec<String>,
    pub remarks: Vec<Remark>,
}

impl Profiles {
    pub fn of(store: &Store, question: ProfileQuestion) -> Result<Self> {
        let mut regions = match &question.coverage {
            Coverage::Everywhere | Coverage::Home => store.regions()?,
            Coverage::Regions(codes) => places::regions(store, codes)?,
        };
        let default = regions
            .iter()
            .find(|region| region.code == question.default_region);
        let home = default.or(regions.first()).cloned();
        if let Coverage::Home = question.coverage {
            regions = Vec::from_iter(home.clone());
        }
        let mut types = Vec::new();
        for name in question.instance_types {
            types.push(Profile::of(store, name, &regions, question.os)?);
        }
        let in_focus = match question.coverage {
            Coverage::Regions(_) => regions.as_slice(),
            Coverage::Everywhere | Coverage::Home => home.as_slice(),
        };
        let in_focus = in_focus.iter().map(|region| region.code.clone()).collect();
        let mut profiles = Self {
            types,
            regions,
            home,
            in_focus,
            remarks: Vec::new(),
        };
        let mut remarks = profiles.undescribed();
        remarks.extend(profiles.lack_of_commitments(store, question.os)?);
        remarks.extend(profiles.lack_of_hosts());
        profiles.remarks = remarks;
        Ok(profiles)
    }

    pub fn prices(&self) -> impl Iterator<Item = &PoolPrice> + Clone {
        let types = self.types.iter();
        types.flat_map(|profile| profile.prices.iter().chain(&profile.mac_prices))
    }

    fn undescribed(&self) -> Vec<Remark> {
        let undescribed = self.types.iter().filter(|profile| !profile.is_described);
        let remark = |profile: &Profile| Remark::Undescribed {
            instance_type: profile.name.clone(),
        };
        undescribed.map(remark).collect()
    }

    /// Not of Macs, whose plans belong to the host.
    fn lack_of_commitments(&self, store: &Store, os: Os) -> Result<Option<Remark>> {
        let types = Vec::from_iter(self.types.iter().filter(|profile| !profile.is_mac()));
        if types.is_empty() {
            return Ok(None);
        }
        let mut unloaded = Vec::new();
        for region in &self.in_focus {
            if !store.lists_commitments(region, os)? {
                unloaded.push(region.as_str());
            }
        }
        if !unloaded.is_empty() {
            let refresh = Refresh::of(unloaded, os).with_commitments();
            return Ok(Some(Remark::CommitmentsNotLoaded(refresh)));
        }
        let regions = || self.in_focus.iter().map(String::as_str);
        let mut instance_types = Vec::new();
        for profile in types {
            let has_none = |region| profile.rates.commitments_in(region).is_empty();
            if !self.in_focus.is_empty() && regions().all(has_none) {
                instance_types.push(profile.name.clone());
            }
        }
        Ok((!instance_types.is_empty()).then(|| Remark::Uncommitted {
            instance_types,
            refresh: Refresh::of(regions(), os).with_commitments(),
        }))
    }

    fn lack_of_hosts(&self) -> Option<Remark> {
        let lacks_a_host = |region: &&str| {
            let mut macs = self.types.iter().filter(|profile| profile.is_mac());
            macs.any(|mac| mac.rates.host_in(region).is_none())
        };
        let regions = self.in_focus.iter().map(String::as_str);
        let refresh = Refresh::of(regions.filter(lacks_a_host), Os::Linux).with_hosts();
        (!refresh.regions.is_empty()).then_some(Remark::HostNotLoaded(refresh))
    }
}

/// One type, with its offerings and one system's prices in the regions in question.
#[derive(Serialize)]
pub struct Profile {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub os: Os,
    #[serde(skip)]
    is_described: bool,
    /// Its row of `instance_types`, or its name alone.
    #[serde(flatten)]
    pub attributes: Record,
    karpenter_labels: Option<Record>,
    pub offerings: Vec<Offering>,
    /// All that are stored, whether or not they count.
    pub prices: Vec<PoolPrice>,
    #[serde(flatten)]
    pub rates: Rates,
    /// A Mac's hosts, which stand in for its on-demand prices as they do in a selection.
    #[serde(skip)]
    mac_prices: Vec<PoolPrice>,
}

impl Profile {
    fn of(store: &Store, name: String, regions: &[Arc<RegionData>], os: Os) -> Result<Self> {
        store.known_type(&name)?;
        let is_wanted = |code: &str| regions.iter().any(|region| region.code == code);
        let mut offerings = store.type_offerings(&name)?;
        offerings.retain(|offering| is_wanted(&offering.region));
        let mut prices = store.type_prices(&name)?;
        prices.retain(|price| is_wanted(&price.region) && price.os == os);
        let mut rates = Vec::new();
        for region in regions {
            rates.extend(store.type_rates(&name, &region.code, os)?);
        }
        let card = store.type_card(&name)?;
        let name_alone = || Record::from_iter([("instance_type".into(), name.as_str().into())]);
        let mut profile = Self {
            os,
            is_described: card.is_some(),
            attributes: card.unwrap_or_else(name_alone),
            karpenter_labels: store.type_labels(&name)?,
            offerings,
            rates: Rates::of(rates, &prices),
            mac_prices: Vec::new(),
            prices,
            name,
        };
        if profile.is_mac() && os == Os::Linux {
            let hosts = profile.rates.host_prices.iter();
            profile.mac_prices = hosts.map(|host| profile.priced_as(host)).collect();
        }
        Ok(profile)
    }

    fn priced_as(&self, host: &ListedRate) -> PoolPrice {
        PoolPrice {
            region: host.subject.region.clone(),
            zone_id: None,
            instance_type: self.name.clone(),
            os: self.os,
            capacity_type: Capacity::OnDemand,
            price: host.price,
            currency: host.currency,
            as_of: host.as_of.clone(),
        }
    }

    pub fn is_mac(&self) -> bool {
        names_a_mac(&self.name)
    }

    pub fn is_priced_by_host(&self) -> bool {
        !self.mac_prices.is_empty()
    }

    /// The on-demand price, or a Mac's host's.
    pub fn on_demand_or_host_in(&self, region: &RegionData) -> Option<&PoolPrice> {
        let host = self
            .mac_prices
            .iter()
            .find(|host| host.region == region.code);
        self.on_demand_in(region).or(host)
    }

    /// `None` if it is unknown.
    pub fn value(&self, attribute: Attribute) -> Option<&Json> {
        let value = self.attributes.get(attribute.column());
        value.filter(|value| !value.is_null())
    }

    pub fn has(&self, flag: Attribute) -> Option<bool> {
        Some(self.value(flag)?.as_i64()? != 0)
    }

    pub fn zones_in(&self, region: &str) -> Vec<&str> {
        let offerings = self.offerings.iter().filter(|found| found.region == region);
        offerings.map(|found| found.zone_id.as_str()).collect()
    }

    pub fn is_offered_in(&self, zone: &ZoneData) -> bool {
        self.offerings
            .iter()
            .any(|found| found.zone_id == zone.code)
    }

    pub fn on_demand_in(&self, region: &RegionData) -> Option<&PoolPrice> {
        self.prices_in(region, Market::on_demand(self.os)).next()
    }

    /// The lowest that a selection would use, in the on-demand price's currency if there is one.
    pub fn spot_in(&self, region: &RegionData) -> Option<&PoolPrice> {
        let currency = self.on_demand_in(region).map(|price| price.currency);
        // Amounts compare only within a currency.
        let group = |price: &PoolPrice| (price.currency != Currency::USD, price.currency);
        self.prices_in(region, Market::spot(self.os))
            .filter(|price| currency.is_none_or(|currency| currency == price.currency))
            .filter(|price| self.counts(price, region))
            .min_by(|a, b| group(a).cmp(&group(b)).then(a.price.total_cmp(&b.price)))
    }

    fn prices_in(&self, region: &RegionData, market: Market) -> impl Iterator<Item = &PoolPrice> {
        let in_region = self
            .prices
            .iter()
            .filter(|price| price.region == region.code);
        in_region.filter(move |price| price.market() == market)
    }

    /// Whether the price is of the grain in use, and of a zone where the type may launch.
    fn counts(&self, price: &PoolPrice, region: &RegionData) -> bool {
        let grain_in_use = region.grain_in_use(price.market(), price.currency);
        let zone = price.zone_id.as_ref().and_then(|zone| region.zone(zone));
        let may_launch = |zone: &ZoneData| {
            zone.is_ordinary() && (zone.offered_at.is_none() || self.is_offered_in(zone))
        };
        grain_in_use == Some(price.grain()) && zone.is_none_or(may_launch)
    }
}
