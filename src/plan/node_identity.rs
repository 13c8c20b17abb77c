//! A node in terms that hold in any plan, so that the nodes of one can be tried for another.

use std::collections::BTreeMap;

use super::offers::NodeOffers;
use super::problem::ClusterProblem;
use super::solution::Solution;
use crate::input::cluster::Labels;
use crate::model::{Capacity, Os};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeIdentity {
    instance_type: String,
    capacity: Capacity,
    os: Os,
    region: String,
    zone: Option<String>,
    /// Those of its pool, which include that pool's name.
    labels: Labels,
}

impl NodeIdentity {
    fn new(offers: &NodeOffers, kind: usize) -> Self {
        let offer = offers.offer(kind);
        Self {
            instance_type: offer.facts.name.clone(),
            capacity: offer.item.capacity,
            os: offer.os,
            region: offers.region.code.clone(),
            zone: offers.zone(kind).id.clone(),
            labels: offers.pool(kind).labels.clone(),
        }
    }

    /// One for each node.
    pub fn all_of(solution: &Solution) -> Vec<Self> {
        let (offers, groups) = (solution.eligibility.offers, solution.groups.iter());
        let nodes = groups.flat_map(|it| vec![Self::new(offers, it.kind); it.count as usize]);
        nodes.collect()
    }
}

/// Each node's kind in the problem, in rising order. `None` if the problem lacks one.
pub fn kinds_of(
    nodes: &[NodeIdentity],
    offers: &NodeOffers,
    cluster: &ClusterProblem,
) -> Option<Vec<usize>> {
    let identities = cluster
        .kinds
        .iter()
        .map(|&it| NodeIdentity::new(offers, it));
    let kinds = BTreeMap::from_iter(identities.zip(0..));
    let mut fleet: Vec<usize> = nodes
        .iter()
        .map(|it| kinds.get(it).copied())
        .collect::<Option<_>>()?;
    fleet.sort();
    Some(fleet)
}
