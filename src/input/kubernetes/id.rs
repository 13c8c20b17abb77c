//! Which object is which, and who owns it.

use crate::error::Result;
use crate::input::document::{Field, Object};

/// What makes an object unique in its cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id {
    pub namespace: String,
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
        Self {
            namespace: namespace_or_default(object.subject.namespace.as_deref()).into(),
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

pub fn namespace_or_default(namespace: Option<&str>) -> &str {
    let stated = namespace.filter(|name| !name.is_empty());
    stated.unwrap_or("default")
}

/// A ReplicaSet's name is its owner's name and the value of this label.
const HASH_LABELS: [(&str, &str); 2] = [
    ("pod-template-hash", "Deployment"),
    ("rollouts-pod-template-hash", "Rollout"),
];

/// The object's controller. For a ReplicaSet's pod it is the Deployment, if the labels show it.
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
    // A static pod names its node as its owner, but a node makes no pods.
    Ok((kind != "Node").then(|| Id::beside(object, &kind, &name)))
}
