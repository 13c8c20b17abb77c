//! The search for the plan, and beside it those for the fleets that it is compared with.

use std::thread;

use super::candidates::Yard;
use super::controls::Controls;
use super::proposal::OneType;
use super::statement::Statement;
use crate::error::Result;
use crate::input::cluster::Pods;
use crate::model::{Arch, Money};
use crate::packing::{self, Effort, Packing, Problem};
use crate::threads::joined;

/// A fleet to compare with is `None` unless it holds the same pods as the plan.
pub struct Fleets {
    pub packing: Packing,
    pub single_type: Option<OneType>,
    pub on_arm64: Option<Money>,
}

pub fn search(yard: &Yard, statement: &Statement, on_arm64: Option<&Problem>) -> Result<Fleets> {
    let (controls, problem) = (yard.controls, &statement.problem);
    // Each search counts its own steps, so running them at once changes no result.
    let (packing, of_one_type, on_arm64) = thread::scope(|scope| {
        let of_one_type = (!controls.is_single_type)
            .then(|| scope.spawn(|| packing::of_one_type(problem, Effort::Quick)));
        let on_arm64 = on_arm64.map(|it| scope.spawn(|| pack(controls, it, Effort::Quick)));
        let packing = pack(controls, problem, Effort::Full);
        (packing, of_one_type.map(joined), on_arm64.map(joined))
    });
    let mut packing = packing?;
    let holds_same_pods = |other: &Packing| other.left_out == packing.left_out;
    let of_one_type = of_one_type.transpose()?.filter(holds_same_pods);
    let on_arm64 = on_arm64.transpose()?.filter(holds_same_pods);

    let mut single_type = as_one_type(yard, statement, &packing);
    if let Some(rival) = of_one_type.filter(|_| single_type.is_none()) {
        single_type = as_one_type(yard, statement, &rival);
        if rival.cost() <= packing.cost() {
            packing.nodes = rival.nodes;
        }
    }
    Ok(Fleets {
        packing,
        single_type,
        on_arm64: on_arm64.as_ref().map(Packing::cost),
    })
}

/// `None` where no pod would move, or where other pods would fit no node.
pub fn problem_on_arm64(
    yard: &mut Yard,
    workloads: &[Pods],
    usual: &Statement,
) -> Result<Option<Problem>> {
    let on_arm = Statement::of(yard, workloads, Arch::Arm64)?;
    let pairs = || on_arm.members.iter().zip(&usual.members);
    let has_same_pods = on_arm.members.len() == usual.members.len()
        && pairs().all(|(one, other)| std::ptr::eq(one.pods, other.pods));
    let moves_any = pairs().any(|(one, other)| one.candidates.usable != other.candidates.usable);
    Ok((has_same_pods && moves_any).then_some(on_arm.problem))
}

fn pack(controls: &Controls, problem: &Problem, effort: Effort) -> Result<Packing> {
    match controls.is_single_type {
        true => packing::of_one_type(problem, effort),
        false => packing::cheapest(problem, effort),
    }
}

/// `None` unless the packing has just one type.
fn as_one_type(yard: &Yard, statement: &Statement, packing: &Packing) -> Option<OneType> {
    let kinds = packing.nodes.iter().map(|it| statement.kinds[it.kind]);
    let mut names = kinds.map(|kind| &yard.supply.offer(kind).facts.name);
    let first = names.next()?;
    names.all(|name| name == first).then(|| OneType {
        instance_type: first.clone(),
        count: packing.nodes.iter().map(|nodes| nodes.count).sum(),
        hourly: packing.cost(),
    })
}
