//! Fetching the spot feed and the Spot Instance Advisor's data.

use std::collections::BTreeSet;

use super::download::Downloader;
use crate::error::Error;
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::fetch::request::UpdateSource;
use crate::ingest::notes::feed_missed;
use crate::model::words::some_of;
use crate::model::{Os, Region, Slice};

const SPOT_FEED: (&str, &str) = ("https://website.spot.ec2.aws.a2z.com", "/spot.json");
const SPOT_ADVISOR: (&str, &str) = (
    "https://spot-bid-advisor.s3.amazonaws.com",
    "/spot-advisor-data.json",
);

/// The feeds are not documented, so unless one `is_required`, its failure is only a note.
pub fn fetch(
    downloader: &Downloader,
    feed: UpdateSource,
    regions: &BTreeSet<Region>,
    is_required: bool,
) -> Fetched {
    let (host, path) = match feed {
        UpdateSource::SpotFeed => SPOT_FEED,
        _ => SPOT_ADVISOR,
    };
    let (address, name) = (downloader.request.address(host, path), feed.name());
    let is_wanted = |Slice { key, .. }: &Slice| {
        key.kind == feed.kind() && key.region.as_ref().is_some_and(|it| regions.contains(it))
    };
    let mut slices = Vec::new();
    let problem = match downloader.read(&address, name, None) {
        Err(failure) => Some(failure.error),
        Ok(data) => {
            slices.extend(data.slices.into_iter().filter(is_wanted));
            let gap = gap(&slices, regions, &downloader.request.spot_systems());
            gap.map(|error| error.at(&address.shown))
        }
    };
    let has_slices = !slices.is_empty();
    let outcome = if has_slices { "read" } else { "unavailable" };
    downloader.progress.done(name, outcome);
    let problem = problem.map(|error| error.at(name));
    let mut fetched = Fetched::default();
    if is_required {
        fetched.failures.extend(problem);
    } else {
        fetched.optional_origins.insert(address.shown);
        fetched.notes.extend(problem.as_ref().map(feed_missed));
    }
    fetched.slices = slices;
    fetched
}

/// Names the regions of which a feed said nothing.
fn gap(slices: &[Slice], regions: &BTreeSet<Region>, systems: &[Os]) -> Option<Error> {
    let is_listed = |region| {
        slices
            .iter()
            .any(|it| it.key.region.as_ref() == Some(region))
    };
    let lacking = Vec::from_iter(regions.iter().filter(|region| !is_listed(*region)));
    if lacking.is_empty() {
        return None;
    }
    let systems = some_of(systems.iter().map(|os| os.as_str()));
    let lacking = some_of(lacking.into_iter().map(Region::as_str));
    let message = format!("it has nothing on {systems} in {lacking}");
    Some(Error::failed(message))
}
