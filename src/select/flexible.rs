//! Narrows a request to a set of types that can stand in for each other.

use std::sync::Arc;

use super::answer::Match;
use super::note::{Flexibility, Note};
use crate::catalog::TypeFacts;
use crate::error::Result;
use crate::model::{Attribute, MIB};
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
        // Where none has a price the smallest gives the size, so that notes count a true set.
        by_cost.listing.includes_unpriced = true;
        first(&by_cost).map(|found| found.as_deref().and_then(Anchor::of))
    };
    let of_any_size = of_ordinary_types(request);
    let mut narrowed = of_any_size.clone();
    let asked_bytes = memory_asked(request);
    if let Some(bytes) = asked_bytes {
        limit_memory(&mut narrowed, bytes);
    }
    let Some(anchor) = cheapest(&narrowed)? else {
        let too_large = match asked_bytes {
            Some(_) => cheapest(&of_any_size)?,
            None => None,
        };
        let lack = too_large.map(
            |Anchor {
                 name, memory_mib, ..
             }| { Note::Flexible(Flexibility::TooLittleMemory { name, memory_mib }) },
        );
        return Ok((narrowed, lack));
    };
    let least_bytes = asked_bytes.unwrap_or(f64::from(anchor.memory_mib) * MIB as f64);
    if asked_bytes.is_none() {
        limit_memory(&mut narrowed, least_bytes);
    }
    let has_its_vcpus = Test::Between(Attribute::Vcpus, Range::exactly(anchor.vcpus.into()));
    require(&mut narrowed, Rule::FlexibleVcpus, has_its_vcpus);
    let of_any_memory = match asked_bytes.is_some() && !request.listing.is_quiet {
        true => cheapest(&of_any_size)?,
        false => None,
    };
    let cheaper = of_any_memory.filter(|it| it.name != anchor.name);
    let kept = Flexibility::Kept {
        cheaper: cheaper.map(|it| (it.name, it.memory_mib)),
        cheapest: anchor.name,
        vcpus: anchor.vcpus,
        least_memory_mib: least_bytes / MIB as f64,
    };
    Ok((narrowed, Some(Note::Flexible(kept))))
}

/// One image boots only a part of such a set.
pub fn on_architectures(request: &Request, matches: &[Match]) -> Option<Note> {
    let mut arches = matches.iter().filter_map(|found| found.arch.as_ref());
    let first = arches.next()?;
    // A document that stands for a group has a note of its own.
    let is_told = request.need.is_flexible && !request.need.boots_one_image;
    let is_mixed = is_told && arches.any(|arch| arch != first);
    is_mixed.then_some(Note::Flexible(Flexibility::SeveralArchitectures))
}

/// The type that gives a set its size.
struct Anchor {
    name: String,
    vcpus: u32,
    memory_mib: u32,
}

impl Anchor {
    fn of(facts: &TypeFacts) -> Option<Self> {
        Some(Self {
            name: facts.name.clone(),
            vcpus: facts.vcpus?,
            memory_mib: facts.memory_mib?,
        })
    }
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
