//! The rows of a table of machines.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::count;
use super::header::{self, Heading};
use crate::error::{At, Result, bail};
use crate::input::document::Field;
use crate::input::machines::description::{Description, Sink, capacity_of};
use crate::input::machines::ledger::{Ledger, Single, State};
use crate::io::delimited::{HeaderRow, LineCounter, RowReader};
use crate::io::text::Text;
use crate::model::words::{fold, quoted, unknown};
use crate::model::{Capacity, Os, Region, TypeName};
use crate::request::MachineCaveat;

/// Distributions that pay Linux's price. Folded, and without their versions.
const PLAIN_LINUX: [&str; 6] = [
    "amazonlinux",
    "al",
    "ubuntu",
    "debian",
    "bottlerocket",
    "unix",
];

struct Table {
    header: HeaderRow,
    columns: BTreeMap<Heading, usize>,
    /// The sum of the counts so far.
    total: u64,
}

pub fn read(mut text: Text, ledger: &mut Ledger, sink: Sink) -> Result<()> {
    text.expect_text()?;
    let Some(header) = header::find(&text.head) else {
        bail!("it has no header with instance_type and count");
    };
    text.skip(header.offset)?;
    let lines = LineCounter::starting_at(header.line, &mut text.reader);
    let mut reader = RowReader::new(lines, header.delimiter);
    let mut table = Table {
        columns: header::columns(&header).at(format_args!("line {}", header.line))?,
        header,
        total: 0,
    };
    let mut cells = StringRecord::new();
    while reader.read(&mut cells)? {
        text.meter.next_record();
        cells.trim();
        let read = table.row(&cells, ledger, sink);
        read.at(format_args!("line {}", reader.source().current))?;
    }
    Ok(())
}

fn is_total_label(cell: &str) -> bool {
    let labels = ["total", "totals", "subtotal", "sum"];
    let mut words = cell.split_whitespace();
    words.any(|word| labels.contains(&fold(word).as_str()))
}

fn only_cell(cells: &StringRecord) -> Option<&str> {
    let mut filled = cells.iter().filter(|cell| !cell.is_empty());
    filled.next().filter(|_| filled.next().is_none())
}

impl Table {
    fn cell<'c>(&self, cells: &'c StringRecord, field: Heading) -> Option<&'c str> {
        let text = cells.get(*self.columns.get(&field)?)?;
        // The console writes a dash where a field is not set.
        let is_blank = matches!(fold(text).as_str(), "" | "na" | "null" | "none");
        (!is_blank).then_some(text)
    }

    fn row(&mut self, cells: &StringRecord, ledger: &mut Ledger, sink: Sink) -> Result<()> {
        if self.lists_no_machines(cells)? {
            return Ok(());
        }
        self.check_width(cells)?;
        let Some(type_name) = self.cell(cells, Heading::InstanceType) else {
            bail!("it has a count but no instance type; fill it in, or delete the row");
        };
        let instance_type = Some(TypeName::parse(type_name)?);
        let description = self.description(cells)?;
        let count = match self.columns.contains_key(&Heading::Count) {
            true => self.count(cells)?,
            false => Some(1),
        };
        self.total = self.total.saturating_add(count.unwrap_or(0));
        let state = self
            .cell(cells, Heading::State)
            .map(State::parse)
            .transpose()?;
        match (count, state.unwrap_or_default()) {
            (Some(0), _) => {}
            (Some(1), state) => {
                let id = self.cell(cells, Heading::InstanceId).map(String::from);
                let single = Single {
                    id,
                    state,
                    instance_type,
                    description,
                };
                ledger.single(single, sink)?;
            }
            (_, State::Running) => sink(description.machines(instance_type, count))?,
            (_, State::Stopped) => ledger.tally.stopped += count.unwrap_or(0),
            (_, State::Terminated) => ledger.tally.terminated += count.unwrap_or(0),
        }
        Ok(())
    }

    fn count(&self, cells: &StringRecord) -> Result<Option<u64>> {
        let parse = |text| count::parse(text, self.header.delimiter);
        self.cell(cells, Heading::Count).map(parse).transpose()
    }

    fn lists_no_machines(&self, cells: &StringRecord) -> Result<bool> {
        let type_cell = self.cell(cells, Heading::InstanceType);
        let is_comment = cells.get(0).is_some_and(|first| first.starts_with('#'));
        if type_cell.is_some_and(|text| TypeName::parse(text).is_ok()) {
            if is_comment {
                bail!("it starts with # and yet names a type; delete the row, or the #");
            }
            return Ok(false);
        }
        let heading = &self.header.cells[self.columns[&Heading::InstanceType]];
        let is_header = type_cell.is_some_and(|text| fold(text) == fold(heading));
        Ok(is_comment || is_header || self.is_total(cells) || self.is_remark(cells))
    }

    /// With its label first or in place of the type, or else the bare sum of the rows above.
    fn is_total(&self, cells: &StringRecord) -> bool {
        let is_sum = self.count(cells).is_ok_and(|it| it == Some(self.total));
        let first = cells.iter().find(|cell| !cell.is_empty());
        let label = self.cell(cells, Heading::InstanceType).or(first);
        label.is_some_and(is_total_label) || is_sum && only_cell(cells).is_some()
    }

    /// An empty row, a section's heading or a footnote.
    fn is_remark(&self, cells: &StringRecord) -> bool {
        let needed = [Heading::InstanceType, Heading::Count, Heading::InstanceId];
        let is_prose = |text: &str| text.split_whitespace().count() > 2;
        needed
            .iter()
            .all(|field| self.cell(cells, *field).is_none())
            || only_cell(cells).is_some_and(is_prose)
    }

    fn check_width(&self, cells: &StringRecord) -> Result<()> {
        let headings = &self.header.cells;
        let named = headings.iter().enumerate().filter(|(_, it)| !it.is_empty());
        let width = named.last().map_or(0, |(index, _)| index + 1);
        let after_count = self
            .columns
            .get(&Heading::Count)
            .and_then(|at| cells.get(at + 1));
        let is_digits = |cell: &str| cell.len() == 3 && cell.bytes().all(|b| b.is_ascii_digit());
        let is_split = cells.len() > headings.len() && after_count.is_some_and(is_digits);
        if is_split || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            bail!(
                "it has more fields than the header; a value with a separator in it, such as \
                 1,200, needs quotes"
            );
        }
        Ok(())
    }

    /// Whether a tag's value would change the price under a heading that the table lacks.
    fn belongs_elsewhere(&self, column: usize, value: &str) -> bool {
        let headings: &[Heading] = match fold(value).as_str() {
            _ if self.columns.get(&Heading::Name) == Some(&column) => return false,
            "spot" => &[Heading::CapacityType, Heading::Spot],
            "stopped" | "terminated" => &[Heading::State],
            "dedicated" => &[Heading::Tenancy],
            _ if system(value).is_ok_and(|os| os != Os::Linux) => &[Heading::System],
            _ => return false,
        };
        !headings.iter().any(|it| self.columns.contains_key(it))
    }

    fn description(&self, cells: &StringRecord) -> Result<Description> {
        let cell = |field| self.cell(cells, field);
        let mut description = Description::new("Row", cell(Heading::Name).map(String::from));
        description.subject.namespace = cell(Heading::Namespace).map(String::from);
        let is_tag = |index: usize| {
            let is_name = self.columns.get(&Heading::Name) == Some(&index);
            is_name || !self.columns.values().any(|column| *column == index)
        };
        for (index, (heading, value)) in self.header.cells.iter().zip(cells).enumerate() {
            if is_tag(index) && !heading.is_empty() && !value.is_empty() {
                description.tags.insert(heading.into(), value.into());
                if self.belongs_elsewhere(index, value) {
                    description.note(MachineCaveat::UnreadColumn);
                }
            }
        }
        set_place(&mut description, cell(Heading::Region), cell(Heading::Zone))?;
        if let Some(word) = cell(Heading::Tenancy) {
            description.set_tenancy(word)?;
        }
        description.os = cell(Heading::System).map(system).transpose()?;
        if let Some(word) = cell(Heading::Spot) {
            description.capacity = Some(capacity_of_flag(word)?);
        }
        match cell(Heading::CapacityType) {
            Some(word) if capacity_of(word).is_none() && fold(word) != "capacityblock" => {
                return Err(unknown(
                    "capacity type",
                    word,
                    ["on-demand", "spot", "capacity-block"],
                ));
            }
            Some(word) => description.set_lifecycle(word),
            None => {}
        }
        Ok(description)
    }
}

fn set_place(
    description: &mut Description,
    region: Option<&str>,
    zone: Option<&str>,
) -> Result<()> {
    if let Some(text) = region {
        let named = Region::named(text);
        description.set_region(named.as_ref().map_or(text, Region::as_str))?;
    }
    let stated = description.region.clone();
    let Some(zone) = zone else {
        return Ok(());
    };
    description.set_zone(zone)?;
    match stated {
        Some(stated) if description.region.as_ref() != Some(&stated) => {
            bail!(
                "the zone {} is not in {stated}; correct one of them",
                quoted(zone)
            )
        }
        _ => Ok(()),
    }
}

fn system(text: &str) -> Result<Os> {
    let folded = fold(text);
    match folded.trim_end_matches(|c: char| c.is_ascii_digit()) {
        name if PLAIN_LINUX.contains(&name) => Ok(Os::Linux),
        "windowsserver" => Ok(Os::Windows),
        "redhat" | "rhel" => Ok(Os::Rhel),
        "sles" => Ok(Os::Suse),
        _ => Os::parse(text),
    }
}

fn capacity_of_flag(word: &str) -> Result<Capacity> {
    let is_spot = match fold(word).as_str() {
        "1" | "y" | "x" => true,
        "0" | "n" => false,
        _ => Field::absent().with_value(&word.into()).flag()?,
    };
    Ok(if is_spot {
        Capacity::Spot
    } else {
        Capacity::OnDemand
    })
}
