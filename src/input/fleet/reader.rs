//! Handing each part of each file to the reader that knows it.

use super::contents::{Fleet, FleetNote};
use super::groups::Groups;
use super::pods::{self, Hosts, PodFacts};
use crate::error::{At, Error, Result, invalid};
use crate::input::bystanders::Bystanders;
use crate::input::document::Field;
use crate::input::file::summary;
use crate::input::kubernetes::{self, Population};
use crate::input::machines::{self, Roster};
use crate::input::walk::{Document, Object, Reader, walk_records};
use crate::io::text::Text;
use crate::model::words::some_of;
use crate::request::{Machines, PassedOver, Rules};

/// Whether a file must hold something that is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    /// It was named, so anything else is a mistake.
    Certain,
    /// It was found in a folder.
    Possible,
}

pub struct FleetReader {
    roster: Roster,
    groups: Groups,
    population: Population<PodFacts>,
    hosts: Hosts,
    bystanders: Bystanders,
    foreign_files: Vec<String>,
    /// Whether any object was a workload, or bears on one.
    has_workloads: bool,
    file: FileFindings,
}

/// What the file that is being read has held so far.
#[derive(Default)]
struct FileFindings {
    has_known_part: bool,
    /// The outline of its first document of no known kind.
    foreign: Option<String>,
}

impl FleetReader {
    /// `tag` is the key of the one tag or label whose values are kept.
    pub fn new(rules: Rules, tag: Option<&str>) -> Self {
        let mut groups = Groups::default();
        groups.tags.wanted = tag.map(String::from);
        Self {
            roster: Roster::default(),
            groups,
            population: Population::new(rules),
            hosts: Hosts::default(),
            bystanders: Bystanders::default(),
            foreign_files: Vec::new(),
            has_workloads: false,
            file: FileFindings::default(),
        }
    }

    pub fn read(&mut self, name: &str, text: Text, interest: Interest) -> Result<()> {
        self.roster.start_file(name);
        if crate::input::table::is_table(name, &text) {
            self.roster.start_table();
            let mut rows = Ok(());
            let read = crate::input::table::read(text, &mut |row| {
                if rows.is_ok() {
                    rows = self.roster.row(row, &mut sink(&mut self.groups));
                }
            });
            let read = rows.and(read);
            return read.at(name);
        }
        walk_records(text, self).at(name)?;
        let file = std::mem::take(&mut self.file);
        match file.foreign {
            Some(outline) if interest == Interest::Certain && !file.has_known_part => {
                return Err(nothing_to_cost(&format!("it is {outline}")).at(name));
            }
            Some(_) => self.foreign_files.push(name.into()),
            None => {}
        }
        Ok(())
    }

    /// Input that is of no kind that lists machines or pods is an error, not a bill of zero.
    pub fn finish(self) -> Result<Fleet> {
        let has_workloads = self.has_workloads;
        let fleet = self.finish_even_if_empty()?;
        if has_workloads || fleet.tally.has_listing {
            return Ok(fleet);
        }
        let parts = fleet.notes.iter().flat_map(|note| match note {
            FleetNote::Bystanders(parts) => parts.as_slice(),
            FleetNote::Slip(part) => std::slice::from_ref(part),
            _ => &[],
        });
        Err(match some_of(parts.map(summary)) {
            kinds if kinds.is_empty() => nothing_to_cost("the input lists no machines or pods"),
            kinds => nothing_to_cost(&format!("the input has only {kinds}")),
        })
    }

    pub fn finish_even_if_empty(mut self) -> Result<Fleet> {
        let tally = self.roster.finish(&mut sink(&mut self.groups))?;
        let mut notes = Vec::new();
        let pods = pods::without_host(self.population.finish(), &self.hosts, &mut notes);
        let known_kinds = Vec::from_iter(kubernetes::running_kinds());
        let parts = self.bystanders.passed_over(&known_kinds);
        let (slips, bystanders): (Vec<_>, Vec<_>) = parts.partition(PassedOver::is_slip);
        notes.extend(slips.into_iter().map(FleetNote::Slip));
        if !bystanders.is_empty() {
            notes.push(FleetNote::Bystanders(bystanders));
        }
        if !self.foreign_files.is_empty() {
            notes.push(FleetNote::ForeignFiles(self.foreign_files));
        }
        Ok(Fleet {
            machines: self.groups.list,
            pods,
            tally,
            tag_keys: self.groups.tags.keys,
            notes,
        })
    }
}

impl Reader for FleetReader {
    fn object(&mut self, object: Object) -> Result<()> {
        self.file.has_known_part = true;
        let (node, kind) = (&object.node, object.kind());
        if self.roster.object(node, kind)? {
            self.hosts.add(&object);
            return Ok(());
        }
        // The pod's own label wins over its workload's.
        let tags = &mut self.groups.tags;
        let read_facts = |pod: &Field| {
            Ok(PodFacts {
                tag: tags.find(labels(node).chain(labels(pod))),
                is_on_fargate: kubernetes::runs_on_fargate(pod),
            })
        };
        match self.population.add(&object, read_facts)? {
            true => self.has_workloads = true,
            false => self.bystanders.add(object),
        }
        Ok(())
    }

    fn document(&mut self, Document { tree, .. }: Document) -> Result<()> {
        match self.roster.document(tree, &mut sink(&mut self.groups))? {
            Some(tree) => {
                let outline = || Field::of(&tree).outline();
                self.file.foreign.get_or_insert_with(outline);
            }
            None => self.file.has_known_part = true,
        }
        Ok(())
    }

    fn record(&mut self, record: &Field) -> Result<()> {
        self.file.has_known_part = true;
        self.roster.record(record, &mut sink(&mut self.groups))
    }

    fn cut_off(&mut self) -> Result<()> {
        self.roster.cut_off();
        Ok(())
    }
}

fn sink(groups: &mut Groups) -> impl FnMut(Machines) -> Result<()> {
    |machines| {
        groups.add(machines);
        Ok(())
    }
}

fn labels<'a>(object: &Field<'a>) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
    let labels = object.value["metadata"]["labels"].as_object();
    let labels = labels.into_iter().flatten();
    labels.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

fn nothing_to_cost(seen: &str) -> Error {
    invalid!(
        "nothing to cost: {seen}; give workloads, nodes, `aws ec2 describe-instances`, Auto \
         Scaling groups, an eksctl configuration, `terraform show -json`, or a CSV of \
         instance_type and count"
    )
}
