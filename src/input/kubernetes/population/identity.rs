//! Which object is which, who owns it, and which pods are alike.

use serde_json::{Value, json};

use crate::error::Result;
use crate::input::document::Field;
use crate::input::kubernetes::pod::ANNOTATIONS;
use crate::input::kubernetes::resources::DEFAULT_NAMESPACE;
use crate::input::walk::Object;

/// What makes an object unique in its cluster.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Id {
    namespace: String,
    pub kind: String,
    pub name: String,
}

impl Id {
    /// `None` where the cluster will make up the name.
    pub fn of(object: &Object) -> Option<Self> {
        let subject = &object.subject;
        let is_named = !object.node.value["metadata"]["name"].is_null();
        let name = subject.name.as_deref().filter(|_| is_named)?;
        Some(Self::beside(object, &subject.kind, name))
    }

    /// Another object of the same namespace.
    pub fn beside(object: &Object, kind: &str, name: &str) -> Self {
        let namespace = object.subject.namespace.as_deref();
        let namespace = namespace.filter(|namespace| !namespace.is_empty());
        Self {
            namespace: namespace.unwrap_or(DEFAULT_NAMESPACE).into(),
            kind: kind.into(),
            name: name.into(),
        }
    }

    /// The Deployment that a ReplicaSet of this name would belong to.
    pub fn likely_deployment(&self) -> Option<Self> {
        let (name, _hash) = self.name.rsplit_once('-')?;
        (self.kind == "ReplicaSet").then(|| Self {
            namespace: self.namespace.clone(),
            kind: "Deployment".into(),
            name: name.into(),
        })
    }
}

/// A ReplicaSet's name is its owner's and the value of this label.
const HASH_LABELS: [(&str, &str); 2] = [
    ("pod-template-hash", "Deployment"),
    ("rollouts-pod-template-hash", "Rollout"),
];

/// The object's controller. That of a ReplicaSet's pod is the Deployment, if the pod shows it.
pub fn owner(object: &Object) -> Result<Option<Id>> {
    let metadata = object.node.get("metadata")?;
    let references = metadata.get("ownerReferences")?.list()?;
    let controls = |reference: &&Field| reference.value["controller"] == true;
    let Some(reference) = references.iter().find(controls).or(references.first()) else {
        return Ok(None);
    };
    let kind = reference.get("kind")?.text()?;
    let Some((kind, name)) = kind.zip(reference.get("name")?.text()?) else {
        return Ok(None);
    };
    if kind == "ReplicaSet" {
        for (label, kind) in HASH_LABELS {
            let hash = metadata.get("labels")?.get(label)?.text()?;
            if let Some(name) = hash.and_then(|hash| name.strip_suffix(&format!("-{hash}"))) {
                return Ok(Some(Id::beside(object, kind, name)));
            }
        }
    }
    // A static pod names its node, which makes no pods.
    Ok((kind != "Node").then(|| Id::beside(object, &kind, &name)))
}

/// Controllers set these to tell their pods or revisions apart.
const SERIAL_LABELS: &[&str] = &[
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-completion-index",
    "controller-revision-hash",
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
];
const OF_SPEC: &[&str] = &[
    "affinity",
    "hostNetwork",
    "nodeSelector",
    "os",
    "overhead",
    "resourceClaims",
    "resources",
    "runtimeClassName",
    "tolerations",
    "topologySpreadConstraints",
];
const OF_CONTAINER: &[&str] = &["ports", "resources", "restartPolicy"];

/// Equal for pods that need the same of a node, and mean the same to their neighbours.
pub fn likeness(pod: &Field) -> String {
    fn parts<'a>(mapping: &'a Value, keys: &[&str]) -> Vec<&'a Value> {
        keys.iter().map(|key| &mapping[key]).collect()
    }
    let (metadata, spec) = (&pod.value["metadata"], &pod.value["spec"]);
    let containers = |key: &str| -> Vec<_> {
        let all = spec[key].as_array().into_iter().flatten();
        all.map(|container| parts(container, OF_CONTAINER))
            .collect()
    };
    let labels = metadata["labels"].as_object().into_iter().flatten();
    let labels = labels.filter(|(key, _)| !SERIAL_LABELS.contains(&key.as_str()));
    let likeness = json!([
        Vec::from_iter(labels),
        parts(&metadata["annotations"], &ANNOTATIONS),
        parts(spec, OF_SPEC),
        containers("containers"),
        containers("initContainers"),
    ]);
    likeness.to_string()
}
