//! `plan`: the cheapest nodes for a cluster's pods. This folder states the packing problem in
//! Kubernetes' terms, and reads its solution back. `planner` runs these steps:
//!
//! 1. `region`, `pools` and `offers` list each *kind* of node that can be launched: one offer of one
//!    NodePool in one zone. A set of kinds is a list of flags, one for each kind.
//! 2. `eligibility` finds the kinds that each pod may use, from their `labels`, their taints and
//!    what is `allocatable`. Where there are none, `unschedulable` says why.
//! 3. `problem` chooses the cluster's `zones`, and turns the rules among pods into the solver's.
//! 4. `search` runs the solver and then the model of the scheduler, which reads the `profiles` of pods
//!    and nodes. `solution` groups the nodes that they find.
//! 5. `review` adds the `notes`, `charges` prices disks and fees, `today` the existing nodes, and `node_config` writes the
//!    plan for eksctl and Karpenter. All of it goes into the `result`, which `view` prints.

mod allocatable;
mod charges;
mod eligibility;
mod headline;
mod labels;
mod many_pools;
mod node_config;
mod node_identity;
pub mod notes;
mod offers;
mod options;
mod overflow;
mod page;
mod planner;
mod pod_advice;
mod pools;
mod problem;
mod profiles;
mod region;
mod result;
mod review;
mod search;
mod solution;
mod today;
mod unschedulable;
mod view;
mod zones;

pub use crate::input::cluster::Taint;
pub use crate::packing::scheduler::Loss;
pub use node_identity::NodeIdentity;
pub use options::{PackingMode, PlanOptions};
pub use planner::{Planned, for_bill, plan};
pub use result::{
    NodeConfig, NodeUse, NodesToday, Plan, PlanTotal, PlannedNodes, PlannedPods, SingleType,
    UnplacedPods,
};
