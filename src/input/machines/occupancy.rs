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
    pub gpus: i64,
}
