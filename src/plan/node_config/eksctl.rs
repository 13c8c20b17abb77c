//! A plan as the managed groups of an eksctl `ClusterConfig`.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::{can_replace, grouped, is_in_domains, kinds_beside, on_lacking_labels, unique, yaml};
use crate::error::Result;
use crate::input::Device;
use crate::input::cluster::ImageFamily;
use crate::model::note::Note;
use crate::model::{Attribute, Capacity, Tenancy, ZoneSet};
use crate::plan::allocatable::{Dimension, managed_max_pods};
use crate::plan::notes::{NEEDS_LAUNCH_TEMPLATE, NODE_CLASS_NOT_CARRIED, on_any};
use crate::plan::offers::Zone;
use crate::plan::solution::{NodeGroup, Solution};
use crate::plan::zones::USUAL_ZONES;
use crate::select::notes::BORROWED_ZONE_NAMES;

/// EKS and the kubelet refuse the labels of these domains from a user, and Karpenter's would mislead.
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
/// A spot group lists so many types, so that it does not depend on one pool of capacity.
const SPOT_TYPES: usize = 6;
/// EC2 knows no template of this id, so eksctl stops rather than launch shared instances.
const DEDICATED_TEMPLATE: &str = "lt-with-dedicated-tenancy";

/// One managed group for each pool, type, capacity type and zone.
pub fn eksctl(solution: &Solution) -> Result<(String, Vec<Note>)> {
    // With an empty list of groups, eksctl would launch its default type.
    if solution.groups.is_empty() {
        return Ok(Default::default());
    }
    let offers = solution.eligibility.offers;
    let cluster_zones = cluster_zones(solution);
    let alike = grouped(&solution.groups, |group| {
        let offer = group.setup.offer;
        let launch = (offer.facts.id, offer.item.capacity, offer.os);
        (offer.pool, launch, group_zones(group, cluster_zones))
    });
    let mut names = HashSet::new();
    let (mut managed_groups, mut used_zones) = (Vec::new(), Vec::new());
    for groups in &alike {
        let zones = group_zones(groups[0], cluster_zones);
        managed_groups.push(managed_group(solution, groups, &zones, &mut names));
        used_zones.extend(zones);
    }
    // The cluster needs a subnet in each zone of a group, and EKS asks for at least two zones.
    let zone_names = BTreeSet::from_iter(used_zones.iter().filter_map(|zone| zone.name.as_ref()));
    let mut zone_names = Vec::from_iter(zone_names);
    let others = offers.zones.iter().filter_map(|zone| zone.name.as_ref());
    let in_region = offers.region.zones_in(offers.region.anywhere());
    for name in others.chain(in_region.filter_map(|zone| zone.name.as_ref())) {
        if zone_names.len() == 1 && !zone_names.contains(&name) {
            zone_names.push(name);
        }
    }
    let text = yaml(&json!({
        "apiVersion": "eksctl.io/v1alpha5",
        "kind": "ClusterConfig",
        "metadata": {"name": "my-cluster", "region": offers.region.code},
        "availabilityZones": (!zone_names.is_empty()).then_some(zone_names),
        "managedNodeGroups": managed_groups,
    }))?;

    let is_lacking = |key: &str| {
        let is_of_a_pool = offers
            .pools
            .iter()
            .any(|pool| pool.labels.contains_key(key));
        key.starts_with("karpenter.") || is_of_a_pool && is_reserved(key)
    };
    let notes = [
        on_lacking_labels(solution, is_lacking),
        on_zone_names(&used_zones),
        on_node_classes(solution),
        on_tenancy(solution),
    ];
    Ok((text, notes.into_iter().flatten().collect()))
}

fn is_reserved(key: &str) -> bool {
    is_in_domains(key, RESERVED_DOMAINS) && !is_in_domains(key, OPEN_DOMAINS)
}

fn needs_efa(group: &NodeGroup) -> bool {
    group.requested(Dimension::Device(Device::Counted(Attribute::EfaInterfaces))) > 0
}

/// The zones that the filters give. Otherwise those that nodes are tied to, and the best stocked.
fn cluster_zones(solution: &Solution) -> ZoneSet {
    if let Some(given) = solution.eligibility.given_zones() {
        return given;
    }
    let tied = solution.groups.iter().filter_map(|group| group.zone);
    let mut zones = BTreeSet::from_iter(tied.map(|zone| zone.set));
    for zone in &solution.eligibility.offers.zones {
        if zones.len() < USUAL_ZONES {
            zones.insert(zone.set);
        }
    }
    zones.into_iter().collect()
}

/// A group that names no zones would get all of the cluster's, and fail in one that lacks its type.
fn group_zones<'a>(group: &NodeGroup<'a>, cluster_zones: ZoneSet) -> Vec<&'a Zone> {
    if let Some(zone) = group.zone {
        return vec![zone];
    }
    let mut zones = group.equivalent_zones.clone();
    if zones.iter().any(|zone| cluster_zones.covers(zone.set)) {
        zones.retain(|zone| cluster_zones.covers(zone.set));
    }
    // eksctl refuses a group with EFA in several zones.
    if needs_efa(group) {
        zones.truncate(1);
    }
    zones
}

/// The planned type. For spot, also the cheapest that can replace it in all of the zones.
fn instance_types<'a>(
    solution: &Solution<'a>,
    groups: &[&NodeGroup<'a>],
    zones: &[&Zone],
) -> Vec<&'a String> {
    let (eligibility, planned) = (solution.eligibility, groups[0].setup.offer);
    let mut names = vec![&planned.facts.name];
    if planned.item.capacity != Capacity::Spot {
        return names;
    }
    let zones = ZoneSet::from_iter(zones.iter().map(|zone| zone.set));
    for kind in kinds_beside(eligibility, groups[0]) {
        let offer = eligibility.offers.offer(kind);
        if names.len() < SPOT_TYPES
            && !names.contains(&&offer.facts.name)
            && offer.item.capacity == Capacity::Spot
            && offer
                .item
                .offered
                .is_none_or(|offered| offered.covers(zones))
            && groups
                .iter()
                .all(|group| can_replace(eligibility, kind, group))
        {
            names.push(&offer.facts.name);
        }
    }
    names
}

fn group_name(group: &NodeGroup) -> String {
    let (offer, pool) = (group.setup.offer, group.setup.pool);
    let shortened = |name: &String| name.chars().take(POOL_NAME_CHARS).collect::<String>();
    let mut parts = Vec::from_iter(pool.name.as_ref().map(shortened));
    parts.push(offer.facts.name.clone());
    if offer.item.capacity == Capacity::Spot {
        parts.push("spot".into());
    }
    parts.extend(group.zone.and_then(|zone| zone.id.clone()));
    parts.join("-").replace('.', "-")
}

fn ami_family(group: &NodeGroup) -> Option<String> {
    match group.setup.pool.image_family() {
        ImageFamily::Bottlerocket => Some("Bottlerocket".into()),
        ImageFamily::Windows(year) => Some(format!("WindowsServer{year}CoreContainer")),
        _ if group.setup.offer.os.is_windows() => Some("WindowsServer2022CoreContainer".into()),
        _ => None,
    }
}

fn managed_group(
    solution: &Solution,
    groups: &[&NodeGroup],
    zones: &[&Zone],
    names: &mut HashSet<String>,
) -> Value {
    let first = groups[0];
    let (offer, pool) = (first.setup.offer, first.setup.pool);
    let count: u32 = groups.iter().map(|group| group.count).sum();
    let types = instance_types(solution, groups, zones);
    let zones = Vec::from_iter(zones.iter().map(|it| it.name.as_ref().or(it.id.as_ref())));
    let slots = first.setup.allocatable(Dimension::Pods);
    let max_pods = (slots != managed_max_pods(&offer.facts)).then_some(slots);
    // eksctl's own default is four times the disk that the plan is priced with.
    let volume_gib = groups.iter().map(|group| group.volume_gib()).max();
    let mut labels = pool.labels.clone();
    labels.retain(|key, _| !is_reserved(key));
    // eksctl has no field for tenancy, and refuses three of its own beside a launch template.
    let is_dedicated = offer.tenancy == Tenancy::Dedicated;
    let lists_types = types.len() > 1 || is_dedicated;
    json!({
        "name": unique(&group_name(first), names),
        "instanceType": (!lists_types).then_some(&offer.facts.name),
        "instanceTypes": lists_types.then_some(types),
        "launchTemplate": is_dedicated.then(|| json!({"id": DEDICATED_TEMPLATE})),
        "spot": (offer.item.capacity == Capacity::Spot).then_some(true),
        "amiFamily": ami_family(first),
        "desiredCapacity": count,
        "minSize": count,
        // A new node can then start before an old one is drained.
        "maxSize": count + 1,
        "availabilityZones": (!zones.is_empty()).then_some(zones),
        "maxPodsPerNode": max_pods.filter(|_| !is_dedicated),
        "volumeSize": (!is_dedicated).then_some(volume_gib),
        "efaEnabled": groups.iter().any(|group| needs_efa(group)).then_some(true),
        "labels": (!labels.is_empty()).then_some(labels),
        "taints": (!pool.taints.is_empty()).then_some(&pool.taints),
    })
}

/// A managed group has no field for these settings, though the plan counts on them.
fn on_node_classes(solution: &Solution) -> Option<Note> {
    let pools = solution.groups.iter().map(|group| group.setup.pool);
    let tuned = pools.filter(|pool| {
        pool.kubelet.sets_reserves() || pool.disk().is_some_and(|it| it.prefers_instance_store)
    });
    let names = tuned.filter_map(|pool| pool.name.as_ref());
    on_any(NODE_CLASS_NOT_CARRIED, names, |pools| {
        format!(
            "these groups lack the kubelet's reserves or the instanceStorePolicy of {pools}, so \
             their pods may not fit; set them in each group's bootstrap"
        )
    })
}

fn on_tenancy(solution: &Solution) -> Option<Note> {
    let offers = solution.groups.iter().map(|group| group.setup.offer);
    let dedicated = offers.filter(|offer| offer.tenancy == Tenancy::Dedicated);
    on_any(
        NEEDS_LAUNCH_TEMPLATE,
        dedicated.map(|it| &it.facts.name),
        |types| {
            format!(
                "eksctl takes the dedicated tenancy of {types} only from a launch template; create one \
             with Placement.Tenancy=dedicated, and the plan's pod slots and disk if they are not \
             the defaults, and put its id in place of {DEDICATED_TEMPLATE}"
            )
        },
    )
}

/// eksctl takes zones by name, and not by id.
fn on_zone_names(zones: &[&Zone]) -> Option<Note> {
    let borrowed = zones.iter().filter(|zone| zone.has_borrowed_name);
    let pairs = borrowed.filter_map(|zone| zone.name.as_ref().zip(zone.id.as_ref()));
    let pairs = pairs.map(|(name, id)| format!("{name} is {id}"));
    on_any(BORROWED_ZONE_NAMES, pairs, |pairs| {
        format!("zone names differ by account; check that in yours {pairs}")
    })
}
