//! What a plan is asked for besides the filters.

use crate::error::{Result, invalid};
use crate::limits::PLANNED_PODS;
use crate::request::{Filter, Request, Rules, Settings};

/// Filters that rank or list types, or size one machine for one pod.
const FOR_SELECT_ONLY: &[&str] = &[
    "columns",
    "default-type",
    "flexible",
    "include-unpriced",
    "limit",
    "replace",
    "scores",
    "sort",
    "why",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    /// Of each node's allocatable CPU and memory, this much stays free.
    pub headroom_percent: f64,
    pub min_nodes: u32,
    pub max_pods: Option<u32>,
    pub is_single_type: bool,
    /// Leave room for `aws-node` and `kube-proxy` where the input lacks them.
    pub has_eks_daemons: bool,
}

impl Controls {
    pub fn go_with(filter: &Filter) -> bool {
        !FOR_SELECT_ONLY.contains(&filter.name)
    }

    /// Checks the controls and the filters, and gives the request that the filters make alone.
    pub fn check(&self, settings: &Settings) -> Result<Request> {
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
        if let Some(filter) = settings.filters().find(|filter| !Self::go_with(filter)) {
            return Err(invalid!("a plan does not take it; leave it out").at_setting(filter.name));
        }
        narrow(Request::default(), settings)
    }
}

/// A pool's request under the filters. They choose nodes, so `cpu` is a node's and not a pod's.
pub fn narrow(mut request: Request, settings: &Settings) -> Result<Request> {
    request.need.takes_any_zone = true;
    request.need.rules = Rules::Kubernetes;
    let mut request = settings.apply(request)?;
    if std::mem::take(&mut request.need.rules) == Rules::Kip {
        let error = invalid!(
            "KIP gives each pod a machine of its own, so there is nothing to pack; \
             `ec2db cost` prices that"
        );
        return Err(error.at_setting("rules"));
    }
    Ok(request)
}
