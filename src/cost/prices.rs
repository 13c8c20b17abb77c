//! What one machine of a given type costs. Each market of each region is read once.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::line::{Gap, Item, Price};
use crate::catalog::{Offer, RegionData, Search, Store, Tariff, ZoneScope};
use crate::error::Result;
use crate::model::{Commitment, Currency, Market, Money, ZoneSet};
use crate::request::{Pricing, Request};
use crate::select::tariff;

pub struct PriceBook<'a> {
    store: &'a Store,
    /// It asks for no CPU, so burstable types cost their list price.
    request: Request,
    sheets: BTreeMap<(String, Market), Result<Sheet, Gap>>,
}

/// The prices of one market in one region.
struct Sheet {
    region: Arc<RegionData>,
    currency: Currency,
    is_by_zone: bool,
    /// By the name of their type: one offer, or one for each price among the zones.
    offers: HashMap<String, Vec<Offer>>,
    /// The plan, if the region has its rates.
    commitment: Option<Commitment>,
}

impl<'a> PriceBook<'a> {
    pub fn new(store: &'a Store, pricing: Pricing) -> Self {
        let request = Request {
            pricing,
            ..Request::default()
        };
        Self {
            store,
            request,
            sheets: BTreeMap::new(),
        }
    }

    /// Over several zones the dearest counts, and with none the cheapest, as in a selection.
    pub fn price(&mut self, item: &Item, zones: &BTreeSet<String>) -> Result<Result<Price, Gap>> {
        let (store, market) = (self.store, item.market());
        let name = item.instance_type.as_deref().unwrap_or_default();
        let sheet = Sheet::cached(&mut self.sheets, store, &self.request, item)?;
        let offers = sheet.as_ref().ok().and_then(|it| it.offers.get(name));
        let (sheet, offers) = match (sheet, offers) {
            (Ok(sheet), Some(offers)) => (sheet, offers.iter()),
            _ if store.find_type(name)?.is_none() => return Ok(Err(Gap::UnknownType)),
            (Ok(_), None) => return Ok(Err(Gap::NoPrice(market))),
            (Err(gap), _) => return Ok(Err(gap.clone())),
        };
        let offer = match sheet.is_by_zone && !zones.is_empty() {
            true => {
                let own = zone_set(&sheet.region, zones);
                let sold = offers.filter(|offer| offer.zones.overlaps(own));
                sold.max_by_key(|offer| offer.cost)
            }
            false => offers.min_by_key(|offer| offer.cost),
        };
        let Some((offer, cost)) = offer.and_then(|offer| Some((offer, offer.cost?))) else {
            return Ok(Err(Gap::NotInZone));
        };
        let upfront = match sheet.commitment {
            Some(_) => sheet.upfront(store, &self.request, market, offer.type_id)?,
            None => None,
        };
        Ok(Ok(Price {
            cost,
            currency: sheet.currency,
            as_of: offer.as_of.unwrap_or_default(),
            commitment: sheet.commitment.filter(|_| upfront.is_some()),
            upfront,
            is_by_zone: sheet.is_by_zone,
        }))
    }

    /// Whether the catalog knows that a priced type cannot launch in the region, or in any of
    /// these zones.
    pub fn is_withheld(&mut self, item: &Item, zones: &BTreeSet<String>) -> Result<bool> {
        let name = item.instance_type.as_deref().unwrap_or_default();
        let Ok(sheet) = Sheet::cached(&mut self.sheets, self.store, &self.request, item)? else {
            return Ok(false);
        };
        let Some(offer) = sheet.offers.get(name).and_then(|offers| offers.first()) else {
            return Ok(false);
        };
        let own = zone_set(&sheet.region, zones) & sheet.region.zones_with_offerings();
        let is_elsewhere = |offered: ZoneSet| !own.is_empty() && !offered.overlaps(own);
        Ok(!offer.is_confirmed || offer.offered.is_some_and(is_elsewhere))
    }

    /// Why the catalog has no price for any type in the machines' market, if it has none.
    pub fn market_gap(&mut self, item: &Item) -> Result<Option<Gap>> {
        let sheet = Sheet::cached(&mut self.sheets, self.store, &self.request, item)?;
        Ok(sheet.as_ref().err().cloned())
    }
}

fn zone_set(region: &RegionData, zones: &BTreeSet<String>) -> ZoneSet {
    let known = zones.iter().filter_map(|zone| region.zone(zone));
    known.map(|zone| zone.as_set()).collect()
}

impl Sheet {
    fn cached<'s>(
        sheets: &'s mut BTreeMap<(String, Market), Result<Self, Gap>>,
        store: &Store,
        request: &Request,
        item: &Item,
    ) -> Result<&'s Result<Self, Gap>> {
        Ok(match sheets.entry((item.region.clone(), item.market())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Self::read(store, request, item)?),
        })
    }

    fn read(store: &Store, request: &Request, item: &Item) -> Result<Result<Self, Gap>> {
        let market = item.market();
        let Some(region) = store.region(&item.region)? else {
            return Ok(Err(Gap::NoMarket(market)));
        };
        let rankings = store.rankings(&region, market.os, request.pricing.as_of)?;
        let of_market = rankings.iter().filter(|it| it.is_of_market(market));
        let asked = request.pricing.currency;
        let best = of_market.max_by_key(|it| (Some(it.currency) == asked, it.row_count));
        let Some(currency) = best.map(|ranking| ranking.currency) else {
            return Ok(Err(Gap::NoMarket(market)));
        };
        if asked.is_some_and(|asked| asked != currency) {
            return Ok(Err(Gap::OtherCurrency(currency)));
        }
        let tariff = tariff(store, request, &region, &rankings, market, currency)?;
        let mut offers = HashMap::<String, Vec<Offer>>::new();
        for offer in store.offers(&Search::of(tariff, ZoneScope::any_of(region.anywhere())))? {
            let name = store.facts(offer.type_id)?.name.clone();
            offers.entry(name).or_default().push(offer);
        }
        Ok(Ok(Self {
            currency,
            is_by_zone: tariff.is_by_zone(),
            commitment: tariff.commitment,
            offers,
            region: region.clone(),
        }))
    }

    /// `None` for a type that lacks the plan's rate.
    fn upfront(
        &self,
        store: &Store,
        request: &Request,
        market: Market,
        type_id: i64,
    ) -> Result<Option<Money>> {
        let tariff = Tariff {
            region: &self.region,
            market,
            currency: self.currency,
            as_of: request.pricing.as_of,
            ranking: None,
            commitment: self.commitment,
            discounts: &[],
            load_millicores: 0,
        };
        let context = store.commitment_context(&tariff, type_id)?;
        Ok(context.map(|context| context.upfront.unwrap_or_default()))
    }
}
