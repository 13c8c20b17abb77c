//! Telling which records are of one group.

use super::description::{Description, Tool, may_agree};
use super::group::{Group, GroupKind};
use super::instance::cluster_of;
use crate::model::Region;

/// The records of each group. Auto Scaling groups come before the node groups that own them.
pub fn records_of_each_group(mut groups: Vec<&Group>) -> Vec<Vec<&Group>> {
    groups.retain(|group| group.kind != GroupKind::Template);
    groups.sort_by_key(|group| {
        let it = &group.description;
        let vagueness = (
            group.arn.is_none(),
            it.region.is_none(),
            it.cluster.is_none(),
        );
        (group.kind, &group.name, vagueness, it.tool, it.digest)
    });
    let mut all = Vec::new();
    for namesakes in
        groups.chunk_by(|a, b| (a.kind, &a.name) == (b.kind, &b.name) && a.name.is_some())
    {
        let mut distinct: Vec<Vec<&Group>> = Vec::new();
        for group in namesakes {
            let has_it = |records: &&mut Vec<&Group>| records.iter().all(|it| is_same(it, group));
            match distinct.iter_mut().find(has_it) {
                Some(records) => records.push(group),
                None => distinct.push(vec![group]),
            }
        }
        all.append(&mut distinct);
    }
    all
}

/// Whether two groups of one name are the same group.
fn is_same(one: &Group, other: &Group) -> bool {
    if one.arn.is_some() && other.arn.is_some() {
        return one.arn == other.arn;
    }
    let (one, other) = (&one.description, &other.description);
    // A tool that declares a name twice makes two groups, such as one in each account.
    let is_declared_twice = one.tool == other.tool
        && match one.tool {
            Tool::Terraform | Tool::CloudFormation => true,
            Tool::Eksctl => one.cluster.is_none(),
            _ => false,
        };
    !is_declared_twice && Home::of(one).may_be(&Home::of(other))
}

/// Where a group's name is unique, as far as an input shows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home {
    region: Option<Region>,
    cluster: Option<String>,
}

impl Home {
    pub fn of(description: &Description) -> Self {
        Self {
            region: description.region.clone(),
            cluster: cluster_of(description).map(String::from),
        }
    }

    pub fn may_be(&self, other: &Self) -> bool {
        may_agree(&self.region, &other.region) && may_agree(&self.cluster, &other.cluster)
    }
}
