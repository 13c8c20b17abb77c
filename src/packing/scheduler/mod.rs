//! The cheapest nodes that Kubernetes' default scheduler fills.
//!
//! The scheduler places one pod at a time on the node that scores best, and never looks ahead. It
//! spreads pods evenly, so a large pod that comes late finds no room on nodes that a perfect packing
//! would fill. A fleet is therefore judged by running a `model` of the scheduler on it, in many
//! `orders` of arrival. `stages` finds fleets to start with, and has `search` look for the cheapest
//! that leaves no pod Pending in any order, among the changes that `fleet` proposes.

mod fleet;
mod model;
mod orders;
mod search;
mod stages;

pub use stages::{Scheduled, schedulable};

/// What the scheduler sees besides the `Problem`, and what the fleet must withstand.
#[derive(Clone, Debug, Default)]
pub struct Scheduling {
    /// One for each shape.
    pub pods: Vec<PodProfile>,
    /// One for each kind.
    pub nodes: Vec<NodeProfile>,
    pub limits: Vec<FleetLimit>,
    pub survives: Option<Loss>,
    pub is_single_type: bool,
}

/// What a cluster may lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Loss {
    /// Any one node.
    Node,
    /// All the nodes of any one zone.
    Zone,
}

/// Millicores and bytes of memory, as the two resource scores count them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Requests {
    pub stated: [f32; 2],
    /// With the scheduler's defaults for containers that state none.
    pub scored: [f32; 2],
}

/// A number for each of the two topologies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByTopology<T> {
    pub node: T,
    pub zone: T,
}

#[derive(Clone, Debug, Default)]
pub struct PodProfile {
    pub role: Role,
    /// The same number for the shapes of one owner, which stand together.
    pub owner: usize,
    /// Its owner has other pods, so it must not depend on one node or zone.
    pub is_replicated: bool,
    /// Its position in the input.
    pub written_at: usize,
    pub requests: Requests,
    /// For each kind, whether the filters let the pod onto it. They allow more than the shape's
    /// `may_use`: nothing keeps a plain pod off a GPU node that has no taint.
    pub may_land: Vec<bool>,
    /// The `maxSkew` of its `ScheduleAnyway` spreads among its own replicas.
    pub soft_skew: ByTopology<Option<u32>>,
    /// The weight of its preferred anti-affinity to its own replicas.
    pub avoidance: ByTopology<u32>,
    /// For each kind, the weight of the preferred node affinity that it meets. Empty if there is none.
    pub preference: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Workload,
    /// The cluster's own pods, which are there before the workloads.
    System,
    /// Stands for a node that the fleet must have. It need not be replaced after a loss.
    Placeholder,
}

#[derive(Clone, Debug, Default)]
pub struct NodeProfile {
    /// The same number for kinds that differ only in their zone. It rises with the kind.
    pub offer: usize,
    /// The same number for kinds with the same NodePool and custom labels.
    pub pool: usize,
    /// Millicores and bytes of memory.
    pub allocatable: [f32; 2],
    pub daemons: Requests,
}

/// All nodes together take at most so much of something, such as the CPUs of one NodePool.
#[derive(Clone, Debug)]
pub struct FleetLimit {
    /// By one node of each kind.
    pub taken: Vec<i64>,
    pub most: i64,
}
