//! Persistent volumes, their claims and storage classes, and what they ask of a pod's node.

use std::collections::BTreeMap;

use super::affinity::whole_number;
use super::by_name::ByName;
use super::id::namespace_or_default;
use super::scheduling::{NodeTerms, PodVolumes, read_terms};
use crate::error::Result;
use crate::input::document::{Field, Object};
use crate::input::labels::{Meaning, Requirement};
use crate::model::note::Note;

/// The CSI driver, Auto Mode's, and the provisioner that was built into Kubernetes.
const EBS_DRIVERS: [&str; 3] = [
    "ebs.csi.aws.com",
    "ebs.csi.eks.amazonaws.com",
    "kubernetes.io/aws-ebs",
];

#[derive(Default)]
pub struct Storage {
    pub volumes: ByName<PersistentVolume>,
    /// Each under its [`claim_key`].
    pub claims: ByName<Claim>,
    pub classes: ByName<StorageClass>,
    /// The name of each volume that has a `claimRef`, under the key of that claim.
    reserved_volumes: BTreeMap<String, String>,
}

#[derive(PartialEq)]
pub struct PersistentVolume {
    is_ebs: bool,
    /// A node must meet each of these to attach it.
    affinities: Vec<NodeTerms>,
    unhonoured: Vec<Note>,
}

/// A `PersistentVolumeClaim`, or the template of one.
#[derive(Clone, Default, PartialEq)]
pub struct Claim {
    /// `None` stands for the default class.
    class_name: Option<String>,
    volume_name: Option<String>,
    /// It is mounted on many nodes at once, as a file system can be and an EBS volume cannot.
    is_for_many_nodes: bool,
}

#[derive(PartialEq)]
pub struct StorageClass {
    is_ebs: bool,
    is_default: bool,
    /// It makes a volume in the zone of the pod's node. Otherwise the volume comes first.
    waits_for_pod: bool,
    allowed_topologies: NodeTerms,
}

/// A volume of a workload's pods.
pub enum Mount {
    /// The name of a claim.
    Claim(String),
    /// A StatefulSet's template, which makes a claim for each ordinal from `first_ordinal` on.
    Template {
        name: String,
        claim: Claim,
        first_ordinal: u32,
    },
    /// A claim that is made anew with each pod.
    Ephemeral(Claim),
    /// An EBS volume that the pod names by its id.
    InlineEbs,
}

pub fn claim_key(namespace: Option<&str>, name: &str) -> String {
    format!("{}/{name}", namespace_or_default(namespace))
}

impl Storage {
    /// Returns whether the object is of one of the three kinds.
    pub fn add(&mut self, object: &Object) -> Result<bool> {
        let name = object.subject.name.clone().unwrap_or_default();
        match object.kind() {
            "PersistentVolume" if object.is_in(&[]) => {
                let claim = object.node.get("spec")?.get("claimRef")?;
                if let Some(claim_name) = claim.get("name")?.as_word() {
                    let key = claim_key(claim.get("namespace")?.as_word(), claim_name);
                    self.reserved_volumes.insert(key, name.clone());
                }
                let volume = PersistentVolume::read(&object.node)?;
                self.volumes.insert(name, object, volume);
            }
            "PersistentVolumeClaim" if object.is_in(&[]) => {
                let key = claim_key(object.subject.namespace.as_deref(), &name);
                self.claims.insert(key, object, Claim::read(&object.node)?);
            }
            "StorageClass" if object.is_in(&["storage.k8s.io"]) => {
                let class = StorageClass::read(&object.node)?;
                self.classes.insert(name, object, class);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Adds one claim to a pod's volumes, and returns whether it is on EBS. `fallback` stands in
    /// for a claim that the input lacks. The claims of a pod that runs are all bound.
    pub fn mount(&self, key: &str, fallback: &Claim, runs: bool, pod: &mut PodVolumes) -> bool {
        let claim = self.claims.get(key).unwrap_or(fallback);
        let volume_name = claim.volume_name.as_ref();
        let volume_name = volume_name.or(self.reserved_volumes.get(key));
        let is_ebs;
        if let Some(volume) = volume_name.and_then(|name| self.volumes.get(name)) {
            is_ebs = volume.is_ebs;
            pod.affinities.extend_from_slice(&volume.affinities);
            pod.unhonoured.extend_from_slice(&volume.unhonoured);
            pod.has_unknown_zone |= is_ebs && volume.affinities.is_empty();
        } else {
            let class = match &claim.class_name {
                Some(name) => self.classes.get(name),
                None => self.classes.values().find(|class| class.is_default),
            };
            is_ebs = class.map_or(!claim.is_for_many_nodes, |class| class.is_ebs);
            if let Some(class) = class.filter(|class| !class.allowed_topologies.is_empty()) {
                pod.affinities.push(class.allowed_topologies.clone());
            }
            let is_made_first = class.is_some_and(|class| !class.waits_for_pod);
            pod.has_unknown_zone |= is_ebs && (runs || volume_name.is_some() || is_made_first);
        }
        pod.ebs_attachments += i64::from(is_ebs);
        is_ebs
    }
}

impl PersistentVolume {
    fn read(volume: &Field) -> Result<Self> {
        let spec = volume.get("spec")?;
        spec.reject_typos(&["nodeAffinity", "claimRef"])?;
        let mut unhonoured = Vec::new();
        let required = spec.get("nodeAffinity")?.get("required")?;
        let mut affinities = vec![read_terms(
            &required,
            false,
            &mut Vec::new(),
            &mut unhonoured,
        )?];
        affinities.retain(|terms| !terms.is_empty());
        // Older volumes give their zone as a label, and the scheduler honours that too.
        for (key, value) in volume.get("metadata")?.get("labels")?.fields()? {
            if let (Ok(Meaning::Zone), Some(zones)) = (Meaning::of(key), value.as_word()) {
                let zones = zones.split("__").map(String::from).collect();
                affinities.push(vec![vec![Requirement::one_of(key, zones)?]]);
            }
        }
        let driver = spec.get("csi")?.get("driver")?;
        Ok(Self {
            is_ebs: is_ebs_driver(&driver) || spec.has("awsElasticBlockStore"),
            affinities,
            unhonoured,
        })
    }
}

impl Claim {
    fn read(claim: &Field) -> Result<Self> {
        let spec = claim.get("spec")?;
        spec.reject_typos(&["storageClassName", "accessModes"])?;
        let annotations = claim.get("metadata")?.get("annotations")?;
        let class_name = annotations.get("volume.beta.kubernetes.io/storage-class")?;
        let modes = spec.get("accessModes")?.texts()?;
        Ok(Self {
            class_name: class_name.text()?.or(spec.get("storageClassName")?.text()?),
            volume_name: spec.get("volumeName")?.as_word().map(String::from),
            is_for_many_nodes: modes.iter().any(|mode| mode.ends_with("Many")),
        })
    }
}

impl StorageClass {
    fn read(class: &Field) -> Result<Self> {
        class.reject_typos(&["provisioner", "allowedTopologies", "volumeBindingMode"])?;
        let mut allowed_topologies = Vec::new();
        for term in class.get("allowedTopologies")?.list()? {
            term.allow_only(&["matchLabelExpressions"])?;
            let mut requirements = Vec::new();
            for expression in term.get("matchLabelExpressions")?.list()? {
                expression.allow_only(&["key", "values"])?;
                let key = expression.get("key")?.text()?.unwrap_or_default();
                let values = expression.get("values")?.texts()?;
                requirements.push(expression.blame(Requirement::one_of(&key, values))?);
            }
            allowed_topologies.push(requirements);
        }
        let annotations = class.get("metadata")?.get("annotations")?;
        let is_default = annotations.get("storageclass.kubernetes.io/is-default-class")?;
        Ok(Self {
            is_ebs: is_ebs_driver(&class.get("provisioner")?),
            is_default: is_default.text()?.is_some_and(|text| text == "true"),
            waits_for_pod: class.get("volumeBindingMode")?.value == "WaitForFirstConsumer",
            allowed_topologies,
        })
    }
}

fn is_ebs_driver(name: &Field) -> bool {
    name.as_word().is_some_and(|it| EBS_DRIVERS.contains(&it))
}

impl Mount {
    /// `path` leads from the workload to its pod template.
    pub fn read_all(workload: &Field, path: &[&str]) -> Result<Vec<Self>> {
        let spec = workload.get("spec")?;
        let first_ordinal = whole_number(&spec.get("ordinals")?.get("start")?, 0)?.unwrap_or(0);
        let mut mounts = Vec::new();
        for template in spec.get("volumeClaimTemplates")?.list()? {
            let name = template.get("metadata")?.get("name")?.text()?;
            mounts.push(Self::Template {
                name: name.unwrap_or_default(),
                claim: Claim::read(&template)?,
                first_ordinal,
            });
        }
        let pod = path
            .iter()
            .try_fold(workload.clone(), |at, key| at.get(key))?;
        for volume in pod.get("spec")?.get("volumes")?.items()? {
            // A template takes the place of a volume that has its name.
            let own_name = volume.get("name")?.as_word();
            let is_same =
                |it: &Self| matches!(it, Self::Template { name, .. } if own_name == Some(name));
            if mounts.iter().any(is_same) {
                continue;
            }
            if volume.has("persistentVolumeClaim") {
                let name = volume.get("persistentVolumeClaim")?.get("claimName")?;
                mounts.extend(name.text()?.map(Self::Claim));
            } else if volume.has("ephemeral") {
                let template = volume.get("ephemeral")?.get("volumeClaimTemplate")?;
                mounts.push(Self::Ephemeral(Claim::read(&template)?));
            } else if volume.has("awsElasticBlockStore") {
                mounts.push(Self::InlineEbs);
            }
        }
        Ok(mounts)
    }
}
