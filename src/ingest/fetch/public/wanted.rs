//! Fetching the price lists and the feeds side by side.

use std::collections::BTreeSet;
use std::thread;

use super::download::Downloader;
use super::index::PriceList;
use super::{feeds, offers};
use crate::catalog::Store;
use crate::error::Result;
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::fetch::request::{UpdateRequest, UpdateSource};
use crate::ingest::progress::Reporter;
use crate::model::Region;
use crate::threads::joined;

/// The part of an update that the public files are to serve.
#[derive(Default)]
pub struct Wanted {
    /// The regions of the feeds and the Savings Plans.
    pub regions: BTreeSet<Region>,
    /// The regions whose offer files are needed.
    pub offer_files: BTreeSet<Region>,
    pub feeds: Vec<UpdateSource>,
    /// The spot feed stands in for a source that was named, so its failure counts.
    pub needs_spot_feed: bool,
}

pub fn fetch(
    request: &UpdateRequest,
    wanted: &Wanted,
    store: Option<&Store>,
    progress: &Reporter,
) -> Result<Fetched> {
    // The Pricing API does not list Savings Plans, so they come from here in any case.
    let mut with_plans = wanted.regions.clone();
    with_plans.retain(|region| !request.savings_plan_keys(region).is_empty());
    if wanted.offer_files.is_empty() && with_plans.is_empty() && wanted.feeds.is_empty() {
        return Ok(Fetched::default());
    }
    let downloader = &Downloader::new(request, progress)?;
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for &feed in &wanted.feeds {
            let is_required = feed == UpdateSource::SpotFeed && wanted.needs_spot_feed;
            let fetch = move || feeds::fetch(downloader, feed, &wanted.regions, is_required);
            threads.push(scope.spawn(fetch));
        }
        let mut lists = vec![
            (PriceList::Ec2, &wanted.offer_files),
            (PriceList::SavingsPlans, &with_plans),
        ];
        if request.wants(UpdateSource::Prices) {
            lists.extend([PriceList::Eks, PriceList::Vpc].map(|list| (list, &wanted.offer_files)));
        }
        let mut fetched = offers::fetch(downloader, &lists, store)?;
        for thread in threads {
            fetched.merge(joined(thread));
        }
        Ok(fetched)
    })
}
