//! Bettering a packing by emptying a few nodes at a time and packing their pods afresh.

use fastrand::Rng;

use super::greedy::{self, Guide};
use super::stock::{Node, Stock, cost_of};
use super::work::Allowance;
use crate::model::Money;

/// The most nodes that are emptied at once.
const MOST_EMPTIED: usize = 4;
/// How far values are shaken, so that the same pods are packed in other ways.
const SHAKE: f64 = 0.1;
/// How much dearer a repacking may be and still be kept, as a way out of a dead end.
const SETBACK: f64 = 0.015;
/// For each pod, so many tries in a row without a new best end the search.
const PATIENCE: usize = 100;

/// The cheapest packing that is seen before one reaches `goal`, or the allowance is spent.
pub fn repack(
    stock: &Stock,
    guide: &Guide,
    mut nodes: Vec<Node>,
    goal: Money,
    allowance: Allowance,
) -> Vec<Node> {
    let mut random = Rng::with_seed(1);
    let patience = PATIENCE * stock.counts().iter().sum::<u32>() as usize;
    let mut shaken = guide.clone();
    let mut best = nodes.clone();
    let mut idle_tries = 0;
    while cost_of(&best) > goal && idle_tries < patience && !allowance.is_spent() {
        let emptied = take_wasteful(&mut nodes, guide, &mut random);
        let shake = SHAKE * random.f64();
        for (shaken, value) in shaken.values.iter_mut().zip(&guide.values) {
            *shaken = value * (1.0 + shake * (random.f64() - 0.5));
        }
        let whim = SHAKE * random.f64();
        let wanted = stock.counts_on(&emptied);
        let fresh = greedy::pack_hastily(stock, &shaken, wanted, || 1.0 + whim * random.f64());

        // Among many nodes there is always a plain gain to find, and setbacks would add up.
        let setback = SETBACK * random.f64() * (10.0 / nodes.len() as f64).min(1.0);
        let is_kept = cost_of(&fresh).to_f64() <= cost_of(&emptied).to_f64() * (1.0 + setback);
        nodes.extend(if is_kept { fresh } else { emptied });
        idle_tries += 1;
        if cost_of(&nodes) < cost_of(&best) {
            best.clone_from(&nodes);
            idle_tries = 0;
        }
        stock.work.spend(2 * nodes.len() + stock.items.len());
    }
    best
}

/// A node that costs much more than its pods are worth, and a few more, wasteful or not.
fn take_wasteful(nodes: &mut Vec<Node>, guide: &Guide, random: &mut Rng) -> Vec<Node> {
    let waste = |node: &Node| node.cost.to_f64() - node.worth(&guide.values);
    let mut taken = Vec::new();
    for turn in 0..random.usize(2..=MOST_EMPTIED).min(nodes.len()) {
        let draws = match turn == 0 || random.bool() {
            true => random.usize(1..=2 + nodes.len() / 4),
            false => 1,
        };
        let drawn = (0..draws).map(|_| random.usize(..nodes.len()));
        let drawn = drawn.map(|position| (waste(&nodes[position]), position));
        let worst = drawn.max_by(|one, other| one.0.total_cmp(&other.0));
        taken.extend(worst.map(|(_, position)| nodes.swap_remove(position)));
    }
    taken
}
