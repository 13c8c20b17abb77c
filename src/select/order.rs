//! The one total order of candidates.

use std::cmp::{Ordering, Reverse};

use super::candidate::Candidate;
use super::fields;
use super::matches::{list_price, rows};
use crate::catalog::{Store, TypeFacts};
use crate::error::Result;
use crate::model::{Attribute, Capacity, Money, TypeName, Value};
use crate::request::{Field, MatchKey, Request, Sort};

/// Unpriced last; then by the key, the cost, the size, and what makes each candidate unique.
///
/// Returns false if no candidate has a value for the key, which then orders nothing.
pub fn order(store: &Store, request: &Request, candidates: &mut Vec<Candidate>) -> Result<bool> {
    let sort = request.listing.sort;
    let is_unpriced = |candidate: &Candidate| candidate.offer.cost.is_none();
    if sort == Sort::default() {
        candidates.sort_unstable_by(|one, other| {
            (is_unpriced(one).cmp(&is_unpriced(other))).then_with(|| by_cost(one, other))
        });
        return Ok(true);
    }
    let values = sort_values(store, request, candidates)?;
    let is_known = values.is_empty() || values.iter().any(Option::is_some);
    let mut keyed: Vec<_> = values.into_iter().zip(candidates.drain(..)).collect();
    keyed.sort_unstable_by(|(value, one), (other_value, other)| {
        (is_unpriced(one).cmp(&is_unpriced(other)))
            .then_with(|| by_value(value.as_ref(), other_value.as_ref(), sort))
            .then_with(|| by_cost(one, other))
    });
    candidates.extend(keyed.into_iter().map(|(_, candidate)| candidate));
    Ok(is_known)
}

fn sort_values(
    store: &Store,
    request: &Request,
    candidates: &[Candidate],
) -> Result<Vec<Option<Value>>> {
    let each = |number: &dyn Fn(&Candidate) -> Result<Option<f64>>| {
        let values = candidates.iter().map(|it| Ok(number(it)?.map(Value::from)));
        values.collect()
    };
    match request.listing.sort.key {
        // By name, `12xlarge` would come before `2xlarge`, and both before `large`.
        Field::Attribute(Attribute::Size) => {
            each(&|it| Ok(TypeName::parse(&it.facts.name)?.size_rank()))
        }
        Field::Attribute(attribute) => fields::attributes(store, candidates, attribute),
        Field::COST => each(&|it| Ok(it.offer.cost.map(Money::to_f64))),
        Field::Key(MatchKey::Price) => each(&|it| Ok(list_price(store, it)?.map(Money::to_f64))),
        Field::Key(MatchKey::Interruption) => each(&|it| interruption_percent(store, it)),
        field => match fields::look_up(store, request, candidates, field)? {
            Some(values) => Ok(values),
            None => {
                let rows = rows(store, request, candidates, &mut None)?;
                Ok(rows.iter().map(|found| found.value(field)).collect())
            }
        },
    }
}

/// The upper end of the band. Sorting by its label would put `10-15%` before `5-10%`.
fn interruption_percent(store: &Store, candidate: &Candidate) -> Result<Option<f64>> {
    let Candidate { offer, pass, .. } = candidate;
    if pass.capacity() != Capacity::Spot {
        return Ok(None);
    }
    let context = store.spot_context(&pass.search.tariff, offer.type_id)?;
    Ok(context.and_then(|it| it.max_percent).map(f64::from))
}

/// Unknown values come last in either direction.
fn by_value(one: Option<&Value>, other: Option<&Value>, sort: Sort) -> Ordering {
    match (one, other) {
        (Some(one), Some(other)) if sort.is_descending => other.partial_cmp(one),
        (Some(one), Some(other)) => one.partial_cmp(other),
        _ => Some(one.is_none().cmp(&other.is_none())),
    }
    .unwrap_or(Ordering::Equal)
}

pub fn by_cost(one: &Candidate, other: &Candidate) -> Ordering {
    (one.offer.cost.cmp(&other.offer.cost))
        .then_with(|| by_size(one, other))
        .then_with(|| one.facts.name.cmp(&other.facts.name))
        .then_with(|| one.pass.region().code.cmp(&other.pass.region().code))
        .then_with(|| one.pass.capacity().cmp(&other.pass.capacity()))
}

/// At one cost, more machine is better. With no cost to go by, less is likely cheaper.
fn by_size(one: &Candidate, other: &Candidate) -> Ordering {
    let largest = |facts: &TypeFacts| Reverse((facts.generation, facts.vcpus, facts.memory_mib));
    let smallest = |facts: &TypeFacts| {
        let has_gpus = facts.gpus.is_some_and(|gpus| gpus > 0.0);
        (
            !facts.is_described(),
            facts.vcpus,
            facts.memory_mib,
            has_gpus,
            Reverse(facts.generation),
        )
    };
    match one.offer.cost {
        Some(_) => largest(&one.facts).cmp(&largest(&other.facts)),
        None => smallest(&one.facts).cmp(&smallest(&other.facts)),
    }
}
