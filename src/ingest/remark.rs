//! What the reader of a source should know. `render::ingestion` words it.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Currency, Moment, Money, Os, Region, SourceKind, TypeName};

#[derive(Debug, PartialEq)]
pub enum SourceRemark {
    /// The source states a date, and the user gave another.
    OwnDate,
    FutureDate(Moment),
    UnknownRegion {
        region: Region,
        meant: &'static str,
    },
    OnePage,
    /// This many type records lack blocks that EC2 always sends.
    TrimmedTypes(usize),
    UnreadColumns {
        unread: Vec<String>,
        known: Vec<&'static str>,
    },
    AssumedCurrency(Region),
    /// Dedicated prices were asked for, and a price table does not say which it holds.
    AssumedTenancy,
    SkusDisagree {
        item: PricedItem,
        os: Os,
        region: Region,
        quotes: Vec<SkuPrice>,
    },
    RatesDisagree(Region, Os, BTreeSet<TypeName>),
    /// A Reserved term has its hourly row or its fee, and needs both.
    HalfTerms(Region, Os, BTreeSet<TypeName>),
    FeedDisagrees(Region, BTreeSet<TypeName>),
    KipLacksUnusedKey(&'static str),
    KipLacksBaseline,
    KipLacksRegions(Vec<Region>),
    NoPricesListed {
        origin: String,
        kind: SourceKind,
        os: Option<Os>,
        region: Region,
    },
    #[cfg_attr(
        not(feature = "aws"),
        expect(dead_code, reason = "only the API lists credits")
    )]
    NoCreditsListed {
        origin: String,
        region: Region,
    },
    Skipped(BTreeMap<Skip, usize>),
}

/// What a SKU of the price list sells.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PricedItem {
    Instance(TypeName),
    /// A whole Dedicated Host of a family.
    Host(String),
    /// The surcharge of a burstable family.
    Credits(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SkuPrice {
    pub amount: Money,
    pub currency: Currency,
    pub sku: String,
}

/// Why a row was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    CapacityBlock,
    CapacityReservation,
    Dedicated,
    EdgeZone,
    Host,
    HostReservation,
    NoPrice,
    NoRegion,
    NotAnInstance,
    NotHourly,
    OnHost,
    OtherOperation,
    OtherOs,
    Outpost,
    OwnLicence,
    Repeated,
    Reserved,
    Software,
    UnknownTerm,
}
