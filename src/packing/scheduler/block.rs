//! Four nodes of one zone, side by side. The processor filters and scores all four with the
//! instructions that one would take.

use fastrand::Rng;
use wide::{f32x4, i32x4};

use super::Requests;
use super::islands::Islands;
use super::model::Model;

/// The nodes of a block. Each has one *lane* of every vector.
pub const LANES: usize = 4;

pub struct Block {
    pub zone: usize,
    /// A lane without a node repeats the first kind.
    pub kinds: [usize; LANES],
    /// The [`Islands::bit`] of each of its nodes.
    pub islands: u64,
    /// -1 in a lane that has no node or has lost it, and 0 in the others.
    pub absent: i32x4,
    /// For CPU and for memory.
    percent_per_unit: [f32x4; 2],
    /// What is free of each, with the scheduler's defaults for missing requests.
    percent_free: [f32x4; 2],
    /// The stated requests for CPU less those for memory, in percent.
    imbalance: f32x4,
    /// The shape that the two fields below hold for. Replicas come in a row, and each changes only one
    /// block.
    pub scored_for: Option<usize>,
    /// The two resource scores, or minus infinity where the pod does not fit.
    pub scores: f32x4,
    /// The number of nodes that it fits.
    pub feasible: usize,
}

/// The nodes as the scheduler lists them: from each zone in turn.
pub fn blocks_of(
    model: &Model,
    fleet: &[usize],
    is_shuffled: bool,
    random: &mut Rng,
) -> Vec<Block> {
    let zone_of = |&kind: &usize| model.problem.kinds[kind].zone;
    let mut kinds = fleet.to_vec();
    if is_shuffled {
        random.shuffle(&mut kinds);
    }
    kinds.sort_by_key(zone_of);
    let zones = kinds.chunk_by(|one, other| zone_of(one) == zone_of(other));
    let mut turns = Vec::from_iter(zones.flat_map(|zone| zone.chunks(LANES).enumerate()));
    turns.sort_by_key(|&(turn, _)| turn);
    Vec::from_iter(turns.iter().map(|(_, kinds)| Block::new(model, kinds)))
}

/// -1 in that lane, and 0 in the others.
pub fn only(lane: usize) -> i32x4 {
    i32x4::from_array([0, 1, 2, 3]).simd_eq(i32x4::splat(lane as i32))
}

impl Block {
    fn new(model: &Model, present: &[usize]) -> Self {
        let kinds = std::array::from_fn(|lane| *present.get(lane).unwrap_or(&present[0]));
        let nodes = kinds.map(|kind| &model.scheduling.nodes[kind]);
        let percent_per_unit = [0, 1]
            .map(|resource| 100.0 / f32x4::from_array(nodes.map(|it| it.allocatable[resource])));
        let scored = [0, 1].map(|it| f32x4::from_array(nodes.map(|node| node.daemons.scored[it])));
        let stated = [0, 1].map(|it| f32x4::from_array(nodes.map(|node| node.daemons.stated[it])));
        Self {
            zone: model.problem.kinds[present[0]].zone,
            kinds,
            islands: kinds.iter().fold(0, |bits, &kind| {
                bits | Islands::bit(model.islands.of_kind[kind])
            }),
            absent: i32x4::from_array([0, 1, 2, 3]).simd_ge(i32x4::splat(present.len() as i32)),
            percent_per_unit,
            percent_free: [0, 1].map(|it| 100.0 - scored[it] * percent_per_unit[it]),
            imbalance: stated[0] * percent_per_unit[0] - stated[1] * percent_per_unit[1],
            scored_for: None,
            scores: f32x4::ZERO,
            feasible: 0,
        }
    }

    pub fn has_node(&self, lane: usize) -> bool {
        self.absent.as_array()[lane] == 0
    }

    /// The free CPU, the free memory and the imbalance of each node, if it took the pod.
    #[inline]
    fn with_pod(&self, pod: &Requests) -> [f32x4; 3] {
        let [cpu, memory] = self.percent_per_unit;
        [
            self.percent_free[0] - cpu * pod.scored[0],
            self.percent_free[1] - memory * pod.scored[1],
            self.imbalance + cpu * pod.stated[0] - memory * pod.stated[1],
        ]
    }

    /// Sets the scores of NodeResourcesFit by `LeastAllocated`, and of NodeResourcesBalancedAllocation.
    /// `refusals` is negative for the nodes that a filter rules out.
    #[inline]
    pub fn score(&mut self, pod: &Requests, refusals: i32x4) {
        let [cpu, memory, imbalance] = self.with_pod(pod);
        let cpu = cpu.fast_max(f32x4::ZERO).fast_trunc_int();
        let memory = memory.fast_max(f32x4::ZERO).fast_trunc_int();
        let mut scores: i32x4 = (cpu + memory) >> 1;
        if pod.stated != [0.0; 2] {
            scores += (100.0 - imbalance.abs() * 0.5).fast_trunc_int();
        }
        let is_refused = refusals.is_negative();
        self.scores = is_refused.select(f32x4::NEG_INFINITY, scores.round_float());
        self.feasible = LANES - REFUSED[is_refused.to_bitmask() as usize % 16];
    }

    /// Puts the pod on the node whose lane is set in `chosen`.
    #[inline]
    pub fn bind(&mut self, pod: &Requests, chosen: i32x4) {
        let [cpu, memory, imbalance] = self.with_pod(pod);
        self.percent_free[0] = chosen.select(cpu, self.percent_free[0]);
        self.percent_free[1] = chosen.select(memory, self.percent_free[1]);
        self.imbalance = chosen.select(imbalance, self.imbalance);
        self.scored_for = None;
    }
}

/// The bits that are set in each number up to 15. Without a newer processor to count on, `count_ones`
/// takes a dozen instructions.
const REFUSED: [usize; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
