//! Gathering machines as they are read, so that only groups of like ones are held.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::contents::MachineGroup;
use crate::model::{Capacity, Os, Region, Tenancy, TypeName, ZoneRef};
use crate::request::{Lot, MachineCaveat, Machines, Stage, Unpriced};

/// Enough to find the key that a slip was meant to be.
const REMEMBERED_KEYS: usize = 500;

/// Looks up the one tag or label that the bill is grouped by.
#[derive(Default)]
pub struct TagFinder {
    pub wanted: Option<String>,
    pub keys: BTreeSet<String>,
}

impl TagFinder {
    /// The key as it is written wins over the same in another letter case.
    pub fn find<'a>(&mut self, tags: impl Iterator<Item = (&'a str, &'a str)>) -> Option<String> {
        let wanted = self.wanted.as_deref()?;
        let mut found = None;
        for (key, value) in tags {
            if self.keys.len() < REMEMBERED_KEYS && !self.keys.contains(key) {
                self.keys.insert(key.into());
            }
            if key == wanted || (found.is_none() && key.eq_ignore_ascii_case(wanted)) {
                found = Some(value);
            }
        }
        found.map(String::from)
    }
}

#[derive(Default)]
pub struct Groups {
    pub list: Vec<MachineGroup>,
    pub tags: TagFinder,
    positions: BTreeMap<Likeness, usize>,
}

/// All but the number.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    instance_type: Option<TypeName>,
    name: Option<String>,
    zones: Vec<ZoneRef>,
    tag: Option<String>,
    kind: String,
    namespace: Option<String>,
    region: Option<Region>,
    capacity: Option<Capacity>,
    os: Option<Os>,
    tenancy: Option<Tenancy>,
    unpriced: Option<Unpriced>,
    caveats: Vec<MachineCaveat>,
    stage: Stage,
}

impl Groups {
    pub fn add(&mut self, mut machines: Machines) {
        let tags = std::mem::take(&mut machines.tags);
        let pairs = tags.iter().map(|(key, value)| (&**key, &**value));
        let tag = self.tags.find(pairs);
        let mut group = MachineGroup { machines, tag };
        match likeness(&group).map(|likeness| self.positions.entry(likeness)) {
            Some(Entry::Occupied(known)) => {
                let total = count_in(&mut self.list[*known.get()]);
                if let Some((total, more)) = total.zip(count_in(&mut group)) {
                    *total = total.saturating_add(*more);
                }
                return;
            }
            Some(Entry::Vacant(new)) => drop(new.insert(self.list.len())),
            None => {}
        }
        self.list.push(group);
    }
}

fn count_in(group: &mut MachineGroup) -> Option<&mut u64> {
    match &mut group.machines.lot {
        Lot::Fixed { count, .. } => Some(count),
        Lot::Unpriced { count, .. } => count.as_mut(),
        Lot::Choice { .. } => None,
    }
}

/// `None` for a lot that has no number of machines to add to.
fn likeness(MachineGroup { machines, tag }: &MachineGroup) -> Option<Likeness> {
    let (instance_type, capacity, unpriced) = match &machines.lot {
        Lot::Fixed {
            instance_type,
            capacity,
            ..
        } => (Some(instance_type.clone()), *capacity, None),
        Lot::Unpriced {
            reason,
            instance_type,
            count: Some(_),
            capacity,
        } => (instance_type.clone(), *capacity, Some(reason.clone())),
        Lot::Unpriced { .. } | Lot::Choice { .. } => return None,
    };
    Some(Likeness {
        instance_type,
        name: machines.subject.name.clone(),
        zones: machines.zones.clone(),
        tag: tag.clone(),
        kind: machines.subject.kind.clone(),
        namespace: machines.subject.namespace.clone(),
        region: machines.region.clone(),
        capacity,
        os: machines.os,
        tenancy: machines.tenancy,
        unpriced,
        caveats: machines.caveats.clone(),
        stage: machines.stage,
    })
}
