//! The Kubernetes objects of an input, by kind. A new kind gets a field here, and a line in `add`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::autoscaler::Autoscaler;
use super::by_name::ByName;
use super::id::Id;
use super::label_selector::{Labels, read_labels};
use super::node::{Cell, Node};
use super::node_class::NodeClass;
use super::node_pool::NodePool;
use super::operators::{CustomResource, launches_machines};
use super::pod::Pod;
use super::resources::LimitRanges;
use super::storage::Storage;
use super::vpc_cni::VpcCni;
use super::workload::{TEMPLATES, Workload};
use crate::error::Result;
use crate::input::document::{Object, Source, digest};
use crate::input::machines::Instance;

/// Controllers set these labels to tell their pods or revisions apart.
const SERIAL_LABELS: &[&str] = &[
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-completion-index",
    "controller-revision-hash",
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
];

/// The kinds that run pods or launch nodes, or decide how many. A typo in one of them loses cost.
pub fn known_kinds() -> impl Iterator<Item = &'static str> {
    let workloads = TEMPLATES.iter().map(|(kind, _)| *kind);
    let running = workloads.filter(|kind| *kind != "PodTemplate");
    running.chain([
        "ClusterConfig",
        "NodePool",
        "HorizontalPodAutoscaler",
        "ScaledObject",
    ])
}

/// Each list is in the order of the input, and holds an object as often as the input does.
#[derive(Default)]
pub struct Objects {
    pub workloads: Vec<Workload>,
    pub autoscalers: Vec<Autoscaler>,
    pub custom_resources: Vec<CustomResource>,
    /// The name of each object that launches machines which are not priced, and its spec's digest.
    pub machine_makers: Vec<(String, u64)>,
    pub limit_ranges: LimitRanges,
    /// The labels of each namespace.
    pub namespaces: BTreeMap<String, Labels>,
    pub nodes: Vec<Node>,
    pub cells: Vec<Cell>,
    pub pools: Vec<(Source, NodePool)>,
    pub ec2_node_classes: ByName<Arc<NodeClass>>,
    pub auto_mode_classes: ByName<Arc<NodeClass>>,
    pub storage: Storage,
    /// `None` if the input lacks `aws-node`.
    pub vpc_cni: Option<VpcCni>,
    /// The different pods that have one owner and the same labels.
    distinct_pods: HashMap<(Id, Labels), Vec<Arc<Pod>>>,
}

impl Objects {
    /// Returns whether the object is of a kind that is read.
    pub fn add(&mut self, object: &Object) -> Result<bool> {
        if launches_machines(object) {
            let spec = digest(&object.node.value["spec"]);
            self.machine_makers.push((object.subject.to_string(), spec));
        }
        let kind = object.kind();
        let name = || object.subject.name.clone().unwrap_or_default();
        if let Some(mut workload) = Workload::read(object)? {
            if let Some(cni) = VpcCni::read(&workload, &object.node)? {
                self.vpc_cni = Some(cni.or_fewer(self.vpc_cni.unwrap_or(cni)));
            }
            self.share_pod(&mut workload);
            self.workloads.push(workload);
        } else if let Some(autoscaler) = Autoscaler::read(object)? {
            self.autoscalers.push(autoscaler);
        } else if kind == "LimitRange" && object.is_in(&[]) {
            self.limit_ranges.add(object)?;
        } else if kind == "Namespace" && object.is_in(&[]) {
            let labels = read_labels(&object.node.get("metadata")?.get("labels")?)?;
            self.namespaces.insert(name(), labels);
        } else if kind == "Node" && object.is_in(&[]) {
            self.nodes.push(Node::read(object)?);
        } else if kind == "Cell" && object.is_in(&["kip.elotl.co"]) {
            self.cells.push(Cell::read(object)?);
        } else if kind == "NodePool" && object.is_in(&["karpenter.sh"]) {
            self.pools
                .push((object.source.clone(), NodePool::read(object)?));
        } else if kind == "EC2NodeClass" {
            let class = Arc::new(NodeClass::read(object)?);
            self.ec2_node_classes.insert(name(), object, class);
        } else if kind == "NodeClass" && object.is_in(&["eks.amazonaws.com"]) {
            let class = Arc::new(NodeClass::read(object)?);
            self.auto_mode_classes.insert(name(), object, class);
        } else if let Some(resource) = CustomResource::read(object) {
            self.custom_resources.push(resource);
        } else {
            return self.storage.add(object);
        }
        Ok(true)
    }

    /// The node classes, volumes, claims and storage classes that are given in several versions.
    pub fn differing_versions(&self) -> Vec<String> {
        let lists = [
            &self.ec2_node_classes.differing[..],
            &self.auto_mode_classes.differing,
            &self.storage.volumes.differing,
            &self.storage.claims.differing,
            &self.storage.classes.differing,
        ];
        lists.concat()
    }

    /// Whether any object runs pods, or says how many run.
    pub fn has_workloads(&self) -> bool {
        !(self.workloads.is_empty()
            && self.autoscalers.is_empty()
            && self.custom_resources.is_empty())
    }

    /// The nodes and cells. KIP's own node is no machine, and is left out where a cell names it.
    pub fn machines(&self) -> impl Iterator<Item = &Instance> {
        let of_kip: HashSet<_> = self.cells.iter().flat_map(|cell| &cell.node).collect();
        let is_real = move |node: &&Node| !node.name.as_ref().is_some_and(|it| of_kip.contains(it));
        let nodes = self.nodes.iter().filter(is_real).map(|node| &node.machine);
        nodes.chain(self.cells.iter().map(|cell| &cell.machine))
    }

    /// Points a pod at an equal one of the same owner, if there is one.
    fn share_pod(&mut self, workload: &mut Workload) {
        let Some(owner) = workload.owner.clone().filter(|_| workload.is_pod()) else {
            return;
        };
        let mut labels = workload.pod.labels.clone();
        labels.retain(|key, _| !SERIAL_LABELS.contains(&key.as_str()));
        let known = self.distinct_pods.entry((owner, labels)).or_default();
        match known.iter().find(|pod| pod.spec == workload.pod.spec) {
            Some(equal) => workload.pod = equal.clone(),
            None => known.push(workload.pod.clone()),
        }
    }
}
