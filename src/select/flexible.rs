//! Narrows a request to a set of types that can stand in for each other.

use std::sync::Arc;

use super::notes::{FLEXIBLE_SET, SEVERAL_ARCHITECTURES};
use super::row::Match;
use crate::catalog::TypeFacts;
use crate::error::Result;
use crate::model::note::{Note, flag};
use crate::model::words::count;
use crate::model::{Attribute, GIB, MIB};
use crate::output::numbers::figure;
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
        first(&by_cost).map(|found| found.as_deref().and_then(Anchor::of))
    };
    let of_any_size = of_ordinary_types(request);
    let mut narrowed = of_any_size.clone();
    let asked_bytes = memory_asked(request);
    if let Some(bytes) = asked_bytes {
        limit_memory(&mut narrowed, bytes);
    }
    let (flexible, memory) = (flag("flexible"), flag("memory"));
    let anchor = cheapest(&narrowed)?;
    // A cheaper type that the bound on memory rules out is worth a word.
    let mut of_any_memory = None;
    if asked_bytes.is_some() && !request.listing.is_quiet {
        of_any_memory = cheapest(&of_any_size)?;
    }
    let Some(anchor) = anchor else {
        let note = of_any_memory.map(|Anchor { name, bytes, .. }| {
            let has = gib(bytes);
            FLEXIBLE_SET.note(format!(
                "{flexible} allows twice the memory asked for, but the cheapest C, M or R type \
                 that fits, {name}, has {has} GiB; give {memory} {has}"
            ))
        });
        return Ok((narrowed, note));
    };
    let least_bytes = asked_bytes.unwrap_or(anchor.bytes);
    if asked_bytes.is_none() {
        limit_memory(&mut narrowed, least_bytes);
    }
    let has_its_vcpus = Test::Between(Attribute::Vcpus, Range::exactly(anchor.vcpus.into()));
    require(&mut narrowed, Rule::FlexibleVcpus, has_its_vcpus);
    let mut message = format!(
        "{flexible} keeps the C, M and R types with {}, as {} has, and {} to {} GiB",
        count(anchor.vcpus, "vCPU"),
        anchor.name,
        gib(least_bytes),
        gib(least_bytes * f64::from(MEMORY_SPREAD)),
    );
    if let Some(Anchor { name, bytes, .. }) = of_any_memory.filter(|it| it.name != anchor.name) {
        message += &format!("; {name} costs less, and {memory} {} admits it", gib(bytes));
    }
    Ok((
        narrowed,
        Some(FLEXIBLE_SET.note(message).about([anchor.name])),
    ))
}

fn gib(bytes: f64) -> String {
    figure(bytes / GIB as f64)
}

/// One image boots only a part of such a set.
pub fn on_architectures(request: &Request, matches: &[Match]) -> Option<Note> {
    let mut arches = matches.iter().filter_map(|found| found.arch.as_ref());
    let first = arches.next()?;
    // A document that stands for a group has a note of its own.
    let is_told = request.need.is_flexible && !request.need.boots_one_image;
    let is_mixed = is_told && arches.any(|arch| arch != first);
    is_mixed.then(|| {
        SEVERAL_ARCHITECTURES.note(format!(
            "this set mixes amd64 and arm64, which a NodePool can with images for both, \
             and a group cannot; {} keeps to one",
            flag("arch")
        ))
    })
}

/// The type that gives a set its size.
struct Anchor {
    name: String,
    vcpus: u32,
    bytes: f64,
}

impl Anchor {
    fn of(facts: &TypeFacts) -> Option<Self> {
        Some(Self {
            name: facts.name.clone(),
            vcpus: facts.vcpus?,
            bytes: f64::from(facts.memory_mib?) * MIB as f64,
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
