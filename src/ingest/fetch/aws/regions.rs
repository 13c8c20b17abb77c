//! Fetching every wanted listing of every wanted region at once.

use std::collections::BTreeSet;

use aws_config::SdkConfig;
use futures_util::future::join_all;

use super::credentials;
use super::failure::ApiFailure;
use super::listing::{RegionApi, wanted_listings};
use super::paging::{Limiter, PRICING_QUOTA, Pager};
use super::partition::{GOVCLOUD, home};
use super::whole_reply::ec2_client;
use crate::error::{Result, invalid};
use crate::ingest::fetch::harvest::Harvest;
use crate::ingest::fetch::progress::{ApiCall, Detour, Milestone, NoApi, Progress};
use crate::ingest::fetch::proxy::{first_set, socks_variable};
use crate::ingest::fetch::wishlist::Wishlist;
use crate::model::Region;

#[derive(Default)]
pub struct ApiResults {
    pub regions: BTreeSet<Region>,
    /// Regions whose prices these credentials cannot ask for, so that the public list must serve.
    pub unpriced: BTreeSet<Region>,
    /// Those of them for which the policy is to blame.
    denied: BTreeSet<Region>,
    pub harvest: Harvest,
}

pub fn fetch(wishlist: &Wishlist, progress: &dyn Progress) -> Result<Result<ApiResults, NoApi>> {
    if let Some(variable) = socks_in_the_way(wishlist)? {
        if wishlist.profile.is_some() {
            let error = invalid!("the AWS SDK cannot use the SOCKS proxy in {variable}");
            return Err(error.advising("set HTTPS_PROXY to an HTTP proxy, or leave out {profile}"));
        }
        return Ok(Err(NoApi::SocksProxy(variable)));
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()?;
    let results = runtime.block_on(fetch_regions(wishlist, progress));
    // A name look-up that hangs would otherwise hold up the exit.
    runtime.shutdown_background();
    results
}

fn socks_in_the_way(wishlist: &Wishlist) -> Result<Option<&'static str>> {
    match first_set(&["AWS_ENDPOINT_URL_EC2", "AWS_ENDPOINT_URL"]) {
        Some((_, endpoint)) => socks_variable(&endpoint),
        None => socks_variable(&format!("https://ec2.{}.amazonaws.com", home(wishlist))),
    }
}

async fn fetch_regions(
    wishlist: &Wishlist,
    progress: &dyn Progress,
) -> Result<Result<ApiResults, NoApi>> {
    let Some(config) = credentials::configure(wishlist, home(wishlist)).await? else {
        // The SDK passes over a profile that does not exist without a word.
        return Ok(Err(NoApi::NoCredentials(credentials::profile_variable())));
    };
    let mut regions = wishlist.regions.clone();
    if !wishlist.patterns.is_empty() {
        let enabled = enabled_regions(wishlist, &config).await?;
        regions.extend(wishlist.matching(enabled, "the account's enabled regions")?);
    }
    let limiter = Limiter::direct(PRICING_QUOTA);
    let fetch = |region| fetch_region(region, wishlist, &config, &limiter, progress);
    let replies = join_all(regions.iter().map(fetch)).await;
    let mut results = ApiResults::default();
    for (region, replies) in regions.iter().zip(replies) {
        results.add(region, replies);
    }
    if !results.denied.is_empty() {
        progress.notice(Detour::PricingDenied(
            results.denied.iter().cloned().collect(),
        ));
    }
    Ok(Ok(results))
}

async fn enabled_regions(wishlist: &Wishlist, config: &SdkConfig) -> Result<Vec<Region>> {
    let client = ec2_client(config);
    let pager = Pager {
        action: "ec2:DescribeRegions",
        limiter: None,
        timeout: wishlist.timeout,
        on_page: &|| {},
    };
    let add = |regions: &mut Vec<Region>, region: aws_sdk_ec2::types::Region| {
        if region.opt_in_status() != Some("not-opted-in") {
            regions.push(Region::parse(region.region_name().unwrap_or_default())?);
        }
        Ok(())
    };
    let call = |_| client.describe_regions().send();
    let listed = pager.list(call, |reply| (reply.regions, None), Vec::new, add);
    let failure = match listed.await {
        Ok(regions) if !regions.is_empty() => return Ok(regions),
        Ok(_) => ApiFailure::new("AWS listed none"),
        Err(failure) => failure,
    };
    let task = format!("listing all regions in {}", home(wishlist));
    Err(failure.error.at(task).at_setting("region"))
}

type ListingResult = (ApiCall, Result<Harvest, ApiFailure>);

async fn fetch_region(
    region: &Region,
    wishlist: &Wishlist,
    config: &SdkConfig,
    limiter: &Limiter,
    progress: &dyn Progress,
) -> Vec<ListingResult> {
    let (subject, listings) = (region.as_str(), wanted_listings(wishlist, region));
    progress.step(subject, Milestone::ApiCall(listings.clone()));
    let report = progress.reporter(subject);
    let api = RegionApi::new(region, wishlist, config, limiter, report);
    let results = join_all(listings.iter().map(|listing| api.fetch(*listing))).await;
    let results: Vec<ListingResult> = listings.into_iter().zip(results).collect();
    let fetched = results.iter().filter(|(_, result)| result.is_ok());
    let fetched = fetched.map(|(listing, _)| *listing).collect();
    progress.finish(subject, Milestone::Listed(fetched));
    results
}

impl ApiResults {
    fn add(&mut self, region: &Region, results: Vec<ListingResult>) {
        self.regions.insert(region.clone());
        // Listings that failed for one cause share one message.
        let mut failed: Vec<(ApiFailure, Vec<String>)> = Vec::new();
        for (listing, result) in results {
            let failure = match result {
                Ok(part) => {
                    self.harvest.absorb(part);
                    continue;
                }
                Err(failure) => failure,
            };
            let is_pricing = matches!(
                listing,
                ApiCall::Prices(..) | ApiCall::Hosts | ApiCall::Credits
            );
            // GovCloud's credentials mean nothing at the commercial endpoint that has its prices.
            let is_foreign = region.as_str().starts_with(GOVCLOUD) && failure.is_unrecognized();
            if is_pricing && failure.is_denied() {
                self.denied.insert(region.clone());
                self.unpriced.insert(region.clone());
            } else if is_pricing && is_foreign {
                self.unpriced.insert(region.clone());
            } else if let Some((_, names)) = failed.iter_mut().find(|(it, _)| *it == failure) {
                names.push(listing.name());
            } else {
                failed.push((failure, vec![listing.name()]));
            }
        }
        let place = match region.likely_meant() {
            Some(meant) => format!("{region} (did you mean '{meant}'?)"),
            None => region.to_string(),
        };
        for (failure, names) in failed {
            let error = failure.error.at(names.join(", ")).at(&place);
            self.harvest.failures.push(error);
        }
    }
}
