//! Runs the solver for the plan, and for the two fleets that the plan is compared with.

use std::thread;

use super::eligibility::Eligibility;
use super::problem::ClusterProblem;
use crate::model::{Arch, Money};
use crate::packing::{self, Effort, Packing, Problem};
use crate::threads::joined;

/// A fleet to compare with is `None` unless it holds the same pods as the plan.
pub struct Fleets {
    pub packing: Packing,
    pub single_type: Option<SingleTypeFleet>,
    pub on_arm64: Option<Money>,
}

pub struct SingleTypeFleet {
    pub instance_type: String,
    pub count: u32,
    pub hourly: Money,
}

pub fn search(
    eligibility: &Eligibility,
    cluster: &ClusterProblem,
    on_arm64: Option<&Problem>,
) -> Fleets {
    let is_single_type = eligibility.options.is_single_type;
    let pack = if is_single_type {
        packing::of_one_type
    } else {
        packing::cheapest
    };
    // Each search counts its own steps, so running them at once changes no result.
    let (mut packing, of_one_type, on_arm64) = thread::scope(|scope| {
        let of_one_type = (!is_single_type)
            .then(|| scope.spawn(|| packing::of_one_type(&cluster.problem, Effort::Quick)));
        let on_arm64 = on_arm64.map(|problem| scope.spawn(|| pack(problem, Effort::Quick)));
        let packing = pack(&cluster.problem, Effort::Full);
        (packing, of_one_type.map(joined), on_arm64.map(joined))
    });
    let holds_same_pods = |other: &Packing| other.left_out == packing.left_out;
    let of_one_type = of_one_type.filter(holds_same_pods);
    let on_arm64 = on_arm64.filter(holds_same_pods);

    let mut single_type = as_single_type(eligibility, cluster, &packing);
    if let Some(of_one_type) = of_one_type.filter(|_| single_type.is_none()) {
        single_type = as_single_type(eligibility, cluster, &of_one_type);
        // A plan must never cost more than the fleet that it is compared with.
        if of_one_type.cost() <= packing.cost() {
            packing.nodes = of_one_type.nodes;
        }
    }
    Fleets {
        packing,
        single_type,
        on_arm64: on_arm64.as_ref().map(Packing::cost),
    }
}

/// The problem with arm64 as the default. `None` if no pod would move, or if it holds other pods.
pub fn problem_on_arm64(eligibility: &Eligibility, usual: &ClusterProblem) -> Option<Problem> {
    let on_arm = ClusterProblem::new(eligibility, Arch::Arm64);
    let pairs = || on_arm.workloads.iter().zip(&usual.workloads);
    let has_same_pods = on_arm.workloads.len() == usual.workloads.len()
        && pairs().all(|(one, other)| std::ptr::eq(one.pods, other.pods));
    let moves_any = pairs().any(|(one, other)| one.usable != other.usable);
    (has_same_pods && moves_any).then_some(on_arm.problem)
}

/// `None` unless the packing has just one type.
fn as_single_type(
    eligibility: &Eligibility,
    cluster: &ClusterProblem,
    packing: &Packing,
) -> Option<SingleTypeFleet> {
    let kinds = packing.nodes.iter().map(|nodes| cluster.kinds[nodes.kind]);
    let mut names = kinds.map(|kind| &eligibility.offers.offer(kind).facts.name);
    let first = names.next()?;
    names.all(|name| name == first).then(|| SingleTypeFleet {
        instance_type: first.clone(),
        count: packing.nodes.iter().map(|nodes| nodes.count).sum(),
        hourly: packing.cost(),
    })
}
