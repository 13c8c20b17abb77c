//! A pod, or the template of one: all that any command reads of it.

use super::label_selector::{Labels, read_labels};
use super::resources;
use super::scheduling::Scheduling;
use crate::error::Result;
use crate::input::document::Field;
use crate::input::notes::{NotApplied, UNCOUNTED_BY_KIP, not_honoured};
use crate::model::note::Note;
use crate::model::words::{choose, closest, unknown};
use crate::model::{Capacity, PodResources, TypeName};
use crate::request::quantity::{glob, number};

const KIP: &str = "pod.elotl.co/";
pub const INSTANCE_TYPE: &str = "pod.elotl.co/instance-type";
pub const LAUNCH_TYPE: &str = "pod.elotl.co/launch-type";
const KIP_ANNOTATIONS: [&str; 2] = [INSTANCE_TYPE, LAUNCH_TYPE];

const ONLY_CONTAINERS: NotApplied = NotApplied::new(
    UNCOUNTED_BY_KIP,
    "KIP counts containers only; {rules} kubernetes counts this too",
);
const OTHER_ANNOTATION: NotApplied =
    NotApplied::harmless("only KIP's instance-type and launch-type are");
const OUTSIDE_THE_POD: NotApplied =
    NotApplied::shortfall("KIP reads it from the pod, so move it to the pod's template");

/// The fields of a pod's spec that people indent too little.
const OFTEN_MISPLACED: [&str; 4] = ["containers", "initContainers", "nodeSelector", "affinity"];
const OTHER_FIELDS: [&str; 7] = [
    "tolerations",
    "topologySpreadConstraints",
    "nodeName",
    "runtimeClassName",
    "resourceClaims",
    "overhead",
    "resources",
];

#[derive(Clone, Debug)]
pub struct Pod {
    pub labels: Labels,
    pub spec: PodSpec,
}

/// Pods with equal specs need the same of a node.
#[derive(Clone, Debug, PartialEq)]
pub struct PodSpec {
    pub resources: PodResources,
    pub scheduling: Scheduling,
    pub instance_type: Option<TypeChoice>,
    pub launch_type: Option<LaunchType>,
    /// It has one of KIP's annotations, or selects the node of a virtual kubelet.
    pub chooses_kip: bool,
    /// The millicores and MiB that Fargate has given it.
    pub fargate_size: Option<(u64, u64)>,
    /// The pod is in a cluster, which has given it its namespace's defaults.
    pub is_admitted: bool,
    /// On the fields that play no part in choosing a machine for this one pod.
    pub notes: Vec<Note>,
    /// The same, for the fields that only KIP's rules leave out.
    pub kip_notes: Vec<Note>,
}

/// What KIP's `instance-type` annotation holds.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeChoice {
    Name(String),
    Glob(String),
}

/// What KIP's `launch-type` annotation holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaunchType {
    Capacity(Capacity),
    DedicatedHost,
}

impl Pod {
    /// `path` leads from the object to its pod template, and is empty for a Pod.
    pub fn read(object: &Field, path: &[&str]) -> Result<Self> {
        let pod = find_pod(object, path)?;
        let metadata = pod.get("metadata")?;
        let spec = pod.get("spec")?;
        metadata.reject_typos(&["annotations", "labels"])?;
        spec.reject_typos(&[OFTEN_MISPLACED.as_slice(), &OTHER_FIELDS].concat())?;

        let labels = read_labels(&metadata.get("labels")?)?;
        let mut notes = Vec::new();
        let mut scheduling = Scheduling::read(&pod, &labels, &mut notes)?;
        let resources = resources::read(&pod, &mut notes)?;

        let annotations = metadata.get("annotations")?;
        check_annotations(&annotations, &mut notes)?;
        let of_object = object.get("metadata")?.get("annotations")?;
        for key in KIP_ANNOTATIONS {
            if of_object.has(key) && !annotations.has(key) {
                notes.push(OUTSIDE_THE_POD.note(key));
            }
        }
        if KIP_ANNOTATIONS.iter().any(|key| annotations.has(key)) {
            let note = not_honoured("KIP's annotation", "give nodes a nodeSelector instead");
            scheduling.unhonoured.push(note);
        }
        let beyond_containers = ["overhead", "resources"].map(|key| (key, ONLY_CONTAINERS));
        let is_annotated = annotations
            .fields()?
            .iter()
            .any(|(key, _)| key.starts_with(KIP));
        let selects_kip = scheduling.requirements().any(|requirement| {
            let mut values = requirement.choices().into_iter().flatten();
            values.any(|value| value == "virtual-kubelet")
        });
        let spec = PodSpec {
            chooses_kip: is_annotated || selects_kip,
            fargate_size: annotations
                .get("CapacityProvisioned")?
                .as_word()
                .and_then(fargate_size),
            resources,
            scheduling,
            instance_type: type_choice(&annotations.get(INSTANCE_TYPE)?)?,
            launch_type: launch_type(&annotations.get(LAUNCH_TYPE)?)?,
            is_admitted: path.is_empty() && metadata.has("uid"),
            notes,
            kip_notes: spec.not_applied(&beyond_containers)?,
        };
        Ok(Self { labels, spec })
    }
}

fn find_pod<'a>(object: &Field<'a>, path: &[&str]) -> Result<Field<'a>> {
    let mut pod = object.clone();
    for key in path {
        pod.reject_typos(&[key])?;
        reject_misplaced(&pod)?;
        pod = pod.get(key)?;
    }
    pod.reject_typos(&["metadata", "spec"])?;
    reject_misplaced(&pod)?;
    Ok(pod)
}

fn reject_misplaced(outside_spec: &Field) -> Result<()> {
    let Some(key) = OFTEN_MISPLACED.iter().find(|key| outside_spec.has(key)) else {
        return Ok(());
    };
    let misplaced = outside_spec.get(key)?;
    Err(misplaced.error("it belongs in the pod's own spec; check its indentation"))
}

fn check_annotations(annotations: &Field, notes: &mut Vec<Note>) -> Result<()> {
    for (key, _) in annotations.fields()? {
        if KIP_ANNOTATIONS.contains(&key) {
            continue;
        }
        if closest(key, KIP_ANNOTATIONS).is_some() {
            return annotations.blame(Err(unknown("annotation", key, KIP_ANNOTATIONS)));
        }
        if key.starts_with(KIP) {
            notes.push(OTHER_ANNOTATION.note(key));
        }
    }
    Ok(())
}

/// Such as `0.25vCPU 0.5GB`.
fn fargate_size(text: &str) -> Option<(u64, u64)> {
    let (vcpus, gib) = text.strip_suffix("GB")?.split_once("vCPU ")?;
    let [vcpus, gib] = [vcpus, gib].map(|it| number(it).ok());
    Some(((vcpus? * 1000.0) as u64, (gib? * 1024.0) as u64))
}

fn type_choice(annotation: &Field) -> Result<Option<TypeChoice>> {
    if annotation.is_empty() {
        return Ok(None);
    }
    annotation.parse(|text| {
        if text.contains('*') {
            Ok(TypeChoice::Glob(glob(text)?))
        } else {
            Ok(TypeChoice::Name(TypeName::parse(text)?.to_string()))
        }
    })
}

fn launch_type(annotation: &Field) -> Result<Option<LaunchType>> {
    const CHOICES: [(&str, LaunchType); 3] = [
        ("spot", LaunchType::Capacity(Capacity::Spot)),
        ("on-demand", LaunchType::Capacity(Capacity::OnDemand)),
        ("dedicated", LaunchType::DedicatedHost),
    ];
    if annotation.is_empty() {
        return Ok(None);
    }
    annotation.parse(|text| choose("launch type", text, &CHOICES))
}
