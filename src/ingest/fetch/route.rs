//! Choosing between the APIs and the public files.

use std::collections::BTreeSet;

use super::harvest::Harvest;
use super::progress::{Detour, NoApi, Progress};
use super::public::{self, Feed};
use super::wishlist::{UpdateSource, Wishlist};
use crate::catalog::{Store, places};
use crate::error::{Result, invalid};
use crate::model::Region;

/// Fetches all of `wishlist`. `store` is the catalog as it stands, if there is one.
pub fn fetch(
    wishlist: &Wishlist,
    store: Option<&Store>,
    progress: &dyn Progress,
) -> Result<Harvest> {
    let only = &wishlist.only;
    let is_feeds_only = !only.is_empty() && only.iter().all(|source| source.is_feed());
    if is_feeds_only || !wishlist.use_credentials {
        return fetch_public(wishlist, store, NoApi::Declined, progress);
    }
    fetch_live(wishlist, store, progress)
}

#[cfg(feature = "aws")]
fn fetch_live(
    wishlist: &Wishlist,
    store: Option<&Store>,
    progress: &dyn Progress,
) -> Result<Harvest> {
    let listings = match super::aws::fetch(wishlist, progress)? {
        Ok(listings) => listings,
        Err(reason) => return fetch_public(wishlist, store, reason, progress),
    };
    let mut feeds = Vec::new();
    for source in [UpdateSource::SpotFeed, UpdateSource::SpotAdvisor] {
        if wishlist.only.contains(&source) {
            feeds.push(Feed {
                source,
                is_required: false,
            });
        }
    }
    let mut harvest = listings.harvest;
    let (to_price, regions) = (&listings.unpriced, &listings.regions);
    harvest.absorb(public::fetch(
        wishlist, to_price, &feeds, regions, store, progress,
    )?);
    Ok(harvest)
}

#[cfg(not(feature = "aws"))]
fn fetch_live(
    wishlist: &Wishlist,
    store: Option<&Store>,
    progress: &dyn Progress,
) -> Result<Harvest> {
    if wishlist.profile.is_some() {
        let error = invalid!("it needs a build with the `aws` feature").at_setting("profile");
        return Err(error.advising("leave it out to read AWS's public files"));
    }
    fetch_public(wishlist, store, NoApi::NotBuilt, progress)
}

fn public_regions(wishlist: &Wishlist, store: Option<&Store>) -> Result<BTreeSet<Region>> {
    let mut held = Vec::new();
    if let Some(store) = store.filter(|_| !wishlist.patterns.is_empty()) {
        for region in places::regions(store, &[places::ALL.into()])? {
            held.push(Region::parse(&region.code)?);
        }
    }
    let mut regions = wishlist.regions.clone();
    regions.extend(wishlist.matching(held, "the catalog's regions")?);
    if regions.is_empty() {
        let error =
            invalid!("without credentials, `all` is the catalog's regions, and it has none");
        return Err(error.advising("name some with {region}"));
    }
    Ok(regions)
}

fn fetch_public(
    wishlist: &Wishlist,
    store: Option<&Store>,
    reason: NoApi,
    progress: &dyn Progress,
) -> Result<Harvest> {
    use UpdateSource::*;
    let regions = public_regions(wishlist, store)?;
    let mut harvest = Harvest::default();
    let mut private = vec![Zones, Types, Offerings];
    private.retain(|source| wishlist.only.contains(source));
    if !private.is_empty() {
        let names: Vec<&str> = private.into_iter().map(UpdateSource::name).collect();
        harvest.failures.push(invalid!(
            "{}: only EC2's API has these; \
             use credentials, or `ec2db import` saved AWS CLI output",
            names.join(", ")
        ));
    }
    let needs_spot = wishlist.only.contains(&Spot);
    let is_surprising = matches!(reason, NoApi::SocksProxy(_));
    if wishlist.only.is_empty() {
        progress.notice(Detour::Everything(reason));
    } else if needs_spot {
        progress.notice(Detour::Spot(reason));
    } else if is_surprising || !harvest.failures.is_empty() {
        progress.notice(Detour::Named(reason));
    }

    let mut feeds = Vec::new();
    for (source, is_required) in [(SpotFeed, needs_spot), (SpotAdvisor, false)] {
        if is_required || wishlist.wants(source) {
            feeds.push(Feed {
                source,
                is_required,
            });
        }
    }
    let to_price = match wishlist.wants(Prices) || wishlist.wants(Credits) {
        true => &regions,
        false => &BTreeSet::new(),
    };
    harvest.absorb(public::fetch(
        wishlist, to_price, &feeds, &regions, store, progress,
    )?);
    Ok(harvest)
}
