//! A Karpenter `NodePool`, with all that decides which pods its nodes take.

use serde_json::Value;

use super::neighbours::whole_number;
use super::node_class::{Disk, Kubelet, NodeClass};
use super::note::Unhonoured;
use super::pod_selector::{Labels, read_labels};
use super::taints::Taint;
use crate::error::Result;
use crate::input::document::Field;
use crate::input::kubernetes::COMPUTE_TYPE;
use crate::input::labels::{Requirement, require_auto_mode_sizes};
use crate::input::node_pools;
use crate::input::walk::Object;
use crate::model::Resource;
use crate::request::quantity::{manifest_bytes, millicores};
use crate::request::{DocumentNote, Omission, Origin, Request, Rule};

/// Karpenter gives each node the name of its pool under this key.
pub const POOL_LABEL: &str = "karpenter.sh/nodepool";
const CLASS_LABEL: &str = "karpenter.k8s.aws/ec2nodeclass";

#[derive(Clone, Debug, Default)]
pub struct NodePool {
    /// `None` for a pool that the input does not have.
    pub name: Option<String>,
    /// Which offers it launches.
    pub request: Request,
    /// Those of its nodes' labels that do not follow from the offer.
    pub labels: Labels,
    /// On such labels, where it leaves the value to the pods.
    pub label_choices: Vec<Requirement>,
    pub taints: Vec<Taint>,
    pub weight: u32,
    /// On all its nodes together.
    pub limits: Vec<(Resource, i64)>,
    pub class_name: Option<String>,
    pub kubelet: Kubelet,
    /// `None` where the input leaves it open.
    pub disk: Option<Disk>,
    pub is_bottlerocket: bool,
    pub unhonoured: Vec<Unhonoured>,
    /// As the input has them, to be written out again.
    pub api_version: Option<String>,
    pub spec: Value,
}

impl NodePool {
    /// Its `startupTaints` are gone before any pod is meant to run, so none has to tolerate them.
    pub fn read(object: &Object) -> Result<Self> {
        let spec = object.node.get("spec")?;
        let template = spec.get("template")?;
        let node_spec = template.get("spec")?;
        let name = object.subject.name.clone().unwrap_or("default".into());
        let mut pool = Self {
            request: node_pools::read(&object.node)?,
            labels: read_labels(&template.get("metadata")?.get("labels")?)?,
            weight: whole_number(&spec.get("weight")?, 0)?.unwrap_or(0),
            limits: limits(&spec.get("limits")?)?,
            api_version: object.node.get("apiVersion")?.text()?,
            spec: spec.value.clone(),
            ..Self::default()
        };
        pool.request.subject = Some(object.subject.clone());
        pool.request.notes.retain(|note| !is_applied_here(note));
        pool.request.notes.extend(object.node.take_repeats());
        pool.kubelet = Kubelet::read(&node_spec.get("kubelet")?, &mut pool.unhonoured)?;
        for taint in node_spec.get("taints")?.list()? {
            pool.taints.push(Taint::read(&taint)?);
        }
        for requirement in node_spec.get("requirements")?.list()? {
            let requirement = Requirement::read(&requirement)?;
            if requirement.is_custom() && !pool.labels.contains_key(&requirement.key) {
                pool.label_choices.push(requirement);
            }
        }
        if !std::mem::take(&mut pool.request.need.min_values).is_empty() {
            pool.unhonoured.push(Unhonoured::MinValues);
        }
        if !spec.get("replicas")?.is_absent() {
            pool.unhonoured.push(Unhonoured::StaticReplicas);
        }

        let class = node_spec.get("nodeClassRef")?;
        pool.class_name = class.get("name")?.text()?;
        if node_pools::is_auto_mode(&class) {
            pool.labels.insert(COMPUTE_TYPE.into(), "auto".into());
        } else if let Some(class_name) = pool.class_name.clone() {
            pool.labels.insert(CLASS_LABEL.into(), class_name);
        }
        pool.labels.insert(POOL_LABEL.into(), name.clone());
        pool.name = Some(name);
        Ok(pool)
    }

    /// Any type, with these labels.
    pub fn assumed(labels: Labels) -> Self {
        let mut pool = Self {
            labels,
            ..Self::default()
        };
        let is_auto_mode = pool.is_auto_mode();
        let conditions = &mut pool.request.need.common;
        node_pools::exclude_macs(conditions);
        if is_auto_mode {
            require_auto_mode_sizes(conditions, Origin::Rule(Rule::AutoModeSizes));
        }
        pool
    }

    pub fn is_auto_mode(&self) -> bool {
        self.labels.get(COMPUTE_TYPE).is_some_and(|it| it == "auto")
    }

    pub fn names_zones(&self) -> bool {
        !self.request.need.common.zones.is_empty()
    }

    /// Whether its nodes have the label, or can be given it.
    pub fn gives(&self, key: &str) -> bool {
        let is_offered = |choice: &Requirement| choice.key == key && choice.is_wanted;
        self.labels.contains_key(key) || self.label_choices.iter().any(is_offered)
    }

    pub(super) fn set_up_by(&mut self, class: &NodeClass) {
        if let Some(kubelet) = &class.kubelet {
            self.kubelet = kubelet.clone();
        }
        self.disk = Some(class.disk);
        self.is_bottlerocket = class.is_bottlerocket;
        self.unhonoured.extend(class.unhonoured.iter().cloned());
    }
}

fn is_applied_here(note: &DocumentNote) -> bool {
    use Omission::*;
    matches!(
        note,
        DocumentNote::NotApplied {
            why: AboutTaints | KubeletSettings | PoolLimits | FreeLabel | HardwareLabel | NodeClass,
            ..
        }
    )
}

fn limits(mapping: &Field) -> Result<Vec<(Resource, i64)>> {
    let mut limits = Vec::new();
    for (name, value) in mapping.fields()? {
        let resource = Resource::new(name);
        let parse = match resource {
            Resource::Cpu => millicores,
            _ => manifest_bytes,
        };
        limits.extend(value.parse(parse)?.map(|amount| (resource, amount)));
    }
    Ok(limits)
}
