//! What a reader should know about an answer. `render` words it.

use super::rejection::{Ceiling, CostedNode, DeadEnd, Rejection, Removal, ZoneLabel};
use crate::model::{Capacity, Currency, Moment, Money, Refresh};
use crate::request::{DocumentNote, Origin};

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Document(DocumentNote),
    Input(crate::Note),

    // Names in the request.
    UnknownType {
        origin: Origin,
        name: String,
        meant: Option<String>,
    },
    UnknownValue {
        origin: Origin,
        value: String,
        meant: Option<String>,
    },
    UnmatchedGlob {
        setting: &'static str,
        glob: String,
    },
    /// `is_required` where every type must be offered there.
    UncheckedZone {
        origin: Origin,
        zone: String,
        region: Option<String>,
        meant: Option<String>,
        is_required: bool,
    },
    UnavailableZone {
        zone: String,
    },
    RegionPlaceholder {
        origin: Origin,
    },

    // What was searched.
    DefaultTypeApplies {
        name: String,
    },
    DefaultTypeMisfits {
        name: String,
    },
    Caveat {
        caveat: Caveat,
        refresh: Refresh,
        as_of: Option<Moment>,
    },
    OtherCurrency {
        other: Currency,
        regions: Vec<String>,
        ranked: Currency,
    },
    InterruptionWithoutSpot,
    Flexible(Flexibility),
    BorrowedZoneNames {
        region: String,
    },
    Protection(Protected),
    SavingsAgainst(CostedNode),
    /// The catalog lacks some of the running type's hardware.
    UnknownLosses {
        name: String,
    },

    // An empty answer.
    NothingFits(DeadEnd),
    OnlyUnpriced(UnpricedFits),
    /// Each step with the number of types that it removes.
    Funnel {
        region: String,
        total: usize,
        steps: Vec<(Removal, usize)>,
    },
    /// Empty where no single condition is enough.
    Relax(Vec<Relaxation>),

    // The types that the input names.
    NamedTypeRuledOut {
        name: String,
        rejections: Vec<Rejection>,
    },
    NamedTypeLacksZones {
        name: String,
        zones: Vec<ZoneLabel>,
    },
    MixedArchitectures {
        arches: Vec<String>,
    },
    MinValuesUnmet {
        key: String,
        at_least: usize,
        found: usize,
    },
    StrictFailed,

    // The matches.
    LeftOut {
        count: usize,
        lack: Lack,
    },
    TooManyTypes {
        count: usize,
        max: usize,
    },
    SeveralArchitectures {
        arches: Vec<String>,
    },
    Doubt {
        names: Vec<String>,
        doubt: Doubt,
    },
    /// Each zone with the matches that it lacks.
    MarkedTypes(Vec<(String, Vec<String>)>),
    CheaperOnArm {
        name: String,
        cost: Money,
        is_only_fit: bool,
    },
    OtherQuota {
        name: String,
        quota: String,
        standard: Option<(String, Option<Money>)>,
    },
    MacHosts,
    MacsHaveOnePrice,
    UnpricedMacs {
        refresh: Refresh,
    },
    DedicatedFee,
    /// So many of the listed matches lack the commitment's rate.
    AtOnDemand {
        count: usize,
    },
    /// So many of the listed matches lack a score.
    Unscored {
        count: usize,
    },
    /// No match has a value in the column that was sorted on.
    UnknownOrder {
        key: &'static str,
    },
    FarApartPrices {
        older: Moment,
        newer: Moment,
    },
    StalePrices {
        oldest: Moment,
        refresh: Refresh,
    },
    StaleBands {
        date: Moment,
        refresh: Refresh,
    },
}

impl Note {
    /// Whether [`Self::OnlyUnpriced`] says all that this one would.
    pub fn is_about_lacking_prices(&self) -> bool {
        match self {
            Self::LeftOut { lack, .. } => *lack == Lack::Price,
            Self::Caveat { caveat, .. } => *caveat == Caveat::NoPrices,
            other => matches!(other, Self::StalePrices { .. }),
        }
    }

    /// Whether the answer falls short of what the input spells out, which a strict check fails.
    pub fn is_shortfall(&self) -> bool {
        match self {
            Self::Input(note) => note.is_shortfall(),
            Self::Document(note) => note.is_unmet_requirement(),
            Self::UncheckedZone { is_required, .. } => *is_required,
            Self::UnknownType { .. }
            | Self::NamedTypeRuledOut { .. }
            | Self::NamedTypeLacksZones { .. }
            | Self::MixedArchitectures { .. } => true,
            _ => false,
        }
    }
}

/// What may be true of a region, and is said once for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    NoOfferings,
    NoPrices,
    NoSpot,
    /// On-demand prices stand in for the spot ones that a document asks for.
    StandIn,
    RegionWideSpot,
    OutdatedZonalSpot,
    NewerRegionWideSpot,
    NoCommitment,
    NoBands,
    EdgeZones,
    OutsideZones,
}

/// What became of a request for a flexible set.
#[derive(Clone, Debug, PartialEq)]
pub enum Flexibility {
    Kept {
        cheapest: String,
        vcpus: u32,
        least_memory_mib: f64,
        /// A type that costs less and has too much memory for the set, with its MiB.
        cheaper: Option<(String, u32)>,
    },
    /// Every type that fits has too much more than was asked for. This is the cheapest.
    TooLittleMemory {
        name: String,
        memory_mib: u32,
    },
    SeveralArchitectures,
}

/// The types that fit, where none of them has a price.
#[derive(Clone, Debug, PartialEq)]
pub struct UnpricedFits {
    pub count: usize,
    pub smallest: Vec<String>,
    pub refresh: Refresh,
    /// The file that must be updated, unless the catalog is the baked-in one.
    pub catalog_file: Option<String>,
}

/// What a match was left out for want of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lack {
    Price,
    SpotPrice,
    Offering,
    Band,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    UnknownBaseline,
    AssumedCreditPrice,
    UnknownCreditPrice,
    Unconfirmed,
}

/// What Auto Scaling's price protection did.
#[derive(Clone, Debug, PartialEq)]
pub enum Protected {
    NeedsSpotPrices,
    Unpublished,
    NoReference,
    Drops {
        ceiling: Ceiling,
        capacity: Capacity,
        count: usize,
    },
    KeepsUnpriced {
        count: usize,
    },
}

/// The first match once a condition is dropped.
#[derive(Clone, Debug, PartialEq)]
pub struct Relaxation {
    pub dropped: Origin,
    pub name: String,
    pub cost: Option<Money>,
}

impl From<Note> for crate::Note {
    fn from(note: Note) -> Self {
        use super::notes::*;
        use crate::model::voice::Voice;
        let code = match &note {
            Note::Document(note) => return note.clone().into(),
            Note::Input(note) => return note.clone(),
            Note::UnknownType { .. } => UNKNOWN_NAMED_TYPE,
            Note::UnknownValue { .. } => UNKNOWN_LABEL_VALUE,
            Note::UnmatchedGlob { .. } => UNMATCHED_GLOB,
            Note::UncheckedZone {
                is_required: true, ..
            } => UNKNOWN_ZONE,
            Note::UncheckedZone { .. } => UNKNOWN_EXCLUDED_ZONE,
            Note::UnavailableZone { .. } => UNAVAILABLE_ZONE,
            Note::RegionPlaceholder { .. } => REGION_PLACEHOLDER,
            Note::DefaultTypeApplies { .. } => KIP_DEFAULT_TYPE,
            Note::DefaultTypeMisfits { .. } => KIP_DEFAULT_TYPE_MISFITS,
            Note::Caveat { caveat, .. } => match caveat {
                Caveat::NoOfferings => NO_OFFERINGS,
                Caveat::NoPrices => NO_PRICES,
                Caveat::NoSpot => NO_SPOT_PRICES,
                Caveat::StandIn => SPOT_AT_ON_DEMAND_PRICES,
                Caveat::RegionWideSpot => REGION_WIDE_SPOT,
                Caveat::OutdatedZonalSpot => OUTDATED_ZONAL_SPOT,
                Caveat::NewerRegionWideSpot => NEWER_REGION_WIDE_SPOT,
                Caveat::NoCommitment => NO_COMMITMENT_RATES,
                Caveat::NoBands => NO_BANDS,
                Caveat::EdgeZones => EDGE_ZONES,
                Caveat::OutsideZones => OUTSIDE_ZONES,
            },
            Note::OtherCurrency { .. } => CURRENCY_LEFT_OUT,
            Note::InterruptionWithoutSpot => INTERRUPTION_WITHOUT_SPOT,
            Note::Flexible(_) => FLEXIBLE_SET,
            Note::BorrowedZoneNames { .. } => BORROWED_ZONE_NAMES,
            Note::Protection(_) => PRICE_PROTECTION,
            Note::SavingsAgainst(_) => SAVINGS_AGAINST,
            Note::UnknownLosses { .. } => UNKNOWN_LOSSES,
            Note::NothingFits(_) => NOTHING_FITS,
            Note::OnlyUnpriced(_) => ONLY_UNPRICED,
            Note::Funnel { .. } => REMOVED_BY_CONDITION,
            Note::Relax(_) => RELAX,
            Note::NamedTypeRuledOut { .. } => NAMED_TYPE_RULED_OUT,
            Note::NamedTypeLacksZones { .. } => NAMED_TYPE_LACKS_ZONES,
            Note::MixedArchitectures { .. } => MIXED_ARCHITECTURES,
            Note::MinValuesUnmet { .. } => TOO_FEW_VALUES,
            Note::StrictFailed => STRICT_FAILED,
            Note::LeftOut { lack, .. } => match lack {
                Lack::Price => LEFT_OUT_UNPRICED,
                Lack::SpotPrice => LEFT_OUT_WITHOUT_SPOT,
                Lack::Offering => LEFT_OUT_UNCONFIRMED,
                Lack::Band => LEFT_OUT_WITHOUT_BAND,
            },
            Note::TooManyTypes { .. } => TOO_MANY_TYPES,
            Note::SeveralArchitectures { .. } => SEVERAL_ARCHITECTURES,
            Note::Doubt { doubt, .. } => match doubt {
                Doubt::UnknownBaseline => UNKNOWN_BASELINE,
                Doubt::AssumedCreditPrice => ASSUMED_CREDIT_PRICE,
                Doubt::UnknownCreditPrice => UNKNOWN_CREDIT_PRICE,
                Doubt::Unconfirmed => UNCONFIRMED_TYPES,
            },
            Note::MarkedTypes(_) => MISSING_FROM_SOME_ZONES,
            Note::CheaperOnArm { .. } => CHEAPER_ON_ARM,
            Note::OtherQuota { .. } => OTHER_QUOTA,
            Note::MacHosts | Note::MacsHaveOnePrice | Note::UnpricedMacs { .. } => MAC_HOSTS,
            Note::DedicatedFee => DEDICATED_FEE,
            Note::AtOnDemand { .. } => AT_ON_DEMAND,
            Note::Unscored { .. } => UNSCORED,
            Note::UnknownOrder { .. } => UNKNOWN_ORDER,
            Note::FarApartPrices { .. } => FAR_APART_PRICES,
            Note::StalePrices { .. } => STALE_PRICES,
            Note::StaleBands { .. } => STALE_BANDS,
        };
        code.note(Voice(crate::error::Spelling { prefix: "\u{FDD0}" }).note(&note))
    }
}
