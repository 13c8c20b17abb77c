//! An object that has a pod or a pod template, and how many pods it says that it runs.

use std::sync::Arc;

use super::id::{Id, owner};
use super::label_selector::{Labels, read_labels};
use super::pod::Pod;
use super::storage::Mount;
use crate::error::{Result, invalid};
use crate::input::document::{Field, Object, Source, digest};
use crate::model::note::Note;
use crate::model::words::quoted;
use crate::request::Subject;

/// The way from each kind to its pod's `metadata` and `spec`.
pub const TEMPLATES: &[(&str, &[&str])] = &[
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

pub struct Workload {
    pub subject: Subject,
    pub source: Source,
    pub id: Option<Id>,
    pub owner: Option<Id>,
    /// A controller's own labels. A Pod has only those of `pod`.
    pub labels: Labels,
    /// The like pods of one owner share this, so that a large cluster takes little memory.
    pub pod: Arc<Pod>,
    /// These stand apart from `pod`, since like pods each have claims of their own.
    pub mounts: Vec<Mount>,
    pub scale: Scale,
    /// The node that a Pod is bound to.
    pub node_name: Option<String>,
    /// Of a controller's whole spec, to tell a copy from another version.
    pub digest: u64,
    pub repeated_keys: Vec<Note>,
    /// Its template may be newer than the pods that run.
    pub may_replace_pods: bool,
    /// It comes from a cluster, and not from a manifest.
    pub is_live: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// `None` leaves the number to an autoscaler, or else to the default of 1.
    Replicas(Option<u32>),
    /// So many at once, until the work is done.
    Batch(u32),
    /// A DaemonSet's, with the number of its nodes if it comes from a cluster.
    PerNode(Option<u32>),
    Idle(Idle),
}

/// Why a workload runs no pod.
#[derive(Clone, Copy, PartialEq)]
pub enum Idle {
    Finished,
    Suspended,
    Hook,
    OnlyATemplate,
}

impl Workload {
    /// `None` for an object that holds no pod.
    pub fn read(object: &Object) -> Result<Option<Self>> {
        let is_builtin = object.is_in(&["apps", "batch", "extensions"]);
        let template = TEMPLATES.iter().find(|(kind, _)| *kind == object.kind());
        let Some((_, path)) = template.filter(|_| is_builtin) else {
            return Ok(None);
        };
        let spec = object.node.get("spec")?;
        let mut workload = Self {
            subject: object.subject.clone(),
            source: object.source.clone(),
            id: Id::of(object),
            owner: owner(object)?,
            labels: Labels::new(),
            scale: Scale::of(object)?,
            pod: Arc::new(Pod::read(&object.node, path)?),
            mounts: Mount::read_all(&object.node, path)?,
            node_name: None,
            digest: 0,
            repeated_keys: Vec::new(),
            may_replace_pods: may_replace_pods(object),
            is_live: object.node.get("metadata")?.has("uid"),
        };
        if workload.is_pod() {
            workload.node_name = spec.get("nodeName")?.text()?;
        } else {
            workload.labels = read_labels(&object.node.get("metadata")?.get("labels")?)?;
            workload.digest = digest(spec.value);
        }
        workload.repeated_keys = object.node.repeated_keys();
        Ok(Some(workload))
    }

    pub fn is_pod(&self) -> bool {
        self.subject.kind == "Pod"
    }
}

impl Scale {
    fn of(object: &Object) -> Result<Self> {
        let spec = object.node.get("spec")?;
        let status = object.node.get("status")?;
        if is_passing_hook(object)? {
            return Ok(Self::Idle(Idle::Hook));
        }
        Ok(match object.kind() {
            "Pod" => match status.get("phase")?.as_word() {
                Some("Succeeded" | "Failed") => Self::Idle(Idle::Finished),
                _ => Self::Replicas(Some(1)),
            },
            "PodTemplate" => Self::Idle(Idle::OnlyATemplate),
            // A manifest that a tool has written has a status full of zeros.
            "DaemonSet" if !object.node.get("metadata")?.has("uid") => Self::PerNode(None),
            "DaemonSet" => Self::PerNode(pod_count(&status.get("desiredNumberScheduled")?)?),
            "Job" if has_ended(&status)? => Self::Idle(Idle::Finished),
            "Job" => Self::of_job(&spec, pod_count(&status.get("succeeded")?)?.unwrap_or(0))?,
            "CronJob" if spec.get("suspend")?.flag()? => Self::Idle(Idle::Suspended),
            "CronJob" => Self::of_job(&spec.get("jobTemplate")?.get("spec")?, 0)?,
            _ => {
                spec.reject_typos(&["replicas"])?;
                Self::Replicas(pod_count(&spec.get("replicas")?)?)
            }
        })
    }

    fn of_job(spec: &Field, succeeded: u32) -> Result<Self> {
        spec.reject_typos(&["parallelism", "completions", "completionMode", "suspend"])?;
        let parallelism = pod_count(&spec.get("parallelism")?)?.unwrap_or(1);
        if parallelism == 0 || spec.get("suspend")?.flag()? {
            return Ok(Self::Idle(Idle::Suspended));
        }
        let remaining = match pod_count(&spec.get("completions")?)? {
            Some(completions) => completions.saturating_sub(succeeded),
            // Without `completions`, a Job starts no pod after the first that succeeds.
            None if succeeded > 0 => 0,
            None => parallelism,
        };
        if remaining == 0 {
            return Ok(Self::Idle(Idle::Finished));
        }
        Ok(Self::Batch(parallelism.min(remaining)))
    }
}

/// Only the status of a finished rollout shows that every pod was made from the template.
fn may_replace_pods(object: &Object) -> bool {
    let (updated, all) = match object.kind() {
        "Deployment" | "StatefulSet" => ("updatedReplicas", "replicas"),
        "DaemonSet" => ("updatedNumberScheduled", "desiredNumberScheduled"),
        _ => return false,
    };
    let status = &object.node.value["status"];
    let is_current = status["observedGeneration"] == object.node.value["metadata"]["generation"];
    !(is_current && status[updated].as_u64() > Some(0) && status[updated] == status[all])
}

fn has_ended(job_status: &Field) -> Result<bool> {
    for condition in job_status.get("conditions")?.list()? {
        let kind = condition.get("type")?.as_word();
        let is_true = condition.get("status")?.as_word() == Some("True");
        if is_true && matches!(kind, Some("Complete" | "Failed")) {
            return Ok(true);
        }
    }
    Ok(!job_status.get("completionTime")?.is_absent())
}

/// Whether the object is a hook of Helm or Argo CD that is gone or done once a release runs.
/// A Deployment that is a hook of an install stays, unless its policy deletes it.
fn is_passing_hook(object: &Object) -> Result<bool> {
    const OF_A_RELEASE: [&str; 3] = ["-install", "-upgrade", "sync"];
    let annotations = object.node.get("metadata")?.get("annotations")?;
    let words = |key: &str| -> Result<Vec<String>> {
        let mut words = Vec::new();
        for tool in ["helm.sh", "argocd.argoproj.io"] {
            let list = annotations.get(&format!("{tool}/{key}"))?.as_word();
            let listed = list.into_iter().flat_map(|list| list.split(','));
            words.extend(listed.map(|word| word.trim().to_lowercase()));
        }
        Ok(words)
    };
    let events = words("hook")?;
    if events.is_empty() {
        return Ok(false);
    }
    let policies = words("hook-delete-policy")?;
    let is_deleted = policies.iter().any(|it| it.ends_with("succeeded"));
    let is_of_release = |event: &String| OF_A_RELEASE.iter().any(|it| event.ends_with(it));
    let is_installed = events.iter().any(is_of_release);
    let runs_once = matches!(object.kind(), "Pod" | "Job");
    Ok(runs_once || is_deleted || !is_installed)
}

/// Kubernetes holds such numbers in 32 bits with a sign.
pub fn pod_count(field: &Field) -> Result<Option<u32>> {
    field.parse(|text| {
        let number = text.parse::<i32>().ok();
        let number = number.and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| {
            let (text, most) = (quoted(text), i32::MAX);
            invalid!("{text} is not a number of pods; give a whole number from 0 to {most}")
        })
    })
}
