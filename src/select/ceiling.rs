//! Dropping the candidates that fit but cost too much. An unknown cost is below no ceiling.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::candidate::Candidate;
use super::like;
use super::losses::RunningType;
use super::notes::SAVINGS_AGAINST;
use super::passes::Pass;
use crate::catalog::{Offer, PriceBook, Quote, Rate, Store};
use crate::error::{Result, invalid};
use crate::model::note::{Note, flag};
use crate::model::words::Notes;
use crate::model::{Attribute, Capacity, Money, Tenancy};
use crate::request::{Request, RunningNode};

/// The candidates that are left, and those that were dropped.
#[derive(Default)]
pub struct Shortlist<'a> {
    pub kept: Vec<Candidate<'a>>,
    /// Each with the ceiling that dropped it, in words.
    pub dropped: Vec<(Candidate<'a>, String)>,
    /// Cheaper than the running node, but with the losses beside each.
    pub trade_offs: Vec<(Candidate<'a>, Vec<Attribute>)>,
    /// The number of offers that fit but have no known cost, and are not listed.
    pub uncosted: usize,
    /// The offer with the lowest price among those that CPU credits make cost more than that.
    pub surcharged: Option<(Offer, &'a Pass<'a>)>,
    pub notes: Notes<Note>,
}

impl<'a> Shortlist<'a> {
    /// Returns how many it dropped.
    pub fn drop_where(&mut self, ceiling: &str, is_above: impl Fn(&Candidate) -> bool) -> usize {
        let before = self.dropped.len();
        for candidate in self.kept.extract_if(.., |it| is_above(it)) {
            self.dropped.push((candidate, ceiling.into()));
        }
        self.dropped.len() - before
    }

    pub fn cap_at(&mut self, max: Money) {
        let ceiling = format!("{} {max}", flag("max-price"));
        self.drop_where(&ceiling, |it| it.offer.cost.is_none_or(|cost| cost > max));
    }

    /// Keeps the candidates that cost less than the running node would in their own region.
    pub fn keep_cheaper_than(
        &mut self,
        store: &Store,
        request: &Request,
        node: &RunningNode,
    ) -> Result<()> {
        let mut by_region = BTreeMap::new();
        for mut candidate in std::mem::take(&mut self.kept) {
            let region = candidate.pass.region();
            if let Entry::Vacant(entry) = by_region.entry(region.id) {
                let rate = running_rate(store, request, candidate.pass, node)?;
                let words = format!(
                    "{} ({}, {} an hour in {})",
                    node.instance_type, node.capacity, rate.cost, region.code
                );
                entry.insert((rate, words));
            }
            let (rate, words) = &by_region[&region.id];
            candidate.replaces = Some(*rate);
            if candidate.offer.cost.is_some_and(|cost| cost < rate.cost) {
                let note = SAVINGS_AGAINST.note(format!("savings are against {words}"));
                self.notes.add(note.about([&node.instance_type]));
                self.kept.push(candidate);
            } else {
                let ceiling = format!("{} {words}", flag("replace"));
                self.dropped.push((candidate, ceiling));
            }
        }
        Ok(())
    }

    /// Moves to `trade_offs` each candidate that loses something which no filter accepts losing.
    pub fn set_trade_offs_apart(
        &mut self,
        store: &Store,
        request: &Request,
        node: &RunningNode,
    ) -> Result<()> {
        if !like::asks_for_all(&request.need) {
            return Ok(());
        }
        let running = RunningType::of(store, &node.instance_type)?;
        for candidate in std::mem::take(&mut self.kept) {
            let lost = running.losses(store, &candidate.facts, request.charged_millicores())?;
            if like::accepts(&request.need, &lost) {
                self.kept.push(candidate);
            } else {
                self.trade_offs.push((candidate, lost));
            }
        }
        Ok(())
    }

    /// The trade-offs that are cheaper than every match. The others gain nothing by their losses.
    pub fn cheaper_trade_offs(&self) -> Vec<Candidate<'a>> {
        let best = self.kept.iter().filter_map(|it| it.offer.cost).min();
        let all = self.trade_offs.iter().map(|(candidate, _)| candidate);
        let cheaper = all.filter(|it| best.is_none() || it.offer.cost < best);
        cheaper.cloned().collect()
    }
}

/// What the running node costs, with the request's credits and discounts, in its cheapest zone.
fn running_rate(store: &Store, request: &Request, pass: &Pass, node: &RunningNode) -> Result<Rate> {
    let (name, capacity, region) = (&node.instance_type, node.capacity, pass.region());
    if capacity == Capacity::Spot && request.pricing.tenancy == Tenancy::Dedicated {
        let error = invalid!("spot is priced for shared tenancy only");
        return Err(error.advising("leave out {tenancy}").at_setting("replace"));
    }
    let mut pricing = request.pricing.clone();
    pricing.currency = Some(pass.search.tariff.currency);
    let market = pricing.market(capacity);
    let zones = region.zone_ids(pass.search.zones.set);
    let mut book = PriceBook::new(store, pricing).with_load(request.charged_millicores());
    match book.price(name, &region.code, market, zones)? {
        Quote::Priced(price) => Ok(price.lowest),
        Quote::Unpriced(_) => {
            let error = invalid!(
                "the catalog has no {capacity} price for {name} in {} to compare with; \
                 `ec2db update` loads today's",
                region.code
            );
            Err(error.at_setting("replace"))
        }
    }
}
