//! What a bill prices: so many like machines.

use std::sync::Arc;

use super::description::Description;
use super::occupancy::Occupancy;
use super::unpriced::Unpriced;
use crate::model::{Os, Tenancy, TypeName, ZoneRef};
use crate::request::{CapacityUnit, Request};

#[derive(Clone, Debug)]
pub struct Machines {
    pub description: Description,
    pub lot: Lot,
    /// For nodes whose pods are known.
    pub occupancy: Option<Arc<Occupancy>>,
}

/// Which types, and how many.
#[derive(Clone, Debug)]
pub enum Lot {
    Fixed {
        instance_type: TypeName,
        count: u64,
    },
    /// A group's capacity of one capacity type, which any one of the options may fill.
    Choice {
        options: Vec<TypeOption>,
        /// An option of weight `w` takes `units.div_ceil(w)` machines.
        units: u64,
        allocation: Allocation,
    },
    Unpriced {
        reason: Unpriced,
        instance_type: Option<TypeName>,
        count: Option<u64>,
    },
    /// Records of one instance or group that contradict each other. The costliest counts, and one
    /// that lacks a price is the costliest. A record is empty where it says that nothing runs.
    Conflict {
        records: Vec<Vec<Machines>>,
    },
}

/// How AWS chooses among a group's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocation {
    /// The first that its zones offer.
    Prioritized,
    /// The one that fills the capacity for the least.
    LowestPrice,
    /// Any of them may launch, as with spot.
    Open,
}

/// One choice of a group. Its zones, system and tenancy count instead of the group's.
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
    /// Whether it is new, altered or gone, by a Terraform plan or beside an earlier input.
    pub changed: bool,
    #[serde(skip)]
    pub(crate) digest: u64,
}

impl Machines {
    pub fn new(
        description: Description,
        instance_type: Option<TypeName>,
        count: Option<u64>,
    ) -> Self {
        let lot = match (description.unpriced.clone(), instance_type, count) {
            (None, Some(instance_type), Some(count)) => Lot::Fixed {
                instance_type,
                count,
            },
            (reason, instance_type, count) => Lot::Unpriced {
                reason: reason.unwrap_or(match instance_type {
                    Some(_) => Unpriced::NoCount,
                    None => Unpriced::NoType,
                }),
                instance_type,
                count,
            },
        };
        Self::of(description, lot)
    }

    /// Whether only a list of Kubernetes' nodes shows them.
    pub fn is_node(&self) -> bool {
        self.description.subject.kind == "Node"
    }

    pub fn of(description: Description, lot: Lot) -> Self {
        Self {
            description,
            lot,
            occupancy: None,
        }
    }
}

impl Lot {
    /// How many machines, or for a choice how many units. `None` where that is unknown.
    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Fixed { count, .. } | Self::Choice { units: count, .. } => Some(*count),
            Self::Unpriced { count, .. } => *count,
            Self::Conflict { .. } => None,
        }
    }

    /// The types that it names, in their order.
    pub fn named_types(&self) -> Vec<&TypeName> {
        match self {
            Self::Fixed { instance_type, .. } => vec![instance_type],
            Self::Unpriced { instance_type, .. } => instance_type.iter().collect(),
            Self::Choice { options, .. } => options.iter().filter_map(TypeOption::name).collect(),
            Self::Conflict { .. } => Vec::new(),
        }
    }
}

impl TypeOption {
    fn name(&self) -> Option<&TypeName> {
        match &self.types {
            Types::Named { instance_type, .. } => Some(instance_type),
            Types::Matching { .. } => None,
        }
    }
}
