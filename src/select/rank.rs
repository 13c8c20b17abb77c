//! Running the passes, and merging what they find.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::passes::{Pass, Passes};
use super::quote::Quote;
use crate::catalog::{Offer, Store, TypeFacts};
use crate::error::Result;
use crate::model::{Capacity, Money};
use crate::request::Request;

/// One region, type and capacity type: the cheapest offer, in every zone that has it at that cost.
pub struct Candidate<'a> {
    pub offer: Offer,
    pub facts: Arc<TypeFacts>,
    pub pass: &'a Pass<'a>,
    /// The running node, where one is to be replaced.
    pub replaces: Option<Quote>,
    pub score: Option<f64>,
}

impl Candidate<'_> {
    pub fn pays_credits(&self) -> bool {
        self.offer.price.is_some()
            && self
                .facts
                .bursts_at(self.pass.search.tariff.load_millicores)
    }
}

pub struct Collected<'a> {
    pub candidates: Vec<Candidate<'a>>,
    /// Offers that fit but have no known cost, and are not listed.
    pub uncosted: usize,
}

#[derive(Default)]
struct Merged<'a>(BTreeMap<(i64, i64, Capacity), (Offer, &'a Pass<'a>)>);

impl<'a> Merged<'a> {
    /// Returns whether the offer is the first of its region, type and capacity type.
    fn add(&mut self, offer: Offer, pass: &'a Pass<'a>) -> bool {
        let mut entry = match self
            .0
            .entry((pass.region().id, offer.type_id, pass.capacity()))
        {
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
        } else if offer
            .cost
            .is_some_and(|cost| known.cost.is_none_or(|other| cost < other))
        {
            entry.insert((offer, pass));
        }
        false
    }
}

/// The lowest costs so far, as many as are wanted.
struct Cheapest {
    costs: BinaryHeap<Money>,
    wanted: Option<usize>,
}

impl Cheapest {
    fn add(&mut self, cost: Money) {
        let Some(wanted) = self.wanted else { return };
        self.costs.push(cost);
        if self.costs.len() > wanted {
            self.costs.pop();
        }
    }

    /// No dearer offer can be among the wanted ones.
    fn cutoff(&self) -> Option<Money> {
        self.costs
            .peek()
            .copied()
            .filter(|_| Some(self.costs.len()) == self.wanted)
    }
}

/// At least the `wanted` cheapest candidates, or all of them; in no order.
pub fn collect<'a>(
    store: &Store,
    request: &Request,
    passes: &'a Passes<'a>,
    wanted: Option<usize>,
) -> Result<Collected<'a>> {
    let lists_unpriced = request.listing.lists_unpriced();
    let factors = request
        .pricing
        .discounts
        .iter()
        .map(|discount| discount.factor);
    // No offer costs less than this share of its list price.
    let least_share = factors.fold(1.0, f64::min);
    let mut merged = Merged::default();
    let mut cheapest = Cheapest {
        costs: BinaryHeap::new(),
        wanted,
    };
    let mut uncosted = 0;
    for pass in &passes.list {
        store.each_offer(&pass.search, |offer| {
            let cutoff = cheapest.cutoff();
            if let Some((cutoff, price)) = cutoff.zip(offer.price)
                && price.0 as f64 * least_share > cutoff.0 as f64 + 1.0
            {
                return ControlFlow::Break(());
            }
            match offer.cost {
                None if lists_unpriced => drop(merged.add(offer, pass)),
                None => uncosted += 1,
                Some(cost) if cutoff.is_some_and(|cutoff| cost > cutoff) => {}
                Some(cost) => {
                    if merged.add(offer, pass) {
                        cheapest.add(cost);
                    }
                }
            }
            ControlFlow::Continue(())
        })?;
    }
    if lists_unpriced && cheapest.cutoff().is_none() {
        // Spot exists only where there is a spot price.
        for pass in passes
            .list
            .iter()
            .filter(|pass| pass.capacity() == Capacity::OnDemand)
        {
            let Some(source) = pass.unpriced else {
                continue;
            };
            for offer in store.offers(&pass.search.over(source))? {
                merged.add(offer, pass);
            }
        }
    }

    let cutoff = cheapest.cutoff();
    let mut candidates = Vec::new();
    for (offer, pass) in merged.0.into_values() {
        if cutoff.is_none_or(|cutoff| offer.cost.is_some_and(|cost| cost <= cutoff)) {
            let facts = store.facts(offer.type_id)?;
            candidates.push(Candidate {
                offer,
                facts,
                pass,
                replaces: None,
                score: None,
            });
        }
    }
    Ok(Collected {
        candidates,
        uncosted,
    })
}
