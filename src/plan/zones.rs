//! The zones that a cluster stands in.
//!
//! A spread counts every zone that has a node, so once a rule speaks of zones, all nodes must keep
//! to the same few.

use std::collections::BTreeSet;

use super::eligibility::positions;
use super::offers::NodeOffers;

/// What EKS clusters usually span.
pub const USUAL_ZONES: usize = 3;

/// Positions in [`NodeOffers::zones`], which has the best stocked first.
pub type Zones = BTreeSet<usize>;

/// The pods of one set can run in `possible`, and should have so many of those.
pub struct ZoneNeed {
    pub possible: Zones,
    pub wanted: usize,
}

pub fn zones_of(offers: &NodeOffers, kinds: &[bool]) -> Zones {
    let mut has_kind = vec![false; offers.zones.len()];
    positions(kinds).for_each(|kind| has_kind[offers.kinds[kind].zone] = true);
    positions(&has_kind).collect()
}

/// Enough zones for every need. Pods with the least choice go first, so that the others can use the
/// same zones.
pub fn choose(mut needs: Vec<ZoneNeed>) -> Zones {
    needs.sort_by_key(|need| need.possible.len());
    let mut chosen = Zones::new();
    for ZoneNeed { possible, wanted } in needs {
        let lacking = wanted.saturating_sub(possible.intersection(&chosen).count());
        let more: Vec<usize> = possible
            .difference(&chosen)
            .take(lacking)
            .copied()
            .collect();
        chosen.extend(more);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    fn need(possible: &[usize], wanted: usize) -> ZoneNeed {
        let possible = possible.iter().copied().collect();
        ZoneNeed { possible, wanted }
    }

    #[test]
    fn a_pinned_pod_brings_its_zone_and_the_best_stocked_fill_up() {
        let chosen = choose(vec![need(&[0, 1, 2, 3, 4], 3), need(&[4], 1)]);
        assert_eq!(Vec::from_iter(chosen), [0, 1, 4]);
    }
}
