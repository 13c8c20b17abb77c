//! The controls of a plan, built step by step.

use crate::plan::Controls;

/// What a plan is asked for besides [`Requirements`](crate::Requirements) on its nodes.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct PlanOptions(pub(super) Controls);

impl PlanOptions {
    /// The cheapest nodes, filled as far as they go.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps this share of each node's allocatable CPU and memory free.
    pub fn headroom_percent(mut self, percent: f64) -> Self {
        self.0.headroom_percent = percent;
        self
    }

    /// At least so many nodes, spread over the zones that are required.
    pub fn min_nodes(mut self, nodes: u32) -> Self {
        self.0.min_nodes = nodes;
        self
    }

    /// At most so many pods on a node, DaemonSets included.
    pub fn max_pods(mut self, pods: u32) -> Self {
        self.0.max_pods = Some(pods);
        self
    }

    /// One instance type for all nodes.
    pub fn single_type(mut self) -> Self {
        self.0.is_single_type = true;
        self
    }

    /// Leaves room for EKS's `aws-node` and `kube-proxy`, if the input lacks them.
    pub fn eks_daemons(mut self) -> Self {
        self.0.has_eks_daemons = true;
        self
    }
}
