//! Runs the searches for the plan, and for the fleets that the plan is compared with.
//!
//! Each search counts its own steps, so running them on threads changes no result.

use std::collections::BTreeSet;
use std::thread;

use super::eligibility::Eligibility;
use super::options::PackingMode;
use super::problem::ClusterProblem;
use super::profiles;
use crate::model::{Arch, Money};
use crate::packing::scheduler::{Loss, Scheduled, Scheduling, schedulable};
use crate::packing::{self, Effort, Packing, Problem};
use crate::threads::joined;

/// Kubernetes supports no larger cluster, so the scheduler is not modelled beyond these.
const MOST_PODS: u32 = 150_000;
const MOST_NODES: u32 = 5000;

/// A fleet to compare with is `None` unless it holds the same pods as the plan.
#[derive(Default)]
pub struct Fleets {
    pub packing: Packing,
    pub single_type: Option<Packing>,
    pub on_arm64: Option<Money>,
    /// `None` for a tight packing.
    pub checked: Option<Checked>,
}

/// What is known of a fleet that the model of the scheduler has filled.
pub struct Checked {
    pub orders: usize,
    /// The shapes that can stay Pending for their zones, whatever nodes there are.
    pub blocked: BTreeSet<usize>,
    pub tight: Money,
    pub surviving_node: Option<Money>,
    pub surviving_zone: Option<Money>,
}

/// If no fleet is found that the scheduler fills, the answer is the tight packing.
pub fn search(eligibility: &Eligibility, cluster: &ClusterProblem) -> Fleets {
    let is_quiet = eligibility.filters.listing.is_quiet;
    let on_arm64 = if is_quiet {
        None
    } else {
        on_arm64(eligibility, cluster)
    };
    let tight = tight(eligibility, cluster, on_arm64.as_ref());
    if eligibility.options.packing == PackingMode::Tight {
        return tight;
    }
    let pods: u32 = cluster.problem.shapes.iter().map(|shape| shape.count).sum();
    if pods > MOST_PODS || !(1..=MOST_NODES).contains(&tight.packing.node_count()) {
        return tight;
    }
    for_the_scheduler(eligibility, cluster, &tight).unwrap_or(tight)
}

fn tight(
    eligibility: &Eligibility,
    cluster: &ClusterProblem,
    on_arm64: Option<&Problem>,
) -> Fleets {
    let (problem, is_single_type) = (&cluster.problem, eligibility.options.is_single_type);
    let pack = if is_single_type {
        packing::of_one_type
    } else {
        packing::cheapest
    };
    let (mut packing, single_type, on_arm64) = thread::scope(|scope| {
        let single_type =
            (!is_single_type).then(|| scope.spawn(|| packing::of_one_type(problem, Effort::Quick)));
        let on_arm64 = on_arm64.map(|problem| scope.spawn(|| pack(problem, Effort::Quick)));
        let packing = pack(problem, Effort::Full);
        (packing, single_type.map(joined), on_arm64.map(joined))
    });
    let holds_same_pods = |other: &Packing| other.left_out == packing.left_out;
    let single_type = single_type.filter(holds_same_pods);
    let on_arm64 = on_arm64.filter(holds_same_pods).map(|it| it.cost());
    // A plan must never cost more than the fleet that it is compared with.
    if let Some(cheaper) = single_type
        .as_ref()
        .filter(|it| it.cost() <= packing.cost())
    {
        packing.nodes = cheaper.nodes.clone();
    }
    Fleets {
        packing,
        single_type,
        on_arm64,
        checked: None,
    }
}

fn for_the_scheduler(
    eligibility: &Eligibility,
    cluster: &ClusterProblem,
    tight: &Fleets,
) -> Option<Fleets> {
    let (problem, left_out) = (&cluster.problem, &tight.packing.left_out);
    let scheduling = profiles::scheduling(eligibility, cluster);
    let prices_losses = scheduling.survives.is_none()
        && scheduling.pods.iter().any(|pod| pod.is_replicated)
        && !eligibility.filters.listing.is_quiet;
    let surviving = |loss| {
        if !prices_losses {
            return None;
        }
        let scheduling = Scheduling {
            survives: Some(loss),
            ..scheduling.clone()
        };
        let found = schedulable(problem, &scheduling, left_out, Effort::Quick)?;
        found.blocked.is_empty().then(|| found.packing.cost())
    };
    let (found, [surviving_node, surviving_zone]) = thread::scope(|scope| {
        let estimates = scope.spawn(|| [Loss::Node, Loss::Zone].map(surviving));
        (
            schedulable(problem, &scheduling, left_out, Effort::Full),
            joined(estimates),
        )
    });
    // Nodes that survive the loss of a zone also survive that of a node.
    let surviving_node = surviving_node.into_iter().chain(surviving_zone).min();
    let Scheduled {
        mut packing,
        single_type,
        orders,
        blocked,
    } = found?;
    packing.lower_bound = tight.packing.lower_bound;
    // An estimate is checked in fewer orders, so it may come out below the plan.
    let at_least_the_plan = |cost: Money| cost.max(packing.cost());
    // On arm64, the scheduler is taken to need as much more room as it does here.
    let markup = packing.cost().to_f64() / tight.packing.cost().to_f64();
    let on_arm64 = tight
        .on_arm64
        .map(|cost| Money::at_most(cost.to_f64() * markup));
    let checked = Checked {
        orders,
        blocked,
        tight: tight.packing.cost(),
        surviving_node: surviving_node.map(at_least_the_plan),
        surviving_zone: surviving_zone.map(at_least_the_plan),
    };
    Some(Fleets {
        packing,
        single_type,
        on_arm64,
        checked: Some(checked),
    })
}

/// The problem with arm64 as the default. `None` if no pod would move, or if it holds other pods.
fn on_arm64(eligibility: &Eligibility, usual: &ClusterProblem) -> Option<Problem> {
    let on_arm = ClusterProblem::new(eligibility, Arch::Arm64);
    let pairs = || on_arm.workloads.iter().zip(&usual.workloads);
    let has_same_pods = on_arm.workloads.len() == usual.workloads.len()
        && pairs().all(|(one, other)| std::ptr::eq(one.pods, other.pods));
    let moves_any = pairs().any(|(one, other)| !one.pods.is_added && one.usable != other.usable);
    (has_same_pods && moves_any).then_some(on_arm.problem)
}
