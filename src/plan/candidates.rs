//! Which kinds of node each pod may run on, or why there are none.

use std::collections::BTreeSet;

use super::controls::Controls;
use super::labels::{Matcher, keep_only};
use super::proposal::Misfit;
use super::room::{Dimension, Setup};
use super::supply::{NodeOffer, Supply};
use crate::catalog::Store;
use crate::error::Result;
use crate::input::Requirement;
use crate::input::cluster::{Pods, Scheduling, Topology};
use crate::model::{Arch, ZoneSet};
use crate::request::Request;
use crate::select::scope;

/// The supply, with each kind's DaemonSets on it.
pub struct Yard<'a> {
    pub supply: &'a Supply,
    pub controls: &'a Controls,
    pub filters: &'a Request,
    pub dimensions: Vec<Dimension>,
    pub daemons: &'a [Pods],
    /// For each DaemonSet, the kinds that it runs on.
    pub daemon_kinds: Vec<Vec<bool>>,
    /// For each kind, what the DaemonSets leave of each dimension. It may be less than nothing.
    pub rooms: Vec<Vec<i64>>,
    /// For each kind, whether one node stays within its pool's limits.
    is_within_limits: Vec<bool>,
    matcher: Matcher<'a>,
}

/// Where the pods of one set may go.
pub struct Candidates {
    /// For each kind, whether its labels suit the pod.
    pub selected: Vec<bool>,
    /// For each kind, whether the pod may go there and fits.
    pub usable: Vec<bool>,
}

impl<'a> Yard<'a> {
    pub fn new(
        store: &'a Store,
        supply: &'a Supply,
        daemons: &'a [Pods],
        dimensions: Vec<Dimension>,
        controls: &'a Controls,
        filters: &'a Request,
    ) -> Result<Self> {
        let mut yard = Self {
            supply,
            controls,
            filters,
            dimensions,
            daemons,
            daemon_kinds: Vec::new(),
            rooms: Vec::new(),
            is_within_limits: Vec::new(),
            matcher: Matcher::new(store, supply, filters.pricing.tenancy),
        };
        for kind in 0..supply.kinds.len() {
            let setup = yard.setup(kind);
            let usable = yard.dimensions.iter().map(|it| setup.usable(*it));
            yard.rooms.push(usable.collect());
            let mut limits = setup.pool.limits.iter();
            let is_within = limits.all(|(resource, most)| setup.against_limit(resource) <= *most);
            yard.is_within_limits.push(is_within);
        }
        for daemon in daemons {
            let mut runs_on = yard.matcher.selected_by(&daemon.scheduling)?;
            keep_only(&mut runs_on, &yard.tolerated_by(&daemon.scheduling));
            let demand = yard.demand(daemon);
            for kind in positions(&runs_on) {
                for (room, taken) in yard.rooms[kind].iter_mut().zip(&demand) {
                    *room = room.saturating_sub(*taken);
                }
            }
            yard.daemon_kinds.push(runs_on);
        }
        Ok(yard)
    }

    pub fn setup(&self, kind: usize) -> Setup<'a> {
        Setup {
            offer: self.supply.offer(kind),
            pool: self.supply.pool(kind),
            controls: self.controls,
            filters: self.filters,
        }
    }

    /// Those that the filters name.
    pub fn given_zones(&self) -> Option<ZoneSet> {
        let rules = &self.filters.need.common.zones;
        let zones = scope::zones(&self.supply.region, rules.iter());
        zones.filter(|_| !rules.is_empty()).map(|it| it.scope.set)
    }

    /// Whether the filters, or all of the pools, say which zones the cluster has.
    pub fn has_given_zones(&self) -> bool {
        let mut pools = self.supply.pools.iter();
        self.given_zones().is_some() || pools.all(|pool| pool.names_zones())
    }

    pub fn demand(&self, pods: &Pods) -> Vec<i64> {
        self.dimensions.iter().map(|it| it.demand(pods)).collect()
    }

    /// The DaemonSets that run on a kind, by their positions.
    pub fn daemons_on(&self, kind: usize) -> impl Iterator<Item = usize> {
        (0..self.daemons.len()).filter(move |daemon| self.daemon_kinds[*daemon][kind])
    }

    pub fn tolerated_by(&self, scheduling: &Scheduling) -> Vec<bool> {
        let pools = self.supply.pools.iter();
        let taints = pools.map(|pool| pool.taints.iter());
        let repels = taints.map(|mut all| all.any(|taint| taint.repels(&scheduling.tolerations)));
        let repels: Vec<bool> = repels.collect();
        let kinds = 0..self.supply.kinds.len();
        kinds
            .map(|kind| !repels[self.supply.offer(kind).pool])
            .collect()
    }

    /// The pod gets `arch` unless something calls for another.
    pub fn candidates(
        &mut self,
        pods: &Pods,
        demand: &[i64],
        arch: Arch,
    ) -> Result<Result<Candidates, Misfit>> {
        let selected = self.matcher.selected_by(&pods.scheduling)?;
        if !selected.contains(&true) {
            return Ok(Err(self.unmet_labels(&pods.scheduling)?));
        }
        let usable = self.usable(pods, demand, arch, selected.clone());
        Ok(usable.map(|usable| Candidates { selected, usable }))
    }

    fn usable(
        &self,
        pods: &Pods,
        demand: &[i64],
        arch: Arch,
        mut kinds: Vec<bool>,
    ) -> Result<Vec<bool>, Misfit> {
        let tolerated = self.tolerated_by(&pods.scheduling);
        if !keep(&mut kinds, |kind| tolerated[kind]) {
            return Err(self.untolerated(&kinds, &pods.scheduling));
        }
        // An image that is too large for its platform does not run on another, so size comes later.
        self.prefer(&mut kinds, |offer| !offer.os.is_windows());
        self.prefer(&mut kinds, |offer| !offer.is_spot_on_request);
        self.prefer(&mut kinds, |offer| {
            offer.has_chosen_arch || offer.facts.arch == arch.as_str()
        });
        for (daemon, runs_on) in self.daemons.iter().zip(&self.daemon_kinds) {
            if shun_each_other(pods, daemon) && !keep(&mut kinds, |kind| !runs_on[kind]) {
                return Err(Misfit::ShunsDaemon(daemon.subject.to_string()));
            }
        }
        let fits = |kind: usize| {
            self.rooms[kind]
                .iter()
                .zip(demand)
                .all(|(room, it)| room >= it)
        };
        if !keep(&mut kinds, fits) {
            return Err(self.too_large(&kinds, demand));
        }
        if !keep(&mut kinds, |kind| self.is_within_limits[kind]) {
            return Err(Misfit::AboveLimits);
        }
        self.prefer(&mut kinds, |offer| !offer.facts.is_accelerated);
        self.prefer(&mut kinds, |offer| !offer.facts.is_metal);
        Ok(kinds)
    }

    /// Keeps only the preferred kinds, if there are any.
    fn prefer(&self, kinds: &mut [bool], is_preferred: impl Fn(&NodeOffer) -> bool) {
        keep(kinds, |kind| is_preferred(self.supply.offer(kind)));
    }

    /// Karpenter takes the heaviest pool that will do. A pod that must spread may need a lighter
    /// one in a zone that the heaviest lacks.
    pub fn keep_heaviest_pools(&self, kinds: &mut [bool], is_by_zone: bool) {
        let place = |kind: usize| {
            if is_by_zone {
                self.supply.kinds[kind].zone
            } else {
                0
            }
        };
        let mut heaviest = vec![0; self.supply.zones.len()];
        for kind in positions(kinds) {
            let weight = &mut heaviest[place(kind)];
            *weight = self.supply.pool(kind).weight.max(*weight);
        }
        keep(kinds, |kind| {
            self.supply.pool(kind).weight == heaviest[place(kind)]
        });
    }

    /// For the selector with each term, the requirement that rules out the last kind.
    fn unmet_labels(&mut self, scheduling: &Scheduling) -> Result<Misfit> {
        if self.supply.kinds.is_empty() {
            return Ok(Misfit::NoNodes);
        }
        let mut terms: Vec<&[Requirement]> = scheduling.terms.iter().map(Vec::as_slice).collect();
        terms.extend(scheduling.terms.is_empty().then_some([].as_slice()));
        let mut unmet = BTreeSet::new();
        for term in terms {
            let (mut kinds, mut so_far) = (vec![true; self.supply.kinds.len()], Vec::new());
            for requirement in scheduling.selector.iter().chain(term) {
                let meets = self.matcher.meeting(requirement)?;
                if !meets.contains(&true) {
                    so_far.clear();
                }
                so_far.extend(meets.contains(&false).then(|| requirement.as_written()));
                if !keep(&mut kinds, |kind| meets[kind]) {
                    break;
                }
            }
            unmet.insert(so_far);
        }
        Ok(Misfit::Labels(unmet.into_iter().collect()))
    }

    fn untolerated(&self, kinds: &[bool], scheduling: &Scheduling) -> Misfit {
        let mut taints = Vec::new();
        for taint in positions(kinds).flat_map(|kind| &self.supply.pool(kind).taints) {
            if taint.repels(&scheduling.tolerations) && !taints.contains(taint) {
                taints.push(taint.clone());
            }
        }
        Misfit::Taints(taints)
    }

    fn too_large(&self, kinds: &[bool], demand: &[i64]) -> Misfit {
        let mut kinds = kinds.to_vec();
        let short_of = |kind: usize| self.rooms[kind].iter().position(|room| *room < 0);
        if !keep(&mut kinds, |kind| short_of(kind).is_none()) {
            let place = positions(&kinds).last().and_then(short_of);
            return Misfit::FullOfDaemons(self.dimensions[place.unwrap_or_default()]);
        }
        for (place, &needed) in demand.iter().enumerate() {
            let most = positions(&kinds).map(|kind| self.rooms[kind][place]).max();
            if let Some(most) = most.filter(|most| *most < needed) {
                return Misfit::TooLarge {
                    dimension: self.dimensions[place],
                    needed,
                    most,
                };
            }
        }
        let asked = self.dimensions.iter().copied().zip(demand.iter().copied());
        let asked =
            asked.filter(|(dimension, amount)| *dimension != Dimension::Pods && *amount > 0);
        Misfit::TooLargeInAll(asked.collect())
    }
}

pub fn positions(flags: &[bool]) -> impl Iterator<Item = usize> {
    (0..flags.len()).filter(|position| flags[*position])
}

/// Keeps the kinds that pass. If none does, it leaves them as they are and returns false.
fn keep(kinds: &mut [bool], passes: impl Fn(usize) -> bool) -> bool {
    let has_any = positions(kinds).any(&passes);
    if has_any {
        for (kind, is_kept) in kinds.iter_mut().enumerate() {
            *is_kept = *is_kept && passes(kind);
        }
    }
    has_any
}

/// Whether a pod of one set and a pod of the other never share a node.
pub fn shun_each_other(one: &Pods, other: &Pods) -> bool {
    let [own_ports, other_ports] = [one, other].map(|pods| &pods.scheduling.neighbours.host_ports);
    let mut own_ports = own_ports.iter();
    own_ports.any(|port| other_ports.iter().any(|it| it.clashes_with(port)))
        || are_apart_by(Topology::Node, one, other)
}

/// An anti-affinity binds both pods, whichever of them states it.
pub fn are_apart_by(topology: Topology, one: &Pods, other: &Pods) -> bool {
    let repels = |author: &Pods, other: &Pods| {
        let rules = author.scheduling.neighbours.anti_affinity.iter();
        let mut rules = rules.filter(|rule| rule.topology == topology);
        rules.any(|rule| rule.selector.selects(&author.identity, &other.identity))
    };
    repels(one, other) || repels(other, one)
}
