//! Machines that an input lists one by one: instances, nodes, cells and the rows of a table.

use std::collections::BTreeMap;

use super::description::{AUTO_MODE_LABEL, Description};
use super::group::GroupKind;
use crate::error::Result;
use crate::model::TypeName;
use crate::model::words::choose;

pub const AUTO_SCALING_TAG: &str = "aws:autoscaling:groupName";

/// The tags and labels that name a machine's group, the best known name first.
const GROUP_TAGS: [(&str, GroupKind); 5] = [
    ("eks:nodegroup-name", GroupKind::NodeGroup),
    ("eks.amazonaws.com/nodegroup", GroupKind::NodeGroup),
    ("alpha.eksctl.io/nodegroup-name", GroupKind::NodeGroup),
    (AUTO_SCALING_TAG, GroupKind::AutoScaling),
    (AUTO_MODE_LABEL, GroupKind::AutoMode),
];

const CLUSTER_TAGS: [&str; 4] = [
    "eks:cluster-name",
    "eks:eks-cluster-name",
    "aws:eks:cluster-name",
    "alpha.eksctl.io/cluster-name",
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    pub description: Description,
    /// EC2's id, by which the same machine is known in other inputs.
    pub id: Option<String>,
    pub state: State,
    pub instance_type: Option<TypeName>,
    /// 1, except in a row of a table. `None` where the row does not say.
    pub count: Option<u64>,
}

/// Like instances are held once, with their ids, so that a large account takes little memory.
#[derive(Default)]
pub struct Instances(pub(super) BTreeMap<Instance, Vec<Option<String>>>);

impl Instances {
    pub fn add(&mut self, mut instance: Instance) {
        let id = instance.id.take();
        self.0.entry(instance).or_default().push(id);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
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

/// The groups that a machine's tags put it in. A managed node is in a node group, and also in the
/// Auto Scaling group that EKS made for that.
pub fn groups_of(machine: &Description) -> impl Iterator<Item = (GroupKind, &str)> {
    let named = |(key, kind): &(&str, GroupKind)| Some((*kind, machine.tag(key)?));
    GROUP_TAGS.iter().filter_map(named)
}

pub fn group_name(machine: &Description) -> Option<&str> {
    let mut groups = groups_of(machine).filter(|(kind, _)| *kind != GroupKind::AutoMode);
    groups.next().map(|(_, name)| name)
}

pub fn cluster_of(machine: &Description) -> Option<&str> {
    let tagged = || CLUSTER_TAGS.iter().find_map(|key| machine.tag(key));
    machine.cluster.as_deref().or_else(tagged)
}

/// Whether a tag tells which group or cluster a machine is in.
pub fn is_identifying(key: &str) -> bool {
    CLUSTER_TAGS.contains(&key) || GROUP_TAGS.iter().any(|(own, _)| *own == key)
}
