//! Runs the stages in order, and shares the steps among them.

use super::budget::{Budget, Steps};
use super::columns::Columns;
use super::cover::{self, DualBound};
use super::exact::{self, SubsetCosts};
use super::fewer_types::drop_types;
use super::greedy;
use super::merge::solve_merged;
use super::problem::{Effort, PackedNodes, Packing, Problem};
use super::rebalance::rebalance_zones;
use super::repack::repack;
use super::space::{MOST_ITEMS, Node, Pods, Portion, SearchSpace, cost_of};
use super::zones::{ZoneCounts, ZoneRules};
use crate::model::Money;

/// A packing that is this near its bound is searched no further.
const NEAR_ENOUGH: f64 = 1.002;
/// Further than this from its bound, a packing may owe its cost to the zones that its pods got.
const WORTH_REBALANCING: f64 = 1.02;
/// A bound is lowered by this factor, so that round-off cannot make it untrue.
pub const ROUND_OFF_MARGIN: f64 = 1.0 - 1e-6;

pub fn cheapest(problem: &Problem, effort: Effort) -> Packing {
    let kinds = Vec::from_iter(0..problem.kinds.len());
    solve_merged(problem, |merged| {
        solve(
            merged,
            &kinds,
            effort,
            effort.steps(merged),
            &Steps::default(),
        )
    })
}

/// With only these kinds, in about so many steps. They are counted in `taken`.
pub fn solve(
    problem: &Problem,
    kinds: &[usize],
    effort: Effort,
    steps: u64,
    taken: &Steps,
) -> Packing {
    let solver = Solver::new(problem, kinds, effort, steps, taken);
    let placeable = solver.zones.placeable();
    if let Some(packing) = solver.exactly(&placeable) {
        return packing;
    }
    let assignment = solver.zones.assign();
    let mut placed = vec![0; placeable.len()];
    for portion in solver.zones.portions(&assignment) {
        placed[portion.shape] += portion.count;
    }
    // If rules by zone leave pods out, the rest may be few enough to pack exactly.
    if placed != placeable
        && let Some(packing) = solver.exactly(&placed)
    {
        return packing;
    }
    solver.search_across_zones(assignment, &placed)
}

struct Solver<'a> {
    problem: &'a Problem,
    kinds: &'a [usize],
    zones: ZoneRules<'a>,
    effort: Effort,
    steps: u64,
    taken: &'a Steps,
}

impl<'a> Solver<'a> {
    fn new(
        problem: &'a Problem,
        kinds: &'a [usize],
        effort: Effort,
        steps: u64,
        taken: &'a Steps,
    ) -> Self {
        Self {
            problem,
            kinds,
            zones: ZoneRules::new(problem, kinds),
            effort,
            steps,
            taken,
        }
    }

    fn space(&self, portions: &[Portion]) -> SearchSpace<'_> {
        SearchSpace::new(self.problem, portions, self.kinds, self.taken)
    }

    /// This share of the steps, from now on.
    fn budget(&self, percent: u64) -> Budget<'_> {
        self.taken.budget(self.steps / 100 * percent)
    }

    /// The optimum for so many pods of each shape, if they are few and the rules let them all run.
    fn exactly(&self, counts: &[u32]) -> Option<Packing> {
        let is_by_zone = self.zones.has_any() && self.zones.count > 0;
        let zones = if is_by_zone {
            Vec::from_iter((0..self.zones.count).map(Some))
        } else {
            vec![None]
        };
        if exact::steps(counts, zones.len()) > self.steps as f64 {
            return None;
        }
        let portions_in = |zone: Option<usize>, counts: &[u32]| {
            let portion = |(shape, &count)| Portion { shape, zone, count };
            Vec::from_iter(counts.iter().enumerate().map(portion))
        };
        let space_in = |&zone| self.space(&portions_in(zone, counts));
        let spaces = Vec::from_iter(zones.iter().map(space_in));
        let tables = Vec::from_iter(spaces.iter().map(|it| SubsetCosts::new(it, counts)));
        let nodes_by_zone = if is_by_zone {
            exact::across_zones(&self.zones, &tables)?
        } else {
            vec![tables[0].best()?]
        };

        // Each zone had its own space. Move all nodes into one, with an item for each shape and zone.
        let mut portions = Vec::new();
        let mut all_pods: Vec<Pods> = Vec::new();
        for ((zone, space), nodes) in zones.into_iter().zip(&spaces).zip(nodes_by_zone) {
            let mut in_zone = portions_in(zone, &space.counts_on(&nodes));
            in_zone.retain(|portion| portion.count > 0);
            let item_of = |shape| portions.len() + in_zone.partition_point(|it| it.shape < shape);
            for node in nodes {
                let pods = node
                    .pods
                    .iter()
                    .map(|&(shape, pods)| (item_of(shape), pods));
                all_pods.push(pods.collect());
            }
            portions.extend(in_zone);
        }
        let space = self.space(&portions);
        let nodes = all_pods.into_iter().map(|pods| space.cheapest_node(pods));
        let mut nodes: Vec<Node> = nodes.collect::<Option<_>>()?;
        let optimum = cost_of(&nodes);
        if self.effort == Effort::Full && nodes.len() > 1 {
            let valuation = Columns::new(&space).valuation;
            nodes = drop_types(&space, &valuation, nodes, self.budget(2));
        }
        Some(self.packing(&space, nodes, optimum))
    }

    /// Searches with this assignment to zones and, if that ends far from the bound, with another.
    fn search_across_zones(&self, assignment: ZoneCounts, placed: &[u32]) -> Packing {
        let first = self.search(&assignment, placed);
        let is_near = first.cost().to_f64() <= first.lower_bound.to_f64() * WORTH_REBALANCING;
        let has_many_items = self.zones.portions(&assignment).len() > MOST_ITEMS;
        if is_near || has_many_items || !self.zones.has_any() {
            return first;
        }
        let greedy_cost = |assignment: &ZoneCounts| {
            let space = self.space(&self.zones.portions(assignment));
            let valuation = Columns::new(&space).valuation;
            cost_of(&greedy::pack(&space, &valuation, space.counts()))
        };
        let other = rebalance_zones(
            &self.zones,
            assignment.clone(),
            greedy_cost,
            self.budget(40),
        );
        if other == assignment {
            return first;
        }
        std::cmp::min_by_key(first, self.search(&other, placed), Packing::cost)
    }

    fn search(&self, assignment: &ZoneCounts, placed: &[u32]) -> Packing {
        let space = self.space(&self.zones.portions(assignment));
        let for_packing = self.budget(80);
        let mut columns = Columns::new(&space);
        let greedy = greedy::pack(&space, &columns.valuation, space.counts());
        let fractional = columns.generate(&greedy, self.budget(35));
        let rounded = columns.round(fractional, self.budget(25));
        let mut nodes = std::cmp::min_by_key(greedy, rounded, |nodes| cost_of(nodes));

        let goal = Money::at_most(columns.bound.cost * NEAR_ENOUGH);
        let budget = std::cmp::max_by_key(for_packing, self.budget(15), |it| it.left());
        nodes = repack(&space, &columns.valuation, nodes, goal, budget);
        let reached = cost_of(&nodes);
        if self.effort == Effort::Full {
            nodes = drop_types(&space, &columns.valuation, nodes, self.budget(15));
        }
        let bound = if self.zones.has_any() {
            self.bound_for_any_assignment(placed, reached)
        } else {
            self.bound(&space, &columns.bound, reached)
        };
        self.packing(&space, nodes, bound)
    }

    /// A bound that holds for every assignment to zones, and not only for the one that was searched.
    fn bound_for_any_assignment(&self, placed: &[u32], reached: Money) -> Money {
        let (portions, limits) = self.zones.relax(placed);
        let mut relaxed = self.problem.clone();
        relaxed.node_limits.extend(limits);
        let space = SearchSpace::new(&relaxed, &portions, self.kinds, self.taken);
        let mut columns = Columns::new(&space);
        // Measured: without this, the bound is 0.6% lower (at most 2.3%) under rules by zone.
        if self.is_worth_raising(&columns.bound, reached) {
            columns.generate(&[], self.budget(15));
        }
        self.bound(&space, &columns.bound, reached)
    }

    fn bound(&self, space: &SearchSpace, dual: &DualBound, reached: Money) -> Money {
        let mut bound = dual.cost;
        if self.is_worth_raising(dual, reached) {
            let by_whole_nodes = cover::bound_by_whole_nodes(space, dual, self.budget(15).left());
            bound = bound.max(by_whole_nodes.unwrap_or(0.0));
        }
        Money::at_most(bound * ROUND_OFF_MARGIN)
    }

    /// `reached` is the cost of the best packing. It decides only whether more work is done.
    fn is_worth_raising(&self, bound: &DualBound, reached: Money) -> bool {
        self.effort == Effort::Full && bound.cost * NEAR_ENOUGH < reached.to_f64()
    }

    /// The nodes in the problem's terms: shapes and kinds in place of items and bins.
    fn packing(&self, space: &SearchSpace, nodes: Vec<Node>, lower_bound: Money) -> Packing {
        let mut left_out = Vec::from_iter(self.problem.shapes.iter().map(|it| it.count));
        let mut packed = Vec::new();
        for node in nodes {
            let by_shape = |(item, count): (usize, u32)| (space.items[item].shape, count);
            let pods = Vec::from_iter(node.pods.into_iter().map(by_shape));
            for &(shape, count) in &pods {
                left_out[shape] -= count;
            }
            packed.push(PackedNodes {
                kind: space.bins[node.bin].index,
                count: 1,
                pods,
                cost: node.cost,
            });
        }
        Packing {
            nodes: packed,
            left_out,
            lower_bound,
        }
    }
}

#[cfg(test)]
mod tests;
