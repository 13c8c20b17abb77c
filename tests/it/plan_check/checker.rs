//! Judges an answer by the scheduler's rules.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::{Answer, Nodes, Pods};
use super::case::{Case, Toleration, Topology, Workload};
use super::market::Market;
use super::resorts::Resorts;
use super::site::{Load, Site, sites};
use super::zones::{Zone, Zones};

/// Prices have at most ten decimals; this leaves room for rounding.
pub const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// Each pod is placed or listed as unplaced, once.
    Count,
    /// An unplaced pod has a reason, and no further node could take it.
    Unplaced,
    /// The flags and the pool allow the node, and its zone offers it.
    Launch,
    Cpu,
    Memory,
    PodSlots,
    Gpus,
    Daemons,
    Selector,
    Taint,
    /// This and the next three serve only pods that need them.
    Spot,
    Architecture,
    Accelerated,
    Metal,
    HostPort,
    HostAntiAffinity,
    HostSpread,
    ZoneAntiAffinity,
    ZoneSpread,
    MinNodes,
    SingleType,
    Cost,
    Total,
    Bound,
}

/// Each broken rule, with a place where it is broken.
pub type Faults = BTreeMap<Rule, String>;

pub struct Checker<'a> {
    pub case: &'a Case,
    pub sites: Vec<Site<'a>>,
    /// By workload.
    resorts: Vec<Resorts>,
    /// Of a node that is there only for `--min-nodes`.
    spare_resorts: Resorts,
    pub zones: Zones<'a>,
}

/// An entry of the answer. One without a zone stands for a site in each zone.
struct Group<'a> {
    sites: Vec<&'a Site<'a>>,
    load: Load,
    count: u32,
}

impl<'a> Checker<'a> {
    pub fn new(case: &'a Case, market: &'a Market) -> Self {
        let sites = sites(case, market);
        let resorts = case.workloads.iter().enumerate().map(|(index, workload)| {
            let holds = |site: &Site| site.broken_rules(&alone(case, site, index)).is_empty();
            Resorts::of(workload, &sites, holds)
        });
        let anything = Workload {
            tolerations: vec![Toleration::default()],
            ..Workload::default()
        };
        let no_pods = vec![0; case.workloads.len()];
        let holds_daemons =
            |site: &Site| site.broken_rules(&site.with_daemons(&no_pods)).is_empty();
        Self {
            case,
            resorts: resorts.collect(),
            spare_resorts: Resorts::of(&anything, &sites, holds_daemons),
            zones: Zones::new(case, &sites),
            sites,
        }
    }

    pub fn broken_rules(&self, site: &Site, load: &Load) -> Vec<Rule> {
        let mut broken = site.broken_rules(load);
        let workloads = (0..load.len()).filter(|&index| !self.case.workloads[index].is_daemon());
        let present: Vec<_> = workloads.clone().filter(|&index| load[index] > 0).collect();
        for &index in &present {
            broken.extend(self.resorts[index].broken_on(site));
        }
        // A spare node may also be like one that some pod needs.
        let suits = |index| {
            self.broken_rules(site, &alone(self.case, site, index))
                .is_empty()
        };
        if present.is_empty() && !workloads.into_iter().any(suits) {
            broken.extend(self.spare_resorts.broken_on(site));
        }
        broken
    }

    /// None if a pod is of no workload.
    pub fn load(&self, pods: &[Pods]) -> Option<Load> {
        let mut load = vec![0; self.case.workloads.len()];
        for pod in pods {
            let index = self.case.workloads.iter().position(|workload| {
                (workload.namespace, workload.kind(), &workload.name)
                    == (&pod.namespace, &pod.kind, &pod.name)
            })?;
            load[index] += pod.count;
        }
        Some(load)
    }

    pub fn faults(&self, answer: &Answer) -> Faults {
        let mut faults = Faults::new();
        let mut groups = Vec::new();
        for nodes in &answer.nodes {
            let place = format!("{nodes:?}");
            match self.group(nodes) {
                Ok(group) => {
                    let broken = self.broken_by_group(&group, nodes.cost);
                    faults.extend(broken.into_iter().map(|rule| (rule, place.clone())));
                    groups.push(group);
                }
                // Nothing else can be judged without this node.
                Err(rule) => return Faults::from([(rule, place)]),
            }
        }
        let Some(unplaced) = self.load(&answer.unplaced) else {
            return Faults::from([(Rule::Count, format!("{:?}", answer.unplaced))]);
        };
        let zones = self.by_zone(&groups);
        let broken = self.zones.broken_rules(&zones).into_iter();
        faults.extend(broken.map(|rule| (rule, format!("{zones:?}"))));
        faults.extend(self.broken_by_counts(&groups, &unplaced));
        faults.extend(self.needlessly_unplaced(&groups, &unplaced));
        faults.extend(self.broken_by_summary(answer));
        faults
    }

    fn group(&self, nodes: &Nodes) -> Result<Group<'_>, Rule> {
        let is_meant = |site: &&Site| {
            site.machine.name == nodes.instance_type
                && site.capacity == nodes.capacity_type
                && site.pool.map(|pool| &pool.name) == nodes.node_pool.as_ref()
                && nodes.zone.as_ref().is_none_or(|zone| zone == site.zone)
        };
        let sites: Vec<_> = self.sites.iter().filter(is_meant).collect();
        // Without a zone, any of those that were asked for must do.
        let is_offered = |zone: &&str| sites[0].machine.zones.contains_key(*zone);
        let asked = &self.case.flags.zones;
        if sites.is_empty() || (nodes.zone.is_none() && !asked.iter().all(is_offered)) {
            return Err(Rule::Launch);
        }
        let load = self.load(&nodes.pods).filter(|_| nodes.count > 0);
        Ok(Group {
            sites,
            load: load.ok_or(Rule::Count)?,
            count: nodes.count,
        })
    }

    fn broken_by_group(&self, group: &Group, cost: f64) -> Vec<Rule> {
        let mut broken = Vec::new();
        for site in &group.sites {
            broken.extend(self.broken_rules(site, &group.load));
            if (site.cost(&group.load) - cost).abs() > ROUNDING {
                broken.push(Rule::Cost);
            }
        }
        broken
    }

    /// A node without a zone may land in any of its zones, so it counts in each for what it could
    /// break, and in none for what it could fulfil.
    fn by_zone(&self, groups: &[Group]) -> Vec<Zone> {
        let mut zones = vec![Zone::empty(self.case); self.zones.ids.len()];
        for group in groups {
            for site in &group.sites {
                let zone = &mut zones[self.zones.position(site.zone)];
                match group.sites.len() {
                    1 => zone.add(&group.load, group.count),
                    _ => zone.add_possible(&group.load, group.count),
                }
            }
        }
        zones
    }

    fn broken_by_counts(&self, groups: &[Group], unplaced: &Load) -> Faults {
        let mut faults = Faults::new();
        for (index, workload) in self.case.workloads.iter().enumerate() {
            let placed = groups.iter().map(|group| group.load[index] * group.count);
            let seen = placed.sum::<u32>() + unplaced[index];
            if workload.replicas.is_some_and(|replicas| replicas != seen) {
                faults.insert(Rule::Count, format!("{seen} of {}", workload.name));
            }
        }
        faults
    }

    fn needlessly_unplaced(&self, groups: &[Group], unplaced: &Load) -> Option<(Rule, String)> {
        let has_allowed_type = |site: &&Site| {
            let is_same = |group: &Group| group.sites[0].machine.name == site.machine.name;
            !self.case.flags.is_single_type || groups.iter().all(is_same)
        };
        let zones = self.by_zone(groups);
        let broken_now = self.zones.broken_rules(&zones);
        // Where no flag gives the zones, a spread runs over those that the plan chose.
        let widens_spread = |site: &Site, index: usize| {
            let is_spread = self.case.workloads[index].spread(Topology::Zone).is_some();
            let is_new = !zones[self.zones.position(site.zone)].may_have_nodes();
            is_spread && is_new && self.case.flags.zones.is_empty()
        };
        let takes = |site: &Site, index| {
            let load = alone(self.case, site, index);
            let mut zones = zones.clone();
            zones[self.zones.position(site.zone)].add(&load, 1);
            self.broken_rules(site, &load).is_empty()
                && !widens_spread(site, index)
                && self.zones.broken_rules(&zones).is_subset(&broken_now)
        };
        let mut waiting = (0..unplaced.len()).filter(|&index| unplaced[index] > 0);
        waiting.find_map(|index| {
            let mut sites = self.sites.iter().filter(has_allowed_type);
            let site = sites.find(|site| takes(site, index))?;
            let name = &self.case.workloads[index].name;
            Some((Rule::Unplaced, format!("{name} fits on {:?}", site.labels)))
        })
    }

    fn broken_by_summary(&self, answer: &Answer) -> Faults {
        let (flags, total) = (&self.case.flags, &answer.total);
        let count: u32 = answer.nodes.iter().map(|nodes| nodes.count).sum();
        let costs = answer
            .nodes
            .iter()
            .map(|nodes| nodes.cost * f64::from(nodes.count));
        let hourly: f64 = costs.sum();
        let types: BTreeSet<_> = answer
            .nodes
            .iter()
            .map(|nodes| &nodes.instance_type)
            .collect();
        let lacks_reason = |pods: &Pods| pods.reason.as_ref().is_none_or(String::is_empty);
        let rules = [
            (Rule::Total, (total.hourly - hourly).abs() > ROUNDING),
            (
                Rule::Total,
                (total.monthly / 730.0 - hourly).abs() > ROUNDING,
            ),
            (
                Rule::Bound,
                !(0.0..=hourly + ROUNDING).contains(&answer.lower_bound),
            ),
            (Rule::MinNodes, count < flags.min_nodes),
            (Rule::SingleType, flags.is_single_type && types.len() > 1),
            (Rule::Unplaced, answer.unplaced.iter().any(lacks_reason)),
        ];
        let place = format!("{count} nodes of {types:?} at {hourly}");
        let broken = rules.into_iter().filter(|(_, is_broken)| *is_broken);
        broken.map(|(rule, _)| (rule, place.clone())).collect()
    }
}

/// One pod of a workload, beside the site's DaemonSets.
fn alone(case: &Case, site: &Site, index: usize) -> Load {
    let mut load = vec![0; case.workloads.len()];
    load[index] = 1;
    site.with_daemons(&load)
}
