//! Counting each machine once, however many inputs show it.

use std::collections::{BTreeMap, HashSet};

use super::description::{Description, Sink};
use super::group::{Group, Level};
use crate::error::Result;
use crate::model::words::choose;
use crate::model::{Region, TypeName};
use crate::request::{Stage, Tally};

/// The tags and labels that name a machine's group, the best known name first.
const GROUP_TAGS: [(&str, Level); 4] = [
    ("eks:nodegroup-name", Level::NodeGroup),
    ("eks.amazonaws.com/nodegroup", Level::NodeGroup),
    ("alpha.eksctl.io/nodegroup-name", Level::NodeGroup),
    ("aws:autoscaling:groupName", Level::AutoScaling),
];

const CLUSTER_TAGS: [&str; 3] = [
    "eks:cluster-name",
    "aws:eks:cluster-name",
    "alpha.eksctl.io/cluster-name",
];

/// Where a group's name is unique, as far as an input shows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Home {
    region: Option<Region>,
    cluster: Option<String>,
}

impl Home {
    fn of(description: &Description) -> Self {
        let tagged = || CLUSTER_TAGS.iter().find_map(|key| description.tag(key));
        let cluster = description.cluster.as_deref().or_else(tagged);
        Self {
            region: description.region.clone(),
            cluster: cluster.map(String::from),
        }
    }

    fn may_be(&self, other: &Self) -> bool {
        fn may_agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
            one == other || one.is_none() || other.is_none()
        }
        may_agree(&self.region, &other.region) && may_agree(&self.cluster, &other.cluster)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Running,
    Stopped,
    Terminated,
}

impl State {
    /// A machine that is on its way counts as what it is about to be.
    pub fn parse(word: &str) -> Result<Self> {
        let states = [
            ("running", Self::Running),
            ("pending", Self::Running),
            ("stopped", Self::Stopped),
            ("stopping", Self::Stopped),
            ("terminated", Self::Terminated),
            ("shutting-down", Self::Terminated),
        ];
        choose("instance state", word, &states)
    }
}

/// One machine.
pub struct Single {
    pub id: Option<String>,
    pub state: State,
    pub instance_type: Option<TypeName>,
    pub description: Description,
}

pub fn group_name(description: &Description) -> Option<&str> {
    GROUP_TAGS.iter().find_map(|(key, _)| description.tag(key))
}

/// The part of a Terraform plan's resource that is counted already.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlap {
    pub name: String,
    instance_type: Option<TypeName>,
    units: u64,
}

#[derive(Clone, Default)]
pub struct Ledger {
    pub tally: Tally,
    /// Of machines and of groups.
    ids: HashSet<Box<str>>,
    /// How many machines of each group are counted already.
    members: BTreeMap<(Level, String), BTreeMap<Home, u64>>,
}

impl Ledger {
    fn is_repeat(&mut self, id: Option<&str>) -> bool {
        id.is_some_and(|id| !self.ids.insert(id.into()))
    }

    pub fn single(&mut self, single: Single, sink: Sink) -> Result<()> {
        let Single {
            id,
            state,
            instance_type,
            description,
        } = single;
        match state {
            _ if self.is_repeat(id.as_deref()) => self.tally.repeated += 1,
            State::Stopped => self.tally.stopped += 1,
            State::Terminated => self.tally.terminated += 1,
            State::Running => {
                self.add_members(&description, 1);
                sink(description.machines(instance_type, Some(1)))?;
            }
        }
        Ok(())
    }

    fn add_members(&mut self, description: &Description, count: u64) {
        let named = |(key, level): &(&str, Level)| Some((*level, description.tag(key)?));
        let mut groups: Vec<_> = GROUP_TAGS.iter().filter_map(named).collect();
        groups.dedup();
        for (level, name) in groups {
            let homes = self.members.entry((level, name.into())).or_default();
            *homes.entry(Home::of(description)).or_default() += count;
        }
    }

    /// A group adds what its desired capacity has beyond the machines that are counted already.
    pub fn group(&mut self, group: Group, sink: Sink) -> Result<()> {
        if self.is_repeat(group.arn.as_deref()) {
            self.tally.repeated += group.desired.unwrap_or(1);
            return Ok(());
        }
        let counted = self.counted_units(&group);
        if counted > 0 {
            self.tally.itemised_groups.extend(group.name.clone());
            if group.desired.is_none() {
                return Ok(());
            }
        }
        if group.level == Level::AutoScaling {
            let added = group.desired.unwrap_or(0).saturating_sub(counted);
            self.add_members(&group.description, added);
        }
        group.hand_over(counted, sink)
    }

    pub fn overlap_with_single(&self, single: &Single) -> Option<Overlap> {
        let id = single.id.as_deref().filter(|id| self.ids.contains(*id))?;
        (single.description.stage != Stage::Current).then(|| Overlap {
            name: id.into(),
            instance_type: single.instance_type.clone(),
            units: 1,
        })
    }

    pub fn overlap_with_group(&self, group: &Group) -> Option<Overlap> {
        let name = group.name.clone()?;
        let units = self.counted_units(group).min(group.desired?);
        (units > 0 && group.description.stage != Stage::Current).then(|| Overlap {
            name,
            instance_type: group.only_type().map(|(name, _)| name),
            units,
        })
    }

    fn counted_units(&self, group: &Group) -> u64 {
        let is_counted = |(id, _): &&(String, u64)| self.ids.contains(id.as_str());
        let by_id = group.members.iter().filter(is_counted);
        let by_id = by_id.map(|(_, weight)| weight).sum();
        if by_id > 0 {
            return by_id;
        }
        let own_home = Home::of(&group.description);
        let homes = group
            .name
            .clone()
            .and_then(|name| self.members.get(&(group.level, name)));
        let homes = homes.into_iter().flatten();
        let by_name = homes.filter(|(home, _)| home.may_be(&own_home));
        match by_name.map(|(_, count)| count).sum() {
            // A tag does not show a machine's weight.
            1.. if group.has_weights() => u64::MAX,
            count => count,
        }
    }
}
