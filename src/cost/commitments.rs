//! What a bill would come to under each Savings Plan and Reserved term.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::charge::{Charge, Price, is_on_demand};
use super::notes;
use super::price_notes::check_age;
use super::prices::{Basis, Candidate, Prices};
use super::total::per_hour;
use crate::catalog::Store;
use crate::error::Result;
use crate::input::machines::MonthlyHours;
use crate::model::note::Note;
use crate::model::{Commitment, Currency, Expense, Moment, Purchase};
use crate::request::Pricing;

/// The lines of one currency, with those that one commitment can cover at its rates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CommitmentTotal {
    /// Such as `compute:1yr:no-upfront`.
    pub commitment: String,
    /// The amount to buy: what the covered machines cost an hour, the upfront part included.
    pub hourly_commitment: f64,
    /// What the whole bill would be, with spot, uncovered machines and the other charges.
    pub hourly: f64,
    /// What is paid at once. The other amounts spread it over the term.
    pub upfront: f64,
    /// As `hourly`, for a month.
    pub monthly: f64,
    /// Such as `USD`.
    pub currency: String,
    /// The machines that stay on demand: those that lack the rate, or run only part of the time.
    pub uncovered: u64,
    /// The date of its oldest rate.
    pub price_as_of: Option<String>,
}

#[derive(Default)]
struct Sums {
    monthly: Expense,
    to_buy: Expense,
    upfront: Expense,
    uncovered: u64,
    oldest: Option<Moment>,
}

/// The bill as it stands under each commitment that is loaded for any of its machines, cheapest
/// first.
pub fn commitment_totals(
    store: &Store,
    pricing: &Pricing,
    charges: &[Charge],
    notes: &mut Vec<Note>,
) -> Result<Vec<CommitmentTotal>> {
    let priced = charges.iter().filter(|charge| charge.price.is_ok());
    let on_demand = Vec::from_iter(priced.filter(|charge| is_on_demand(charge)));
    let loaded = loaded_commitments(store, pricing, &on_demand)?;
    if loaded.is_empty() && !on_demand.is_empty() {
        notes.push(notes::no_commitments(&on_demand));
    }

    let mut prices = Prices::new(store, pricing);
    let mut totals = Vec::new();
    for commitment in loaded {
        let by_currency = sums_under(commitment, charges, &mut prices)?;
        if let Some(oldest) = by_currency.values().filter_map(|sums| sums.oldest).min() {
            let mut pricing = pricing.clone();
            pricing.commitment = Some(commitment);
            notes.extend(check_age(store, &pricing, &on_demand, oldest)?);
        }
        let of_currency = |(currency, sums)| (currency, sums, commitment);
        totals.extend(by_currency.into_iter().map(of_currency));
    }
    totals.sort_by_key(|(currency, sums, _)| (*currency, sums.monthly));
    let total = |(currency, sums, commitment): (Currency, Sums, Commitment)| CommitmentTotal {
        commitment: commitment.to_string(),
        hourly_commitment: sums.to_buy.to_f64(),
        hourly: per_hour(sums.monthly),
        upfront: sums.upfront.to_f64(),
        monthly: sums.monthly.to_f64(),
        currency: currency.to_string(),
        uncovered: sums.uncovered,
        price_as_of: sums.oldest.and_then(|oldest| oldest.date()),
    };
    Ok(totals.into_iter().map(total).collect())
}

fn sums_under(
    commitment: Commitment,
    charges: &[Charge],
    prices: &mut Prices,
) -> Result<BTreeMap<Currency, Sums>> {
    let mut by_currency = BTreeMap::<_, Sums>::new();
    let mut known = BTreeMap::new();
    for charge in charges {
        let (Some(mut price), Some(count)) = (charge.priced(), charge.count) else {
            continue;
        };
        if let Some(monthly) = charge.metered.as_ref().and(charge.monthly()) {
            let sums = by_currency.entry(price.currency).or_default();
            sums.monthly = sums.monthly + monthly.likely;
            continue;
        }
        if is_on_demand(charge) && charge.item.hours == MonthlyHours::ALWAYS {
            let key = (&charge.item.product, &charge.item.region, price);
            price = match known.get(&key) {
                Some(price) => *price,
                None => price_under(commitment, charge, prices)?.unwrap_or(price),
            };
            known.insert(key, price);
        }
        let sums = by_currency.entry(price.currency).or_default();
        sums.monthly = sums.monthly + charge.in_a_month(Expense::of(price.cost, count));
        if let Some(cover) = price.cover {
            sums.to_buy = sums.to_buy + Expense::of(cover.rate, count);
            sums.upfront = sums.upfront + Expense::of(cover.upfront, count);
            sums.oldest = Some(sums.oldest.map_or(price.as_of, |it| it.min(price.as_of)));
        } else if is_on_demand(charge) {
            sums.uncovered = sums.uncovered.saturating_add(count);
        }
    }
    Ok(by_currency)
}

fn price_under(
    commitment: Commitment,
    charge: &Charge,
    prices: &mut Prices,
) -> Result<Option<Price>> {
    let Some(candidate) = Candidate::of(charge) else {
        return Ok(None);
    };
    let quoted = prices.quote(&candidate, Basis::Own(Some(commitment)))?;
    Ok(quoted.ok().and_then(|it| it.prices.first().copied()))
}

fn loaded_commitments(
    store: &Store,
    pricing: &Pricing,
    charges: &[&Charge],
) -> Result<BTreeSet<Commitment>> {
    let markets = charges
        .iter()
        .filter_map(|it| Some((&it.item.region, it.market()?)));
    let mut loaded = BTreeSet::new();
    for (region, market) in BTreeSet::from_iter(markets) {
        let Some(region) = store.region(region)? else {
            continue;
        };
        let rankings = store.commitment_rankings(&region, market.os, pricing.as_of)?;
        loaded.extend(Commitment::all().filter(|commitment| {
            let committed = market.bought(Purchase::Committed(*commitment));
            rankings.iter().any(|it| it.is_of_market(committed))
        }));
    }
    Ok(loaded)
}
