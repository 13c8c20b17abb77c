//! Auto Scaling's price protection: dropping the types that cost too much more than a reference.

use super::candidate::Candidate;
use super::ceiling::Shortlist;
use super::notes::PRICE_PROTECTION;
use super::passes::Pass;
use crate::catalog::{Interruption, Offer, Search, Source, Store, TypeFacts};
use crate::error::Result;
use crate::model::Capacity;
use crate::model::words::count;
use crate::request::{CapacityUnit, Protection, Request, SpotLimit};

/// Keeps a price that lies exactly on the limit.
const MARGIN: f64 = 1.0 + 1e-12;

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

/// The name and the unit price of the cheapest match of the best tier.
fn reference(store: &Store, search: &Search, unit: CapacityUnit) -> Result<Option<(String, f64)>> {
    let mut priced = Vec::new();
    for offer in store.offers(search)? {
        let facts = store.facts(offer.type_id)?;
        if let Some(unit_price) = unit_price(&offer, &facts, unit) {
            priced.push((tier(&facts), unit_price, facts.name.clone()));
        }
    }
    let best = priced
        .into_iter()
        .reduce(|best, other| if other < best { other } else { best });
    Ok(best.map(|(_, unit_price, name)| (name, unit_price)))
}

/// Keeps every match, and says why.
fn skip(why: &str, shortlist: &mut Shortlist) -> Result<()> {
    shortlist.notes.add(PRICE_PROTECTION.note(why));
    Ok(())
}

pub fn apply<'a>(
    store: &Store,
    request: &'a Request,
    protection: &Protection,
    pass: &Pass<'a>,
    shortlist: &mut Shortlist<'a>,
) -> Result<()> {
    // The limit is a percentage of the reference type's price in one capacity type.
    let (percent, capacity) = match (pass.launched_as(), protection.spot) {
        (Capacity::OnDemand, _) => match protection.on_demand_percent_over {
            Some(percent) => (100.0 + percent, Capacity::OnDemand),
            None => return Ok(()),
        },
        (_, SpotLimit::Off) => return Ok(()),
        _ if pass.stands_in_for_spot => {
            return skip(
                "price protection is not applied: it needs spot prices here",
                shortlist,
            );
        }
        (_, SpotLimit::PercentOverLowest(percent)) => (100.0 + percent, Capacity::Spot),
        (_, SpotLimit::PercentOfOnDemand(percent)) => (percent, Capacity::OnDemand),
        (_, SpotLimit::Automatic) => {
            let why = "AWS applies a spot price protection that it does not publish, \
                       so it may drop the costlier of these types";
            return skip(why, shortlist);
        }
    };
    let search = Search {
        tariff: pass.tariff_in(store, request, capacity)?,
        interruption: Interruption::Any,
        ..pass.search.over(Source::Priced)
    };
    let Some((reference, price)) = reference(store, &search, protection.unit)? else {
        let why = "price protection is not applied: no match has a price to start from";
        return skip(why, shortlist);
    };

    let highest = price * percent / 100.0 * MARGIN;
    let ceiling = format!("price protection ({percent}% of the price of {reference})");
    let is_ours = |candidate: &Candidate| std::ptr::eq(candidate.pass, pass);
    let dropped = shortlist.drop_where(&ceiling, |it| {
        is_ours(it) && unit_price(&it.offer, &it.facts, protection.unit) > Some(highest)
    });
    if dropped > 0 {
        let types = count(dropped, &format!("{} type", pass.capacity()));
        let message = format!("{ceiling} drops {types}; a percentage of 999999 turns it off");
        shortlist.notes.add(PRICE_PROTECTION.note(message));
    }
    let ours = shortlist.kept.iter().filter(|it| is_ours(it));
    let unpriced = ours.filter(|it| it.offer.price.is_none()).count();
    if unpriced > 0 {
        let types = count(unpriced, "unpriced type");
        let message = format!("price protection keeps {types}, which AWS may drop as too costly");
        shortlist.notes.add(PRICE_PROTECTION.note(message));
    }
    Ok(())
}
