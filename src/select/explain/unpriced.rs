//! An answer that is empty only because the catalog lacks the prices of the types that fit.

use std::collections::BTreeSet;

use super::inquiry::Inquiry;
use crate::catalog::{BAKED_IN_NAME, Source};
use crate::error::Result;
use crate::request::Sort;
use crate::select::note::UnpricedFits;
use crate::select::rank::{self, Candidate};
use crate::select::{macs, order};

const NAMED_TYPES: usize = 3;

/// `None` unless an update would price some of what fits.
pub fn fitting(inquiry: &Inquiry) -> Result<Option<UnpricedFits>> {
    let (store, mut request) = (inquiry.store(), inquiry.request().clone());
    // An update loads today's prices, and none of the past.
    if request.pricing.as_of.is_some() {
        return Ok(None);
    }
    request.listing.includes_unpriced = true;
    request.listing.sort = Sort::default();
    let mut fitting = rank::collect(store, &request, inquiry.passes, None)?.candidates;
    fitting.retain(awaits_a_price);
    if fitting.is_empty() {
        return Ok(None);
    }
    order::order(store, &request, &mut fitting)?;
    let mut seen = BTreeSet::new();
    let names = fitting.iter().map(|candidate| &candidate.facts.name);
    let names = Vec::from_iter(names.filter(|name| seen.insert(*name)));
    let regions = fitting.iter().map(|it| it.pass.region().code.as_str());
    let refresh = request.pricing.refresh(BTreeSet::from_iter(regions));
    let has_macs = fitting.iter().any(is_mac) && request.need.constraints().any(macs::asks_for_one);
    Ok(Some(UnpricedFits {
        count: names.len(),
        smallest: names.into_iter().take(NAMED_TYPES).cloned().collect(),
        refresh: match has_macs {
            true => refresh.with_hosts(),
            false => refresh,
        },
        catalog_file: (store.name() != BAKED_IN_NAME).then(|| store.name().into()),
    }))
}

/// A type that the region offers, and that its own price list would price.
fn awaits_a_price(Candidate { offer, pass, .. }: &Candidate) -> bool {
    offer.price.is_none() && pass.unpriced == Some(Source::Unpriced)
}

fn is_mac(candidate: &Candidate) -> bool {
    candidate.facts.arch.as_deref().is_some_and(macs::is_mac)
}
