//! The optimum for a few pods, by dynamic programming over their subsets.
//!
//! Measured on sets of 15 pods: the search finds the same costs, but takes three times as long and
//! leaves the bound up to 1% lower.

use super::space::{Node, Pods, SearchSpace, pods_of};
use super::zones::{ZoneCounts, ZoneRules};

/// The cost of pods that cannot be packed. Twice this does not overflow.
const IMPOSSIBLE: i64 = i64::MAX / 4;

/// The ways to split these pods into so many parts.
fn ways_to_split(counts: &[u32], parts: usize) -> f64 {
    let ways = |&count: &u32| {
        let factors = (1..parts).map(|part| (f64::from(count) + part as f64) / part as f64);
        factors.product::<f64>()
    };
    counts.iter().map(ways).product()
}

/// The steps for a table in each of so many zones, and for [`across_zones`].
pub fn steps(counts: &[u32], zones: usize) -> f64 {
    let for_a_table = ways_to_split(counts, 3) / 4.0 + ways_to_split(counts, 2) * 50.0;
    for_a_table * zones as f64 + ways_to_split(counts, zones) * 10.0
}

/// Numbers every subset of some pods, with a digit for each item. So the number of a union is the sum
/// of its parts' numbers.
struct Subsets {
    pods: Pods,
    /// What one pod of each item adds to the number.
    strides: Vec<usize>,
    whole: usize,
}

impl Subsets {
    fn of(pods: Pods) -> Self {
        let mut strides = Vec::new();
        let mut stride = 1;
        for &(_, count) in &pods {
            strides.push(stride);
            stride *= count as usize + 1;
        }
        Self {
            pods,
            strides,
            whole: stride - 1,
        }
    }

    /// Each item with its pods in the subset, even if it has none.
    fn counts_in(&self, subset: usize) -> impl Iterator<Item = (usize, u32)> {
        let items = self.pods.iter().zip(&self.strides);
        items.map(move |(&(item, all), stride)| {
            (item, (subset / stride % (all as usize + 1)) as u32)
        })
    }

    fn pods_in(&self, subset: usize) -> Pods {
        self.counts_in(subset).filter(|pod| pod.1 > 0).collect()
    }

    /// The subsets of a subset, in rising order.
    fn parts(&self, subset: usize, parts: &mut Vec<usize>) {
        parts.clear();
        parts.push(0);
        for ((_, count), &stride) in self.counts_in(subset).zip(&self.strides) {
            for earlier in 0..parts.len() * count as usize {
                parts.push(parts[earlier] + stride);
            }
        }
    }
}

/// The cheapest packing of every subset of some pods.
pub struct SubsetCosts<'a> {
    space: &'a SearchSpace<'a>,
    subsets: Subsets,
    costs: Vec<i64>,
    /// The pods on one node of each such packing.
    first_node: Vec<usize>,
}

impl<'a> SubsetCosts<'a> {
    pub fn new(space: &'a SearchSpace<'a>, counts: &[u32]) -> Self {
        let subsets = Subsets::of(pods_of(counts));
        let mut on_one_node = vec![0];
        let (mut costs, mut first_node) = (vec![0], vec![0]);
        let mut parts = Vec::new();
        for subset in 1..=subsets.whole {
            let node = space.cheapest_node(subsets.pods_in(subset));
            on_one_node.push(node.map_or(IMPOSSIBLE, |node| node.cost.0));
            subsets.parts(subset, &mut parts);
            // Some node must hold a pod of the last item, so only parts with such a pod are tried.
            let last_item = subsets.strides.iter().rfind(|&&stride| stride <= subset);
            let start = parts.partition_point(|part| Some(part) < last_item);
            let (mut least, mut best) = (IMPOSSIBLE, 0);
            // The largest part goes first, so that a tie goes to fewer nodes.
            for &part in parts[start..].iter().rev() {
                let cost = on_one_node[part] + costs[subset - part];
                if cost < least {
                    (least, best) = (cost, part);
                }
            }
            space.steps.spend(20 + parts.len() / 4);
            costs.push(least);
            first_node.push(best);
        }
        Self {
            space,
            subsets,
            costs,
            first_node,
        }
    }

    /// The cheapest packing of all the pods.
    pub fn best(&self) -> Option<Vec<Node>> {
        self.nodes(self.subsets.whole)
    }

    fn nodes(&self, mut subset: usize) -> Option<Vec<Node>> {
        let mut nodes = Vec::new();
        while subset > 0 {
            let part = Some(self.first_node[subset]).filter(|&part| part > 0)?;
            let pods = self.subsets.pods_in(part);
            nodes.push(self.space.cheapest_node(pods)?);
            subset -= part;
        }
        Some(nodes)
    }
}

/// Assigns the pods to zones in every way that the rules accept, and returns each zone's nodes for
/// the cheapest. There is a table for each zone, and its items are the shapes.
pub fn across_zones(zones: &ZoneRules, tables: &[SubsetCosts]) -> Option<Vec<Vec<Node>>> {
    let SubsetCosts { space, subsets, .. } = tables.first()?;
    let mut search = ZoneSearch {
        zones,
        tables,
        counts: vec![vec![0; tables.len()]; space.items.len()],
        subsets: vec![0; tables.len()],
        least: IMPOSSIBLE,
        best: None,
    };
    search.assign(0, subsets.whole, 0);
    let subsets = search.best?.into_iter().zip(tables);
    subsets.map(|(subset, table)| table.nodes(subset)).collect()
}

struct ZoneSearch<'a> {
    zones: &'a ZoneRules<'a>,
    tables: &'a [SubsetCosts<'a>],
    counts: ZoneCounts,
    /// Each zone's subset.
    subsets: Vec<usize>,
    least: i64,
    best: Option<Vec<usize>>,
}

impl ZoneSearch<'_> {
    /// Gives this zone and the later ones the pods of the subset `rest`.
    fn assign(&mut self, zone: usize, rest: usize, cost_so_far: i64) {
        let Some(table) = self.tables.get(zone) else {
            if self.zones.accept(&self.counts) {
                (self.least, self.best) = (cost_so_far, Some(self.subsets.clone()));
            }
            return;
        };
        let mut subsets = vec![rest];
        if zone + 1 < self.tables.len() {
            table.subsets.parts(rest, &mut subsets);
        }
        for subset in subsets.into_iter().rev() {
            let cost = cost_so_far + table.costs[subset];
            if cost >= self.least {
                continue;
            }
            self.subsets[zone] = subset;
            for (shape, count) in table.subsets.counts_in(subset) {
                self.counts[shape][zone] = count;
            }
            self.assign(zone + 1, rest - subset, cost);
        }
    }
}
