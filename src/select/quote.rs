//! What one given machine costs.

use std::collections::BTreeMap;

use crate::catalog::{Ranking, RegionData, Search, Store, Tariff, ZoneScope};
use crate::error::Result;
use crate::model::{Capacity, Currency, Market, Moment, Money, Purchase, ZoneSet};
use crate::request::{Request, Test};

#[derive(Clone, Copy, Debug)]
pub struct Quote {
    pub cost: Money,
    pub as_of: Moment,
}

/// The request's commitment, discounts, credits and day, in one market of a region.
pub fn tariff<'a>(
    store: &Store,
    request: &'a Request,
    region: &'a RegionData,
    rankings: &[Ranking],
    market: Market,
    currency: Currency,
) -> Result<Tariff<'a>> {
    let counts = |ranking: &&Ranking| ranking.in_use && ranking.is_of(market, currency);
    let mut commitment = request
        .pricing
        .commitment
        .filter(|_| market.purchase == Purchase::OnDemand);
    if let Some(asked) = commitment {
        let committed = market.bought(Purchase::Committed(asked));
        let loaded = store.commitment_rankings(region, market.os, request.pricing.as_of)?;
        commitment = commitment.filter(|_| loaded.iter().any(|it| it.is_of(committed, currency)));
    }
    Ok(Tariff {
        region,
        market,
        currency,
        as_of: request.pricing.as_of,
        ranking: rankings.iter().find(counts).copied(),
        commitment,
        discounts: &request.pricing.discounts,
        load_millicores: request.charged_millicores(),
    })
}

/// The same region and currency as `like`, in another market.
pub fn tariff_in<'a>(
    store: &Store,
    request: &'a Request,
    like: &Tariff<'a>,
    market: Market,
) -> Result<Tariff<'a>> {
    let rankings = store.rankings(like.region, market.os, like.as_of)?;
    tariff(
        store,
        request,
        like.region,
        &rankings,
        market,
        like.currency,
    )
}

/// The type's cost in the cheapest of `zones`, whether or not it can still be launched.
pub fn quote(store: &Store, tariff: Tariff, name: &str, zones: ZoneSet) -> Result<Option<Quote>> {
    let only = Test::Include(vec![name.into()]);
    // A price for the whole region holds in any of its zones.
    let zones = if tariff.is_by_zone() {
        zones
    } else {
        tariff.region.anywhere()
    };
    let search = Search {
        tests: vec![&only],
        ..Search::of(tariff, ZoneScope::any_of(zones))
    };
    let offers = store.offers(&search)?;
    let quotes = offers.iter().filter_map(|offer| {
        Some(Quote {
            cost: offer.cost?,
            as_of: offer.as_of?,
        })
    });
    Ok(quotes.min_by_key(|quote| quote.cost))
}

/// What each type that passes the request's constraints costs on demand in a region, by its key.
pub fn costs(
    store: &Store,
    request: &Request,
    region: &RegionData,
    currency: Currency,
) -> Result<BTreeMap<i64, Money>> {
    let market = request.pricing.market(Capacity::OnDemand);
    let rankings = store.rankings(region, market.os, request.pricing.as_of)?;
    let tariff = tariff(store, request, region, &rankings, market, currency)?;
    let search = Search {
        tests: request
            .need
            .constraints()
            .map(|constraint| &constraint.test)
            .collect(),
        ..Search::of(tariff, ZoneScope::any_of(region.anywhere()))
    };
    let offers = store.offers(&search)?.into_iter();
    Ok(offers
        .filter_map(|offer| Some((offer.type_id, offer.cost?)))
        .collect())
}
