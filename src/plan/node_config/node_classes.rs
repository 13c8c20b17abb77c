//! The EC2NodeClasses of the printed NodePools, with the `maxPods` that the plan counts on.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{can_replace, fill_from, grouped, kinds_beside, unique};
use crate::input::cluster::{CLASS_LABEL, NodePool};
use crate::model::note::Note;
use crate::plan::allocatable::Dimension;
use crate::plan::eligibility::Eligibility;
use crate::plan::notes::{NODE_CLASS_NOT_CARRIED, PARTIAL_NODE_CLASS, on_any};
use crate::plan::solution::{NodeGroup, Solution};

/// Nodes that have the same kubelet settings.
pub struct NodeClass<'a> {
    pub name: String,
    pub groups: Vec<&'a NodeGroup<'a>>,
    /// `None` where Karpenter's own will do.
    pub max_pods: Option<i64>,
}

/// The pools keep their classes, unless one `maxPods` cannot serve all the pools of a class. Each
/// of those then gets a copy.
pub fn node_classes<'a>(solution: &'a Solution) -> Vec<NodeClass<'a>> {
    let eligibility = solution.eligibility;
    let given = eligibility.offers.pools.iter();
    let mut names = HashSet::from_iter(given.filter_map(|pool| pool.class_name.clone()));
    let mut classes = Vec::new();
    for groups in grouped(&solution.groups, class_name) {
        let shared = NodeClass::new(eligibility, groups);
        let by_pool = grouped(shared.groups.iter().copied(), |it| &it.setup.pool.name);
        let can_copy = shared.pool().class.is_some() || has_own_kubelet(shared.pool());
        if shared.holds_the_pods() || !can_copy || by_pool.len() == 1 {
            classes.push(shared);
            continue;
        }
        for groups in by_pool {
            let mut copy = NodeClass::new(eligibility, groups);
            if copy.is_printed() {
                let pool_name = copy.pool().name.as_deref().unwrap_or_default();
                copy.name = unique(&format!("{}-{pool_name}", copy.name), &mut names);
            }
            classes.push(copy);
        }
    }
    classes
}

impl<'a> NodeClass<'a> {
    fn new(eligibility: &Eligibility, groups: Vec<&'a NodeGroup<'a>>) -> Self {
        Self {
            name: class_name(groups[0]).into(),
            max_pods: max_pods(eligibility, &groups),
            groups,
        }
    }

    fn pool(&self) -> &'a NodePool {
        self.groups[0].setup.pool
    }

    fn holds_the_pods(&self) -> bool {
        let mut pod_counts = self.groups.iter().map(|it| it.requested(Dimension::Pods));
        pod_counts.all(|pods| self.max_pods.is_none_or(|most| pods <= most))
    }

    fn is_printed(&self) -> bool {
        self.max_pods.is_some() && !has_own_kubelet(self.pool())
    }

    /// `None` if the user's class needs no change.
    pub fn document(&self) -> Option<Value> {
        let mut class = json!({
            "apiVersion": "karpenter.k8s.aws/v1",
            "kind": "EC2NodeClass",
            "metadata": {},
        });
        if let Some(given) = &self.pool().class {
            fill_from(&mut class, &given.manifest);
        }
        class["metadata"]["name"] = json!(self.name);
        class["spec"]["kubelet"]["maxPods"] = json!(self.max_pods);
        self.is_printed().then_some(class)
    }
}

/// On what the user must still set.
pub fn notes(classes: &[NodeClass]) -> Vec<Note> {
    let partial = classes
        .iter()
        .filter(|it| it.is_printed() && it.pool().class.is_none());
    let partial = on_any(PARTIAL_NODE_CLASS, partial.map(|it| &it.name), |classes| {
        format!(
            "the input lacks the EC2NodeClass {classes}, so only its maxPods is printed; merge that \
             into yours with `kubectl apply --server-side`"
        )
    });
    let mut notes = Vec::from_iter(partial);
    for class in classes {
        let name = &class.name;
        let lacks = |what: String| {
            let message = format!("the EC2NodeClass {name} {what}");
            NODE_CLASS_NOT_CARRIED.note(message).about([name])
        };
        if let Some(most) = class.max_pods.filter(|_| !class.holds_the_pods()) {
            notes.push(lacks(format!(
                "gets maxPods {most} for its smallest type, so it takes more nodes than planned; \
                 give the larger types a pool and a class of their own"
            )));
        }
        // The device's name depends on the image, which only the class tells.
        if let Some(gib) = class
            .groups
            .iter()
            .filter_map(|it| it.larger_volume_gib())
            .max()
        {
            notes.push(lacks(format!(
                "needs a disk of {gib} GiB for ephemeral-storage; set it in blockDeviceMappings"
            )));
        }
    }
    notes
}

/// Before `v1`, the kubelet's settings stood in the pool.
pub fn has_own_kubelet(pool: &NodePool) -> bool {
    pool.manifest["apiVersion"] == "karpenter.sh/v1beta1"
}

fn class_name<'a>(group: &'a NodeGroup) -> &'a str {
    let pool = group.setup.pool;
    match pool.class_name.as_ref().or(pool.labels.get(CLASS_LABEL)) {
        Some(name) => name,
        None if group.setup.offer.os.is_windows() => "windows",
        None => "default",
    }
}

/// The `maxPods` for the nodes of one class, if they need one. It is one number for all types, so
/// a type that has addresses for fewer pods cannot be listed.
fn max_pods(eligibility: &Eligibility, groups: &[&NodeGroup]) -> Option<i64> {
    if !groups.iter().any(|group| group.setup.needs_max_pods()) {
        return None;
    }
    let each = || groups.iter().map(|group| group.setup.max_pods());
    let pod_counts = groups.iter().map(|it| it.requested(Dimension::Pods));
    let fullest = pod_counts.max()?;
    let enough = each().filter(|&max_pods| max_pods >= fullest).min()?;
    let keeps_a_type = |group: &&NodeGroup| {
        let mut kinds = kinds_beside(eligibility, group).into_iter();
        kinds.any(|kind| {
            eligibility.setup(kind).max_pods() >= enough && can_replace(eligibility, kind, group)
        })
    };
    if groups.iter().all(keeps_a_type) {
        return Some(enough);
    }
    // Karpenter then launches more nodes than the plan has, but every pod gets one.
    each().min()
}
