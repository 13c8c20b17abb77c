//! A plan as Karpenter's NodePools, with the node classes that need another `maxPods`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ptr;

use serde_json::{Value, json};

use super::node_classes::{self, NodeClass, has_own_kubelet, node_classes};
use super::{
    can_replace, fill_from, grouped, is_in_domains, kinds_beside, on_lacking_labels, unique, yaml,
};
use crate::error::Result;
use crate::input::Requirement;
use crate::input::cluster::{COMPUTE_TYPE, NodePool, POOL_LABEL, Pods};
use crate::model::note::{Note, flag};
use crate::model::words::some_of;
use crate::model::{Capacity, Os, Tenancy};
use crate::plan::eligibility::Eligibility;
use crate::plan::labels::MANAGED_GROUP_LABELS;
use crate::plan::notes::{
    KARPENTER_CHOOSES, LABELS_NOT_SET, SPARE_ROOM_NOT_KEPT, UNUSED_POOLS, on_any,
};
use crate::plan::options::PlanOptions;
use crate::plan::solution::{NodeGroup, Solution};

/// Karpenter refuses the labels of these domains from a user.
const RESERVED_DOMAINS: &[&str] = &["karpenter.sh", "karpenter.k8s.aws"];
const TYPE_LABEL: &str = "node.kubernetes.io/instance-type";
const CAPACITY_LABEL: &str = "karpenter.sh/capacity-type";
/// A managed group's label for the same, which Karpenter does not set by itself.
const MANAGED_CAPACITY_LABEL: &str = "eks.amazonaws.com/capacityType";

/// Karpenter replaces a spot node with another only where it has so many types to choose from.
const SPOT_TYPES: usize = 15;
/// A pool lists so many types for each planned one, itself included, in case EC2 runs short of it.
const LIKE_TYPES: usize = 4;

/// The input's pools, narrowed to the plan's types and their like; or new ones, where it has none.
pub fn karpenter(solution: &Solution) -> Result<(String, Vec<Note>)> {
    if solution.groups.is_empty() {
        return Ok(Default::default());
    }
    let classes = node_classes(solution);
    let mut documents = Vec::from_iter(classes.iter().filter_map(NodeClass::document));
    let mut names = HashSet::new();
    for groups in grouped(&solution.groups, pool_key) {
        let has_them = |class: &&NodeClass| class.groups.iter().any(|it| ptr::eq(*it, groups[0]));
        let class = classes.iter().find(has_them).unwrap_or(&classes[0]);
        let mut pool = node_pool(solution, &groups, class);
        let name = groups[0].setup.pool.labels.get(POOL_LABEL);
        pool["metadata"]["name"] = json!(unique(name.map_or("planned", |it| it), &mut names));
        documents.push(pool);
    }
    let mut text = String::new();
    for document in &documents {
        text += "---\n";
        text += &yaml(document)?;
    }

    let mut notes = vec![KARPENTER_CHOOSES.note(
        "Karpenter chooses among these types by its own rule, so its nodes may differ from the \
         plan's",
    )];
    notes.extend(on_spare_room(solution.eligibility.options));
    notes.extend(node_classes::notes(&classes));
    notes.extend(on_unused_pools(solution));
    notes.extend(on_labels(solution));
    notes.extend(on_own_labels(solution));
    Ok((text, notes))
}

/// What the nodes of one printed NodePool have in common.
#[derive(PartialEq)]
enum PoolKey<'a> {
    /// A pool that has a name stays whole, since pods may select it by that name.
    Named(&'a str),
    New(usize, Os, &'a str, Capacity),
}

fn pool_key<'a>(group: &'a NodeGroup) -> PoolKey<'a> {
    let offer = group.setup.offer;
    match group.setup.pool.labels.get(POOL_LABEL) {
        Some(name) => PoolKey::Named(name),
        None => PoolKey::New(offer.pool, offer.os, &offer.facts.arch, offer.item.capacity),
    }
}

fn node_pool(solution: &Solution, groups: &[&NodeGroup], class: &NodeClass) -> Value {
    let (pool, max_pods) = (groups[0].setup.pool, class.max_pods);
    let mut document = json!({"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {}});
    fill_from(&mut document, &pool.manifest);
    if pool.name.is_none() {
        document["spec"] = new_spec(solution, groups);
    }
    let node_spec = &mut document["spec"]["template"]["spec"];
    if pool.name.is_none() || pool.class.is_some() {
        node_spec["nodeClassRef"]["name"] = json!(class.name);
    }
    if max_pods.is_some() && has_own_kubelet(pool) {
        node_spec["kubelet"]["maxPods"] = json!(max_pods);
    }
    let requirements = &mut node_spec["requirements"];
    narrow(requirements, solution.eligibility, groups, max_pods);
    document
}

/// Whether the nodes are arm64, Windows or spot only because some pods require that.
fn is_on_request(group: &NodeGroup) -> bool {
    let offer = group.setup.offer;
    offer.is_arm_unasked() || offer.os.is_windows() || offer.is_spot_on_request
}

fn one_of<T: Ord + serde::Serialize>(key: &str, values: impl IntoIterator<Item = T>) -> Value {
    json!({"key": key, "operator": "In", "values": BTreeSet::from_iter(values)})
}

/// For a pool that the input does not have.
fn new_spec(solution: &Solution, groups: &[&NodeGroup]) -> Value {
    let (first, pool) = (groups[0], groups[0].setup.pool);
    let offers = || groups.iter().map(|group| group.setup.offer);
    let mut requirements = vec![
        one_of("kubernetes.io/arch", offers().map(|it| it.arch_label())),
        one_of("kubernetes.io/os", offers().map(|it| it.os_label())),
        one_of(CAPACITY_LABEL, offers().map(|it| it.item.capacity.as_str())),
    ];
    let mut values_by_key = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (key, value) in groups.iter().flat_map(|group| &group.setup.pool.labels) {
        if key != COMPUTE_TYPE && !is_in_domains(key, RESERVED_DOMAINS) {
            values_by_key.entry(key).or_default().insert(value);
        }
    }
    let mut labels = BTreeMap::new();
    for (key, values) in values_by_key {
        if values.len() == 1 {
            labels.extend(values.into_iter().map(|value| (key, value)));
        } else {
            // Karpenter gives each node the value that its pods select.
            requirements.push(one_of(key, values));
        }
    }
    let all_pods = solution.all_pods();
    let mut selected = all_pods.flat_map(|it| it.scheduling.requirements());
    if selected.any(|requirement| requirement.key == MANAGED_CAPACITY_LABEL) {
        let is_spot = first.setup.offer.item.capacity == Capacity::Spot;
        let value = if is_spot { "SPOT" } else { "ON_DEMAND" };
        labels.insert(MANAGED_CAPACITY_LABEL, value);
    }
    let (group, kind) = if pool.is_auto_mode() {
        ("eks.amazonaws.com", "NodeClass")
    } else {
        ("karpenter.k8s.aws", "EC2NodeClass")
    };
    // The weight keeps a pod that requires nothing from the pools that other pods asked for.
    let is_preferred = !is_on_request(first) && solution.groups.iter().any(is_on_request);
    json!({
        "weight": is_preferred.then_some(10),
        "template": {
            "metadata": (!labels.is_empty()).then(|| json!({"labels": labels})),
            "spec": {
                "nodeClassRef": {"group": group, "kind": kind},
                "requirements": requirements,
            },
        },
    })
}

/// Adds the plan's choices to a pool's requirements, all of which still hold.
fn narrow(
    requirements: &mut Value,
    eligibility: &Eligibility,
    groups: &[&NodeGroup],
    max_pods: Option<i64>,
) {
    let mut list = requirements.as_array().cloned().unwrap_or_default();
    let (offer, pool) = (groups[0].setup.offer, groups[0].setup.pool);
    let region = &eligibility.offers.region;
    let mut added = vec![one_of("topology.kubernetes.io/region", [&region.code])];
    // Zones that the plan chose by itself may be none that the class has subnets in.
    if let Some(zones) = eligibility.given_zones() {
        added.push(one_of("topology.k8s.aws/zone-id", region.zone_ids(zones)));
    }
    if offer.tenancy == Tenancy::Dedicated {
        added.push(one_of("karpenter.k8s.aws/instance-tenancy", ["dedicated"]));
    }

    // A short list could fall below `minValues`, or leave out the type of a reservation.
    let class_spec = pool.class.as_ref().map(|class| &class.manifest["spec"]);
    let needs_all_types = list.iter().any(|it| !it["minValues"].is_null())
        || class_spec.is_some_and(|spec| spec["capacityReservationSelectorTerms"].is_array());
    let least = if needs_all_types {
        usize::MAX
    } else if may_launch_spot(groups[0]) {
        SPOT_TYPES
    } else {
        0
    };
    if !needs_all_types || max_pods.is_some() {
        // The new list lies within any that the pool has.
        list.retain(|it| it["key"] != TYPE_LABEL || !it["minValues"].is_null());
        let types = instance_types(eligibility, groups, max_pods, least);
        added.push(one_of(TYPE_LABEL, types));
    }
    added.retain(|requirement| requirement["values"] != json!([]) && !list.contains(requirement));
    *requirements = list.into_iter().chain(added).collect();
}

fn may_launch_spot(group: &NodeGroup) -> bool {
    let pool = group.setup.pool;
    let mut rules = pool.request.need.common.capacities.iter();
    group.setup.offer.item.capacity == Capacity::Spot
        || pool.name.is_some() && rules.all(|rule| rule.allowed.contains(&Capacity::Spot))
}

/// The planned types and a few that can replace each. Up to `least` types, the list is filled with
/// more of those, and then with whichever the pool has.
fn instance_types<'a>(
    eligibility: &Eligibility<'a>,
    groups: &[&NodeGroup],
    max_pods: Option<i64>,
    least: usize,
) -> BTreeSet<&'a str> {
    let offer = |kind: usize| eligibility.offers.offer(kind);
    let name = |kind: usize| offer(kind).facts.name.as_str();
    let has_addresses = |kind: usize| Some(eligibility.setup(kind).max_pods()) >= max_pods;
    let mut names = BTreeSet::new();
    // Each kind, with whether it can replace a planned one.
    let mut others = BTreeMap::<usize, bool>::new();
    for group in groups {
        let mut like = BTreeSet::new();
        for kind in [vec![group.kind], kinds_beside(eligibility, group)].concat() {
            if !has_addresses(kind) {
                continue;
            }
            let is_like = can_replace(eligibility, kind, group);
            *others.entry(kind).or_default() |= is_like;
            if is_like && like.len() < LIKE_TYPES {
                like.insert(name(kind));
            }
        }
        names.extend(like);
    }
    let mut others = Vec::from_iter(others);
    others.sort_by_key(|&(kind, is_like)| (!is_like, offer(kind).cost));
    for (kind, _) in others {
        if names.len() < least {
            names.insert(name(kind));
        }
    }
    names
}

fn on_spare_room(options: &PlanOptions) -> Option<Note> {
    let settings = [
        ("survive", options.survives.is_some()),
        ("headroom", options.headroom_percent > 0.0),
        ("min-nodes", options.min_nodes > 1),
    ];
    let given = settings.into_iter().filter(|(_, is_given)| *is_given);
    let names = Vec::from_iter(given.map(|(name, _)| name));
    let message = format!(
        "Karpenter launches nodes only for Pending pods, so these pools do not keep the spare room \
         of {}; hold it with placeholder pods of low priority, or use managed groups",
        some_of(names.iter().map(|name| flag(name)))
    );
    (!names.is_empty()).then(|| SPARE_ROOM_NOT_KEPT.note(message).about(names))
}

fn on_unused_pools(solution: &Solution) -> Option<Note> {
    let used = HashSet::<_>::from_iter(solution.groups.iter().map(|it| &it.setup.pool.name));
    let pools = solution.eligibility.offers.pools.iter();
    let unused = pools.filter(|pool| !used.contains(&pool.name));
    on_any(UNUSED_POOLS, unused.flat_map(|pool| &pool.name), |pools| {
        format!("not printed, for having no node in the plan: {pools}")
    })
}

fn on_labels(solution: &Solution) -> Option<Note> {
    let pools = &solution.eligibility.offers.pools;
    on_lacking_labels(solution, |key| {
        let is_lacking = |pool: &NodePool| match pool.name {
            Some(_) => key == MANAGED_CAPACITY_LABEL && !pool.labels.contains_key(key),
            None => {
                let is_set_by_karpenter = NodePool::is_always_labelled(key);
                pool.labels.contains_key(key)
                    && is_in_domains(key, RESERVED_DOMAINS)
                    && !is_set_by_karpenter
            }
        };
        pools.iter().any(is_lacking)
    })
}

/// Without a pool in the input, the plan takes its nodes to be a managed group's. Karpenter's have
/// other labels, so other pods may run on them.
fn on_own_labels(solution: &Solution) -> Option<Note> {
    let pools = Vec::from_iter(solution.groups.iter().map(|group| group.setup.pool));
    let differs = |requirement: &Requirement| {
        let key = requirement.key.as_str();
        let is_left_open = |pool: &&NodePool| pool.name.is_none() && !pool.labels.contains_key(key);
        let has_one = ["true", ""]
            .iter()
            .any(|it| requirement.is_met_by(Some(it)));
        (NodePool::is_always_labelled(key) || MANAGED_GROUP_LABELS.contains(&key))
            && has_one != requirement.is_met_by(None)
            && pools.iter().any(is_left_open)
    };
    let is_affected = |pods: &&Pods| pods.scheduling.requirements().any(differs);
    let affected = solution.all_pods().filter(is_affected);
    on_any(LABELS_NOT_SET, affected.map(|it| &it.subject), |objects| {
        format!(
            "these tell Karpenter's nodes from a managed group's, and the plan is for the latter; \
             add a NodePool to the input: {objects}"
        )
    })
}
