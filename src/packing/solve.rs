//! From a problem to a packing: by trying every one where pods are few, and by search otherwise.

use super::exact::{self, SubsetCosts};
use super::merged::solve_merged;
use super::patterns::Patterns;
use super::problem::{Effort, LikeNodes, NodeLimit, Packing, Problem};
use super::redeal::redeal;
use super::repack::repack;
use super::stock::{Node, Pods, Portion, Stock, cost_of};
use super::work::Work;
use super::zones::{ZoneCounts, ZoneRules};
use super::{cover, greedy, rounding, variety};
use crate::error::Result;
use crate::model::Money;

/// A packing that is this near its bound is searched no further.
const NEAR_ENOUGH: f64 = 1.002;
/// Further than this from its bound, a packing may owe its cost to the zones that its pods got.
const WORTH_A_REDEAL: f64 = 1.02;
/// A bound is lowered by this factor, so that round-off cannot make it untrue.
const CAUTION: f64 = 1.0 - 1e-6;

pub fn cheapest(problem: &Problem, effort: Effort) -> Result<Packing> {
    let kinds: Vec<usize> = (0..problem.kinds.len()).collect();
    solve_merged(problem, |merged| {
        solve(
            merged,
            &kinds,
            effort,
            effort.steps(merged),
            &Work::default(),
        )
    })
}

/// With only these kinds, in about so many steps.
pub fn solve(
    problem: &Problem,
    kinds: &[usize],
    effort: Effort,
    steps: u64,
    work: &Work,
) -> Packing {
    let solver = Solver::new(problem, kinds, effort, steps, work);
    let placeable = solver.zones.placeable();
    if let Some(packing) = solver.exactly(&placeable) {
        return packing;
    }
    let deal = solver.zones.settle();
    let mut placed = vec![0; placeable.len()];
    for portion in solver.zones.portions(&deal) {
        placed[portion.shape] += portion.count;
    }
    let of_fewer = (placed != placeable).then(|| solver.exactly(&placed));
    of_fewer
        .flatten()
        .unwrap_or_else(|| solver.by_deals(deal, &placed))
}

struct Solver<'a> {
    problem: &'a Problem,
    kinds: &'a [usize],
    zones: ZoneRules<'a>,
    work: &'a Work,
    effort: Effort,
    steps: u64,
}

impl<'a> Solver<'a> {
    fn new(
        problem: &'a Problem,
        kinds: &'a [usize],
        effort: Effort,
        steps: u64,
        work: &'a Work,
    ) -> Self {
        Self {
            problem,
            kinds,
            zones: ZoneRules::new(problem, kinds),
            work,
            effort,
            steps,
        }
    }

    fn stock(&self, portions: &[Portion]) -> Stock<'_> {
        Stock::new(self.problem, portions, self.kinds, self.work)
    }

    fn percent_of_steps(&self, percent: u64) -> u64 {
        self.steps / 100 * percent
    }

    /// The optimum for so many pods of each shape, if they are few and the rules let them all run.
    fn exactly(&self, counts: &[u32]) -> Option<Packing> {
        let zones: Vec<Option<usize>> = match self.zones.have_rules() && self.zones.count > 0 {
            true => (0..self.zones.count).map(Some).collect(),
            false => vec![None],
        };
        if exact::steps_across(counts, zones.len()) > self.steps as f64 {
            return None;
        }
        let portions_in = |zone: Option<usize>, counts: &[u32]| {
            let portion = |(shape, &count)| Portion { shape, zone, count };
            counts.iter().enumerate().map(portion).collect::<Vec<_>>()
        };
        let stock_in = |&zone| self.stock(&portions_in(zone, counts));
        let stocks: Vec<Stock> = zones.iter().map(stock_in).collect();
        let tables: Vec<SubsetCosts> = stocks
            .iter()
            .map(|it| SubsetCosts::new(it, counts))
            .collect();
        let by_zone = match zones[0] {
            Some(_) => exact::across_zones(&self.zones, &tables)?,
            None => vec![tables[0].best()?],
        };

        // One stock for all zones, whose items are the shapes as they have been dealt.
        let mut portions = Vec::new();
        let mut all_pods: Vec<Pods> = Vec::new();
        for ((zone, stock), nodes) in zones.into_iter().zip(&stocks).zip(by_zone) {
            let mut dealt = portions_in(zone, &stock.counts_on(&nodes));
            dealt.retain(|portion| portion.count > 0);
            let item_of = |shape| portions.len() + dealt.partition_point(|it| it.shape < shape);
            let renamed = |&(shape, pods): &(usize, u32)| (item_of(shape), pods);
            all_pods.extend(
                nodes
                    .iter()
                    .map(|node| node.pods.iter().map(renamed).collect()),
            );
            portions.extend(dealt);
        }
        let stock = self.stock(&portions);
        let nodes = all_pods.into_iter().map(|pods| stock.cheapest_node(pods));
        let mut nodes: Vec<Node> = nodes.collect::<Option<_>>()?;
        let optimum = cost_of(&nodes);
        if self.effort == Effort::Full && nodes.len() > 1 {
            let guide = Patterns::new(&stock).guide;
            nodes = variety::lessen(&stock, &guide, nodes, self.percent_of_steps(2));
        }
        Some(self.packing(&stock, nodes, optimum))
    }

    fn by_deals(&self, first_deal: ZoneCounts, placed: &[u32]) -> Packing {
        let first = self.by_search(&self.zones.portions(&first_deal), placed);
        let is_near = first.cost().to_f64() <= first.lower_bound.to_f64() * WORTH_A_REDEAL;
        if is_near || !self.zones.have_rules() {
            return first;
        }
        let estimate = |deal: &ZoneCounts| {
            let stock = self.stock(&self.zones.portions(deal));
            let guide = Patterns::new(&stock).even_handed();
            cost_of(&greedy::pack(&stock, &guide, stock.counts()))
        };
        let allowance = self.work.allow(self.percent_of_steps(40));
        let deal = redeal(&self.zones, first_deal.clone(), estimate, allowance);
        if deal == first_deal {
            return first;
        }
        let second = self.by_search(&self.zones.portions(&deal), placed);
        std::cmp::min_by_key(first, second, Packing::cost)
    }

    fn by_search(&self, portions: &[Portion], placed: &[u32]) -> Packing {
        let stock = self.stock(portions);
        let for_packing = self.work.allow(self.percent_of_steps(80));
        let mut patterns = Patterns::new(&stock);
        let mut nodes = greedy::pack(&stock, &patterns.even_handed(), stock.counts());
        patterns.learn(&nodes);
        let purchase = patterns.buy(&stock.counts(), self.work.allow(self.percent_of_steps(35)));
        let (guide, appraisal) = (patterns.guide.clone(), patterns.appraisal.clone());
        let goal = Money::at_most(appraisal.bound * NEAR_ENOUGH);

        let rounded = rounding::round(&stock, patterns, purchase, self.percent_of_steps(25));
        if cost_of(&rounded) < cost_of(&nodes) {
            nodes = rounded;
        }
        let steps = for_packing.left().max(self.percent_of_steps(15));
        nodes = repack(&stock, &guide, nodes, goal, self.work.allow(steps));
        let cost = cost_of(&nodes);
        if self.effort == Effort::Full {
            nodes = variety::lessen(&stock, &guide, nodes, self.percent_of_steps(15));
        }
        let bound = match self.zones.have_rules() {
            true => self.bound_in_any_zones(placed, cost),
            false => self.bound(&stock, &appraisal, cost),
        };
        self.packing(&stock, nodes, bound)
    }

    /// A bound that holds for every way to keep the zone rules, and not only for the one taken.
    fn bound_in_any_zones(&self, placed: &[u32], reached: Money) -> Money {
        let (portions, most_in_zone) = self.zones.certain(placed);
        let mut relaxed = self.problem.clone();
        for (shape, most) in most_in_zone.into_iter().enumerate() {
            if most < placed[shape] {
                let shapes = vec![shape];
                relaxed.node_limits.push(NodeLimit { shapes, most });
            }
        }
        let stock = Stock::new(&relaxed, &portions, self.kinds, self.work);
        let mut patterns = Patterns::new(&stock);
        if self.is_worth_proving(patterns.appraisal.bound, reached) {
            patterns.buy(&stock.counts(), self.work.allow(self.percent_of_steps(15)));
        }
        self.bound(&stock, &patterns.appraisal, reached)
    }

    /// The appraisal's bound, raised by the fact that nodes come whole.
    fn bound(&self, stock: &Stock, appraisal: &cover::Appraisal, reached: Money) -> Money {
        let by_whole_nodes = self
            .is_worth_proving(appraisal.bound, reached)
            .then(|| cover::bound(stock, appraisal, self.percent_of_steps(15)));
        let bound = appraisal.bound.max(by_whole_nodes.flatten().unwrap_or(0.0));
        Money::at_most(bound * CAUTION)
    }

    fn is_worth_proving(&self, bound: f64, reached: Money) -> bool {
        self.effort == Effort::Full && bound * NEAR_ENOUGH < reached.to_f64()
    }

    fn packing(&self, stock: &Stock, nodes: Vec<Node>, lower_bound: Money) -> Packing {
        let mut left_out: Vec<u32> = self.problem.shapes.iter().map(|it| it.count).collect();
        let mut all = Vec::new();
        for node in nodes {
            let shaped = |(item, count): (usize, u32)| (stock.items[item].shape, count);
            let pods: Vec<_> = node.pods.into_iter().map(shaped).collect();
            for &(shape, count) in &pods {
                left_out[shape] -= count;
            }
            all.push(LikeNodes {
                kind: stock.bins[node.bin].index,
                count: 1,
                pods,
                cost: node.cost,
            });
        }
        Packing {
            nodes: all,
            left_out,
            lower_bound,
        }
    }
}

#[cfg(test)]
mod tests;
