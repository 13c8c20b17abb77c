//! What `select -f` asks of the inventory: a request for each workload, pool and group.

use std::collections::HashSet;

use super::accounts::{FileAccount, summary};
use super::inventory::Inventory;
use super::kubernetes::request_for;
use super::machines::Stage;
use crate::error::{Result, invalid};
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::request::{Request, Rules};

const IRRELEVANT: [&str; 10] = [
    "Cell",
    "EC2NodeClass",
    "HorizontalPodAutoscaler",
    "Namespace",
    "Node",
    "NodeClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "ScaledObject",
    "StorageClass",
];

pub struct Requests {
    /// In the order of the input.
    pub requests: Vec<Request>,
    /// On the input as a whole.
    pub notes: Vec<Note>,
}

impl Inventory {
    /// Fails if the input, or a part of it, asks for nothing.
    pub fn requests(&self, rules: Rules) -> Result<Requests> {
        let objects = &self.kubernetes;
        let mut requests = Vec::new();
        let mut used_files = HashSet::<&str>::new();
        for workload in &objects.workloads {
            let mut request = request_for(
                &workload.subject,
                &workload.pod.spec,
                rules,
                &objects.limit_ranges,
            );
            request.notes.extend(workload.repeated_keys.iter().cloned());
            requests.push((workload.source.position, request));
            used_files.insert(&workload.source.file);
        }
        for (source, pool) in &objects.pools {
            requests.push((source.position, pool.request.clone()));
            used_files.insert(&source.file);
        }
        let mut passed_over = Vec::new();
        for group in &self.machines.groups {
            if group.description.stage == Stage::Prior {
                continue;
            }
            let (source, own) = (&group.source, group.requests());
            if own.is_empty() {
                passed_over.extend(group.why_no_request().map(|note| (source, note)));
                continue;
            }
            requests.extend(own.into_iter().map(|request| (source.position, request)));
            used_files.insert(&source.file);
        }
        requests.sort_by_key(|(position, _)| *position);

        let mut irrelevant = Vec::from(IRRELEVANT);
        irrelevant.extend(
            objects
                .custom_resources
                .iter()
                .map(|it| it.subject.kind.as_str()),
        );
        if rules == Rules::Kip {
            irrelevant.push("LimitRange");
        }
        let has_request = |account: &FileAccount| used_files.contains(account.file.name.as_str());
        for (part, name) in self.part_names.iter().enumerate() {
            let files =
                Vec::from_iter(self.accounts.files.iter().filter(|it| it.file.part == part));
            // A launch template or a LimitRange may serve the requests of another part.
            let is_of_use = |it: &&FileAccount| {
                has_request(it)
                    || !requests.is_empty() && (it.has_machines() || it.has("LimitRange"))
            };
            if files.iter().any(is_of_use) {
                continue;
            }
            let is_in_part = |name: &str| files.iter().any(|it| it.file.name == name);
            let reasons = passed_over
                .iter()
                .filter(|(source, _)| is_in_part(&source.file));
            let mut seen = some_of(reasons.map(|(_, note)| &note.message));
            if seen.is_empty() {
                seen = summary(files);
            }
            return Err(invalid!(
                "{name}: nothing to select for: {seen}; give a pod or workload, a Karpenter \
                 NodePool, or a group, fleet or template with its types or InstanceRequirements"
            ));
        }
        let mut piped = self.accounts.files.iter().filter(|it| it.file.is_stdin);
        piped.try_for_each(FileAccount::check_not_blank)?;

        let is_explained = |it: &FileAccount| {
            passed_over
                .iter()
                .any(|(source, _)| *source.file == it.file.name)
        };
        let mut notes = self.accounts.notes(&irrelevant, |it| {
            it.has_other_documents() || it.has_machines() && !has_request(it) && !is_explained(it)
        });
        notes.extend(passed_over.into_iter().map(|(_, note)| note));
        Ok(Requests {
            requests: requests.into_iter().map(|(_, request)| request).collect(),
            notes,
        })
    }
}
