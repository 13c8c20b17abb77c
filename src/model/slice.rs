//! The unit of ingestion: one kind of data, for one region, from one source, of one date.

use std::collections::{BTreeMap, BTreeSet};

use super::hardware::DescribedType;
use super::instance::TypeName;
use super::location::{Region, ZoneRef};
use super::market::{Commitment, Grain, Market, Os, Purchase, Scheme, Tenancy};
use super::money::{Currency, Instalments, Money};
use super::time::Moment;
use crate::io::spool::Spool;

#[derive(Debug)]
pub struct Slice {
    pub origin: String,
    pub as_of: Moment,
    /// The price list's version, so that it is not downloaded twice.
    pub version: Option<String>,
    pub content: Content,
}

impl Slice {
    pub fn new(origin: &str, as_of: Moment, content: Content) -> Self {
        Self {
            origin: origin.into(),
            as_of,
            version: None,
            content,
        }
    }
}

#[derive(Debug)]
pub enum Content {
    Zones {
        region: Region,
        zones: Vec<Zone>,
        own_names: bool,
    },
    Types {
        region: Option<Region>,
        types: Vec<DescribedType>,
    },
    Offerings {
        region: Region,
        by_zone: BTreeMap<ZoneRef, BTreeSet<TypeName>>,
        extent: Extent,
    },
    Prices(PriceSet),
    Commitments(CommitmentSet),
    Hosts(HostSet),
    Credits {
        region: Region,
        os: Os,
        prices: Vec<CreditPrice>,
    },
    Risks {
        region: Region,
        os: Os,
        risks: Vec<SpotRisk>,
    },
}

/// How much of a region's offerings a list replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One page of several: it only adds.
    Page,
    /// The zones that it names.
    Zones,
    #[cfg_attr(
        not(feature = "aws"),
        allow(dead_code, reason = "only a live listing is that complete")
    )]
    Region,
}

#[derive(Debug)]
pub struct Zone {
    pub id: String,
    pub name: String,
    pub kind: String,
    /// `available`, `constrained` and so on, where the source says.
    pub state: Option<String>,
}

#[derive(Debug)]
pub struct PriceSet {
    pub region: Region,
    pub market: Market,
    pub grain: Grain,
    /// The set lists every price of its market, so the ones that it lacks are withdrawn.
    pub whole: bool,
    pub rows: Vec<PriceRow>,
    /// When each price took effect and its amount, in the region's currency. It may be very long.
    pub changes: Spool<(TypeName, ZoneRef)>,
    /// Types whose SKUs disagree. They keep the price that they have.
    pub disputed: BTreeSet<TypeName>,
    /// Attributes for types that the catalog may not know.
    pub described: Vec<DescribedType>,
}

impl PriceSet {
    pub fn new(region: Region, market: Market, grain: Grain, whole: bool) -> Self {
        Self {
            region,
            market,
            grain,
            whole,
            rows: Vec::new(),
            changes: Spool::default(),
            disputed: BTreeSet::new(),
            described: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.changes.sample_count() == 0 && self.disputed.is_empty()
    }

    fn price_count(&self) -> usize {
        let priced = self.rows.iter().filter(|row| row.price.is_some());
        priced.count() + self.changes.sample_count()
    }
}

#[derive(Debug)]
pub struct PriceRow {
    pub instance_type: TypeName,
    pub zone: Option<ZoneRef>,
    /// `None` says that there is no such offer.
    pub price: Option<(Money, Currency)>,
    /// For a commitment, whose price is its effective rate.
    pub instalments: Option<Instalments>,
}

impl PriceRow {
    pub fn regional(instance_type: TypeName, price: Option<(Money, Currency)>) -> Self {
        Self {
            instance_type,
            zone: None,
            price,
            instalments: None,
        }
    }
}

/// The twelve markets of one scheme, which land together or not at all.
#[derive(Debug)]
pub struct CommitmentSet {
    pub region: Region,
    pub os: Os,
    pub tenancy: Tenancy,
    pub scheme: Scheme,
    pub whole: bool,
    pub rates: Vec<CommittedRate>,
    /// Rates that the source leaves in doubt. They stay as they are.
    pub disputed: BTreeSet<(Commitment, TypeName)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CommittedRate {
    pub commitment: Commitment,
    pub instance_type: TypeName,
    pub instalments: Instalments,
    pub currency: Currency,
}

impl CommitmentSet {
    pub fn new(region: Region, os: Os, tenancy: Tenancy, scheme: Scheme, whole: bool) -> Self {
        Self {
            region,
            os,
            tenancy,
            scheme,
            whole,
            rates: Vec::new(),
            disputed: BTreeSet::new(),
        }
    }

    /// Its part in one market.
    pub fn prices(&self, commitment: Commitment) -> PriceSet {
        let market = Market {
            purchase: Purchase::Committed(commitment),
            tenancy: self.tenancy,
            os: self.os,
        };
        let mut set = PriceSet::new(self.region.clone(), market, Grain::Region, self.whole);
        for rate in self.rates.iter().filter(|it| it.commitment == commitment) {
            set.rows.push(PriceRow {
                instance_type: rate.instance_type.clone(),
                zone: None,
                price: Some((rate.instalments.effective, rate.currency)),
                instalments: Some(rate.instalments),
            });
        }
        let disputed = self.disputed.iter().filter(|(it, _)| *it == commitment);
        set.disputed = disputed.map(|(_, name)| name.clone()).collect();
        set
    }
}

/// The on-demand prices of Dedicated Hosts, by family.
#[derive(Debug)]
pub struct HostSet {
    pub region: Region,
    pub whole: bool,
    pub prices: BTreeMap<String, (Money, Currency)>,
    /// Families whose SKUs disagree. They keep the price that they have.
    pub disputed: BTreeSet<String>,
}

impl HostSet {
    pub fn new(region: Region, whole: bool) -> Self {
        Self {
            region,
            whole,
            prices: BTreeMap::new(),
            disputed: BTreeSet::new(),
        }
    }
}

/// The prices that are loaded only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OptionalPrices {
    pub reserved: bool,
    pub savings_plans: bool,
    pub dedicated: bool,
    pub hosts: bool,
}

impl OptionalPrices {
    /// Adds what it takes to load `kind`.
    pub fn include(&mut self, kind: SourceKind) {
        use SourceKind::*;
        self.reserved |= matches!(kind, ReservedPrices | DedicatedReservedPrices);
        self.savings_plans |= matches!(kind, SavingsPlanPrices | DedicatedSavingsPlanPrices);
        self.hosts |= kind == HostPrices;
        self.dedicated |= matches!(
            kind,
            DedicatedPrices | DedicatedReservedPrices | DedicatedSavingsPlanPrices
        );
    }

    pub fn tenancies(self) -> &'static [Tenancy] {
        if self.dedicated {
            &[Tenancy::Shared, Tenancy::Dedicated]
        } else {
            &[Tenancy::Shared]
        }
    }
}

#[derive(Debug)]
pub struct CreditPrice {
    pub family: String,
    pub amount: Money,
    pub currency: Currency,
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
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray,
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

    /// What a sentence calls the prices of this kind.
    pub fn noun(self) -> &'static str {
        match self {
            Self::DedicatedPrices => "dedicated prices",
            Self::HostPrices => "prices of Dedicated Hosts",
            Self::ReservedPrices => "Reserved terms",
            Self::DedicatedReservedPrices => "dedicated Reserved terms",
            Self::SavingsPlanPrices => "Savings Plan rates",
            Self::DedicatedSavingsPlanPrices => "dedicated Savings Plan rates",
            _ => "prices",
        }
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Content {
    pub fn kind(&self) -> SourceKind {
        match self {
            Self::Zones { .. } => SourceKind::Zones,
            Self::Types { .. } => SourceKind::InstanceTypes,
            Self::Offerings { .. } => SourceKind::Offerings,
            Self::Prices(set) => SourceKind::of_prices(set.market, set.grain),
            Self::Commitments(set) => SourceKind::of_commitments(set.scheme, set.tenancy),
            Self::Hosts(_) => SourceKind::HostPrices,
            Self::Credits { .. } => SourceKind::CreditPrices,
            Self::Risks { .. } => SourceKind::SpotInterruptions,
        }
    }

    pub fn region(&self) -> Option<&Region> {
        match self {
            Self::Types { region, .. } => region.as_ref(),
            Self::Zones { region, .. }
            | Self::Offerings { region, .. }
            | Self::Prices(PriceSet { region, .. })
            | Self::Commitments(CommitmentSet { region, .. })
            | Self::Hosts(HostSet { region, .. })
            | Self::Credits { region, .. }
            | Self::Risks { region, .. } => Some(region),
        }
    }

    pub fn os(&self) -> Option<Os> {
        match self {
            Self::Prices(set) => Some(set.market.os),
            Self::Commitments(set) => Some(set.os),
            Self::Credits { os, .. } | Self::Risks { os, .. } => Some(*os),
            _ => None,
        }
    }

    pub fn row_count(&self) -> usize {
        match self {
            Self::Zones { zones, .. } => zones.len(),
            Self::Types { types, .. } => types.len(),
            Self::Offerings { by_zone, .. } => by_zone.values().map(BTreeSet::len).sum(),
            Self::Prices(set) => set.price_count(),
            Self::Commitments(set) => set.rates.len(),
            Self::Hosts(set) => set.prices.len(),
            Self::Credits { prices, .. } => prices.len(),
            Self::Risks { risks, .. } => risks.len(),
        }
    }
}
