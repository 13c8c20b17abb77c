//! The cheapest fleet of a small case, by trying every way to divide its pods.

use std::collections::BTreeSet;

use super::checker::Checker;
use super::site::{Load, Site};
use super::zones::Zone;

/// The least hourly cost of holding these pods. Infinite if no fleet does.
pub fn optimum(checker: &Checker, pods: &Load) -> f64 {
    let sites = || checker.sites.iter();
    if !checker.case.flags.is_single_type {
        return Search::new(checker, pods, sites().collect()).cheapest();
    }
    let names: BTreeSet<_> = sites().map(|site| &site.machine.name).collect();
    least(names.into_iter().map(|name| {
        let of_type = sites().filter(|site| site.machine.name == *name);
        Search::new(checker, pods, of_type.collect()).cheapest()
    }))
}

fn least(costs: impl Iterator<Item = f64>) -> f64 {
    costs.fold(f64::INFINITY, f64::min)
}

struct Search<'a> {
    checker: &'a Checker<'a>,
    /// Every subset of the pods, numbered so that taking one from another subtracts their numbers.
    subsets: Vec<Load>,
    /// By subset: its own subsets.
    parts: Vec<Vec<usize>>,
    /// By zone, least number of nodes and subset: the cost of the cheapest nodes that hold it.
    costs: Vec<Vec<Vec<f64>>>,
}

impl<'a> Search<'a> {
    fn new(checker: &'a Checker<'a>, pods: &Load, sites: Vec<&Site>) -> Self {
        let mut subsets = vec![Load::new()];
        for &most in pods {
            let longer = |start: &Load| {
                Vec::from_iter((0..=most).map(|count| [start.as_slice(), &[count]].concat()))
            };
            subsets = subsets.iter().flat_map(longer).collect();
        }
        let parts = |whole: &Load| {
            let is_within = |part: &Load| part.iter().zip(whole).all(|(some, all)| some <= all);
            (0..subsets.len())
                .filter(|&part| is_within(&subsets[part]))
                .collect()
        };
        let parts = subsets.iter().map(parts).collect();
        let mut search = Self {
            checker,
            subsets,
            parts,
            costs: Vec::new(),
        };
        for zone in &checker.zones.ids {
            let here: Vec<_> = sites
                .iter()
                .copied()
                .filter(|site| site.zone == *zone)
                .collect();
            search.costs.push(search.costs_in_zone(&here));
        }
        search
    }

    fn cost_of_one_node(&self, sites: &[&Site], pods: &Load) -> f64 {
        least(sites.iter().filter_map(|site| {
            let load = site.with_daemons(pods);
            let is_allowed = self.checker.broken_rules(site, &load).is_empty();
            is_allowed.then(|| site.cost(&load))
        }))
    }

    fn costs_in_zone(&self, sites: &[&Site]) -> Vec<Vec<f64>> {
        let one_node = self
            .subsets
            .iter()
            .map(|pods| self.cost_of_one_node(sites, pods));
        let one_node: Vec<f64> = one_node.collect();
        let mut any_number = vec![0.0];
        for (whole, parts) in self.parts.iter().enumerate().skip(1) {
            let ways = parts[1..]
                .iter()
                .map(|part| one_node[*part] + any_number[whole - part]);
            any_number.push(least(ways));
        }
        // Each further node that is required may also be empty.
        let mut costs = vec![any_number];
        for fewer in 0..self.checker.case.flags.min_nodes as usize {
            let with_one_more = self.parts.iter().enumerate().map(|(whole, parts)| {
                least(
                    parts
                        .iter()
                        .map(|part| one_node[*part] + costs[fewer][whole - part]),
                )
            });
            costs.push(with_one_more.collect());
        }
        costs
    }

    fn cheapest(&self) -> f64 {
        let mut best = f64::INFINITY;
        let (all, nodes) = (self.subsets.len() - 1, self.checker.case.flags.min_nodes);
        self.share_out(all, nodes, &mut Vec::new(), 0.0, &mut best);
        best
    }

    /// Gives the next zone each share of the pods and required nodes that are left.
    fn share_out(&self, pods: usize, nodes: u32, done: &mut Vec<Zone>, cost: f64, best: &mut f64) {
        if cost >= *best {
            return;
        }
        let Some(costs) = self.costs.get(done.len()) else {
            if (pods, nodes) == (0, 0) && self.checker.zones.broken_rules(done).is_empty() {
                *best = cost;
            }
            return;
        };
        let is_last = done.len() + 1 == self.costs.len();
        for &part in self.parts[pods]
            .iter()
            .filter(|&&part| !is_last || part == pods)
        {
            for own_nodes in 0..=nodes {
                let cost = cost + costs[own_nodes as usize][part];
                done.push(Zone::holding(&self.subsets[part], own_nodes));
                self.share_out(pods - part, nodes - own_nodes, done, cost, best);
                done.pop();
            }
        }
    }
}
