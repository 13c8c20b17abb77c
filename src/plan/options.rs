//! What a plan is asked for besides the filters.

use crate::error::{Result, invalid};
use crate::limits::PLANNED_PODS;
use crate::packing::scheduler::Loss;

/// Who decides which node a pod gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PackingMode {
    /// Kubernetes' default scheduler, with pods that arrive in any order.
    #[default]
    Scheduler,
    /// The plan itself, which is cheaper. The default scheduler may leave pods Pending on such nodes.
    Tight,
}

/// What a plan is asked for besides [`Requirements`](crate::Requirements) on its nodes.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct PlanOptions {
    pub(crate) packing: PackingMode,
    pub(crate) survives: Option<Loss>,
    pub(crate) headroom_percent: f64,
    pub(crate) min_nodes: u32,
    pub(crate) max_pods: Option<u32>,
    pub(crate) is_single_type: bool,
    pub(crate) omits_eks_pods: bool,
    pub(crate) is_compute_only: bool,
    /// Only the nodes are wanted, and no other fleet to compare them with.
    pub(crate) is_for_bill: bool,
}

impl PlanOptions {
    /// The cheapest nodes that Kubernetes' default scheduler fills.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the scheduler or the plan places the pods.
    pub fn packing(mut self, mode: PackingMode) -> Self {
        self.packing = mode;
        self
    }

    /// All pods still schedule after this loss.
    pub fn survive(mut self, loss: Loss) -> Self {
        self.survives = Some(loss);
        self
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

    /// Counts the machines alone, and chooses by their cost.
    pub fn compute_only(mut self) -> Self {
        self.is_compute_only = true;
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(0.0..100.0).contains(&self.headroom_percent) {
            let percent = self.headroom_percent;
            let error = invalid!("{percent}% leaves pods no room; give a percentage below 100");
            return Err(error.at_setting("headroom"));
        }
        if self.survives.is_some() && self.packing == PackingMode::Tight {
            let error = invalid!(
                "after a loss the scheduler places the pods, so the packing cannot be tight"
            );
            return Err(error.at_setting("survive"));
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
