//! The notes about machines and groups.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::{count, first_of, some_of};
use crate::request::{MachineCaveat, Tally};

codes! {
    SYSTEM_ASSUMED = Code::assumption("system-assumed", "The input does not show a machine's system, so Linux is priced");
    CAPACITY_ASSUMED = Code::assumption("capacity-assumed", "The input does not show whether a machine is spot, so on-demand is priced");
    DEFAULT_GROUP_TYPE = Code::assumption("default-group-type", "A group names no type, so its tool's default applies");
    DEFAULT_GROUP_SIZE = Code::assumption("default-group-size", "A group states no desired capacity, so its minimum or its tool's default is counted");
    TEMPLATE_UNSEEN = Code::shortfall("template-unseen", "A group's launch template is in no input").hiding_no_cost();
    MARKETPLACE_FEE = Code::info("marketplace-fee", "An image may draw a Marketplace fee, which is not counted");
    AUTO_MODE_FEE = Code::info("auto-mode-fee", "EKS Auto Mode's fee is not counted");
    NOT_RUNNING = Code::info("not-running", "Stopped and terminated instances are not counted");
    COUNTED_ONCE = Code::info("counted-once", "Machines that the input lists more than once are counted once");
    GROUP_ITEMISED = Code::info("group-itemised", "A group's machines are also listed one by one, and are counted once");
    MACHINES_CUT_OFF = Code::shortfall("machines-cut-off", "A list of instances or groups lacks its last page");
    UNREAD_COLUMN = Code::shortfall("column-read-as-tag", "A column that is read as a tag seems to bear on the price");
    OTHER_MEMBERS = Code::info("other-members", "A group's instances may be of other types");
    OLDER_TEMPLATE = Code::shortfall("older-template", "A group pins an older version of its template");
    WARM_POOL = Code::info("warm-pool", "A warm pool is not counted");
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

pub fn auto_mode_fee() -> Note {
    AUTO_MODE_FEE.note("EKS Auto Mode adds a fee, which is not counted")
}

impl From<MachineCaveat> for Note {
    fn from(caveat: MachineCaveat) -> Self {
        match caveat {
            MachineCaveat::SystemUnknown => system_assumed(),
            MachineCaveat::CapacityUnknown => capacity_assumed(),
            MachineCaveat::AutoModeFee => auto_mode_fee(),
            MachineCaveat::DefaultType => DEFAULT_GROUP_TYPE.note("no type is named, so the tool's default is priced"),
            MachineCaveat::DefaultCount => DEFAULT_GROUP_SIZE.note("no desired capacity is stated, so the minimum or the tool's default is counted"),
            MachineCaveat::TemplateUnseen => TEMPLATE_UNSEEN.note("the launch template is in no input, and may ask for spot or dedicated tenancy"),
            MachineCaveat::UnreadColumn => UNREAD_COLUMN.note("a column that is read as a tag seems to bear on the price; if so, head it capacity_type, os, tenancy or state"),
            MachineCaveat::OtherMembers => OTHER_MEMBERS.note("the group's instances may be of other types"),
            MachineCaveat::OlderTemplate => OLDER_TEMPLATE.note("the group pins an older version of its launch template, and is priced by the latest"),
            MachineCaveat::MarketplaceFee => MARKETPLACE_FEE.note("the image may draw a Marketplace fee, which is not counted"),
            MachineCaveat::WarmPool => WARM_POOL.note("the group's warm pool is not counted"),
        }
    }
}

pub fn of_tally(tally: &Tally) -> Vec<Note> {
    let mut notes = Vec::new();
    if !tally.cut_off.is_empty() {
        let message = format!(
            "{}: the list ends at a NextToken or continue token, so machines are missing; save \
             it again without --max-items, --no-paginate or --raw",
            some_of(&tally.cut_off)
        );
        notes.push(MACHINES_CUT_OFF.note(message).about(&tally.cut_off));
    }
    if tally.stopped + tally.terminated > 0 {
        let states = [(tally.stopped, "stopped"), (tally.terminated, "terminated")];
        let states = states.iter().filter(|(number, _)| *number > 0);
        let states = Vec::from_iter(states.map(|(number, state)| format!("{number} {state}")));
        let plural = if tally.stopped + tally.terminated == 1 {
            ""
        } else {
            "s"
        };
        notes.push(NOT_RUNNING.note(format!(
            "not counted: {} instance{plural}",
            states.join(" and ")
        )));
    }
    if tally.repeated > 0 {
        let machines = count(tally.repeated, "machine");
        notes.push(COUNTED_ONCE.note(format!(
            "listed more than once, and counted once: {machines}"
        )));
    }
    if !tally.itemised_groups.is_empty() {
        let message = format!(
            "listed both as a group and one by one, and counted once: the machines of {}",
            some_of(&tally.itemised_groups)
        );
        notes.push(GROUP_ITEMISED.note(message).about(&tally.itemised_groups));
    }
    notes
}
