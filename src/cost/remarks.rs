//! The notes that follow from a bill as a whole.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::line::{Gap, Line, count_machines};
use super::note::{Assumption, BillNote, Concerned};
use crate::catalog::{RegionData, Store};
use crate::error::Result;
use crate::model::{Capacity, Market, Refresh, Tenancy};
use crate::request::{Pricing, Unpriced};
use crate::select::scope::{self, Dated};
use crate::select::{Caveat, Note};

/// One note for each reason why machines have no price.
pub fn on_the_gaps(store: &Store, pricing: &Pricing, lines: &[Line]) -> Result<Vec<BillNote>> {
    let mut by_gap = BTreeMap::<Gap, (Vec<&Line>, BTreeSet<String>)>::new();
    for line in lines {
        if let Err(gap) = &line.price {
            let (gap, detail) = without_detail(gap.clone());
            let (lines, details) = by_gap.entry(gap).or_default();
            lines.push(line);
            details.extend(detail);
        }
    }
    let mut notes = Vec::new();
    for (gap, (lines, details)) in by_gap {
        let types = lines.iter().filter_map(|it| it.item.instance_type.clone());
        let types = Vec::from_iter(BTreeSet::from_iter(types));
        let meant = match (&gap, types.first()) {
            (Gap::UnknownType, Some(name)) => store.type_likely_meant(name)?,
            _ => None,
        };
        notes.push(BillNote::Unpriced {
            gap,
            details: Vec::from_iter(details),
            concerned: Concerned::of(lines.iter().copied()),
            types,
            meant,
            refresh: refresh(&lines),
            as_of: pricing.as_of,
        });
    }
    Ok(notes)
}

/// A hundred groups may each lack a template of their own.
fn without_detail(mut gap: Gap) -> (Gap, Option<String>) {
    let detail = match &mut gap {
        Gap::Input(
            Unpriced::MissingTemplate(name)
            | Unpriced::EdgeZone(name)
            | Unpriced::Lifecycle(name)
            | Unpriced::UsageOperation(name)
            | Unpriced::Resource(name),
        ) => Some(std::mem::take(name)),
        _ => None,
    };
    (gap, detail)
}

/// The command that loads the prices of these lines' regions, in the first one's market.
pub fn refresh(lines: &[&Line]) -> Refresh {
    let regions = BTreeSet::from_iter(lines.iter().map(|line| line.item.region.as_str()));
    let market = lines.first().map(|line| line.item.market());
    Refresh::of_market(regions, market.unwrap_or_default())
}

/// Fails where the prices are older than the settings allow, or the commitment is not loaded.
pub fn on_the_prices(store: &Store, pricing: &Pricing, lines: &[Line]) -> Result<Vec<BillNote>> {
    let priced = Vec::from_iter(lines.iter().filter(|line| line.price.is_ok()));
    let (spot, on_demand): (Vec<&Line>, Vec<&Line>) =
        (priced.iter()).partition(|line| line.item.capacity == Some(Capacity::Spot));
    let mut notes = on_spot(store, &spot)?;
    notes.extend(on_the_commitment(store, pricing, &on_demand)?);
    if priced
        .iter()
        .any(|it| it.item.tenancy == Tenancy::Dedicated)
    {
        notes.push(BillNote::Selection(Note::DedicatedFee));
    }
    let prices = priced.iter().filter_map(|line| line.priced());
    if let Some(oldest) = prices.map(|price| price.as_of).min() {
        let regions = regions(store, &priced)?;
        scope::check_age(pricing, &regions, Dated::Prices, oldest)?;
        notes.extend(scope::staleness(pricing, &regions, oldest).map(BillNote::Selection));
    }
    Ok(notes)
}

fn regions(store: &Store, lines: &[&Line]) -> Result<Vec<Arc<RegionData>>> {
    let codes = BTreeSet::from_iter(lines.iter().map(|line| &line.item.region));
    let regions = codes.into_iter().map(|code| store.region(code));
    regions.filter_map(Result::transpose).collect()
}

fn on_spot(store: &Store, spot: &[&Line]) -> Result<Vec<BillNote>> {
    let is_by_zone = |line: &&Line| line.priced().is_some_and(|price| price.is_by_zone);
    let (by_zone, region_wide): (Vec<&Line>, Vec<&Line>) =
        spot.iter().copied().partition(is_by_zone);
    let mut notes = Vec::from_iter(on_borrowed_names(store, &by_zone)?);
    let unplaced = Concerned::of(by_zone.into_iter().filter(|line| line.zones.is_empty()));
    if unplaced.machines > 0 {
        notes.push(BillNote::Assumed(Assumption::CheapestSpotZone, unplaced));
    }
    if !region_wide.is_empty() {
        notes.push(caveat(Caveat::RegionWideSpot, &region_wide));
    }
    Ok(notes)
}

pub fn caveat(caveat: Caveat, lines: &[&Line]) -> BillNote {
    BillNote::Selection(Note::Caveat {
        caveat,
        refresh: refresh(lines),
        as_of: None,
    })
}

/// For lines whose price or suggestion depends on which zone a name stands for.
pub fn on_borrowed_names(store: &Store, lines: &[&Line]) -> Result<Option<BillNote>> {
    for line in lines {
        let Some(region) = store.region(&line.item.region)? else {
            continue;
        };
        if line.zones.iter().any(|name| region.borrows_name(name)) {
            let region = region.code.clone();
            let note = Note::BorrowedZoneNames { region };
            return Ok(Some(BillNote::Selection(note)));
        }
    }
    Ok(None)
}

fn on_the_commitment(
    store: &Store,
    pricing: &Pricing,
    on_demand: &[&Line],
) -> Result<Option<BillNote>> {
    let is_uncovered = |line: &&Line| line.priced().is_some_and(|it| it.commitment.is_none());
    let uncovered = Vec::from_iter(on_demand.iter().copied().filter(is_uncovered));
    let Some(dearest) = uncovered.first().filter(|_| pricing.commitment.is_some()) else {
        return Ok(None);
    };
    if uncovered.len() == on_demand.len() {
        let Market { os, tenancy, .. } = dearest.item.market();
        let pricing = Pricing {
            os: Some(os),
            tenancy,
            ..pricing.clone()
        };
        scope::check_commitments(store, &pricing, &regions(store, on_demand)?)?;
    }
    Ok(Some(BillNote::AtOnDemand(count_machines(uncovered))))
}
