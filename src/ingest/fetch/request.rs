//! What an update is asked to fetch.

use std::collections::BTreeSet;
use std::time::Duration;

use strum::{IntoStaticStr, VariantArray};

use super::address::Address;

use crate::error::{At, Result, bail, invalid};
use crate::ingest::source_data::{ExtraPrices, Hints};
use crate::model::words::choose;
use crate::model::{
    DEFAULT_REGION, Grain, Market, Moment, Os, Product, Purchase, Region, RegionChoice,
    RegionPattern, Scheme, SourceKey, SourceKind,
};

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

/// What an update can be limited to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum UpdateSource {
    /// Zone ids and states, with the account's names. It needs credentials.
    Zones,
    /// Hardware. It needs credentials.
    Types,
    /// The types that each zone offers. It needs credentials.
    Offerings,
    /// On-demand prices, those of volumes, addresses and EKS, and the extra prices that are asked for.
    Prices,
    /// The surcharge of burstable types.
    Credits,
    /// Spot prices by zone. Without credentials, the spot feed stands in.
    Spot,
    /// One spot price for each region and type.
    SpotFeed,
    /// Interruption bands.
    SpotAdvisor,
}

impl UpdateSource {
    pub(super) const FEEDS: [Self; 2] = [Self::SpotFeed, Self::SpotAdvisor];

    /// Also takes the kinds of the `sources` view.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let all = Self::VARIANTS.iter().copied();
        let mut choices: Vec<_> = all.clone().map(|source| (source.name(), source)).collect();
        choices.extend(all.map(|source| (source.kind().as_str(), source)));
        choices.push(("on-demand", Self::Prices));
        choose("source", text, &choices)
    }

    pub(super) fn name(self) -> &'static str {
        self.into()
    }

    pub(super) fn is_feed(self) -> bool {
        Self::FEEDS.contains(&self)
    }

    fn is_spot(self) -> bool {
        self == Self::Spot || self.is_feed()
    }

    pub(super) fn kind(self) -> SourceKind {
        match self {
            Self::Zones => SourceKind::Zones,
            Self::Types => SourceKind::InstanceTypes,
            Self::Offerings => SourceKind::Offerings,
            Self::Prices => SourceKind::OnDemandPrices,
            Self::Credits => SourceKind::CreditPrices,
            Self::Spot => SourceKind::SpotPrices,
            Self::SpotFeed => SourceKind::RegionalSpotPrices,
            Self::SpotAdvisor => SourceKind::SpotInterruptions,
        }
    }
}

/// The products in the price list of each service: EC2, VPC and EKS.
pub const OF_EC2: &[Product] = &[Product::Volume];
pub const OF_VPC: &[Product] = &[Product::Ipv4];
pub const OF_EKS: &[Product] = &[Product::EksCluster, Product::AutoMode, Product::Fargate];

/// The options, checked and with their words parsed.
pub struct UpdateRequest<'a> {
    pub(super) options: &'a UpdateOptions,
    pub(super) regions: BTreeSet<Region>,
    /// These add to `regions` from the enabled ones, or without credentials the catalog's.
    pub(super) patterns: Vec<RegionPattern>,
    pub(super) systems: Vec<Os>,
    /// What the catalog has. Its extra prices are kept fresh.
    pub loaded: Vec<SourceKey>,
    #[cfg_attr(
        not(feature = "aws"),
        expect(dead_code, reason = "only the APIs use it")
    )]
    pub(super) pricing_region: Option<Region>,
    /// It stands in for the scheme and host of every public file.
    mirror: Option<Address>,
    pub(super) force: bool,
}

impl<'a> UpdateRequest<'a> {
    pub fn new(options: &'a UpdateOptions, force: bool) -> Result<Self> {
        let (mut regions, mut patterns) = (BTreeSet::new(), Vec::new());
        for text in &options.regions {
            match RegionChoice::parse(text).at_setting("region")? {
                RegionChoice::Code(code) => {
                    regions.insert(Region::parse(&code).at_setting("region")?);
                }
                RegionChoice::Pattern(pattern) => patterns.push(pattern),
            }
        }
        if options.regions.is_empty() {
            regions.insert(Region::parse(&options.default_region).at("the default AWS region")?);
        }
        let mut systems = BTreeSet::from_iter(options.os.iter().copied());
        if systems.is_empty() {
            systems.insert(Os::Linux);
        }
        if options.timeout.is_zero() || options.timeout > Duration::from_hours(24) {
            return Err(invalid!("it must be more than 0 and at most a day").at_setting("timeout"));
        }
        let pricing_region = options.pricing_region.as_deref().map(Region::typed);
        let mirror = options.price_list_url.as_deref().map(Address::of_mirror);
        let request = Self {
            options,
            regions,
            patterns,
            systems: systems.into_iter().collect(),
            loaded: Vec::new(),
            pricing_region: pricing_region.transpose().at_setting("pricing-region")?,
            mirror: mirror.transpose().at_setting("price-list-url")?,
            force,
        };
        request.check_sources().at_setting("only")?;
        Ok(request)
    }

    /// Refuses a choice of sources that rules out what another option asks for.
    fn check_sources(&self) -> Result<()> {
        if !self.wants(UpdateSource::Prices) && self.options.extra != ExtraPrices::default() {
            bail!("commitments, dedicated prices and hosts come with `prices`; add that");
        }
        if self.options.only.iter().any(|source| !self.wants(*source)) {
            let error = invalid!("there is spot data for linux, windows, rhel and suse");
            return Err(error.advising("add one to {os}"));
        }
        Ok(())
    }

    /// Those of `regions` that a pattern matches. `what` says which regions these are.
    pub(super) fn matching(&self, mut regions: Vec<Region>, what: &str) -> Result<Vec<Region>> {
        for pattern in self.patterns.iter().filter(|pattern| !pattern.is_all()) {
            if !regions.iter().any(|region| pattern.admits(region.as_str())) {
                let error = invalid!("{pattern} matches none of {what}; give codes or names");
                return Err(error.at_setting("region"));
            }
        }
        regions.retain(|region| self.patterns.iter().any(|it| it.admits(region.as_str())));
        Ok(regions)
    }

    pub(super) fn extra_in(&self, region: &Region) -> ExtraPrices {
        let mut extra = self.options.extra;
        for key in &self.loaded {
            if key.region.as_ref() == Some(region) {
                extra.include(key);
            }
        }
        extra
    }

    pub(super) fn address(&self, host: &str, path: &str) -> Address {
        let base = self.mirror.clone();
        base.unwrap_or_else(|| Address::of_host(host)).joined(path)
    }

    /// How to read a source of one region, or of all.
    pub(super) fn hints(&self, origin: &str, region: Option<&Region>) -> Hints {
        Hints {
            region: region.cloned(),
            systems: self.systems.clone(),
            extra: region.map(|it| self.extra_in(it)).unwrap_or_default(),
            ..Hints::new(origin, Moment::now())
        }
    }

    pub(super) fn wants(&self, source: UpdateSource) -> bool {
        let only = &self.options.only;
        let is_named = only.is_empty() || only.contains(&source);
        is_named && !(source.is_spot() && self.spot_systems().is_empty())
    }

    pub(super) fn spot_systems(&self) -> Vec<Os> {
        let systems = self.systems.iter().copied();
        systems.filter(|os| os.spot_name().is_some()).collect()
    }

    /// The prices that are wanted of a region's offer file, or of the Pricing API. They are in
    /// groups that one request to the API brings together.
    pub(super) fn offer_keys(&self, region: &Region) -> Vec<Vec<SourceKey>> {
        let extra = self.extra_in(region);
        let mut groups = Vec::new();
        for market in self.markets(region) {
            let mut keys = vec![SourceKey::of_prices(region, market, Grain::Region)];
            if extra.commitments {
                let kind = SourceKind::of_commitments(Scheme::Reserved, market.tenancy);
                keys.push(SourceKey::new(kind, region, Some(market.os)));
            }
            groups.push(keys);
        }
        if extra.hosts && self.wants(UpdateSource::Prices) {
            groups.push(vec![SourceKey::new(SourceKind::HostPrices, region, None)]);
        }
        groups
    }

    /// The prices of these products in a region, if prices are wanted at all.
    pub(super) fn product_keys(&self, region: &Region, products: &[Product]) -> Vec<SourceKey> {
        let wanted = products.iter().filter(|_| self.wants(UpdateSource::Prices));
        Vec::from_iter(wanted.map(|product| SourceKey::of_product(region, *product)))
    }

    /// The prices that are wanted of a region's Savings Plans file.
    pub(super) fn savings_plan_keys(&self, region: &Region) -> Vec<SourceKey> {
        let has_commitments = self.extra_in(region).commitments;
        let key = |market: Market| {
            let kind = SourceKind::of_commitments(Scheme::SavingsPlans, market.tenancy);
            SourceKey::new(kind, region, Some(market.os))
        };
        self.markets(region)
            .filter(|_| has_commitments)
            .map(key)
            .collect()
    }

    /// The on-demand markets that are wanted in a region.
    fn markets(&self, region: &Region) -> impl Iterator<Item = Market> {
        let extra = self.extra_in(region);
        let all = self.systems.iter().flat_map(|os| Market::all_of(*os));
        all.filter(move |market| {
            let is_on_demand = market.purchase == Purchase::OnDemand;
            is_on_demand && extra.admits(market.tenancy) && self.wants(UpdateSource::Prices)
        })
    }
}
