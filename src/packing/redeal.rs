//! Bettering the deal of pods to zones, one move at a time.

use super::work::Allowance;
use super::zones::{ZoneCounts, ZoneRules};
use crate::model::Money;

/// The best deal that is found before no move helps, or the allowance is spent.
pub fn redeal(
    rules: &ZoneRules,
    mut deal: ZoneCounts,
    estimate: impl Fn(&ZoneCounts) -> Money,
    allowance: Allowance,
) -> ZoneCounts {
    let moves = rules.moves();
    let mut least = estimate(&deal);
    let mut idle_moves = 0;
    for change in moves.iter().cycle() {
        if idle_moves == moves.len() || allowance.is_spent() {
            break;
        }
        idle_moves += 1;
        let Some(changed) = rules.after(change, &deal) else {
            continue;
        };
        let cost = estimate(&changed);
        if cost < least {
            (deal, least, idle_moves) = (changed, cost, 0);
        }
    }
    deal
}
