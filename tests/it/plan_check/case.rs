//! What a plan is asked for: workloads, NodePools and flags.

use std::collections::BTreeMap;

pub const ARCH: &str = "kubernetes.io/arch";
pub const TYPE: &str = "node.kubernetes.io/instance-type";
pub const CATEGORY: &str = "karpenter.k8s.aws/instance-category";
pub const VCPUS: &str = "karpenter.k8s.aws/instance-cpu";
pub const ZONE_NAME: &str = "topology.kubernetes.io/zone";
pub const ZONE_ID: &str = "topology.k8s.aws/zone-id";
pub const POOL: &str = "karpenter.sh/nodepool";
pub const CAPACITY: &str = "karpenter.sh/capacity-type";
/// A label of the user's own, which only a NodePool gives.
pub const TEAM: &str = "example.com/team";

pub type Labels = BTreeMap<&'static str, String>;

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub workloads: Vec<Workload>,
    pub pools: Vec<Pool>,
    pub flags: Flags,
}

#[derive(Clone, Debug, Default)]
pub struct Flags {
    /// Whole names. None means all.
    pub include: Vec<&'static str>,
    pub zones: Vec<&'static str>,
    pub capacity: Option<&'static str>,
    pub min_nodes: u32,
    pub max_pods: Option<u32>,
    pub headroom_percent: u32,
    pub is_single_type: bool,
    pub is_for_scheduler: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub namespace: &'static str,
    /// Also its label `app`.
    pub name: String,
    /// The label `tier`, which several workloads share.
    pub tier: &'static str,
    /// None for a DaemonSet.
    pub replicas: Option<u32>,
    pub millicores: u32,
    pub memory_mib: u32,
    pub gpus: u32,
    pub node_selector: Labels,
    /// Required node affinity: one of the terms must hold in full.
    pub affinity: Vec<Vec<Requirement>>,
    pub tolerations: Vec<Toleration>,
    pub avoids: Vec<Avoidance>,
    pub spreads: Vec<Spread>,
    pub ports: Vec<Port>,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: &'static str,
    pub operator: Operator,
    pub values: Vec<String>,
}

/// Named as Kubernetes spells them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topology {
    Host,
    Zone,
}

/// A term of required anti-affinity.
#[derive(Clone, Debug)]
pub struct Avoidance {
    pub topology: Topology,
    pub label: (&'static str, String),
    /// None means the pod's own.
    pub namespaces: Vec<&'static str>,
}

/// A `DoNotSchedule` constraint on a workload's own pods.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub topology: Topology,
    pub max_skew: u32,
    pub min_domains: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub number: u16,
    pub protocol: Option<&'static str>,
    pub address: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub struct Taint {
    pub key: &'static str,
    pub value: &'static str,
    pub effect: &'static str,
}

/// No key or effect matches all. No value means `Exists`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toleration {
    pub key: Option<&'static str>,
    pub value: Option<&'static str>,
    pub effect: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Pool {
    pub name: String,
    pub team: Option<&'static str>,
    pub requirements: Vec<Requirement>,
    pub taints: Vec<Taint>,
    pub kubelet: Kubelet,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Kubelet {
    pub max_pods: Option<u32>,
    pub pods_per_core: Option<u32>,
    /// Millicores and MiB.
    pub kube_reserved: Option<(u32, u32)>,
    pub system_reserved: Option<(u32, u32)>,
    pub eviction_mib: Option<u32>,
}

impl Requirement {
    pub fn new(key: &'static str, operator: Operator, values: &[&str]) -> Self {
        let values = values.iter().map(|value| value.to_string()).collect();
        Self {
            key,
            operator,
            values,
        }
    }

    pub fn holds(&self, labels: &Labels) -> bool {
        let Some(value) = labels.get(self.key) else {
            return matches!(self.operator, Operator::NotIn | Operator::DoesNotExist);
        };
        let number = |text: &String| text.parse::<u32>().unwrap();
        match self.operator {
            Operator::In => self.values.contains(value),
            Operator::NotIn => !self.values.contains(value),
            Operator::Exists => true,
            Operator::DoesNotExist => false,
            Operator::Gt => number(value) > number(&self.values[0]),
            Operator::Lt => number(value) < number(&self.values[0]),
        }
    }
}

impl Port {
    fn clashes_with(&self, other: &Port) -> bool {
        let socket = |port: &Port| (port.number, port.protocol.unwrap_or("TCP"));
        let addresses = [self, other].map(|port| port.address.unwrap_or("0.0.0.0"));
        let overlap = addresses[0] == addresses[1] || addresses.contains(&"0.0.0.0");
        socket(self) == socket(other) && overlap
    }
}

impl Toleration {
    fn covers(&self, taint: &Taint) -> bool {
        self.key.is_none_or(|key| key == taint.key)
            && self.value.is_none_or(|value| value == taint.value)
            && self.effect.is_none_or(|effect| effect == taint.effect)
    }
}

impl Workload {
    pub fn is_daemon(&self) -> bool {
        self.replicas.is_none()
    }

    pub fn kind(&self) -> &'static str {
        if self.is_daemon() {
            "DaemonSet"
        } else {
            "Deployment"
        }
    }

    pub fn selects(&self, labels: &Labels) -> bool {
        let has = |(key, value)| labels.get(key) == Some(value);
        let holds = |term: &Vec<Requirement>| term.iter().all(|part| part.holds(labels));
        self.node_selector.iter().all(has)
            && (self.affinity.is_empty() || self.affinity.iter().any(holds))
    }

    pub fn tolerates(&self, taints: &[Taint]) -> bool {
        let is_covered = |taint| self.tolerations.iter().any(|own| own.covers(taint));
        taints
            .iter()
            .all(|taint| taint.effect == "PreferNoSchedule" || is_covered(taint))
    }

    pub fn shares_a_port_with(&self, other: &Workload) -> bool {
        let clashes = |port: &Port| other.ports.iter().any(|theirs| port.clashes_with(theirs));
        self.ports.iter().any(clashes)
    }

    /// Anti-affinity binds both pods, whichever states it.
    pub fn is_kept_from(&self, other: &Workload, topology: Topology) -> bool {
        self.avoids(other, topology) || other.avoids(self, topology)
    }

    fn avoids(&self, other: &Workload, topology: Topology) -> bool {
        self.avoids.iter().any(|term| {
            let (key, value) = &term.label;
            let theirs = if *key == "app" {
                &other.name
            } else {
                other.tier
            };
            let is_in_scope = match term.namespaces.as_slice() {
                [] => other.namespace == self.namespace,
                listed => listed.contains(&other.namespace),
            };
            term.topology == topology && is_in_scope && theirs == value
        })
    }

    pub fn spread(&self, topology: Topology) -> Option<&Spread> {
        self.spreads
            .iter()
            .find(|spread| spread.topology == topology)
    }
}
