//! Why nothing fits: the condition that emptied the list, what each one removed, and what
//! dropping just one of them would give.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use itertools::Itertools;

use super::funnel::Funnel;
use super::outcome::Outcome;
use crate::catalog::{BAKED_IN_NAME, Source};
use crate::error::{ErrorKind, Result};
use crate::model::note::{Note, flag};
use crate::model::words::{count, some_of};
use crate::model::{Arch, Attribute, Capacity, Os, Tenancy};
use crate::output::escape::db_flag;
use crate::request::{Constraint, Origin, Request, Test};
use crate::select::bind::lacking;
use crate::select::candidate::Candidate;
use crate::select::notes::{NO_CHEAPER_TYPE, NOTHING_FITS, ONLY_UNPRICED, RELAX, amount};
use crate::select::{macs, order};

/// Each relaxation costs a search of its own, and nobody reads more than these.
const MAX_CONDITIONS: usize = 40;
const SHOWN_RELAXATIONS: usize = 4;
const NAMED_UNPRICED_TYPES: usize = 3;
/// The memory of a `micro` size. Suggesting so small a type helps nobody who asked for hardware.
const TINY_MIB: u32 = 1024;
/// Of one region's public price list. In 2026 us-east-1's CSV had 303 MB, and us-east-2's 281.
const PRICE_LIST_MB: usize = 300;

/// Fails if a filter reads an attribute that the catalog lacks, since "nothing fits" would be false.
pub fn check_data(outcome: &Outcome) -> Result<()> {
    let store = outcome.store();
    let mut passes = outcome.passes.list.iter();
    let has_data = passes.any(|pass| !pass.region().is_empty());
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
        notes.extend(on_relaxing(outcome)?.filter(|note| !note.subjects.is_empty()));
        return Ok(notes);
    }
    let funnels = outcome.passes.list.iter().map(|it| Funnel::of(outcome, it));
    let funnels: Vec<Funnel> = funnels.try_collect()?;
    let Some(furthest) = funnels.iter().max_by_key(|funnel| funnel.last_stage) else {
        return Ok(vec![nothing_fits(&outcome.passes.obstacle)]);
    };
    let mut notes = vec![nothing_fits(&furthest.reason(outcome)?)];
    notes.extend(furthest.note(MAX_CONDITIONS));
    notes.extend(on_relaxing(outcome)?);
    Ok(notes)
}

fn nothing_fits(reason: &str) -> Note {
    NOTHING_FITS.note(format!("nothing fits: {reason}"))
}

/// The note for when types fit, but each costs too much or loses something.
fn on_the_dropped(outcome: &Outcome) -> Option<Note> {
    if let Some(node) = &outcome.request().pricing.replace
        && !outcome.shortlist.trade_offs.is_empty()
    {
        let name = &node.instance_type;
        let reason = format!("no cheaper type has all that {name} has");
        return Some(NO_CHEAPER_TYPE.note(reason).about([name]));
    }
    let dropped = outcome.shortlist.dropped.iter();
    let (cheapest, ceiling) =
        dropped.min_by_key(|(it, _)| (it.offer.cost.is_none(), it.offer.cost, &it.facts.name))?;
    let (name, cost) = (&cheapest.facts.name, amount(cheapest.offer.cost));
    let reason = format!("{ceiling} rules out even the cheapest match, {name} at {cost}");
    if cheapest.replaces.is_some() {
        let message = format!("the running node is already the cheapest: {reason}");
        return Some(NO_CHEAPER_TYPE.note(message).about([name]));
    }
    Some(nothing_fits(&reason).about([name]))
}

/// The note for when types fit but have no price, which an update would load.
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
    let names = Vec::from_iter(fitting.iter().map(|it| it.facts.name.as_str()).dedup());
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
    let kind = match (refresh.os, refresh.tenancy) {
        (Os::Linux, Tenancy::Shared) => "price".into(),
        (os, Tenancy::Shared) => format!("{os} price"),
        (os, tenancy) => format!("{os} {tenancy} price"),
    };
    let mut message = format!(
        "the catalog has no {kind} in {} for the {} that would fit, such as {}",
        some_of(&refresh.regions),
        count(names.len(), "type"),
        smallest.join(", ")
    );
    if !request.listing.shows_no_list {
        message += &format!("; see {}", flag("include-unpriced"));
    }
    message += &format!(
        ". `{command}` loads today's prices, with no account needed: \
         a download of about {PRICE_LIST_MB} MB a region"
    );
    if refresh.commitments {
        message += ", and as much for Savings Plans";
    }
    Ok(Some(ONLY_UNPRICED.note(message).about(smallest)))
}

/// Asks again without each condition in turn, so what it promises is what the user will get.
/// The note's subjects are the conditions whose removal helps.
fn on_relaxing(outcome: &Outcome) -> Result<Option<Note>> {
    let droppable = outcome.asked.droppable();
    if droppable.len() > MAX_CONDITIONS {
        return Ok(None);
    }
    let mut found = Vec::new();
    let mut is_one_enough = false;
    for dropped in &droppable {
        let relaxed = outcome.asked.without(dropped);
        let loses_the_point = describes_a_machine(outcome.asked) && !describes_a_machine(&relaxed);
        match outcome.selector.try_request(&relaxed, Arch::X86_64) {
            Ok(Some(first)) if loses_the_point && first.facts.memory_mib <= Some(TINY_MIB) => {
                is_one_enough = true
            }
            Ok(Some(first)) => found.push((dropped, first)),
            Err(error) if error.kind() != ErrorKind::Invalid => return Err(error),
            // A request that would be refused without the condition is no advice either.
            Ok(None) | Err(_) => {}
        }
    }
    if found.is_empty() {
        let is_news = droppable.len() > 1 && !is_one_enough;
        return Ok(is_news.then(|| RELAX.note("relaxing any one condition is not enough")));
    }
    found.sort_by_key(|(_, first)| (first.cost.is_none(), first.cost));
    found.truncate(SHOWN_RELAXATIONS);
    let offers = Vec::from_iter(found.iter().map(|(dropped, first)| {
        let (name, cost) = (&first.facts.name, amount(first.cost));
        format!("without {dropped}, {name} at {cost}")
    }));
    let note = RELAX.note(format!("relax one condition: {}", offers.join("; ")));
    let conditions = found.iter().map(|(dropped, _)| dropped.bare_name());
    Ok(Some(note.about(conditions)))
}

/// Whether the request asks for any hardware. If not, its first match is just the smallest type.
fn describes_a_machine(Request { need, pricing, .. }: &Request) -> bool {
    let describes = |Constraint { origin, test }: &Constraint| match test {
        _ if matches!(origin, Origin::Rule(_)) => false,
        Test::Between(_, range) => range.min > Some(0.0),
        Test::OneOf(attribute, _) | Test::OneOfUnlessUnsaid(attribute, _) => {
            !matches!(attribute, Attribute::Arch | Attribute::Quota)
        }
        Test::NoneOf(..) => false,
        _ => !test.is_negated(),
    };
    need.like.is_some() || pricing.replace.is_some() || need.constraints().any(describes)
}
