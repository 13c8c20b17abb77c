//! A problem as plain bin packing: pods have their zones, and no kind is left that another beats.

use std::collections::BTreeSet;

use super::budget::Steps;
use super::problem::{CPU, NodeKind, Problem};
use crate::model::Money;

/// Differences in value below this are round-off.
pub const NOISE: f64 = 1e-9;

/// With more items, a linear program over all of them takes longer than the whole search may.
pub const MOST_ITEMS: usize = 800;

/// Some of a shape's pods, which may be tied to a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portion {
    pub shape: usize,
    pub zone: Option<usize>,
    pub count: u32,
}

/// A portion, with the rules that apply to it within a node.
#[derive(Clone)]
pub struct Item<'a> {
    pub shape: usize,
    pub count: u32,
    pub demand: &'a [i64],
    /// Positions in [`SearchSpace::limits`].
    pub limits: Vec<usize>,
    /// The items that it never shares a node with.
    pub conflicts: Vec<usize>,
}

/// A kind of node that is worth considering.
#[derive(Clone)]
pub struct Bin<'a> {
    /// The position of `kind` in the problem.
    pub index: usize,
    pub kind: &'a NodeKind,
    /// For each item, the most of its pods that one node takes.
    pub most: Vec<u32>,
}

/// One node's pods: each item with its number, by rising item.
pub type Pods = Vec<(usize, u32)>;

/// One bin with its pods.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node {
    pub bin: usize,
    pub pods: Pods,
    pub cost: Money,
}

impl Node {
    pub fn value(&self, values: &[f64]) -> f64 {
        let value = |&(item, pods): &(usize, u32)| f64::from(pods) * values[item];
        self.pods.iter().map(value).sum()
    }

    pub fn value_per_cost(&self, values: &[f64]) -> f64 {
        self.value(values) / self.cost.to_f64().max(NOISE)
    }

    /// How many such nodes the wanted pods would fill.
    pub fn times_in(&self, wanted: &[u32]) -> u32 {
        let times = self.pods.iter().map(|&(item, pods)| wanted[item] / pods);
        times.min().unwrap_or(0)
    }

    /// Returns so many copies of this node, and takes their pods out of `wanted`.
    pub fn take_from(self, wanted: &mut [u32], times: u32) -> Vec<Self> {
        for &(item, pods) in &self.pods {
            wanted[item] -= pods * times;
        }
        vec![self; times as usize]
    }
}

pub fn cost_of(nodes: &[Node]) -> Money {
    let costs = nodes.iter().map(|node| node.cost.0);
    Money(costs.fold(0, i64::saturating_add))
}

#[derive(Clone)]
pub struct SearchSpace<'a> {
    pub items: Vec<Item<'a>>,
    /// By rising cost.
    pub bins: Vec<Bin<'a>>,
    /// How many pods of the items under each limit one node takes.
    pub limits: Vec<u32>,
    pub resources: usize,
    pub steps: &'a Steps,
}

impl<'a> SearchSpace<'a> {
    /// `kinds` are the positions of the kinds that may be used.
    pub fn new(
        problem: &'a Problem,
        portions: &[Portion],
        kinds: &[usize],
        steps: &'a Steps,
    ) -> Self {
        let items = portions.iter().map(|portion| Item {
            shape: portion.shape,
            count: portion.count,
            demand: &problem.shapes[portion.shape].demand,
            limits: Vec::new(),
            conflicts: Vec::new(),
        });
        let mut space = Self {
            items: items.collect(),
            bins: Vec::new(),
            limits: Vec::new(),
            resources: problem.kinds.first().map_or(0, |kind| kind.room.len()),
            steps,
        };
        space.add_rules(problem);
        space.add_bins(problem, portions, kinds);
        space
    }

    fn add_rules(&mut self, problem: &Problem) {
        let mut items_of = vec![Vec::new(); problem.shapes.len()];
        for (position, item) in self.items.iter().enumerate() {
            items_of[item.shape].push(position);
        }
        for limit in &problem.node_limits {
            let items = limit.shapes.iter().flat_map(|&shape| &items_of[shape]);
            self.add_limit(items.copied().collect(), limit.most);
        }
        // Pods that never share a zone never share a node either.
        for &(one, other) in problem.apart_by_node.iter().chain(&problem.apart_by_zone) {
            if one == other {
                self.add_limit(items_of[one].clone(), 1);
                continue;
            }
            for (shape, conflicting) in [(one, other), (other, one)] {
                for &item in &items_of[shape] {
                    self.items[item].conflicts.extend(&items_of[conflicting]);
                }
            }
        }
    }

    fn add_limit(&mut self, mut items: Vec<usize>, most: u32) {
        items.sort_unstable();
        items.dedup();
        for item in items {
            self.items[item].limits.push(self.limits.len());
        }
        self.limits.push(most);
    }

    fn add_bins(&mut self, problem: &'a Problem, portions: &[Portion], kinds: &[usize]) {
        let mut by_cost = kinds.to_vec();
        by_cost.sort_by_key(|&index| (problem.kinds[index].cost, index));
        let all_pods: Pods = self.counts().into_iter().enumerate().collect();
        let total = self.demand_of(&all_pods);
        for index in by_cost {
            let kind = &problem.kinds[index];
            let holds = portions.iter().map(|portion| {
                let is_in_zone = portion.zone.is_none_or(|zone| zone == kind.zone);
                is_in_zone && problem.holds(index, portion.shape)
            });
            let holds: Vec<bool> = holds.collect();
            let Some(first) = holds.iter().position(|&it| it) else {
                continue;
            };
            // The first item tells most bins of other pools apart, and is quick to check.
            let is_beaten = |kept: &Bin| kept.most[first] > 0 && kept.beats(kind, &holds, &total);
            if self.bins.iter().any(is_beaten) {
                continue;
            }
            let items = self.items.iter().zip(holds);
            let most = items.map(|(item, holds)| if holds { self.most(item, kind) } else { 0 });
            let most = most.collect();
            self.bins.push(Bin { index, kind, most });
        }
        self.steps.spend(kinds.len() * portions.len());
    }

    fn most(&self, item: &Item, kind: &NodeKind) -> u32 {
        let resources = kind.room.iter().zip(item.demand);
        let by_room = resources.filter_map(|(room, &demand)| room.checked_div(demand));
        let by_room = by_room.fold(i64::from(item.count), i64::min) as u32;
        let limits = item.limits.iter().map(|&limit| self.limits[limit]);
        limits.fold(by_room, u32::min)
    }

    /// A copy in which only the bins of these instance types take pods.
    pub fn with_only(&self, instance_types: &BTreeSet<usize>) -> Self {
        let mut narrowed = self.clone();
        for bin in &mut narrowed.bins {
            if !instance_types.contains(&bin.kind.instance_type) {
                bin.most.fill(0);
            }
        }
        narrowed
    }

    /// A copy with so many pods of each item.
    pub fn with_counts(&self, counts: &[u32]) -> Self {
        let mut fewer = self.clone();
        for (item, &count) in fewer.items.iter_mut().zip(counts) {
            item.count = count;
        }
        fewer
    }

    pub fn counts(&self) -> Vec<u32> {
        self.items.iter().map(|item| item.count).collect()
    }

    /// For each item, its pods on these nodes.
    pub fn counts_on<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> Vec<u32> {
        let mut counts = vec![0; self.items.len()];
        for &(item, pods) in nodes.into_iter().flat_map(|node| &node.pods) {
            counts[item] += pods;
        }
        counts
    }

    pub fn demand_of(&self, pods: &[(usize, u32)]) -> Vec<i64> {
        let mut total = vec![0_i64; self.resources];
        for &(item, count) in pods {
            for (sum, amount) in total.iter_mut().zip(self.items[item].demand) {
                *sum = sum.saturating_add(amount.saturating_mul(count.into()));
            }
        }
        total
    }

    /// The cheapest node for these pods, if they may share one and any is large enough.
    pub fn cheapest_node(&self, pods: Pods) -> Option<Node> {
        if !self.may_share(&pods) {
            return None;
        }
        let demand = self.demand_of(&pods);
        let mut best: Option<(Money, usize)> = None;
        for (position, bin) in self.bins.iter().enumerate() {
            if best.is_some_and(|(cost, _)| cost <= bin.kind.cost) {
                break;
            }
            if !bin.kind.has_room_for(&demand) || !pods.iter().all(|&(item, _)| bin.most[item] > 0)
            {
                continue;
            }
            let cost = bin.kind.cost_at(demand[CPU]);
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, position));
            }
        }
        self.steps.spend(pods.len() + self.bins.len() / 2);
        best.map(|(cost, bin)| Node { bin, pods, cost })
    }

    fn may_share(&self, pods: &Pods) -> bool {
        let is_there = |item: &usize| pods.binary_search_by_key(item, |pod| pod.0).is_ok();
        let is_within = |limit: &usize| {
            let under = pods
                .iter()
                .filter(|(item, _)| self.items[*item].limits.contains(limit));
            under.map(|(_, count)| count).sum::<u32>() <= self.limits[*limit]
        };
        pods.iter().all(|&(item, _)| {
            let Item {
                conflicts, limits, ..
            } = &self.items[item];
            !conflicts.iter().any(is_there) && limits.iter().all(is_within)
        })
    }
}

impl Bin<'_> {
    /// Whether it holds whatever `other` holds, at no higher cost. `holds` has the items that `other`
    /// takes. `total` is the demand of all pods, and room beyond that is of no use.
    fn beats(&self, other: &NodeKind, holds: &[bool], total: &[i64]) -> bool {
        let useful = |resource: usize| other.room[resource].min(total[resource]);
        if (0..total.len()).any(|resource| self.kind.room[resource] < useful(resource)) {
            return false;
        }
        // A cost is linear in CPU but for a bend at the baseline, so it is enough to compare the costs
        // when empty, when full, and at the bends.
        let surcharges = [self.kind.surcharge, other.surcharge];
        let bends = surcharges.into_iter().flatten();
        let mut loads = bends
            .map(|surcharge| surcharge.free_millicores.min(useful(CPU)).max(0))
            .chain([0, useful(CPU)]);
        let mut holds = self.most.iter().zip(holds);
        loads.all(|load| self.kind.cost_at(load) <= other.cost_at(load))
            && holds.all(|(&here, &there)| here > 0 || !there)
    }
}

/// The items that have a count, as one node's pods.
pub fn pods_of(counts: &[u32]) -> Pods {
    let all = counts.iter().copied().enumerate();
    all.filter(|(_, count)| *count > 0).collect()
}
