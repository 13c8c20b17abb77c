//! Narrows a request to a set of types that can stand in for each other.

use std::sync::Arc;

use super::notes::FLEXIBLE_SET;
use crate::catalog::TypeFacts;
use crate::error::Result;
use crate::model::note::{Note, flag};
use crate::model::words::count;
use crate::model::{Attribute, GIB, MIB};
use crate::output::figure;
use crate::request::{Origin, Range, Request, Rule, Sort, Test};

/// Compute-optimised, general-purpose and memory-optimised. None of them bursts.
const CATEGORIES: [&str; 3] = ["c", "m", "r"];
/// The most memory that a member has, as a multiple of what is asked for.
pub const MEMORY_SPREAD: u32 = 2;

/// The request as narrowed, and what a reader should know of that. `first` finds the type that
/// heads the answer to a request.
pub fn narrow(
    request: &Request,
    first: impl Fn(&Request) -> Result<Option<Arc<TypeFacts>>>,
) -> Result<(Request, Option<Note>)> {
    let cheapest = |request: &Request| {
        let mut by_cost = request.clone();
        by_cost.listing.sort = Sort::default();
        // If no type has a price, the smallest one gives the set its size.
        by_cost.listing.includes_unpriced = true;
        first(&by_cost).map(|found| found.as_deref().and_then(name_and_size))
    };
    let of_any_size = of_ordinary_types(request);
    let mut narrowed = of_any_size.clone();
    let asked_bytes = memory_asked(request);
    if let Some(bytes) = asked_bytes {
        limit_memory(&mut narrowed, bytes);
    }
    let anchor = cheapest(&narrowed)?;
    let mut parts = Vec::new();
    if let Some((name, vcpus, bytes)) = &anchor {
        let least_bytes = asked_bytes.unwrap_or(*bytes);
        if asked_bytes.is_none() {
            limit_memory(&mut narrowed, least_bytes);
        }
        let has_its_vcpus = Test::Between(Attribute::Vcpus, Range::exactly(f64::from(*vcpus)));
        require(&mut narrowed, Rule::FlexibleVcpus, has_its_vcpus);
        parts.push(format!(
            "{} keeps the C, M and R types with {}, as {name} has, and {} to {} GiB",
            flag("flexible"),
            count(*vcpus, "vCPU"),
            gib(least_bytes),
            gib(least_bytes * f64::from(MEMORY_SPREAD)),
        ));
    }
    let mut named = Vec::from_iter(anchor.map(|(name, ..)| name));
    if asked_bytes.is_some()
        && !request.listing.is_quiet
        && let Some((name, _, bytes)) = cheapest(&of_any_size)?
        && !named.contains(&name)
    {
        let (memory, size) = (flag("memory"), gib(bytes));
        parts.push(format!(
            "the cheapest type that fits, {name}, has too much memory for the set; \
             {memory} {size} admits it"
        ));
        named.push(name);
    }
    let note = (!parts.is_empty()).then(|| FLEXIBLE_SET.note(parts.join("; ")).about(named));
    Ok((narrowed, note))
}

/// Its name, its vCPUs and its memory in bytes.
fn name_and_size(facts: &TypeFacts) -> Option<(String, u32, f64)> {
    let bytes = f64::from(facts.memory_mib?) * MIB as f64;
    Some((facts.name.clone(), facts.vcpus?, bytes))
}

fn gib(bytes: f64) -> String {
    figure(bytes / GIB as f64)
}

fn require(request: &mut Request, rule: Rule, test: Test) {
    request.need.common.require(Origin::Rule(rule), test);
}

fn of_ordinary_types(request: &Request) -> Request {
    let mut narrowed = request.clone();
    for test in [
        Test::OneOf(Attribute::Category, CATEGORIES.map(String::from).into()),
        // By name, since a KIP file has no flag for it.
        Test::Exclude(vec!["*.metal*".into()]),
        // A type of unknown size is like no other.
        Test::Between(Attribute::Vcpus, Range::at_least(1.0)),
    ] {
        require(&mut narrowed, Rule::FlexibleTypes, test);
    }
    narrowed
}

/// The highest lower bound, in bytes.
fn memory_asked(request: &Request) -> Option<f64> {
    let constraints = request.need.common.constraints.iter();
    let bounds = constraints.filter_map(|constraint| match &constraint.test {
        Test::Between(Attribute::MemoryBytes, range) => range.min,
        _ => None,
    });
    bounds.filter(|bytes| *bytes > 0.0).reduce(f64::max)
}

fn limit_memory(request: &mut Request, least_bytes: f64) {
    let range = Range {
        min: Some(least_bytes),
        max: Some(least_bytes * f64::from(MEMORY_SPREAD)),
    };
    let test = Test::Between(Attribute::MemoryBytes, range);
    require(request, Rule::FlexibleMemory, test);
}
