//! Improves the assignment of pods to zones, by letting the pods in two zones change places.
//!
//! Measured: without it, 2 of 8 sets with rules by zone cost 1.4% and 3.7% more.

use super::budget::Budget;
use super::zones::{ZoneCounts, ZoneRules};
use crate::model::Money;

/// The best assignment that is found before no swap helps, or the budget is spent.
pub fn rebalance_zones(
    rules: &ZoneRules,
    mut assignment: ZoneCounts,
    estimate_cost: impl Fn(&ZoneCounts) -> Money,
    budget: Budget,
) -> ZoneCounts {
    let swaps = rules.swaps();
    let mut least = estimate_cost(&assignment);
    let mut idle_swaps = 0;
    for (shapes, one, other) in swaps.iter().cycle() {
        if idle_swaps == swaps.len() || budget.is_spent() {
            break;
        }
        idle_swaps += 1;
        let mut swapped = assignment.clone();
        for &shape in shapes {
            swapped[shape].swap(*one, *other);
        }
        if swapped == assignment || !rules.have_nodes_for(&swapped) || !rules.accept(&swapped) {
            continue;
        }
        let cost = estimate_cost(&swapped);
        if cost < least {
            (assignment, least, idle_swaps) = (swapped, cost, 0);
        }
    }
    assignment
}
