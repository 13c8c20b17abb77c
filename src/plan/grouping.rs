//! From the solver's nodes back to offers, zones and pods.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::candidates::Yard;
use super::proposal::{Housed, Misfit, NodeGroup, Usage};
use super::room::Dimension;
use super::statement::Statement;
use super::supply::Zone;
use super::zones::{Zones, zones_of};
use crate::input::Device;
use crate::input::cluster::DEFAULT_VOLUME_GIB;
use crate::input::cluster::Pods;
use crate::model::{Attribute, Money, ZoneSet};
use crate::packing::{LikeNodes, Packing};

pub struct Solved<'a> {
    pub yard: &'a Yard<'a>,
    pub statement: &'a Statement<'a>,
    pub packing: &'a Packing,
    /// So many of the yard's DaemonSets are the input's. The rest only take room.
    pub listed_daemons: usize,
}

/// Like nodes, in the supply's terms and without the pods that only keep up their number.
pub struct Placed {
    pub kind: usize,
    pub count: u32,
    pub cost: Money,
    /// Each member of the statement, with its pods on one node.
    pub members: Vec<(usize, u32)>,
    /// They are among those that `min-nodes` spreads over the zones.
    is_counted_by_zone: bool,
}

impl Solved<'_> {
    /// The largest nodes first.
    pub fn placed(&self) -> Vec<Placed> {
        let statement = self.statement;
        let mut merged = BTreeMap::<(usize, Vec<(usize, u32)>), Placed>::new();
        for nodes @ LikeNodes { pods, .. } in &self.packing.nodes {
            let mut members = pods.clone();
            members.retain(|(shape, _)| *shape < statement.members.len());
            members.sort_unstable();
            let has_filler = members.len() < pods.len();
            let kind = statement.kinds[nodes.kind];
            let placed = merged.entry((kind, members.clone())).or_insert(Placed {
                kind,
                count: 0,
                cost: nodes.cost,
                members,
                is_counted_by_zone: false,
            });
            placed.count += nodes.count;
            placed.is_counted_by_zone |= has_filler && statement.is_zoned;
        }
        let mut placed: Vec<Placed> = merged.into_values().collect();
        placed.sort_by_key(|nodes| {
            let offer = self.yard.supply.offer(nodes.kind);
            let supply = self.yard.supply;
            let zone = &supply.zones[supply.kinds[nodes.kind].zone].id;
            let size = (offer.facts.vcpus, offer.facts.memory_mib);
            (
                offer.pool,
                Reverse(size),
                &offer.facts.name,
                zone,
                Reverse(nodes.count),
            )
        });
        placed
    }

    /// The pods on one of the nodes, with their numbers, but for the DaemonSets.
    pub fn pods_on<'s>(&'s self, nodes: &'s Placed) -> impl Iterator<Item = (&'s Pods, u32)> {
        let members = nodes.members.iter();
        members.map(|(member, count)| (self.statement.members[*member].pods, *count))
    }

    pub fn requested(&self, nodes: &Placed, dimension: Dimension) -> i64 {
        let daemons = self.yard.daemons_on(nodes.kind);
        let daemons = daemons.map(|daemon| (&self.yard.daemons[daemon], 1));
        let all = self.pods_on(nodes).chain(daemons);
        let amounts = all.map(|(pods, count)| dimension.demand(pods).saturating_mul(count.into()));
        amounts.fold(0, i64::saturating_add)
    }

    pub fn group(&self, nodes: &Placed) -> NodeGroup {
        let setup = self.yard.setup(nodes.kind);
        let usage = |dimension| Usage {
            requested: self.requested(nodes, dimension),
            allocatable: setup.allocatable(dimension),
        };
        let volume_gib = setup.volume_gib_for(self.requested(nodes, Dimension::Disk));
        let efa = Dimension::Device(Device::Counted(Attribute::EfaInterfaces));
        let zones = self.equal_zones(nodes);
        let own_zone = &self.yard.supply.zones[self.yard.supply.kinds[nodes.kind].zone];
        let is_free = self.is_free_to_move(nodes, &zones);
        let pod_slots = usage(Dimension::Pods);
        let region = &self.yard.supply.region;
        let offered = setup.offer.item.offered.unwrap_or(ZoneSet::ALL);
        NodeGroup {
            offer: setup.offer.clone(),
            count: nodes.count,
            cost: nodes.cost,
            zone: (!is_free && own_zone.id.is_some()).then(|| own_zone.clone()),
            zones: self.named(&zones),
            range: self.range(nodes, is_free),
            zones_without_type: region.zone_ids(region.zones_with_offerings() - offered),
            pods: self.housed(nodes),
            millicores: usage(Dimension::Cpu),
            memory_bytes: usage(Dimension::Memory),
            pod_slots,
            volume_gib: Some(volume_gib)
                .filter(|gib| *gib > DEFAULT_VOLUME_GIB && setup.pool.disk.is_none()),
            needs_efa: self.requested(nodes, efa) > 0,
        }
    }

    fn housed(&self, nodes: &Placed) -> Vec<Housed> {
        let daemons = self.yard.daemons_on(nodes.kind);
        let daemons = daemons.filter(|daemon| *daemon < self.listed_daemons);
        let daemons = daemons.map(|daemon| (&self.yard.daemons[daemon], 1));
        let pods = self.pods_on(nodes);
        let mut housed: Vec<Housed> = Vec::new();
        for (Pods { subject, .. }, count) in pods.chain(daemons) {
            // The pods of one owner differ while it rolls out.
            match housed.iter_mut().find(|known| known.owner == *subject) {
                Some(known) => known.count += count,
                None => housed.push(Housed {
                    owner: subject.clone(),
                    count,
                }),
            }
        }
        housed
    }

    /// The same offer in each of the cluster's zones.
    fn siblings(&self, nodes: &Placed) -> impl Iterator<Item = (usize, usize)> {
        let kinds = &self.yard.supply.kinds;
        let offer = kinds[nodes.kind].offer;
        let first = kinds.partition_point(|kind| kind.offer < offer);
        let siblings = (first..kinds.len()).take_while(move |kind| kinds[*kind].offer == offer);
        let with_zones = siblings.map(|kind| (kind, kinds[kind].zone));
        with_zones.filter(|(_, zone)| self.statement.zones.contains(zone))
    }

    /// Where the nodes would cost the same, run the same DaemonSets and break no rule.
    fn equal_zones(&self, nodes: &Placed) -> Zones {
        let members = || {
            nodes
                .members
                .iter()
                .map(|(it, _)| &self.statement.members[*it])
        };
        let is_bound = nodes.is_counted_by_zone || members().any(|member| member.is_zone_bound);
        let is_as_good = |kind: usize| {
            !is_bound
                && members().all(|member| member.candidates.usable[kind])
                && self
                    .yard
                    .daemons_on(kind)
                    .eq(self.yard.daemons_on(nodes.kind))
        };
        let siblings = self.siblings(nodes);
        let equal = siblings.filter(|(kind, _)| *kind == nodes.kind || is_as_good(*kind));
        equal.map(|(_, zone)| zone).collect()
    }

    /// Whether any zone will do: any that the filters give, else any that has the type at all.
    fn is_free_to_move(&self, nodes: &Placed, equal_zones: &Zones) -> bool {
        let supply = self.yard.supply;
        let names_zones = self
            .pods_on(nodes)
            .any(|(it, _)| it.scheduling.names_zones());
        if self.statement.is_zoned || names_zones || supply.pool(nodes.kind).names_zones() {
            return false;
        }
        let equal: ZoneSet = equal_zones.iter().map(|it| supply.zones[*it].set).collect();
        if let Some(given) = self.yard.given_zones() {
            return equal_zones.len() > 1 && equal.covers(given);
        }
        let offered = supply.offer(nodes.kind).item.offered.unwrap_or_default();
        let usual = supply.zones.iter().filter(|zone| zone.is_well_stocked);
        let usual: ZoneSet = usual.map(|zone| zone.set).collect();
        equal.covers(usual | (offered & supply.region.anywhere()))
    }

    fn range(&self, nodes: &Placed, is_free: bool) -> Vec<Zone> {
        match is_free && self.yard.given_zones().is_none() {
            true => Vec::new(),
            false => self.named(&self.siblings(nodes).map(|(_, zone)| zone).collect()),
        }
    }

    /// Empty unless rules by zone made the plan choose the cluster's.
    pub fn chosen_zones(&self) -> Vec<String> {
        if !self.statement.is_zoned || self.yard.has_given_zones() {
            return Vec::new();
        }
        let zones = self.named(&self.statement.zones).into_iter();
        zones.filter_map(|zone| zone.id).collect()
    }

    /// In the order of their ids.
    pub fn named(&self, zones: &Zones) -> Vec<Zone> {
        let zones = zones
            .iter()
            .map(|zone| self.yard.supply.zones[*zone].clone());
        let mut zones: Vec<Zone> = zones.filter(|zone| zone.id.is_some()).collect();
        zones.sort_by(|one, other| one.id.cmp(&other.id));
        zones
    }

    pub fn unplaced(&self) -> Vec<(Housed, Misfit)> {
        let housed = |pods: &Pods, count| Housed {
            owner: pods.subject.clone(),
            count,
        };
        let mut unplaced = Vec::new();
        for (pods, misfit) in &self.statement.misfits {
            unplaced.push((housed(pods, pods.count), misfit.clone()));
        }
        let members = self.statement.members.iter().zip(&self.packing.left_out);
        for (shape, (member, &count)) in members.enumerate() {
            if count > 0 {
                unplaced.push((housed(member.pods, count), self.why_left_out(shape)));
            }
        }
        unplaced
    }

    /// Nodes are without number, so only the one type or the zones can leave a pod out.
    fn why_left_out(&self, shape: usize) -> Misfit {
        let (statement, supply) = (self.statement, self.yard.supply);
        let mut usable = statement.members[shape].candidates.usable.clone();
        let first = self.packing.nodes.first();
        if let Some(nodes) = first.filter(|_| self.yard.controls.is_single_type) {
            let name = &supply.offer(statement.kinds[nodes.kind]).facts.name;
            for (kind, is_usable) in usable.iter_mut().enumerate() {
                *is_usable &= supply.offer(kind).facts.name == *name;
            }
            if !usable.contains(&true) {
                return Misfit::NotOnTheType(name.clone());
            }
        }
        let open = &zones_of(supply, &usable) & &statement.zones;
        let mut pairs = statement.problem.apart_by_zone.iter();
        if pairs.any(|(one, other)| *one == shape || *other == shape) {
            return Misfit::ApartByZone(open.len());
        }
        let spreads = statement.problem.spreads.iter();
        let spreads = spreads.filter(|spread| spread.shapes.contains(&shape));
        let counted: Zones = spreads.flat_map(|it| it.zones.iter().copied()).collect();
        let closed = self.named(&(&counted - &open)).into_iter();
        match Vec::from_iter(closed.filter_map(|zone| zone.id)) {
            closed if closed.is_empty() => Misfit::Spread(open.len()),
            closed => Misfit::SpreadOverClosedZones(closed),
        }
    }
}
