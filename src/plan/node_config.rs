//! A plan as eksctl's node groups, or as Karpenter's NodePools.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use super::allocatable::Dimension;
use super::notes::*;
use super::offers::{NodeOffer, Zone};
use super::solution::{NodeGroup, Solution};
use crate::error::Result;
use crate::input::Device;
use crate::input::cluster::{Labels, NodePool, POOL_LABEL};
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::model::{Attribute, Capacity, GIB, Os, ZoneSet};
use crate::output::yaml::write_document;
use crate::select::notes::BORROWED_ZONE_NAMES;

/// EKS, Karpenter and the kubelet set the labels of these domains, and refuse them from a user.
const RESERVED_DOMAINS: &[&str] = &[
    "eks.amazonaws.com",
    "k8s.io",
    "karpenter.sh",
    "karpenter.k8s.aws",
    "kubernetes.io",
];
/// Within those, a user may set the labels of these.
const OPEN_DOMAINS: &[&str] = &["kubelet.kubernetes.io", "node.kubernetes.io"];
/// Leaves room for the type, the zone and a number within EKS's 63 characters for a group's name.
const POOL_NAME_CHARS: usize = 20;

/// The groups that have the same key, in the plan's order.
fn grouped<'a, K: PartialEq>(
    solution: &'a Solution,
    key: impl Fn(&'a NodeGroup) -> K,
) -> Vec<Vec<&'a NodeGroup<'a>>> {
    let mut all: Vec<Vec<&NodeGroup>> = Vec::new();
    for group in &solution.groups {
        match all.iter_mut().find(|alike| key(alike[0]) == key(group)) {
            Some(alike) => alike.push(group),
            None => all.push(vec![group]),
        }
    }
    all
}

fn yaml(document: &Value) -> Result<String> {
    let mut text = Vec::new();
    write_document(&mut text, document)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// `name`, with a number if it is taken.
fn unique(name: &str, taken: &mut HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    let mut names = std::iter::once(name.to_string()).chain(numbered);
    names
        .find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

fn is_reserved(key: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_within = |known: &&str| domain == *known || domain.ends_with(&format!(".{known}"));
    RESERVED_DOMAINS.iter().any(is_within) && !OPEN_DOMAINS.iter().any(is_within)
}

fn settable(labels: &Labels) -> Option<Labels> {
    let mut labels = labels.clone();
    labels.retain(|key, _| !is_reserved(key));
    (!labels.is_empty()).then_some(labels)
}

/// On the labels that pods select, and that the nodes will lack.
fn on_lacking_labels(solution: &Solution, is_lacking: impl Fn(&str) -> bool) -> Option<Note> {
    let workloads = solution.eligibility.cluster.workloads.iter();
    let requirements = workloads.flat_map(|pods| pods.scheduling.requirements());
    let lacking = requirements.filter(|it| it.is_wanted && is_lacking(&it.key));
    on_any(LABELS_NOT_SET, lacking.map(|it| &it.key), |keys| {
        format!("pods select {keys}, which these nodes will lack; change the selectors")
    })
}

/// Whether the plan assumed that nodes get this label, though a user cannot set it.
fn is_assumed_but_reserved(key: &str, solution: &Solution) -> bool {
    let pools = solution.eligibility.offers.pools.iter();
    let mut assumed = pools.filter(|pool| pool.name.is_none());
    is_reserved(key) && assumed.any(|pool| pool.labels.contains_key(key))
}

fn needs_efa(group: &NodeGroup) -> bool {
    group.requested(Dimension::Device(Device::Counted(Attribute::EfaInterfaces))) > 0
}

/// The zones of a managed group. None means wherever its type is offered.
fn availability_zones<'a>(group: &'a NodeGroup) -> &'a [&'a Zone] {
    match &group.zone {
        Some(zone) => std::slice::from_ref(zone),
        // eksctl refuses a group with EFA in several zones.
        None if needs_efa(group) => group.equivalent_zones.get(..1).unwrap_or_default(),
        None => &group.launch_zones,
    }
}

/// One managed group for each pool, type, capacity type and zone.
pub fn eksctl(solution: &Solution) -> Result<(String, Vec<Note>)> {
    // With an empty list of groups, eksctl would launch its default type.
    if solution.groups.is_empty() {
        return Ok(Default::default());
    }
    let alike = grouped(solution, |group| {
        let offer = group.setup.offer;
        let launch = (offer.facts.id, offer.item.capacity, offer.os);
        (offer.pool, launch, availability_zones(group))
    });
    let mut names = HashSet::new();
    let groups = alike.iter().map(|it| managed_group(it, &mut names));
    let text = yaml(&json!({
        "apiVersion": "eksctl.io/v1alpha5",
        "kind": "ClusterConfig",
        "metadata": {"name": "my-cluster", "region": solution.eligibility.offers.region.code},
        "managedNodeGroups": Vec::from_iter(groups),
    }))?;
    let is_lacking =
        |key: &str| key.starts_with("karpenter.") || is_assumed_but_reserved(key, solution);
    let mut notes = Vec::from_iter(on_lacking_labels(solution, is_lacking));
    notes.extend(on_zone_names(solution));
    notes.extend(on_zones_without_the_type(solution));
    notes.extend(on_node_classes(solution));
    Ok((text, notes))
}

fn managed_group(alike: &[&NodeGroup], names: &mut HashSet<String>) -> Value {
    let first = alike[0];
    let (offer, pool) = (first.setup.offer, first.setup.pool);
    let is_spot = offer.item.capacity == Capacity::Spot;
    let shortened = |name: &String| name.chars().take(POOL_NAME_CHARS).collect::<String>();
    let mut parts = Vec::from_iter(pool.name.as_ref().map(shortened));
    parts.push(offer.facts.name.clone());
    if is_spot {
        parts.push("spot".into());
    }
    parts.extend(first.zone.and_then(|zone| zone.id.clone()));
    let count: u32 = alike.iter().map(|group| group.count).sum();
    let zones = availability_zones(first).iter();
    let zones = Vec::from_iter(zones.map(|zone| zone.name.as_ref().or(zone.id.as_ref())));
    let volume_gib = alike.iter().filter_map(|group| group.volume_gib()).max();
    let taints = pool.taints.iter();
    let taints = taints.map(|it| json!({"key": it.key, "value": it.value, "effect": it.effect}));
    json!({
        "name": unique(&parts.join("-").replace('.', "-"), names),
        "instanceType": offer.facts.name,
        "spot": is_spot.then_some(true),
        "amiFamily": offer.os.is_windows().then_some("WindowsServer2022CoreContainer"),
        "desiredCapacity": count,
        "minSize": count,
        "maxSize": count,
        "availabilityZones": (!zones.is_empty()).then_some(zones),
        "maxPodsPerNode": first.custom_max_pods(),
        "volumeSize": volume_gib.or(pool.disk.map(|disk| (disk.volume_bytes - 1) / GIB + 1)),
        "efaEnabled": alike.iter().any(|group| needs_efa(group)).then_some(true),
        "labels": settable(&pool.labels),
        "taints": (!pool.taints.is_empty()).then(|| Vec::from_iter(taints)),
    })
}

/// A managed group has no field for these settings, though the plan counts on them.
fn on_node_classes(solution: &Solution) -> Option<Note> {
    let pools = solution.groups.iter().map(|group| group.setup.pool);
    let tuned = pools.filter(|pool| {
        pool.kubelet.sets_reserves() || pool.disk.is_some_and(|it| it.prefers_instance_store)
    });
    let names = tuned.filter_map(|pool| pool.name.as_ref());
    on_any(NODE_CLASS_NOT_CARRIED, names, |pools| {
        format!(
            "these groups lack the kubelet's reserves or the instanceStorePolicy of {pools}, so \
             their pods may not fit; set them in each group's bootstrap"
        )
    })
}

/// eksctl takes zones by name, and not by id.
fn on_zone_names(solution: &Solution) -> Option<Note> {
    let zones = solution.groups.iter().flat_map(availability_zones);
    let borrowed = zones.filter(|zone| zone.has_borrowed_name);
    let pairs = borrowed.filter_map(|zone| zone.name.as_ref().zip(zone.id.as_ref()));
    let pairs = pairs.map(|(name, id)| format!("{name} is {id}"));
    on_any(BORROWED_ZONE_NAMES, pairs, |pairs| {
        format!("zone names differ by account; check that in yours {pairs}")
    })
}

/// eksctl spreads a group that names no zones over all of the cluster's.
fn on_zones_without_the_type(solution: &Solution) -> Vec<Note> {
    let region = &solution.eligibility.offers.region;
    let mut types_by_zone = BTreeMap::<String, BTreeSet<&String>>::new();
    for group in solution
        .groups
        .iter()
        .filter(|it| availability_zones(it).is_empty())
    {
        let offer = group.setup.offer;
        let offered = offer.item.offered.unwrap_or(ZoneSet::ALL);
        for zone in region.zone_ids(region.zones_with_offerings() - offered) {
            types_by_zone
                .entry(zone)
                .or_default()
                .insert(&offer.facts.name);
        }
    }
    let note = |(zone, types): (String, BTreeSet<&String>)| {
        let listed = some_of(&types);
        let message = format!("keep these groups out of {zone}, which does not offer {listed}");
        ZONE_LACKS_TYPES.note(message).about([zone]).about(types)
    };
    types_by_zone.into_iter().map(note).collect()
}

/// What the nodes of one printed NodePool have in common.
#[derive(PartialEq)]
enum PoolKey<'a> {
    /// A pool of the input stays whole, since pods may select it by its name.
    FromInput(&'a String),
    /// So does a new pool that pods select by name, though it can have only one system.
    Selected(usize, Os),
    New(usize, Os, Capacity, &'a [&'a Zone]),
}

/// The input's pools, narrowed to the plan's types; or new ones, where it has none.
pub fn karpenter(solution: &Solution) -> Result<(String, Vec<Note>)> {
    if solution.groups.is_empty() {
        return Ok(Default::default());
    }
    let offers = solution.eligibility.offers;
    let alike = grouped(solution, |group| {
        let (offer, pool) = (group.setup.offer, group.setup.pool);
        match pool.labels.get(POOL_LABEL) {
            Some(name) if pool.name.is_some() => PoolKey::FromInput(name),
            Some(_) => PoolKey::Selected(offer.pool, offer.os),
            None => PoolKey::New(
                offer.pool,
                offer.os,
                offer.item.capacity,
                &group.launch_zones,
            ),
        }
    });
    let mut text = String::new();
    let mut names = HashSet::new();
    for groups in &alike {
        let pool = groups[0].setup.pool;
        let name = pool
            .labels
            .get(POOL_LABEL)
            .map_or("planned", String::as_str);
        text += "---\n";
        text += &yaml(&json!({
            "apiVersion": pool.api_version.as_deref().unwrap_or("karpenter.sh/v1"),
            "kind": "NodePool",
            "metadata": {"name": unique(name, &mut names)},
            "spec": pool_spec(pool, groups, &offers.region.code),
        }))?;
    }

    let mut notes = vec![KARPENTER_CHOOSES.note(
        "Karpenter chooses among these types by its own rule, so its nodes may differ from the \
         plan's; these pools keep no headroom, least number of nodes or minValues",
    )];
    let pools = offers.pools.iter();
    let unused =
        pools.filter(|pool| solution.count_nodes(|it| it.setup.pool.name == pool.name) == 0);
    let unused = unused.filter_map(|pool| pool.name.as_ref());
    notes.extend(on_any(UNUSED_POOLS, unused, |pools| {
        format!("not printed, for having no node in the plan: {pools}")
    }));
    let needs_max_pods =
        |group: &NodeGroup| group.custom_max_pods().is_some() && group.setup.pool.name.is_none();
    if solution.groups.iter().any(needs_max_pods) {
        let message = "set kubelet.maxPods in the EC2NodeClass to the plan's pod slots";
        notes.push(SET_MAX_PODS.note(message));
    }
    notes.extend(on_lacking_labels(solution, |key| {
        key == "eks.amazonaws.com/capacityType"
            || key != POOL_LABEL && is_assumed_but_reserved(key, solution)
    }));
    Ok((text, notes))
}

fn pool_spec(pool: &NodePool, groups: &[&NodeGroup], region: &str) -> Value {
    let mut spec = if pool.spec.is_object() {
        pool.spec.clone()
    } else {
        json!({"template": {
            "metadata": settable(&pool.labels).map(|labels| json!({"labels": labels})),
            "spec": {"nodeClassRef": {
                "group": "karpenter.k8s.aws",
                "kind": "EC2NodeClass",
                "name": "default",
            }},
        }})
    };
    // Reading the pool has shown that these are mappings.
    let list = &mut spec["template"]["spec"]["requirements"];
    let is_custom = |it: &&Value| pool.label_choices.iter().any(|own| it["key"] == own.key);
    let custom = list.as_array().into_iter().flatten().filter(is_custom);
    *list = requirements(groups, region)
        .into_iter()
        .chain(custom.cloned())
        .collect();
    spec
}

fn requirements(groups: &[&NodeGroup], region: &str) -> Vec<Value> {
    let each = |value: fn(&NodeOffer) -> &str| {
        BTreeSet::from_iter(groups.iter().map(|group| value(group.setup.offer)))
    };
    let zones = groups.iter().flat_map(|group| &group.launch_zones);
    let lists: [(&str, BTreeSet<&str>); 6] = [
        (
            "node.kubernetes.io/instance-type",
            each(|it| &it.facts.name),
        ),
        ("kubernetes.io/arch", each(|it| it.arch_label())),
        ("kubernetes.io/os", each(|it| it.os_label())),
        (
            "karpenter.sh/capacity-type",
            each(|it| it.item.capacity.as_str()),
        ),
        ("topology.kubernetes.io/region", [region].into()),
        (
            "topology.k8s.aws/zone-id",
            zones.filter_map(|it| it.id.as_deref()).collect(),
        ),
    ];
    let set = lists.into_iter().filter(|(_, values)| !values.is_empty());
    let requirement = |(key, values)| json!({"key": key, "operator": "In", "values": values});
    set.map(requirement).collect()
}
