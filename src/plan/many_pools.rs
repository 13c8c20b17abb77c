//! With many pools, there are too many kinds of node to match against every pod. Such pools mostly
//! have a few small pods each, so they keep only the offers that suit those.

use super::offers::NodeOffer;
use crate::input::cluster::{Cluster, NodePool, Pods};
use crate::input::{Meaning, Requirement};
use crate::model::{MIB, Resource};

/// Up to so many pools keep all their offers.
const FEW_POOLS: usize = 12;
/// A node with this many times the room that its pods request is large enough, whatever it reserves.
const AMPLE: i64 = 2;

/// The offers that no cheaper one beats for the pool's pods. `offers` are sorted by cost, and
/// there are so many `pools` in all.
pub fn worth_keeping(
    offers: &[NodeOffer],
    pool: &NodePool,
    cluster: &Cluster,
    pools: usize,
) -> Vec<NodeOffer> {
    if pools <= FEW_POOLS {
        return offers.to_vec();
    }
    let all = cluster.workloads.iter().chain(&cluster.daemons);
    let own = Vec::from_iter(all.filter(|pods| may_need(pool, pods)));
    if !own
        .iter()
        .all(|pods| pods.is_added || minds_only_size(pods))
    {
        return offers.to_vec();
    }
    let total = |resource: Resource| {
        let of_all = |pods: &&Pods| {
            pods.requests
                .get(&resource)
                .unwrap_or(0)
                .saturating_mul(pods.count.into())
        };
        own.iter().map(of_all).fold(0, i64::saturating_add)
    };
    let pods = own.iter().map(|pods| i64::from(pods.count)).sum();
    let useful = [
        total(Resource::Cpu),
        total(Resource::Memory) / MIB + 512,
        pods,
    ]
    .map(|it| it.saturating_mul(AMPLE));
    let size = |offer: &NodeOffer| {
        [
            offer.facts.allocatable_millicores,
            offer.facts.memory_mib,
            offer.facts.max_pods,
        ]
    };
    let beats = |one: &NodeOffer, other: &NodeOffer| {
        let facts = &one.facts;
        let is_plain =
            facts.baseline_millicores.is_none() && !facts.is_accelerated && !facts.is_metal;
        is_plain
            && (0..useful.len()).all(|it| size(one)[it] >= size(other)[it].min(useful[it]))
            && one.item.zones.covers(other.item.zones)
            && (&facts.arch, one.os, one.item.capacity)
                == (&other.facts.arch, other.os, other.item.capacity)
    };
    let mut kept: Vec<NodeOffer> = Vec::new();
    for offer in offers {
        if !kept.iter().any(|one| beats(one, offer)) {
            kept.push(offer.clone());
        }
    }
    kept
}

/// Whether the pool has the custom labels that the pods select. Pods that select none do not need a
/// pool that was assumed for its labels, but for the DaemonSets, which run there too.
fn may_need(pool: &NodePool, pods: &Pods) -> bool {
    let scheduling = &pods.scheduling;
    let meets = |requirements: &Vec<Requirement>| {
        let mut custom = requirements.iter().filter(|it| it.is_on_free_label());
        custom.all(|it| it.is_met_by(pool.labels.get(&it.key).map(String::as_str)))
    };
    let has_another_pool = pool.name.is_none()
        && !pool.labels.is_empty()
        && pods.subject.kind != "DaemonSet"
        && !scheduling.requirements().any(Requirement::is_on_free_label);
    !has_another_pool
        && meets(&scheduling.selector)
        && (scheduling.terms.is_empty() || scheduling.terms.iter().any(meets))
}

fn minds_only_size(pods: &Pods) -> bool {
    let is_size = |resource: &Resource| !resource.name().contains('/');
    let is_on_platform = |it: &Requirement| {
        it.is_on_free_label()
            || matches!(
                it.meaning,
                Meaning::Os | Meaning::Arch | Meaning::Zone | Meaning::Capacity(_)
            )
    };
    pods.requests.resources().all(is_size) && pods.scheduling.requirements().all(is_on_platform)
}
