//! From the files of one run to a cluster.

use std::collections::{BTreeMap, HashMap};

use super::node_class::NodeClass;
use super::note::{ClusterNote, Unhonoured};
use super::pod_selector::{Labels, Neighbour, read_labels};
use super::pool::NodePool;
use super::scheduling::{Host, Scheduling};
use crate::dialect::bystanders::Bystanders;
use crate::dialect::cursor::Node;
use crate::dialect::walk::{self, Document, Object};
use crate::dialect::workloads::{
    self, DEFAULT_NAMESPACE, Device, LimitRanges, PodCount, PodSet, Population,
};
use crate::error::{At, Result, bail};
use crate::input::Text;
use crate::limits::PLANNED_PODS;
use crate::model::{Amounts, Resource};
use crate::request::{DocumentNote, Omission, PassedOver, Rules, Subject};

/// Kubernetes gives every namespace its own name under this key.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default)]
pub struct Cluster {
    pub workloads: Vec<Pods>,
    /// Each has one pod on every node that it matches.
    pub daemons: Vec<Pods>,
    pub pools: Vec<NodePool>,
    pub notes: Vec<ClusterNote>,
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
        }
    }
}

pub struct ClusterReader {
    population: Population<Scheduling>,
    pools: Vec<NodePool>,
    /// By name, and whether it is Auto Mode's.
    classes: HashMap<(String, bool), NodeClass>,
    namespaces: BTreeMap<String, Labels>,
    bystanders: Bystanders,
    notes: Vec<ClusterNote>,
}

impl Default for ClusterReader {
    fn default() -> Self {
        Self {
            population: Population::new(Rules::Kubernetes),
            pools: Vec::new(),
            classes: HashMap::new(),
            namespaces: BTreeMap::new(),
            bystanders: Bystanders::default(),
            notes: Vec::new(),
        }
    }
}

impl walk::Reader for ClusterReader {
    fn object(&mut self, object: Object) -> Result<()> {
        if self.population.add(&object, Scheduling::read)? {
            return Ok(());
        }
        let (node, subject) = (&object.node, &object.subject);
        let name = subject.name.clone().unwrap_or_default();
        let is_auto_mode = object.kind() == "NodeClass" && object.is_in(&["eks.amazonaws.com"]);
        match object.kind() {
            "NodePool" if object.is_in(&["karpenter.sh"]) => {
                self.add_pool(NodePool::read(&object).at(subject)?)
            }
            kind if kind == "EC2NodeClass" || is_auto_mode => {
                let class = NodeClass::read(node, is_auto_mode).at(subject)?;
                self.classes.insert((name, is_auto_mode), class);
            }
            "Namespace" => {
                let labels = read_labels(&node.get("metadata")?.get("labels")?).at(subject)?;
                self.namespaces.insert(name, labels);
            }
            _ => self.bystanders.add(object),
        }
        Ok(())
    }

    fn document(&mut self, Document { tree, place }: Document) -> Result<()> {
        let (number, outline) = (place.number, Node::of(&tree).outline());
        let document = PassedOver::Document { number, outline };
        self.notes.push(ClusterNote::PassedOver(document));
        Ok(())
    }
}

impl ClusterReader {
    pub fn read(&mut self, text: &str) -> Result<()> {
        walk::walk(text, self)
    }

    pub fn read_stream(&mut self, text: Text) -> Result<()> {
        walk::walk_stream(text, self)
    }

    /// Of two pools with one name the last counts, as it would with `kubectl apply`.
    fn add_pool(&mut self, pool: NodePool) {
        match self.pools.iter_mut().find(|known| known.name == pool.name) {
            Some(known) => {
                let repeated = pool.name.clone().map(ClusterNote::RepeatedPool);
                self.notes.extend(repeated);
                *known = pool;
            }
            None => self.pools.push(pool),
        }
    }

    pub fn finish(self) -> Result<Cluster> {
        let census = self.population.finish();
        let known_kinds: Vec<_> = workloads::kinds().chain(["NodePool"]).collect();
        let passed_over = self.bystanders.passed_over(&known_kinds);
        let mut cluster = Cluster {
            notes: self.notes,
            ..Cluster::default()
        };
        cluster
            .notes
            .extend(passed_over.map(ClusterNote::PassedOver));
        if census.sets.is_empty() && census.notes.is_empty() {
            return Err(nothing_to_plan(&cluster.notes));
        }
        let counted = census.notes.into_iter().map(ClusterNote::Population);
        cluster.notes.extend(counted);
        cluster.add_sets(census.sets, &census.limit_ranges);
        cluster.label_namespaces(&self.namespaces);
        for pool in self.pools {
            cluster.add_pool(pool, &self.classes);
        }
        let counts = cluster.workloads.iter().map(|pods| u64::from(pods.count));
        if counts.sum::<u64>() > PLANNED_PODS {
            bail!("the input has more pods than the limit of {PLANNED_PODS}; check its replicas");
        }
        Ok(cluster)
    }
}

fn nothing_to_plan(notes: &[ClusterNote]) -> crate::error::Error {
    let parts = notes.iter().filter_map(|note| match note {
        ClusterNote::PassedOver(part) => Some(crate::dialect::file::summary(part)),
        _ => None,
    });
    let seen = match crate::model::words::some_of(parts) {
        parts if parts.is_empty() => "the input has no workloads".into(),
        parts => format!("the input has no workloads, only {parts}"),
    };
    crate::error::invalid!(
        "nothing to plan: {seen}; give manifests, or what `kubectl get pods -A -o json` prints"
    )
}

impl Cluster {
    fn add_sets(&mut self, sets: Vec<PodSet<Scheduling>>, limit_ranges: &LimitRanges) {
        let (mut on_fargate, mut static_pods) = (Vec::new(), Vec::new());
        for mut set in sets {
            let (requests, unhonoured) = requests(&set, limit_ranges);
            let Some(subject) = set.request.subject else {
                continue;
            };
            for note in set.request.notes.into_iter().filter(bears_on_a_plan) {
                let subject = subject.to_string();
                self.notes.push(ClusterNote::Document { subject, note });
            }
            set.extra.unhonoured.extend(unhonoured);
            let (list, count) = match (set.extra.host, set.count) {
                (Host::Fargate, _) => {
                    on_fargate.push(subject.to_string());
                    continue;
                }
                (Host::OwnNode, _) => {
                    static_pods.push(subject.to_string());
                    continue;
                }
                (Host::AnyNode, PodCount::Exactly(count)) => (&mut self.workloads, count),
                (Host::AnyNode, PodCount::PerNode { .. }) => (&mut self.daemons, 1),
            };
            let namespace = subject.namespace.clone().filter(|name| !name.is_empty());
            list.push(Pods {
                subject,
                count,
                requests,
                identity: Neighbour {
                    namespace: namespace.unwrap_or(DEFAULT_NAMESPACE.into()),
                    namespace_labels: Labels::new(),
                    labels: std::mem::take(&mut set.extra.labels),
                },
                scheduling: set.extra,
            });
        }
        if !on_fargate.is_empty() {
            self.notes.push(ClusterNote::OnFargate(on_fargate));
        }
        if !static_pods.is_empty() {
            self.notes.push(ClusterNote::StaticPods(static_pods));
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
                let unhonoured = &mut pods.scheduling.unhonoured;
                unhonoured.push(Unhonoured::NamespaceSelector);
            }
        }
    }

    fn add_pool(&mut self, mut pool: NodePool, classes: &HashMap<(String, bool), NodeClass>) {
        if let Some(class) = pool.class_name.clone() {
            match classes.get(&(class.clone(), pool.is_auto_mode())) {
                Some(class) => pool.set_up_by(class),
                None => self.notes.push(ClusterNote::MissingNodeClass {
                    pool: pool.name.clone().unwrap_or_default(),
                    class,
                }),
            }
        }
        self.pools.push(pool);
    }
}

fn bears_on_a_plan(note: &DocumentNote) -> bool {
    matches!(
        note,
        DocumentNote::RepeatedKey { .. } | DocumentNote::TinyMemory { .. }
    )
}

/// What the scheduler sets aside for one pod, and which of it no type is known to have.
fn requests(set: &PodSet<Scheduling>, limit_ranges: &LimitRanges) -> (Amounts, Vec<Unhonoured>) {
    let none = Amounts::default();
    let defaults = set.sizing.defaults(&set.request, limit_ranges);
    let defaults = defaults.unwrap_or(&none);
    let workload = &set.sizing.workload;
    let (mut amounts, mut unhonoured) = (Vec::new(), Vec::new());
    let mut memory = 0_i64;
    for resource in workload.resources(defaults) {
        let amount = workload.as_scheduled(resource, defaults);
        match (resource, Device::named(resource.name())) {
            _ if amount == 0 => {}
            (Resource::Memory, _) => memory = memory.saturating_add(amount),
            (Resource::Named(name), Err(Omission::HugePages)) => {
                memory = memory.saturating_add(amount);
                unhonoured.push(Unhonoured::HugePages(name.clone()));
            }
            (Resource::Named(name), Err(Omission::UnknownResource)) => {
                unhonoured.push(Unhonoured::UnknownResource(name.clone()))
            }
            _ => amounts.push((resource.clone(), amount)),
        }
    }
    amounts.push((Resource::Memory, memory));
    (amounts.into(), unhonoured)
}
