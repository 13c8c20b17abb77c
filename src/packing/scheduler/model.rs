//! The filters and scores of kube-scheduler 1.34's default profile.

use fastrand::Rng;

use super::orders::Order;
use super::{ByTopology, Loss, PodProfile, Requests, Role, Scheduling};
use crate::packing::budget::Steps;
use crate::packing::problem::{NodeLimit, Problem, Spread};

/// The weight of the spread and affinity scores. Each of the two resource scores has 1.
const RULE_WEIGHT: i32 = 2;
/// Up to Kubernetes' limit of 5,000 nodes, the scheduler never scores more for one pod.
const MOST_FEASIBLE: usize = 800;

pub struct Model<'a> {
    pub problem: &'a Problem,
    pub scheduling: &'a Scheduling,
    /// For each shape, the pods to place.
    pub counts: Vec<u32>,
    pub zones: usize,
    pub steps: Steps,
    rules: Vec<Rules<'a>>,
    /// What a sibling weighs in a spread over so many nodes or zones.
    spread_weights: Vec<f32>,
}

/// The required rules that one shape is under.
#[derive(Clone, Default)]
struct Rules<'a> {
    /// The shapes that it never shares a node or a zone with.
    conflicts: ByTopology<Vec<usize>>,
    node_limits: Vec<&'a NodeLimit>,
    spreads: Vec<&'a Spread>,
}

impl<'a> Model<'a> {
    pub fn new(problem: &'a Problem, scheduling: &'a Scheduling, counts: Vec<u32>) -> Self {
        let mut rules = vec![Rules::default(); counts.len()];
        for &(one, other) in &problem.apart_by_node {
            rules[one].conflicts.node.push(other);
            rules[other].conflicts.node.push(one);
        }
        for &(one, other) in &problem.apart_by_zone {
            rules[one].conflicts.zone.push(other);
            rules[other].conflicts.zone.push(one);
        }
        for limit in &problem.node_limits {
            for &shape in &limit.shapes {
                rules[shape].node_limits.push(limit);
            }
        }
        for spread in &problem.spreads {
            for &shape in &spread.shapes {
                rules[shape].spreads.push(spread);
            }
        }
        Self {
            problem,
            scheduling,
            counts,
            zones: problem.zone_count(),
            steps: Steps::default(),
            rules,
            spread_weights: (0..=MOST_FEASIBLE)
                .map(|domains| (domains as f32 + 2.0).ln())
                .collect(),
        }
    }

    /// Whether no two pods of the shape share a node.
    pub fn is_kept_apart(&self, shape: usize) -> bool {
        self.rules[shape].conflicts.node.contains(&shape)
    }

    pub fn is_same_offer(&self, one: usize, other: usize) -> bool {
        self.scheduling.nodes[one].offer == self.scheduling.nodes[other].offer
    }

    pub fn steps_per_run(&self, fleet: &[usize]) -> u64 {
        let before = self.steps.taken();
        self.run(fleet, Order::numbered(1));
        self.steps.taken() - before
    }

    /// Schedules all pods on nodes of these kinds.
    pub fn fill(&'a self, fleet: &[usize], order: Order) -> Run<'a> {
        let mut run = self.start(fleet, order);
        run.schedule();
        run
    }

    /// As [`Self::fill`], and mostly with the loss that the fleet must survive. In some orders the
    /// pods run before it, and in the others they arrive after it.
    pub fn run(&'a self, fleet: &[usize], order: Order) -> Run<'a> {
        let mut run = self.start(fleet, order);
        if let Some(loss) = self.scheduling.survives
            && run.random.u8(..8) > 0
        {
            if run.random.u8(..3) == 0 {
                run.schedule();
            }
            run.lose(loss);
        }
        run.schedule();
        run
    }

    fn start(&'a self, fleet: &[usize], order: Order) -> Run<'a> {
        let mut random = Rng::with_seed(order.number as u64);
        let is_kept_apart = |shape| self.is_kept_apart(shape);
        let queue = order.pods(self.scheduling, &self.counts, is_kept_apart, &mut random);
        let mut kinds = fleet.to_vec();
        random.shuffle(&mut kinds);
        // Nodes are listed as they joined, and those of one group often join together.
        if random.bool() {
            kinds.sort_by_key(|&kind| self.scheduling.nodes[kind].offer);
        }
        let node = |kind: usize| Node {
            kind,
            zone: self.problem.kinds[kind].zone,
            is_lost: false,
            percent_per_unit: self.scheduling.nodes[kind].allocatable.map(|it| 100.0 / it),
            requested: self.scheduling.nodes[kind].daemons,
            scored_for: None,
            score: None,
        };
        let rooms = kinds.iter().map(|&kind| &self.problem.kinds[kind].room);
        let shapes = self.counts.len();
        self.steps
            .spend(100 + queue.len() + shapes * (8 + kinds.len() / 16));
        Run {
            model: self,
            order,
            random,
            pending: queue,
            lost_zone: None,
            free: rooms.flatten().copied().collect(),
            on_node: vec![0; shapes * kinds.len()],
            in_zone: vec![0; shapes * self.zones],
            nodes: kinds.into_iter().map(node).collect(),
            next_node: 0,
            is_zone_counted: vec![true; self.zones],
            is_zone_open: vec![true; self.zones],
            feasible: Vec::with_capacity(fleet.len()),
        }
    }
}

struct Node {
    kind: usize,
    zone: usize,
    is_lost: bool,
    percent_per_unit: [f32; 2],
    requested: Requests,
    /// The shape that `score` holds for. Replicas come in a row, and each changes only one node.
    scored_for: Option<usize>,
    /// The two resource scores, or `None` if the pod does not fit.
    score: Option<i32>,
}

/// A node that passes the filters.
struct Feasible {
    node: usize,
    zone: usize,
    score: i32,
    /// The score of one plugin, before it is scaled to 100.
    raw: i32,
}

/// A cluster that is being filled.
pub struct Run<'a> {
    model: &'a Model<'a>,
    order: Order,
    random: Rng,
    /// The shape of each pod that has no node yet.
    pub pending: Vec<usize>,
    nodes: Vec<Node>,
    /// By node, and then by resource.
    free: Vec<i64>,
    /// Pods, by shape and then by node or zone.
    on_node: Vec<u32>,
    in_zone: Vec<u32>,
    /// Where the search for feasible nodes goes on.
    next_node: usize,
    /// A spread no longer counts a zone that has lost its last node.
    is_zone_counted: Vec<bool>,
    lost_zone: Option<usize>,
    is_zone_open: Vec<bool>,
    feasible: Vec<Feasible>,
}

impl Run<'_> {
    pub fn kinds(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().map(|node| node.kind)
    }

    pub fn pods_on(&self, node: usize, shape: usize) -> u32 {
        self.on_node[shape * self.nodes.len() + node]
    }

    fn pods_in(&self, zone: usize, shape: usize) -> u32 {
        self.in_zone[shape * self.model.zones + zone]
    }

    /// Places the Pending pods in turn. Those that find no node are tried again while others do, since
    /// that may lift a spread.
    fn schedule(&mut self) {
        loop {
            let mut queue = std::mem::take(&mut self.pending);
            let waiting = queue.len();
            let mut refused = None;
            queue.retain(|&shape| {
                if refused != Some(shape) {
                    refused = (!self.place(shape)).then_some(shape);
                }
                refused.is_some()
            });
            self.pending = queue;
            if self.pending.len() == waiting {
                return;
            }
        }
    }

    /// Takes away a node or its whole zone, and makes their pods Pending.
    fn lose(&mut self, loss: Loss) {
        let model = self.model;
        let mut kinds = Vec::from_iter(self.kinds());
        kinds.sort_unstable();
        kinds.dedup();
        self.random.shuffle(&mut kinds);
        // Any kind may go, but the costliest is the hardest to do without.
        if self.random.bool() {
            kinds.sort_by_key(|&kind| model.problem.kinds[kind].cost_when_full());
        }
        let Some(lost) = self.kinds().position(|kind| Some(&kind) == kinds.last()) else {
            return;
        };
        let zone = self.nodes[lost].zone;
        self.lost_zone = (loss == Loss::Zone).then_some(zone);
        for node in 0..self.nodes.len() {
            if node == lost || self.lost_zone == Some(self.nodes[node].zone) {
                self.evict(node);
            }
        }
        let is_pod = |&shape: &usize| model.scheduling.pods[shape].role != Role::Placeholder;
        self.pending.retain(is_pod);
        let mut left = self.nodes.iter().filter(|node| !node.is_lost);
        self.is_zone_counted[zone] = left.any(|node| node.zone == zone);
    }

    fn evict(&mut self, node: usize) {
        self.nodes[node].is_lost = true;
        self.nodes[node].scored_for = None;
        for shape in 0..self.model.counts.len() {
            let pods = std::mem::take(&mut self.on_node[shape * self.nodes.len() + node]);
            self.in_zone[shape * self.model.zones + self.nodes[node].zone] -= pods;
            self.pending
                .extend(std::iter::repeat_n(shape, pods as usize));
        }
    }

    /// Whether the rules by zone let one more pod of the shape into the zone.
    pub fn admits(&self, zone: usize, shape: usize) -> bool {
        let rules = &self.model.rules[shape];
        let has_room = |spread: &&Spread| {
            let pods_in =
                |zone| -> u32 { spread.shapes.iter().map(|&it| self.pods_in(zone, it)).sum() };
            let zones = || spread.zones.iter().filter(|&&it| self.is_zone_counted[it]);
            let least = zones().map(|&zone| pods_in(zone)).min();
            let least = least.filter(|_| zones().count() >= spread.min_domains);
            let most = spread.max_skew.saturating_add(least.unwrap_or(0));
            !spread.zones.contains(&zone) || pods_in(zone) < most
        };
        let mut conflicts = rules.conflicts.zone.iter();
        self.lost_zone != Some(zone)
            && conflicts.all(|&other| self.pods_in(zone, other) == 0)
            && rules.spreads.iter().all(has_room)
    }

    /// Binds a pod to the best node. Returns false if it passes the filters on none.
    fn place(&mut self, shape: usize) -> bool {
        let model = self.model;
        let pod = &model.scheduling.pods[shape];
        self.filter(shape);
        if self.feasible.len() > 1 {
            self.score_rules(shape, pod);
        }
        // Multiplying by a random number shuffles the nodes that tie.
        let salt = self.random.u32(..) | 1;
        let rank = |it: &Feasible| {
            let tie = (it.node as u32 + 1).wrapping_mul(salt) >> 16;
            (it.score as u64) << 48 | u64::from(tie) << 32 | it.node as u64
        };
        let Some(best) = self.feasible.iter().map(rank).max() else {
            return false;
        };
        let position = best as u32 as usize;
        let demand = &model.problem.shapes[shape].demand;
        for (free, amount) in self.free[position * demand.len()..].iter_mut().zip(demand) {
            *free -= amount;
        }
        self.on_node[shape * self.nodes.len() + position] += 1;
        let node = &mut self.nodes[position];
        self.in_zone[shape * model.zones + node.zone] += 1;
        node.requested = node.requested.plus(pod.requests);
        node.scored_for = None;
        true
    }

    /// Finds the feasible nodes. In a large cluster the scheduler stops once it has enough, and the
    /// next pod's search starts from there.
    fn filter(&mut self, shape: usize) {
        let rules = &self.model.rules[shape];
        let is_free = rules.spreads.is_empty() && rules.conflicts.zone.is_empty();
        for zone in 0..self.model.zones {
            self.is_zone_open[zone] = is_free || self.admits(zone, shape);
        }
        let all = self.nodes.len();
        let percent = 50_usize.saturating_sub(all / 125).max(5);
        let enough = (all * percent / 100).clamp(100, MOST_FEASIBLE);
        let mut steps = 20;
        self.feasible.clear();
        let mut position = self.next_node;
        for _ in 0..all {
            if self.nodes[position].scored_for != Some(shape) {
                let fits = self.fits(position, shape);
                let node = &mut self.nodes[position];
                node.scored_for = Some(shape);
                node.score = fits.then(|| node.resource_scores(&self.model.scheduling.pods[shape]));
                steps += 3;
            }
            let Node { zone, score, .. } = self.nodes[position];
            if let Some(score) = score.filter(|_| self.is_zone_open[zone]) {
                self.feasible.push(Feasible {
                    node: position,
                    zone,
                    score,
                    raw: 0,
                });
            }
            steps += 1;
            position = if position + 1 == all { 0 } else { position + 1 };
            if self.feasible.len() == enough {
                break;
            }
        }
        self.next_node = position;
        self.model.steps.spend(steps + self.feasible.len());
    }

    fn fits(&self, position: usize, shape: usize) -> bool {
        let (model, node) = (self.model, &self.nodes[position]);
        let (rules, demand) = (&model.rules[shape], &model.problem.shapes[shape].demand);
        let allowed = if self.order.keeps_to_plan() {
            &model.problem.shapes[shape].may_use
        } else {
            &model.scheduling.pods[shape].may_land
        };
        let free = &self.free[position * demand.len()..];
        let is_absent = |&other: &usize| self.pods_on(position, other) == 0;
        let has_room = |limit: &&NodeLimit| {
            let pods = limit.shapes.iter().map(|&it| self.pods_on(position, it));
            pods.sum::<u32>() < limit.most
        };
        allowed[node.kind]
            && !node.is_lost
            && demand.iter().zip(free).all(|(demand, free)| demand <= free)
            && rules.conflicts.node.iter().all(is_absent)
            && rules.node_limits.iter().all(has_room)
    }

    /// Adds the scores of PodTopologySpread, InterPodAffinity and NodeAffinity.
    fn score_rules(&mut self, shape: usize, pod: &PodProfile) {
        let (zones, feasible) = (self.model.zones, &mut self.feasible);
        let on_node = &self.on_node[shape * self.nodes.len()..];
        let in_zone = &self.in_zone[shape * zones..][..zones];
        let has_siblings = in_zone.iter().any(|&pods| pods > 0);
        if has_siblings && pod.soft_skew != ByTopology::default() {
            let has_node = |&zone: &usize| feasible.iter().any(|it| it.zone == zone);
            let used_zones = (0..zones).filter(has_node).count();
            let terms = |skew: Option<u32>, domains: usize| match skew {
                Some(skew) => (self.model.spread_weights[domains], skew as f32 - 1.0),
                None => (0.0, 0.0),
            };
            let (per_node, node_base) = terms(pod.soft_skew.node, feasible.len());
            let (per_zone, zone_base) = terms(pod.soft_skew.zone, used_zones);
            let base = node_base + zone_base + 0.5;
            let crowding = |it: &Feasible| {
                (on_node[it.node] as f32 * per_node + in_zone[it.zone] as f32 * per_zone + base)
                    as i32
            };
            add_score(feasible, crowding, |raw, least, most| {
                (most + least - raw, most)
            });
        }
        if has_siblings && pod.avoidance != ByTopology::default() {
            let ByTopology { node, zone } = pod.avoidance;
            let penalty =
                |it: &Feasible| (on_node[it.node] * node + in_zone[it.zone] * zone) as i32;
            add_score(feasible, penalty, |raw, least, most| {
                (most - raw, most - least)
            });
        }
        if !pod.preference.is_empty() {
            let weight = |it: &Feasible| pod.preference[self.nodes[it.node].kind] as i32;
            add_score(feasible, weight, |raw, _, most| (raw, most));
        }
    }
}

/// Adds one plugin's score. `share` turns a node's raw score, with the least and the most of any node,
/// into a part and a whole.
fn add_score(
    feasible: &mut [Feasible],
    raw: impl Fn(&Feasible) -> i32,
    share: impl Fn(i32, i32, i32) -> (i32, i32),
) {
    let (mut least, mut most) = (i32::MAX, 0);
    for node in feasible.iter_mut() {
        node.raw = raw(node);
        (least, most) = (least.min(node.raw), most.max(node.raw));
    }
    if least == most {
        return;
    }
    for node in feasible {
        let (part, whole) = share(node.raw, least, most);
        node.score += RULE_WEIGHT * ((100 * part) as f32 / whole as f32) as i32;
    }
}

impl Node {
    /// NodeResourcesFit by `LeastAllocated`, and NodeResourcesBalancedAllocation.
    fn resource_scores(&self, pod: &PodProfile) -> i32 {
        let after = self.requested.plus(pod.requests);
        let percent = |amounts: [f32; 2]| {
            [0, 1].map(|resource| (amounts[resource] * self.percent_per_unit[resource]).min(100.0))
        };
        let [cpu, memory] = percent(after.scored);
        let least_allocated = ((100.0 - cpu) as i32 + (100.0 - memory) as i32) / 2;
        if pod.requests.stated == [0.0; 2] {
            return least_allocated;
        }
        let [cpu, memory] = percent(after.stated);
        least_allocated + (100.0 - (cpu - memory).abs() / 2.0) as i32
    }
}

impl Requests {
    pub fn plus(self, other: Self) -> Self {
        let sum = |one: [f32; 2], other: [f32; 2]| [one[0] + other[0], one[1] + other[1]];
        Self {
            stated: sum(self.stated, other.stated),
            scored: sum(self.scored, other.scored),
        }
    }
}
