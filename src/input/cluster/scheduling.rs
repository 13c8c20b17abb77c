//! All that the scheduler reads of a pod, but for its size.

use super::neighbours::{HOSTNAME, NeighbourRules};
use super::note::Unhonoured;
use super::pod_selector::{Labels, read_labels};
use super::taints::Toleration;
use crate::error::Result;
use crate::input::document::Field;
use crate::input::kubernetes::{COMPUTE_TYPE, KIP_ANNOTATIONS, REQUIRED, runs_on_fargate};
use crate::input::labels::{Meaning, Requirement};

/// What a pod runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Host {
    #[default]
    AnyNode,
    Fargate,
    /// A static pod, which its node's kubelet makes.
    OwnNode,
}

#[derive(Clone, Debug, Default)]
pub struct Scheduling {
    pub labels: Labels,
    pub host: Host,
    /// What its node must meet.
    pub selector: Vec<Requirement>,
    /// Where there are any, its node must also meet all of one of these.
    pub terms: Vec<Vec<Requirement>>,
    pub tolerations: Vec<Toleration>,
    pub neighbours: NeighbourRules,
    /// It runs already, and has a claim on a volume.
    pub has_bound_volume: bool,
    pub unhonoured: Vec<Unhonoured>,
}

impl Scheduling {
    /// Of a pod or a template, whose node selector and affinity have been checked for slips.
    pub fn read(pod: &Field) -> Result<Self> {
        let (metadata, spec) = (pod.get("metadata")?, pod.get("spec")?);
        metadata.reject_slips(&["labels"])?;
        let mut scheduling = Self {
            labels: read_labels(&metadata.get("labels")?)?,
            ..Self::default()
        };
        for toleration in spec.get("tolerations")?.list()? {
            scheduling.tolerations.push(Toleration::read(&toleration)?);
        }
        let unhonoured = &mut scheduling.unhonoured;
        scheduling.neighbours = NeighbourRules::read(&spec, &scheduling.labels, unhonoured)?;
        let is_live = metadata.has("uid") || metadata.has("ownerReferences") || pod.has("status");
        scheduling.read_node_selector(&spec)?;
        scheduling.read_node_affinity(&spec, is_live)?;
        scheduling.host = Self::host(pod)?;

        // A live pod's node and its runtime class's overhead are the cluster's own doing.
        let is_set = |key| spec.get(key).map(|field| !field.is_empty());
        let annotations = metadata.get("annotations")?;
        let is_for_kip = KIP_ANNOTATIONS.iter().any(|key| annotations.has(key));
        let lacks_overhead = is_set("runtimeClassName")? && !is_set("overhead")?;
        let omissions = [
            (Unhonoured::NamedNode, is_set("nodeName")? && !is_live),
            (Unhonoured::RuntimeClass, lacks_overhead && !is_live),
            (Unhonoured::DeviceClaims, is_set("resourceClaims")?),
            (Unhonoured::KipAnnotation, is_for_kip),
        ];
        for (what, applies) in omissions {
            scheduling.unhonoured.extend(applies.then_some(what));
        }
        let volumes = spec.get("volumes")?.list()?;
        let has_claim = volumes.iter().any(|it| it.has("persistentVolumeClaim"));
        scheduling.has_bound_volume = is_live && has_claim;
        Ok(scheduling)
    }

    /// Of a pod that any node will do for.
    pub fn anywhere() -> Self {
        Self {
            tolerations: vec![Toleration::of_everything()],
            ..Self::default()
        }
    }

    /// Of EKS's own DaemonSets, which run on every Linux node outside Auto Mode.
    pub fn of_eks_daemon() -> Result<Self> {
        let linux = Requirement::equal_to("kubernetes.io/os", "linux".into())?;
        let mut not_auto = Requirement::equal_to(COMPUTE_TYPE, "auto".into())?;
        not_auto.is_wanted = false;
        Ok(Self {
            selector: vec![linux, not_auto],
            ..Self::anywhere()
        })
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.selector.iter().chain(self.terms.iter().flatten())
    }

    pub fn names_zones(&self) -> bool {
        self.requirements().any(|it| it.meaning == Meaning::Zone)
    }

    fn read_node_selector(&mut self, spec: &Field) -> Result<()> {
        let mut labels = read_labels(&spec.get("nodeSelector")?)?;
        if let Some(os) = spec.get("os")?.get("name")?.text()? {
            labels.entry("kubernetes.io/os".into()).or_insert(os);
        }
        for (key, value) in labels {
            let requirement = self.applicable(Requirement::equal_to(&key, value)?);
            self.selector.extend(requirement);
        }
        Ok(())
    }

    fn read_node_affinity(&mut self, spec: &Field, is_live: bool) -> Result<()> {
        let required = spec.get("affinity")?.get("nodeAffinity")?.get(REQUIRED)?;
        let terms = required.get("nodeSelectorTerms")?.items()?;
        for term in &terms {
            let expressions = term.get("matchExpressions")?.list()?;
            let names_node = !term.get("matchFields")?.is_empty();
            if expressions.is_empty() && !names_node {
                continue;
            }
            // That is how the controller of a DaemonSet sends each pod to its node.
            let is_by_controller = is_live && expressions.is_empty();
            if names_node && !is_by_controller {
                self.unhonoured.push(Unhonoured::NamedNode);
            }
            let mut requirements = Vec::new();
            for expression in expressions {
                requirements.extend(self.applicable(Requirement::read(&expression)?));
            }
            self.terms.push(requirements);
        }
        if self.terms.is_empty() && !terms.is_empty() {
            self.selector.push(Requirement::of_empty_term());
        }
        Ok(())
    }

    /// A new node has a host name, which nobody knows yet.
    fn applicable(&mut self, requirement: Requirement) -> Option<Requirement> {
        if requirement.key != HOSTNAME {
            return Some(requirement);
        }
        let names_node = requirement.choices().map(|_| Unhonoured::NamedNode);
        self.unhonoured.extend(names_node);
        None
    }

    fn host(pod: &Field) -> Result<Host> {
        let metadata = pod.get("metadata")?;
        let annotations = metadata.get("annotations")?;
        let owners = metadata.get("ownerReferences")?.list()?;
        let is_static = annotations.has("kubernetes.io/config.mirror")
            || owners.iter().any(|owner| owner.value["kind"] == "Node");
        Ok(match (is_static, runs_on_fargate(pod)) {
            (true, _) => Host::OwnNode,
            (_, true) => Host::Fargate,
            _ => Host::AnyNode,
        })
    }
}
