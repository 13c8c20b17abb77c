//! What `plan` asks of the inventory: the pods as the scheduler sees them, and the pools.

use std::collections::BTreeMap;

use super::accounts::{FileAccount, summary};
use super::inventory::Inventory;
pub use super::kubernetes::{
    DEFAULT_VOLUME_GIB, Disk, Kubelet, Labels, NodePool, POOL_LABEL, Scheduling, SpreadRule, Taint,
    Topology, Unhonoured,
};
use super::kubernetes::{
    Device, Host, Neighbour, NoDevice, Objects, PodCount, PodSet, count_pods, namespace_or_default,
    request_for,
};
use super::machines::{Instances, Machines, Stage, count_once};
use super::notes::{self, on_all};
use crate::error::{Result, bail};
use crate::limits::PLANNED_PODS;
use crate::model::note::Note;
use crate::model::{Amounts, Resource};
use crate::request::{Request, Rules, Subject};

const IRRELEVANT: [&str; 2] = ["Cell", "ClusterConfig"];

/// Kubernetes gives every namespace its own name under this key.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default)]
pub struct Cluster {
    pub workloads: Vec<Pods>,
    /// Each has one pod on every node that it matches.
    pub daemons: Vec<Pods>,
    pub pools: Vec<NodePool>,
    /// The nodes that it has today, if the input lists any.
    pub nodes: Option<Vec<Machines>>,
    pub notes: Vec<Note>,
}

/// Like pods of one owner.
#[derive(Clone, Debug)]
pub struct Pods {
    pub subject: Subject,
    pub count: u32,
    /// Of one pod. Huge pages count as memory.
    pub requests: Amounts,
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
        let mut cluster = Cluster {
            nodes: todays_nodes(objects)?,
            notes: [self.accounts.notes(&IRRELEVANT, has_unused), census.notes].concat(),
            ..Cluster::default()
        };
        cluster.add_pods(&census.sets, objects);
        cluster.label_namespaces(&objects.namespaces);
        cluster.add_pools(objects);
        let counts = cluster.workloads.iter().map(|pods| u64::from(pods.count));
        if counts.sum::<u64>() > PLANNED_PODS {
            bail!("the input has more pods than the limit of {PLANNED_PODS}; check its replicas");
        }
        Ok(cluster)
    }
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
    fn add_pods(&mut self, sets: &[PodSet], objects: &Objects) {
        for set in sets
            .iter()
            .filter(|set| set.pod.spec.scheduling.host == Host::AnyNode)
        {
            let mut pods = Pods::of(set, objects);
            let mut of_pod = std::mem::take(&mut pods.request.notes);
            of_pod.retain(|note| note.is(notes::TINY_MEMORY));
            for mut note in of_pod.into_iter().chain(set.workload.repeated_keys.clone()) {
                note.message = format!("{}: {note}", set.subject);
                self.notes.push(note);
            }
            match set.count {
                PodCount::Exactly(_) => self.workloads.push(pods),
                PodCount::PerNode { .. } => self.add_daemon(Pods { count: 1, ..pods }),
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
            Some(known) => known.requests = known.requests.max(&pods.requests),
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
                pods.scheduling
                    .unhonoured
                    .push(Unhonoured::NamespaceSelector);
            }
        }
    }

    /// Of two pools with one name the last counts, as it would with `kubectl apply`.
    fn add_pools(&mut self, objects: &Objects) {
        let (mut different, mut missing_classes) = (Vec::new(), Vec::new());
        for (_, pool) in &objects.pools {
            let mut pool = pool.clone();
            // A plan applies the pool's taints, labels, limits and class, which a set of types cannot.
            let is_applied =
                |note: &Note| note.is(notes::FIELD_NOT_APPLIED) || note.is(notes::HARDWARE_LABEL);
            pool.request.notes.retain(|note| !is_applied(note));
            if !std::mem::take(&mut pool.request.need.min_values).is_empty() {
                pool.unhonoured.push(Unhonoured::MinValues);
            }
            if let Some(name) = pool.class_name.clone() {
                match objects
                    .node_classes
                    .get(&(name.clone(), pool.is_auto_mode()))
                {
                    Some(class) => pool.set_up_by(class),
                    None => missing_classes.push(name),
                }
            }
            match self.pools.iter_mut().find(|known| known.name == pool.name) {
                Some(known) if known.spec == pool.spec => {}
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
        let words =
            "these node classes are not in the input, so their kubelet settings are not applied";
        self.notes
            .extend(on_all(notes::MISSING_NODE_CLASS, words, missing_classes));
    }
}

impl Pods {
    /// Pods that the input does not have.
    pub fn made_up(name: &str, count: u32, millicores: i64, scheduling: Scheduling) -> Self {
        Self {
            subject: Subject {
                kind: "Pod".into(),
                name: Some(name.into()),
                namespace: None,
                sized_by: None,
            },
            count,
            requests: vec![(Resource::Cpu, millicores)].into(),
            identity: Neighbour::default(),
            scheduling,
            request: Request::default(),
        }
    }

    fn of(set: &PodSet, objects: &Objects) -> Self {
        let spec = &set.pod.spec;
        let mut scheduling = spec.scheduling.clone();
        let defaults = objects
            .limit_ranges
            .defaults_for(&set.subject, spec.is_admitted);
        let mut requests = Vec::new();
        let mut memory = 0_i64;
        for resource in spec.resources.resources(&defaults) {
            let amount = spec.resources.as_scheduled(resource, &defaults);
            match (resource, Device::named(resource.name())) {
                _ if amount == 0 => {}
                (Resource::Memory, _) => memory = memory.saturating_add(amount),
                (Resource::Named(name), Err(NoDevice::HugePages)) => {
                    memory = memory.saturating_add(amount);
                    scheduling
                        .unhonoured
                        .push(Unhonoured::HugePages(name.clone()));
                }
                (Resource::Named(name), Err(NoDevice::Unknown)) => scheduling
                    .unhonoured
                    .push(Unhonoured::UnknownResource(name.clone())),
                _ => requests.push((resource.clone(), amount)),
            }
        }
        requests.push((Resource::Memory, memory));
        Self {
            subject: set.subject.clone(),
            count: set.count.at_least(),
            requests: requests.into(),
            identity: Neighbour {
                namespace: namespace_or_default(set.subject.namespace.as_deref()).into(),
                namespace_labels: Labels::new(),
                labels: set.pod.labels.clone(),
            },
            scheduling,
            request: request_for(&set.subject, spec, Rules::Kubernetes, &objects.limit_ranges),
        }
    }
}
