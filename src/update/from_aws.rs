//! `update`: fetch from AWS, then write whatever arrived whole.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::report::WriteReport;
use super::writer::{CatalogWriter, ExtraPrices};
use crate::catalog::Store;
use crate::error::{At, Result, bail, invalid};
use crate::ingest::fetch::{self, Mirror, UpdateRequest, UpdateSource};
use crate::ingest::notes::feed_missed;
use crate::model::{DEFAULT_REGION, OptionalPrices, Os, Region, RegionChoice, Slice};

/// What to fetch, and from where.
// It has no `Debug`, because the mirror's address may hold a password.
#[derive(Clone)]
#[non_exhaustive]
pub struct UpdateOptions {
    /// Codes, names, patterns such as `eu-*`, or `all`. By default it is `default_region`.
    pub regions: Vec<String>,
    /// Where regions are listed and roles are assumed. By default it is `us-east-1`.
    pub default_region: String,
    /// The systems to price. By default it is Linux.
    pub os: Vec<Os>,
    /// The sources to fetch. By default it is all that are within reach.
    pub only: Vec<UpdateSource>,
    /// More prices to load. Those that a region has already are kept fresh in any case.
    pub extra: ExtraPrices,
    /// The AWS profile to use, in place of the SDK's usual chain.
    pub profile: Option<String>,
    /// Read the public files even if there are credentials.
    pub no_credentials: bool,
    /// Where to ask the Pricing API.
    pub pricing_region: Option<String>,
    /// A mirror, which replaces the scheme and host of the public files.
    pub price_list_url: Option<String>,
    /// How long to wait for one reply. By default it is 15 seconds.
    pub timeout: Duration,
}

impl Default for UpdateOptions {
    fn default() -> Self {
        Self {
            regions: Vec::new(),
            default_region: DEFAULT_REGION.into(),
            os: Vec::new(),
            only: Vec::new(),
            extra: ExtraPrices::default(),
            profile: None,
            no_credentials: false,
            pricing_region: None,
            price_list_url: None,
            timeout: Duration::from_secs(15),
        }
    }
}

impl UpdateOptions {
    fn request(&self, force: bool) -> Result<UpdateRequest> {
        let (mut regions, mut patterns) = (BTreeSet::new(), Vec::new());
        for text in &self.regions {
            match RegionChoice::parse(text).at_setting("region")? {
                RegionChoice::Code(code) => {
                    regions.insert(Region::parse(&code).at_setting("region")?);
                }
                RegionChoice::Pattern(pattern) => patterns.push(pattern),
            }
        }
        if self.regions.is_empty() {
            regions.insert(Region::parse(&self.default_region).at("the default AWS region")?);
        }
        let mut systems = BTreeSet::from_iter(self.os.iter().copied());
        if systems.is_empty() {
            systems.insert(Os::Linux);
        }
        if self.timeout.is_zero() || self.timeout > Duration::from_hours(24) {
            return Err(invalid!("it must be more than 0 and at most a day").at_setting("timeout"));
        }
        let pricing_region = self.pricing_region.as_deref().map(Region::typed);
        let mirror = self.price_list_url.as_deref().map(Mirror::parse);
        let request = UpdateRequest {
            regions,
            patterns,
            default_region: self.default_region.clone(),
            systems: systems.into_iter().collect(),
            optional: self.extra.by_source(),
            optional_by_region: BTreeMap::new(),
            only: self.only.clone(),
            use_credentials: !self.no_credentials,
            profile: self.profile.clone(),
            pricing_region: pricing_region.transpose().at_setting("pricing-region")?,
            mirror: mirror.transpose().at_setting("price-list-url")?,
            timeout: self.timeout,
            force,
        };
        check_sources(&request).at_setting("only")?;
        Ok(request)
    }
}

/// Refuses a choice of sources that rules out what another option asks for.
fn check_sources(request: &UpdateRequest) -> Result<()> {
    let only = &request.only;
    let lacks_prices = !only.is_empty() && !only.contains(&UpdateSource::Prices);
    if lacks_prices && request.optional != OptionalPrices::default() {
        bail!("commitments, dedicated prices and hosts come with `prices`; add that");
    }
    if only.iter().any(|source| source.is_spot()) && request.spot_systems().is_empty() {
        let error = invalid!("there is spot data for linux, windows, rhel and suse");
        return Err(error.advising("add one to {os}"));
    }
    Ok(())
}

impl CatalogWriter {
    /// Fetches current data from AWS. This is the crate's only use of the network. It blocks, so
    /// an asynchronous program should give it a thread of its own.
    ///
    /// It is an error if every source failed. If only some did, the report lists them.
    pub fn update(&self, options: &UpdateOptions) -> Result<WriteReport> {
        let progress = self.reporter();
        let mut request = options.request(self.is_forced)?;
        let store = self.current_catalog()?;
        if let Some(store) = &store {
            request.keep_fresh(store)?;
        }
        // No lock is held while fetching, so a slow download delays no other writer.
        let fetched = fetch::fetch(&request, store.as_ref(), &progress)?;
        drop(store);
        progress.note_all(&fetched.notes);

        let (mut slices, mut failures) = (fetched.slices, fetched.failures);
        let origins = fetched.optional_slices.iter().map(|it| it.origin.clone());
        let optional_origins = BTreeSet::from_iter(origins);
        slices.extend(fetched.optional_slices);
        let loaded = self.write(slices, &progress, |slice: &Slice, error| {
            if optional_origins.contains(&slice.origin) {
                progress.note(feed_missed(&error));
            } else {
                failures.push(error);
            }
            Ok(())
        });
        let has_nothing = loaded.as_ref().is_ok_and(Vec::is_empty) && !fetched.is_partly_current;
        let last_failure = failures.pop_if(|_| has_nothing);
        for failure in &failures {
            progress.failure(failure);
        }
        if let Some(failure) = last_failure {
            return Err(failure.followed_by("nothing was updated"));
        }
        Ok(WriteReport::new(loaded?, failures, progress.notes()))
    }

    /// What the write will start from. Opening it now refuses a wrong file before a long download.
    fn current_catalog(&self) -> Result<Option<Store>> {
        if self.path.is_dir() {
            bail!(
                "{}: this is a folder; name the catalog file",
                self.path.display()
            );
        }
        if self.has_catalog() {
            return Store::open(&self.path).map(Some);
        }
        if self.starts_empty {
            return Ok(None);
        }
        Store::baked_in().map(Some)
    }
}
