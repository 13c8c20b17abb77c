//! The rules that hold between zones.

use std::collections::BTreeSet;

use super::case::{Case, Topology, Workload};
use super::checker::Rule;
use super::site::{Load, Site};

pub struct Zones<'a> {
    case: &'a Case,
    /// The zones where a node may stand.
    pub ids: Vec<&'a str>,
    /// By workload: the positions in `ids` that its spread counts.
    domains: Vec<Vec<usize>>,
}

/// What stands in one zone.
#[derive(Clone, Debug)]
pub struct Zone {
    nodes: u32,
    pods: Load,
    /// Of nodes that may stand here or elsewhere.
    possible_pods: Load,
}

impl Zone {
    pub fn empty(case: &Case) -> Self {
        let pods = vec![0; case.workloads.len()];
        Self {
            nodes: 0,
            possible_pods: pods.clone(),
            pods,
        }
    }

    pub fn holding(pods: &Load, nodes: u32) -> Self {
        let possible_pods = vec![0; pods.len()];
        Self {
            nodes,
            pods: pods.clone(),
            possible_pods,
        }
    }

    pub fn add(&mut self, load: &Load, nodes: u32) {
        self.nodes += nodes;
        add_to(&mut self.pods, load, nodes);
    }

    pub fn add_possible(&mut self, load: &Load, nodes: u32) {
        add_to(&mut self.possible_pods, load, nodes);
    }

    pub fn may_have_nodes(&self) -> bool {
        self.nodes > 0 || self.possible_pods.iter().any(|&pods| pods > 0)
    }

    fn most(&self, workload: usize) -> u32 {
        self.pods[workload] + self.possible_pods[workload]
    }
}

fn add_to(sum: &mut Load, load: &Load, nodes: u32) {
    for (sum, pods) in sum.iter_mut().zip(load) {
        *sum += pods * nodes;
    }
}

impl<'a> Zones<'a> {
    pub fn new(case: &'a Case, sites: &[Site<'a>]) -> Self {
        let ids = Vec::from_iter(BTreeSet::from_iter(sites.iter().map(|site| site.zone)));
        // Eligibility obeys node affinity, not taints.
        let domains = |workload: &Workload| {
            let selected = sites.iter().filter(|site| workload.selects(&site.labels));
            let zones: BTreeSet<_> = selected.map(|site| site.zone).collect();
            (0..ids.len())
                .filter(|&position| zones.contains(ids[position]))
                .collect()
        };
        let domains = case.workloads.iter().map(domains).collect();
        Self { case, ids, domains }
    }

    pub fn position(&self, id: &str) -> usize {
        self.ids.binary_search(&id).unwrap()
    }

    /// `zones` goes with `ids`.
    pub fn broken_rules(&self, zones: &[Zone]) -> BTreeSet<Rule> {
        let mut workloads = 0..self.case.workloads.len();
        let rules = [
            (
                Rule::ZoneAntiAffinity,
                zones.iter().any(|zone| self.has_clash(zone)),
            ),
            (
                Rule::ZoneSpread,
                workloads.any(|index| self.is_skewed(zones, index)),
            ),
            (Rule::MinNodes, self.is_lopsided(zones)),
        ];
        let broken = rules.into_iter().filter(|(_, is_broken)| *is_broken);
        broken.map(|(rule, _)| rule).collect()
    }

    fn has_clash(&self, zone: &Zone) -> bool {
        let workloads = self.case.workloads.iter().enumerate();
        let present = workloads.filter(|(index, _)| zone.most(*index) > 0);
        present.clone().any(|(index, one)| {
            let mut others = present
                .clone()
                .filter(|(at, _)| *at != index || zone.most(index) > 1);
            others.any(|(_, other)| one.is_kept_from(other, Topology::Zone))
        })
    }

    fn is_skewed(&self, zones: &[Zone], index: usize) -> bool {
        let Some(spread) = self.case.workloads[index].spread(Topology::Zone) else {
            return false;
        };
        let mut domains = self.domains[index].clone();
        if self.case.flags.zones.is_empty() {
            domains.retain(|&position| zones[position].may_have_nodes());
        }
        let counts = domains.iter().map(|&position| zones[position].pods[index]);
        let has_enough_domains = domains.len() >= spread.min_domains.unwrap_or(1) as usize;
        let least = counts.min().filter(|_| has_enough_domains).unwrap_or(0);
        zones
            .iter()
            .any(|zone| zone.most(index) > least + spread.max_skew)
    }

    /// Whether `--min-nodes` nodes cannot be picked so that `--zones` differ by at most one.
    fn is_lopsided(&self, zones: &[Zone]) -> bool {
        let wanted = self.case.flags.min_nodes;
        if self.case.flags.zones.is_empty() || zones.is_empty() {
            return false;
        }
        let share = wanted / zones.len() as u32;
        let picked = zones.iter().map(|zone| zone.nodes.min(share + 1));
        zones.iter().any(|zone| zone.nodes < share) || picked.sum::<u32>() < wanted
    }
}
