//! Where a pod may run: all that the scheduler reads of it, but for its size.

use super::affinity::{HOSTNAME, NeighbourRules, PREFERRED, REQUIRED, whole_number};
use super::label_selector::Labels;
use super::taints::{ABOUT_TAINTS, Toleration};
use crate::error::Result;
use crate::input::document::Field;
use crate::input::labels::{Meaning, Requirement};
use crate::input::notes::{NotApplied, not_honoured};
use crate::model::note::Note;

pub const COMPUTE_TYPE: &str = "eks.amazonaws.com/compute-type";
pub const OS: &str = "kubernetes.io/os";

/// Each term of a node affinity is a search of its own.
const MAX_TERMS: usize = 100;

const ABOUT_OTHER_PODS: NotApplied = NotApplied::harmless("it depends on the pods in the cluster");
const ABOUT_EXISTING_NODES: NotApplied = NotApplied::harmless("it names nodes that exist already");
const ONLY_PREFERRED: NotApplied =
    NotApplied::harmless("a preferred node affinity rules nothing out, and cost decides");
const RUNTIME_CLASS: NotApplied =
    NotApplied::harmless("the runtime class may add selectors and overhead");
const DEVICE_CLAIMS: NotApplied =
    NotApplied::shortfall("the catalog does not know the cluster's devices");

/// A node must meet all the requirements of one of these terms.
pub type NodeTerms = Vec<Vec<Requirement>>;

/// What a pod runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Host {
    #[default]
    AnyNode,
    Fargate,
    /// A static pod, which its node's kubelet makes.
    OwnNode,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scheduling {
    pub host: Host,
    /// What its node must meet.
    pub selector: Vec<Requirement>,
    /// Of its required node affinity. They are empty if it has none.
    pub terms: NodeTerms,
    /// The terms of its preferred node affinity, each with its weight.
    pub preferred: Vec<(u32, Vec<Requirement>)>,
    pub tolerations: Vec<Toleration>,
    pub neighbours: NeighbourRules,
    /// It uses its node's address, and needs none of its own.
    pub is_on_host_network: bool,
    /// Only a plan's pods have these, since other objects decide them.
    pub volumes: PodVolumes,
    /// What it requires, and a plan cannot promise.
    pub unhonoured: Vec<Note>,
}

/// What the volumes of one pod ask of its node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodVolumes {
    pub ebs_attachments: i64,
    /// The node must meet each of these.
    pub affinities: Vec<NodeTerms>,
    /// An EBS volume stands, or will stand, in a zone that the input does not show.
    pub has_unknown_zone: bool,
    /// An EBS volume outlives the pod, so the pod's successor must run in the same zone.
    pub is_lasting: bool,
    pub unhonoured: Vec<Note>,
}

impl Scheduling {
    /// `notes` takes what plays no part in choosing a machine for this one pod.
    pub fn read(pod: &Field, labels: &Labels, notes: &mut Vec<Note>) -> Result<Self> {
        let metadata = pod.get("metadata")?;
        let spec = pod.get("spec")?;
        let is_live = metadata.has("uid") || metadata.has("ownerReferences") || pod.has("status");
        let mut scheduling = Self {
            host: host(pod)?,
            is_on_host_network: spec.get("hostNetwork")?.flag()?,
            ..Self::default()
        };
        scheduling.read_node_selector(&spec, notes)?;
        scheduling.read_node_affinity(&spec.get("affinity")?, is_live, notes)?;
        for toleration in spec.get("tolerations")?.list()? {
            scheduling.tolerations.push(Toleration::read(&toleration)?);
        }
        scheduling.neighbours = NeighbourRules::read(&spec, labels, &mut scheduling.unhonoured)?;
        notes.extend(spec.not_applied(&[
            ("tolerations", ABOUT_TAINTS),
            ("topologySpreadConstraints", ABOUT_OTHER_PODS),
            ("nodeName", ABOUT_EXISTING_NODES),
            ("runtimeClassName", RUNTIME_CLASS),
            ("resourceClaims", DEVICE_CLAIMS),
        ])?);

        // In a live pod, the cluster itself has set the node and the runtime class's overhead.
        let is_set = |key: &str| spec.get(key).map(|field| !field.is_empty());
        if is_set("nodeName")? && !is_live {
            scheduling.unhonoured.push(on_named_node());
        }
        if is_set("runtimeClassName")? && !is_set("overhead")? && !is_live {
            let note = not_honoured(
                "runtimeClassName",
                "the class may add selectors and overhead",
            );
            scheduling.unhonoured.push(note);
        }
        if is_set("resourceClaims")? {
            let why = "the catalog does not know the cluster's devices";
            scheduling
                .unhonoured
                .push(not_honoured("resourceClaims", why));
        }
        Ok(scheduling)
    }

    /// Of a pod that any node will do for.
    pub fn anywhere() -> Self {
        Self {
            tolerations: vec![Toleration::of("", "")],
            ..Self::default()
        }
    }

    /// Those of the node selector, the required node affinity and the volumes.
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        let terms = self
            .terms
            .iter()
            .chain(self.volumes.affinities.iter().flatten());
        self.selector.iter().chain(terms.flatten())
    }

    pub fn names_zones(&self) -> bool {
        self.requirements().any(|it| it.meaning == Meaning::Zone)
    }

    fn read_node_selector(&mut self, spec: &Field, notes: &mut Vec<Note>) -> Result<()> {
        let mut entries = spec.get("nodeSelector")?.fields()?;
        let os = spec.get("os")?.get("name")?;
        if !os.is_absent() {
            entries.push((OS, os));
        }
        for (key, value) in entries {
            let value = value.mark_read();
            let text = value.text()?.unwrap_or_default();
            let requirement = value.blame(Requirement::equal_to(key, text))?;
            if applies_to_new_nodes(&requirement, notes, &mut self.unhonoured) {
                self.selector.push(requirement);
            }
        }
        Ok(())
    }

    fn read_node_affinity(
        &mut self,
        affinity: &Field,
        is_live: bool,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        affinity.allow_only(&["nodeAffinity", "podAffinity", "podAntiAffinity"])?;
        let among_pods = ["podAffinity", "podAntiAffinity"].map(|key| (key, ABOUT_OTHER_PODS));
        notes.extend(affinity.not_applied(&among_pods)?);
        let node_affinity = affinity.get("nodeAffinity")?;
        node_affinity.allow_only(&[REQUIRED, PREFERRED])?;
        notes.extend(node_affinity.not_applied(&[(PREFERRED, ONLY_PREFERRED)])?);
        // A preference rules nothing out, so one that cannot be read is no error.
        let preferred = node_affinity.get(PREFERRED)?.list().unwrap_or_default();
        self.preferred = Vec::from_iter(preferred.iter().flat_map(read_preference));

        let required = node_affinity.get(REQUIRED)?;
        self.terms = read_terms(&required, is_live, notes, &mut self.unhonoured)?;
        if self.terms.is_empty() && !required.is_absent() {
            self.selector.push(Requirement::of_empty_term());
        }
        Ok(())
    }
}

/// The required node affinity of a pod or a volume, without the terms that match no node.
pub fn read_terms(
    required: &Field,
    is_live_pod: bool,
    notes: &mut Vec<Note>,
    unhonoured: &mut Vec<Note>,
) -> Result<NodeTerms> {
    required.allow_only(&["nodeSelectorTerms"])?;
    let list = required.get("nodeSelectorTerms")?;
    let items = list.items()?;
    if items.is_empty() && !required.is_absent() {
        return Err(list.error("it needs at least one term"));
    }
    if items.len() > MAX_TERMS {
        return Err(list.error(format_args!(
            "it has more terms than the limit of {MAX_TERMS}; merge them with In"
        )));
    }
    let mut terms = Vec::new();
    for term in &items {
        term.allow_only(&["matchExpressions", "matchFields"])?;
        notes.extend(term.not_applied(&[("matchFields", ABOUT_EXISTING_NODES)])?);
        let mut requirements = read_expressions(term)?;
        let names_node = !term.get("matchFields")?.is_empty();
        // Kubernetes matches no node with an empty term.
        if requirements.is_empty() && !names_node {
            continue;
        }
        // A DaemonSet's controller sends each pod to its node with such a term.
        let is_by_controller = is_live_pod && requirements.is_empty();
        if names_node && !is_by_controller {
            unhonoured.push(on_named_node());
        }
        requirements.retain(|requirement| applies_to_new_nodes(requirement, notes, unhonoured));
        terms.push(requirements);
    }
    Ok(terms)
}

fn read_expressions(term: &Field) -> Result<Vec<Requirement>> {
    let mut requirements = Vec::new();
    for expression in term.get("matchExpressions")?.list()? {
        expression.allow_only(&["key", "operator", "values"])?;
        requirements.push(Requirement::read(&expression)?);
    }
    Ok(requirements)
}

fn read_preference(entry: &Field) -> Result<(u32, Vec<Requirement>)> {
    let weight = whole_number(&entry.get("weight")?, 0)?.unwrap_or(0);
    Ok((weight, read_expressions(&entry.get("preference")?)?))
}

/// Nobody knows the host name of a new node, so a requirement on it is reported instead.
fn applies_to_new_nodes(
    requirement: &Requirement,
    notes: &mut Vec<Note>,
    unhonoured: &mut Vec<Note>,
) -> bool {
    if requirement.key != HOSTNAME {
        return true;
    }
    notes.push(ABOUT_EXISTING_NODES.note(&requirement.as_written()));
    if requirement.choices().is_some() {
        unhonoured.push(on_named_node());
    }
    false
}

fn on_named_node() -> Note {
    not_honoured(
        "the choice of a node by its name",
        "a plan has only new nodes",
    )
}

fn host(pod: &Field) -> Result<Host> {
    let metadata = pod.get("metadata")?;
    let owners = metadata.get("ownerReferences")?.list()?;
    let is_mirror = metadata
        .get("annotations")?
        .has("kubernetes.io/config.mirror");
    if is_mirror || owners.iter().any(|owner| owner.value["kind"] == "Node") {
        return Ok(Host::OwnNode);
    }
    if runs_on_fargate(pod) {
        return Ok(Host::Fargate);
    }
    Ok(Host::AnyNode)
}

/// A manifest may not show it, since a Fargate profile can select a whole namespace.
fn runs_on_fargate(pod: &Field) -> bool {
    let (metadata, spec) = (&pod.value["metadata"], &pod.value["spec"]);
    let node_name = spec["nodeName"].as_str().unwrap_or_default();
    !metadata["labels"]["eks.amazonaws.com/fargate-profile"].is_null()
        || !metadata["annotations"]["CapacityProvisioned"].is_null()
        || metadata["annotations"][COMPUTE_TYPE] == "fargate"
        || spec["nodeSelector"][COMPUTE_TYPE] == "fargate"
        || spec["schedulerName"] == "fargate-scheduler"
        || node_name.starts_with("fargate-")
}
