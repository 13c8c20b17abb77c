//! Choosing between the APIs and the public files.

use std::collections::BTreeSet;

use super::fetched::Fetched;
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
    let only = &request.options.only;
    if !only.is_empty() && only.iter().all(|source| source.is_feed()) {
        return fetch_public(request, store, None, progress);
    }
    if request.options.no_credentials {
        let cause = format!("{} is set", flag("no-credentials"));
        return fetch_public(request, store, Some(&cause), progress);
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
    match aws::fetch(request, progress)? {
        ApiOutcome::Fetched(mut fetched, rest) => {
            fetched.merge(public::fetch(request, &rest, store, progress)?);
            Ok(fetched)
        }
        ApiOutcome::Unavailable(cause) => fetch_public(request, store, Some(&cause), progress),
    }
}

#[cfg(not(feature = "aws"))]
fn fetch_live(
    request: &UpdateRequest,
    store: Option<&Store>,
    progress: &Reporter,
) -> Result<Fetched> {
    if request.options.profile.is_some() {
        let error = invalid!("it needs a build with the `aws` feature").at_setting("profile");
        return Err(error.advising("leave it out to read AWS's public files"));
    }
    let cause = "this build, without the `aws` feature, cannot use credentials";
    fetch_public(request, store, Some(cause), progress)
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

/// `cause` says why the APIs are not used, if anything was wanted of them.
fn fetch_public(
    request: &UpdateRequest,
    store: Option<&Store>,
    cause: Option<&str>,
    progress: &Reporter,
) -> Result<Fetched> {
    use UpdateSource::*;
    let only = &request.options.only;
    let mut wanted = public::Wanted {
        regions: public_regions(request, store)?,
        needs_spot_feed: only.contains(&Spot),
        ..public::Wanted::default()
    };
    if let Some(cause) = cause {
        let effect = if only.is_empty() {
            "reading AWS's public files; skipped zones, types, offerings and spot prices by zone"
        } else if wanted.needs_spot_feed {
            "spot prices come from AWS's public feed, by region and not by zone"
        } else {
            "reading AWS's public files only"
        };
        progress.note(PUBLIC_FILES.note(format!("{cause}: {effect}")));
    }
    for feed in UpdateSource::FEEDS {
        if request.wants(feed) || feed == SpotFeed && wanted.needs_spot_feed {
            wanted.feeds.push(feed);
        }
    }
    if request.wants(Prices) || request.wants(Credits) {
        wanted.offer_files = wanted.regions.clone();
    }
    let mut fetched = public::fetch(request, &wanted, store, progress)?;
    let private = [Zones, Types, Offerings]
        .into_iter()
        .filter(|source| only.contains(source));
    let names = Vec::from_iter(private.map(UpdateSource::name)).join(", ");
    if !names.is_empty() {
        fetched.failures.push(invalid!(
            "{names}: only EC2's API has these; use credentials, or `ec2db import` saved AWS CLI output"
        ));
    }
    Ok(fetched)
}
