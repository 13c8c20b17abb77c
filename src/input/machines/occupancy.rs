//! The pods that share some nodes, and so share their cost.

use std::sync::Arc;

use super::description::Description;
use crate::model::TypeName;

/// So many nodes of one type, with the pods on all of them.
#[derive(Debug)]
pub struct Occupancy {
    pub instance_type: TypeName,
    pub nodes: u64,
    pub tenants: Vec<Tenant>,
    /// A plan chose the nodes, which do not run yet.
    pub is_planned: bool,
    /// The steady CPU that each node pays credits for.
    pub load_millicores: i64,
}

/// Like pods of one owner.
#[derive(Clone, Debug)]
pub struct Tenant {
    /// Its tags are the labels of the pods, their workload and their namespace.
    pub owner: Arc<Description>,
    pub pods: u64,
    /// What one pod requests.
    pub millicores: i64,
    pub memory_bytes: i64,
    pub chips: Chips,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Chips {
    pub gpus: i64,
    pub neuron_devices: i64,
    pub neuron_cores: i64,
    /// The GPUs that its node advertises. With time slicing, those are more than it has.
    pub gpus_of_node: Option<i64>,
}
