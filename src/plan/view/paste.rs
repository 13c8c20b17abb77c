//! A plan as eksctl's node groups, or as Karpenter's NodePools.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Value, json};

use crate::error::Result;
use crate::input::cluster::{Labels, NodePool, POOL_LABEL};
use crate::model::words::some_of;
use crate::model::{Capacity, GIB};
use crate::output::yaml::write_document;
use crate::plan::{NodeGroup, Proposal, Zone};
use crate::select::view::Snippet;

/// EKS, Karpenter and the kubelet set the labels of these domains, and refuse them from a user.
const RESERVED_DOMAINS: &[&str] = &[
    "eks.amazonaws.com",
    "k8s.io",
    "karpenter.sh",
    "karpenter.k8s.aws",
    "kubernetes.io",
];
/// The kubelet takes these all the same.
const OPEN_DOMAINS: &[&str] = &["kubelet.kubernetes.io", "node.kubernetes.io"];
/// Leaves room for the type, the zone and a number within EKS's 63 characters for a group's name.
const POOL_NAME_CHARS: usize = 20;

/// The entries that have the same key, in the plan's order.
fn grouped<'a, K: PartialEq>(
    proposal: &'a Proposal,
    key: impl Fn(&'a NodeGroup) -> K,
) -> Vec<Vec<&'a NodeGroup>> {
    let mut all: Vec<Vec<&NodeGroup>> = Vec::new();
    for group in &proposal.groups {
        match all.iter_mut().find(|alike| key(alike[0]) == key(group)) {
            Some(alike) => alike.push(group),
            None => all.push(vec![group]),
        }
    }
    all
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

/// For the labels that pods select, and that the nodes will lack.
fn on_lacking_labels(proposal: &Proposal, is_lacking: impl Fn(&str) -> bool) -> Option<String> {
    let keys = proposal.selected_keys.iter().filter(|key| is_lacking(key));
    let keys = Some(some_of(keys)).filter(|keys| !keys.is_empty())?;
    Some(format!(
        "pods select {keys}, which these nodes will lack; change the selectors"
    ))
}

/// Whether some node of the plan is only taken to have the label, which a user cannot set.
fn is_assumed_in_vain(key: &str, proposal: &Proposal) -> bool {
    let mut assumed = proposal.pools.iter().filter(|pool| pool.name.is_none());
    is_reserved(key) && assumed.any(|pool| pool.labels.contains_key(key))
}

fn has_spot(groups: &[&NodeGroup]) -> bool {
    groups
        .iter()
        .any(|it| it.offer.item.capacity == Capacity::Spot)
}

/// Where a group's nodes must stand; empty for wherever the type is offered.
fn zones_of(group: &NodeGroup) -> &[Zone] {
    match &group.zone {
        Some(zone) => std::slice::from_ref(zone),
        // eksctl refuses a group with EFA in several zones.
        None if group.needs_efa => group.zones.get(..1).unwrap_or_default(),
        None => &group.range,
    }
}

/// One managed group for each pool, type, capacity type and zone.
pub fn eksctl(proposal: &Proposal) -> Result<Snippet> {
    let alike = grouped(proposal, |group| {
        let offer = &group.offer;
        (
            offer.pool,
            &offer.facts.name,
            offer.item.capacity,
            offer.os,
            zones_of(group),
        )
    });
    let mut names = HashSet::new();
    let groups = alike
        .iter()
        .map(|it| managed_group(it, proposal, &mut names));
    let config = json!({
        "apiVersion": "eksctl.io/v1alpha5",
        "kind": "ClusterConfig",
        "metadata": {"name": "my-cluster", "region": proposal.region},
        "managedNodeGroups": Vec::from_iter(groups),
    });
    let mut snippet = Snippet::default();
    write_document(&mut snippet.text, &config)?;
    let is_lacking = |key: &str| key.starts_with("karpenter.") || is_assumed_in_vain(key, proposal);
    snippet
        .notes
        .extend(on_lacking_labels(proposal, is_lacking));
    snippet.notes.extend(on_zones(proposal));
    snippet.notes.extend(on_node_classes(proposal));
    Ok(snippet)
}

/// A managed group has no field for these settings, though the plan counts on them.
fn on_node_classes(proposal: &Proposal) -> Option<String> {
    let pools = proposal
        .groups
        .iter()
        .map(|it| &proposal.pools[it.offer.pool]);
    let differs = |pool: &&NodePool| {
        pool.kubelet.sets_reserves() || pool.disk.is_some_and(|it| it.prefers_instance_store)
    };
    let names = BTreeSet::from_iter(pools.filter(differs).filter_map(|it| it.name.as_ref()));
    (!names.is_empty()).then(|| {
        format!(
            "these groups lack the kubelet's reserves or the instanceStorePolicy of {}, so their \
             pods may not fit; set them in each group's bootstrap",
            some_of(names)
        )
    })
}

fn managed_group(alike: &[&NodeGroup], proposal: &Proposal, names: &mut HashSet<String>) -> Value {
    let (first, offer) = (alike[0], &alike[0].offer);
    let pool = &proposal.pools[offer.pool];
    let shortened = |name: &String| name.chars().take(POOL_NAME_CHARS).collect::<String>();
    let mut parts = Vec::from_iter(pool.name.as_ref().map(shortened));
    parts.push(offer.facts.name.clone());
    parts.extend(has_spot(alike).then(|| "spot".into()));
    parts.extend(first.zone.as_ref().and_then(|zone| zone.id.clone()));
    let count: u32 = alike.iter().map(|group| group.count).sum();
    let zones = zones_of(first).iter();
    let zones = Vec::from_iter(zones.map(|zone| zone.name.as_ref().or(zone.id.as_ref())));
    let volume_gib = alike.iter().filter_map(|group| group.volume_gib).max();
    let taints = pool.taints.iter();
    let taints = taints.map(|it| json!({"key": it.key, "value": it.value, "effect": it.effect}));
    json!({
        "name": unique(&parts.join("-").replace('.', "-"), names),
        "instanceType": offer.facts.name,
        "spot": has_spot(alike).then_some(true),
        "amiFamily": offer.os.is_windows().then_some("WindowsServer2022CoreContainer"),
        "desiredCapacity": count,
        "minSize": count,
        "maxSize": count,
        "availabilityZones": (!zones.is_empty()).then_some(zones),
        "maxPodsPerNode": first.has_own_pod_slots().then_some(first.pod_slots.allocatable),
        "volumeSize": volume_gib.or(pool.disk.map(|disk| (disk.volume_bytes - 1) / GIB + 1)),
        "efaEnabled": alike.iter().any(|group| group.needs_efa).then_some(true),
        "labels": settable(&pool.labels),
        "taints": (!pool.taints.is_empty()).then(|| Vec::from_iter(taints)),
    })
}

/// eksctl takes zones by name, and spreads a group that has none over all of the cluster's.
fn on_zones(proposal: &Proposal) -> Vec<String> {
    let zones = proposal.groups.iter().flat_map(zones_of);
    let borrowed = zones.filter(|zone| zone.has_borrowed_name);
    let pairs = borrowed.filter_map(|zone| zone.name.as_ref().zip(zone.id.as_ref()));
    let pairs: BTreeSet<String> = pairs.map(|(name, id)| format!("{name} is {id}")).collect();
    let mut lacking = BTreeMap::<&String, BTreeSet<&String>>::new();
    for group in proposal.groups.iter().filter(|it| zones_of(it).is_empty()) {
        for zone in &group.zones_without_type {
            lacking
                .entry(zone)
                .or_default()
                .insert(&group.offer.facts.name);
        }
    }
    let mut notes = Vec::from_iter((!pairs.is_empty()).then(|| {
        format!(
            "zone names differ by account; check that in yours {}",
            some_of(&pairs)
        )
    }));
    notes.extend(lacking.into_iter().map(|(zone, types)| {
        format!(
            "keep these groups out of {zone}, which does not offer {}",
            some_of(types)
        )
    }));
    notes
}

/// The input's pools, narrowed to the plan's types; or new ones, where it has none.
pub fn karpenter(proposal: &Proposal) -> Result<Snippet> {
    // Pods may select a pool by its name, so one that has a name stays whole.
    let alike = grouped(proposal, |group| {
        let offer = &group.offer;
        match proposal.pools[offer.pool].labels.get(POOL_LABEL) {
            Some(name) if proposal.pools[offer.pool].name.is_some() => Ok(name),
            Some(_) => Err((offer.pool, offer.os, None)),
            None => Err((
                offer.pool,
                offer.os,
                Some((offer.item.capacity, &group.range)),
            )),
        }
    });
    let mut snippet = Snippet::default();
    let mut names = HashSet::new();
    for groups in &alike {
        let pool = &proposal.pools[groups[0].offer.pool];
        let name = pool
            .labels
            .get(POOL_LABEL)
            .map_or("planned", String::as_str);
        let document = json!({
            "apiVersion": pool.api_version.as_deref().unwrap_or("karpenter.sh/v1"),
            "kind": "NodePool",
            "metadata": {"name": unique(name, &mut names)},
            "spec": pool_spec(pool, groups, &proposal.region),
        });
        snippet.text.extend(b"---\n");
        write_document(&mut snippet.text, &document)?;
    }
    snippet.notes.push(
        "Karpenter chooses among these types by its own rule, so its nodes may differ from the \
         plan's; these pools keep no headroom, least number of nodes or minValues"
            .into(),
    );
    let is_used = |name: &&String| {
        let mut used = proposal
            .groups
            .iter()
            .map(|it| &proposal.pools[it.offer.pool]);
        used.any(|pool| pool.name.as_ref() == Some(*name))
    };
    let all_names = proposal.pools.iter().filter_map(|pool| pool.name.as_ref());
    let idle = BTreeSet::from_iter(all_names.filter(|name| !is_used(name)));
    if !idle.is_empty() {
        let note = format!(
            "not printed, for having no node in the plan: {}",
            some_of(idle)
        );
        snippet.notes.push(note);
    }
    let has_own_slots = |group: &NodeGroup| {
        group.has_own_pod_slots() && proposal.pools[group.offer.pool].name.is_none()
    };
    if proposal.groups.iter().any(has_own_slots) {
        let note = "set kubelet.maxPods in the EC2NodeClass to the plan's pod slots";
        snippet.notes.push(note.into());
    }
    let is_lacking = |key: &str| {
        key == "eks.amazonaws.com/capacityType"
            || key != POOL_LABEL && is_assumed_in_vain(key, proposal)
    };
    snippet
        .notes
        .extend(on_lacking_labels(proposal, is_lacking));
    Ok(snippet)
}

fn pool_spec(pool: &NodePool, groups: &[&NodeGroup], region: &str) -> Value {
    let mut spec = match pool.spec.is_object() {
        true => pool.spec.clone(),
        false => json!({"template": {
            "metadata": settable(&pool.labels).map(|labels| json!({"labels": labels})),
            "spec": {"nodeClassRef": {
                "group": "karpenter.k8s.aws",
                "kind": "EC2NodeClass",
                "name": "default",
            }},
        }}),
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
    let each = |value: fn(&NodeGroup) -> &str| groups.iter().map(|it| value(it)).collect();
    let zones = groups.iter().flat_map(|group| &group.range);
    let lists: [(&str, BTreeSet<&str>); 6] = [
        (
            "node.kubernetes.io/instance-type",
            each(|it| &it.offer.facts.name),
        ),
        ("kubernetes.io/arch", each(|it| it.offer.arch_label())),
        ("kubernetes.io/os", each(|it| it.offer.os_label())),
        (
            "karpenter.sh/capacity-type",
            each(|it| it.offer.item.capacity.as_str()),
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
