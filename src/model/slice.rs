//! The unit of ingestion: one kind of data, for one region, from one source, of one date.

use std::collections::{BTreeMap, BTreeSet};

use strum::IntoEnumIterator;

use super::hardware::DescribedType;
use super::instance::TypeName;
use super::location::{Region, ZoneRef};
use super::market::{Grain, Market, Purchase, Scheme, Tenancy};
use super::money::ListPrice;
use super::os::Os;
use super::product::{Meter, Product};
use super::time::Moment;
use crate::io::spool::Spool;

#[derive(Debug)]
pub struct Slice {
    pub key: SourceKey,
    pub origin: String,
    pub as_of: Moment,
    /// The price list's version, so that it is not downloaded twice.
    pub version: Option<String>,
    /// It lists everything of its key, so whatever it lacks is withdrawn.
    pub is_whole: bool,
    pub content: Content,
}

/// What a slice is of. Slices are applied in the order of their keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceKey {
    pub kind: SourceKind,
    /// Only types may come without a region.
    pub region: Option<Region>,
    pub os: Option<Os>,
}

impl SourceKey {
    pub fn new(kind: SourceKind, region: &Region, os: Option<Os>) -> Self {
        let region = Some(region.clone());
        Self { kind, region, os }
    }

    pub fn of_types(region: Option<Region>) -> Self {
        let (kind, os) = (SourceKind::InstanceTypes, None);
        Self { kind, region, os }
    }

    pub fn of_prices(region: &Region, market: Market, grain: Grain) -> Self {
        Self::new(
            SourceKind::of_prices(market, grain),
            region,
            Some(market.os),
        )
    }

    /// The list prices of a product other than machines.
    pub fn of_product(region: &Region, product: Product) -> Self {
        Self::new(SourceKind::of_product(product), region, None)
    }

    /// Such as `windows Reserved terms in us-east-1`.
    pub fn describe(&self) -> String {
        let os = self.os.map(|os| format!("{os} ")).unwrap_or_default();
        let region = self.region.as_ref().map(|region| format!(" in {region}"));
        os + self.kind.noun() + &region.unwrap_or_default()
    }

    /// The markets whose prices are of this key: one, or the twelve of a kind of commitment.
    pub fn markets(&self) -> impl Iterator<Item = Market> {
        let all = self.os.into_iter().flat_map(Market::all_of);
        all.filter(|market| SourceKind::of_prices(*market, self.kind.grain()) == self.kind)
    }
}

#[derive(Debug)]
pub enum Content {
    Zones {
        zones: Vec<Zone>,
        own_names: bool,
    },
    Types(Vec<DescribedType>),
    /// It replaces the zones that it names, unless it is one page of several.
    Offerings {
        by_zone: Offerings,
        is_one_page: bool,
    },
    Prices(PriceSet),
    Risks(Vec<SpotRisk>),
}

pub type Offerings = BTreeMap<ZoneRef, BTreeSet<TypeName>>;

impl Content {
    pub fn row_count(&self) -> usize {
        match self {
            Self::Zones { zones, .. } => zones.len(),
            Self::Types(types) => types.len(),
            Self::Offerings { by_zone, .. } => by_zone.values().map(BTreeSet::len).sum(),
            Self::Prices(set) => {
                let priced = set.listed().filter(|listed| listed.price().is_some());
                priced.count() + set.changes.sample_count()
            }
            Self::Risks(risks) => risks.len(),
        }
    }
}

#[derive(Debug)]
pub struct Zone {
    pub id: String,
    pub name: String,
    pub kind: String,
    /// `available`, `constrained` and so on, where the source says.
    pub state: Option<String>,
}

#[derive(Debug, Default)]
pub struct PriceSet {
    pub by_type: BTreeMap<Market, TypePrices>,
    /// Dedicated Hosts and CPU credits are priced by family.
    pub by_family: BTreeMap<String, Listed>,
    /// The prices of products other than machines.
    pub by_meter: BTreeMap<(Meter, Purchase), ListedTiers>,
    /// When each spot price took effect, and its amount. It may be very long.
    pub changes: Spool<(TypeName, Option<ZoneRef>)>,
    /// The source does not say that the last of these prices still held at its own date.
    pub ends_at_last_change: bool,
    /// Attributes for types that the catalog may not know.
    pub described: BTreeMap<TypeName, DescribedType>,
}

/// A price without a zone holds in the whole region.
pub type TypePrices = BTreeMap<(TypeName, Option<ZoneRef>), Listed>;

/// The price of each unit above so many.
pub type ListedTiers = BTreeMap<u64, Listed>;

impl PriceSet {
    pub fn listed(&self) -> impl Iterator<Item = &Listed> {
        let of_types = self.by_type.values().flat_map(BTreeMap::values);
        let of_meters = self.by_meter.values().flat_map(BTreeMap::values);
        of_types.chain(self.by_family.values()).chain(of_meters)
    }
}

/// What a source says of one price.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Listed {
    At(ListPrice),
    /// There is no such offer.
    NoOffer,
    /// A part of the price is missing. The catalog keeps the price that it has.
    #[default]
    Incomplete,
    /// The source gives two prices. The catalog keeps the price that it has.
    Disputed,
}

impl Listed {
    pub fn price(self) -> Option<ListPrice> {
        match self {
            Self::At(price) => Some(price),
            _ => None,
        }
    }

    pub fn is_in_doubt(self) -> bool {
        matches!(self, Self::Incomplete | Self::Disputed)
    }

    /// Takes in another mention of the same price. The order of the mentions does not matter.
    pub fn merge(&mut self, other: Self) {
        if *self == Self::Incomplete {
            *self = other;
        } else if other != Self::Incomplete && other != *self {
            *self = Self::Disputed;
        }
    }
}

#[derive(Debug)]
pub struct SpotRisk {
    pub instance_type: TypeName,
    pub band: String,
    pub max_percent: u32,
    pub saving_percent: Option<i32>,
}

/// The `kind` of the `sources` view, in the order that slices must be applied.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
pub enum SourceKind {
    Zones,
    InstanceTypes,
    Offerings,
    OnDemandPrices,
    DedicatedPrices,
    HostPrices,
    ReservedPrices,
    DedicatedReservedPrices,
    SavingsPlanPrices,
    DedicatedSavingsPlanPrices,
    SpotPrices,
    RegionalSpotPrices,
    CreditPrices,
    SpotInterruptions,
    VolumePrices,
    #[strum(serialize = "ipv4-prices")]
    Ipv4Prices,
    EksClusterPrices,
    AutoModePrices,
    FargatePrices,
    FargateSavingsPlanPrices,
    /// No slice is of this kind. It records that another catalog's rows were taken in.
    PublishedCatalog,
}

impl SourceKind {
    pub fn of_prices(market: Market, grain: Grain) -> Self {
        match (market.purchase, market.tenancy, grain) {
            (Purchase::OnDemand, Tenancy::Shared, _) => Self::OnDemandPrices,
            (Purchase::OnDemand, Tenancy::Dedicated, _) => Self::DedicatedPrices,
            (Purchase::Spot, _, Grain::Zone) => Self::SpotPrices,
            (Purchase::Spot, _, Grain::Region) => Self::RegionalSpotPrices,
            (Purchase::Committed(it), tenancy, _) => {
                Self::of_commitments(it.kind.scheme(), tenancy)
            }
        }
    }

    pub fn of_commitments(scheme: Scheme, tenancy: Tenancy) -> Self {
        match (scheme, tenancy) {
            (Scheme::Reserved, Tenancy::Shared) => Self::ReservedPrices,
            (Scheme::Reserved, Tenancy::Dedicated) => Self::DedicatedReservedPrices,
            (Scheme::SavingsPlans, Tenancy::Shared) => Self::SavingsPlanPrices,
            (Scheme::SavingsPlans, Tenancy::Dedicated) => Self::DedicatedSavingsPlanPrices,
        }
    }

    pub fn of_product(product: Product) -> Self {
        match product {
            Product::Volume => Self::VolumePrices,
            Product::Ipv4 => Self::Ipv4Prices,
            Product::EksCluster => Self::EksClusterPrices,
            Product::AutoMode => Self::AutoModePrices,
            Product::Fargate => Self::FargatePrices,
        }
    }

    /// Set for the prices of a product other than machines.
    pub fn product(self) -> Option<Product> {
        if self == Self::FargateSavingsPlanPrices {
            return Some(Product::Fargate);
        }
        Product::iter().find(|product| Self::of_product(*product) == self)
    }

    pub fn grain(self) -> Grain {
        match self {
            Self::SpotPrices => Grain::Zone,
            _ => Grain::Region,
        }
    }

    /// What a sentence calls the rows of this kind.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Zones => "zones",
            Self::InstanceTypes => "instance types",
            Self::Offerings => "offerings",
            Self::OnDemandPrices => "prices",
            Self::DedicatedPrices => "dedicated prices",
            Self::HostPrices => "prices of Dedicated Hosts",
            Self::ReservedPrices => "Reserved terms",
            Self::DedicatedReservedPrices => "dedicated Reserved terms",
            Self::SavingsPlanPrices => "Savings Plan rates",
            Self::DedicatedSavingsPlanPrices => "dedicated Savings Plan rates",
            Self::SpotPrices | Self::RegionalSpotPrices => "spot prices",
            Self::CreditPrices => "CPU credit prices",
            Self::SpotInterruptions => "interruption bands",
            Self::VolumePrices => "volume prices",
            Self::Ipv4Prices => "prices of public IPv4 addresses",
            Self::EksClusterPrices => "EKS cluster fees",
            Self::AutoModePrices => "Auto Mode fees",
            Self::FargatePrices => "Fargate prices",
            Self::FargateSavingsPlanPrices => "Savings Plan rates of Fargate",
            Self::PublishedCatalog => "published catalog",
        }
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
