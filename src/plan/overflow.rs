//! A NodePool's `limits`. The solver may buy any number of nodes, so where a plan goes above a
//! limit, some of the pool's pods are barred from it and the search runs again.

use std::collections::BTreeMap;

use super::allocatable::{Dimension, NodeSetup};
use super::notes::{ABOVE_POOL_LIMITS, POOL_OVERFLOWS, prefixed};
use super::options::PackingMode;
use super::solution::{NodeGroup, Solution};
use super::unschedulable::Unschedulable;
use crate::input::cluster::Pods;
use crate::model::note::Note;
use crate::model::{Arch, Resource};

/// Each round is a search of its own.
const MOST_ROUNDS: usize = 12;

/// A limit that a plan goes above.
struct Excess {
    pool: String,
    resource: Resource,
    limit: i64,
    planned: i64,
}

/// What the searches so far have found, one entry for each search that is run again.
#[derive(Default)]
pub struct Overflow(Vec<Excess>);

impl Overflow {
    /// The workloads for another search, or `None` if this plan is the last.
    pub fn next_workloads(&mut self, solution: &Solution) -> Option<Vec<Pods>> {
        let excess = excesses(solution).into_iter().next()?;
        if self.0.len() == MOST_ROUNDS {
            return None;
        }
        let mut amount = (excess.planned - excess.limit) as f64;
        let rounds = self.0.iter().filter(|it| it.pool == excess.pool).count();
        // Moving a few pods may free no node. Later rounds move whole nodes, and ever more of them.
        if rounds > 0 {
            let groups = groups_of(solution, &excess.pool).into_iter();
            let amounts = groups.map(|group| group.setup.against_limit(&excess.resource));
            let smallest = amounts.filter(|&amount| amount > 0).min()? as f64;
            amount = (amount / smallest).ceil() * smallest * rounds as f64;
        }
        let staying = staying_pods(solution, &excess, amount)?;

        let mut workloads = Vec::new();
        for pods in &solution.eligibility.cluster.workloads {
            let (mut inside, mut outside) = (pods.clone(), pods.clone());
            if !pods.is_added {
                inside.count = staying.get(&address(pods)).copied().unwrap_or(0);
            }
            outside.count -= inside.count;
            outside.full_pools.insert(excess.pool.clone());
            workloads.extend([inside, outside].into_iter().filter(|it| it.count > 0));
        }
        self.0.push(excess);
        Some(workloads)
    }

    /// On each pool that was full, and on any that still is.
    pub fn notes(&self, solution: &Solution) -> Vec<Note> {
        let remaining = excesses(solution);
        let mut unschedulable = solution.problem.unschedulable.iter();
        let has_unplaced = unschedulable.any(|(_, why)| matches!(why, Unschedulable::AboveLimits));
        let mut by_pool = BTreeMap::new();
        for excess in remaining.iter().chain(&self.0) {
            by_pool.entry(&excess.pool).or_insert(excess);
        }
        let note = |(name, excess): (&String, &Excess)| {
            let (code, outcome) = if remaining.iter().any(|it| it.pool == *name) {
                (ABOVE_POOL_LIMITS, "and the plan goes above; raise them")
            } else if has_unplaced {
                (ABOVE_POOL_LIMITS, "so some pods have no node; raise them")
            } else {
                (POOL_OVERFLOWS, "so the rest go to other pools")
            };
            let dimension = Dimension::of(&excess.resource).unwrap_or(Dimension::Pods);
            let message = format!(
                "its pods take {} of {}, but its limits allow {}, {outcome}",
                dimension.quantity(excess.planned),
                excess.resource.name(),
                dimension.quantity(excess.limit)
            );
            prefixed(format!("NodePool {name}"), code.note(message))
        };
        by_pool.into_iter().map(note).collect()
    }
}

/// Tells sets of pods apart, though several may have one owner.
fn address(pods: &Pods) -> *const Pods {
    pods
}

fn groups_of<'a>(solution: &'a Solution, pool: &str) -> Vec<&'a NodeGroup<'a>> {
    let groups = solution.groups.iter();
    let is_of_pool = |group: &&NodeGroup| group.setup.pool.name.as_deref() == Some(pool);
    groups.filter(is_of_pool).collect()
}

/// Those of the heaviest pool come first, since its pods overflow into the others.
fn excesses(solution: &Solution) -> Vec<Excess> {
    let mut pools = Vec::from_iter(&solution.eligibility.cluster.pools);
    pools.sort_by_key(|pool| (std::cmp::Reverse(pool.weight), &pool.name));
    let mut excesses = Vec::new();
    for pool in pools {
        let name = pool.name.clone().unwrap_or_default();
        for (resource, limit) in &pool.limits {
            let amounts = groups_of(solution, &name).into_iter().map(|group| {
                let of_one_node = group.setup.against_limit(resource);
                of_one_node.saturating_mul(group.count.into())
            });
            let planned = amounts.fold(0, i64::saturating_add);
            if planned > *limit {
                excesses.push(Excess {
                    pool: name.clone(),
                    resource: resource.clone(),
                    limit: *limit,
                    planned,
                });
            }
        }
    }
    excesses
}

/// How many pods of each set stay in the pool, if those that take `amount` of its limit leave.
/// `None` if none can leave.
fn staying_pods(
    solution: &Solution,
    excess: &Excess,
    mut amount: f64,
) -> Option<BTreeMap<*const Pods, u32>> {
    let eligibility = solution.eligibility;
    let has_other_pool = |pods: &Pods| {
        let mut barred = pods.clone();
        barred.full_pools.insert(excess.pool.clone());
        let demand = eligibility.demand(pods);
        let usable = eligibility.usable_by(&barred, &demand, Arch::X86_64);
        usable.is_ok()
    };
    let amount_of = |group: &NodeGroup| group.setup.against_limit(&excess.resource);
    // The smallest and emptiest nodes give up their pods first.
    let mut groups = groups_of(solution, &excess.pool);
    groups.sort_by_key(|group| (amount_of(group), group.requested(Dimension::Cpu)));
    // Each set of pods on each group, with its number and what one pod takes of the limit.
    let mut entries = Vec::new();
    let mut staying = BTreeMap::new();
    for group in groups {
        let share = |pods| largest_share(pods, group.setup, &eligibility.dimensions);
        let own = || group.pods().filter(|(pods, _)| !pods.is_added);
        let shares = own().map(|(pods, count)| share(pods) * f64::from(count));
        let for_each_share = amount_of(group) as f64 / shares.sum::<f64>();
        for (pods, count) in own() {
            *staying.entry(address(pods)).or_default() += count * group.count;
            entries.push((pods, count * group.count, for_each_share * share(pods)));
        }
    }
    entries.retain(|&(_, _, of_one)| of_one > 0.0);
    // A pod is left without a node only once all have left that another pool takes.
    if entries.iter().any(|(pods, ..)| has_other_pool(pods)) {
        entries.retain(|(pods, ..)| has_other_pool(pods));
    }
    // The scheduler puts some of every workload on each node. A workload in two pools needs spare room
    // in both, so whole ones leave, the smallest pods first.
    if eligibility.options.packing == PackingMode::Scheduler {
        entries
            .sort_by_cached_key(|(pods, ..)| (eligibility.demand(pods), pods.subject.to_string()));
    }
    for &(pods, count, of_one) in &entries {
        // An error of rounding must not move one pod more.
        let leaving = count.min((amount / of_one - 1e-6).ceil() as u32);
        amount -= of_one * f64::from(leaving);
        *staying.entry(address(pods)).or_default() -= leaving;
    }
    (!entries.is_empty()).then_some(staying)
}

/// The largest share of any of a node's resources that one pod takes.
fn largest_share(pods: &Pods, node: NodeSetup, dimensions: &[Dimension]) -> f64 {
    let share = |it: &Dimension| it.demand(pods) as f64 / node.usable(*it).max(1) as f64;
    dimensions.iter().map(share).fold(0.0, f64::max)
}
