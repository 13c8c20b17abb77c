//! The settings of `aws-node`, the VPC CNI, that decide how many pods get an address.

use super::workload::Workload;
use crate::error::Result;
use crate::input::document::Field;

pub const AWS_NODE: &str = "aws-node";

#[derive(Clone, Copy, Debug, Default)]
pub struct VpcCni {
    /// Pods get no address of a node's primary interface.
    pub has_custom_networking: bool,
    /// One interface is a trunk, for the pods that have security groups of their own.
    pub has_trunk: bool,
    pub has_prefixes: bool,
    pub max_interfaces: Option<i64>,
}

impl VpcCni {
    /// `None` unless the object is the DaemonSet `aws-node`, or one of its pods.
    pub fn read(workload: &Workload, object: &Field) -> Result<Option<Self>> {
        let mut ids = workload.id.iter().chain(&workload.owner);
        if !ids.any(|id| id.kind == "DaemonSet" && id.name == AWS_NODE) {
            return Ok(None);
        }
        let mut spec = object.get("spec")?;
        if !workload.is_pod() {
            spec = spec.get("template")?.get("spec")?;
        }
        let mut cni = Self::default();
        for container in spec.get("containers")?.list()? {
            for variable in container.get("env")?.list()? {
                let value = variable.get("value")?.text()?.unwrap_or_default();
                // These are the spellings that Go reads as true.
                let is_on = ["1", "t", "T", "true", "True", "TRUE"].contains(&value.as_str());
                match variable.get("name")?.as_word().unwrap_or_default() {
                    "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG" => cni.has_custom_networking = is_on,
                    "ENABLE_POD_ENI" => cni.has_trunk = is_on,
                    "ENABLE_PREFIX_DELEGATION" => cni.has_prefixes = is_on,
                    "MAX_ENI" => cni.max_interfaces = value.parse().ok().filter(|max| *max > 0),
                    _ => {}
                }
            }
        }
        Ok(Some(cni))
    }

    /// During a rollout its pods differ. The settings that give the fewest addresses then count.
    pub fn or_fewer(self, other: Self) -> Self {
        let limits = [self.max_interfaces, other.max_interfaces];
        Self {
            has_custom_networking: self.has_custom_networking || other.has_custom_networking,
            has_trunk: self.has_trunk || other.has_trunk,
            has_prefixes: self.has_prefixes && other.has_prefixes,
            max_interfaces: limits.into_iter().flatten().min(),
        }
    }
}
