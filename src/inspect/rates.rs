//! A type's commitments, each set against the on-demand price, and its dedicated and host prices.

use serde::Serialize;

use crate::catalog::{ListedRate, PoolPrice, RateKind};
use crate::model::{Capacity, Currency};

#[derive(Serialize)]
pub struct Rates {
    pub commitments: Vec<ComparedRate>,
    pub dedicated_prices: Vec<ListedRate>,
    pub host_prices: Vec<ListedRate>,
}

/// The figures are `None` without an on-demand price of the same tenancy and currency.
#[derive(Serialize)]
pub struct ComparedRate {
    #[serde(flatten)]
    pub rate: ListedRate,
    pub on_demand_price: Option<f64>,
    pub saving_percent: Option<f64>,
    /// The share of the term that a machine must run for on demand to cost as much.
    pub break_even_percent: Option<f64>,
}

impl Rates {
    /// `listed` and `prices` are of one type and system.
    pub fn of(listed: Vec<ListedRate>, prices: &[PoolPrice]) -> Self {
        let of_kind = |kind| {
            let matching = listed.iter().filter(|rate| rate.subject.kind() == kind);
            Vec::from_iter(matching.cloned())
        };
        let mut rates = Self {
            commitments: Vec::new(),
            dedicated_prices: of_kind(RateKind::Dedicated),
            host_prices: of_kind(RateKind::Host),
        };
        for rate in of_kind(RateKind::Commitment) {
            let on_demand = rates.uncommitted(&rate, prices);
            let comparable = on_demand.filter(|(_, currency)| *currency == rate.currency);
            let price = comparable.map(|(price, _)| price);
            rates.commitments.push(ComparedRate::of(rate, price));
        }
        rates
    }

    /// What the same machine costs without the commitment.
    fn uncommitted(&self, rate: &ListedRate, prices: &[PoolPrice]) -> Option<(f64, Currency)> {
        let region = &rate.subject.region;
        if !rate.subject.is_shared() {
            let dedicated = self.dedicated_in(region)?;
            return Some((dedicated.price, dedicated.currency));
        }
        let mut in_region = prices.iter().filter(|price| price.region == *region);
        let shared = in_region.find(|price| price.capacity_type == Capacity::OnDemand)?;
        Some((shared.price, shared.currency))
    }

    pub fn commitments_in(&self, region: &str) -> Vec<&ComparedRate> {
        let is_there = |compared: &&ComparedRate| compared.rate.subject.region == region;
        self.commitments.iter().filter(is_there).collect()
    }

    pub fn dedicated_in(&self, region: &str) -> Option<&ListedRate> {
        let mut prices = self.dedicated_prices.iter();
        prices.find(|rate| rate.subject.region == region)
    }

    pub fn host_in(&self, region: &str) -> Option<&ListedRate> {
        let mut prices = self.host_prices.iter();
        prices.find(|rate| rate.subject.region == region)
    }
}

impl ComparedRate {
    fn of(rate: ListedRate, on_demand_price: Option<f64>) -> Self {
        let per_mille = on_demand_price.map(|price| (1000.0 * rate.price / price).round());
        Self {
            rate,
            on_demand_price,
            saving_percent: per_mille.map(|share| (1000.0 - share) / 10.0),
            break_even_percent: per_mille.map(|share| share / 10.0),
        }
    }
}
