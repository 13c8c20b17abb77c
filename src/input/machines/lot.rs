//! Machines that run or are about to, as an input describes them.

use std::collections::BTreeMap;

use crate::model::note::Note;
use crate::model::{Capacity, Os, Region, Tenancy, TypeName, ZoneRef};
use crate::request::{self, CapacityUnit, MonthlyHours, Request, Stage, Subject, Unpriced};

/// So many like machines.
#[derive(Clone, Debug)]
pub struct Machines {
    /// The name is one that like machines share, such as their group's. It is never an id.
    pub subject: Subject,
    /// Their values of the tags or labels that were asked for, by the key as it was asked.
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
    /// What their price assumes or leaves out. [`MachineNotes`](super::notes::MachineNotes) adds
    /// the machines that each is about.
    pub notes: Vec<Note>,
    pub stage: Stage,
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
        allocation: Allocation,
    },
    Unpriced {
        reason: Unpriced,
        instance_type: Option<TypeName>,
        count: Option<u64>,
        capacity: Option<Capacity>,
    },
    /// Records of one instance or group that contradict each other. The costliest counts, and one
    /// that lacks a price is the costliest. A record is empty where it says that nothing runs.
    Conflict { records: Vec<Vec<Machines>> },
}

/// How AWS chooses among a group's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Allocation {
    /// The first that its zones offer.
    Prioritized,
    /// The one that fills the capacity for the least.
    LowestPrice,
    /// Any of them may launch, as with spot.
    Open,
}

/// One override of a group. Its place, system and tenancy count instead of the group's.
#[derive(Clone, Debug)]
pub struct TypeOption {
    pub types: Types,
    pub zones: Vec<ZoneRef>,
    pub os: Option<Os>,
    pub tenancy: Option<Tenancy>,
}

#[derive(Clone, Debug)]
pub enum Types {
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

/// A resource of another service, which costs money that no bill of ec2db holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct NotCovered {
    /// Terraform's address, or CloudFormation's logical id.
    pub name: String,
    /// Such as `aws_db_instance`.
    pub kind: String,
    /// Whether a Terraform plan creates, alters or destroys it.
    pub changed: bool,
}

/// All the machines of an input, each once.
#[derive(Clone, Debug, Default)]
pub struct MachineList {
    pub machines: Vec<Machines>,
    pub not_covered: Vec<NotCovered>,
    /// About the input as a whole, such as that a list lacks its last page.
    pub notes: Vec<Note>,
    /// The first few hundred keys of tags and labels, if any was asked for.
    pub tag_keys: std::collections::BTreeSet<String>,
    /// Whether any input was of a kind that lists machines, even if it listed none.
    pub has_listing: bool,
    /// Whether any input was a Terraform plan. One without prior machines starts from nothing.
    pub has_plan: bool,
}

impl From<request::Machines> for Machines {
    fn from(old: request::Machines) -> Self {
        let option = |option| TypeOption {
            types: match option {
                request::TypeOption::Named {
                    instance_type,
                    weight,
                } => Types::Named {
                    instance_type,
                    weight,
                },
                request::TypeOption::Matching { request, unit } => {
                    Types::Matching { request, unit }
                }
            },
            zones: old.zones.clone(),
            os: old.os,
            tenancy: old.tenancy,
        };
        let lot = match old.lot.clone() {
            request::Lot::Fixed {
                instance_type,
                count,
                capacity,
            } => Lot::Fixed {
                instance_type,
                count,
                capacity,
            },
            request::Lot::Unpriced {
                reason,
                instance_type,
                count,
                capacity,
            } => Lot::Unpriced {
                reason,
                instance_type,
                count,
                capacity,
            },
            request::Lot::Choice {
                options,
                units,
                capacity,
            } => Lot::Choice {
                options: options.into_iter().map(option).collect(),
                units,
                capacity,
                allocation: match capacity {
                    Capacity::Spot => Allocation::Open,
                    Capacity::OnDemand => Allocation::LowestPrice,
                },
            },
        };
        Self {
            subject: old.subject,
            tags: old.tags,
            region: old.region,
            zones: old.zones,
            os: old.os,
            tenancy: old.tenancy,
            lot,
            hours: old.hours,
            notes: old.notes,
            stage: old.stage,
        }
    }
}
