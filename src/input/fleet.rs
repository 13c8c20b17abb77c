//! What `cost` asks of the inventory: the machines, and the pods that each need one of their own.

use std::collections::{BTreeSet, HashSet};

use super::accounts::{Accounts, FileAccount, summary};
use super::inventory::Inventory;
use super::kubernetes::{
    Host, LaunchType, Objects, PodCount, PodSet, Workload, count_pods, namespace_or_default,
    request_for,
};
use super::machine_reader::MachineInput;
use super::machines::notes::{MACHINES_CUT_OFF, SAME_DOCUMENT};
use super::machines::{Counted, Machines, NotCovered, Stage, Unpriced, count_once};
use super::notes::{self, on_all};
use crate::error::{Error, Result, bail, invalid};
use crate::model::note::Note;
use crate::model::words::count;
use crate::request::{Request, Rules};

const IRRELEVANT: [&str; 7] = [
    "EC2NodeClass",
    "Namespace",
    "NodeClass",
    "NodePool",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "StorageClass",
];

pub struct Fleet {
    pub machines: Vec<Machines>,
    pub pods: Vec<PodGroup>,
    pub not_covered: Vec<NotCovered>,
    /// The machines before the input's Terraform plans are applied, if it has any.
    pub prior_machines: Option<Vec<Machines>>,
    /// Keys of the input's tags and labels, if one was asked for.
    pub tag_keys: BTreeSet<String>,
    pub notes: Vec<Note>,
    /// A digest of each object whose cost is missing, sorted, to tell whether two inputs lack the
    /// same. `None` where what is missing cannot be seen, as in a list that is cut off.
    pub unread: Option<Vec<u64>>,
}

/// Like pods, each of which gets a machine of its own.
#[derive(Clone)]
pub struct PodGroup {
    /// For one pod.
    pub request: Request,
    pub count: u64,
    pub unpriced: Option<Unpriced>,
    /// Their value of the label that was asked for.
    pub tag: Option<String>,
}

impl Inventory {
    /// An input that is of no kind that lists machines or pods is an error, not a bill of zero.
    pub fn fleet(self, rules: Rules) -> Result<Fleet> {
        let files = &self.accounts.files;
        files.iter().try_for_each(FileAccount::check_not_blank)?;
        let seen = summary(files);
        let has_workloads = self.kubernetes.has_workloads();
        let has_listing = self.machines.has_listing;
        let fleet = self.fleet_or_nothing(rules)?;
        if !has_workloads && !has_listing {
            return Err(nothing_to_cost(&seen));
        }
        Ok(fleet)
    }

    /// As [`Self::fleet`], for an earlier state. Before a first deployment there is nothing.
    pub fn fleet_or_nothing(self, rules: Rules) -> Result<Fleet> {
        reject_foreign_files(&self.accounts)?;
        let input = self.machines;
        let (mut counted, prior_machines) = before_and_after(&input)?;
        counted.notes.extend(on_all(
            MACHINES_CUT_OFF,
            "a list ends at a NextToken, so machines are missing; save it again without \
             --max-items or --no-paginate",
            input.cut_off,
        ));
        let copied = "counted once, for being the same as another document";
        counted
            .notes
            .extend(on_all(SAME_DOCUMENT, copied, input.copies));
        let census = count_pods(&self.kubernetes);
        let mut irrelevant = Vec::from(IRRELEVANT);
        if rules == Rules::Kip {
            irrelevant.push("LimitRange");
        }
        let is_unseen = |it: &FileAccount| it.is_cut_off || it.failure.is_some();
        let is_all_seen = !self.accounts.files.iter().any(is_unseen)
            && !counted.notes.iter().any(Note::may_hide_cost);
        let (makers, digests): (Vec<_>, _) = self.kubernetes.machine_makers.iter().cloned().unzip();
        let mut unread = [census.unread, self.accounts.mistyped.clone(), digests].concat();
        unread.sort_unstable();
        counted.notes.extend(on_all(
            notes::HIDDEN_MACHINES,
            "the machines of these are not counted; give the nodes or groups in their place",
            makers,
        ));

        let mut fleet = Fleet {
            machines: counted.machines,
            pods: Vec::new(),
            not_covered: input.not_covered,
            prior_machines,
            tag_keys: input.tag_keys,
            notes: [counted.notes, census.notes].concat(),
            unread: is_all_seen.then_some(unread),
        };
        fleet.add_pods(&census.sets, &self.kubernetes, rules, self.tag.as_deref());
        let unreadable = self.accounts.files.iter().filter_map(unreadable_table);
        fleet.notes.extend(unreadable);
        let has_unused = FileAccount::has_other_documents;
        let passed_over = self.accounts.notes(&irrelevant, has_unused);
        fleet.notes.extend(passed_over);
        Ok(fleet)
    }
}

/// The machines that the input leaves and, if it has a Terraform plan, those that it starts from.
fn before_and_after(input: &MachineInput) -> Result<(Counted, Option<Vec<Machines>>)> {
    let after = count_once(&input.instances, &input.groups, Stage::Prior)?;
    if !input.has_plan {
        return Ok((after, None));
    }
    let before = count_once(&input.instances, &input.groups, Stage::Planned)?;
    // Machines that are listed as they run count on both sides, and would hide a change to them.
    let mut changed = before
        .planned_and_listed
        .symmetric_difference(&after.planned_and_listed);
    if let Some((name, ..)) = changed.next() {
        bail!(
            "the plan changes {name}, which another input lists as it runs today; cost the plan \
             by itself"
        );
    }
    Ok((after, Some(before.machines)))
}

impl Fleet {
    /// Pods on a node or cell that is on the bill are paid for by it.
    fn add_pods(&mut self, sets: &[PodSet], objects: &Objects, rules: Rules, tag: Option<&str>) {
        let real_nodes = objects.nodes.iter().filter(|node| !node.is_virtual);
        let nodes: HashSet<&String> = real_nodes.flat_map(|node| &node.name).collect();
        let cell_pods = objects.cells.iter().flat_map(|cell| &cell.pod);
        let cell_pods: HashSet<(&str, &str)> = cell_pods.map(|(a, b)| (&**a, &**b)).collect();
        let is_paid_for = |pod: &&&Workload| {
            let namespace = namespace_or_default(pod.subject.namespace.as_deref());
            let has_cell = |name| cell_pods.contains(&(namespace, name));
            let has_node = pod.node_name.as_ref().is_some_and(|it| nodes.contains(it));
            has_node || pod.subject.name.as_deref().is_some_and(has_cell)
        };

        let mut all_paid_for = 0;
        for set in sets {
            let paid_for = set.live_pods.iter().filter(is_paid_for).count() as u64;
            all_paid_for += paid_for;
            let count = u64::from(set.count.at_least()).saturating_sub(paid_for);
            if count == 0 {
                continue;
            }
            let mut request =
                request_for(&set.subject, &set.pod.spec, rules, &objects.limit_ranges);
            // Taints, spread and the like change where a pod runs, not what its machine costs.
            let notes = &mut request.notes;
            notes.retain(|note| !note.is(notes::FIELD_NOT_APPLIED));
            notes.extend(set.workload.repeated_keys.iter().cloned());
            let tag = tag.and_then(|key| self.label(set, key));
            self.pods.push(PodGroup {
                request,
                count,
                unpriced: why_unpriced(set),
                tag,
            });
        }

        let uncounted = sets
            .iter()
            .filter(|set| set.count == PodCount::PerNode { today: None });
        self.notes.extend(on_all(
            notes::DAEMON_SET_COUNT,
            "counted as one pod, though it runs one on each node",
            uncounted.map(|set| set.subject.to_string()),
        ));
        if all_paid_for > 0 {
            self.notes.push(notes::PODS_ON_LISTED_NODES.note(format!(
                "not counted, for running on nodes or cells that are on the bill: {}",
                count(all_paid_for, "pod")
            )));
        }
    }

    /// The pod's own label wins over its workload's, and the key as written over another case.
    fn label(&mut self, set: &PodSet, key: &str) -> Option<String> {
        let labels = || set.pod.labels.iter().chain(&set.workload.labels);
        self.tag_keys.extend(labels().map(|(key, _)| key.clone()));
        let exact = labels().find(|(own, _)| *own == key);
        let found = exact.or_else(|| labels().find(|(own, _)| own.eq_ignore_ascii_case(key)));
        found.map(|(_, value)| value.clone())
    }
}

fn why_unpriced(set: &PodSet) -> Option<Unpriced> {
    let pod = &set.pod.spec;
    if pod.scheduling.host == Host::Fargate {
        return Some(Unpriced::Fargate);
    }
    (pod.launch_type == Some(LaunchType::DedicatedHost)).then_some(Unpriced::DedicatedHost)
}

fn unreadable_table(account: &FileAccount) -> Option<Note> {
    let (name, failure) = (&account.file.name, account.failure.as_ref()?);
    let message = format!("{name} is not counted in full: {failure}");
    Some(notes::UNREADABLE_TABLE.note(message).about([name]))
}

/// A file that was named, and holds nothing of any known form, is a mistake.
fn reject_foreign_files(accounts: &Accounts) -> Result<()> {
    let is_foreign = |it: &&FileAccount| !it.file.is_from_folder && it.has_only_other_documents();
    match accounts.files.iter().find(is_foreign) {
        Some(foreign) => Err(nothing_to_cost(&summary([foreign])).at(&foreign.file.name)),
        None => Ok(()),
    }
}

fn nothing_to_cost(seen: &str) -> Error {
    invalid!(
        "nothing to cost: {seen}; give workloads, nodes, `aws ec2 describe-instances`, Auto \
         Scaling groups, an eksctl configuration, `terraform show -json`, or a CSV of \
         instance_type and count"
    )
}
