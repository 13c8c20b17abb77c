//! The columns that a match has only on request.

use std::collections::BTreeMap;
use std::ptr;

use itertools::Itertools;

use super::candidate::Candidate;
use super::passes::Pass;
use super::row::Match;
use crate::catalog::{Offer, Search, Source, Store};
use crate::error::Result;
use crate::model::{Attribute, Capacity, GIB, HOURS_PER_MONTH, MIB, Moment, Money, Value};
use crate::request::{Field, MatchKey, Request, Test};

const MIB_PER_GIB: f64 = (GIB / MIB) as f64;

/// Gives each match the columns that the request wants of it.
pub fn fill(
    store: &Store,
    request: &Request,
    candidates: &[Candidate],
    matches: &mut [Match],
) -> Result<()> {
    if candidates.is_empty() {
        return Ok(());
    }
    let columns = &request.listing.columns;
    let mut fields = [&columns.named[..], &columns.asked].concat();
    if columns.compares_capacities {
        fields.extend(other_capacity(request, candidates));
    }
    for field in fields.into_iter().unique() {
        match look_up(store, request, candidates, field)? {
            Some(values) => {
                for (found, value) in matches.iter_mut().zip(values) {
                    found.extras.push((field, value));
                }
            }
            None => matches.iter_mut().for_each(|it| it.keep_in_json(field)),
        }
    }
    Ok(())
}

/// The columns that compare capacity types: the on-demand cost if any match is spot, and otherwise
/// the spot cost, if a region has spot prices.
fn other_capacity(request: &Request, candidates: &[Candidate]) -> Vec<Field> {
    let passes = || candidates.iter().map(|candidate| candidate.pass);
    let spot = request.pricing.market(Capacity::Spot);
    let has_spot = |it: &Pass| it.region().has_prices(spot, it.search.tariff.currency);
    if passes().any(|pass| pass.capacity() == Capacity::Spot) {
        vec![MatchKey::OnDemand.into(), MatchKey::OnDemandAsOf.into()]
    } else if passes().any(has_spot) {
        vec![MatchKey::Spot.into(), MatchKey::SpotAsOf.into()]
    } else {
        Vec::new()
    }
}

/// A value for each candidate; `None` for a field that is a part of every [`Match`].
pub fn look_up(
    store: &Store,
    request: &Request,
    candidates: &[Candidate],
    field: Field,
) -> Result<Option<Vec<Option<Value>>>> {
    let key = match field {
        Field::Attribute(attribute) if Match::has_own(attribute) => return Ok(None),
        Field::Attribute(attribute) => return attributes(store, candidates, attribute).map(Some),
        Field::Key(key) => key,
    };
    let cost_per = |units: fn(&Candidate) -> Option<f64>| {
        let rate = |candidate: &Candidate| {
            let units = units(candidate).filter(|units| *units > 0.0)?;
            let amount = candidate.offer.cost?.0 as f64 / units;
            Some(Value::Number(amount / Money::UNIT as f64))
        };
        candidates.iter().map(rate).collect()
    };
    let bought_as = |capacity, read: fn(Offer) -> Option<Value>| -> Result<Vec<_>> {
        let offers = offers_as(store, request, candidates, capacity)?;
        Ok(offers.into_iter().map(|offer| read(offer?)).collect())
    };
    let cost = |offer: Offer| Some(offer.cost?.to_f64().into());
    let date = |offer: Offer| Some(offer.as_of.and_then(Moment::date)?.into());
    Ok(Some(match key {
        MatchKey::Monthly => candidates.iter().map(monthly).collect(),
        MatchKey::CostPerVcpu => cost_per(|it| it.facts.vcpus.map(f64::from)),
        MatchKey::CostPerCore => cost_per(|it| it.facts.cores.map(f64::from)),
        MatchKey::CostPerGib => cost_per(|it| Some(f64::from(it.facts.memory_mib?) / MIB_PER_GIB)),
        MatchKey::CostPerGpu => cost_per(|it| it.facts.gpus),
        MatchKey::CostPerScore => cost_per(|it| it.score),
        MatchKey::Spot => bought_as(Capacity::Spot, cost)?,
        MatchKey::SpotAsOf => bought_as(Capacity::Spot, date)?,
        MatchKey::OnDemand => bought_as(Capacity::OnDemand, cost)?,
        MatchKey::OnDemandAsOf => bought_as(Capacity::OnDemand, date)?,
        _ => return Ok(None),
    }))
}

fn monthly(candidate: &Candidate) -> Option<Value> {
    let amount = candidate.offer.cost?.0 as f64 * HOURS_PER_MONTH;
    Some(Value::Number(amount / Money::UNIT as f64))
}

pub fn attributes(
    store: &Store,
    candidates: &[Candidate],
    attribute: Attribute,
) -> Result<Vec<Option<Value>>> {
    let values = store.attribute_values(attribute)?;
    let value = |candidate: &Candidate| values.get(&candidate.offer.type_id).cloned();
    Ok(candidates.iter().map(value).collect())
}

/// The offer that the same request would get for each candidate's type under `capacity`.
fn offers_as(
    store: &Store,
    request: &Request,
    candidates: &[Candidate],
    capacity: Capacity,
) -> Result<Vec<Option<Offer>>> {
    let by_pass = (0..candidates.len()).into_group_map_by(|at| ptr::from_ref(candidates[*at].pass));
    let mut found = vec![None; candidates.len()];
    for indices in by_pass.into_values() {
        let pass = candidates[indices[0]].pass;
        let mut tariff = pass.tariff_in(store, request, capacity)?;
        tariff.commitment = None;
        // A Local Zone never gets its region's price.
        let is_edge = pass.search.source == Source::Offered && !tariff.is_by_zone();
        if tariff.ranking.is_none() || is_edge {
            continue;
        }
        let names = indices.iter().map(|at| candidates[*at].facts.name.clone());
        let listed = Test::Among(names.collect());
        let search = Search {
            tests: vec![&listed],
            confirmation: pass.search.confirmation,
            ..Search::of(tariff, pass.search.zones)
        };
        // The cheapest comes first, and so is the last to be written.
        let offers = store.offers(&search)?.into_iter().rev();
        let cheapest: BTreeMap<i64, Offer> = offers.map(|it| (it.type_id, it)).collect();
        for index in indices {
            found[index] = cheapest.get(&candidates[index].offer.type_id).copied();
        }
    }
    Ok(found)
}
