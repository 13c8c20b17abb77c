//! Dropping the candidates that fit but cost too much. An unknown cost is below no ceiling.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::candidate::Candidate;
use super::like;
use super::losses::RunningType;
use super::notes::SAVINGS_AGAINST;
use super::passes::Pass;
use crate::catalog::{PriceBook, Quote, Rate, Store};
use crate::error::{Result, invalid};
use crate::model::note::{Note, flag};
use crate::model::words::Notes;
use crate::model::{Attribute, Capacity, Money, Tenancy};
use crate::request::{Request, RunningNode};

/// What drops a type that fits, for its cost.
#[derive(Clone)]
pub enum Ceiling {
    MaxPrice(Money),
    /// The node in words, with its cost and region.
    RunningNode(String),
    Protection {
        percent: f64,
        reference: String,
    },
}

impl Display for Ceiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MaxPrice(max) => write!(f, "{} {max}", flag("max-price")),
            Self::RunningNode(node) => write!(f, "{} {node}", flag("replace")),
            Self::Protection { percent, reference } => {
                write!(
                    f,
                    "price protection ({percent}% of the price of {reference})"
                )
            }
        }
    }
}

/// The candidates that are left, and those that were dropped.
#[derive(Default)]
pub struct Shortlist<'a> {
    pub kept: Vec<Candidate<'a>>,
    pub dropped: Vec<(Candidate<'a>, Ceiling)>,
    /// Cheaper than the running node, but with the losses beside each.
    pub trade_offs: Vec<(Candidate<'a>, Vec<Attribute>)>,
    /// The number of offers that fit but have no known cost, and are not listed.
    pub uncosted: usize,
    pub notes: Notes<Note>,
}

impl<'a> Shortlist<'a> {
    /// Returns how many it dropped.
    pub fn drop_where(
        &mut self,
        ceiling: &Ceiling,
        costs_too_much: impl Fn(&Candidate) -> bool,
    ) -> usize {
        let before = self.dropped.len();
        for candidate in self.kept.extract_if(.., |it| costs_too_much(it)) {
            self.dropped.push((candidate, ceiling.clone()));
        }
        self.dropped.len() - before
    }

    pub fn cap_at(&mut self, max: Money) {
        self.drop_where(&Ceiling::MaxPrice(max), |candidate| {
            candidate.offer.cost.is_none_or(|cost| cost > max)
        });
    }

    /// Each region has a running node of its own to beat.
    pub fn keep_cheaper_than(
        &mut self,
        store: &Store,
        request: &Request,
        node: &RunningNode,
    ) -> Result<()> {
        let mut by_region = BTreeMap::new();
        for mut candidate in std::mem::take(&mut self.kept) {
            let region = candidate.pass.region();
            if !by_region.contains_key(&region.id) {
                let rate = running_rate(store, request, candidate.pass, node)?;
                let words = format!(
                    "{} ({}, {} an hour in {})",
                    node.instance_type, node.capacity, rate.cost, region.code
                );
                by_region.insert(region.id, (rate, words));
            }
            let (rate, words) = &by_region[&region.id];
            if candidate.offer.cost.is_some_and(|cost| cost < rate.cost) {
                let note = SAVINGS_AGAINST.note(format!("savings are against {words}"));
                self.notes.add(note.about([&node.instance_type]));
                candidate.replaces = Some(*rate);
                self.kept.push(candidate);
            } else {
                let ceiling = Ceiling::RunningNode(words.clone());
                self.dropped.push((candidate, ceiling));
            }
        }
        Ok(())
    }

    /// Where the request asks for all that the node has, a match loses only what a filter lets go.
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

/// Under the same credits and discounts as its replacements, in the cheapest of their zones.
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
