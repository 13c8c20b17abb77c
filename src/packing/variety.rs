//! Among fleets of about equal cost, one with fewer instance types.

use std::collections::{BTreeMap, BTreeSet};

use super::greedy::{self, Guide};
use super::repack::repack;
use super::stock::{Node, Stock, cost_of, pods_of};
use crate::model::Money;

/// How much more a fleet may cost for having fewer types.
const ABOUT_EQUAL: f64 = 0.005;
/// About so many failed attempts share the steps.
const ATTEMPTS: u64 = 8;

/// Tries to do without each type in turn, starting with the one that the least is spent on.
pub fn lessen(stock: &Stock, guide: &Guide, mut nodes: Vec<Node>, steps: u64) -> Vec<Node> {
    let allowance = stock.work.allow(steps);
    let most = Money::at_most(cost_of(&nodes).to_f64() * (1.0 + ABOUT_EQUAL));
    let type_of = |node: &Node| stock.bins[node.bin].kind.instance_type;
    let mut spent = BTreeMap::new();
    for node in &nodes {
        *spent.entry(type_of(node)).or_insert(0.0) += node.cost.to_f64();
    }
    let mut types: Vec<usize> = spent.keys().copied().collect();
    types.sort_by(|one, other| spent[one].total_cmp(&spent[other]));

    for dropped in types {
        let mut others: BTreeSet<usize> = nodes.iter().map(type_of).collect();
        if !others.remove(&dropped) || allowance.is_spent() {
            continue;
        }
        let narrowed = stock.with_only(&others);
        let (emptied, mut attempt): (Vec<Node>, Vec<Node>) = nodes
            .iter()
            .cloned()
            .partition(|node| type_of(node) == dropped);
        let wanted = stock.counts_on(&emptied);
        let has_a_node = |(item, _)| narrowed.cheapest_node(vec![(item, 1)]).is_some();
        if !pods_of(&wanted).into_iter().all(has_a_node) {
            continue;
        }
        attempt.extend(greedy::pack(&narrowed, guide, wanted));
        let attempt = repack(
            &narrowed,
            guide,
            attempt,
            most,
            stock.work.allow(steps / ATTEMPTS),
        );
        if cost_of(&attempt) <= most {
            nodes = attempt;
        }
    }
    nodes
}
