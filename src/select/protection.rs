//! Auto Scaling's price protection: dropping the types that cost too much more than a reference.

use std::sync::Arc;

use super::ceiling::Shortlist;
use super::note::{Note, Protected};
use super::passes::Pass;
use super::quote::tariff_in;
use super::rank::Candidate;
use super::rejection::Ceiling;
use crate::catalog::{Interruption, Offer, Search, Source, Store, TypeFacts};
use crate::error::Result;
use crate::model::Capacity;
use crate::request::{CapacityUnit, Protection, Request, SpotLimit};

/// Keeps a price that lies exactly on the limit.
const MARGIN: f64 = 1.0 + 1e-12;

/// A share of the reference type's price in one capacity type.
struct Limit {
    percent: f64,
    of: Capacity,
}

struct Reference {
    facts: Arc<TypeFacts>,
    unit_price: f64,
}

fn unit_price(offer: &Offer, facts: &TypeFacts, unit: CapacityUnit) -> Option<f64> {
    let units = match unit {
        CapacityUnit::Instance => 1,
        CapacityUnit::Vcpu => facts.vcpus?,
        CapacityUnit::MemoryMib => facts.memory_mib?,
    };
    Some(offer.price?.to_f64() / f64::from(units))
}

/// Current C, M and R types come first, then the other current ones, then the rest.
fn tier(facts: &TypeFacts) -> u8 {
    match (facts.current_generation, facts.category.as_deref()) {
        (Some(true), Some("c" | "m" | "r")) => 0,
        (Some(true), _) => 1,
        _ => 2,
    }
}

/// The cheapest match of the best tier.
fn reference(store: &Store, search: &Search, unit: CapacityUnit) -> Result<Option<Reference>> {
    let mut priced = Vec::new();
    for offer in store.offers(search)? {
        let facts = store.facts(offer.type_id)?;
        if let Some(unit_price) = unit_price(&offer, &facts, unit) {
            priced.push(Reference { facts, unit_price });
        }
    }
    Ok(priced.into_iter().min_by(|one, other| {
        (tier(&one.facts).cmp(&tier(&other.facts)))
            .then(one.unit_price.total_cmp(&other.unit_price))
            .then_with(|| one.facts.name.cmp(&other.facts.name))
    }))
}

/// `None` where protection is off; an error where it is on, but cannot be applied.
fn limit(protection: &Protection, pass: &Pass) -> Result<Option<Limit>, Protected> {
    let over = |percent: f64, of| Limit {
        percent: 100.0 + percent,
        of,
    };
    match (pass.capacity(), protection.spot) {
        (_, SpotLimit::Off) if pass.stands_in_for_spot => Ok(None),
        _ if pass.stands_in_for_spot => Err(Protected::NeedsSpotPrices),
        (Capacity::OnDemand, _) => Ok(protection
            .on_demand_percent_over
            .map(|percent| over(percent, Capacity::OnDemand))),
        (Capacity::Spot, SpotLimit::PercentOverLowest(percent)) => {
            Ok(Some(over(percent, Capacity::Spot)))
        }
        (Capacity::Spot, SpotLimit::PercentOfOnDemand(percent)) => Ok(Some(Limit {
            percent,
            of: Capacity::OnDemand,
        })),
        (Capacity::Spot, SpotLimit::Off) => Ok(None),
        (Capacity::Spot, SpotLimit::Automatic) => Err(Protected::Unpublished),
    }
}

pub fn apply<'a>(
    store: &Store,
    request: &'a Request,
    protection: &Protection,
    pass: &Pass<'a>,
    shortlist: &mut Shortlist<'a>,
) -> Result<()> {
    let Limit { percent, of } = match limit(protection, pass) {
        Ok(Some(limit)) => limit,
        Ok(None) => return Ok(()),
        Err(why) => {
            shortlist.notes.add(Note::Protection(why));
            return Ok(());
        }
    };
    let search = Search {
        tariff: tariff_in(
            store,
            request,
            &pass.search.tariff,
            request.pricing.market(of),
        )?,
        interruption: Interruption::Any,
        ..pass.search.over(Source::Priced)
    };
    let Some(reference) = reference(store, &search, protection.unit)? else {
        shortlist
            .notes
            .add(Note::Protection(Protected::NoReference));
        return Ok(());
    };

    let highest = reference.unit_price * percent / 100.0 * MARGIN;
    let ceiling = Ceiling::Protection {
        percent,
        reference: reference.facts.name.clone(),
    };
    let is_ours = |candidate: &Candidate| std::ptr::eq(candidate.pass, pass);
    let count = shortlist.drop_where(&ceiling, |candidate| {
        is_ours(candidate)
            && unit_price(&candidate.offer, &candidate.facts, protection.unit) > Some(highest)
    });
    if count > 0 {
        let capacity = pass.capacity();
        shortlist.notes.add(Note::Protection(Protected::Drops {
            ceiling,
            capacity,
            count,
        }));
    }
    let ours = shortlist.kept.iter().filter(|candidate| is_ours(candidate));
    let count = ours
        .filter(|candidate| candidate.offer.price.is_none())
        .count();
    if count > 0 {
        shortlist
            .notes
            .add(Note::Protection(Protected::KeepsUnpriced { count }));
    }
    Ok(())
}
