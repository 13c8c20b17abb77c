//! A plan as the configuration of a tool that launches nodes.

mod eksctl;
mod karpenter;
mod node_classes;

use std::collections::HashSet;

use serde_json::Value;

pub use self::eksctl::eksctl;
pub use self::karpenter::karpenter;
use super::eligibility::Eligibility;
use super::notes::{LABELS_NOT_SET, on_any};
use super::solution::{NodeGroup, Solution};
use crate::error::Result;
use crate::model::note::Note;
use crate::output::yaml::write_document;

/// The groups that have the same key, in the plan's order.
fn grouped<'a, K: PartialEq>(
    groups: impl IntoIterator<Item = &'a NodeGroup<'a>>,
    key: impl Fn(&'a NodeGroup) -> K,
) -> Vec<Vec<&'a NodeGroup<'a>>> {
    let mut all: Vec<(K, Vec<&NodeGroup>)> = Vec::new();
    for group in groups {
        let own_key = key(group);
        match all.iter_mut().find(|(known, _)| *known == own_key) {
            Some((_, alike)) => alike.push(group),
            None => all.push((own_key, vec![group])),
        }
    }
    all.into_iter().map(|(_, alike)| alike).collect()
}

/// Takes over the top-level fields that the manifest sets.
fn fill_from(document: &mut Value, manifest: &Value) {
    for (key, value) in manifest.as_object().into_iter().flatten() {
        if !value.is_null() {
            document[key] = value.clone();
        }
    }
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

/// Whether a label's key is in one of the domains, or in a subdomain of one.
fn is_in_domains(key: &str, domains: &[&str]) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_within = |known: &&str| domain == *known || domain.ends_with(&format!(".{known}"));
    domains.iter().any(is_within)
}

/// On the labels that pods select, and that the nodes will lack.
fn on_lacking_labels(solution: &Solution, is_lacking: impl Fn(&str) -> bool) -> Option<Note> {
    let requirements = solution
        .all_pods()
        .flat_map(|it| it.scheduling.requirements());
    let lacking = requirements.filter(|it| it.is_wanted && is_lacking(&it.key));
    on_any(LABELS_NOT_SET, lacking.map(|it| &it.key), |keys| {
        format!("pods select {keys}, which these nodes will lack; change the selectors")
    })
}

/// The kinds that the group's pool has in the group's zone, and that boot the same image. The
/// cheapest come first.
fn kinds_beside(eligibility: &Eligibility, group: &NodeGroup) -> Vec<usize> {
    let (offers, planned) = (eligibility.offers, group.setup.offer);
    let is_beside = |&kind: &usize| {
        let offer = offers.offer(kind);
        offers.kinds[kind].zone == offers.kinds[group.kind].zone
            && (offer.os, &offer.facts.arch) == (planned.os, &planned.facts.arch)
            && offer.facts.gpu_maker == planned.facts.gpu_maker
            && offer.facts.is_accelerated == planned.facts.is_accelerated
    };
    offers
        .kinds_of_pool(planned.pool)
        .filter(is_beside)
        .collect()
}

/// Whether a node of this kind can take the place of one of the group's. It must have as much room
/// of every resource, and must not be burstable, metal or Xen unless the planned one is.
fn can_replace(eligibility: &Eligibility, kind: usize, group: &NodeGroup) -> bool {
    let (facts, planned) = (
        &eligibility.offers.offer(kind).facts,
        &group.setup.offer.facts,
    );
    let mut rooms = eligibility.rooms[kind]
        .iter()
        .zip(&eligibility.rooms[group.kind]);
    rooms.all(|(room, planned_room)| room >= planned_room)
        && (facts.baseline_millicores.is_none() || planned.baseline_millicores.is_some())
        && (!facts.is_metal || planned.is_metal)
        && (!facts.is_xen || planned.is_xen)
        && group.workloads.iter().all(|(pods, _)| pods.selected[kind])
}
