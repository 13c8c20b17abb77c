//! Local search: empties a few nodes, packs their pods again, and keeps that unless it costs more.
//!
//! Measured: without it, plans cost 1.9% more (at most 8.9%).

use fastrand::Rng;

use super::budget::Budget;
use super::greedy::{self, Valuation};
use super::space::{Node, SearchSpace, cost_of};
use crate::model::Money;

/// The most nodes that are emptied at once.
const MOST_EMPTIED: usize = 4;
/// How far values are changed at random, so that the same pods are packed in other ways.
///
/// Measured: without it, plans cost 0.4% more (at most 2.4%).
const JITTER: f64 = 0.1;
/// For each pod, so many tries in a row without a gain end the search.
const PATIENCE: usize = 100;

/// Stops once the packing costs no more than `goal`, or the budget is spent.
pub fn repack(
    space: &SearchSpace,
    valuation: &Valuation,
    mut nodes: Vec<Node>,
    goal: Money,
    budget: Budget,
) -> Vec<Node> {
    let mut random = Rng::with_seed(1);
    let patience = PATIENCE * space.counts().iter().sum::<u32>() as usize;
    let mut jittered = valuation.clone();
    let mut idle_tries = 0;
    while cost_of(&nodes) > goal && idle_tries < patience && !budget.is_spent() {
        let emptied = take_some(&mut nodes, valuation, &mut random);
        let value_jitter = JITTER * random.f64();
        for (jittered, value) in jittered.values.iter_mut().zip(&valuation.values) {
            *jittered = value * (1.0 + value_jitter * (random.f64() - 0.5));
        }
        let bin_jitter = JITTER * random.f64();
        let factor = || 1.0 + bin_jitter * random.f64();
        let fresh = greedy::pack_with_jitter(space, &jittered, space.counts_on(&emptied), factor);

        let (before, after) = (cost_of(&emptied), cost_of(&fresh));
        idle_tries = if after < before { 0 } else { idle_tries + 1 };
        nodes.extend(if after <= before { fresh } else { emptied });
        space.steps.spend(2 * nodes.len() + space.items.len());
    }
    nodes
}

/// Takes out a node that costs much more than its pods are worth, and a few more, wasteful or not.
///
/// Measured: with all nodes drawn at random, plans cost 0.2% more (at most 0.9%).
fn take_some(nodes: &mut Vec<Node>, valuation: &Valuation, random: &mut Rng) -> Vec<Node> {
    let waste = |node: &Node| node.cost.to_f64() - node.value(&valuation.values);
    let mut taken = Vec::new();
    for turn in 0..random.usize(2..=MOST_EMPTIED).min(nodes.len()) {
        // The more nodes are drawn, the more wasteful is the worst of them.
        let draws = if turn == 0 || random.bool() {
            random.usize(1..=2 + nodes.len() / 4)
        } else {
            1
        };
        let drawn = (0..draws).map(|_| random.usize(..nodes.len()));
        let drawn = drawn.map(|position| (waste(&nodes[position]), position));
        if let Some((_, worst)) = drawn.max_by(|one, other| one.0.total_cmp(&other.0)) {
            taken.push(nodes.swap_remove(worst));
        }
    }
    taken
}
