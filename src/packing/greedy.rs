//! Packing one node at a time, each the best buy at given values.

use super::exact::{self, SubsetCosts};
use super::knapsack::{Knapsack, NOISE, Rates};
use super::stock::{Node, Stock, cost_of, pods_of};
use crate::model::Money;

/// What guides a search: each item's value, and for each bin the rates that go with them.
#[derive(Clone)]
pub struct Guide {
    pub values: Vec<f64>,
    pub rates: Vec<Rates>,
}

impl Guide {
    /// Every pod gets some value, so that one that rides for free is still taken along.
    pub fn new(mut values: Vec<f64>, rates: Vec<Rates>) -> Self {
        for value in &mut values {
            *value += 100.0 * NOISE;
        }
        Self { values, rates }
    }
}

/// The last pods are packed exactly, once that takes no more steps than this.
const EXACT_STEPS: f64 = 1500.0;

/// Packs all of `wanted`.
pub fn pack(stock: &Stock, guide: &Guide, wanted: Vec<u32>) -> Vec<Node> {
    pack_by(stock, wanted, |wanted| {
        best_buy(stock, guide, wanted, 6, &mut || 1.0)
    })
}

/// As [`pack`], with less care. `whim` scales the promise of each bin.
pub fn pack_hastily(
    stock: &Stock,
    guide: &Guide,
    wanted: Vec<u32>,
    mut whim: impl FnMut() -> f64,
) -> Vec<Node> {
    pack_by(stock, wanted, |wanted| {
        best_buy(stock, guide, wanted, 2, &mut whim)
    })
}

/// A way to end a packing early: so many of its nodes, and these for all the other pods.
struct Ending {
    total: Money,
    kept: usize,
    rest: Vec<Node>,
}

fn pack_by(
    stock: &Stock,
    mut wanted: Vec<u32>,
    mut next_node: impl FnMut(&[u32]) -> Option<Node>,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut spent = Money(0);
    let mut best: Option<Ending> = None;
    loop {
        let are_few = exact::steps(&wanted) < EXACT_STEPS;
        let rest = match are_few {
            true => SubsetCosts::new(stock, &wanted).best(),
            false => stock.cheapest_node(pods_of(&wanted)).map(|node| vec![node]),
        };
        let ending = rest.map(|rest| Ending {
            total: Money(spent.0.saturating_add(cost_of(&rest).0)),
            kept: nodes.len(),
            rest,
        });
        best = best.into_iter().chain(ending).min_by_key(|it| it.total);
        if are_few || best.as_ref().is_some_and(|best| best.total <= spent) {
            break;
        }
        let Some(node) = next_node(&wanted) else {
            break;
        };
        // Only half as often as it could be had, since the best buy changes as pods run out.
        let times = node.times_in(&wanted).div_ceil(2);
        let bought = node.take_from(&mut wanted, times);
        spent = Money(spent.0.saturating_add(cost_of(&bought).0));
        nodes.extend(bought);
    }
    if let Some(Ending { kept, rest, .. }) = best {
        nodes.truncate(kept);
        nodes.extend(rest);
    }
    nodes
}

/// Fills the `breadth` bins that promise the most value for their cost, and takes the best.
fn best_buy(
    stock: &Stock,
    guide: &Guide,
    wanted: &[u32],
    breadth: usize,
    whim: &mut impl FnMut() -> f64,
) -> Option<Node> {
    let pods = pods_of(wanted);
    let mut promising = Vec::new();
    for (bin, rates) in guide.rates.iter().enumerate() {
        let knapsack = Knapsack::new(stock, bin, &guide.values, &pods);
        let cost = stock.bins[bin].kind.cost.to_f64();
        if let Some(promise) = knapsack.promise(rates) {
            promising.push((promise / cost.max(NOISE) * whim(), knapsack, rates));
        }
    }
    promising.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut best: Option<(f64, Node)> = None;
    for (promise, knapsack, rates) in promising.into_iter().take(breadth) {
        if best
            .as_ref()
            .is_some_and(|(bargain, _)| *bargain >= promise)
        {
            break;
        }
        let mut load = knapsack.greedy(rates);
        knapsack.improve(&mut load);
        let Some(node) = knapsack.node(&load) else {
            continue;
        };
        let bargain = node.worth(&guide.values) / node.cost.to_f64().max(NOISE);
        if best.as_ref().is_none_or(|(highest, _)| bargain > *highest) {
            best = Some((bargain, node));
        }
    }
    let alone = || stock.cheapest_node(vec![(pods.first()?.0, 1)]);
    best.map(|(_, node)| node).or_else(alone)
}
