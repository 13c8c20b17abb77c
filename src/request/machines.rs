//! Machines that run or are about to, as an input to `cost` describes them.

use std::collections::BTreeMap;

use super::pricing::CapacityUnit;
use super::question::{Request, Subject};
use crate::model::{Capacity, Os, Region, Tenancy, TypeName, ZoneRef};

/// So many like machines.
#[derive(Clone, Debug)]
pub struct Machines {
    /// The name is one that like machines share, such as their group's. It is never an id.
    pub subject: Subject,
    /// AWS's tags, Kubernetes' labels, or a table's other columns.
    pub tags: BTreeMap<String, String>,
    /// Set whenever the input gives it away, if only through a zone.
    pub region: Option<Region>,
    /// A running machine's one zone, or those that a group may use. Empty where unknown.
    pub zones: Vec<ZoneRef>,
    /// `None` where the input does not say.
    pub os: Option<Os>,
    pub tenancy: Option<Tenancy>,
    pub lot: Lot,
    pub hours: MonthlyHours,
    pub caveats: Vec<MachineCaveat>,
    pub notes: Vec<crate::model::note::Note>,
    pub stage: Stage,
}

/// How long a machine runs in a month.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MonthlyHours {
    milliseconds: u32,
}

impl MonthlyHours {
    const MILLISECONDS_AN_HOUR: f64 = 3_600_000.0;
    pub const ALWAYS: Self = Self::new(crate::model::HOURS_PER_MONTH);

    pub const fn new(hours: f64) -> Self {
        let milliseconds = (hours * Self::MILLISECONDS_AN_HOUR).round() as u32;
        Self { milliseconds }
    }

    pub fn hours(self) -> f64 {
        f64::from(self.milliseconds) / Self::MILLISECONDS_AN_HOUR
    }

    /// The part of a month, which is 1 for a machine that always runs.
    pub fn share(self) -> f64 {
        self.hours() / crate::model::HOURS_PER_MONTH
    }
}

/// Which types, how many, and how they are bought.
#[derive(Clone, Debug)]
pub enum Lot {
    Fixed {
        instance_type: TypeName,
        count: u64,
        /// `None` where the input does not say.
        capacity: Option<Capacity>,
    },
    /// A group's capacity of one capacity type, which any one of the options may fill. A group
    /// that mixes on-demand and spot yields one of these for each.
    Choice {
        options: Vec<TypeOption>,
        /// An option of weight `w` takes `units.div_ceil(w)` machines.
        units: u64,
        capacity: Capacity,
    },
    Unpriced {
        reason: Unpriced,
        instance_type: Option<TypeName>,
        count: Option<u64>,
        capacity: Option<Capacity>,
    },
}

#[derive(Clone, Debug)]
pub enum TypeOption {
    Named {
        instance_type: TypeName,
        /// At least 1.
        weight: u64,
    },
    /// Any type that the request matches. Its weight is 1, its vCPUs or its MiB, as `unit` says.
    Matching {
        request: Box<Request>,
        unit: CapacityUnit,
    },
}

/// Why no catalog can price some machines.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unpriced {
    Fargate,
    CapacityBlock,
    /// The host is billed, and not its instances.
    DedicatedHost,
    Outpost,
    /// A Local or Wavelength Zone, whose prices are not its region's.
    EdgeZone(String),
    /// Such as `scheduled`.
    Lifecycle(String),
    UsageOperation(String),
    /// A node that is no EC2 instance, or does not say which.
    NotEc2,
    /// The input names no type.
    NoType,
    /// The type stands in this launch template or configuration, which no input holds.
    MissingTemplate(String),
    /// This argument of a Terraform resource.
    UnknownUntilApply(&'static str),
    /// The input does not say how many.
    NoCount,
    /// A resource that runs machines in a way that is not read, such as `aws_emr_cluster`.
    Resource(String),
}

/// What a line's price assumes or leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MachineCaveat {
    /// An image's id does not show its system.
    SystemUnknown,
    /// A self-managed node does not show whether it is spot.
    CapacityUnknown,
    /// No type is named, so the tool's default runs.
    DefaultType,
    /// No desired capacity is stated, so the minimum or the tool's default counts.
    DefaultCount,
    /// Its launch template is in no input, and may ask for spot or dedicated tenancy.
    TemplateUnseen,
    /// A column that is taken for a tag has a value such as `spot` or `windows`.
    UnreadColumn,
    /// A group lists machines that need not be of the type that it is priced at.
    OtherMembers,
    /// A group pins an older version of its template than the input shows.
    OlderTemplate,
    MarketplaceFee,
    AutoModeFee,
    WarmPool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Outside any Terraform plan, and so there both before and after one.
    Current,
    /// What a plan starts from.
    Prior,
    /// What a plan leaves.
    Planned,
}

/// What the inputs hold besides the machines that are billed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Whether any input was of a kind that lists machines, even if it listed none.
    pub has_listing: bool,
    /// Whether any input was a Terraform plan. One without prior machines starts from nothing.
    pub has_plan: bool,
    pub stopped: u64,
    pub terminated: u64,
    /// Machines that the inputs list more than once, and that count once.
    pub repeated: u64,
    /// Groups whose machines are listed one by one as well, and add only what is left.
    pub itemised_groups: Vec<String>,
    /// Inputs whose last page has a `NextToken` or the like, so that machines are missing.
    pub cut_off: Vec<String>,
}
