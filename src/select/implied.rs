//! Spells out what a request leaves implied. It runs again for each relaxation, so that dropping a
//! condition also drops, or brings back, whatever hung on it.

use std::borrow::Cow;

use super::like;
use crate::catalog::Store;
use crate::error::{Result, invalid};
use crate::model::{Arch, Attribute, MIB};
use crate::request::{
    Conditions, Constraint, Credits, Load, Need, Origin, Range, Request, Rule, Rules, Test,
};

/// The default of KIP's sample configuration.
const DEFAULT_TYPE: &str = "t3.nano";

/// Borrows the request where it implies nothing.
pub fn spell_out<'a>(store: &Store, request: &'a Request) -> Result<Cow<'a, Request>> {
    let mut full = Cow::Borrowed(request);
    let Request { need, pricing, .. } = request;
    if !need.common.defaults.is_empty() {
        apply_defaults(&mut full.to_mut().need.common);
    }
    let has_size = need.constrains(Attribute::Vcpus) || need.constrains(Attribute::MemoryBytes);
    if let Some(name) = &need.like {
        start_from(store, "like", name, like::SIZE, &mut full.to_mut().need)?;
    } else if let Some(node) = pricing.replace.as_ref().filter(|_| !has_size) {
        let (name, need) = (&node.instance_type, &mut full.to_mut().need);
        start_from(store, "replace", name, like::ESSENTIALS, need)?;
    }
    if request.credit_mode() == Credits::Baseline {
        let test = Test::BaselineCovers {
            millicores: full.need.load_millicores(),
        };
        let origin = Origin::setting("credits", <&str>::from(Credits::Baseline));
        full.to_mut().need.common.require(origin, test);
    }
    if need.is_allocatable || need.rules == Rules::Kubernetes {
        let all = full.to_mut().need.all_conditions_mut();
        all.for_each(fit_to_allocatable);
    }
    if need.has_prefix_delegation {
        let all = full.to_mut().need.all_conditions_mut();
        all.for_each(count_pods_with_prefixes);
    }
    if pricing.os.is_some_and(|os| os.is_windows()) {
        let others = [Arch::Arm64, Arch::Arm64Mac, Arch::X86_64Mac];
        // It is not written as a choice of x86, which would lift a pod's assumed architecture.
        let test = Test::NoneOf(Attribute::Arch, others.map(|it| it.as_str().into()).into());
        let origin = Origin::Rule(Rule::WindowsOnX86);
        full.to_mut().need.common.require(origin, test);
    }
    Ok(full)
}

fn apply_defaults(conditions: &mut Conditions) {
    for default in std::mem::take(&mut conditions.defaults) {
        let is_stated = |constraint: &Constraint| {
            !constraint.origin.is_setting()
                && constraint.test.attribute() == default.test.attribute()
        };
        if !conditions.constraints.iter().any(is_stated) {
            conditions.constraints.push(default);
        }
    }
}

/// Each part of the model applies unless a condition already speaks of it.
fn start_from(
    store: &Store,
    setting: &'static str,
    name: &str,
    parts: &[Attribute],
    need: &mut Need,
) -> Result<()> {
    let facts = store.known_type(name)?;
    if !facts.is_described() {
        let error = invalid!("the catalog has only the name of {name}, not its size");
        return Err(error
            .advising("give {cpu} and {memory}")
            .at_setting(setting));
    }
    let origin = |attribute| Origin::Model {
        setting,
        instance_type: name.into(),
        attribute,
    };
    if !need.common.constrains(Attribute::Vcpus) {
        let millicores = facts.steady_millicores();
        need.loads.push(Load {
            origin: origin(Attribute::Vcpus),
            millicores,
        });
    }
    let is_open = |attribute: &&Attribute| {
        let mut overriding = like::overridden_by(**attribute).into_iter();
        !overriding.any(|other| need.common.constrains(other))
    };
    let open: Vec<Attribute> = parts.iter().filter(is_open).copied().collect();
    let model = store.hardware(name)?;
    for attribute in open {
        if let Some(test) = like::matching(&model, attribute, need.is_exact) {
            need.common.require(origin(attribute), test);
        }
    }
    Ok(())
}

/// Holds each lower bound of CPU and memory against what is left for pods, too.
fn fit_to_allocatable(conditions: &mut Conditions) {
    for constraint in std::mem::take(&mut conditions.constraints) {
        let floor = match &constraint.test {
            Test::Between(Attribute::Vcpus, vcpus) => {
                let millicores = vcpus.min.map(|min| (min * 1000.0).round());
                millicores.map(|min| (Attribute::AllocatableMillicores, min))
            }
            Test::Between(Attribute::MemoryBytes, bytes) => {
                let mib = bytes.min.map(|min| min / MIB as f64);
                mib.map(|min| (Attribute::AllocatableMemoryMib, min))
            }
            _ => None,
        };
        if let Some((attribute, min)) = floor {
            let test = Test::Between(attribute, Range::at_least(min));
            conditions.require(constraint.origin.clone(), test);
        }
        conditions.constraints.push(constraint);
    }
}

fn count_pods_with_prefixes(conditions: &mut Conditions) {
    for constraint in &mut conditions.constraints {
        if let Test::Between(attribute @ Attribute::MaxPods, _) = &mut constraint.test {
            *attribute = Attribute::MaxPodsWithPrefixes;
        }
    }
}

/// KIP's type for a pod that asks for no resources; `None` for any other request.
pub fn default_type(need: &Need) -> Option<&str> {
    let is_resource =
        |constraint: &Constraint| matches!(constraint.origin, Origin::Resource { .. });
    // A flexible set needs several types, so the default does not apply to it.
    let takes_it = need.takes_default_type && !need.is_flexible;
    let applies = takes_it && !need.constraints().any(is_resource);
    applies.then(|| need.default_type.as_deref().unwrap_or(DEFAULT_TYPE))
}

pub fn with_only_type(request: &Request, name: &str) -> Request {
    let mut pinned = request.clone();
    pinned.need.common.require(
        Origin::Rule(Rule::DefaultType),
        Test::Include(vec![name.into()]),
    );
    pinned.listing.includes_unpriced = true;
    pinned
}

/// The request with `arch` wherever a pod names no architecture; `None` if there is no such place.
pub fn with_assumed_arch(request: &Request, arch: Arch) -> Option<Request> {
    let chooses_arch = |constraint: &Constraint| {
        constraint.test.attribute() == Some(Attribute::Arch)
            && constraint.origin != Origin::Rule(Rule::WindowsOnX86)
    };
    let is_open = |conditions: &Conditions| !conditions.constraints.iter().any(chooses_arch);
    let need = &request.need;
    let has_open_alternative =
        need.alternatives.is_empty() || need.alternatives.iter().any(is_open);
    if !(need.assumes_amd64 && is_open(&need.common) && has_open_alternative) {
        return None;
    }
    let mut request = request.clone();
    let places = match request.need.alternatives.as_mut_slice() {
        [] => std::slice::from_mut(&mut request.need.common),
        alternatives => alternatives,
    };
    for conditions in places.iter_mut().filter(|conditions| is_open(conditions)) {
        conditions.require(Origin::Rule(Rule::AssumedArch), Test::arch(&[arch]));
    }
    Some(request)
}
