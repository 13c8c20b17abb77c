//! Reading the resources of a pod, and a namespace's defaults for them.

use std::collections::BTreeMap;

use super::devices::{DEVICES, Device, NVIDIA_GPU};
use super::id::namespace_or_default;
use crate::error::{Result, bail};
use crate::input::document::{Field, Object};
use crate::input::notes::TINY_MEMORY;
use crate::model::note::Note;
use crate::model::words::{closest, quoted};
use crate::model::{Amounts, Demand, InitContainer, MIB, PodResources, Resource};
use crate::request::Subject;
use crate::request::quantity::{manifest_bytes, millicores};

/// Real resources that look like a typo for `nvidia.com/gpu`.
const SHARED_GPUS: &[&str] = &["nvidia.com/vgpu", "nvidia.com/pgpu", "nvidia.com/gpumem"];

pub fn read(pod: &Field, notes: &mut Vec<Note>) -> Result<PodResources> {
    let spec = pod.get("spec")?;
    let containers = spec.get("containers")?;
    if containers.is_empty() {
        return Err(containers.error("it is missing or empty; a pod needs at least one container"));
    }
    let mut resources = PodResources {
        pod_level: demand(&spec, notes)?,
        overhead: amounts(&spec.get("overhead")?)?,
        ..PodResources::default()
    };
    let status = pod.get("status")?;
    for container in containers.list()? {
        let stated = container_demand(&container, notes)?;
        let demand = while_resizing(stated, &container, &status, "containerStatuses")?;
        resources.containers.push(demand);
    }
    for container in spec.get("initContainers")?.list()? {
        let is_sidecar = container.get("restartPolicy")?.as_word() == Some("Always");
        let mut demand = container_demand(&container, notes)?;
        if is_sidecar {
            demand = while_resizing(demand, &container, &status, "initContainerStatuses")?;
        }
        let name = container.get("name")?.text()?;
        resources.init_containers.push(InitContainer {
            name: name.unwrap_or_else(|| path_in_pod(&container)),
            demand,
            is_sidecar,
        });
    }
    Ok(resources)
}

/// Such as `spec.containers[0]`, which is the same for each pod of a list.
fn path_in_pod(field: &Field) -> String {
    let start = field.path.rfind("spec").unwrap_or(0);
    field.path[start..].into()
}

/// A container that is resized in place counts at the larger of its spec and its status, as it
/// does for the scheduler. If its node has refused the new size, the status alone counts.
fn while_resizing(stated: Demand, container: &Field, status: &Field, list: &str) -> Result<Demand> {
    let statuses = status.get(list)?.items()?;
    let name = &container.value["name"];
    let Some(own) = statuses.iter().find(|it| it.value["name"] == *name) else {
        return Ok(stated);
    };
    let resources = own.get("resources")?;
    let allocated = amounts(&own.get("allocatedResources")?)?;
    let mut actual = Demand {
        requests: amounts(&resources.get("requests")?)?.max(&allocated),
        limits: amounts(&resources.get("limits")?)?,
    };
    let is_refusal =
        |it: &Field| it.value["type"] == "PodResizePending" && it.value["reason"] == "Infeasible";
    let conditions = status.get("conditions")?.items()?;
    if status.value["resize"] == "Infeasible" || conditions.iter().any(is_refusal) {
        // Only CPU and memory are resized, and a status may leave the other resources out.
        actual.requests.fill_from(&stated.requests);
        actual.limits.fill_from(&stated.limits);
        return Ok(actual);
    }
    Ok(Demand {
        requests: stated.requests.max(&actual.requests),
        limits: stated.limits.max(&actual.limits),
    })
}

fn container_demand(container: &Field, notes: &mut Vec<Note>) -> Result<Demand> {
    container.reject_typos(&["resources"])?;
    if let Some(key) = ["limits", "requests"].iter().find(|key| container.has(key)) {
        let misplaced = container.get(key)?;
        return Err(misplaced.error("it belongs under resources; check its indentation"));
    }
    demand(container, notes)
}

fn demand(owner: &Field, notes: &mut Vec<Note>) -> Result<Demand> {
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
        let path = path_in_pod(owner);
        let message = format!(
            "{path} asks for under 1Mi of memory: a bare number is bytes, and m is thousandths; \
             did you mean Mi or Gi?"
        );
        notes.push(TINY_MEMORY.note(message).about([path]));
    }
    Ok(demand)
}

pub fn amounts(node: &Field) -> Result<Amounts> {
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

impl LimitRanges {
    /// Kubernetes does not say which of several in one namespace applies, so the largest does.
    pub fn add(&mut self, limit_range: &Object) -> Result<()> {
        const BY_PRECEDENCE: [&str; 4] = ["defaultRequest", "default", "max", "min"];
        let spec = limit_range.node.get("spec")?;
        spec.reject_typos(&["limits"])?;
        let mut defaults = Amounts::default();
        for limit in spec.get("limits")?.list()? {
            limit.reject_typos(&BY_PRECEDENCE)?;
            if limit.get("type")?.as_word() == Some("Container") {
                for key in BY_PRECEDENCE {
                    defaults.fill_from(&amounts(&limit.get(key)?)?);
                }
            }
        }
        let namespace = namespace_or_default(limit_range.subject.namespace.as_deref());
        let known = self.0.entry(namespace.into()).or_default();
        *known = defaults.max(known);
        Ok(())
    }

    /// The requests that the pod's containers get where they state none.
    pub fn defaults_for(&self, subject: &Subject, is_admitted: bool) -> Amounts {
        let defaults = self
            .0
            .get(namespace_or_default(subject.namespace.as_deref()));
        defaults
            .filter(|_| !is_admitted)
            .cloned()
            .unwrap_or_default()
    }
}
