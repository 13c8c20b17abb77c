//! Fetching the offer and Savings Plans files that the catalog does not have yet.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use super::download::{DownloadFailure, Downloader};
use super::index::{OfferFile, PriceList, find_offers};
use crate::catalog::Store;
use crate::error::Result;
use crate::ingest::fetch::harvest::Harvest;
use crate::ingest::fetch::mirror::Address;
use crate::ingest::fetch::progress::Milestone;
use crate::ingest::fetch::wishlist::{UpdateSource, Wishlist};
use crate::ingest::intake::Intake;
use crate::model::{CommitmentSet, Content, HostSet, Moment, Region, Scheme, SourceKind};
use crate::threads::joined;

const DOWNLOADS_AT_ONCE: usize = 4;

pub fn fetch(
    site: &Downloader,
    list: PriceList,
    regions: &BTreeSet<Region>,
    store: Option<&Store>,
) -> Result<Harvest> {
    let mut harvest = Harvest::default();
    let mut offers = Vec::new();
    for offer in find_offers(site, list, regions, &mut harvest.failures) {
        if is_loaded(site, &offer, store)? {
            site.progress
                .finish(&subject(&offer), Milestone::PricesCurrent);
            harvest.is_partly_current = true;
        } else {
            offers.push(offer);
        }
    }
    let mut results = read_all(site, &offers);
    results.sort_by_key(|(region, _)| *region);
    for (region, result) in results {
        match result {
            Ok(part) => harvest.absorb(part),
            Err(error) => harvest.failures.push(error.at(list.name()).at(region)),
        }
    }
    Ok(harvest)
}

fn subject(offer: &OfferFile) -> String {
    match offer.list {
        PriceList::Offers => offer.region.to_string(),
        list => format!("{}, {}", offer.region, list.name()),
    }
}

/// The sets of prices, still empty, that a file is fetched for.
fn owed(wishlist: &Wishlist, offer: &OfferFile) -> Vec<Content> {
    let mut sets = Vec::new();
    if !wishlist.wants(UpdateSource::Prices) {
        return sets;
    }
    let (region, optional) = (offer.region, wishlist.optional_in(offer.region));
    for &tenancy in optional.tenancies() {
        for &os in &wishlist.systems {
            let plans = CommitmentSet::new(region.clone(), os, tenancy, Scheme::SavingsPlans, true);
            match offer.list {
                PriceList::Offers => sets.extend(wishlist.price_sets(region, os, tenancy)),
                PriceList::SavingsPlans => sets.push(Content::Commitments(plans)),
            }
        }
    }
    if optional.hosts && offer.list == PriceList::Offers {
        sets.push(Content::Hosts(HostSet::new(region.clone(), true)));
    }
    sets
}

fn is_loaded(site: &Downloader, offer: &OfferFile, store: Option<&Store>) -> Result<bool> {
    let may_skip = !site.wishlist.force && site.wishlist.wants(UpdateSource::Prices);
    let (Some(store), Some(version), true) = (store, &offer.version, may_skip) else {
        return Ok(false);
    };
    let [csv, json] = offer.addresses(site);
    for set in owed(site.wishlist, offer) {
        let has = |address: &Address| store.has_price_list(&set, version, &address.shown);
        if !has(&csv)? && !has(&json)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn read_all<'r>(site: &Downloader, offers: &[OfferFile<'r>]) -> Vec<(&'r Region, Result<Harvest>)> {
    let queue = Mutex::new(offers.iter());
    let next = || queue.lock().ok()?.next();
    let work = || {
        let mut results = Vec::new();
        while let Some(offer) = next() {
            let result = read_offer(site, offer);
            let milestone = match result {
                Ok(_) => Milestone::PricesRead,
                Err(_) => Milestone::PricesFailed,
            };
            site.progress.finish(&subject(offer), milestone);
            results.push((offer.region, result));
        }
        results
    };
    thread::scope(|scope| {
        let count = offers.len().min(DOWNLOADS_AT_ONCE);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(joined).collect()
    })
}

fn read_either_format(site: &Downloader, offer: &OfferFile) -> Result<Intake> {
    let subject = &subject(offer);
    let read = |address: &Address| {
        let url = address.shown.clone();
        site.progress.step(subject, Milestone::Downloading { url });
        site.read(address, subject, Some(offer.region))
    };
    let [csv, json] = offer.addresses(site);
    match read(&csv) {
        Err(first @ DownloadFailure::Unusable(_)) => read(&json).map_err(|second| match second {
            DownloadFailure::Unusable(_) => first.at(&csv),
            _ => second.at(&json),
        }),
        other => other.map_err(|failure| failure.at(&csv)),
    }
}

fn read_offer(site: &Downloader, offer: &OfferFile) -> Result<Harvest> {
    let intake = read_either_format(site, offer)?;
    let owed = owed(site.wishlist, offer);
    let mut harvest = Harvest {
        remarks: intake.remarks.into_vec(),
        ..Harvest::default()
    };
    for slice in intake.slices {
        let kind = slice.content.kind();
        // Credits always ride along, or a version that counts as loaded could lack them.
        let is_wanted = kind == SourceKind::CreditPrices || owed.iter().any(|it| it.kind() == kind);
        if is_wanted && slice.content.region() == Some(offer.region) {
            harvest.slices.push(slice);
        }
    }
    let is_barren = harvest
        .slices
        .iter()
        .all(|slice| slice.content.row_count() == 0);
    let as_of = offer.published.unwrap_or_else(Moment::now);
    for empty in owed {
        harvest.add_if_missing(empty, &intake.hints.origin, as_of);
    }
    for slice in &mut harvest.slices {
        // The index's version is the one that the next run will compare. Some systems have no
        // commitments, but a file without on-demand prices, or any at all, is worth another try.
        let is_empty = slice.content.row_count() == 0;
        let is_suspect =
            is_barren || is_empty && slice.content.kind() == SourceKind::OnDemandPrices;
        slice.version = offer.version.clone().filter(|_| !is_suspect);
    }
    Ok(harvest)
}
