//! From fractions of nodes to whole ones.

use super::greedy;
use super::patterns::{Fractions, Patterns};
use super::stock::{Node, Stock};

/// The least share of a purchase that is made whole before the program is asked again.
const SHARE_A_ROUND: f64 = 0.2;
/// With fewer nodes than this to go, fractions say little about whole ones.
const LAST_NODES: f64 = 4.0;
/// About so many rounds share the steps.
const ROUNDS: u64 = 12;

/// Takes the nodes that the program is surest of, asks it again for the rest, and so on.
pub fn round(
    stock: &Stock,
    mut patterns: Patterns,
    mut purchase: Fractions,
    steps: u64,
) -> Vec<Node> {
    let allowance = stock.work.allow(steps);
    let mut wanted = stock.counts();
    let mut nodes = Vec::new();
    loop {
        let bought: f64 = purchase.iter().map(|(_, amount)| amount).sum();
        let before = nodes.len();
        purchase.sort_by(|one, other| other.1.total_cmp(&one.1));
        for (node, amount) in purchase {
            let needs_more = (nodes.len() - before) as f64 <= bought * SHARE_A_ROUND;
            let whole = ((amount + 1e-6) as u32).max(needs_more.into());
            let times = whole.min(node.times_in(&wanted));
            nodes.extend(node.take_from(&mut wanted, times));
        }
        if nodes.len() == before || bought < LAST_NODES || allowance.is_spent() {
            break;
        }
        purchase = patterns.buy(&wanted, stock.work.allow(steps / ROUNDS));
    }
    nodes.extend(greedy::pack(stock, &patterns.guide, wanted));
    nodes
}
