//! What an update is asked to fetch.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use strum::{IntoStaticStr, VariantArray};

use super::mirror::Mirror;
use crate::catalog::Store;
use crate::error::{Result, invalid};
use crate::model::words::choose;
use crate::model::{
    CommitmentSet, Content, Grain, Market, OptionalPrices, Os, PriceSet, Region, RegionPattern,
    Scheme, SourceKind, Tenancy,
};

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
    /// On-demand prices, and the extra prices that are asked for.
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

    pub(crate) fn is_spot(self) -> bool {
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

#[cfg_attr(
    not(feature = "aws"),
    expect(dead_code, reason = "some settings are for the APIs alone")
)]
pub struct UpdateRequest {
    pub regions: BTreeSet<Region>,
    /// These add to `regions` from the enabled ones, or without credentials the catalog's.
    pub patterns: Vec<RegionPattern>,
    pub default_region: String,
    pub systems: Vec<Os>,
    pub optional: OptionalPrices,
    /// In place of `optional`, for the regions that already have more.
    pub optional_by_region: BTreeMap<String, OptionalPrices>,
    /// If empty, every source that is within reach.
    pub only: Vec<UpdateSource>,
    pub use_credentials: bool,
    pub profile: Option<String>,
    pub pricing_region: Option<Region>,
    pub mirror: Option<Mirror>,
    /// How long one reply may keep us waiting.
    pub timeout: Duration,
    pub force: bool,
}

impl UpdateRequest {
    /// Adds the optional prices that each region has, so that they stay fresh.
    pub fn keep_fresh(&mut self, store: &Store) -> Result<()> {
        for &kind in SourceKind::VARIANTS {
            for region in store.regions_with(kind)? {
                let optional = self.optional_by_region.entry(region);
                optional.or_insert(self.optional).include(kind);
            }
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

    pub(super) fn optional_in(&self, region: &Region) -> OptionalPrices {
        let own = self.optional_by_region.get(region.as_str());
        own.copied().unwrap_or(self.optional)
    }

    pub(super) fn wants(&self, source: UpdateSource) -> bool {
        let is_named = self.only.is_empty() || self.only.contains(&source);
        is_named && !(source.is_spot() && self.spot_systems().is_empty())
    }

    pub fn spot_systems(&self) -> Vec<Os> {
        let systems = self.systems.iter().copied();
        systems.filter(|os| os.spot_name().is_some()).collect()
    }

    /// The sets, still empty, that the price list should have for one system and tenancy.
    pub(super) fn price_sets(&self, region: &Region, os: Os, tenancy: Tenancy) -> Vec<Content> {
        let market = Market {
            tenancy,
            ..Market::on_demand(os)
        };
        let on_demand = PriceSet::new(region.clone(), market, Grain::Region, true);
        let mut sets = vec![Content::Prices(on_demand)];
        if self.optional_in(region).reserved {
            let reserved = CommitmentSet::new(region.clone(), os, tenancy, Scheme::Reserved, true);
            sets.push(Content::Commitments(reserved));
        }
        sets
    }
}
