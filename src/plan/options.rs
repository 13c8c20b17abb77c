//! What a plan is asked for besides the filters.

use crate::error::{Result, invalid};
use crate::limits::PLANNED_PODS;

/// What a plan is asked for besides [`Requirements`](crate::Requirements) on its nodes.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct PlanOptions {
    pub(crate) headroom_percent: f64,
    pub(crate) min_nodes: u32,
    pub(crate) max_pods: Option<u32>,
    pub(crate) is_single_type: bool,
    pub(crate) omits_eks_pods: bool,
}

impl PlanOptions {
    /// The cheapest nodes, filled as far as they go.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps this share of each node's allocatable CPU, memory and pod slots free.
    pub fn headroom_percent(mut self, percent: f64) -> Self {
        self.headroom_percent = percent;
        self
    }

    /// At least so many nodes, spread over the zones that are required.
    pub fn min_nodes(mut self, nodes: u32) -> Self {
        self.min_nodes = nodes;
        self
    }

    /// At most so many pods on a node, DaemonSets included.
    pub fn max_pods(mut self, pods: u32) -> Self {
        self.max_pods = Some(pods);
        self
    }

    /// One instance type for all nodes.
    pub fn single_type(mut self) -> Self {
        self.is_single_type = true;
        self
    }

    /// Adds EKS's `aws-node`, `kube-proxy` and CoreDNS, where the input lacks them. That is the
    /// default.
    pub fn eks_daemons(mut self) -> Self {
        self.omits_eks_pods = false;
        self
    }

    /// Plans only the pods that the input has.
    pub fn without_eks_daemons(mut self) -> Self {
        self.omits_eks_pods = true;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(0.0..100.0).contains(&self.headroom_percent) {
            let percent = self.headroom_percent;
            let error = invalid!("{percent}% leaves pods no room; give a percentage below 100");
            return Err(error.at_setting("headroom"));
        }
        if self.max_pods == Some(0) {
            let error = invalid!("a node must hold at least one pod; give 1 or more");
            return Err(error.at_setting("max-pods"));
        }
        if u64::from(self.min_nodes) > PLANNED_PODS {
            let error = invalid!("it is above the limit of {PLANNED_PODS}");
            return Err(error.at_setting("min-nodes"));
        }
        Ok(())
    }
}
