//! The pods that need a machine of their own: those whose node or cell is not on the bill.

use std::collections::HashSet;

use super::contents::{FleetNote, PodGroup};
use crate::input::kubernetes::{Census, DEFAULT_NAMESPACE, LivePod, PodCount, PodSet};
use crate::input::walk::Object;
use crate::request::{DocumentNote, Omission, Unpriced};

/// The machines in the input that pods can be found on.
#[derive(Default)]
pub struct Hosts {
    nodes: HashSet<String>,
    /// The namespace and name of each cell's pod.
    cell_pods: HashSet<(String, String)>,
}

impl Hosts {
    pub fn add(&mut self, object: &Object) {
        let value = object.node.value;
        let text = |key: &str| value["status"][key].as_str().map(String::from);
        match object.kind() {
            // KIP's own node is no machine: each of its pods has a cell.
            "Node" if value["metadata"]["labels"]["type"] == "virtual-kubelet" => {}
            "Node" => self.nodes.extend(object.subject.name.clone()),
            "Cell" => {
                let namespace = text("podNamespace").unwrap_or_else(|| DEFAULT_NAMESPACE.into());
                let pod = text("podName").map(|name| (namespace, name));
                self.cell_pods.extend(pod);
            }
            _ => {}
        }
    }

    fn runs(&self, namespace: &str, pod: &LivePod) -> bool {
        let is_on_node = |node: &String| self.nodes.contains(node);
        let has_cell = |name: &String| self.cell_pods.contains(&(namespace.into(), name.clone()));
        pod.node.as_ref().is_some_and(is_on_node) || pod.name.as_ref().is_some_and(has_cell)
    }

    fn count_running<T>(&self, set: &PodSet<T>) -> usize {
        let subject = set.request.subject.as_ref();
        let namespace = subject.and_then(|subject| subject.namespace.as_deref());
        let namespace = namespace.unwrap_or(DEFAULT_NAMESPACE);
        let pods = set.live_pods.iter();
        pods.filter(|pod| self.runs(namespace, pod)).count()
    }
}

/// What a bill reads from a pod besides its request.
pub struct PodFacts {
    pub tag: Option<String>,
    pub is_on_fargate: bool,
}

fn why_unpriced(set: &PodSet<PodFacts>) -> Option<Unpriced> {
    if set.extra.is_on_fargate {
        return Some(Unpriced::Fargate);
    }
    set.request.notes.iter().find_map(|note| match note {
        DocumentNote::NotApplied {
            why: Omission::DedicatedHost,
            ..
        } => Some(Unpriced::DedicatedHost),
        _ => None,
    })
}

pub fn without_host(
    census: Census<PodFacts>,
    hosts: &Hosts,
    notes: &mut Vec<FleetNote>,
) -> Vec<PodGroup> {
    notes.extend(census.notes.into_iter().map(FleetNote::Population));
    let (mut groups, mut daemon_sets, mut hosted) = (Vec::new(), Vec::new(), 0);
    for mut set in census.sets {
        let count = match set.count {
            PodCount::Exactly(count) | PodCount::PerNode { today: Some(count) } => count,
            PodCount::PerNode { today: None } => {
                daemon_sets.extend(set.request.subject.iter().map(ToString::to_string));
                1
            }
        };
        let running = hosts.count_running(&set);
        hosted += running;
        let count = u64::from(count).saturating_sub(running as u64);
        if count > 0 {
            let unpriced = why_unpriced(&set);
            set.sizing.apply(&mut set.request, &census.limit_ranges);
            groups.push(PodGroup {
                unpriced,
                request: set.request,
                count,
                tag: set.extra.tag,
            });
        }
    }
    notes.extend((!daemon_sets.is_empty()).then_some(FleetNote::OnePodEach(daemon_sets)));
    notes.extend((hosted > 0).then_some(FleetNote::PodsOnListedMachines(hosted)));
    groups
}
