//! Fetching every wanted listing of every wanted region at once.

use std::collections::BTreeSet;

use aws_config::SdkConfig;
use futures_util::future::join_all;

use super::credentials;

use super::listing::{Listing, RegionApi};
use super::paging::{Limiter, PRICING_QUOTA, Pager};
use super::partition::{GOVCLOUD, home};
use super::whole_reply::ec2_client;
use crate::error::{Error, Result, invalid};
use crate::ingest::fetch::failure::{Cause, Failure};
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::fetch::proxy::socks_variable;
use crate::ingest::fetch::public::Wanted;
use crate::ingest::fetch::request::{UpdateRequest, UpdateSource};
use crate::ingest::notes::PUBLIC_FILES;
use crate::ingest::progress::Reporter;
use crate::io::environment::{PROFILE_VARIABLES, first_set};
use crate::model::Region;
use crate::model::words::some_of;

pub enum ApiOutcome {
    /// With what is left for the public files to serve.
    Fetched(Fetched, Wanted),
    /// Why the APIs cannot be used.
    Unavailable(String),
}

#[derive(Default)]
struct ApiResults {
    fetched: Fetched,
    rest: Wanted,
    /// The regions where the IAM policy denies the Pricing API.
    denied: BTreeSet<Region>,
}

pub fn fetch(request: &UpdateRequest, progress: &Reporter) -> Result<ApiOutcome> {
    if let Some(variable) = socks_in_the_way(request)? {
        if request.options.profile.is_some() {
            let error = invalid!("the AWS SDK cannot use the SOCKS proxy in {variable}");
            return Err(error.advising("set HTTPS_PROXY to an HTTP proxy, or leave out {profile}"));
        }
        return Ok(ApiOutcome::Unavailable(format!(
            "the AWS SDK cannot use the SOCKS proxy in {variable} \
             (it takes an HTTP proxy in HTTPS_PROXY)"
        )));
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()?;
    let results = runtime.block_on(fetch_regions(request, progress));
    // A name look-up that hangs would otherwise hold up the exit.
    runtime.shutdown_background();
    results
}

fn socks_in_the_way(request: &UpdateRequest) -> Result<Option<&'static str>> {
    match first_set(&["AWS_ENDPOINT_URL_EC2", "AWS_ENDPOINT_URL"]) {
        Some((_, endpoint)) => socks_variable(&endpoint),
        None => socks_variable(&format!("https://ec2.{}.amazonaws.com", home(request))),
    }
}

async fn fetch_regions(request: &UpdateRequest<'_>, progress: &Reporter) -> Result<ApiOutcome> {
    let Some(config) = credentials::configure(request.options, home(request)).await? else {
        let mut cause = String::from("no AWS credentials were found");
        // The SDK passes over a profile that does not exist without a word.
        if let Some((variable, profile)) = first_set(&PROFILE_VARIABLES) {
            cause += &format!(" ({variable} is '{profile}')");
        }
        return Ok(ApiOutcome::Unavailable(cause));
    };
    let mut regions = request.regions.clone();
    if !request.patterns.is_empty() {
        let enabled = enabled_regions(request, &config).await?;
        regions.extend(request.matching(enabled, "the account's enabled regions")?);
    }
    let limiter = Limiter::direct(PRICING_QUOTA);
    let fetch = |region| fetch_region(region, request, &config, &limiter, progress);
    let replies = join_all(regions.iter().map(fetch)).await;
    let mut results = ApiResults::default();
    for (region, replies) in regions.iter().zip(replies) {
        results.add(region, replies);
    }
    if !results.denied.is_empty() {
        let message = format!(
            "pricing:GetProducts is denied, so the prices of {} come from AWS's public price \
             list; allow that IAM action to spare the download",
            some_of(results.denied.iter().map(Region::as_str))
        );
        progress.note(PUBLIC_FILES.note(message).about(&results.denied));
    }
    let mut rest = results.rest;
    rest.regions = regions;
    rest.feeds = UpdateSource::FEEDS.into();
    rest.feeds
        .retain(|feed| request.options.only.contains(feed));
    Ok(ApiOutcome::Fetched(results.fetched, rest))
}

async fn enabled_regions(request: &UpdateRequest<'_>, config: &SdkConfig) -> Result<Vec<Region>> {
    let client = ec2_client(config);
    let pager = Pager {
        action: "ec2:DescribeRegions",
        limiter: None,
        timeout: request.options.timeout,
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
    let error = match listed.await {
        Ok(regions) if !regions.is_empty() => return Ok(regions),
        Ok(_) => Error::failed("AWS listed none"),
        Err(failure) => failure.error,
    };
    let task = format!("listing all regions in {}", home(request));
    Err(error.at(task).at_setting("region"))
}

type ListingResult = (Listing, Result<Fetched, Failure>);

async fn fetch_region(
    region: &Region,
    request: &UpdateRequest<'_>,
    config: &SdkConfig,
    limiter: &Limiter,
    progress: &Reporter,
) -> Vec<ListingResult> {
    let (subject, listings) = (region.as_str(), Listing::all_wanted(request, region));
    let names = Vec::from_iter(listings.iter().map(|listing| listing.name()));
    progress.step(subject, &format!("fetching {}", names.join(", ")));
    let api = RegionApi::new(region, request, config, limiter, progress);
    let results = join_all(listings.iter().map(|listing| api.fetch(listing))).await;
    let results: Vec<ListingResult> = listings.into_iter().zip(results).collect();
    let fetched = results.iter().filter(|(_, result)| result.is_ok());
    let mut names = Vec::from_iter(fetched.map(|(listing, _)| listing.name()));
    if names.is_empty() {
        names.push("nothing".into());
    }
    progress.done(subject, &format!("fetched {}", names.join(", ")));
    results
}

impl ApiResults {
    fn add(&mut self, region: &Region, results: Vec<ListingResult>) {
        // Listings that failed for one cause share one message.
        let mut failed: Vec<(Error, Vec<String>)> = Vec::new();
        for (listing, result) in results {
            let failure = match result {
                Ok(part) => {
                    self.fetched.merge(part);
                    continue;
                }
                Err(failure) => failure,
            };
            // GovCloud's credentials mean nothing at the commercial endpoint that has its prices.
            let is_foreign =
                region.as_str().starts_with(GOVCLOUD) && failure.cause == Cause::UnknownCredentials;
            if listing.asks_pricing() && (is_foreign || failure.cause == Cause::Denied) {
                self.rest.offer_files.insert(region.clone());
                if !is_foreign {
                    self.denied.insert(region.clone());
                }
                continue;
            }
            let message = failure.error.to_string();
            match failed.iter_mut().find(|(it, _)| it.to_string() == message) {
                Some((_, names)) => names.push(listing.name()),
                None => failed.push((failure.error, vec![listing.name()])),
            }
        }
        let place = match region.likely_meant() {
            Some(meant) => format!("{region} (did you mean '{meant}'?)"),
            None => region.to_string(),
        };
        for (error, names) in failed {
            let error = error.at(names.join(", ")).at(&place);
            self.fetched.failures.push(error);
        }
    }
}
