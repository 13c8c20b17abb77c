//! Choosing between the APIs and the public files.

use std::collections::BTreeSet;

use super::fetched::{Fallback, Fetched};
use super::public;
use super::request::{UpdateRequest, UpdateSource};
use crate::catalog::{Store, places};
use crate::error::{Result, invalid};
use crate::ingest::notes::PUBLIC_FILES;
use crate::ingest::progress::Reporter;
use crate::model::Region;
use crate::model::note::flag;

/// Fetches all of `request`. `store` is the catalog as it stands, if there is one.
pub fn fetch(
    request: &UpdateRequest,
    store: Option<&Store>,
    progress: &Reporter,
) -> Result<Fetched> {
    let only = &request.only;
    let is_feeds_only = !only.is_empty() && only.iter().all(|source| source.is_feed());
    if is_feeds_only || !request.use_credentials {
        let fallback = Fallback::because(format!("{} is set", flag("no-credentials")));
        return fetch_public(request, store, fallback, progress);
    }
    fetch_live(request, store, progress)
}

#[cfg(feature = "aws")]
fn fetch_live(
    request: &UpdateRequest,
    store: Option<&Store>,
    progress: &Reporter,
) -> Result<Fetched> {
    use super::aws::{self, ApiOutcome};
    let results = match aws::fetch(request, progress)? {
        ApiOutcome::Fetched(results) => results,
        ApiOutcome::Fallback(fallback) => return fetch_public(request, store, fallback, progress),
    };
    let mut feeds = Vec::from(UpdateSource::FEEDS);
    feeds.retain(|feed| request.only.contains(feed));
    let wanted = public::Wanted {
        regions: &results.regions,
        price_lists: &results.unpriced,
        feeds,
        needs_spot_feed: false,
    };
    let mut fetched = results.fetched;
    fetched.merge(public::fetch(request, &wanted, store, progress)?);
    Ok(fetched)
}

#[cfg(not(feature = "aws"))]
fn fetch_live(
    request: &UpdateRequest,
    store: Option<&Store>,
    progress: &Reporter,
) -> Result<Fetched> {
    if request.profile.is_some() {
        let error = invalid!("it needs a build with the `aws` feature").at_setting("profile");
        return Err(error.advising("leave it out to read AWS's public files"));
    }
    let cause = "this build, without the `aws` feature, cannot use credentials";
    fetch_public(request, store, Fallback::because(cause), progress)
}

fn public_regions(request: &UpdateRequest, store: Option<&Store>) -> Result<BTreeSet<Region>> {
    let mut held = Vec::new();
    if let Some(store) = store.filter(|_| !request.patterns.is_empty()) {
        for region in places::regions(store, &[places::ALL.into()])? {
            held.push(Region::parse(&region.code)?);
        }
    }
    let mut regions = request.regions.clone();
    regions.extend(request.matching(held, "the catalog's regions")?);
    if regions.is_empty() {
        let error =
            invalid!("without credentials, `all` is the catalog's regions, and it has none");
        return Err(error.advising("name some with {region}"));
    }
    Ok(regions)
}

fn fetch_public(
    request: &UpdateRequest,
    store: Option<&Store>,
    fallback: Fallback,
    progress: &Reporter,
) -> Result<Fetched> {
    use UpdateSource::*;
    let regions = public_regions(request, store)?;
    let mut fetched = Fetched::default();
    let mut private = vec![Zones, Types, Offerings];
    private.retain(|source| request.only.contains(source));
    if !private.is_empty() {
        fetched.failures.push(invalid!(
            "{}: only EC2's API has these; use credentials, or `ec2db import` saved AWS CLI output",
            Vec::from_iter(private.iter().map(|source| source.name())).join(", ")
        ));
    }
    let needs_spot_feed = request.only.contains(&Spot);
    let say = |effect| progress.note(PUBLIC_FILES.note(format!("{}: {effect}", fallback.cause)));
    if request.only.is_empty() {
        say("reading AWS's public files; skipped zones, types, offerings and spot prices by zone");
    } else if needs_spot_feed {
        say("spot prices come from AWS's public feed, by region and not by zone");
    } else if fallback.is_surprising || !private.is_empty() {
        say("reading AWS's public files only");
    }

    let mut feeds = Vec::from(UpdateSource::FEEDS);
    feeds.retain(|&feed| request.wants(feed) || feed == SpotFeed && needs_spot_feed);
    let wants_prices = request.wants(Prices) || request.wants(Credits);
    let no_regions = BTreeSet::new();
    let wanted = public::Wanted {
        regions: &regions,
        price_lists: if wants_prices { &regions } else { &no_regions },
        feeds,
        needs_spot_feed,
    };
    fetched.merge(public::fetch(request, &wanted, store, progress)?);
    Ok(fetched)
}
