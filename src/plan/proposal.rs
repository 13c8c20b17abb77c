//! A plan, before it is worded.

use std::collections::BTreeSet;

use super::note::PlanNote;
use super::room::Dimension;
use super::supply::{NodeOffer, Zone};
use super::today::Today;
use crate::input::cluster::{NodePool, Taint};
use crate::model::{Currency, Moment, Money, Tenancy};
use crate::request::Subject;
use crate::select::Note;

pub struct Proposal {
    pub region: String,
    pub tenancy: Tenancy,
    pub currency: Currency,
    pub oldest_price: Option<Moment>,
    pub pools: Vec<NodePool>,
    /// The keys of the labels that pods require of their nodes.
    pub selected_keys: BTreeSet<String>,
    pub groups: Vec<NodeGroup>,
    pub hourly: Money,
    pub lower_bound: Money,
    /// The ids of the zones that the plan and its bound keep to, where it had to choose them.
    pub chosen_zones: Vec<String>,
    pub unplaced: Vec<(Housed, Misfit)>,
    /// `None` where no one type holds the same pods.
    pub single_type: Option<OneType>,
    /// What the same pods would cost if those that name no architecture ran on arm64.
    pub on_arm64: Option<Money>,
    /// What the nodes that the input lists cost.
    pub today: Option<Today>,
    pub is_satisfied: bool,
    pub is_quiet: bool,
    pub notes: Vec<PlanNote>,
}

pub struct OneType {
    pub instance_type: String,
    pub count: u32,
    pub hourly: Money,
}

/// Like nodes that hold the same pods.
pub struct NodeGroup {
    pub offer: NodeOffer,
    pub count: u32,
    /// Of one node.
    pub cost: Money,
    /// `None` where any of `zones` will do, and they are all that one would think of.
    pub zone: Option<Zone>,
    /// Where these nodes could stand just as well.
    pub zones: Vec<Zone>,
    /// Where the cluster could have more of the offer. Empty if that is wherever it is sold.
    pub range: Vec<Zone>,
    /// The ids of the region's zones that do not offer the type.
    pub zones_without_type: Vec<String>,
    /// Of one node, DaemonSets last.
    pub pods: Vec<Housed>,
    pub millicores: Usage,
    pub memory_bytes: Usage,
    pub pod_slots: Usage,
    /// Set where the pods' ephemeral storage needs more than the usual volume.
    pub volume_gib: Option<i64>,
    pub needs_efa: bool,
}

#[derive(Clone, Debug)]
pub struct Housed {
    pub owner: Subject,
    pub count: u32,
}

/// Of one node.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub requested: i64,
    pub allocatable: i64,
}

/// Why a pod has no node.
#[derive(Clone, Debug, PartialEq)]
pub enum Misfit {
    /// The filters and the pools leave none at all.
    NoNodes,
    /// What the selector says of the types that would do.
    OfTheTypes(Vec<Note>),
    /// For each alternative, requirements that no node meets together.
    Labels(Vec<Vec<String>>),
    Taints(Vec<Taint>),
    /// By a host port or an anti-affinity.
    ShunsDaemon(String),
    FullOfDaemons(Dimension),
    TooLarge {
        dimension: Dimension,
        needed: i64,
        most: i64,
    },
    /// Some node has enough of each, but none of all.
    TooLargeInAll(Vec<(Dimension, i64)>),
    AboveLimits,
    /// The fleet's one type.
    NotOnTheType(String),
    /// With the number of zones that the pod can use.
    ApartByZone(usize),
    Spread(usize),
    /// A spread counts these zones too, where the pod cannot run.
    SpreadOverClosedZones(Vec<String>),
}

impl Proposal {
    /// The most that the plan can be above the cheapest possible, rounded up to a tenth.
    pub fn gap_percent(&self) -> Option<f64> {
        let (total, bound) = (i128::from(self.hourly.0), i128::from(self.lower_bound.0));
        if total <= bound {
            return Some(0.0);
        }
        let tenths = ((total - bound) * 1000 + bound - 1).checked_div(bound)?;
        Some(tenths as f64 / 10.0)
    }
}

impl NodeGroup {
    /// The kubelet must be told its number of pod slots.
    pub fn has_own_pod_slots(&self) -> bool {
        self.pod_slots.allocatable != self.offer.facts.max_pods
    }
}
