//! What the input holds, once each part has met those that bear on it.

use std::collections::{BTreeMap, HashMap};

use super::node_class::NodeClass;
use super::note::{ClusterNote, Unhonoured};
use super::pod_selector::{Labels, Neighbour};
use super::pool::NodePool;
use super::scheduling::{Host, Scheduling};
use crate::input::Fleet;
use crate::input::kubernetes::{DEFAULT_NAMESPACE, Device, LimitRanges, PodCount, PodSet};
use crate::model::{Amounts, Resource};
use crate::request::{DocumentNote, Omission, Request, Subject};

/// Kubernetes gives every namespace its own name under this key.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

#[derive(Default)]
pub struct Cluster {
    pub workloads: Vec<Pods>,
    /// Each has one pod on every node that it matches.
    pub daemons: Vec<Pods>,
    pub pools: Vec<NodePool>,
    /// The nodes that it has today, if the input lists any.
    pub nodes: Option<Fleet>,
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
    /// For a machine that holds one pod, as `select` would ask.
    pub request: Request,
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
}

impl Cluster {
    pub(super) fn add_sets(&mut self, sets: Vec<PodSet<Scheduling>>, limit_ranges: &LimitRanges) {
        let (mut on_fargate, mut static_pods) = (Vec::new(), Vec::new());
        for mut set in sets {
            let (requests, unhonoured) = requests(&set, limit_ranges);
            let Some(subject) = set.request.subject.clone() else {
                continue;
            };
            set.sizing.apply(&mut set.request, limit_ranges);
            for note in set.request.notes.drain(..).filter(bears_on_a_plan) {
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
                request: set.request,
            });
        }
        if !on_fargate.is_empty() {
            self.notes.push(ClusterNote::OnFargate(on_fargate));
        }
        if !static_pods.is_empty() {
            self.notes.push(ClusterNote::StaticPods(static_pods));
        }
    }

    pub(super) fn label_namespaces(&mut self, namespaces: &BTreeMap<String, Labels>) {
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

    pub(super) fn add_pool(
        &mut self,
        mut pool: NodePool,
        classes: &HashMap<(String, bool), NodeClass>,
    ) {
        if let Some(class) = pool.class_name.clone() {
            match classes.get(&(class.clone(), pool.is_auto_mode())) {
                Some(class) => pool.set_up_by(class),
                None => self.notes.push(ClusterNote::MissingNodeClass(class)),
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
