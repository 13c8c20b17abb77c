//! Fetching the price lists and the feeds side by side.

use std::collections::BTreeSet;
use std::thread;

use super::download::Downloader;
use super::feeds::Feed;
use super::index::PriceList;
use super::offers;
use crate::catalog::Store;
use crate::error::Result;
use crate::ingest::fetch::harvest::Harvest;
use crate::ingest::fetch::progress::Progress;
use crate::ingest::fetch::wishlist::{UpdateSource, Wishlist};
use crate::model::Region;
use crate::threads::joined;

/// The price lists of `to_price`, and for `regions` the Savings Plans and what `feeds` say.
pub fn fetch(
    wishlist: &Wishlist,
    to_price: &BTreeSet<Region>,
    feeds: &[Feed],
    regions: &BTreeSet<Region>,
    store: Option<&Store>,
    progress: &dyn Progress,
) -> Result<Harvest> {
    // The Pricing API does not list Savings Plans, so they come from here in any case.
    let mut with_plans = regions.clone();
    with_plans.retain(|region| {
        wishlist.wants(UpdateSource::Prices) && wishlist.optional_in(region).savings_plans
    });
    if to_price.is_empty() && with_plans.is_empty() && feeds.is_empty() {
        return Ok(Harvest::default());
    }
    let site = &Downloader::new(wishlist, progress)?;
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for feed in feeds {
            threads.push(scope.spawn(move || feed.fetch(site, regions)));
        }
        let mut harvest = offers::fetch(site, PriceList::Offers, to_price, store)?;
        harvest.absorb(offers::fetch(
            site,
            PriceList::SavingsPlans,
            &with_plans,
            store,
        )?);
        for thread in threads {
            harvest.absorb(joined(thread));
        }
        Ok(harvest)
    })
}
