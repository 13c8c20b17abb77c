//! Asking the catalog's price books what the machines of one bill cost.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::charge::{Charge, Cover, Gap, Machine, Price};
use crate::catalog::{PriceBook, Quote, Rate, Store, TypeFacts};
use crate::error::Result;
use crate::model::{Commitment, Expense, Market};
use crate::request::Pricing;

/// How a machine is paid for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// At AWS's public price, by which AWS itself compares a group's types.
    List,
    /// With the caller's discounts, and under this commitment if there is one.
    Own(Option<Commitment>),
}

/// So many machines of one type, to be priced.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate<'a> {
    pub machine: Machine,
    pub region: &'a str,
    pub zones: BTreeSet<String>,
    pub count: u64,
    /// The steady CPU that a burstable type pays credits for.
    pub load_millicores: i64,
}

/// What the catalog says about a candidate.
pub struct Quoted {
    /// One for each zone where spot prices differ by zone, and else just one. Never empty.
    pub prices: Vec<Price>,
    pub is_offered: bool,
}

pub struct Prices<'a> {
    store: &'a Store,
    pricing: &'a Pricing,
    /// By basis and load.
    books: BTreeMap<(Basis, i64), PriceBook<'a>>,
}

impl<'a> Prices<'a> {
    pub fn new(store: &'a Store, pricing: &'a Pricing) -> Self {
        Self {
            store,
            pricing,
            books: BTreeMap::new(),
        }
    }

    fn book(&mut self, basis: Basis, load_millicores: i64) -> &mut PriceBook<'a> {
        let book = self.books.entry((basis, load_millicores));
        book.or_insert_with(|| {
            let mut pricing = self.pricing.clone();
            match basis {
                Basis::List => (pricing.commitment, pricing.discounts) = (None, Vec::new()),
                Basis::Own(commitment) => pricing.commitment = commitment,
            }
            PriceBook::new(self.store, pricing).with_load(load_millicores)
        })
    }

    fn ask(&mut self, candidate: &Candidate, basis: Basis, load_millicores: i64) -> Result<Quote> {
        let Candidate {
            machine,
            region,
            zones,
            ..
        } = candidate;
        let name = machine.instance_type.as_deref().unwrap_or_default();
        // Only a burstable type's price depends on the load, so all others share one book.
        let is_burstable = |facts: Arc<TypeFacts>| facts.burstable == Some(true);
        let pays_credits =
            load_millicores > 0 && self.store.find_type(name)?.is_some_and(is_burstable);
        let book = self.book(basis, if pays_credits { load_millicores } else { 0 });
        book.price(name, region, machine.market(), zones)
    }

    pub fn quote(&mut self, candidate: &Candidate, basis: Basis) -> Result<Lookup> {
        let load_millicores = candidate.load_millicores;
        let price = match self.ask(candidate, basis, load_millicores)? {
            Quote::Priced(price) => price,
            Quote::Unpriced(reason) => return Ok(Err(Gap::Catalog(reason))),
        };
        let mut cover = None;
        if let Some(commitment) = price.commitment
            && let Quote::Priced(without_credits) = self.ask(candidate, basis, 0)?
        {
            cover = Some(Cover {
                commitment,
                rate: without_credits.lowest.cost,
                upfront: price.upfront.unwrap_or_default(),
            });
        }
        let at = |Rate { cost, as_of }: Rate| Price {
            cost,
            currency: price.currency,
            as_of,
            cover,
            is_by_zone: !price.by_zone.is_empty(),
            load_millicores,
        };
        let mut prices = Vec::from_iter(price.by_zone.iter().map(|(_, rate)| at(*rate)));
        if prices.is_empty() {
            prices.push(at(price.lowest));
        }
        let is_offered = price.is_offered;
        Ok(Ok(Quoted { prices, is_offered }))
    }

    /// Why no type at all has a price in this market, if none has.
    pub fn market_gap(&mut self, region: &str, market: Market) -> Result<Option<Gap>> {
        let gap = self.book(Basis::List, 0).market_gap(region, market)?;
        Ok(gap.map(Gap::Catalog))
    }
}

/// A missing price is an answer, and no error.
pub type Lookup = std::result::Result<Quoted, Gap>;

impl<'a> Candidate<'a> {
    /// The machines of a charge that has a price. `None` for any other charge.
    pub fn of(charge: &'a Charge) -> Option<Self> {
        Some(Self {
            machine: charge.item.product.machine()?.clone(),
            region: &charge.item.region,
            zones: charge.zones.clone(),
            count: charge.count?,
            load_millicores: charge.priced()?.load_millicores,
        })
    }

    pub fn hourly(&self, price: &Price) -> Expense {
        Expense::of(price.cost, self.count)
    }
}
