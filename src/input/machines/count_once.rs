//! Counting each machine once, however many inputs show it and in whatever order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::agreement::{all_agree, complete};
use super::description::{Description, Stage, Tool};
use super::group::{Group, GroupKind};
use super::instance::{AUTO_SCALING_TAG, Instance, Instances, State, groups_of};
use super::lot::{Lot, Machines};
use super::notes::{COUNTED_ONCE, GROUP_ITEMISED, NOT_RUNNING};
use super::notes::{OTHER_TYPES, RECORDS_CONFLICT};
use super::occupancy::{Occupancy, Tenant};
use super::records::{self, ExtraRecord, Extras, gathered};
use super::same_group::{Home, records_of_each_group};
use crate::error::{At, Result};
use crate::input::notes::on_all;
use crate::model::note::Note;
use crate::model::words::count;
use crate::model::{Capacity, TypeName};

#[derive(Default)]
pub struct Counted {
    pub machines: Vec<Machines>,
    /// Those that do not follow from the descriptions of `machines`.
    pub extras: Vec<Extras>,
    pub notes: Vec<Note>,
    /// What a plan says of each instance or group that another input lists as it runs: its name,
    /// and its types and size.
    pub planned_and_listed: BTreeSet<(String, Vec<TypeName>, Option<u64>)>,
}

/// What an input shows beside its machines, and may tie to them by their ids.
#[derive(Default)]
pub struct Beside<'a> {
    pub extras: Vec<&'a ExtraRecord>,
    /// The pods on each node.
    pub tenants: HashMap<String, Vec<Tenant>>,
}

/// Instances come first, since they show what really runs. A group adds what it has beyond them.
/// Of a Terraform plan's two stages, one is `left_out`.
pub fn count_once<'a>(
    instances: &Instances,
    groups: impl IntoIterator<Item = &'a Group>,
    beside: Beside,
    left_out: Stage,
) -> Result<Counted> {
    let groups = Vec::from_iter(
        groups
            .into_iter()
            .filter(|it| it.description.stage != left_out),
    );
    let mut members = Instances::default();
    for group in &groups {
        for member in group.listed_instances().at(&group.source.file)? {
            members.add(member);
        }
    }
    let all = instances.0.iter().chain(&members.0);
    let all = Vec::from_iter(all.filter(|(it, _)| it.description.stage != left_out));

    let extras = records::distinct(&beside.extras, left_out);
    let mut counter = Counter {
        attached: extras.attached,
        tenants: beside.tenants,
        conflicts: extras.conflicts,
        ..Counter::default()
    };
    for group in &groups {
        if let Some(name) = &group.name {
            counter
                .groups
                .entry((group.kind, name))
                .or_default()
                .push(group);
        }
    }
    for (positions, ids) in ids_by_records(all.iter().map(|(_, ids)| *ids)) {
        let records = Vec::from_iter(positions.iter().map(|at| all[*at].0));
        let (with_disks, others): (Vec<_>, _) =
            ids.into_iter().partition(|id| counter.lists_disks_of(id));
        for ids in [with_disks, others].iter().filter(|ids| !ids.is_empty()) {
            counter.add_instances(&records, ids);
        }
    }
    for records in records_of_each_group(groups) {
        counter.add_group(&records)?;
    }
    // What is left is attached to instances that the input lacks.
    let unclaimed = std::mem::take(&mut counter.attached)
        .into_values()
        .flatten();
    let loose = gathered(extras.loose.into_iter().chain(unclaimed), None, None);
    counter.counted.extras.extend(loose);
    Ok(counter.finish())
}

/// Given the ids of each record, gathers the instances that have the same records. One without an
/// id is known by no other record.
fn ids_by_records<'a>(
    records: impl Iterator<Item = &'a Vec<Option<String>>>,
) -> BTreeMap<Vec<usize>, Vec<&'a str>> {
    let mut gathered = BTreeMap::<_, Vec<&str>>::new();
    let mut with_id = Vec::new();
    for (position, ids) in records.enumerate() {
        for id in ids {
            match id {
                Some(id) => with_id.push((id.as_str(), position)),
                None => gathered.entry(vec![position]).or_default().push(""),
            }
        }
    }
    with_id.sort_unstable();
    for of_one in with_id.chunk_by(|one, next| one.0 == next.0) {
        let positions = of_one.iter().map(|(_, position)| *position).collect();
        gathered.entry(positions).or_default().push(of_one[0].0);
    }
    gathered
}

/// How many machines of each home and type are counted already.
type Members = BTreeMap<(Home, Option<TypeName>), u64>;

#[derive(Default)]
struct Counter<'a> {
    counted: Counted,
    /// By their kind and name.
    groups: HashMap<(GroupKind, &'a str), Vec<&'a Group>>,
    /// By the id of their instance.
    attached: HashMap<String, Vec<ExtraRecord>>,
    tenants: HashMap<String, Vec<Tenant>>,
    /// How many stopped instances of each Auto Scaling group are counted already.
    stopped_members: HashMap<String, u64>,
    /// By the kind and name of their group.
    members: HashMap<(GroupKind, String), Members>,
    stopped: u64,
    terminated: u64,
    repeated: u64,
    itemised_groups: Vec<String>,
    conflicts: Vec<String>,
    of_other_types: Vec<String>,
}

impl Counter<'_> {
    /// Adds the instances with these ids, each of which has all these records, the fullest first.
    fn add_instances(&mut self, records: &[&Instance], ids: &[&str]) {
        let (fullest, times) = (records[0], ids.len() as u64);
        let listed = records
            .iter()
            .filter(|it| it.description.tool != Tool::GroupListing);
        let listed = listed.count() as u64;
        // An id alone adds nothing to what its group says.
        if listed == 0 && fullest.instance_type.is_none() {
            return;
        }
        self.repeated += listed.saturating_sub(1) * times;
        let running = || records.iter().filter(|it| it.state == State::Running);
        let machines = fullest.count.unwrap_or(0).saturating_mul(times);
        match running().next() {
            Some(first) => {
                let descriptions = Vec::from_iter(running().map(|it| &it.description));
                self.add_members(&descriptions, first.instance_type.as_ref(), machines);
            }
            None if fullest.state == State::Stopped => self.stopped += machines,
            None => self.terminated += machines,
        }
        let launch = self.launch_of(records, ids[0]);
        let occupancy = self.occupancy(records, ids);
        let attached = ids.iter().filter_map(|id| self.attached.remove(*id));
        let attached = gathered(attached.flatten(), Some(&launch), occupancy.as_ref());
        self.counted.extras.extend(attached);
        if running().next().is_none() && fullest.state == State::Stopped {
            if let Some(group) = launch.tag(AUTO_SCALING_TAG) {
                *self.stopped_members.entry(group.into()).or_default() += machines;
            }
            self.add_disks(&launch, machines);
        }

        let version = |it: &&Instance| {
            let count = it.count.map(|count| count.saturating_mul(times));
            let mut machines =
                Machines::new(it.description.clone(), it.instance_type.clone(), count);
            machines.description.disks.clone_from(&launch.disks);
            machines.description.has_public_address = launch.has_public_address;
            machines.occupancy.clone_from(&occupancy);
            let lines = match count {
                _ if it.state != State::Running => 0,
                Some(count) => usize::from(count > 0),
                // Rows of unknown size cannot be added up.
                None => ids.len(),
            };
            (it.description.stage, vec![machines; lines])
        };
        self.add_versions(ids, records.iter().map(version).collect());
    }

    /// Whether the input lists the volumes that an instance was launched with.
    fn lists_disks_of(&self, id: &str) -> bool {
        let mut attached = self.attached.get(id).into_iter().flatten();
        attached.any(|record| record.is_from_launch)
    }

    /// All that an instance's records say of it, with its group's disks if they show none.
    fn launch_of(&self, records: &[&Instance], id: &str) -> Description {
        let mut launch = records[0].description.clone();
        for record in &records[1..] {
            launch.inherit(&record.description);
            launch.inherit_launch(&record.description);
        }
        let home = Home::of(&launch);
        let groups = groups_of(&launch).filter_map(|key| self.groups.get(&key));
        let mut groups = Vec::from_iter(groups.flatten().copied());
        groups.retain(|group| home.may_be(&Home::of(&group.description)));
        groups.sort_by_key(|group| &group.description);
        for own in groups.iter().filter_map(|group| group.overrides.first()) {
            launch.inherit_launch(&own.description);
        }
        if self.lists_disks_of(id) {
            launch.disks = Some(Vec::new());
        }
        launch
    }

    fn occupancy(&mut self, records: &[&Instance], ids: &[&str]) -> Option<Arc<Occupancy>> {
        let tenants = Vec::from_iter(ids.iter().filter_map(|id| self.tenants.remove(*id)));
        let instance_type = records.iter().find_map(|it| it.instance_type.clone())?;
        (!tenants.is_empty()).then(|| {
            Arc::new(Occupancy {
                instance_type,
                nodes: ids.len() as u64,
                tenants: tenants.concat(),
                is_planned: false,
                load_millicores: 0,
            })
        })
    }

    /// Stopped machines pay for these alone.
    fn add_disks(&mut self, description: &Description, count: u64) {
        for disk in description.disks.iter().flatten().filter(|_| count > 0) {
            self.counted.extras.push(Extras {
                description: description.clone(),
                extra: disk.clone(),
                count,
                occupancy: None,
            });
        }
    }

    /// Enters so many machines in each group that any of their descriptions names.
    fn add_members(&mut self, all: &[&Description], name: Option<&TypeName>, machines: u64) {
        let mut homes = BTreeMap::new();
        for description in all {
            for group in groups_of(description) {
                homes.entry(group).or_insert_with(|| Home::of(description));
            }
        }
        for ((kind, group), home) in homes {
            let members = self.members.entry((kind, group.into())).or_default();
            *members.entry((home, name.cloned())).or_default() += machines;
        }
    }

    fn add_group(&mut self, records: &[&Group]) -> Result<()> {
        let fullest = records[0];
        let name = fullest.name.clone().unwrap_or_default();
        let peak = records.iter().map(|it| it.peak().unwrap_or(u64::MAX)).max();
        let counted = self.take_members(fullest, peak.unwrap_or(0));
        if counted > fullest.members.iter().map(|it| it.weight).sum() {
            self.itemised_groups.extend(fullest.title.clone());
        }
        if records.len() > 1 {
            self.repeated += fullest.peak().unwrap_or(1);
        }

        let listed_as_stopped = self.stopped_members.remove(&name).unwrap_or(0);
        if let stopped @ 1.. = fullest.stopped().saturating_sub(listed_as_stopped) {
            self.add_disks(&fullest.describe(fullest.overrides.first()), stopped);
        }

        let mut versions = Vec::new();
        for group in records {
            let (stage, file) = (group.description.stage, &group.source.file);
            let place = || format!("{file}: {}", group.description.subject);
            versions.push((stage, group.launched(counted).map_err(|it| it.at(place()))?));
            if stage != Stage::Current && counted > 0 {
                let whole = group.launched(0)?;
                let types = whole.iter().flat_map(|it| it.lot.named_types()).cloned();
                let units = group.peak().map(|peak| peak.min(counted));
                self.counted
                    .planned_and_listed
                    .insert((name.clone(), types.collect(), units));
            }
        }
        if fullest.kind == GroupKind::AutoScaling {
            let descriptions = Vec::from_iter(records.iter().map(|it| &it.description));
            let added = fullest.peak().unwrap_or(0).saturating_sub(counted);
            let launched = fullest.lot(Capacity::OnDemand, Some(added))?;
            self.add_members(
                &descriptions,
                launched.lot.named_types().first().copied(),
                added,
            );
        }
        self.add_versions(&[&name], versions);
        Ok(())
    }

    /// How many of the group's units its counted machines fill. A machine serves one group only,
    /// as two accounts may each have a group of this name.
    fn take_members(&mut self, group: &Group, wanted: u64) -> u64 {
        let key = group.name.clone().map(|name| (group.kind, name));
        let members = key.and_then(|key| self.members.get_mut(&key));
        let own_home = Home::of(&group.description);
        let mut units: u64 = 0;
        for ((home, instance_type), machines) in members.into_iter().flatten() {
            if *machines == 0 || !home.may_be(&own_home) {
                continue;
            }
            // Machines of unknown weight are taken to fill the group.
            let weight = group
                .weight_of(instance_type.as_ref())
                .unwrap_or(wanted)
                .max(1);
            let taken = wanted.saturating_sub(units).div_ceil(weight).min(*machines);
            *machines -= taken;
            // What AWS describes is as it runs. What a file declares may be yet to come.
            let is_declared = group.description.tool != Tool::AwsCli;
            if is_declared && instance_type.as_ref().is_some_and(|it| group.rules_out(it)) {
                self.of_other_types.extend(group.title.clone());
            }
            units = units.saturating_add(taken.saturating_mul(weight));
        }
        units
    }

    /// Adds like instances or one group, given what each record says that they run.
    fn add_versions(&mut self, names: &[&str], versions: Vec<(Stage, Vec<Machines>)>) {
        let is_listed = versions.iter().any(|(stage, _)| *stage == Stage::Current);
        let mut distinct: Vec<Vec<Machines>> = Vec::new();
        for (stage, version) in versions {
            if is_listed && stage != Stage::Current {
                let types = version.iter().flat_map(|it| it.lot.named_types());
                let types = Vec::from_iter(types.cloned());
                let size: Option<u64> = version.iter().map(|it| it.lot.size()).sum();
                let each = size.map(|size| size / names.len() as u64);
                let entries = names.iter().map(|it| (it.to_string(), types.clone(), each));
                self.counted.planned_and_listed.extend(entries);
            }
            match distinct.iter_mut().find(|known| all_agree(known, &version)) {
                Some(known) => known
                    .iter_mut()
                    .zip(version)
                    .for_each(|(it, more)| complete(it, more)),
                None => distinct.push(version),
            }
        }
        let Some(first) = distinct.iter().flatten().next() else {
            return;
        };
        if distinct.len() == 1 {
            self.counted.machines.append(&mut distinct[0]);
            return;
        }
        self.conflicts.extend(names.iter().map(|it| it.to_string()));
        let description = first.description.clone();
        let lot = Lot::Conflict { records: distinct };
        self.counted.machines.push(Machines::of(description, lot));
    }

    fn finish(mut self) -> Counted {
        let notes = &mut self.counted.notes;
        notes.extend(on_all(
            RECORDS_CONFLICT,
            "records disagree, so the costlier counts, for",
            self.conflicts,
        ));
        notes.extend(on_all(
            OTHER_TYPES,
            "billed as they run, though their group is declared with other types; cost the \
             declaration by itself",
            self.of_other_types,
        ));
        for (number, state) in [(self.stopped, "stopped"), (self.terminated, "terminated")] {
            if number > 0 {
                let instances = count(number, &format!("{state} instance"));
                notes.push(NOT_RUNNING.note(format!("not counted as machines: {instances}")));
            }
        }
        if self.repeated > 0 {
            let machines = count(self.repeated, "machine");
            let message = format!("listed more than once, and counted once: {machines}");
            notes.push(COUNTED_ONCE.note(message));
        }
        notes.extend(on_all(
            GROUP_ITEMISED,
            "counted once, though listed both as a group and one by one",
            self.itemised_groups,
        ));
        self.counted
    }
}
