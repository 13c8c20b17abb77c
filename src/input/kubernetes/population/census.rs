//! Counting each pod once, though a dump may show it as a pod, a ReplicaSet and a Deployment.

use std::collections::{HashMap, HashSet};

use super::identity::Id;
use super::note::{Counting, Countings, PopulationNote};
use super::scale::{Autoscaler, Scale};
use crate::error::Result;
use crate::input::kubernetes::{LimitRanges, Sizing};
use crate::input::walk::Object;
use crate::request::Request;

/// The pods that the input stands for.
pub struct Census<T> {
    /// In the order of the input. What runs no pod is in the notes instead.
    pub sets: Vec<PodSet<T>>,
    pub limit_ranges: LimitRanges,
    pub notes: Vec<PopulationNote>,
}

/// Like pods of one owner.
pub struct PodSet<T> {
    /// Where one pod may run. Its subject is the owner. [`Sizing::apply`] gives it its size.
    pub request: Request,
    pub sizing: Sizing,
    pub count: PodCount,
    /// Those that the input lists one by one.
    pub live_pods: Vec<LivePod>,
    pub extra: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodCount {
    Exactly(u32),
    /// A DaemonSet's, with the number that it runs today if the input shows it.
    PerNode {
        today: Option<u32>,
    },
}

pub struct LivePod {
    pub name: Option<String>,
    pub node: Option<String>,
}

impl LivePod {
    pub fn of(pod: &Object) -> Result<Self> {
        Ok(Self {
            name: pod.subject.name.clone(),
            node: pod.node.get("spec")?.get("nodeName")?.text()?,
        })
    }
}

/// A set whose count is not settled yet.
pub struct Entry<T> {
    pub source: Source,
    pub set: PodSet<T>,
}

pub enum Source {
    /// An object with a template, or a pod that has no owner.
    Object {
        id: Option<Id>,
        owner: Option<Id>,
        scale: Scale,
    },
    Pods {
        owner: Id,
    },
}

impl<T> Entry<T> {
    pub fn id(&self) -> Option<&Id> {
        match &self.source {
            Source::Object { id, .. } => id.as_ref(),
            Source::Pods { .. } => None,
        }
    }

    pub fn owner(&self) -> Option<&Id> {
        match &self.source {
            Source::Object { owner, .. } => owner.as_ref(),
            Source::Pods { owner } => Some(owner),
        }
    }

    /// Whether it shows that its owner has pods running.
    fn runs_pods(&self) -> bool {
        match self.source {
            Source::Object { scale, .. } => matches!(scale, Scale::Batch(_)),
            Source::Pods { .. } => true,
        }
    }
}

impl<T> PodSet<T> {
    fn name(&self) -> String {
        let subject = self.request.subject.as_ref();
        subject.map(ToString::to_string).unwrap_or_default()
    }

    fn credit_to(&mut self, owner: &Id) {
        if let Some(subject) = &mut self.request.subject {
            subject.kind.clone_from(&owner.kind);
            subject.name = Some(owner.name.clone());
        }
    }
}

/// What the entries say about each other.
struct Family {
    /// Each named object, with its owner.
    owners: HashMap<Id, Option<Id>>,
    /// The owners whose running pods or Jobs are in the input.
    represented: HashSet<Id>,
}

impl Family {
    fn of<T>(entries: &[Entry<T>]) -> Self {
        let with_owner = |entry: &Entry<T>| Some((entry.id()?.clone(), entry.owner().cloned()));
        let mut family = Self {
            owners: entries.iter().filter_map(with_owner).collect(),
            represented: HashSet::new(),
        };
        let running = entries.iter().filter(|entry| entry.runs_pods());
        let owners = running.filter_map(Entry::owner);
        family.represented = owners.map(|owner| family.head(owner)).collect();
        family
    }

    /// A ReplicaSet's Deployment, if that is known; any other object itself.
    fn head(&self, id: &Id) -> Id {
        let head = match self.owners.get(id) {
            Some(owner) => owner.clone().filter(|_| id.kind == "ReplicaSet"),
            None => id.likely_deployment().filter(|id| self.has(id)),
        };
        head.unwrap_or_else(|| id.clone())
    }

    fn has(&self, id: &Id) -> bool {
        self.owners.contains_key(id)
    }
}

/// Pods show best what runs, since admission may have added to them; then comes their Deployment,
/// and then its ReplicaSets. A DaemonSet goes before its pods, which have lost its node affinity.
pub fn count<T>(
    mut entries: Vec<Entry<T>>,
    autoscalers: &HashMap<Id, Autoscaler>,
    countings: &mut Countings,
) -> Vec<PodSet<T>> {
    let family = Family::of(&entries);
    let mut daemon_pods = HashMap::new();
    entries.retain_mut(|Entry { source, set }| match source {
        Source::Pods { owner } if owner.kind == "DaemonSet" && family.has(owner) => {
            daemon_pods.insert(owner.clone(), std::mem::take(&mut set.live_pods));
            false
        }
        _ => true,
    });

    let mut sets = Vec::new();
    for Entry { source, mut set } in entries {
        let (id, scale) = match source {
            Source::Pods { owner } => {
                set.credit_to(&family.head(&owner));
                set.count = count_of_live(&set.live_pods, &owner);
                sets.push(set);
                continue;
            }
            Source::Object { id, scale, .. } => (id, scale),
        };
        if let Some(id) = &id {
            if let Some(pods) = daemon_pods.remove(id) {
                set.count = count_of_live(&pods, id);
                set.live_pods = pods;
                sets.push(set);
                continue;
            }
            let head = family.head(id);
            let is_revision = head != *id;
            if family.represented.contains(&head) {
                if !is_revision {
                    countings.add(Counting::ByItsPods, set.name());
                }
                continue;
            }
            let is_old = matches!(scale, Scale::Replicas(Some(0)));
            if is_revision && (is_old || family.has(&head)) {
                continue;
            }
            set.credit_to(&head);
        }
        let autoscaler = id.and_then(|id| autoscalers.get(&id));
        let (count, counting) = count_of_scale(scale, autoscaler);
        if let Some(counting) = counting {
            countings.add(counting, set.name());
        }
        set.count = count;
        sets.extend((count != PodCount::Exactly(0)).then_some(set));
    }
    sets
}

fn count_of_live(pods: &[LivePod], owner: &Id) -> PodCount {
    let count = u32::try_from(pods.len()).unwrap_or(u32::MAX);
    match owner.kind.as_str() {
        "DaemonSet" => PodCount::PerNode { today: Some(count) },
        _ => PodCount::Exactly(count),
    }
}

fn count_of_scale(scale: Scale, autoscaler: Option<&Autoscaler>) -> (PodCount, Option<Counting>) {
    let (count, counting) = match scale {
        Scale::PerNode(today) => return (PodCount::PerNode { today }, None),
        Scale::Idle(why) => (0, Some(why)),
        Scale::Batch(0) => (0, Some(Counting::Suspended)),
        Scale::Batch(count) => (count, Some(Counting::AsAlwaysRunning)),
        Scale::Replicas(stated) => match autoscaler.and_then(|bounds| bounds.overrides(stated)) {
            Some((count, counting)) => (count, Some(counting)),
            None if stated == Some(0) => (0, Some(Counting::ScaledToZero)),
            None => (stated.unwrap_or(1), None),
        },
    };
    (PodCount::Exactly(count), counting)
}
