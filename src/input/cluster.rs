//! What `plan` asks of the inventory: the pods as the scheduler sees them, and the pools.

use std::collections::{BTreeMap, BTreeSet};

use super::accounts::{FileAccount, summary};
use super::inventory::Inventory;
use super::kubernetes::{
    AWS_NODE, Device, Host, Neighbour, NoDevice, Objects, PodCount, PodSet, Toleration,
    VolumeFinder, count_pods, namespace_or_default, request_for,
};
pub use super::kubernetes::{
    CLASS_LABEL, COMPUTE_TYPE, DEFAULT_VOLUME_GIB, Disk, ImageFamily, Kubelet, Labels, NodePool,
    NodeTerms, POOL_LABEL, Scheduling, SpreadRule, Taint, Topology, VpcCni,
};
use super::machines::{Instances, Machines, Stage, count_once};
use super::notes::{self, not_honoured, on_all};
use crate::error::{Result, bail};
use crate::limits::PLANNED_PODS;
use crate::model::note::Note;
use crate::model::{Amounts, MIB, PodResources, Resource};
use crate::request::{Request, Rules, Subject};

const IRRELEVANT: [&str; 2] = ["Cell", "ClusterConfig"];

/// Kubernetes gives every namespace its own name under this key.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// What EKS runs on every node, with the millicores that each requests. They request no memory.
const EKS_DAEMONS: [(&str, i64); 2] = [(AWS_NODE, 50), ("kube-proxy", 100)];
const CORE_DNS: &str = "coredns";

/// What the scheduler's scores count for a container that states no request.
const SCORING_DEFAULTS: [(Resource, i64); 2] =
    [(Resource::Cpu, 100), (Resource::Memory, 200 * MIB)];

#[derive(Default)]
pub struct Cluster {
    pub workloads: Vec<Pods>,
    /// Each has one pod on every node that it matches.
    pub daemons: Vec<Pods>,
    pub pools: Vec<NodePool>,
    /// The nodes that it has today, if the input lists any.
    pub nodes: Option<Vec<Machines>>,
    /// `None` if the input lacks `aws-node`.
    pub vpc_cni: Option<VpcCni>,
    /// The id of each zone that a subnet names, by its name in the cluster's own account.
    pub zone_ids: BTreeMap<String, String>,
    pub notes: Vec<Note>,
    /// The input has CoreDNS, even if only on Fargate.
    has_dns: bool,
}

/// Like pods of one owner.
#[derive(Clone, Debug)]
pub struct Pods {
    pub subject: Subject,
    pub count: u32,
    /// What a plan sets aside for one pod. Huge pages count as memory, and the scheduler's scoring
    /// defaults stand in for CPU or memory that no container requests.
    pub requests: Amounts,
    /// The same without those defaults, as the scheduler's filter sees it.
    pub stated: Amounts,
    /// CPU and memory with those defaults for each container, as the scheduler's scores see them.
    pub scored: Amounts,
    /// They are EKS's own, and the input lacks them.
    pub is_added: bool,
    /// The pools whose limits leave no room for them.
    pub full_pools: BTreeSet<String>,
    pub identity: Neighbour,
    pub scheduling: Scheduling,
    /// For a machine that holds one pod, as `select` would ask.
    pub request: Request,
}

impl Inventory {
    pub fn cluster(&self) -> Result<Cluster> {
        let (objects, files) = (&self.kubernetes, &self.accounts.files);
        files.iter().try_for_each(FileAccount::check_not_blank)?;
        if let Some(cut_off) = files.iter().find(|it| it.is_cut_off) {
            bail!(
                "{}: the list ends at a continue token, so objects are missing; `kubectl get -o \
                 json` fetches all pages",
                cut_off.file.name
            );
        }
        if !objects.has_workloads() {
            bail!(
                "nothing to plan: the input has no workloads; {}; give manifests, or what \
                 `kubectl get pods -A -o json` prints",
                summary(files)
            );
        }
        let census = count_pods(objects);
        let has_unused = |it: &FileAccount| it.has_other_documents() || it.has_machines();
        let is_planned = |set: &&PodSet| {
            set.pod.spec.scheduling.host == Host::AnyNode
                && matches!(set.count, PodCount::Exactly(_))
        };
        let counts = census.sets.iter().filter(is_planned);
        if counts
            .map(|set| u64::from(set.count.at_least()))
            .sum::<u64>()
            > PLANNED_PODS
        {
            bail!("the input has more pods than the limit of {PLANNED_PODS}; check its replicas");
        }
        let mut cluster = Cluster {
            nodes: todays_nodes(objects)?,
            vpc_cni: objects.vpc_cni,
            has_dns: census.sets.iter().any(is_dns),
            notes: [self.accounts.notes(&IRRELEVANT, has_unused), census.notes].concat(),
            ..Cluster::default()
        };
        cluster.add_pods(&census.sets, objects);
        cluster.label_namespaces(&objects.namespaces);
        cluster.add_pools(objects);
        Ok(cluster)
    }
}

fn is_dns(set: &PodSet) -> bool {
    set.subject.name.as_deref() == Some(CORE_DNS)
        || set
            .pod
            .labels
            .get("k8s-app")
            .is_some_and(|app| app == "kube-dns")
}

/// Fargate's pods are not planned, so its nodes are no part of what a plan replaces.
fn todays_nodes(objects: &Objects) -> Result<Option<Vec<Machines>>> {
    let mut nodes = Instances::default();
    for node in objects.nodes.iter().filter(|node| !node.is_fargate) {
        nodes.add(node.machine.clone());
    }
    let machines = count_once(&nodes, &[], Stage::Prior)?.machines;
    Ok(Some(machines).filter(|machines| !machines.is_empty()))
}

impl Cluster {
    /// Those of EKS's own DaemonSets that the input lacks.
    pub fn missing_eks_daemons(&self) -> Result<Vec<Pods>> {
        let mut missing = Vec::new();
        for (name, millicores) in EKS_DAEMONS {
            let has_the_name = |daemon: &Pods| daemon.subject.name.as_deref() == Some(name);
            if !self.daemons.iter().any(has_the_name) {
                let mut daemon = Pods::of_eks("DaemonSet", name, millicores, 0)?;
                daemon.scheduling.tolerations = vec![Toleration::of("", "")];
                daemon.scheduling.is_on_host_network = true;
                missing.push(daemon);
            }
        }
        Ok(missing)
    }

    /// Adds `aws-node`, `kube-proxy` and CoreDNS, where the input lacks them.
    pub fn add_eks_pods(&mut self) -> Result<()> {
        self.daemons.extend(self.missing_eks_daemons()?);
        if !self.has_dns && !self.workloads.is_empty() {
            let mut dns = Pods::of_eks("Deployment", CORE_DNS, 100, 70 * MIB)?;
            dns.count = 2;
            dns.identity.labels = [("k8s-app".into(), "kube-dns".into())].into();
            dns.scheduling.tolerations = vec![Toleration::of("CriticalAddonsOnly", "")];
            self.workloads.push(dns);
        }
        Ok(())
    }

    fn add_pods(&mut self, sets: &[PodSet], objects: &Objects) {
        let finder = VolumeFinder::new(objects, sets);
        let on_any_node = |set: &&PodSet| set.pod.spec.scheduling.host == Host::AnyNode;
        // The pods that a plan adds have revision 0.
        for (set, revision) in sets.iter().filter(on_any_node).zip(1..) {
            let mut pods = Pods::of(set, objects);
            pods.identity.revision = revision;
            let mut of_pod = std::mem::take(&mut pods.request.notes);
            of_pod.retain(|note| note.is(notes::TINY_MEMORY));
            for mut note in of_pod.into_iter().chain(set.workload.repeated_keys.clone()) {
                note.message = format!("{}: {note}", set.subject);
                self.notes.push(note);
            }
            if let PodCount::PerNode { .. } = set.count {
                pods.scheduling.volumes = finder.volumes_of_daemon(set);
                self.add_daemon(Pods { count: 1, ..pods });
                continue;
            }
            // Pods whose volumes stand in different zones are no longer alike.
            for (volumes, count) in finder.volumes_of(set) {
                let mut part = Pods {
                    count,
                    ..pods.clone()
                };
                part.scheduling.volumes = volumes;
                self.workloads.push(part);
            }
        }
        for (host, words) in [
            (Host::Fargate, "not planned, for running on Fargate"),
            (
                Host::OwnNode,
                "not planned, for being static pods of their nodes",
            ),
        ] {
            let on_host = sets
                .iter()
                .filter(|set| set.pod.spec.scheduling.host == host);
            let names = on_host.map(|set| set.subject.to_string());
            self.notes
                .extend(on_all(notes::PODS_NOT_PLANNED, words, names));
        }
    }

    /// A DaemonSet's pods may differ in size. A new node must have room for any of them.
    fn add_daemon(&mut self, pods: Pods) {
        let is_same =
            |known: &&mut Pods| pods.subject.name.is_some() && known.subject == pods.subject;
        match self.daemons.iter_mut().find(is_same) {
            Some(known) => {
                known.requests = known.requests.max(&pods.requests);
                known.stated = known.stated.max(&pods.stated);
                known.scored = known.scored.max(&pods.scored);
            }
            None => self.daemons.push(pods),
        }
    }

    fn label_namespaces(&mut self, namespaces: &BTreeMap<String, Labels>) {
        let is_known = |pods: &Pods| namespaces.contains_key(&pods.identity.namespace);
        let are_all_known = self.workloads.iter().chain(&self.daemons).all(is_known);
        for pods in self.workloads.iter_mut().chain(&mut self.daemons) {
            let name = pods.identity.namespace.clone();
            let mut labels = namespaces.get(&name).cloned().unwrap_or_default();
            labels.insert(NAME_LABEL.into(), name);
            pods.identity.namespace_labels = labels;

            let rules = pods.scheduling.neighbours.anti_affinity.iter();
            let keys = rules.flat_map(|rule| rule.selector.namespace_keys());
            if !are_all_known && keys.filter(|key| *key != NAME_LABEL).count() > 0 {
                let why = "it may miss namespaces whose labels are not in the input; add the \
                           Namespace objects";
                pods.scheduling
                    .unhonoured
                    .push(not_honoured("namespaceSelector", why));
            }
        }
    }

    /// Of two pools with one name the last counts, as it would with `kubectl apply`.
    fn add_pools(&mut self, objects: &Objects) {
        let (ec2_classes, storage) = (&objects.ec2_node_classes, &objects.storage);
        for subnet in ec2_classes.values().flat_map(|class| &class.subnets) {
            if let Some(id) = &subnet.zone_id {
                self.zone_ids.insert(subnet.zone_name.clone(), id.clone());
            }
        }
        let mut different = [
            &ec2_classes.differing[..],
            &objects.auto_mode_classes.differing,
            &storage.volumes.differing,
            &storage.claims.differing,
            &storage.classes.differing,
        ]
        .concat();
        let mut missing_classes = Vec::new();
        for (_, pool) in &objects.pools {
            let mut pool = pool.clone();
            // A plan applies the pool's taints, labels, limits and class, which a set of types cannot.
            let is_applied =
                |note: &Note| note.is(notes::FIELD_NOT_APPLIED) || note.is(notes::HARDWARE_LABEL);
            pool.request.notes.retain(|note| !is_applied(note));
            if !std::mem::take(&mut pool.request.need.min_values).is_empty() {
                let why = "each node has one type, and Karpenter may pack less tightly";
                pool.unhonoured.push(not_honoured("minValues", why));
            }
            if let Some(name) = pool.class_name.clone() {
                let classes = if pool.is_auto_mode() {
                    &objects.auto_mode_classes
                } else {
                    ec2_classes
                };
                match classes.get(&name) {
                    Some(class) => pool.set_up_by(class),
                    None => missing_classes.push(name),
                }
            }
            // The catalog may know these zones by the names of another account.
            for rule in &mut pool.request.need.common.zones {
                for name in &mut rule.names {
                    *name = self.zone_ids.get(name).unwrap_or(name).clone();
                }
            }
            match self.pools.iter_mut().find(|known| known.name == pool.name) {
                Some(known) if known.manifest["spec"] == pool.manifest["spec"] => {}
                Some(known) => {
                    different.extend(pool.request.subject.as_ref().map(Subject::to_string));
                    *known = pool;
                }
                None => self.pools.push(pool),
            }
        }
        let words = "given in several versions, of which only the last counts";
        self.notes
            .extend(on_all(notes::GIVEN_DIFFERENTLY, words, different));
        let words = "these node classes are not in the input, so their images, subnets and kubelet settings are not applied";
        self.notes
            .extend(on_all(notes::MISSING_NODE_CLASS, words, missing_classes));
    }
}

impl Pods {
    /// Pods that the input does not have.
    pub fn made_up(name: &str, count: u32, millicores: i64, scheduling: Scheduling) -> Self {
        let requests = Amounts::from(vec![(Resource::Cpu, millicores)]);
        Self {
            subject: Subject {
                kind: "Pod".into(),
                name: Some(name.into()),
                namespace: None,
                sized_by: None,
            },
            count,
            requests: requests.clone(),
            stated: requests.clone(),
            scored: requests,
            is_added: true,
            full_pools: BTreeSet::new(),
            identity: Neighbour::default(),
            scheduling,
            request: Request::default(),
        }
    }

    /// One of EKS's own pods, in `kube-system`.
    fn of_eks(kind: &str, name: &str, millicores: i64, memory_bytes: i64) -> Result<Self> {
        let mut pods = Self::made_up(name, 1, millicores, Scheduling::of_eks_pod()?);
        pods.subject.kind = kind.into();
        pods.subject.namespace = Some("kube-system".into());
        pods.identity.namespace = "kube-system".into();
        let memory = Amounts::from(vec![(Resource::Memory, memory_bytes)]);
        pods.requests.fill_from(&memory);
        pods.stated.fill_from(&memory);
        if memory_bytes > 0 {
            pods.scored.fill_from(&memory);
        }
        pods.scored.fill_from(&Vec::from(SCORING_DEFAULTS).into());
        Ok(pods)
    }

    fn of(set: &PodSet, objects: &Objects) -> Self {
        let spec = &set.pod.spec;
        let mut scheduling = spec.scheduling.clone();
        let mut defaults = objects
            .limit_ranges
            .defaults_for(&set.subject, spec.is_admitted);
        let stated = stated_requests(&spec.resources, &defaults, &mut scheduling);

        defaults.fill_from(&Vec::from(SCORING_DEFAULTS).into());
        let scored = SCORING_DEFAULTS.map(|(resource, _)| {
            let amount = spec.resources.as_scheduled(&resource, &defaults);
            (resource, amount)
        });
        let scored = Amounts::from(Vec::from(scored));
        let mut requests = stated.clone();
        // EKS's DaemonSets count the same whether or not the input lists them.
        if !EKS_DAEMONS
            .iter()
            .any(|(name, _)| set.subject.name.as_deref() == Some(name))
        {
            requests.fill_from(&scored);
        }
        Self {
            subject: set.subject.clone(),
            count: set.count.at_least(),
            requests,
            stated,
            scored,
            is_added: false,
            full_pools: BTreeSet::new(),
            identity: Neighbour {
                namespace: namespace_or_default(set.subject.namespace.as_deref()).into(),
                namespace_labels: Labels::new(),
                labels: set.pod.labels.clone(),
                revision: 0,
            },
            scheduling,
            request: request_for(&set.subject, spec, Rules::Kubernetes, &objects.limit_ranges),
        }
    }
}

/// What one pod requests of the resources that a plan counts. The others go into `scheduling` as
/// not honoured, as do the tolerations that EKS adds.
fn stated_requests(pod: &PodResources, defaults: &Amounts, scheduling: &mut Scheduling) -> Amounts {
    let mut requests = Vec::new();
    let mut memory = None;
    for resource in pod.resources(defaults) {
        let (name, amount) = (resource.name(), pod.as_scheduled(resource, defaults));
        // EKS runs the ExtendedResourceToleration admission plugin.
        if name.contains('/') {
            scheduling
                .tolerations
                .push(Toleration::of(name, "NoSchedule"));
        }
        match (resource, Device::named(name)) {
            (Resource::Cpu, _) => requests.push((Resource::Cpu, amount)),
            (Resource::Memory, _) => memory = Some(amount.saturating_add(memory.unwrap_or(0))),
            _ if amount == 0 => {}
            (_, Err(NoDevice::HugePages)) => {
                memory = Some(amount.saturating_add(memory.unwrap_or(0)));
                let why = "it counts as memory, and nodes must be set up for it";
                scheduling.unhonoured.push(not_honoured(name, why));
            }
            (_, Err(NoDevice::Unknown)) => {
                let why = "the catalog does not know which types have it";
                scheduling.unhonoured.push(not_honoured(name, why));
            }
            _ => requests.push((resource.clone(), amount)),
        }
    }
    requests.extend(memory.map(|bytes| (Resource::Memory, bytes)));
    requests.into()
}
