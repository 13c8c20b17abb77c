//! The pools to choose from, each with one set of labels.

use std::collections::{BTreeMap, BTreeSet};

use super::notes::{ASSUMED_LABELS, on_any};
use crate::input::Requirement;
use crate::input::cluster::{Cluster, Labels, NodePool, Scheduling};
use crate::input::notes::not_honoured;
use crate::model::note::Note;
use crate::request::LabelTest;

/// Each set of labels multiplies the kinds of node, so their number is limited.
const MOST_LABEL_SETS: usize = 64;
const MOST_COMBINATIONS: usize = 16;

pub fn pools(cluster: &Cluster, notes: &mut Vec<Note>) -> Vec<NodePool> {
    if cluster.pools.is_empty() {
        return assumed_pools(cluster, notes);
    }
    let mut pools = Vec::new();
    for pool in &cluster.pools {
        let mut pool = pool.clone();
        let mut label_sets = label_sets(&pool, cluster);
        if label_sets.len() > MOST_LABEL_SETS {
            label_sets.truncate(MOST_LABEL_SETS);
            let why = "only the first combinations are tried";
            pool.unhonoured
                .push(not_honoured("the choice of labels", why));
        }
        pools.extend(label_sets.into_iter().map(|labels| NodePool {
            labels,
            ..pool.clone()
        }));
    }
    pools
}

/// With no pools in the input, nodes are taken to get whichever labels a pod selects.
fn assumed_pools(cluster: &Cluster, notes: &mut Vec<Note>) -> Vec<NodePool> {
    let selected = cluster.workloads.iter();
    let selected = selected.map(|pods| labels_for(&pods.scheduling));
    let label_sets: BTreeSet<Labels> = selected.chain([Labels::new()]).collect();
    let labels = label_sets.iter().flatten();
    let labels = labels.map(|(key, value)| format!("{key}={value}"));
    notes.extend(on_any(ASSUMED_LABELS, labels, |labels| {
        format!(
            "pods select labels that nothing in the input gives a node, so their nodes are \
             assumed to get them: {labels}; add your NodePools"
        )
    }));
    let mut combined = combinations(&label_sets);
    combined.retain(|labels| !label_sets.contains(labels));
    let all = label_sets.into_iter().chain(combined);
    all.map(NodePool::assumed).collect()
}

/// Label sets with one value for every key, so that pods which select different keys can share a node.
fn combinations(label_sets: &BTreeSet<Labels>) -> Vec<Labels> {
    let mut by_key = BTreeMap::<&str, BTreeSet<Option<String>>>::new();
    for (key, value) in label_sets.iter().flatten() {
        by_key.entry(key).or_default().insert(Some(value.clone()));
    }
    let mut sets = vec![Labels::new()];
    for (key, values) in by_key {
        sets = with_each_value(&sets, key, &Vec::from_iter(values));
        sets.truncate(MOST_COMBINATIONS);
    }
    sets
}

/// Each set with each of the values for `key`. `None` leaves the label out.
fn with_each_value(sets: &[Labels], key: &str, values: &[Option<String>]) -> Vec<Labels> {
    let mut grown = Vec::new();
    for labels in sets {
        for value in values {
            let mut labels = labels.clone();
            labels.extend(value.clone().map(|value| (key.into(), value)));
            grown.push(labels);
        }
    }
    grown
}

/// The fewest labels that a node must be given to take the pod.
fn labels_for(scheduling: &Scheduling) -> Labels {
    let wanted = |requirements: &[Requirement]| -> Labels {
        let free = requirements.iter().filter(|it| it.is_on_free_label());
        let labels = free.filter_map(|it| Some((it.key.clone(), it.example()?)));
        labels.collect()
    };
    let mut labels = Labels::new();
    for terms in scheduling
        .volumes
        .affinities
        .iter()
        .chain([&scheduling.terms])
    {
        let of_terms = terms.iter().map(|term| wanted(term));
        labels.extend(of_terms.min_by_key(Labels::len).unwrap_or_default());
    }
    labels.extend(wanted(&scheduling.selector));
    labels
}

/// Karpenter gives a node a value for each custom label that its pool requires, to suit its pods.
fn label_sets(pool: &NodePool, cluster: &Cluster) -> Vec<Labels> {
    let mut by_key = BTreeMap::<&str, Vec<&Requirement>>::new();
    for choice in &pool.label_choices {
        by_key.entry(&choice.key).or_default().push(choice);
    }
    let mut sets = vec![pool.labels.clone()];
    for (key, choices) in by_key {
        sets = with_each_value(&sets, key, &values_of(key, &choices, cluster));
        sets.truncate(MOST_LABEL_SETS + 1);
    }
    sets
}

/// The values that the pool allows for a key. Of values that suit the same pods, one is kept.
fn values_of(key: &str, choices: &[&Requirement], cluster: &Cluster) -> Vec<Option<String>> {
    let pods = cluster.workloads.iter().chain(&cluster.daemons);
    let asked = pods.flat_map(|pods| pods.scheduling.requirements());
    let asked: Vec<&Requirement> = asked.filter(|it| it.key == key).collect();
    let mut candidates = vec![None];
    for requirement in choices.iter().chain(&asked) {
        match &requirement.test {
            LabelTest::In(values) => candidates.extend(values.iter().cloned().map(Some)),
            _ => candidates.push(requirement.example()),
        }
    }
    let mut seen = BTreeSet::new();
    candidates.retain(|value| {
        let meets = |requirement: &&Requirement| requirement.is_met_by(value.as_deref());
        choices.iter().all(meets) && seen.insert(Vec::from_iter(asked.iter().map(meets)))
    });
    candidates
}
