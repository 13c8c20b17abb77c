//! The one reader of machines and groups. It takes the parts of every file of a run.

use std::cell::RefCell;

use super::document::{Field, Tree};
use super::groups::{self, Findings, Survey, launcher};
use super::machines::{Instance, MachineList, Machines, Roster, notes};
use crate::error::{At, Result};
use crate::model::note::Note;
use crate::request::{self, Request};

/// Where a group stands in the input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    pub file: String,
    /// The number that the caller gave its document.
    pub document: usize,
}

#[derive(Default)]
pub struct MachineReader {
    roster: Roster,
    tags: Vec<String>,
    file: String,
    machines: Vec<request::Machines>,
    found: Vec<(Position, Findings)>,
    held: Vec<(Position, Tree)>,
}

pub struct MachineInput(RefCell<MachineReader>);

/// What `select -f` is asked by the groups and templates of an input.
#[derive(Default)]
pub struct GroupRequests {
    pub requests: Vec<(Position, Request)>,
    /// One for each group or configuration that asks for nothing.
    pub passed_over: Vec<(Position, Note)>,
}

impl MachineReader {
    /// Of the machines' tags and labels, only those with these keys are kept.
    pub fn new(tags: &[String]) -> Self {
        Self {
            tags: tags.to_vec(),
            ..Self::default()
        }
    }

    pub fn start_file(&mut self, name: &str) {
        self.file = name.into();
        self.roster.start_file(name);
    }

    fn position(&self, document: usize) -> Position {
        Position {
            file: self.file.clone(),
            document,
        }
    }

    /// A document that is no Kubernetes object, or is eksctl's `ClusterConfig`. `false` if it says
    /// nothing of machines.
    pub fn document(&mut self, node: &Field, number: usize) -> Result<bool> {
        let tree = || Tree {
            value: node.value.clone(),
            path: node.path.clone(),
            size: 0,
            repeats: Default::default(),
        };
        let position = self.position(number);
        if node.has("kind") || groups::eksctl::recognises(node) {
            let mut found = Findings::default();
            groups::eksctl::read(node, &mut found)?;
            self.found.push((position, found));
            return self.roster.object(&node.clone(), "ClusterConfig");
        }
        let has_groups = !launcher::find_all(node)?.is_empty();
        if has_groups {
            self.held.push((position, tree()));
        }
        let rest = self
            .roster
            .document(tree(), &mut keep(&mut self.machines))?;
        Ok(has_groups || rest.is_none())
    }

    /// One streamed instance of `aws ec2 describe-instances`.
    pub fn record(&mut self, record: &Field) -> Result<()> {
        self.roster.record(record, &mut keep(&mut self.machines))
    }

    /// A Kubernetes node, or a KIP cell.
    pub fn node(&mut self, node: Instance) {
        self.roster.node(node);
    }

    pub fn row(&mut self, row: Instance) {
        let _ = self.roster.row(row, &mut keep(&mut self.machines));
    }

    pub fn table(&mut self, text: crate::io::text::Text) -> Result<()> {
        self.roster.start_table();
        super::table::read(text, &mut |row| self.row(row))
    }

    pub fn finish(self) -> MachineInput {
        MachineInput(RefCell::new(self))
    }
}

fn keep(machines: &mut Vec<request::Machines>) -> impl FnMut(request::Machines) -> Result<()> {
    |more| {
        machines.push(more);
        Ok(())
    }
}

impl MachineInput {
    pub fn requests(&self) -> Result<GroupRequests> {
        let reader = self.0.borrow();
        let mut all = GroupRequests::default();
        let mut add = |position: &Position, found: &Findings| {
            all.requests.extend(
                found
                    .requests
                    .iter()
                    .map(|it| (position.clone(), it.clone())),
            );
            let note = |note| {
                let text =
                    crate::model::voice::Voice(crate::error::Spelling::BARE).document_note(note);
                (position.clone(), notes::NOT_RUNNING.note(text))
            };
            all.passed_over.extend(found.notes.iter().map(note));
        };
        reader
            .found
            .iter()
            .for_each(|(position, found)| add(position, found));
        let mut survey = Survey::default();
        for (position, tree) in &reader.held {
            survey.add(&Field::of(tree)).at(&position.file)?;
        }
        for (index, (position, _)) in reader.held.iter().enumerate() {
            add(
                position,
                &survey.read(index).at(&position.file)?.unwrap_or_default(),
            );
        }
        Ok(all)
    }

    pub fn into_machines(self) -> Result<MachineList> {
        let mut reader = self.0.into_inner();
        let tally = reader.roster.finish(&mut keep(&mut reader.machines))?;
        let mut list = MachineList {
            notes: notes::of_tally(&tally),
            has_listing: tally.has_listing,
            has_plan: tally.has_plan,
            ..MachineList::default()
        };
        for mut machines in reader.machines.into_iter().map(Machines::from) {
            let all = std::mem::take(&mut machines.tags);
            for key in &reader.tags {
                list.tag_keys.extend(all.keys().cloned());
                let alike = all.iter().find(|(own, _)| own.eq_ignore_ascii_case(key));
                let value = all.get(key).or(alike.map(|(_, value)| value));
                machines
                    .tags
                    .extend(value.map(|value| (key.clone(), value.clone())));
            }
            list.machines.push(machines);
        }
        Ok(list)
    }
}
