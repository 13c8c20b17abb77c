//! From a request's conditions to an ordered list, with nothing explained.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::ceiling::Shortlist;
use super::notes::UNKNOWN_ORDER;
use super::passes::Passes;
use super::{flexible, implied, order, protection, rank, scope, scoring};
use crate::catalog::{RegionData, Store, TypeFacts};
use crate::error::Result;
use crate::model::note::{Note, flag};
use crate::model::{Arch, Money};
use crate::request::{Request, Sort};

#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub store: &'a Store,
    /// The region of a request that implies none.
    pub default_region: &'a str,
    /// The search only serves a note, so it may use the offers that the store keeps in memory.
    pub is_for_a_note: bool,
}

/// A request with everything that it implies spelt out.
pub struct Resolved<'a> {
    pub request: Cow<'a, Request>,
    pub regions: Vec<Arc<RegionData>>,
    /// Whether KIP's default type fits, for a pod that would take it.
    pub default_type_fits: Option<bool>,
    pub is_arch_assumed: bool,
    /// How a flexible set got its size.
    pub note: Option<Note>,
}

pub struct FirstMatch {
    pub facts: Arc<TypeFacts>,
    pub cost: Option<Money>,
}

impl<'s> Selector<'s> {
    pub fn new(store: &'s Store, default_region: &'s str) -> Self {
        Self {
            store,
            default_region,
            is_for_a_note: false,
        }
    }

    /// A pod that names no architecture gets `arch`.
    pub fn resolve<'r>(self, request: &'r Request, arch: Arch) -> Result<Resolved<'r>> {
        let request = implied::spell_out(self.store, request)?;
        let mut resolved = Resolved {
            regions: scope::regions(self.store, &request.need, self.default_region)?,
            request,
            default_type_fits: None,
            is_arch_assumed: false,
            note: None,
        };
        if let Some(name) = implied::default_type(&resolved.request.need) {
            let pinned = implied::with_only_type(&resolved.request, name);
            let fits = self.first_match(&pinned, &resolved.regions)?.is_some();
            resolved.default_type_fits = Some(fits);
            if fits {
                resolved.request = Cow::Owned(pinned);
                return Ok(resolved);
            }
        }
        if let Some(narrowed) = implied::with_assumed_arch(&resolved.request, arch) {
            resolved.is_arch_assumed = true;
            resolved.request = Cow::Owned(narrowed);
        }
        if resolved.request.need.is_flexible {
            let first_type = |request: &Request| {
                let first = self.first_match(request, &resolved.regions)?;
                Ok(first.map(|first| first.facts))
            };
            let (narrowed, note) = flexible::narrow(&resolved.request, first_type)?;
            resolved.request = Cow::Owned(narrowed);
            resolved.note = note;
        }
        Ok(resolved)
    }

    /// The first match of a request that is not yet resolved.
    pub fn try_request(self, request: &Request, arch: Arch) -> Result<Option<FirstMatch>> {
        let resolved = self.resolve(request, arch)?;
        self.first_match(&resolved.request, &resolved.regions)
    }

    /// The first match of a request that is resolved.
    pub fn first_match(
        self,
        request: &Request,
        regions: &[Arc<RegionData>],
    ) -> Result<Option<FirstMatch>> {
        let passes = Passes::of(self.store, request, regions)?;
        let shortlist = self.rank(request, &passes, Some(1), None)?;
        Ok(shortlist.kept.into_iter().next().map(|first| FirstMatch {
            facts: first.facts,
            cost: first.offer.cost,
        }))
    }

    /// At least the first `rows` matches, in order. Those above `max_cost` are not looked at.
    pub fn rank<'a>(
        self,
        request: &'a Request,
        passes: &'a Passes<'a>,
        mut rows: Option<usize>,
        max_cost: Option<Money>,
    ) -> Result<Shortlist<'a>> {
        let (store, pricing, listing) = (self.store, &request.pricing, &request.listing);
        // Under any of these, the cheapest offers are not the ones that come first.
        let is_sorted = listing.sort != Sort::default();
        if is_sorted || pricing.replace.is_some() || pricing.protection.is_some() {
            rows = None;
        }
        let mut shortlist =
            rank::collect(store, request, passes, rows, max_cost, self.is_for_a_note)?;
        if let Some(protection) = &pricing.protection {
            for pass in &passes.list {
                protection::apply(store, request, protection, pass, &mut shortlist)?;
            }
        }
        if let Some(max) = pricing.max_price {
            shortlist.cap_at(max);
        }
        if let Some(scores) = &listing.scores {
            scoring::score(store, scores, &mut shortlist.kept)?;
        }
        if let Some(node) = &pricing.replace {
            shortlist.keep_cheaper_than(store, request, node)?;
        }
        if !order::order(store, request, &mut shortlist.kept)? {
            let (key, sort) = (listing.sort.key.name(), flag("sort"));
            let message = format!("no match has a known {key}, so {sort} changes nothing");
            shortlist.notes.add(UNKNOWN_ORDER.note(message));
        }
        if let Some(node) = pricing.replace.as_ref() {
            shortlist.set_trade_offs_apart(store, request, node)?;
        }
        if listing.is_set && !listing.shows_each_capacity {
            let mut seen = BTreeSet::new();
            let kept = &mut shortlist.kept;
            kept.retain(|it| seen.insert((it.pass.region().id, it.offer.type_id)));
        }
        Ok(shortlist)
    }
}
