//! Why nothing fits: the condition that emptied the list, what each one removed, and what
//! dropping just one of them would give.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::funnel::Funnel;
use super::outcome::Outcome;
use crate::catalog::{BAKED_IN_NAME, Source};
use crate::error::{ErrorKind, Result};
use crate::model::note::Note;
use crate::model::{Arch, Attribute, Capacity};
use crate::output::escape::db_flag;
use crate::request::{Constraint, Origin, Request, Test};
use crate::select::bind::lacking;
use crate::select::candidate::Candidate;
use crate::select::ceiling::Ceiling;
use crate::select::notes::{self, NOTHING_FITS, Relaxation, amount};
use crate::select::{macs, order};

/// Each relaxation costs a search of its own, and nobody reads more than these.
const MAX_CONDITIONS: usize = 40;
const SHOWN_RELAXATIONS: usize = 4;
const NAMED_UNPRICED_TYPES: usize = 3;
/// The memory of a micro.
const TINY_MIB: u32 = 1024;

/// For a setting, data that the catalog lacks is an error: "nothing fits" would not be true.
pub fn check_data(outcome: &Outcome) -> Result<()> {
    let store = outcome.store();
    let has_data = outcome
        .passes
        .list
        .iter()
        .any(|pass| !pass.region().is_empty());
    if !has_data && !outcome.request().listing.lists_unpriced() {
        return Ok(());
    }
    for Constraint { origin, test } in outcome.request().need.constraints() {
        if let Some(attribute) = test.attribute().filter(|_| origin.is_setting())
            && !store.knows(attribute)?
            && !store.any_type(&[test])?
        {
            return Err(lacking(store, origin, attribute)?);
        }
    }
    Ok(())
}

pub fn explain(outcome: &Outcome) -> Result<Vec<Note>> {
    if let Some(note) = on_the_dropped(outcome) {
        return Ok(vec![note]);
    }
    if let Some(note) = on_the_unpriced(outcome)? {
        let mut notes = vec![note];
        if let Some(found) = relaxations(outcome)?.filter(|found| !found.is_empty()) {
            notes.push(notes::relax(&found));
        }
        return Ok(notes);
    }
    let funnels = outcome.passes.list.iter().map(|it| Funnel::of(outcome, it));
    let funnels = funnels.collect::<Result<Vec<_>>>()?;
    let Some(furthest) = funnels.iter().max_by_key(|funnel| funnel.last_stage) else {
        return Ok(vec![notes::nothing_fits(&outcome.passes.obstacle)]);
    };
    let mut notes = vec![notes::nothing_fits(&furthest.reason(outcome)?)];
    notes.extend(furthest.note(MAX_CONDITIONS));
    notes.extend(relaxations(outcome)?.as_deref().map(notes::relax));
    Ok(notes)
}

/// Where types fit, but cost too much or lose something.
fn on_the_dropped(outcome: &Outcome) -> Option<Note> {
    if let Some(node) = &outcome.request().pricing.replace
        && !outcome.shortlist.trade_offs.is_empty()
    {
        let name = &node.instance_type;
        let reason = format!("no cheaper type has all that {name} has");
        return Some(notes::nothing_fits(&reason).about([name]));
    }
    let dropped = outcome.shortlist.dropped.iter();
    let (cheapest, ceiling) =
        dropped.min_by_key(|(it, _)| (it.offer.cost.is_none(), it.offer.cost, &it.facts.name))?;
    let (name, cost) = (&cheapest.facts.name, amount(cheapest.offer.cost));
    let note = match ceiling {
        Ceiling::RunningNode(node) => NOTHING_FITS.note(format!(
            "{node} is already the cheapest: the best that fits is {name} at {cost}"
        )),
        _ => notes::nothing_fits(&format!(
            "{ceiling} rules out even the cheapest match, {name} at {cost}"
        )),
    };
    Some(note.about([name]))
}

/// Where an update would price some of the types that fit.
fn on_the_unpriced(outcome: &Outcome) -> Result<Option<Note>> {
    let (store, request) = (outcome.store(), outcome.request());
    // An update loads today's prices, and none of the past.
    if request.pricing.as_of.is_some() {
        return Ok(None);
    }
    let mut fitting = Vec::new();
    for pass in &outcome.passes.list {
        if pass.capacity() == Capacity::OnDemand && pass.unpriced == Some(Source::Unpriced) {
            store.each_offer_for_a_note(&pass.search.over(Source::Unpriced), |offer| {
                fitting.push(Candidate::of(store, offer, pass));
                ControlFlow::Continue(())
            })?;
        }
    }
    let mut fitting = fitting.into_iter().collect::<Result<Vec<_>>>()?;
    if fitting.is_empty() {
        return Ok(None);
    }
    fitting.sort_unstable_by(order::by_cost);
    let mut names = Vec::from_iter(fitting.iter().map(|it| it.facts.name.as_str()));
    names.dedup();
    let smallest = &names[..names.len().min(NAMED_UNPRICED_TYPES)];

    let regions = fitting.iter().map(|it| it.pass.region().code.as_str());
    let mut refresh = request.pricing.refresh(BTreeSet::from_iter(regions));
    let is_mac = |it: &Candidate| it.facts.arch.as_deref().is_some_and(macs::is_mac);
    if request.need.constraints().any(macs::asks_for_one) && fitting.iter().any(is_mac) {
        refresh = refresh.with_hosts();
    }
    let mut command = refresh.to_string();
    if store.name() != BAKED_IN_NAME {
        command += &db_flag(store.name());
    }
    Ok(Some(if request.listing.shows_no_list {
        notes::only_unpriced_offers(smallest, &command)
    } else {
        notes::only_unpriced(names.len(), smallest, &refresh, &command)
    }))
}

/// Asks again without each condition in turn, so what it promises is what the user will get.
/// `None` if there is nothing to tell, and empty if dropping any one condition is not enough.
fn relaxations(outcome: &Outcome) -> Result<Option<Vec<Relaxation>>> {
    let droppable = outcome.asked.droppable();
    let count = droppable.len();
    if count > MAX_CONDITIONS {
        return Ok(None);
    }
    let mut found = Vec::new();
    let mut is_one_enough = false;
    for dropped in droppable {
        let relaxed = outcome.asked.without(&dropped);
        let loses_the_point = describes_a_machine(outcome.asked) && !describes_a_machine(&relaxed);
        match outcome.selector.try_request(&relaxed, Arch::X86_64) {
            Ok(Some(first)) if loses_the_point && first.facts.memory_mib <= Some(TINY_MIB) => {
                is_one_enough = true
            }
            Ok(Some(first)) => found.push(Relaxation {
                dropped,
                name: first.facts.name.clone(),
                cost: first.cost,
            }),
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            // A request that would be refused without the condition is no advice either.
            Ok(None) | Err(_) => {}
        }
    }
    found.sort_by_key(|relaxation| (relaxation.cost.is_none(), relaxation.cost));
    found.truncate(SHOWN_RELAXATIONS);
    let is_news = !found.is_empty() || (count > 1 && !is_one_enough);
    Ok(is_news.then_some(found))
}

/// Whether the request asks for any hardware. If not, its first match is just the smallest type.
fn describes_a_machine(Request { need, pricing, .. }: &Request) -> bool {
    let describes = |Constraint { origin, test }: &Constraint| match test {
        _ if matches!(origin, Origin::Rule(_)) => false,
        Test::Between(_, range) => range.min > Some(0.0),
        Test::OneOf(attribute, _) | Test::OneOfUnlessUnsaid(attribute, _) => {
            !matches!(attribute, Attribute::Arch | Attribute::Quota)
        }
        Test::Has(_, is_wanted)
        | Test::Accelerated(is_wanted)
        | Test::FlaggedBurstable(is_wanted)
        | Test::Label(_, _, is_wanted) => *is_wanted,
        Test::NoneOf(..) | Test::Exclude(_) => false,
        _ => true,
    };
    need.like.is_some() || pricing.replace.is_some() || need.constraints().any(describes)
}
