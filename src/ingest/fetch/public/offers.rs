//! Fetching the offer and Savings Plans files that the catalog does not have yet.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;

use super::download::Downloader;
use super::index::{OfferFile, PriceList, find_offers};
use crate::catalog::Store;
use crate::error::Result;
use crate::ingest::fetch::address::Address;
use crate::ingest::fetch::failure::{Cause, Failure};
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::fetch::request::{OF_EC2, OF_EKS, OF_VPC, UpdateRequest, UpdateSource};
use crate::ingest::source_data::SourceData;
use crate::model::{Moment, Region, Slice, SourceKey, SourceKind};
use crate::threads::joined;

const DOWNLOADS_AT_ONCE: usize = 4;

pub fn fetch(
    downloader: &Downloader,
    lists: &[(PriceList, &BTreeSet<Region>)],
    store: Option<&Store>,
) -> Result<Fetched> {
    let mut fetched = Fetched::default();
    let mut offers = Vec::new();
    for offer in find_all(downloader, lists, &mut fetched) {
        if is_loaded(downloader, &offer, store)? {
            let message = "the catalog already has the latest price list";
            downloader.progress.done(&subject(&offer), message);
            fetched.is_partly_current = true;
        } else {
            offers.push(offer);
        }
    }
    let mut results = read_all(downloader, &offers);
    results.sort_by_key(|(offer, _)| (offer.list, offer.region));
    for (OfferFile { list, region, .. }, result) in results {
        match result {
            Ok(part) => fetched.merge(part),
            Err(failure) => list.record(failure.at(list.name()).at(region.as_str()), &mut fetched),
        }
    }
    Ok(fetched)
}

/// Reads the indexes side by side, so that a server that hangs is waited for only once.
fn find_all<'r>(
    downloader: &Downloader,
    lists: &[(PriceList, &'r BTreeSet<Region>)],
    fetched: &mut Fetched,
) -> Vec<OfferFile<'r>> {
    let mut offers = Vec::new();
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for &(list, regions) in lists {
            threads.push(scope.spawn(move || find_offers(downloader, list, regions)));
        }
        for (found, missed) in threads.into_iter().map(joined) {
            offers.extend(found);
            fetched.merge(missed);
        }
    });
    offers
}

fn subject(offer: &OfferFile) -> String {
    match offer.list {
        PriceList::Ec2 => offer.region.to_string(),
        list => format!("{}, {}", offer.region, list.name()),
    }
}

/// The prices that a file is fetched for.
fn expected(request: &UpdateRequest, offer: &OfferFile) -> Vec<SourceKey> {
    let region = offer.region;
    match offer.list {
        PriceList::Ec2 => {
            let mut groups = request.offer_keys(region);
            groups.push(request.product_keys(region, OF_EC2));
            groups.concat()
        }
        PriceList::SavingsPlans => request.savings_plan_keys(region),
        PriceList::Eks => request.product_keys(region, OF_EKS),
        PriceList::Vpc => request.product_keys(region, OF_VPC),
    }
}

fn is_loaded(downloader: &Downloader, offer: &OfferFile, store: Option<&Store>) -> Result<bool> {
    let may_skip = !downloader.request.force && downloader.request.wants(UpdateSource::Prices);
    let (Some(store), Some(version), true) = (store, &offer.version, may_skip) else {
        return Ok(false);
    };
    let [csv, json] = offer.addresses(downloader);
    let mut keys = expected(downloader.request, offer);
    // A list may lack a product and then leaves no trace of it, so only its first key must be there.
    let first = keys.first().cloned();
    keys.retain(|key| key.kind.product().is_none() || Some(key) == first.as_ref());
    for key in keys {
        let has = |address: &Address| store.has_price_list(&key, version, &address.shown);
        if !has(&csv)? && !has(&json)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn read_all<'o, 'r>(
    downloader: &Downloader,
    offers: &'o [OfferFile<'r>],
) -> Vec<(&'o OfferFile<'r>, Result<Fetched, Failure>)> {
    let queue = Mutex::new(offers.iter());
    let next = || queue.lock().ok()?.next();
    let work = || {
        let mut results = Vec::new();
        while let Some(offer) = next() {
            let result = read_offer(downloader, offer);
            let outcome = match result {
                Ok(_) => "read the price list",
                Err(_) => "the price list failed",
            };
            downloader.progress.done(&subject(offer), outcome);
            results.push((offer, result));
        }
        results
    };
    thread::scope(|scope| {
        let count = offers.len().min(DOWNLOADS_AT_ONCE);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(joined).collect()
    })
}

fn read_either_format(downloader: &Downloader, offer: &OfferFile) -> Result<SourceData, Failure> {
    let subject = &subject(offer);
    let read = |address: &Address| {
        let message = format!("downloading {}", address.shown);
        downloader.progress.step(subject, &message);
        downloader.read(address, subject, Some(offer.region))
    };
    let [csv, json] = offer.addresses(downloader);
    let is_unusable = |failure: &Failure| matches!(failure.cause, Cause::Missing | Cause::Unusable);
    match read(&csv) {
        Err(first) if is_unusable(&first) => {
            read(&json).map_err(|second| if is_unusable(&second) { first } else { second })
        }
        other => other,
    }
}

fn read_offer(downloader: &Downloader, offer: &OfferFile) -> Result<Fetched, Failure> {
    let mut data = read_either_format(downloader, offer)?;
    let expected = expected(downloader.request, offer);
    // Credits and other products are always kept, because a version that is loaded is not downloaded again.
    data.slices.retain(|Slice { key, .. }| {
        let is_in_region = key.region.as_ref() == Some(offer.region);
        let is_always_kept = key.kind == SourceKind::CreditPrices || key.kind.product().is_some();
        expected.contains(key) || is_in_region && is_always_kept
    });
    let has_no_rows = data.slices.iter().all(|it| it.content.row_count() == 0);
    let mut fetched = Fetched::of(data, &expected, offer.published.unwrap_or_else(Moment::now));
    for slice in &mut fetched.slices {
        // The next run skips a file whose version is recorded. A system may well lack commitments,
        // but a file without on-demand prices, or without any, should be fetched again.
        let is_empty = slice.content.row_count() == 0;
        let is_suspect = has_no_rows || is_empty && slice.key.kind == SourceKind::OnDemandPrices;
        slice.version = offer.version.clone().filter(|_| !is_suspect);
    }
    Ok(fetched)
}
