//! What there is to say about the prices that a bill rests on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::charge::{Charge, is_on_demand};
use super::notes::{self, refresh};
use crate::catalog::{RegionData, Store};
use crate::error::Result;
use crate::input::machines::MonthlyHours;
use crate::model::note::{Code, Note};
use crate::model::{Moment, Purchase, Tenancy};
use crate::request::Pricing;
use crate::select::notes::{self as selection, REGION_WIDE_SPOT};
use crate::select::scope::{self, Dated};

/// Fails where the prices are older than the settings allow, or the commitment is not loaded.
pub fn on_prices(store: &Store, pricing: &Pricing, charges: &[Charge]) -> Result<Vec<Note>> {
    let priced = Vec::from_iter(charges.iter().filter(|charge| charge.price.is_ok()));
    let spot = priced.iter().copied().filter(|charge| {
        let market = charge.market();
        market.is_some_and(|market| market.purchase == Purchase::Spot)
    });
    let (by_zone, region_wide): (Vec<_>, Vec<_>) =
        spot.partition(|charge| charge.priced().is_some_and(|price| price.is_by_zone));
    let mut notes = Vec::from_iter(borrowed_zone_names(store, &by_zone)?);
    notes.extend(on_regions(REGION_WIDE_SPOT, &region_wide));
    if pricing.commitment.is_some() {
        notes.extend(on_commitment(store, pricing, &priced)?);
    }
    let mut markets = priced.iter().filter_map(|charge| charge.market());
    if markets.any(|market| market.tenancy == Tenancy::Dedicated) {
        notes.push(selection::dedicated_fee());
    }
    let dates = priced.iter().filter_map(|it| Some(it.priced()?.as_of));
    if let Some(oldest) = dates.min() {
        notes.extend(check_age(store, pricing, &priced, oldest)?);
    }
    Ok(notes)
}

/// Fails if prices of this date are older than the settings allow, and gives a note if they are old.
pub fn check_age(
    store: &Store,
    pricing: &Pricing,
    charges: &[&Charge],
    oldest: Moment,
) -> Result<Option<Note>> {
    let regions = regions(store, charges)?;
    scope::check_age(pricing, &regions, Dated::Prices, oldest)?;
    Ok(scope::staleness(pricing, &regions, oldest))
}

fn regions(store: &Store, charges: &[&Charge]) -> Result<Vec<Arc<RegionData>>> {
    let codes = BTreeSet::from_iter(charges.iter().map(|charge| &charge.item.region));
    let regions = codes.into_iter().map(|code| store.region(code));
    regions.filter_map(Result::transpose).collect()
}

/// A selection's note about the regions of these charges, if there are any.
pub fn on_regions(code: Code, charges: &[&Charge]) -> Option<Note> {
    (!charges.is_empty()).then(|| selection::on_regions(code, &refresh(charges), None))
}

/// For charges whose price or suggestion depends on which zone a name stands for.
pub fn borrowed_zone_names(store: &Store, charges: &[&Charge]) -> Result<Option<Note>> {
    for charge in charges {
        if let Some(region) = store.region(&charge.item.region)?
            && charge.zones.iter().any(|name| region.borrows_name(name))
        {
            return Ok(Some(selection::borrowed_zone_names(&region.code)));
        }
    }
    Ok(None)
}

/// Names the machines that stay on demand, and fails if the commitment's rates are not loaded.
fn on_commitment(store: &Store, pricing: &Pricing, priced: &[&Charge]) -> Result<Vec<Note>> {
    let on_demand = Vec::from_iter(priced.iter().copied().filter(|it| is_on_demand(it)));
    let is_uncovered = |charge: &&Charge| charge.priced().is_some_and(|it| it.cover.is_none());
    let uncovered = Vec::from_iter(on_demand.iter().copied().filter(is_uncovered));
    if uncovered.len() == on_demand.len()
        && let Some(market) = uncovered.first().and_then(|charge| charge.market())
    {
        let mut pricing = pricing.clone();
        (pricing.os, pricing.tenancy) = (Some(market.os), market.tenancy);
        scope::check_commitments(store, &pricing, &regions(store, &on_demand)?)?;
    }
    Ok(notes::on_charges(uncovered.into_iter().map(|charge| {
        if charge.item.hours == MonthlyHours::ALWAYS {
            (notes::lacks_commitment_rate(), charge)
        } else {
            (notes::part_time(), charge)
        }
    })))
}
