//! The cheapest fleet of a single instance type.

use std::collections::BTreeMap;

use super::merged::solve_merged;
use super::problem::{CPU, Effort, NodeKind, Packing, Problem};
use super::solve::solve;
use super::work::Work;
use super::zones::ZoneRules;
use crate::error::Result;
use crate::model::Money;

/// How many types are packed in a hurry, and how many of those then with care.
const FEWEST_TRIED: usize = 6;
const FINALISTS: usize = 2;

/// One type, with what is known of it before any packing.
struct Entrant {
    kinds: Vec<usize>,
    left_out: u32,
    least_cost: Money,
}

/// Of the types that leave out the fewest pods. The bound holds for fleets of one such type.
pub fn of_one_type(problem: &Problem, effort: Effort) -> Result<Packing> {
    solve_merged(problem, |merged| best_type(merged, effort))
}

fn best_type(problem: &Problem, effort: Effort) -> Packing {
    let mut kinds_by_type: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (index, kind) in problem.kinds.iter().enumerate() {
        kinds_by_type
            .entry(kind.instance_type)
            .or_default()
            .push(index);
    }
    let entrants = kinds_by_type
        .into_values()
        .map(|kinds| Entrant::new(problem, kinds));
    let mut entrants: Vec<Entrant> = entrants.collect();
    entrants.sort_by_key(|it| (it.left_out, it.least_cost, it.kinds[0]));

    let work = Work::default();
    let steps = effort.steps(problem);
    let for_trying = work.allow(steps / 2);
    let mut tried: Vec<(Packing, &Entrant)> = Vec::new();
    for entrant in &entrants {
        let best = tried.iter().map(|(packing, _)| packing.standing()).min();
        let is_hopeless = best.is_some_and(|best| best <= (entrant.left_out, entrant.least_cost));
        if is_hopeless || (for_trying.is_spent() && tried.len() >= FEWEST_TRIED) {
            break;
        }
        let packing = solve(problem, &entrant.kinds, Effort::Quick, steps / 50, &work);
        tried.push((packing, entrant));
    }
    let untried = entrants
        .get(tried.len())
        .map(|it| (it.left_out, it.least_cost));
    tried.sort_by_key(|(packing, _)| packing.standing());
    for (packing, entrant) in tried.iter_mut().take(FINALISTS) {
        let again = solve(
            problem,
            &entrant.kinds,
            effort,
            steps / 2 / FINALISTS as u64,
            &work,
        );
        if again.standing() <= packing.standing() {
            *packing = again;
        }
    }
    let bounds = tried
        .iter()
        .map(|(packing, _)| (packing.standing().0, packing.lower_bound));
    let lower_bound = bounds.chain(untried).min().unwrap_or_default().1;
    let packings = tried.into_iter().map(|(packing, _)| packing);
    let best = packings.min_by_key(Packing::standing);
    let best = best.unwrap_or_else(|| solve(problem, &[], effort, steps, &work));
    Packing {
        lower_bound: lower_bound.min(best.cost()),
        ..best
    }
}

impl Entrant {
    fn new(problem: &Problem, kinds: Vec<usize>) -> Self {
        let zones = ZoneRules::new(problem, &kinds);
        let counts = zones.placeable();
        let all = problem.shapes.iter().map(|shape| shape.count).sum::<u32>();
        let of_type = || kinds.iter().map(|&index| &problem.kinds[index]);
        let mut nodes = fewest_nodes_by_rules(problem, &counts);
        for resource in 0..problem.kinds[0].room.len() {
            let room = of_type().map(|kind| kind.room[resource]).fold(1, i64::max);
            let mut total = 0_i64;
            for (shape, &count) in problem.shapes.iter().zip(&counts).filter(|it| *it.1 > 0) {
                let demand = shape.demand[resource];
                total = total.saturating_add(demand.saturating_mul(count.into()));
                let on_one_node = room.checked_div(demand).unwrap_or(i64::MAX);
                nodes = nodes.max(u64::from(count).div_ceil(on_one_node as u64));
            }
            nodes = nodes.max((total as u64).div_ceil(room as u64));
        }
        let shapes = problem.shapes.iter().zip(&counts);
        let millicores = shapes.map(|(shape, &count)| shape.demand[CPU] as f64 * f64::from(count));
        let millicores: f64 = millicores.sum();
        let by_nodes = of_type()
            .map(|kind| kind.cost.0)
            .min()
            .unwrap_or(0)
            .saturating_mul(nodes as i64);
        let by_cpu = of_type()
            .map(least_per_millicore)
            .fold(f64::INFINITY, f64::min)
            * millicores;
        Self {
            left_out: all - counts.iter().sum::<u32>(),
            least_cost: Money(by_nodes.max(by_cpu as i64)),
            kinds,
        }
    }
}

/// In units of [`Money`]. A burstable node gives CPU cheapest at its allowance, or when it is full.
fn least_per_millicore(kind: &NodeKind) -> f64 {
    let allowance = kind
        .surcharge
        .map(|it| it.free_millicores.min(kind.room[CPU]));
    let loads = allowance
        .into_iter()
        .chain([kind.room[CPU]])
        .map(|load| load.max(1));
    let rates = loads.map(|load| kind.cost_at(load).0 as f64 / load as f64);
    rates.fold(f64::INFINITY, f64::min)
}

fn fewest_nodes_by_rules(problem: &Problem, counts: &[u32]) -> u64 {
    let loners = problem
        .apart_by_node
        .iter()
        .filter(|(one, other)| one == other);
    let for_loners = loners.map(|&(shape, _)| counts[shape]);
    let for_limits = problem.node_limits.iter().map(|limit| {
        let pods: u32 = limit.shapes.iter().map(|&shape| counts[shape]).sum();
        pods.div_ceil(limit.most.max(1))
    });
    for_loners.chain(for_limits).max().unwrap_or(0).into()
}
