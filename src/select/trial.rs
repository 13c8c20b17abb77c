//! One run of a request from its conditions to an ordered list, with nothing explained.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::ceiling::Shortlist;
use super::note::Note;
use super::passes::Passes;
use super::{flexible, implied, order, protection, rank, scope, scoring};
use crate::catalog::{RegionData, Store, TypeFacts};
use crate::error::Result;
use crate::model::{Arch, Money};
use crate::request::{Request, Sort};

/// A catalog, and the region of a request that implies none.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub store: &'a Store,
    pub default_region: &'a str,
}

/// A request with everything spelt out.
pub struct Settled<'a> {
    pub request: Cow<'a, Request>,
    pub regions: Vec<Arc<RegionData>>,
    pub assumption: Defaults,
    /// How a flexible set got its size.
    pub note: Option<Note>,
}

/// What was assumed for a pod that left it open.
#[derive(Clone, Copy, Default)]
pub struct Defaults {
    /// Whether the default type fits, for a pod that would take it.
    pub default_type_fits: Option<bool>,
    pub is_arch_assumed: bool,
}

pub struct Ranked<'a> {
    /// Its candidates are in order.
    pub shortlist: Shortlist<'a>,
    pub uncosted: usize,
}

pub struct FirstMatch {
    pub facts: Arc<TypeFacts>,
    pub cost: Option<Money>,
}

impl Ground<'_> {
    /// A pod that names no architecture gets `arch`.
    pub fn settle<'r>(self, request: &'r Request, arch: Arch) -> Result<Settled<'r>> {
        let mut request = implied::spell_out(self.store, request)?;
        let regions = scope::regions(self.store, &request.need, self.default_region)?;
        let mut assumption = Defaults::default();
        if let Some(name) = implied::default_type(&request.need) {
            let pinned = implied::with_only_type(&request, name);
            let fits = first_match(self.store, &pinned, &regions)?.is_some();
            assumption.default_type_fits = Some(fits);
            if fits {
                return Ok(Settled {
                    request: Cow::Owned(pinned),
                    regions,
                    assumption,
                    note: None,
                });
            }
        }
        if let Some(narrowed) = implied::with_assumed_arch(&request, arch) {
            assumption.is_arch_assumed = true;
            request = Cow::Owned(narrowed);
        }
        let mut note = None;
        if request.need.is_flexible {
            let first = |request: &Request| {
                Ok(first_match(self.store, request, &regions)?.map(|first| first.facts))
            };
            let (narrowed, outcome) = flexible::narrow(&request, first)?;
            (request, note) = (Cow::Owned(narrowed), outcome);
        }
        Ok(Settled {
            request,
            regions,
            assumption,
            note,
        })
    }

    /// What would head the answer to `request`.
    pub fn first_match(self, request: &Request, arch: Arch) -> Result<Option<FirstMatch>> {
        let settled = self.settle(request, arch)?;
        first_match(self.store, &settled.request, &settled.regions)
    }
}

/// For a request that is already settled.
pub fn first_match(
    store: &Store,
    request: &Request,
    regions: &[Arc<RegionData>],
) -> Result<Option<FirstMatch>> {
    let passes = Passes::of(store, request, regions)?;
    let ranked = ranked(store, request, &passes, Some(1))?;
    let first = ranked.shortlist.kept.into_iter().next();
    Ok(first.map(|first| FirstMatch {
        facts: first.facts,
        cost: first.offer.cost,
    }))
}

/// At least the first `wanted` matches, or all of them.
pub fn ranked<'a>(
    store: &Store,
    request: &'a Request,
    passes: &'a Passes<'a>,
    wanted: Option<usize>,
) -> Result<Ranked<'a>> {
    let Request {
        pricing, listing, ..
    } = request;
    // Under any of these, the cheapest offers are not the ones that come first.
    let needs_all = listing.sort != Sort::default()
        || pricing.replace.is_some()
        || pricing.protection.is_some();
    let collected = rank::collect(store, request, passes, wanted.filter(|_| !needs_all))?;
    let mut shortlist = Shortlist {
        kept: collected.candidates,
        ..Shortlist::default()
    };
    if let Some(protection) = &pricing.protection {
        for pass in &passes.list {
            protection::apply(store, request, protection, pass, &mut shortlist)?;
        }
    }
    if let Some(max) = pricing.max_price {
        shortlist.cap_at(max);
    }
    if let Some(node) = &pricing.replace {
        shortlist.undercut(store, request, node)?;
    }
    if let Some(scores) = &listing.scores {
        scoring::score(store, scores, &mut shortlist.kept)?;
    }
    if !order::order(store, request, &mut shortlist.kept)? {
        let key = listing.sort.key.name();
        shortlist.notes.add(Note::UnknownOrder { key });
    }
    if listing.is_set && !listing.shows_each_capacity {
        let mut seen = BTreeSet::new();
        shortlist
            .kept
            .retain(|candidate| seen.insert((candidate.pass.region().id, candidate.offer.type_id)));
    }
    Ok(Ranked {
        shortlist,
        uncosted: collected.uncosted,
    })
}
