//! The parts of a cluster that share no workload, such as a tainted pool and the rest.
//!
//! What befalls one island says nothing about another, so one run can take a node from each, and one
//! step of the search can add nodes to each. With hundreds of islands, one at a time would not end.

use super::{Role, Scheduling};

/// Each island has the number of one of its pools.
pub struct Islands {
    pub of_kind: Vec<usize>,
    /// A pod that is no workload's may land on several islands, and counts to the first.
    pub of_shape: Vec<usize>,
}

impl Islands {
    /// One of 64 bits. Nodes whose bits differ from a pod's need not be looked at.
    pub fn bit(island: usize) -> u64 {
        1 << (island % 64)
    }

    pub fn new(scheduling: &Scheduling) -> Self {
        let nodes = &scheduling.nodes;
        let mut of_pool = Vec::from_iter(0..nodes.last().map_or(1, |node| node.pool + 1));
        let mut first_pools = Vec::new();
        for pod in &scheduling.pods {
            let allowed = nodes.iter().zip(&pod.may_land).filter(|(_, may)| **may);
            let mut pools = allowed.map(|(node, _)| node.pool);
            let first = pools.next().unwrap_or(0);
            first_pools.push(first);
            for pool in pools.filter(|_| pod.role == Role::Workload) {
                let (kept, joined) = (of_pool[first], of_pool[pool]);
                if kept != joined {
                    let members = of_pool.iter_mut().filter(|island| **island == joined);
                    members.for_each(|island| *island = kept);
                }
            }
        }
        Self {
            of_kind: nodes.iter().map(|node| of_pool[node.pool]).collect(),
            of_shape: first_pools.iter().map(|&pool| of_pool[pool]).collect(),
        }
    }
}
