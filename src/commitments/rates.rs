//! The catalog's prices for each kind of usage.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{PriceBook, Quote, Store};
use crate::error::{Result, bail};
use crate::input::usage::{Kind, Resource};
use crate::model::{Commitment, Currency, Market, Moment, Refresh, Scheme};
use crate::request::Pricing;

/// For an hour of one unit.
#[derive(Clone)]
pub struct Rates {
    pub list: f64,
    pub plans: BTreeMap<Commitment, f64>,
}

pub struct Prices {
    /// A kind without a list price is absent.
    pub by_kind: BTreeMap<Kind, Rates>,
    pub currency: Currency,
    pub oldest: Option<Moment>,
}

impl Prices {
    pub fn load(store: &Store, kinds: &BTreeSet<&Kind>) -> Result<Self> {
        let currencies = BTreeSet::from_iter(kinds.iter().map(|kind| kind.region.currency()));
        if currencies.len() > 1 {
            bail!("no plan covers both China and other regions; give each one's usage apart");
        }
        let mut prices = Self {
            by_kind: BTreeMap::new(),
            currency: currencies.first().copied().unwrap_or(Currency::USD),
            oldest: None,
        };
        let mut book = prices.book(store, None);
        for &kind in kinds {
            if let Some(list) = prices.rate(&mut book, kind, None)? {
                let plans = BTreeMap::new();
                prices.by_kind.insert(kind.clone(), Rates { list, plans });
            }
        }
        for plan in Commitment::all().filter(|it| it.kind.scheme() == Scheme::SavingsPlans) {
            let mut book = prices.book(store, Some(plan));
            for &kind in kinds {
                let rate = prices.rate(&mut book, kind, Some(plan))?;
                if let (Some(rate), Some(rates)) = (rate, prices.by_kind.get_mut(kind)) {
                    rates.plans.insert(plan, rate);
                }
            }
        }
        Ok(prices)
    }

    fn book<'a>(&self, store: &'a Store, commitment: Option<Commitment>) -> PriceBook<'a> {
        let pricing = Pricing {
            commitment,
            currency: Some(self.currency),
            ..Pricing::default()
        };
        PriceBook::new(store, pricing)
    }

    /// `plan` is the book's.
    fn rate(
        &mut self,
        book: &mut PriceBook,
        kind: &Kind,
        plan: Option<Commitment>,
    ) -> Result<Option<f64>> {
        let region = kind.region.as_str();
        let found = match &kind.resource {
            Resource::Instance(machine) => {
                match book.price(machine.name.as_str(), region, market(kind), [""; 0])? {
                    Quote::Priced(price) if price.commitment == plan => {
                        Some((price.lowest.cost.to_f64(), price.lowest.as_of))
                    }
                    _ => None,
                }
            }
            Resource::Fargate(meter) => {
                let price = match plan {
                    Some(plan) => book.meter_under(region, meter, plan)?,
                    None => book.meter(region, meter)?,
                };
                let price = price.filter(|price| price.currency == self.currency);
                price.map(|price| (price.of(1.0).to_f64(), price.as_of))
            }
        };
        let Some((rate, as_of)) = found.filter(|(rate, _)| *rate > 0.0) else {
            return Ok(None);
        };
        self.oldest = Some(self.oldest.map_or(as_of, |oldest| oldest.min(as_of)));
        Ok(Some(rate))
    }

    pub fn loaded_plans(&self) -> BTreeSet<Commitment> {
        let plans = self.by_kind.values().flat_map(|rates| rates.plans.keys());
        plans.copied().collect()
    }
}

pub fn market(kind: &Kind) -> Market {
    let machine = kind.machine();
    machine.map_or_else(Market::default, |it| {
        Market::with_tenancy(it.os, it.tenancy)
    })
}

/// The commands that load the prices and rates of these kinds, one for each system and tenancy.
pub fn refreshes<'a>(kinds: impl IntoIterator<Item = &'a Kind>) -> Vec<Refresh> {
    let mut regions = BTreeMap::<Market, BTreeSet<&str>>::new();
    for kind in kinds {
        regions
            .entry(market(kind))
            .or_default()
            .insert(kind.region.as_str());
    }
    let refresh = |(market, regions)| Refresh::of_market(regions, market).with_commitments();
    regions.into_iter().map(refresh).collect()
}
