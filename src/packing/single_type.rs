//! The cheapest fleet of a single instance type.

use std::collections::BTreeMap;

use super::budget::Steps;
use super::merge::solve_merged;
use super::problem::{CPU, Effort, NodeKind, Packing, Problem};
use super::solve::{ROUND_OFF_MARGIN, solve};
use super::zones::ZoneRules;
use crate::model::Money;

/// At least so many types are packed with few steps, unless the rest cannot win.
const FEWEST_TRIED: usize = 6;
/// The best of those are packed again with many steps.
///
/// Measured: without that, 2 of 6 single-type sets cost 0.4% and 1.2% more.
const FINALISTS: usize = 2;

/// One instance type.
struct Candidate {
    kinds: Vec<usize>,
    /// For each shape, all its pods, or none if the type cannot hold one.
    placeable: Vec<u32>,
    packing: Option<Packing>,
}

/// The cheapest of the types that leave out the fewest pods. The bound holds for every fleet of one
/// type that has the same pods.
pub fn of_one_type(problem: &Problem, effort: Effort) -> Packing {
    solve_merged(problem, |merged| best_type(merged, effort))
}

fn best_type(problem: &Problem, effort: Effort) -> Packing {
    let all_pods: u32 = problem.shapes.iter().map(|shape| shape.count).sum();
    let best_possible_rank = |candidate: &Candidate| {
        let left_out = all_pods - candidate.placeable.iter().sum::<u32>();
        (
            left_out,
            candidate.least_cost(problem, &candidate.placeable),
        )
    };
    let mut candidates = candidates(problem);
    candidates.sort_by_cached_key(|it| (best_possible_rank(it), it.kinds[0]));

    let (taken, steps) = (Steps::default(), effort.steps(problem));
    let for_trying = taken.budget(steps / 2);
    // With thousands of shapes, even one greedy packing takes more than all the steps.
    let at_the_most = taken.budget(steps * 2);
    let mut best_rank = (u32::MAX, Money(i64::MAX));
    for (tried, candidate) in candidates.iter_mut().enumerate() {
        let cannot_win = best_rank <= best_possible_rank(candidate);
        if cannot_win || at_the_most.is_spent() || (for_trying.is_spent() && tried >= FEWEST_TRIED)
        {
            break;
        }
        let packing = solve(problem, &candidate.kinds, Effort::Quick, steps / 50, &taken);
        best_rank = best_rank.min(packing.rank());
        candidate.packing = Some(packing);
    }

    candidates.sort_by_key(|it| (it.packing.is_none(), it.packing.as_ref().map(Packing::rank)));
    for candidate in candidates.iter_mut().take(FINALISTS) {
        if let Some(packing) = &mut candidate.packing
            && !at_the_most.is_spent()
        {
            let steps = steps / 2 / FINALISTS as u64;
            let again = solve(problem, &candidate.kinds, effort, steps, &taken);
            if again.rank() <= packing.rank() {
                *packing = again;
            }
        }
    }
    let packings = candidates.iter().filter_map(|it| it.packing.as_ref());
    let Some(best) = packings.min_by_key(|packing| packing.rank()) else {
        return solve(problem, &[], effort, steps, &taken);
    };
    let bounds = candidates
        .iter()
        .filter_map(|it| it.bound_for(problem, &best.left_out));
    Packing {
        lower_bound: bounds.min().unwrap_or_default(),
        ..best.clone()
    }
}

/// The kinds of each type that holds so many pods of each shape. Those that may cost the least for
/// `ranked_by`, a problem with the same kinds and shapes, come first.
pub fn types_by_least_cost(
    problem: &Problem,
    ranked_by: &Problem,
    counts: &[u32],
) -> Vec<Vec<usize>> {
    let mut types = candidates(problem);
    types.retain(|it| it.holds(counts));
    types.sort_by_cached_key(|it| it.least_cost(ranked_by, counts));
    types.into_iter().map(|it| it.kinds).collect()
}

fn candidates(problem: &Problem) -> Vec<Candidate> {
    let mut kinds_by_type = BTreeMap::<usize, Vec<usize>>::new();
    for (index, kind) in problem.kinds.iter().enumerate() {
        let kinds = kinds_by_type.entry(kind.instance_type).or_default();
        kinds.push(index);
    }
    let candidate = |kinds: Vec<usize>| Candidate {
        placeable: ZoneRules::new(problem, &kinds).placeable(),
        kinds,
        packing: None,
    };
    kinds_by_type.into_values().map(candidate).collect()
}

impl Candidate {
    fn holds(&self, counts: &[u32]) -> bool {
        let mut pairs = counts.iter().zip(&self.placeable);
        pairs.all(|(count, most)| count <= most)
    }

    /// A lower bound for all the pods but those left out. `None` if the type cannot hold them.
    fn bound_for(&self, problem: &Problem, left_out: &[u32]) -> Option<Money> {
        let shapes = problem.shapes.iter().zip(left_out);
        let placed = Vec::from_iter(shapes.map(|(shape, left_out)| shape.count - left_out));
        if !self.holds(&placed) {
            return None;
        }
        // The bound of a packing says nothing about other pods than its own.
        let packing = self.packing.as_ref().filter(|it| it.left_out == left_out);
        let by_packing = packing.map(|it| it.lower_bound).unwrap_or_default();
        Some(by_packing.max(self.least_cost(problem, &placed)))
    }

    /// A quick lower bound for so many pods of each shape: the fewest nodes at the lowest price.
    fn least_cost(&self, problem: &Problem, counts: &[u32]) -> Money {
        let kinds = || self.kinds.iter().map(|&index| &problem.kinds[index]);
        let mut nodes = fewest_nodes_by_rules(problem, counts);
        for resource in 0..problem.kinds[0].room.len() {
            let room = kinds().map(|kind| kind.room[resource]).fold(1, i64::max);
            let mut total = 0_i64;
            for (shape, &count) in problem.shapes.iter().zip(counts).filter(|it| *it.1 > 0) {
                let demand = shape.demand[resource];
                total = total.saturating_add(demand.saturating_mul(count.into()));
                let on_one_node = room.checked_div(demand).unwrap_or(i64::MAX);
                nodes = nodes.max(u64::from(count).div_ceil(on_one_node.max(1) as u64));
            }
            nodes = nodes.max((total as u64).div_ceil(room as u64));
        }
        let lowest_price = kinds().map(|kind| kind.cost).min().unwrap_or_default();
        let by_nodes = Money(lowest_price.0.saturating_mul(nodes as i64));
        // On a burstable type, CPU credits may be most of the cost.
        let shapes = problem.shapes.iter().zip(counts);
        let millicores: f64 = shapes
            .map(|(shape, &count)| shape.demand[CPU] as f64 * f64::from(count))
            .sum();
        let per_millicore = kinds()
            .map(least_cost_per_millicore)
            .fold(f64::INFINITY, f64::min);
        by_nodes.max(Money::at_most(
            millicores * per_millicore * ROUND_OFF_MARGIN,
        ))
    }
}

/// It is lowest when the node is full, or loaded just to its baseline.
fn least_cost_per_millicore(kind: &NodeKind) -> f64 {
    let baseline = kind.surcharge.map_or(i64::MAX, |it| it.free_millicores);
    let at = |load: i64| kind.cost_at(load).to_f64() / load.max(1) as f64;
    at(kind.room[CPU]).min(at(baseline.min(kind.room[CPU])))
}

fn fewest_nodes_by_rules(problem: &Problem, counts: &[u32]) -> u64 {
    let pairs = problem.apart_by_node.iter();
    let one_per_node = pairs.filter(|(one, other)| one == other);
    let by_conflicts = one_per_node.map(|&(shape, _)| counts[shape]);
    let by_limits = problem.node_limits.iter().map(|limit| {
        let pods: u32 = limit.shapes.iter().map(|&shape| counts[shape]).sum();
        pods.div_ceil(limit.most.max(1))
    });
    by_conflicts.chain(by_limits).max().unwrap_or(0).into()
}
