//! Taking in the objects that bear on the number of pods, in any order.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use super::census::{self, Census, Entry, LivePod, PodCount, PodSet, Source};
use super::identity::{Id, likeness, owner};
use super::note::{Counting, Countings};
use super::scale::{Autoscaler, Scale, hides_pods};
use crate::error::{At, Result};
use crate::input::document::Field;
use crate::input::kubernetes::{LimitRanges, pod};
use crate::input::walk::Object;
use crate::request::{Rules, Subject};

/// The workloads of one run. `T` is what the caller reads from each one's pod besides.
pub struct Population<T> {
    rules: Rules,
    entries: Vec<Entry<T>>,
    /// The position in `entries` of each object that has a name.
    named: HashMap<Id, usize>,
    /// A hash of the `spec` of each of those.
    specs: HashMap<Id, u64>,
    /// The same for each owner's pods of one likeness.
    alike: HashMap<(Id, String), usize>,
    owned_pods: HashSet<Id>,
    autoscalers: HashMap<Id, Autoscaler>,
    pod_hiders: Vec<(Option<Id>, Subject)>,
    limit_ranges: LimitRanges,
    countings: Countings,
}

impl<T> Population<T> {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            entries: Vec::new(),
            named: HashMap::new(),
            specs: HashMap::new(),
            alike: HashMap::new(),
            owned_pods: HashSet::new(),
            autoscalers: HashMap::new(),
            pod_hiders: Vec::new(),
            limit_ranges: LimitRanges::default(),
            countings: Countings::default(),
        }
    }

    /// Whether the object was of use. `read_extra` is given the pod or its template, and is not
    /// called for a pod that is like an earlier one of its owner.
    pub fn add(
        &mut self,
        object: &Object,
        read_extra: impl FnOnce(&Field) -> Result<T>,
    ) -> Result<bool> {
        let subject = &object.subject;
        let template = pod::template_path(object).filter(|_| object.kind() != "PodTemplate");
        if let Some(path) = template {
            self.add_workload(object, path, read_extra).at(subject)?;
        } else if let Some((target, autoscaler)) = Autoscaler::read(object).at(subject)? {
            self.autoscalers.insert(target, autoscaler);
        } else if object.kind() == "LimitRange" && self.rules == Rules::Kubernetes {
            let namespace = subject.namespace.as_deref();
            self.limit_ranges.add(namespace, &object.node).at(subject)?;
        } else if hides_pods(object) {
            self.pod_hiders.push((Id::of(object), subject.clone()));
        } else {
            return Ok(false);
        }
        object.node.take_repeats();
        Ok(true)
    }

    fn add_workload(
        &mut self,
        object: &Object,
        path: &[&str],
        read_extra: impl FnOnce(&Field) -> Result<T>,
    ) -> Result<()> {
        let (id, owner, scale) = (Id::of(object), owner(object)?, Scale::of(object)?);
        let rules = self.rules;
        let read_set = || read_set(object, path, rules, read_extra);
        match (owner, scale) {
            (_, Scale::Idle(why)) if path.is_empty() => self.countings.add(why, &object.subject),
            (Some(owner), _) if path.is_empty() => self.add_owned_pod(object, owner, read_set)?,
            (owner, _) => {
                let mut set = read_set()?;
                if path.is_empty() {
                    set.live_pods.push(LivePod::of(object)?);
                }
                let source = Source::Object { id, owner, scale };
                self.add_object(Entry { source, set }, object);
            }
        }
        Ok(())
    }

    /// Of two objects with one name the last counts, as it would with `kubectl apply`.
    fn add_object(&mut self, entry: Entry<T>, object: &Object) {
        let spec = self.specs.hasher().hash_one(&object.node.value["spec"]);
        let earlier_spec = entry
            .id()
            .and_then(|id| self.specs.insert(id.clone(), spec));
        let counting = match earlier_spec == Some(spec) {
            true => Counting::GivenTwice,
            false => Counting::GivenDifferently,
        };
        let next = self.entries.len();
        let position = match entry.id() {
            Some(id) => *self.named.entry(id.clone()).or_insert(next),
            None => next,
        };
        match self.entries.get_mut(position) {
            Some(earlier) => {
                *earlier = entry;
                self.countings.add(counting, &object.subject);
            }
            None => self.entries.push(entry),
        }
    }

    fn add_owned_pod(
        &mut self,
        object: &Object,
        owner: Id,
        read_set: impl FnOnce() -> Result<PodSet<T>>,
    ) -> Result<()> {
        if Id::of(object).is_some_and(|id| !self.owned_pods.insert(id)) {
            self.countings.add(Counting::GivenTwice, &object.subject);
            return Ok(());
        }
        // A node runs one pod of a DaemonSet, and each one's affinity names its node.
        let likeness = match owner.kind.as_str() {
            "DaemonSet" => String::new(),
            _ => likeness(&object.node),
        };
        let next = self.entries.len();
        let position = *self.alike.entry((owner.clone(), likeness)).or_insert(next);
        if position == next {
            let (source, set) = (Source::Pods { owner }, read_set()?);
            self.entries.push(Entry { source, set });
        }
        let pods = &mut self.entries[position].set.live_pods;
        pods.push(LivePod::of(object)?);
        Ok(())
    }

    pub fn finish(mut self) -> Census<T> {
        let owners: HashSet<&Id> = self.entries.iter().filter_map(Entry::owner).collect();
        for (id, subject) in &self.pod_hiders {
            if !id.as_ref().is_some_and(|id| owners.contains(id)) {
                self.countings.add(Counting::HidesPods, subject);
            }
        }
        let sets = census::count(self.entries, &self.autoscalers, &mut self.countings);
        Census {
            sets,
            limit_ranges: self.limit_ranges,
            notes: self.countings.into_notes(),
        }
    }
}

/// With no pods yet.
fn read_set<T>(
    object: &Object,
    path: &[&str],
    rules: Rules,
    read_extra: impl FnOnce(&Field) -> Result<T>,
) -> Result<PodSet<T>> {
    let (mut request, sizing) = pod::read(&object.node, path, rules)?;
    let extra = read_extra(&pod::find_pod(&object.node, path)?)?;
    request.notes.extend(object.node.take_repeats());
    let subject = Subject {
        sized_by: Some(rules),
        ..object.subject.clone()
    };
    request.subject = Some(subject);
    Ok(PodSet {
        request,
        sizing,
        count: PodCount::Exactly(0),
        live_pods: Vec::new(),
        extra,
    })
}
