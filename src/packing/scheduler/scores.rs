//! The scores that compare a node with the other feasible ones, and the choice of the best node.

use wide::{f32x4, i32x4};

use super::block::{Block, LANES};
use super::model::{Model, TIE_BREAKS};
use super::rules::Rules;
use super::{ByTopology, PodProfile};

/// The weight of the spread and affinity scores. Each of the two resource scores has 1.
const RULE_WEIGHT: f32 = 2.0;
const TAINT_WEIGHT: f32 = 3.0;

/// The nodes that pass the filters for one pod.
#[derive(Default)]
pub struct Feasible {
    blocks: Vec<Scored>,
    pub nodes: usize,
    /// A bit for each zone that has one.
    zones: u64,
}

struct Scored {
    block: usize,
    zone: usize,
    /// Minus infinity in the lanes that are not feasible.
    scores: f32x4,
    /// The score of one plugin, before it is scaled to 100.
    raw: f32x4,
}

/// The value of each tally of the `rules` on each node, and in each zone.
pub struct Tallies {
    /// By tally, and then by block or zone.
    on_node: Vec<i32x4>,
    in_zone: Vec<i32>,
    blocks: usize,
    zones: usize,
}

impl Tallies {
    pub fn new(model: &Model, blocks: usize) -> Self {
        Self {
            on_node: vec![i32x4::ZERO; model.tallies * blocks],
            in_zone: vec![0; model.tallies * model.zones],
            blocks,
            zones: model.zones,
        }
    }

    #[inline]
    pub fn by_block(&self, tally: usize) -> &[i32x4] {
        &self.on_node[tally * self.blocks..][..self.blocks]
    }

    #[inline]
    pub fn by_zone(&self, tally: usize) -> &[i32] {
        &self.in_zone[tally * self.zones..][..self.zones]
    }

    /// Counts so many pods more on the node whose lane is set in `chosen`.
    #[inline]
    pub fn add(&mut self, rules: &Rules, (block, zone): (usize, usize), chosen: i32x4, pods: i32) {
        for &(tally, weight) in &rules.counts_in {
            self.on_node[tally * self.blocks + block] += chosen & i32x4::splat(weight * pods);
            self.in_zone[tally * self.zones + zone] += weight * pods;
        }
    }
}

impl Feasible {
    pub fn clear(&mut self) {
        self.blocks.clear();
        (self.nodes, self.zones) = (0, 0);
    }

    #[inline]
    pub fn add(&mut self, position: usize, block: &Block) {
        self.nodes += block.feasible;
        self.zones |= 1 << (block.zone % 64);
        self.blocks.push(Scored {
            block: position,
            zone: block.zone,
            scores: block.scores,
            raw: f32x4::ZERO,
        });
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Adds the score of PodTopologySpread.
    pub fn score_spread(&mut self, model: &Model, rules: &Rules, tallies: &Tallies) {
        let ByTopology { node, zone } = rules.soft_spreads;
        let has_siblings = |(tally, _)| tallies.by_zone(tally).iter().any(|&pods| pods > 0);
        if !node.is_some_and(has_siblings) && !zone.is_some_and(has_siblings) {
            return;
        }
        // A spread that the pod lacks reads any tally, with a weight of zero.
        let terms = |spread: Option<(usize, u32)>, domains: usize| match spread {
            Some((tally, skew)) => (tally, model.spread_weights[domains], skew as f32 - 1.0),
            None => (0, 0.0, 0.0),
        };
        let (by_node, per_node, node_base) = terms(node, self.nodes * model.scale);
        let (by_zone, per_zone, zone_base) = terms(zone, self.zones.count_ones() as usize);
        let (on_node, in_zone) = (tallies.by_block(by_node), tallies.by_zone(by_zone));
        let per_zone = per_zone * model.scale as f32;
        // The half makes `whole` round to the nearest number.
        let base = node_base + zone_base + 0.5;
        let crowding = |it: &Scored| {
            let of_zone = in_zone[it.zone] as f32 * per_zone + base;
            whole(on_node[it.block].round_float() * per_node + of_zone)
        };
        if let Some((least, most)) = self.set_raw(crowding) {
            self.add_share(|raw| most + least - raw, most, RULE_WEIGHT);
        }
    }

    /// Adds the score of InterPodAffinity.
    pub fn score_attraction(&mut self, rules: &Rules, tallies: &Tallies) {
        let ByTopology { node, zone } = rules.attraction;
        if node.is_none() && zone.is_none() {
            return;
        }
        let attraction = |it: &Scored| {
            let of_node = node.map_or(i32x4::ZERO, |tally| tallies.by_block(tally)[it.block]);
            let of_zone = zone.map_or(0, |tally| tallies.by_zone(tally)[it.zone]);
            (of_node + of_zone).round_float()
        };
        if let Some((least, most)) = self.set_raw(attraction) {
            self.add_share(|raw| raw - least, most - least, RULE_WEIGHT);
        }
    }

    /// Adds the scores of NodeAffinity and TaintToleration. The second is 100 less the share, and the
    /// 100 are the same for all nodes.
    pub fn score_labels_and_taints(&mut self, pod: &PodProfile, blocks: &[Block]) {
        for (by_kind, weight) in [
            (&pod.preference, RULE_WEIGHT),
            (&pod.soft_taints, -TAINT_WEIGHT),
        ] {
            let raw = |it: &Scored| {
                f32x4::from_array(blocks[it.block].kinds.map(|kind| by_kind[kind] as f32))
            };
            if !by_kind.is_empty()
                && let Some((_, most)) = self.set_raw(raw)
            {
                self.add_share(|raw| raw, most, weight);
            }
        }
    }

    /// Returns the least and the most of any feasible node, unless they are equal.
    fn set_raw(&mut self, raw: impl Fn(&Scored) -> f32x4) -> Option<(f32, f32)> {
        let (mut least, mut most) = (f32x4::INFINITY, f32x4::NEG_INFINITY);
        for block in &mut self.blocks {
            block.raw = raw(block);
            // This is zero for a feasible node, and keeps any other from counting.
            let barrier = block.scores.simd_eq(f32x4::NEG_INFINITY) & f32x4::NEG_INFINITY;
            least = least.fast_min(block.raw - barrier);
            most = most.fast_max(block.raw + barrier);
        }
        let (least, most) = (least.fast_reduce_min(), most.fast_reduce_max());
        (least < most).then_some((least, most))
    }

    /// Adds what percentage of `all` each node's `part` is, times `weight`.
    fn add_share(&mut self, part: impl Fn(f32x4) -> f32x4, all: f32, weight: f32) {
        // Round-off must not take an exact percentage below the whole number.
        let percent = 100.0001 / all;
        for block in &mut self.blocks {
            block.scores += whole(part(block.raw) * percent) * weight;
        }
    }

    /// The block and the lane of the best node. `salt` is a random number, and breaks the ties.
    pub fn best(&self, model: &Model, salt: usize) -> Option<(usize, usize)> {
        let (mut best, mut blocks) = (f32x4::NEG_INFINITY, i32x4::ZERO);
        for it in &self.blocks {
            let scores = it.scores + model.tie_breaks[(it.block ^ salt) % TIE_BREAKS];
            let is_better = scores.simd_gt(best);
            blocks = is_better.select(i32x4::splat(it.block as i32), blocks);
            best = best.fast_max(scores);
        }
        let is_best = best.simd_eq(f32x4::splat(best.fast_reduce_max()));
        let lane = is_best.to_bitmask().trailing_zeros() as usize % LANES;
        (self.nodes > 0).then(|| (blocks.as_array()[lane] as usize, lane))
    }
}

/// Without the fractions, as the scheduler counts.
#[inline]
fn whole(numbers: f32x4) -> f32x4 {
    numbers.fast_trunc_int().round_float()
}
