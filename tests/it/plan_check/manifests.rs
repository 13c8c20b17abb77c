//! A case as the user would give it: a stream of documents, and a command line.

use serde_json::{Value, json};

use super::case::{
    Avoidance, Case, Flags, Kubelet, Pool, Port, Requirement, Spread, TEAM, Toleration, Topology,
    Workload, ZONE_NAME,
};

impl Case {
    /// One document a line, so that a failing case is easy to cut down.
    pub fn manifests(&self) -> String {
        let workloads = self.workloads.iter().map(workload);
        let documents = workloads.chain(self.pools.iter().flat_map(pool));
        documents
            .map(|document| format!("--- {}\n", pruned(document)))
            .collect()
    }
}

impl Flags {
    pub fn line(&self) -> String {
        let list = |names: &[&str]| (!names.is_empty()).then(|| names.join(","));
        let positive = |number: u32| (number > 0).then(|| number.to_string());
        let flags = [
            ("include", list(&self.include)),
            ("zones", list(&self.zones)),
            ("capacity", self.capacity.map(String::from)),
            ("min-nodes", positive(self.min_nodes)),
            ("max-pods", self.max_pods.and_then(positive)),
            ("headroom", positive(self.headroom_percent)),
            ("single-type", self.is_single_type.then(String::new)),
        ];
        let written = flags
            .into_iter()
            .filter_map(|(name, value)| Some(format!(" --{name} {}", value?)));
        format!(
            "plan - -o json --eks-daemons=false --compute-only --packing {}{}",
            if self.is_for_scheduler {
                "scheduler"
            } else {
                "tight"
            },
            written.collect::<String>()
        )
    }
}

/// Without the fields that say nothing.
fn pruned(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(pruned).collect(),
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, pruned(value)))
            .filter(|(_, value)| ![json!(null), json!([]), json!({})].contains(value))
            .collect(),
        scalar => scalar,
    }
}

fn each<T>(items: &[T], write: impl Fn(&T) -> Value) -> Value {
    items.iter().map(write).collect()
}

fn resources((millicores, mib): (u32, u32)) -> Value {
    json!({"cpu": format!("{millicores}m"), "memory": format!("{mib}Mi")})
}

fn workload(workload: &Workload) -> Value {
    const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    let term = |parts: &Vec<Requirement>| json!({"matchExpressions": each(parts, requirement)});
    let container = json!({
        "name": "main",
        "ports": each(&workload.ports, port),
        "resources": {
            "requests": resources((workload.millicores, workload.memory_mib)),
            "limits": {"nvidia.com/gpu": (workload.gpus > 0).then_some(workload.gpus)},
        },
    });
    let pod = json!({
        "containers": [container],
        "nodeSelector": workload.node_selector,
        "affinity": {
            "nodeAffinity": {REQUIRED: {"nodeSelectorTerms": each(&workload.affinity, term)}},
            "podAntiAffinity": {REQUIRED: each(&workload.avoids, avoidance)},
        },
        "tolerations": each(&workload.tolerations, toleration),
        "topologySpreadConstraints": each(&workload.spreads, |rule| spread(rule, &workload.name)),
    });
    let labels = json!({"app": workload.name, "tier": workload.tier});
    json!({
        "apiVersion": "apps/v1",
        "kind": workload.kind(),
        "metadata": {"name": workload.name, "namespace": workload.namespace},
        "spec": {
            "replicas": workload.replicas,
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    })
}

fn requirement(requirement: &Requirement) -> Value {
    let operator = format!("{:?}", requirement.operator);
    json!({"key": requirement.key, "operator": operator, "values": requirement.values})
}

fn topology_key(topology: Topology) -> &'static str {
    match topology {
        Topology::Host => "kubernetes.io/hostname",
        Topology::Zone => ZONE_NAME,
    }
}

fn avoidance(term: &Avoidance) -> Value {
    json!({
        "topologyKey": topology_key(term.topology),
        "labelSelector": {"matchLabels": {term.label.0: term.label.1}},
        "namespaces": term.namespaces,
    })
}

fn spread(spread: &Spread, app: &str) -> Value {
    json!({
        "topologyKey": topology_key(spread.topology),
        "maxSkew": spread.max_skew,
        "minDomains": spread.min_domains,
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": app}},
    })
}

fn port(port: &Port) -> Value {
    json!({
        "containerPort": port.number,
        "hostPort": port.number,
        "protocol": port.protocol,
        "hostIP": port.address,
    })
}

fn toleration(toleration: &Toleration) -> Value {
    json!({
        "key": toleration.key,
        "operator": toleration.value.is_none().then_some("Exists"),
        "value": toleration.value,
        "effect": toleration.effect,
    })
}

fn kubelet(kubelet: &Kubelet) -> Value {
    json!({
        "maxPods": kubelet.max_pods,
        "podsPerCore": kubelet.pods_per_core,
        "kubeReserved": kubelet.kube_reserved.map(resources),
        "systemReserved": kubelet.system_reserved.map(resources),
        "evictionHard": {"memory.available": kubelet.eviction_mib.map(|mib| format!("{mib}Mi"))},
    })
}

/// The NodePool, and the node class that holds its kubelet settings.
fn pool(pool: &Pool) -> [Value; 2] {
    let taints = each(
        &pool.taints,
        |taint| json!({"key": taint.key, "value": taint.value, "effect": taint.effect}),
    );
    let class = json!({"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": pool.name});
    let template = json!({
        "metadata": {"labels": {TEAM: pool.team}},
        "spec": {
            "nodeClassRef": class,
            "requirements": each(&pool.requirements, requirement),
            "taints": taints,
        },
    });
    [
        json!({
            "apiVersion": "karpenter.sh/v1",
            "kind": "NodePool",
            "metadata": {"name": pool.name},
            "spec": {"template": template},
        }),
        json!({
            "apiVersion": "karpenter.k8s.aws/v1",
            "kind": "EC2NodeClass",
            "metadata": {"name": pool.name},
            "spec": {
                "amiSelectorTerms": [{"alias": "al2023@latest"}],
                "kubelet": kubelet(&pool.kubelet),
            },
        }),
    ]
}
