//! Reading the resources of a pod, and a namespace's defaults for them.

use std::collections::BTreeMap;

use super::devices::{DEVICES, Device, NVIDIA_GPU};
use crate::error::{Result, bail};
use crate::input::document::Field;
use crate::model::words::{closest, quoted};
use crate::model::{Amounts, Demand, InitContainer, MIB, Resource, Workload};
use crate::request::DocumentNote;
use crate::request::quantity::{manifest_bytes, millicores};

/// Real resources that look like a slip for `nvidia.com/gpu`.
const SHARED_GPUS: &[&str] = &["nvidia.com/vgpu", "nvidia.com/pgpu", "nvidia.com/gpumem"];

pub fn workload(spec: &Field, notes: &mut Vec<DocumentNote>) -> Result<Workload> {
    let containers = spec.get("containers")?;
    if containers.is_empty() {
        return Err(containers.error("it is missing or empty; a pod needs at least one container"));
    }
    let mut workload = Workload {
        pod_level: demand(spec, notes)?,
        overhead: amounts(&spec.get("overhead")?)?,
        ..Workload::default()
    };
    for container in containers.list()? {
        workload
            .containers
            .push(container_demand(&container, notes)?);
    }
    for container in spec.get("initContainers")?.list()? {
        let name = container.get("name")?.text()?;
        workload.init_containers.push(InitContainer {
            name: name.unwrap_or_else(|| container.path.clone()),
            demand: container_demand(&container, notes)?,
            is_sidecar: container.get("restartPolicy")?.as_word() == Some("Always"),
        });
    }
    workload.containers.shrink_to_fit();
    workload.init_containers.shrink_to_fit();
    Ok(workload)
}

fn container_demand(container: &Field, notes: &mut Vec<DocumentNote>) -> Result<Demand> {
    container.reject_slips(&["resources"])?;
    if let Some(key) = ["limits", "requests"].iter().find(|key| container.has(key)) {
        let misplaced = container.get(key)?;
        return Err(misplaced.error("it belongs under resources; check its indentation"));
    }
    demand(container, notes)
}

fn demand(owner: &Field, notes: &mut Vec<DocumentNote>) -> Result<Demand> {
    let resources = owner.get("resources")?;
    resources.allow_only(&["limits", "requests", "claims"])?;
    let demand = Demand {
        requests: amounts(&resources.get("requests")?)?,
        limits: amounts(&resources.get("limits")?)?,
    };
    let memory = [&demand.requests, &demand.limits].map(|amounts| amounts.get(&Resource::Memory));
    if memory
        .iter()
        .flatten()
        .any(|bytes| (1..MIB).contains(bytes))
    {
        let path = owner.path.clone();
        notes.push(DocumentNote::TinyMemory { path });
    }
    Ok(demand)
}

fn amounts(node: &Field) -> Result<Amounts> {
    let mut amounts = Vec::new();
    for (name, value) in node.fields()? {
        if let Some(meant) = likely_meant(name) {
            let advice = format!("did you mean '{meant}'?");
            return Err(node.error(format_args!("unknown field {}; {advice}", quoted(name))));
        }
        let resource = Resource::new(name);
        let parse = match resource {
            Resource::Cpu => millicores,
            Resource::Named(_) if Device::named(name).is_ok() => device_count,
            Resource::Memory | Resource::Named(_) => manifest_bytes,
        };
        if let Some(amount) = value.mark_read().parse(parse)? {
            amounts.push((resource, amount));
        }
    }
    Ok(amounts.into())
}

fn likely_meant(name: &str) -> Option<&'static str> {
    const COMMON: [&str; 3] = ["cpu", "memory", NVIDIA_GPU];
    if COMMON.contains(&name) || SHARED_GPUS.contains(&name) || Device::named(name).is_ok() {
        return None;
    }
    // Other vendors have names as short as AMD's, and much like it.
    let of_aws = DEVICES.iter().map(|(known, _)| *known);
    let mut of_aws = of_aws.filter(|known| known.contains("amazon"));
    closest(name, COMMON).or_else(|| of_aws.find(|known| strsim::osa_distance(name, known) == 1))
}

/// Any spelling of a whole number: `2`, `2.0`, `2000m` or `2e0`.
fn device_count(text: &str) -> Result<i64> {
    let is_fraction = millicores(text).is_ok_and(|thousandths| thousandths % 1000 != 0);
    match manifest_bytes(text) {
        Ok(count) if !is_fraction => Ok(count),
        _ => bail!("{} is not a whole number of devices", quoted(text)),
    }
}

/// By namespace, the requests of a container that states none.
#[derive(Default)]
pub struct LimitRanges(BTreeMap<String, Amounts>);

pub const DEFAULT_NAMESPACE: &str = "default";

impl LimitRanges {
    pub fn add(&mut self, namespace: Option<&str>, limit_range: &Field) -> Result<()> {
        const BY_PRECEDENCE: [&str; 4] = ["defaultRequest", "default", "max", "min"];
        let namespace = namespace.unwrap_or(DEFAULT_NAMESPACE);
        let defaults = self.0.entry(namespace.into()).or_default();
        let spec = limit_range.get("spec")?;
        spec.reject_slips(&["limits"])?;
        for limit in spec.get("limits")?.list()? {
            limit.reject_slips(&BY_PRECEDENCE)?;
            if limit.get("type")?.as_word() == Some("Container") {
                for key in BY_PRECEDENCE {
                    defaults.fill_from(&amounts(&limit.get(key)?)?);
                }
            }
        }
        Ok(())
    }

    pub fn of(&self, namespace: Option<&str>) -> Option<&Amounts> {
        self.0.get(namespace.unwrap_or(DEFAULT_NAMESPACE))
    }
}
