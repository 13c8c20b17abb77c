//! Finding the pod in an object, and KIP's annotations on it.

use super::sizing::{INSTANCE_TYPE, Sizing, TypeChoice};
use super::{placement, resources};
use crate::error::Result;
use crate::input::document::Field;
use crate::input::walk::Object;
use crate::model::words::{choose, closest, unknown};
use crate::model::{Capacity, TypeName};
use crate::request::quantity::glob;
use crate::request::{DocumentNote, Omission, Origin, Request, Rules};

/// The way from each kind to its pod's `metadata` and `spec`.
const TEMPLATES: &[(&str, &[&str])] = &[
    ("Pod", &[]),
    ("PodTemplate", &["template"]),
    ("Deployment", &["spec", "template"]),
    ("StatefulSet", &["spec", "template"]),
    ("DaemonSet", &["spec", "template"]),
    ("ReplicaSet", &["spec", "template"]),
    ("ReplicationController", &["spec", "template"]),
    ("Job", &["spec", "template"]),
    ("CronJob", &["spec", "jobTemplate", "spec", "template"]),
];

const KIP: &str = "pod.elotl.co/";
const LAUNCH_TYPE: &str = "pod.elotl.co/launch-type";
pub const ANNOTATIONS: [&str; 2] = [INSTANCE_TYPE, LAUNCH_TYPE];

const APPLIED: &[&str] = &["containers", "initContainers", "nodeSelector", "affinity"];
const OMITTED: &[(&str, Omission)] = &[
    ("tolerations", Omission::AboutTaints),
    ("topologySpreadConstraints", Omission::AboutOtherPods),
    ("nodeName", Omission::AboutExistingNodes),
    ("runtimeClassName", Omission::RuntimeClass),
    ("resourceClaims", Omission::DeviceClaims),
];
const OMITTED_BY_KIP: &[(&str, Omission)] = &[
    ("overhead", Omission::KipCountsContainers),
    ("resources", Omission::KipCountsContainers),
];

/// Those of [`kinds`] that make pods run. A PodTemplate only describes one.
pub fn running_kinds() -> impl Iterator<Item = &'static str> {
    kinds().filter(|kind| *kind != "PodTemplate")
}

pub fn kinds() -> impl Iterator<Item = &'static str> {
    TEMPLATES.iter().map(|(kind, _)| *kind)
}

/// `None` for an object that holds no pod.
pub fn template_path(object: &Object) -> Option<&'static [&'static str]> {
    let found = TEMPLATES.iter().find(|(known, _)| *known == object.kind());
    let is_builtin = object.is_in(&["apps", "batch", "extensions"]);
    found.map(|(_, path)| *path).filter(|_| is_builtin)
}

/// The request for where the pod may run, and what is needed to give it a size.
pub fn read(object: &Field, path: &[&str], rules: Rules) -> Result<(Request, Sizing)> {
    let pod = find_pod(object, path)?;
    let (metadata, spec) = (pod.get("metadata")?, pod.get("spec")?);
    metadata.reject_slips(&["annotations"])?;
    let omitted = OMITTED.iter().chain(OMITTED_BY_KIP).map(|(key, _)| *key);
    let known: Vec<&str> = APPLIED.iter().copied().chain(omitted).collect();
    spec.reject_slips(&known)?;

    let (mut request, gpu_models) = placement::read(&spec)?;
    spec.report(OMITTED, &mut request.notes)?;
    if rules == Rules::Kip {
        spec.report(OMITTED_BY_KIP, &mut request.notes)?;
    }
    let workload = resources::workload(&spec, &mut request.notes)?;

    let annotations = metadata.get("annotations")?;
    check_annotations(&annotations, &mut request.notes)?;
    let outer = object.get("metadata")?.get("annotations")?;
    for key in ANNOTATIONS {
        if outer.has(key) && !annotations.has(key) {
            request.notes.push(DocumentNote::not_applied(
                key,
                Omission::AnnotationOutsidePod,
            ));
        }
    }
    launch_type(&annotations.get(LAUNCH_TYPE)?, &mut request)?;
    let sizing = Sizing {
        rules,
        workload,
        gpu_models,
        type_choice: annotations
            .get(INSTANCE_TYPE)?
            .parse(type_choice)?
            .flatten(),
        is_admitted: path.is_empty() && metadata.has("uid"),
    };
    Ok((request, sizing))
}

pub fn find_pod<'a>(object: &Field<'a>, path: &[&str]) -> Result<Field<'a>> {
    let mut pod = object.clone();
    for key in path {
        pod.reject_slips(&[key])?;
        reject_misplaced(&pod)?;
        pod = pod.get(key)?;
    }
    pod.reject_slips(&["metadata", "spec"])?;
    reject_misplaced(&pod)?;
    Ok(pod)
}

/// A selector that is indented too little would otherwise go unseen.
fn reject_misplaced(outside_spec: &Field) -> Result<()> {
    let Some(key) = APPLIED.iter().find(|key| outside_spec.has(key)) else {
        return Ok(());
    };
    let misplaced = outside_spec.get(key)?;
    Err(misplaced.error("it belongs in the pod's own spec; check its indentation"))
}

fn check_annotations(annotations: &Field, notes: &mut Vec<DocumentNote>) -> Result<()> {
    for (key, _) in annotations.fields()? {
        if ANNOTATIONS.contains(&key) {
            continue;
        }
        if closest(key, ANNOTATIONS).is_some() {
            return annotations.blame(Err(unknown("annotation", key, ANNOTATIONS)));
        }
        if key.starts_with(KIP) {
            notes.push(DocumentNote::not_applied(key, Omission::OtherKipAnnotation));
        }
    }
    Ok(())
}

fn type_choice(text: &str) -> Result<Option<TypeChoice>> {
    Ok(match text {
        "" => None,
        _ if text.contains('*') => Some(TypeChoice::Glob(glob(text)?)),
        _ => Some(TypeChoice::Name(TypeName::parse(text)?.to_string())),
    })
}

fn launch_type(annotation: &Field, request: &mut Request) -> Result<()> {
    const CHOICES: [(&str, Option<Capacity>); 3] = [
        ("spot", Some(Capacity::Spot)),
        ("on-demand", Some(Capacity::OnDemand)),
        ("dedicated", None),
    ];
    if annotation.is_empty() {
        return Ok(());
    }
    let chosen = annotation.parse(|text| choose("launch type", text, &CHOICES))?;
    match chosen.flatten() {
        Some(capacity) => {
            let origin = Origin::field(LAUNCH_TYPE, capacity.as_str());
            request.need.common.allow(origin, &[capacity]);
        }
        None => {
            let field = format!("{LAUNCH_TYPE} dedicated");
            request
                .notes
                .push(DocumentNote::not_applied(field, Omission::DedicatedHost));
        }
    }
    Ok(())
}
