//! What the reader of an export should know. `render` words it.

use crate::model::{Currency, Money};
use crate::select::Note;

#[derive(Clone, Debug, PartialEq)]
pub enum ExportNote {
    /// As a selection would say it.
    Selection(Note),
    OtherCurrency {
        region: String,
        currency: Currency,
        types: usize,
    },
    /// The names are of regions or of types, as the gap says.
    Gap {
        names: Vec<String>,
        gap: Gap,
    },
    /// A type that the user named in full, and the regions whose rows lack it.
    NamedTypeLeftOut {
        name: String,
        omission: Omission,
        regions: Vec<String>,
    },
    Unconfirmed {
        rows: usize,
        are_kept: bool,
    },
    /// A type that beats every Standard one of its size.
    OtherQuota {
        name: String,
        quota: String,
        standard: (String, Option<Money>),
    },
    ArmRows,
    PastClientSideApply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    UnpricedRegion,
    UncheckedRegion,
    UncommittedRegion,
    UndescribedType,
    UnknownBaseline,
    AmdCard,
}

/// Why a type has no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Unpriced,
    Filtered,
    Mac,
    OtherArch,
    MissingFromZones,
    Unconfirmed,
}
