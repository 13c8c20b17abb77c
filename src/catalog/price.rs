//! What one machine of a named type costs an hour, and the prices of what comes with it.

use std::collections::HashMap;
use std::sync::Arc;

use super::region::RegionData;
use super::search::{Offer, Search, ZoneScope};
use super::store::Store;
use crate::error::Result;
use crate::model::{
    Commitment, Currency, Market, Meter, MeterPrice, Moment, Money, Purchase, ZoneSet,
};
use crate::request::{Pricing, Test};

/// The catalog's answer for one machine.
#[derive(Clone, Debug)]
pub enum Quote {
    Priced(Price),
    Unpriced(NoPrice),
}

/// What a machine costs an hour, after discounts and commitments.
#[derive(Clone, Debug)]
pub struct Price {
    /// The two differ only where spot prices differ by zone.
    pub lowest: Rate,
    pub highest: Rate,
    /// The rate in each zone, by its id, cheapest first. Empty if one holds in the whole region.
    pub by_zone: Vec<(String, Rate)>,
    pub currency: Currency,
    /// Set if the rate is this commitment's. A type that has no such rate stays at on-demand.
    pub commitment: Option<Commitment>,
    /// What the commitment takes at once. The rate includes it, spread over the term.
    pub upfront: Option<Money>,
    /// False if the catalog knows that the type cannot launch in the region, or in any of the zones.
    pub is_offered: bool,
}

/// An hourly cost and its date. Under a commitment, the date is that of the commitment's rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate {
    pub cost: Money,
    pub as_of: Moment,
}

/// Why a machine has no price.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoPrice {
    UnknownType,
    /// The region has no prices at all in this market.
    NoMarket(Market),
    /// The market has prices, but none for the type.
    NotInMarket(Market),
    /// The type has spot prices, but in other zones.
    NotInZone,
    /// The market's prices are in this currency, and another was asked for.
    OtherCurrency(Currency),
}

/// Prices machines under one commitment, set of discounts, currency and day.
///
/// It remembers what it has read, so keep one book for a whole bill.
pub struct PriceBook<'a> {
    store: &'a Store,
    pricing: Pricing,
    load_millicores: i64,
    /// By region's key, market and the zones that were searched.
    markets: HashMap<(i64, Market, i64), MarketOffers>,
    meters: HashMap<(String, Meter, Purchase), Option<MeterPrice>>,
}

/// What has been read of one market in one region.
#[derive(Default)]
struct MarketOffers {
    /// By the type's key, cheapest first.
    offers: HashMap<i64, Vec<Offer>>,
    has_every_type: bool,
}

impl<'a> PriceBook<'a> {
    pub fn new(store: &'a Store, pricing: Pricing) -> Self {
        Self {
            store,
            pricing,
            load_millicores: 0,
            markets: HashMap::new(),
            meters: HashMap::new(),
        }
    }

    /// Adds the CPU credits that a burstable type pays for running this load all the time.
    pub fn with_load(mut self, millicores: i64) -> Self {
        self.load_millicores = millicores;
        self
    }

    /// `zones` are ids or names. Without any, every availability zone of the region counts.
    pub fn price(
        &mut self,
        instance_type: &str,
        region: &str,
        market: Market,
        zones: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Quote> {
        let Some(type_id) = self.store.type_id(instance_type)? else {
            return Ok(Quote::Unpriced(NoPrice::UnknownType));
        };
        let Some((region, currency)) = self.find_market(region, market)? else {
            return Ok(Quote::Unpriced(NoPrice::NoMarket(market)));
        };
        if let Some(reason) = self.wrong_currency(currency) {
            return Ok(Quote::Unpriced(reason));
        }
        let tariff = self
            .store
            .tariff(&self.pricing, &region, market, currency)?;
        let tariff = tariff.with_load(self.load_millicores);

        let named = region.named_zones(zones);
        let mut searched = region.anywhere();
        if tariff.is_by_zone() {
            searched |= named.unwrap_or_default();
        }
        let search = Search::of(tariff, ZoneScope::any_of(searched));
        let known = self.markets.entry((region.id, market, searched.0));
        let offers = known
            .or_default()
            .offers(self.store, &search, instance_type, type_id)?;
        Ok(quote(&search, offers, named))
    }

    /// The list price, in whichever currency the catalog has it. No discount applies.
    pub fn meter(&mut self, region: &str, meter: &Meter) -> Result<Option<MeterPrice>> {
        self.meter_bought(region, meter, Purchase::OnDemand)
    }

    /// The rate under a commitment, upfront part included. Only Fargate has one, under Compute plans.
    pub fn meter_under(
        &mut self,
        region: &str,
        meter: &Meter,
        commitment: Commitment,
    ) -> Result<Option<MeterPrice>> {
        self.meter_bought(region, meter, Purchase::Committed(commitment))
    }

    fn meter_bought(
        &mut self,
        region: &str,
        meter: &Meter,
        purchase: Purchase,
    ) -> Result<Option<MeterPrice>> {
        let key = (region.to_string(), meter.clone(), purchase);
        if let Some(known) = self.meters.get(&key) {
            return Ok(known.clone());
        }
        let price = self
            .store
            .meter_price(region, meter, purchase, self.pricing.as_of)?;
        self.meters.insert(key, price.clone());
        Ok(price)
    }

    /// Why no type at all has a price in this market, if none has.
    pub fn market_gap(&self, region: &str, market: Market) -> Result<Option<NoPrice>> {
        Ok(match self.find_market(region, market)? {
            Some((_, currency)) => self.wrong_currency(currency),
            None => Some(NoPrice::NoMarket(market)),
        })
    }

    /// The region, and the market's currency there: the one asked for, or else the commonest.
    fn find_market(
        &self,
        region: &str,
        market: Market,
    ) -> Result<Option<(Arc<RegionData>, Currency)>> {
        let Some(region) = self.store.region(region)? else {
            return Ok(None);
        };
        let Pricing {
            as_of, currency, ..
        } = self.pricing;
        let rankings = self.store.rankings(&region, market.os, as_of)?;
        let of_market = rankings.iter().filter(|it| it.is_of_market(market));
        let best = of_market.max_by_key(|it| (Some(it.currency) == currency, it.row_count));
        Ok(best.map(|ranking| (region.clone(), ranking.currency)))
    }

    fn wrong_currency(&self, found: Currency) -> Option<NoPrice> {
        let asked = self.pricing.currency?;
        (asked != found).then_some(NoPrice::OtherCurrency(found))
    }
}

impl MarketOffers {
    /// Many callers ask for one type, so the first is read alone. The second reads them all.
    fn offers(
        &mut self,
        store: &Store,
        search: &Search,
        name: &str,
        type_id: i64,
    ) -> Result<&[Offer]> {
        if self.offers.is_empty() && !self.has_every_type {
            let only = Test::Include(vec![name.into()]);
            let mut search = search.clone();
            search.tests.push(&only);
            self.offers.insert(type_id, store.offers(&search)?);
        } else if !self.has_every_type && !self.offers.contains_key(&type_id) {
            self.offers.clear();
            for offer in store.offers(search)? {
                self.offers.entry(offer.type_id).or_default().push(offer);
            }
            self.has_every_type = true;
        }
        Ok(self.offers.get(&type_id).map_or(&[], Vec::as_slice))
    }
}

/// `offers` are those of one type, and `named` the machine's zones if it has any.
fn quote(search: &Search, offers: &[Offer], named: Option<ZoneSet>) -> Quote {
    let tariff = &search.tariff;
    let region = tariff.region;
    let rate_of = |offer: &Offer| {
        Some(Rate {
            cost: offer.cost?,
            as_of: offer.as_of?,
        })
    };
    let Some((first, rate)) = offers.first().and_then(|it| Some((it, rate_of(it)?))) else {
        return Quote::Unpriced(NoPrice::NotInMarket(tariff.market));
    };

    let (mut lowest, mut highest) = (rate, rate);
    let mut by_zone = Vec::new();
    if tariff.is_by_zone() {
        for offer in offers {
            let zones = region.zones_in(offer.zones & named.unwrap_or(ZoneSet::ALL));
            by_zone.extend(zones.filter_map(|zone| Some((zone.code.clone(), rate_of(offer)?))));
        }
        let (Some(cheapest), Some(costliest)) = (by_zone.first(), by_zone.last()) else {
            return Quote::Unpriced(NoPrice::NotInZone);
        };
        (lowest, highest) = (cheapest.1, costliest.1);
    }

    let checked = named.unwrap_or_default() & region.zones_with_offerings();
    let is_elsewhere = |offered: ZoneSet| !checked.is_empty() && !offered.overlaps(checked);
    Quote::Priced(Price {
        lowest,
        highest,
        by_zone,
        currency: tariff.currency,
        commitment: tariff.commitment_of(first),
        upfront: first.upfront,
        is_offered: first.is_confirmed && !first.offered.is_some_and(is_elsewhere),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Measure, Os};

    /// Its prices are those of the files in `tests/fixtures/catalog-v2`.
    fn store() -> Store {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        Store::open(&root.join("tests/fixtures/catalog-v2.sqlite")).unwrap()
    }

    fn monthly(book: &mut PriceBook, volume_type: &str, measure: Measure, quantity: f64) -> f64 {
        let price = book.meter("us-east-1", &Meter::volume(volume_type, measure));
        price.unwrap().unwrap().of(quantity).to_f64()
    }

    #[test]
    fn volumes_are_priced_with_their_free_parts_and_tiers_in_an_old_catalog_too() {
        for store in [Store::baked_in().unwrap(), store()] {
            let book = &mut PriceBook::new(&store, Pricing::default());
            assert_eq!(monthly(book, "gp3", Measure::Gib, 40.0), 3.2);
            assert_eq!(monthly(book, "gp3", Measure::Iops, 3000.0), 0.0);
            assert_eq!(monthly(book, "gp3", Measure::Iops, 4000.0), 5.0);
            assert_eq!(monthly(book, "gp3", Measure::MibPerSecond, 130.0), 0.2);
            // 32,000 at 0.065, 32,000 at 0.0455 and 6,000 at 0.03185.
            assert_eq!(monthly(book, "io2", Measure::Iops, 70_000.0), 3727.1);
            // AWS's examples are of 2,000 GiB for 12 hours of a month of 30 days.
            let for_12_hours = |monthly: f64| format!("{:.3}", monthly * 12.0 / 720.0);
            assert_eq!(
                for_12_hours(monthly(book, "gp3", Measure::Gib, 2000.0)),
                "2.667"
            );
            assert_eq!(
                for_12_hours(monthly(book, "gp2", Measure::Gib, 2000.0)),
                "3.333"
            );
            let gp3 = Meter::volume("gp3", Measure::Gib);
            assert_eq!(book.meter("cn-north-1", &gp3).unwrap(), None);
        }
    }

    #[test]
    fn a_meter_has_no_price_before_it_was_first_seen() {
        let store = Store::baked_in().unwrap();
        let price_on = |day| {
            let pricing = Pricing {
                as_of: Some(Moment::parse(day).unwrap().latest()),
                ..Pricing::default()
            };
            let price = PriceBook::new(&store, pricing).meter("eu-west-1", &Meter::eks_cluster());
            price.unwrap().map(|price| price.of(1.0).to_f64())
        };
        assert_eq!(price_on("2025-05-31"), None);
        assert_eq!(price_on("2025-06-01"), Some(0.1));
    }

    #[test]
    fn a_missing_price_has_its_reason() {
        let store = store();
        let pricing = Pricing {
            currency: Some(Currency::USD),
            ..Pricing::default()
        };
        let mut book = PriceBook::new(&store, pricing);
        let (linux, windows) = (Market::default(), Market::on_demand(Os::Windows));
        let (spot, no_spot) = (linux.bought(Purchase::Spot), windows.bought(Purchase::Spot));
        for (name, region, market, expected) in [
            ("zz9.large", "us-east-1", linux, NoPrice::UnknownType),
            ("m5.large", "eu-west-1", linux, NoPrice::NoMarket(linux)),
            ("m5.large", "us-east-1", no_spot, NoPrice::NoMarket(no_spot)),
            (
                "t3.large",
                "us-east-1",
                windows,
                NoPrice::NotInMarket(windows),
            ),
            ("m5.large", "us-east-1", spot, NoPrice::NotInZone),
            (
                "m5.large",
                "cn-north-1",
                linux,
                NoPrice::OtherCurrency(Currency::CNY),
            ),
        ] {
            let quote = book.price(name, region, market, ["use1-az2"]).unwrap();
            assert!(
                matches!(quote, Quote::Unpriced(it) if it == expected),
                "{quote:?}"
            );
        }
    }
}
