//! The notes on a finished plan: what it does not honour, and what its operator should know.

use std::collections::{BTreeMap, BTreeSet};

use super::allocatable::Dimension;
use super::eligibility::{conflict_on_a_node, have_anti_affinity, positions};
use super::labels::is_about_presence;
use super::notes::*;
use super::offers::NodeOffer;
use super::problem::Workload;
use super::solution::{NodeGroup, Solution};
use crate::input::cluster::{DEFAULT_VOLUME_GIB, Pods, Topology};
use crate::input::machines::notes::auto_mode_fee;
use crate::input::{Device, Meaning, Requirement};
use crate::model::note::{Note, flag};
use crate::model::words::count;
use crate::model::{Capacity, Resource, STANDARD_QUOTA};
use crate::request::Credits;
use crate::select::notes::{AT_ON_DEMAND, OTHER_QUOTA, borrowed_zone_names};

/// `eks_daemons` are those of EKS's own DaemonSets that the input lacks.
pub fn notes(solution: &Solution, eks_daemons: &[Pods]) -> Vec<Note> {
    let mut notes = on_ignored_fields(solution);
    notes.extend(on_pool_limits(solution));
    notes.extend(on_number_of_nodes(solution));
    notes.extend(on_chosen_zones(solution));
    notes.extend(on_zone_names(solution));
    notes.extend(on_pods(solution));
    notes.extend(on_mixed_platforms(solution));
    notes.extend(on_types(solution));
    if solution.count_nodes(|group| group.setup.pool.is_auto_mode()) > 0 {
        notes.push(auto_mode_fee());
    }
    notes.extend(on_eks_daemons(solution, eks_daemons));
    notes.extend(on_root_volumes(solution));
    notes
}

fn on_ignored_fields(solution: &Solution) -> Vec<Note> {
    let mut found = BTreeMap::<IgnoredField, BTreeSet<String>>::new();
    let mut add = |field, object: String| found.entry(field).or_default().insert(object);
    for pods in solution.all_pods() {
        for field in ignored_fields(solution, pods) {
            add(field, pods.subject.to_string());
        }
    }
    for pool in &solution.eligibility.offers.pools {
        let name = pool.name.as_deref().unwrap_or_default();
        for field in &pool.unhonoured {
            add(field.into(), format!("NodePool {name}"));
        }
    }
    let pod_eni = Dimension::Device(Device::PodEni);
    for group in solution
        .groups
        .iter()
        .filter(|it| it.requested(pod_eni) > 1)
    {
        for (pods, _) in group.pods().filter(|(pods, _)| pod_eni.demand(pods) > 0) {
            let why = "these types have such interfaces, but EC2 does not say how many";
            let field = IgnoredField::new("the count of vpc.amazonaws.com/pod-eni", why);
            add(field, pods.subject.to_string());
        }
    }
    // Groups of one kind run the same DaemonSets.
    let by_kind = BTreeMap::from_iter(solution.groups.iter().map(|it| (it.kind, &it.daemons)));
    for daemons in by_kind.into_values() {
        for &daemon in daemons {
            let mut others = daemons
                .iter()
                .filter(|other| !std::ptr::eq(**other, daemon));
            if others.any(|other| conflict_on_a_node(daemon, other)) {
                let why = "these DaemonSets exclude each other, and match the same nodes";
                let field = IgnoredField::new("the host port or anti-affinity", why);
                add(field, daemon.subject.to_string());
            }
        }
    }
    let notes = found
        .into_iter()
        .map(|(field, objects)| field.note(objects));
    notes.collect()
}

fn ignored_fields(solution: &Solution, pods: &Pods) -> Vec<IgnoredField> {
    let (offers, scheduling) = (solution.eligibility.offers, &pods.scheduling);
    let mut fields = Vec::from_iter(scheduling.unhonoured.iter().map(IgnoredField::from));
    for requirement in scheduling.requirements() {
        let key = &requirement.key;
        let is_known = is_about_presence(key) || offers.pools.iter().all(|pool| pool.gives(key));
        if requirement.meaning == Meaning::Hardware && requirement.is_wanted && !is_known {
            let why = "the catalog does not know which types get it";
            fields.push(IgnoredField::new(requirement.as_written(), why));
        }
    }
    let minds_zones = scheduling.names_zones() || scheduling.neighbours.has_one_by(Topology::Zone);
    if minds_zones && !offers.knows_zones() {
        let why = "the catalog lacks this region's; `ec2db update` loads them, with credentials";
        fields.push(IgnoredField::new("the rule on zones", why));
    }
    let is_in_a_zone_rule = |daemon: &Pods| {
        let spreads = scheduling.neighbours.spreads.iter();
        let mut by_zone = spreads.filter(|rule| rule.topology == Topology::Zone);
        by_zone.any(|rule| rule.selector.selects(&pods.identity, &daemon.identity))
            || have_anti_affinity(Topology::Zone, pods, daemon)
    };
    if solution
        .eligibility
        .cluster
        .daemons
        .iter()
        .any(is_in_a_zone_rule)
    {
        let why = "it involves the pods of a DaemonSet";
        fields.push(IgnoredField::new("the rule by zone", why));
    }
    fields
}

fn on_pool_limits(solution: &Solution) -> Vec<Note> {
    let mut notes = Vec::new();
    for pool in &solution.eligibility.offers.pools {
        for (resource, limit) in &pool.limits {
            let groups = solution.groups.iter();
            let own_groups = groups.filter(|group| group.setup.pool.name == pool.name);
            let amounts = own_groups.map(|group| {
                let of_one_node = group.setup.against_limit(resource);
                of_one_node.saturating_mul(group.count.into())
            });
            let planned = amounts.fold(0, i64::saturating_add);
            if planned <= *limit {
                continue;
            }
            let dimension = Dimension::of(resource).unwrap_or(Dimension::Pods);
            let note = ABOVE_POOL_LIMITS.note(format!(
                "its limits are not honoured: the plan takes {} of {}, and they allow {}; raise \
                 them, or pods will go to another pool or stay pending",
                dimension.quantity(planned),
                resource.name(),
                dimension.quantity(*limit)
            ));
            let name = pool.name.as_deref().unwrap_or_default();
            notes.push(prefixed(format!("NodePool {name}"), note));
        }
    }
    notes
}

fn on_number_of_nodes(solution: &Solution) -> Vec<Note> {
    let mut notes = Vec::new();
    let (setting, wanted) = (flag("min-nodes"), solution.eligibility.options.min_nodes);
    let planned = solution.count_nodes(|_| true);
    if planned < wanted {
        let message = format!("{setting} asks for {wanted}, but only {planned} can be had");
        notes.push(TOO_FEW_NODES.note(message));
    }
    if solution.eligibility.cluster.workloads.is_empty() {
        notes.push(NO_PODS.note("the input has no pods that need a node of their own"));
    }
    let empty = solution.count_nodes(|group| group.workloads.is_empty());
    if empty > 0 {
        notes.push(EMPTY_NODES.note(format!(
            "{setting} leaves {} empty, but for any DaemonSets; a topology spread by host would \
             put pods on more nodes",
            count(empty, "node")
        )));
    }
    notes
}

fn on_chosen_zones(solution: &Solution) -> Option<Note> {
    on_any(CHOSEN_ZONES, solution.chosen_zones(), |zones| {
        format!(
            "some pods have rules by zone, so the cluster is planned in {zones}; give your own \
             with {}",
            flag("zones")
        )
    })
}

fn on_zone_names(solution: &Solution) -> Option<Note> {
    let region = &solution.eligibility.offers.region;
    let requirements = solution
        .all_pods()
        .flat_map(|it| it.scheduling.requirements());
    let on_zones = requirements.filter(|it| it.meaning == Meaning::Zone);
    let mut names = on_zones.filter_map(Requirement::choices).flatten();
    let has_borrowed_name = names.any(|name| region.borrows_name(name));
    has_borrowed_name.then(|| borrowed_zone_names(&region.code))
}

fn on_pods(solution: &Solution) -> Vec<Note> {
    let cluster = solution.eligibility.cluster;
    let workloads = |test: &dyn Fn(&Pods) -> bool| {
        let matching = cluster.workloads.iter().filter(|pods| test(pods));
        Vec::from_iter(matching.map(|pods| &pods.subject))
    };
    let mut notes = Vec::new();
    for (code, resource, name) in [
        (NO_CPU_REQUEST, Resource::Cpu, "CPU"),
        (NO_MEMORY_REQUEST, Resource::Memory, "memory"),
    ] {
        let without_request = workloads(&|pods| pods.requests.get(&resource).unwrap_or(0) == 0);
        notes.extend(on_any(code, without_request, |objects| {
            format!(
                "no {name} is planned for pods that request none, so their nodes may be too \
                 small: {objects}"
            )
        }));
    }
    let with_volumes = workloads(&|pods| pods.scheduling.has_bound_volume);
    notes.extend(on_any(BOUND_VOLUMES, with_volumes, |objects| {
        format!("an EBS volume keeps its pod in one zone, which the input does not show: {objects}")
    }));

    if !solution.groups.is_empty() {
        let daemons = cluster
            .daemons
            .iter()
            .zip(&solution.eligibility.daemon_kinds);
        let idle = daemons.filter(|(_, runs_on)| solution.count_nodes(|it| runs_on[it.kind]) == 0);
        let idle = idle.map(|(daemon, _)| &daemon.subject);
        notes.extend(on_any(IDLE_DAEMON_SETS, idle, |daemons| {
            format!("no node of the plan matches {daemons}")
        }));
    }

    let groups = solution.groups.iter();
    let arm_groups = groups.filter(|group| group.setup.offer.is_arm_unasked());
    let on_arm = arm_groups.flat_map(NodeGroup::pods);
    let unaware = on_arm.filter(|(pods, _)| leaves_open(pods, Meaning::Arch));
    let unaware = unaware.map(|(pods, _)| &pods.subject);
    notes.extend(on_any(ONLY_ON_ARM, unaware, |objects| {
        format!("only arm64 nodes match these, so their images must run on it: {objects}")
    }));
    notes
}

/// Whether the pods have no requirement on such a label.
fn leaves_open(pods: &Pods, meaning: Meaning) -> bool {
    let mut requirements = pods.scheduling.requirements();
    requirements.all(|requirement| requirement.meaning != meaning)
}

/// The scheduler does not know the plan, so it may put a pod on any node that the pod allows.
fn on_mixed_platforms(solution: &Solution) -> Option<Note> {
    let eligibility = solution.eligibility;
    let may_land_on_another_platform = |workload: &&Workload| {
        let pods = workload.pods;
        let is_other_platform = |offer: &NodeOffer| {
            offer.is_arm_unasked() && leaves_open(pods, Meaning::Arch)
                || offer.os.is_windows() && leaves_open(pods, Meaning::Os)
        };
        let tolerated = eligibility.tolerated_by(&pods.scheduling);
        let is_allowed = |kind: usize| workload.selected[kind] && tolerated[kind];
        let groups = solution.groups.iter();
        let mut unplanned = groups.filter(|it| is_allowed(it.kind) && !workload.usable[it.kind]);
        let mut own_offers = positions(&workload.usable).map(|kind| eligibility.offers.offer(kind));
        unplanned.any(|group| is_other_platform(group.setup.offer))
            && !own_offers.any(is_other_platform)
    };
    let at_risk = solution
        .problem
        .workloads
        .iter()
        .filter(may_land_on_another_platform);
    on_any(
        MIXED_PLATFORMS,
        at_risk.map(|it| &it.pods.subject),
        |objects| {
            format!(
                "the scheduler may also put these on the plan's arm64 or Windows nodes; give them a \
             nodeSelector, or taint those nodes: {objects}"
            )
        },
    )
}

fn on_types(solution: &Solution) -> Vec<Note> {
    let types = |test: &dyn Fn(&NodeGroup, &NodeOffer) -> bool| {
        let groups = solution.groups.iter().filter(|it| test(it, it.setup.offer));
        Vec::from_iter(groups.map(|group| &group.setup.offer.facts.name))
    };
    let filters = solution.eligibility.filters;
    let mut notes = Vec::new();

    let unpriced_spot = types(&|_, offer| offer.item.stands_in_for_spot);
    notes.extend(on_any(SPOT_NODES_UNPRICED, unpriced_spot, |types| {
        format!("the total has the on-demand price for the spot nodes of {types}")
    }));
    let on_xen = types(&|_, offer| offer.facts.is_xen);
    notes.extend(on_any(XEN_TYPES, on_xen, |types| {
        format!(
            "the plan has types of AWS's oldest generations, {types}; `{} nitro` avoids them",
            flag("hypervisor")
        )
    }));
    let crowded = types(&|it, _| it.requested(Dimension::Pods) > it.setup.addressable_pods());
    notes.extend(on_any(SHORT_OF_ADDRESSES, crowded, |types| {
        format!(
            "maxPods puts more pods on {types} than the VPC CNI has addresses for; that needs {} \
             or another network plugin",
            flag("prefix-delegation")
        )
    }));
    let bursting = types(&|group, offer| {
        filters.credit_mode() == Credits::Unlimited && group.cost > offer.cost
    });
    notes.extend(on_any(PAYS_CREDITS, bursting, |types| {
        format!(
            "the cost of {types} includes CPU credits, as if all requested CPU ran all the time; \
             `{} burstable` avoids such types",
            flag("without")
        )
    }));
    let uncommitted = types(&|_, NodeOffer { item, .. }| {
        item.capacity == Capacity::OnDemand && item.commitment != filters.pricing.commitment
    });
    notes.extend(on_any(AT_ON_DEMAND, uncommitted, |types| {
        format!("the commitment has no rate for {types}, so the on-demand price applies")
    }));
    let outside_quota = types(&|_, NodeOffer { facts, .. }| {
        !facts.is_accelerated && facts.quota.as_ref().is_some_and(|it| it != STANDARD_QUOTA)
    });
    notes.extend(on_any(OTHER_QUOTA, outside_quota, |types| {
        format!(
            "a new account has no vCPU quota for {types}; `{} standard` avoids such types",
            flag("quota")
        )
    }));
    notes
}

fn on_eks_daemons(solution: &Solution, missing: &[Pods]) -> Option<Note> {
    let would_run_them =
        |group: &NodeGroup| !group.setup.pool.is_auto_mode() && !group.setup.offer.os.is_windows();
    if missing.is_empty() || solution.count_nodes(would_run_them) == 0 {
        return None;
    }
    let names = Vec::from_iter(missing.iter().filter_map(|pods| pods.subject.name.clone()));
    let listed = names.join(" and ");
    if solution.eligibility.options.has_eks_daemons {
        let message = format!("the use of each node includes {listed}, which its pods do not list");
        return Some(EKS_DAEMONS_ADDED.note(message).about(names));
    }
    let lacks = |group: &NodeGroup, dimension: Dimension| {
        let needed: i64 = missing.iter().map(|pods| dimension.demand(pods)).sum();
        group.requested(dimension) + needed > group.setup.allocatable(dimension)
    };
    let full_nodes = solution.count_nodes(|group| {
        would_run_them(group) && (lacks(group, Dimension::Cpu) || lacks(group, Dimension::Pods))
    });
    let message = format!(
        "EKS also runs {listed} on every node, and there is no room for that on {full_nodes} of \
         these; {} plans with them",
        flag("eks-daemons")
    );
    (full_nodes > 0).then(|| NO_ROOM_FOR_EKS_DAEMONS.note(message).about(names))
}

fn on_root_volumes(solution: &Solution) -> Option<Note> {
    let gib = solution
        .groups
        .iter()
        .filter_map(NodeGroup::volume_gib)
        .max()?;
    Some(LARGER_VOLUME.note(format!(
        "ephemeral-storage needs root volumes of up to {gib} GiB, and the default is \
         {DEFAULT_VOLUME_GIB}; volumes are not in the cost"
    )))
}
