//! From a pod's resources to a request's conditions, by KIP's rules or the scheduler's.

use super::devices::Device;
use super::placement::GpuModel;
use super::resources::LimitRanges;
use crate::model::{Amounts, Attribute, Demand, GIB, MIB, Resource, Workload};
use crate::request::{
    Constraint, DocumentNote, Load, NamedType, Omission, Origin, Range, Request, Rule, Rules, Test,
};

pub const INSTANCE_TYPE: &str = "pod.elotl.co/instance-type";

/// What KIP's `instance-type` annotation holds.
pub enum TypeChoice {
    Name(String),
    Glob(String),
}

/// All that decides the size of a pod's machine, but for the namespace's defaults.
pub struct Sizing {
    pub rules: Rules,
    pub workload: Workload,
    pub gpu_models: Vec<GpuModel>,
    pub type_choice: Option<TypeChoice>,
    /// The pod is in a cluster, and has been given its defaults.
    pub is_admitted: bool,
}

impl Sizing {
    /// The requests that the namespace gives those of the pod's containers that state none.
    pub fn defaults<'a>(
        &self,
        request: &Request,
        limit_ranges: &'a LimitRanges,
    ) -> Option<&'a Amounts> {
        let subject = request.subject.as_ref();
        let namespace = subject.and_then(|subject| subject.namespace.as_deref());
        limit_ranges.of(namespace).filter(|_| !self.is_admitted)
    }

    pub fn apply(self, request: &mut Request, limit_ranges: &LimitRanges) {
        let none = Amounts::default();
        let defaults = self.defaults(request, limit_ranges).unwrap_or(&none);
        let mut totals = Vec::new();
        for resource in self.workload.resources(defaults) {
            let total = match self.rules {
                Rules::Kip => self.kip_total(resource, &mut request.notes),
                Rules::Kubernetes => self.scheduled_total(resource, defaults, request),
            };
            totals.extend((total > 0).then_some((resource, total)));
        }
        // CPU and memory lead, since explanations follow this order.
        totals.sort_by_key(|(resource, _)| matches!(resource, Resource::Named(_)));
        if self.rules == Rules::Kip {
            self.report_init_containers(&mut request.notes);
        }

        if let Some(TypeChoice::Name(name)) = &self.type_choice {
            require_type(name, request);
            if self.rules == Rules::Kip {
                let instance_type = name.clone();
                let note = DocumentNote::TypeOverridesResources { instance_type };
                request.notes.extend((!totals.is_empty()).then_some(note));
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
                request
                    .notes
                    .push(DocumentNote::not_applied(key, Omission::NoGpuAskedFor));
            }
        }
        // A cluster's dump holds all its requests at once.
        request.need.common.constraints.shrink_to_fit();
        request.need.loads.shrink_to_fit();
        request.notes.shrink_to_fit();
    }

    fn kip_total(&self, resource: &Resource, notes: &mut Vec<DocumentNote>) -> i64 {
        let total = self.workload.as_kip_counts(resource);
        if Device::named(resource.name()) != Ok(Device::NvidiaGpu) {
            return total;
        }
        let containers = self.workload.containers.iter();
        let limits = containers.filter_map(|demand| demand.limits.get(resource));
        let limits = limits.fold(0, i64::saturating_add);
        if limits < total {
            let field = format!("{} under requests", resource.name());
            notes.push(DocumentNote::not_applied(field, Omission::KipNeedsGpuLimit));
        }
        limits
    }

    fn scheduled_total(
        &self,
        resource: &Resource,
        defaults: &Amounts,
        request: &mut Request,
    ) -> i64 {
        let total = self.workload.as_scheduled(resource, defaults);
        let Some(default) = defaults.get(resource) else {
            return total;
        };
        if total != self.workload.as_scheduled(resource, &Amounts::default()) {
            let resource = resource.clone();
            request
                .notes
                .push(DocumentNote::LimitRangeFills { resource });
        }
        // What the pod would get if it stated none of this resource.
        let fallback = self.workload.peak(|_| default);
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

    fn report_init_containers(&self, notes: &mut Vec<DocumentNote>) {
        let none = Amounts::default();
        let mut resources = self.workload.resources(&none);
        // A disk or an address is no reason for a larger type.
        resources.retain(|resource| Device::named(resource.name()) != Err(Omission::NotOfTheType));
        for init in &self.workload.init_containers {
            let mut needs = amounts_of(&init.demand, &resources);
            let asks_for_any = !needs.is_empty();
            needs.retain(|(resource, amount)| *amount > self.workload.as_kip_counts(resource));
            let name = init.name.clone();
            if !needs.is_empty() {
                notes.push(DocumentNote::LargeInitContainer { name, needs });
            } else if init.is_sidecar && asks_for_any {
                notes.push(DocumentNote::UncountedSidecar { name });
            }
        }
    }

    /// For a pod that does not name its type.
    fn choose_freely(&self, request: &mut Request, asks_for_nothing: bool) {
        let need = &mut request.need;
        match &self.type_choice {
            Some(TypeChoice::Glob(glob)) => {
                // Without the annotation, such a pod would get the default type.
                let origin = match asks_for_nothing {
                    true => Origin::Rule(Rule::TypeAnnotation),
                    false => Origin::field(INSTANCE_TYPE, glob),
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
                    request.notes.push(DocumentNote::not_applied(field, why));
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
            request.notes.push(DocumentNote::PodEniCount);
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

/// Those of `resources` that the container asks for, as KIP would count them.
fn amounts_of(demand: &Demand, resources: &[&Resource]) -> Vec<(Resource, i64)> {
    let amount = |resource: &&Resource| ((*resource).clone(), demand.as_kip_counts(resource));
    let amounts = resources.iter().map(amount);
    amounts.filter(|(_, amount)| *amount > 0).collect()
}

fn origin_of(resource: &Resource, amount: String) -> Origin {
    let name = resource.name().into();
    Origin::Resource { name, amount }
}

/// KIP passes its sums on as text, so a half goes where printing takes it.
fn two_decimals(number: f64) -> f64 {
    format!("{number:.2}").parse().unwrap_or(number)
}
