//! The notes about machines and groups.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::{count, first_of};

codes! {
    // What a machine's price assumes or leaves out.
    SYSTEM_ASSUMED = Code::assumption("system-assumed", "The input does not show a machine's system, so Linux is priced");
    CAPACITY_ASSUMED = Code::assumption("capacity-assumed", "The input does not show whether a machine is spot, so on-demand is priced");
    MARKETPLACE_FEE = Code::info("marketplace-fee", "An image may draw a Marketplace fee, which is not counted");

    // Groups.
    DEFAULT_GROUP_TYPE = Code::assumption("default-group-type", "A group names no type, so its tool's default applies");
    DEFAULT_GROUP_SIZE = Code::assumption("default-group-size", "A group states no desired capacity, so its minimum or its tool's default is counted");
    TEMPLATE_UNSEEN = Code::assumption("template-unseen", "No input shows a group's launch template, so shared tenancy is priced, and spot only where the group asks for it");
    PARAMETER_DEFAULTS = Code::assumption("parameter-defaults", "A CloudFormation resource is read at the defaults of its parameters");
    SPOT_MEMBERS = Code::assumption("spot-members", "A mixed group does not show which of its instances are spot, so those of its first types count as on-demand");
    SCHEDULED = Code::info("scheduled-group", "A group's scheduled actions set its size");
    WARM_POOL = Code::info("warm-pool", "A group's running warm pool is counted");
    TYPES_FROM_TEMPLATE = Code::info("types-from-template", "A group takes its types from a launch template or configuration");
    ONE_OF_OVERRIDES = Code::info("one-of-overrides", "The answer is for one of a group's several sets of requirements");
    UNKNOWN_ZONES = Code::assumption("group-zones-unknown", "The input does not show a group's zones");
    NO_TYPES = Code::info("group-without-types", "The input does not show a group's types, so it gets no answer");

    // The list of machines as a whole.
    NOT_RUNNING = Code::info("not-running", "Stopped and terminated instances cost nothing as machines");
    COUNTED_ONCE = Code::info("counted-once", "Machines that the input lists more than once are counted once");
    GROUP_ITEMISED = Code::info("group-itemised", "A group's machines are also listed one by one, and are counted once");
    RECORDS_CONFLICT = Code::shortfall("records-conflict", "Two records of an instance, group or volume disagree, and the costlier counts").hiding_no_cost();
    OTHER_TYPES = Code::shortfall("group-declared-differently", "A group is declared with other types than its listed machines have");
    SAME_DOCUMENT = Code::assumption("same-document", "A plan, template or configuration is a copy of another, and counts once");
    MACHINES_CUT_OFF = Code::shortfall("machines-cut-off", "A list of instances, groups or volumes lacks its last page");
}

/// Gathers the notes of machines, so that each is said once, with the machines that it is about.
#[derive(Default)]
pub struct MachineNotes(BTreeMap<Note, (u64, BTreeSet<String>)>);

impl MachineNotes {
    pub fn add(&mut self, note: Note, machines: u64, name: String) {
        let (total, names) = self.0.entry(note).or_default();
        *total = total.saturating_add(machines);
        names.insert(name);
    }

    /// Each begins such as `12 machines (db, web): `.
    pub fn into_notes(self) -> impl Iterator<Item = Note> {
        self.0.into_iter().map(|(mut note, (machines, names))| {
            let machines = count(machines, "machine");
            note.message = format!("{machines} ({}): {note}", first_of(3, &names));
            note.about(names)
        })
    }
}

pub fn system_assumed() -> Note {
    SYSTEM_ASSUMED.note(format!(
        "the input does not show the system, so linux is assumed; {} sets it",
        flag("os")
    ))
}

pub fn capacity_assumed() -> Note {
    CAPACITY_ASSUMED.note("the input does not show the capacity type, so on-demand is assumed")
}

pub fn default_type(name: &str) -> Note {
    DEFAULT_GROUP_TYPE.note(format!(
        "the group names no type, so its default applies: {name}"
    ))
}

pub fn default_size() -> Note {
    DEFAULT_GROUP_SIZE
        .note("no desired capacity is stated, so the minimum or the tool's default is counted")
}

pub fn template_unseen() -> Note {
    TEMPLATE_UNSEEN.note(
        "no input shows the launch template, so it is taken to ask for neither spot nor \
         dedicated tenancy",
    )
}

/// `what` is such as `its subnets`.
pub fn unknown_zones(what: &str) -> Note {
    let setting = flag("zones");
    UNKNOWN_ZONES.note(format!(
        "the zones of {what} are not in the file; give them with {setting}"
    ))
}
