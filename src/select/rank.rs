//! Running the passes, and merging what they find.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::ControlFlow;

use super::candidate::Candidate;
use super::ceiling::Shortlist;
use super::passes::{Pass, Passes};
use crate::catalog::{Offer, Search, Store};
use crate::error::Result;
use crate::model::{Capacity, Money};
use crate::request::Request;

/// The cheapest offer of each region, type and capacity type.
#[derive(Default)]
struct Merged<'a>(BTreeMap<(i64, i64, Capacity), (Offer, &'a Pass<'a>)>);

impl<'a> Merged<'a> {
    /// Returns whether the offer is the first of its region, type and capacity type.
    fn add(&mut self, offer: Offer, pass: &'a Pass<'a>) -> bool {
        let key = (pass.region().id, offer.type_id, pass.capacity());
        let mut entry = match self.0.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert((offer, pass));
                return true;
            }
            Entry::Occupied(entry) => entry,
        };
        let (known, _) = entry.get_mut();
        if offer.cost == known.cost {
            known.zones |= offer.zones;
            known.as_of = known.as_of.min(offer.as_of);
        } else if offer.cost.is_some() && (known.cost.is_none() || offer.cost < known.cost) {
            entry.insert((offer, pass));
        }
        false
    }
}

/// At least the cheapest `rows` candidates, in no order. The search also stops above `max_cost`,
/// which suits a caller that will not explain why those types were dropped.
pub fn collect<'a>(
    store: &Store,
    request: &Request,
    passes: &'a Passes<'a>,
    rows: Option<usize>,
    max_cost: Option<Money>,
    is_for_a_note: bool,
) -> Result<Shortlist<'a>> {
    let each_offer = |search: &Search, visit: &mut dyn FnMut(Offer) -> ControlFlow<()>| {
        if is_for_a_note {
            return store.each_offer_for_a_note(search, visit);
        }
        store.each_offer(search, visit)
    };
    let lists_unpriced = request.listing.lists_unpriced();
    // No offer costs less than this share of its list price.
    let discounts = request.pricing.discounts.iter();
    let least_share = discounts.map(|it| it.factor).fold(1.0, f64::min);
    let mut shortlist = Shortlist::default();
    let mut merged = Merged::default();
    // The lowest costs so far, as many as are wanted. No offer above the cutoff can be among them.
    let mut cheapest = BinaryHeap::new();
    let mut cutoff = max_cost;
    for pass in &passes.list {
        each_offer(&pass.search, &mut |offer| {
            if let Some((cutoff, price)) = cutoff.zip(offer.price)
                && price.0 as f64 * least_share > cutoff.0 as f64 + 1.0
            {
                return ControlFlow::Break(());
            }
            let is_lowest = |(known, _): (Offer, _)| offer.price < known.price;
            if offer.cost > offer.price && shortlist.surcharged.is_none_or(is_lowest) {
                shortlist.surcharged = Some((offer, pass));
            }
            match offer.cost {
                None if lists_unpriced => drop(merged.add(offer, pass)),
                None => shortlist.uncosted += 1,
                Some(cost) if cutoff.is_some_and(|cutoff| cost > cutoff) => {}
                Some(cost) => {
                    if merged.add(offer, pass)
                        && let Some(rows) = rows
                    {
                        cheapest.push(cost);
                        if cheapest.len() > rows {
                            cheapest.pop();
                        }
                        if cheapest.len() == rows {
                            cutoff = cheapest.peek().copied();
                        }
                    }
                }
            }
            ControlFlow::Continue(())
        })?;
    }
    for pass in &passes.list {
        // Spot exists only where there is a spot price.
        let is_listed = lists_unpriced && cutoff.is_none() && pass.capacity() == Capacity::OnDemand;
        if let Some(source) = pass.unpriced.filter(|_| is_listed) {
            each_offer(&pass.search.over(source), &mut |offer| {
                merged.add(offer, pass);
                ControlFlow::Continue(())
            })?;
        }
    }
    for (offer, pass) in merged.0.into_values() {
        if cutoff.is_none_or(|cutoff| offer.cost.is_some_and(|cost| cost <= cutoff)) {
            shortlist.kept.push(Candidate::of(store, offer, pass)?);
        }
    }
    Ok(shortlist)
}
