//! A cluster's pods and nodes, as the model of the scheduler needs them.

use super::allocatable::Dimension;
use super::eligibility::{Eligibility, conflict_on_a_node, positions};
use super::problem::{ClusterProblem, replicated};
use crate::input::cluster::{Pods, Topology};
use crate::model::{Amounts, Resource};
use crate::packing::scheduler::{
    ByTopology, FleetLimit, NodeProfile, PodProfile, Requests, Role, Scheduling,
};

/// The spread that the scheduler gives a pod without topology spread constraints.
const DEFAULT_SKEW: ByTopology<Option<u32>> = ByTopology {
    node: Some(3),
    zone: Some(5),
};
/// That spread finds no siblings for the pods of these.
const WITHOUT_SIBLINGS: [&str; 3] = ["Pod", "Job", "CronJob"];

pub fn scheduling(eligibility: &Eligibility, cluster: &ClusterProblem) -> Scheduling {
    let is_replicated = replicated(eligibility.cluster);
    let mut pods = Vec::new();
    let by_owner = cluster
        .workloads
        .chunk_by(|one, other| one.pods.subject == other.pods.subject);
    let owned = by_owner
        .enumerate()
        .flat_map(|(owner, all)| all.iter().map(move |it| (owner, it)));
    for (owner, workload) in owned {
        let mut profile = pod_profile(eligibility, &cluster.kinds, workload.pods);
        profile.is_replicated = is_replicated(workload.pods);
        profile.owner = owner;
        pods.push(profile);
    }
    for placeholder in &cluster.problem.shapes[pods.len()..] {
        pods.push(PodProfile {
            role: Role::Placeholder,
            may_land: placeholder.may_use.clone(),
            ..PodProfile::default()
        });
    }
    Scheduling {
        pods,
        nodes: Vec::from_iter(
            cluster
                .kinds
                .iter()
                .map(|&kind| node_profile(eligibility, kind)),
        ),
        limits: pool_limits(eligibility, &cluster.kinds),
        survives: eligibility.options.survives,
        is_single_type: eligibility.options.is_single_type,
    }
}

fn requests(pods: &Pods) -> Requests {
    let pair = |amounts: &Amounts| {
        [Resource::Cpu, Resource::Memory].map(|it| amounts.get(&it).unwrap_or(0) as f32)
    };
    Requests {
        stated: pair(&pods.stated),
        scored: pair(&pods.scored),
    }
}

fn pod_profile(eligibility: &Eligibility, kinds: &[usize], pods: &Pods) -> PodProfile {
    let mut allowed = eligibility.allowed_for(pods);
    for (daemon, runs_on) in eligibility
        .cluster
        .daemons
        .iter()
        .zip(&eligibility.daemon_kinds)
    {
        if conflict_on_a_node(pods, daemon) {
            positions(runs_on).for_each(|kind| allowed[kind] = false);
        }
    }
    let mut profile = PodProfile {
        written_at: pods.identity.revision,
        requests: requests(pods),
        may_land: kinds.iter().map(|&kind| allowed[kind]).collect(),
        ..PodProfile::default()
    };
    if pods.is_added {
        profile.role = Role::System;
    }

    let rules = &pods.scheduling.neighbours;
    if !rules.has_spread_constraints && !WITHOUT_SIBLINGS.contains(&pods.subject.kind.as_str()) {
        profile.soft_skew = DEFAULT_SKEW;
    }
    for rule in &rules.soft_spreads {
        if rule.selector.selects(&pods.identity, &pods.identity) {
            *by(rule.topology, &mut profile.soft_skew) = Some(rule.max_skew);
        }
    }
    for (weight, rule) in &rules.preferred_anti_affinity {
        if rule.selector.selects(&pods.identity, &pods.identity) {
            *by(rule.topology, &mut profile.avoidance) += weight;
        }
    }
    for (weight, term) in &pods.scheduling.preferred {
        let meets = eligibility.labels.meeting_all(term);
        profile.preference.resize(kinds.len(), 0);
        for (sum, &kind) in profile.preference.iter_mut().zip(kinds) {
            *sum += u32::from(meets[kind]) * (*weight).min(100);
        }
    }
    profile
}

fn by<T>(topology: Topology, values: &mut ByTopology<T>) -> &mut T {
    match topology {
        Topology::Node => &mut values.node,
        Topology::Zone => &mut values.zone,
    }
}

fn node_profile(eligibility: &Eligibility, kind: usize) -> NodeProfile {
    let setup = eligibility.setup(kind);
    let daemons = eligibility.daemons_on(kind);
    let daemons = daemons.map(|daemon| requests(&eligibility.cluster.daemons[daemon]));
    NodeProfile {
        offer: eligibility.offers.kinds[kind].offer,
        pool: setup.offer.pool,
        allocatable: [Dimension::Cpu, Dimension::Memory].map(|it| setup.allocatable(it) as f32),
        daemons: daemons.fold(Requests::default(), Requests::plus),
    }
}

fn pool_limits(eligibility: &Eligibility, kinds: &[usize]) -> Vec<FleetLimit> {
    let mut limits = Vec::new();
    for pool in &eligibility.cluster.pools {
        for (resource, most) in &pool.limits {
            let taken = |&kind: &usize| {
                let setup = eligibility.setup(kind);
                if setup.pool.name == pool.name {
                    setup.against_limit(resource)
                } else {
                    0
                }
            };
            limits.push(FleetLimit {
                taken: kinds.iter().map(taken).collect(),
                most: *most,
            });
        }
    }
    limits
}
