//! Packs one node after another, each time the one whose pods are worth the most for its cost.

use super::knapsack::{Knapsack, ResourcePrices};
use super::space::{NOISE, Node, SearchSpace, cost_of, pods_of};
use crate::model::Money;

/// For each node, so many of the most promising bins are filled and compared.
const BINS_TRIED: usize = 2;

/// What steers the packing: each item's value, and each bin's resource prices at those values.
#[derive(Clone)]
pub struct Valuation {
    pub values: Vec<f64>,
    pub prices: Vec<ResourcePrices>,
}

impl Valuation {
    /// Every pod gets some value, since one that is worth nothing would never be packed.
    pub fn new(mut values: Vec<f64>, prices: Vec<ResourcePrices>) -> Self {
        for value in &mut values {
            *value += 100.0 * NOISE;
        }
        Self { values, prices }
    }
}

/// Packs so many pods of each item.
pub fn pack(space: &SearchSpace, valuation: &Valuation, wanted: Vec<u32>) -> Vec<Node> {
    pack_with_jitter(space, valuation, wanted, || 1.0)
}

/// A way to finish early: keep the first nodes, and put all the other pods on one more.
///
/// Measured: without it, plans cost 0.1% more (at most 1.7%).
struct Shortcut {
    total: Money,
    kept: usize,
    last_node: Node,
}

/// As [`pack`], but `jitter` gives a factor for how promising each bin looks.
pub fn pack_with_jitter(
    space: &SearchSpace,
    valuation: &Valuation,
    mut wanted: Vec<u32>,
    mut jitter: impl FnMut() -> f64,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut spent = Money(0);
    let mut shortcut: Option<Shortcut> = None;
    while shortcut.as_ref().is_none_or(|it| spent < it.total) {
        let pods = pods_of(&wanted);
        if pods.is_empty() {
            return nodes;
        }
        let next = best_node(space, valuation, &pods, &mut jitter);
        if let Some(last_node) = space.cheapest_node(pods) {
            let total = Money(spent.0.saturating_add(last_node.cost.0));
            if shortcut.as_ref().is_none_or(|it| total < it.total) {
                let kept = nodes.len();
                shortcut = Some(Shortcut {
                    total,
                    kept,
                    last_node,
                });
            }
        }
        let Some(node) = next else { break };
        let times = node.times_in(&wanted);
        let bought = node.take_from(&mut wanted, times);
        spent = Money(spent.0.saturating_add(cost_of(&bought).0));
        nodes.extend(bought);
    }
    if let Some(shortcut) = shortcut {
        nodes.truncate(shortcut.kept);
        nodes.push(shortcut.last_node);
    }
    nodes
}

/// The node with the most value for its cost that can be filled from these pods.
fn best_node(
    space: &SearchSpace,
    valuation: &Valuation,
    pods: &[(usize, u32)],
    jitter: &mut impl FnMut() -> f64,
) -> Option<Node> {
    let mut bins = Vec::<(f64, Knapsack, &ResourcePrices)>::with_capacity(BINS_TRIED + 1);
    for (bin, prices) in valuation.prices.iter().enumerate() {
        let knapsack = Knapsack::new(space, bin, &valuation.values, pods);
        let cost = space.bins[bin].kind.cost.to_f64();
        if let Some(value) = knapsack.estimate(prices) {
            let promise = value / cost.max(NOISE) * jitter();
            let rank = bins.partition_point(|&(better, ..)| better >= promise);
            bins.insert(rank, (promise, knapsack, prices));
            bins.truncate(BINS_TRIED);
        }
    }
    let mut best: Option<(f64, Node)> = None;
    for (estimate, knapsack, prices) in bins {
        if best.as_ref().is_some_and(|(ratio, _)| *ratio >= estimate) {
            break;
        }
        let mut load = knapsack.fill(prices);
        knapsack.improve(&mut load);
        let Some(node) = knapsack.node(&load) else {
            continue;
        };
        let ratio = node.value_per_cost(&valuation.values);
        if best.as_ref().is_none_or(|(highest, _)| ratio > *highest) {
            best = Some((ratio, node));
        }
    }
    let with_one_pod = || space.cheapest_node(vec![(pods.first()?.0, 1)]);
    best.map(|(_, node)| node).or_else(with_one_pod)
}
