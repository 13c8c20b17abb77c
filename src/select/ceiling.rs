//! Dropping the candidates that fit but cost too much. An unknown cost is below no ceiling.

use std::collections::BTreeMap;

use super::note::Note;
use super::passes::Pass;
use super::quote::{Quote, quote, tariff_in};
use super::rank::Candidate;
use super::rejection::{Ceiling, CostedNode};
use crate::catalog::Store;
use crate::error::{Result, invalid};
use crate::model::words::Notes;
use crate::model::{Capacity, Money, Tenancy};
use crate::request::{Request, RunningNode};

/// The candidates that are left, and those that were dropped, each with what dropped it.
#[derive(Default)]
pub struct Shortlist<'a> {
    pub kept: Vec<Candidate<'a>>,
    pub dropped: Vec<(Candidate<'a>, Ceiling)>,
    pub notes: Notes<Note>,
}

impl<'a> Shortlist<'a> {
    /// Returns how many it dropped.
    pub fn drop_where(
        &mut self,
        ceiling: &Ceiling,
        is_too_dear: impl Fn(&Candidate) -> bool,
    ) -> usize {
        let before = self.dropped.len();
        let too_dear = self.kept.extract_if(.., |candidate| is_too_dear(candidate));
        self.dropped
            .extend(too_dear.map(|candidate| (candidate, ceiling.clone())));
        self.dropped.len() - before
    }

    pub fn cap_at(&mut self, max: Money) {
        self.drop_where(&Ceiling::MaxPrice(max), |candidate| {
            candidate.offer.cost.is_none_or(|cost| cost > max)
        });
    }

    /// Each region has a running node of its own to beat.
    pub fn undercut(
        &mut self,
        store: &Store,
        request: &'a Request,
        node: &RunningNode,
    ) -> Result<()> {
        let mut quotes = BTreeMap::new();
        for mut candidate in std::mem::take(&mut self.kept) {
            let region = candidate.pass.region();
            let running = match quotes.get(&region.id) {
                Some(running) => *running,
                None => running_cost(store, request, candidate.pass, node)?,
            };
            quotes.insert(region.id, running);
            let costed = CostedNode {
                node: node.clone(),
                cost: running.cost,
                region: region.code.clone(),
            };
            if candidate.offer.cost.is_some_and(|cost| cost < running.cost) {
                self.notes.add(Note::SavingsAgainst(costed));
                candidate.replaces = Some(running);
                self.kept.push(candidate);
            } else {
                self.dropped.push((candidate, Ceiling::RunningNode(costed)));
            }
        }
        Ok(())
    }
}

/// Under the same credits and discounts as its replacements.
fn running_cost<'a>(
    store: &Store,
    request: &'a Request,
    pass: &Pass<'a>,
    node: &RunningNode,
) -> Result<Quote> {
    let RunningNode {
        instance_type,
        capacity,
    } = node;
    if *capacity == Capacity::Spot && request.pricing.tenancy == Tenancy::Dedicated {
        let error = invalid!("spot is priced for shared tenancy only");
        return Err(error.advising("leave out {tenancy}").at_setting("replace"));
    }
    let tariff = tariff_in(
        store,
        request,
        &pass.search.tariff,
        request.pricing.market(*capacity),
    )?;
    quote(store, tariff, instance_type, pass.search.zones.set)?.ok_or_else(|| {
        let error = invalid!(
            "the catalog has no {capacity} price for {instance_type} in {} to compare with; \
             `ec2db update` loads today's",
            pass.region().code
        );
        error.at_setting("replace")
    })
}
