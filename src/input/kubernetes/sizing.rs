//! The request for a machine that holds one pod, by KIP's rules or the scheduler's.

use super::devices::{Device, NoDevice};
use super::pod::{INSTANCE_TYPE, LAUNCH_TYPE, LaunchType, PodSpec, TypeChoice};
use super::resources::LimitRanges;
use crate::input::labels::{Requirement, Selector};
use crate::input::notes::{self, DEDICATED_HOST, NotApplied};
use crate::model::note::{Note, flag};
use crate::model::words::kebab;
use crate::model::{Amounts, Attribute, GIB, MIB, PodResources, Resource};
use crate::request::{
    Constraint, Load, NamedType, Origin, Range, Request, Rule, Rules, Subject, Test,
};

const KIP_GPU_PREFIX: &str = "node.elotl.co/gpu-";
const GKE_GPU_KEY: &str = "cloud.google.com/gke-accelerator";

const NEEDS_GPU_LIMIT: NotApplied =
    NotApplied::shortfall("Kubernetes and KIP need it under limits");
const NO_GPU_LIMIT: NotApplied =
    NotApplied::harmless("KIP ignores the GPU model of a pod with no nvidia.com/gpu limit");

pub fn request_for(
    subject: &Subject,
    pod: &PodSpec,
    rules: Rules,
    limit_ranges: &LimitRanges,
) -> Request {
    let (mut request, gpu_models) = placement(pod);
    request.subject = Some(Subject {
        sized_by: Some(rules),
        ..subject.clone()
    });
    request.notes.extend(pod.notes.iter().cloned());
    match pod.launch_type {
        Some(LaunchType::Capacity(capacity)) => {
            let origin = Origin::field(LAUNCH_TYPE, capacity.as_str());
            request.need.common.allow(origin, &[capacity]);
        }
        Some(LaunchType::DedicatedHost) => {
            let field = format!("{LAUNCH_TYPE} dedicated");
            request.notes.push(DEDICATED_HOST.note(&field));
        }
        None => {}
    }
    let mut defaults = Amounts::default();
    match rules {
        Rules::Kip => request.notes.extend(pod.kip_notes.iter().cloned()),
        Rules::Kubernetes => defaults = limit_ranges.defaults_for(subject, pod.is_admitted),
    }
    let sizing = Sizing {
        rules,
        resources: &pod.resources,
        gpu_models,
        type_choice: pod.instance_type.as_ref(),
    };
    sizing.apply(&mut request, &defaults);
    // A cluster's dump holds all its requests at once.
    request.need.common.constraints.shrink_to_fit();
    request.need.loads.shrink_to_fit();
    request.notes.shrink_to_fit();
    request
}

/// A GPU model that a selector names in one of KIP's ways.
struct GpuModel {
    key: String,
    model: String,
}

impl GpuModel {
    fn of(requirement: &Requirement) -> Option<Self> {
        let (key, value) = (&requirement.key, requirement.choices()?.first()?);
        let model = match key.strip_prefix(KIP_GPU_PREFIX) {
            Some(name) if value.is_empty() => name,
            Some(_) => value,
            None if key == GKE_GPU_KEY && !value.is_empty() => value,
            None => return None,
        };
        Some(Self {
            key: key.clone(),
            model: kebab(model),
        })
    }
}

/// The request for where the pod may run, and the GPU models that its selector names.
fn placement(pod: &PodSpec) -> (Request, Vec<GpuModel>) {
    let mut selector = Selector::default();
    let mut gpu_models = Vec::new();
    for requirement in &pod.scheduling.selector {
        match GpuModel::of(requirement) {
            Some(model) => gpu_models.push(model),
            None => selector.add(requirement),
        }
    }
    let mut alternatives = Vec::new();
    match pod.scheduling.terms.as_slice() {
        [only] => only
            .iter()
            .for_each(|requirement| selector.add(requirement)),
        several => alternatives.extend(several.iter().map(Selector::from_iter)),
    }
    (selector.into_request(alternatives), gpu_models)
}

struct Sizing<'a> {
    rules: Rules,
    resources: &'a PodResources,
    gpu_models: Vec<GpuModel>,
    type_choice: Option<&'a TypeChoice>,
}

impl Sizing<'_> {
    fn apply(&self, request: &mut Request, defaults: &Amounts) {
        let mut totals = Vec::new();
        for resource in self.resources.resources(defaults) {
            let total = match self.rules {
                Rules::Kip => self.kip_total(resource, &mut request.notes),
                Rules::Kubernetes => self.scheduled_total(resource, defaults, request),
            };
            if total > 0 {
                totals.push((resource, total));
            }
        }
        // CPU and memory lead, since explanations follow this order.
        totals.sort_by_key(|(resource, _)| matches!(resource, Resource::Named(_)));
        if self.rules == Rules::Kip {
            self.report_init_containers(&mut request.notes);
        }

        if let Some(TypeChoice::Name(name)) = self.type_choice {
            require_type(name, request);
            if self.rules == Rules::Kip {
                if !totals.is_empty() {
                    let message = format!(
                        "{INSTANCE_TYPE} names {name}, so KIP takes it whatever the resources"
                    );
                    request
                        .notes
                        .push(notes::TYPE_ANNOTATION.note(message).about([name]));
                }
                return;
            }
        } else {
            self.choose_freely(request, totals.is_empty());
        }
        for (resource, total) in &totals {
            self.require(resource, *total, request);
        }
        let is_gpu = |resource: &Resource| Device::named(resource.name()) == Ok(Device::NvidiaGpu);
        if !totals.iter().any(|(resource, _)| is_gpu(resource)) {
            for GpuModel { key, .. } in &self.gpu_models {
                request.notes.push(NO_GPU_LIMIT.note(key));
            }
        }
    }

    fn kip_total(&self, resource: &Resource, notes: &mut Vec<Note>) -> i64 {
        let total = self.resources.as_kip_counts(resource);
        if Device::named(resource.name()) != Ok(Device::NvidiaGpu) {
            return total;
        }
        let containers = self.resources.containers.iter();
        let limits = containers.filter_map(|demand| demand.limits.get(resource));
        let limits = limits.fold(0, i64::saturating_add);
        if limits < total {
            notes.push(NEEDS_GPU_LIMIT.note(&format!("{} under requests", resource.name())));
        }
        limits
    }

    fn scheduled_total(
        &self,
        resource: &Resource,
        defaults: &Amounts,
        request: &mut Request,
    ) -> i64 {
        let total = self.resources.as_scheduled(resource, defaults);
        let Some(default) = defaults.get(resource) else {
            return total;
        };
        if total != self.resources.as_scheduled(resource, &Amounts::default()) {
            let name = resource.name();
            let message = format!(
                "the namespace's LimitRange sets {name} for the containers that state none"
            );
            request
                .notes
                .push(notes::LIMIT_RANGE.note(message).about([name]));
        }
        // What the pod would get if it stated none of this resource.
        let fallback = self.resources.peak(|_| default);
        let origin = Origin::Rule(Rule::LimitRange);
        let (attribute, least) = match resource {
            Resource::Cpu => {
                let (origin, millicores) = (origin.clone(), fallback.min(total));
                request.need.loads.push(Load { origin, millicores });
                (Attribute::Vcpus, fallback as f64 / 1000.0)
            }
            Resource::Memory => (Attribute::MemoryBytes, fallback as f64),
            Resource::Named(_) => return total,
        };
        if total > 0 {
            let test = Test::Between(attribute, Range::at_least(least));
            request
                .need
                .common
                .defaults
                .push(Constraint { origin, test });
        }
        total
    }

    fn report_init_containers(&self, notes: &mut Vec<Note>) {
        let none = Amounts::default();
        let mut resources = self.resources.resources(&none);
        // A disk or an address is no reason for a larger type.
        resources.retain(|resource| Device::named(resource.name()) != Err(NoDevice::NotOfTheType));
        for init in &self.resources.init_containers {
            let asked = |resource: &Resource| init.demand.as_kip_counts(resource);
            let mut larger = resources.clone();
            larger.retain(|it| asked(it) > self.resources.as_kip_counts(it));
            let (name, rules) = (&init.name, flag("rules"));
            let message = if !larger.is_empty() {
                let needs = Vec::from_iter(larger.iter().map(|it| in_words(it, asked(it))));
                format!(
                    "init container {name} needs {}, more than the containers' sum; KIP does not \
                     count it, so it may not fit; {rules} kubernetes does",
                    needs.join(" and ")
                )
            } else if init.is_sidecar && resources.iter().any(|it| asked(it) > 0) {
                format!(
                    "init container {name} keeps running beside the others, but KIP does not \
                     count it; {rules} kubernetes does"
                )
            } else {
                continue;
            };
            // CPU and memory are only tight for a while, but a missing device stays missing.
            let code = if larger.iter().any(|it| matches!(it, Resource::Named(_))) {
                notes::REQUIREMENT_NOT_APPLIED
            } else {
                notes::UNCOUNTED_BY_KIP
            };
            notes.push(code.note(message).about([name]));
        }
    }

    /// For a pod that does not name its type.
    fn choose_freely(&self, request: &mut Request, asks_for_nothing: bool) {
        let need = &mut request.need;
        match self.type_choice {
            Some(TypeChoice::Glob(glob)) => {
                // Without the annotation, such a pod would get the default type.
                let origin = if asks_for_nothing {
                    Origin::Rule(Rule::TypeAnnotation)
                } else {
                    Origin::field(INSTANCE_TYPE, glob)
                };
                need.common
                    .require(origin, Test::Include(vec![glob.clone()]));
            }
            _ => need.takes_default_type = self.rules == Rules::Kip,
        }
        let (rule, globs) = match self.rules {
            Rules::Kip => (Rule::KipExclusions, vec!["t1.*".into(), "mac*".into()]),
            Rules::Kubernetes => (Rule::KarpenterExclusions, vec!["mac*".into()]),
        };
        need.common
            .require(Origin::Rule(rule), Test::Exclude(globs));
        need.assumes_amd64 = true;
    }

    fn require(&self, resource: &Resource, total: i64, request: &mut Request) {
        let conditions = &mut request.need.common;
        let at_least = |attribute, least| Test::Between(attribute, Range::at_least(least));
        match resource {
            Resource::Cpu => {
                let cores = self.rounded(total as f64 / 1000.0);
                let origin = origin_of(resource, cores.to_string());
                conditions.require(origin.clone(), at_least(Attribute::Vcpus, cores));
                let millicores = (cores * 1000.0).round().min(u32::MAX.into()) as i64;
                request.need.loads.push(Load { origin, millicores });
            }
            Resource::Memory => {
                let gib = self.rounded(total as f64 / GIB as f64);
                let amount = match self.rules {
                    Rules::Kubernetes if total % GIB != 0 => {
                        format!("{}Mi", two_decimals(total as f64 / MIB as f64))
                    }
                    _ => format!("{gib}Gi"),
                };
                let test = at_least(Attribute::MemoryBytes, (gib * GIB as f64).floor());
                conditions.require(origin_of(resource, amount), test);
            }
            Resource::Named(name) => match Device::named(name) {
                Ok(device) => self.require_device(resource, device, total, request),
                Err(why) => {
                    let field = format!("the resource {name}");
                    request.notes.push(why.reason().note(&field));
                }
            },
        }
    }

    fn require_device(
        &self,
        resource: &Resource,
        device: Device,
        count: i64,
        request: &mut Request,
    ) {
        let models = match device {
            Device::NvidiaGpu => self.gpu_models.as_slice(),
            _ => &[],
        };
        // A model counts only beside the limit, so the two are one condition.
        let mut amount = count.to_string();
        let mut tests = vec![device.has_at_least(count)];
        for GpuModel { key, model } in models {
            amount += &format!(" with {key} {model}");
            tests.push(Test::OneOf(Attribute::GpuModel, vec![model.clone()]));
        }
        // KIP counts any maker's cards under this name once the pod has named the model.
        if models.is_empty() || self.rules == Rules::Kubernetes {
            tests.extend(device.is_of_maker());
        }
        for test in tests {
            request
                .need
                .common
                .require(origin_of(resource, amount.clone()), test);
        }
        if device == Device::PodEni && count > 1 {
            let message = "these types give pods network interfaces, but EC2 does not say how many";
            request.notes.push(notes::POD_ENI_COUNT.note(message));
        }
    }

    fn rounded(&self, number: f64) -> f64 {
        match self.rules {
            Rules::Kip => two_decimals(number),
            Rules::Kubernetes => number,
        }
    }
}

fn require_type(name: &str, request: &mut Request) {
    let only = Test::Include(vec![name.into()]);
    request
        .need
        .common
        .require(Origin::Rule(Rule::TypeAnnotation), only);
    request.need.named_types.push(NamedType {
        origin: Origin::field(INSTANCE_TYPE, ""),
        name: name.into(),
    });
    request.listing.includes_unpriced = true;
}

fn in_words(resource: &Resource, amount: i64) -> String {
    match resource {
        Resource::Cpu => format!("{} CPU", amount as f64 / 1000.0),
        Resource::Memory => format!("{:.0}Mi of memory", amount as f64 / MIB as f64),
        Resource::Named(name) => format!("{amount} of {name}"),
    }
}

fn origin_of(resource: &Resource, amount: String) -> Origin {
    let name = resource.name().into();
    Origin::Resource { name, amount }
}

/// KIP passes its sums on as text with two decimals, so they are rounded as printing rounds them.
fn two_decimals(number: f64) -> f64 {
    format!("{number:.2}").parse().unwrap_or(number)
}
