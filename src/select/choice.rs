//! The best types for a request, for callers that ask many times and explain nothing.

use std::sync::Arc;

use super::implied;
use super::losses::RunningType;
use super::passes::Passes;
use super::trial::{self, Ground};
use crate::catalog::{Store, TypeFacts};
use crate::error::Result;
use crate::model::{Arch, Attribute, Capacity, Money};
use crate::request::{Request, RunningNode};

/// One type that fits, at its best offer.
pub struct Choice {
    pub facts: Arc<TypeFacts>,
    pub region: String,
    /// The ids of the zones that have it at this cost.
    pub zones: Vec<String>,
    /// As the request asks for it, also where the catalog has no such prices.
    pub capacity: Capacity,
    pub cost: Option<Money>,
    /// The CPU that a burstable type was charged for.
    pub load_millicores: i64,
    /// The pod asks for no resources, and gets KIP's default type.
    pub is_default_type: bool,
}

/// The first `wanted` matches of a bound request, or all of them.
pub fn choices(
    store: &Store,
    request: &Request,
    default_region: &str,
    wanted: Option<usize>,
) -> Result<Vec<Choice>> {
    let ground = Ground {
        store,
        default_region,
    };
    let settled = ground.settle(request, Arch::X86_64)?;
    let passes = Passes::of(store, &settled.request, &settled.regions)?;
    let ranked = trial::ranked(store, &settled.request, &passes, wanted)?;
    let candidates = ranked.shortlist.kept.into_iter();
    let choices = candidates.take(wanted.unwrap_or(usize::MAX)).map(|it| {
        let capacity = it.pass.launched_as();
        let cost = it.offer.cost.filter(|_| !it.pass.stands_in_for_spot);
        Choice {
            region: it.pass.region().code.clone(),
            zones: it.pass.region().zone_ids(it.offer.zones),
            capacity,
            cost,
            load_millicores: it.pass.search.tariff.load_millicores,
            is_default_type: settled.assumption.default_type_fits == Some(true),
            facts: it.facts,
        }
    });
    Ok(choices.collect())
}

/// Whether enough is known of a type to promise that another has all that it has.
pub fn can_be_replaced(store: &Store, name: &str) -> Result<bool> {
    Ok(RunningType::of(store, name)?.is_known())
}

/// `request`, asking besides for all that a type has, but for what it speaks of itself.
pub fn as_replacement(store: &Store, request: &Request, name: &str) -> Result<Request> {
    let mut replacing = request.clone();
    replacing.pricing.replace = Some(RunningNode {
        instance_type: name.into(),
        capacity: Capacity::OnDemand,
    });
    let mut spelt_out = implied::spell_out(store, &replacing)?.into_owned();
    // The caller knows what the machine costs, and the search may stop at its first match.
    spelt_out.pricing.replace = None;
    Ok(spelt_out)
}

/// The attributes in which a choice falls short of the type that it replaces.
pub fn losses(store: &Store, replaced: &str, choice: &Choice) -> Result<Vec<&'static str>> {
    let running = RunningType::of(store, replaced)?;
    let lost = running.losses(store, &choice.facts, choice.load_millicores)?;
    Ok(lost.into_iter().map(Attribute::column).collect())
}
