//! The volumes of each pod that the input stands for.

use std::collections::{HashMap, HashSet};

use super::objects::Objects;
use super::replicas::PodSet;
use super::scheduling::PodVolumes;
use super::storage::{Claim, Mount, Storage, claim_key};
use super::workload::Workload;
use crate::input::notes::not_honoured;

/// Follows the claims of pods to their volumes and classes.
pub struct VolumeFinder<'a> {
    storage: &'a Storage,
    /// The pods that the input lists one by one, each as `namespace/name`.
    listed_pods: HashSet<String>,
    /// How many pods mount each claim that some pod names.
    claim_users: HashMap<String, u64>,
}

impl<'a> VolumeFinder<'a> {
    pub fn new(objects: &'a Objects, sets: &[PodSet]) -> Self {
        let mut finder = Self {
            storage: &objects.storage,
            listed_pods: HashSet::new(),
            claim_users: HashMap::new(),
        };
        for (workload, count) in sets.iter().flat_map(PodSet::objects) {
            if workload.is_pod() && !workload.mounts.is_empty() {
                let name = workload.subject.name.as_deref().unwrap_or_default();
                finder.listed_pods.insert(beside(workload, name));
            }
            for mount in &workload.mounts {
                if let Mount::Claim(name) = mount {
                    let users = finder.claim_users.entry(beside(workload, name));
                    *users.or_default() += u64::from(count);
                }
            }
        }
        finder
    }

    /// The different volumes that the pods of a set have, each with its number of pods.
    pub fn volumes_of(&self, set: &PodSet) -> Vec<(PodVolumes, u32)> {
        let mut all: Vec<(PodVolumes, u32)> = Vec::new();
        let mut add = |volumes, count| match all.iter_mut().find(|(known, _)| *known == volumes) {
            Some((_, total)) => *total += count,
            None => all.push((volumes, count)),
        };
        for (workload, count) in set.objects() {
            let Some(Mount::Template { first_ordinal, .. }) = workload.mounts.first() else {
                add(self.of_one_pod(workload, ""), count);
                continue;
            };
            // A StatefulSet stands for the ordinals whose pods are not listed.
            let owner = workload.subject.name.as_deref().unwrap_or_default();
            let names = (u64::from(*first_ordinal)..).map(|ordinal| format!("{owner}-{ordinal}"));
            let missing = names.filter(|name| !self.listed_pods.contains(&beside(workload, name)));
            for name in missing.take(count as usize) {
                add(self.of_one_pod(workload, &name), 1);
            }
        }
        all
    }

    /// All pods of a DaemonSet have the same volumes.
    pub fn volumes_of_daemon(&self, set: &PodSet) -> PodVolumes {
        self.of_one_pod(set.workload, "")
    }

    fn of_one_pod(&self, workload: &Workload, pod_name: &str) -> PodVolumes {
        let runs = workload.node_name.is_some() || workload.pod.spec.is_admitted;
        let mut volumes = PodVolumes::default();
        for mount in &workload.mounts {
            match mount {
                Mount::Claim(name) => {
                    let (key, unknown) = (beside(workload, name), Claim::default());
                    let is_ebs = self.storage.mount(&key, &unknown, runs, &mut volumes);
                    volumes.is_lasting |= is_ebs;
                    if is_ebs && self.claim_users.get(&key) > Some(&1) {
                        let why = "pods that share an EBS volume must run on one node";
                        let note = not_honoured(&format!("the shared claim {name}"), why);
                        volumes.unhonoured.push(note);
                    }
                }
                Mount::Template { name, claim, .. } => {
                    let key = beside(workload, &format!("{name}-{pod_name}"));
                    let is_ebs = self.storage.mount(&key, claim, false, &mut volumes);
                    volumes.is_lasting |= is_ebs;
                }
                Mount::Ephemeral(_, claim) => {
                    self.storage.mount("", claim, false, &mut volumes);
                }
                Mount::InlineEbs => {
                    volumes.ebs_attachments += 1;
                    volumes.has_unknown_zone = true;
                    volumes.is_lasting = true;
                }
            }
        }
        volumes.affinities.dedup();
        volumes
    }
}

/// The key of an object in the workload's namespace.
fn beside(workload: &Workload, name: &str) -> String {
    claim_key(workload.subject.namespace.as_deref(), name)
}
