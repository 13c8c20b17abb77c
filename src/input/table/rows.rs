//! The rows of a table of machines.

use std::collections::{HashMap, HashSet};

use csv::StringRecord;

use super::header::{self, Heading, Layout};
use super::number;
use crate::error::{At, Error, Result, bail, invalid};
use crate::input::document::Field;
use crate::input::machines::{Description, Instance, State, Tool, capacity_of};
use crate::io::delimited::read_rows;
use crate::io::text::Text;
use crate::model::clue::{Clue, swallowed_type, type_in};
use crate::model::words::{fold, quoted, unknown};
use crate::model::{Capacity, Os, Region, TypeName};

const SEPARATORS: [char; 4] = [',', ';', '|', '\t'];

pub fn read(text: Text, each: &mut dyn FnMut(Instance)) -> Result<()> {
    text.expect_text()?;
    let Some(header) = header::find(&text.head) else {
        bail!("line 1: it has no header with instance_type and count");
    };
    let has = |heading: Heading| heading.find(&header.cells).is_some();
    for (line, title) in (1..).zip(text.head[..header.offset].lines()) {
        check_remark(title, has).at(format_args!("line {line}"))?;
    }
    let mut table: Option<Table> = None;
    // The header is read again as a row, because a heading may run over several lines.
    read_rows(text, &header, |_, cells| {
        let Some(table) = &mut table else {
            table = Some(Table::new(Layout::of(cells)?, header.delimiter));
            return Ok(());
        };
        if let Some(instance) = table.row(cells)? {
            each(instance);
        }
        Ok(())
    })
}

struct Table {
    layout: Layout,
    /// Without the empty headings that a spreadsheet leaves at the end.
    width: usize,
    delimiter: u8,
    /// The sum of the counts so far.
    sum: u64,
    sums_by_type: HashMap<TypeName, u64>,
    /// That sum at the top, and at each total or section heading. A subtotal starts at one of them.
    section_starts: HashSet<u64>,
}

impl Table {
    fn new(layout: Layout, delimiter: u8) -> Self {
        let headings = layout.headings.iter().enumerate();
        let named = headings.filter(|(_, heading)| !heading.is_empty());
        Self {
            width: named.last().map_or(0, |(index, _)| index + 1),
            layout,
            delimiter,
            sum: 0,
            sums_by_type: HashMap::new(),
            section_starts: HashSet::from([0]),
        }
    }

    fn cell<'c>(&self, cells: &'c StringRecord, heading: Heading) -> Option<&'c str> {
        let text = cells.get(*self.layout.columns.get(&heading)?)?;
        is_filled(text).then_some(text)
    }

    /// Rows with the same id count once, so a placeholder such as `TBD` must not pass for one.
    fn id<'c>(&self, cells: &'c StringRecord) -> Option<&'c str> {
        let text = self.cell(cells, Heading::InstanceId);
        text.filter(|text| text.starts_with("i-"))
    }

    fn count(&self, cells: &StringRecord) -> Result<Option<u64>> {
        let text = self.cell(cells, Heading::Count);
        let count = text.map(|text| number::count(text, self.delimiter));
        count.transpose()
    }

    /// Returns `None` for a row that lists no machines.
    fn row(&mut self, cells: &StringRecord) -> Result<Option<Instance>> {
        let swallowed = |cell| swallowed_type(cell, self.delimiter);
        if let Some(name) = cells.iter().find_map(swallowed) {
            bail!("a stray quote joins it with the next lines, and hides {name}; remove the quote");
        }
        let type_cell = self.cell(cells, Heading::InstanceType);
        let Some(Ok(instance_type)) = type_cell.map(TypeName::parse) else {
            self.check_lists_no_machines(cells)?;
            self.section_starts.insert(self.sum);
            return Ok(None);
        };
        if is_comment(cells) {
            bail!("it starts with # and yet names a type; delete the row, or the #");
        }
        self.check_width(cells)?;
        let count = self.machine_count(cells)?;
        let of_type = self.sums_by_type.entry(instance_type.clone()).or_default();
        if count == Some(*of_type) && *of_type > 0 && cells.iter().any(is_total_label) {
            bail!("it may be machines, or the total of {instance_type}; rename or delete the row");
        }
        *of_type += count.unwrap_or(0);
        self.sum += count.unwrap_or(0);
        let state = self.cell(cells, Heading::State).map(State::parse);
        Ok(Some(Instance {
            id: self.id(cells).map(String::from),
            state: state.transpose()?.unwrap_or_default(),
            instance_type: Some(instance_type),
            count,
            description: self.description(cells)?,
        }))
    }

    fn machine_count(&self, cells: &StringRecord) -> Result<Option<u64>> {
        let Some(&column) = self.layout.columns.get(&Heading::Count) else {
            return Ok(Some(1));
        };
        let count = self.count(cells)?;
        if let (Some(id), Some(count @ 2..)) = (self.id(cells), count) {
            bail!("{id} is one machine, and its count is {count}; delete the ids or the counts");
        }
        for &other in &self.layout.other_counts {
            let text = cells.get(other).unwrap_or_default();
            if number::count(text, self.delimiter).is_ok_and(|other| Some(other) != count) {
                let [one, other] = [column, other].map(|it| quoted(&self.layout.headings[it]));
                bail!("{one} and {other} give two counts; start one of their headings with tag:");
            }
        }
        Ok(count)
    }

    /// A row without a type must be empty, the header again, a comment, a total or a remark.
    fn check_lists_no_machines(&self, cells: &StringRecord) -> Result<()> {
        let folded = |row: &StringRecord| Vec::from_iter(row.iter().take(self.width).map(fold));
        let filled = Vec::from_iter(cells.iter().filter(|cell| is_filled(cell)));
        if filled.is_empty() || folded(cells) == folded(&self.layout.headings) {
            return self.check_width(cells);
        }
        if header::is_header(cells) {
            bail!("it is a second header, and differs from the first; give each table a file");
        }
        if is_comment(cells) {
            return Ok(());
        }
        let type_cell = self.cell(cells, Heading::InstanceType);
        let is_total = is_total_label(type_cell.unwrap_or(filled[0]));
        let is_alone = filled.len() == 1;
        let is_prose = |text: &str| text.split_whitespace().count() > 2;
        let is_remark = is_alone && self.id(cells).is_none() && type_cell.is_none_or(is_prose);
        let has = |heading| self.layout.has(heading);
        match (self.count(cells), type_cell) {
            (Ok(Some(count)), _) if is_total => self.check_total(count),
            (Ok(Some(count)), _) if is_alone && count == self.sum => Ok(()),
            _ if is_alone && has_count(filled[0]) => Err(not_a_row(filled[0])),
            (Err(_), None) if is_alone && is_prose(filled[0]) => check_remark(filled[0], has),
            (Ok(None), _) if is_total || is_remark => check_remark(&filled.join(" "), has),
            (_, Some(text)) => TypeName::parse(text).map(drop),
            (_, None) => bail!("it has no instance type; fill it in, or delete the row"),
        }
    }

    /// A total that does not add up shows a row that was misread, or is itself a row.
    fn check_total(&self, count: u64) -> Result<()> {
        let start = self.sum.checked_sub(count);
        if !start.is_some_and(|start| self.section_starts.contains(&start)) {
            bail!(
                "the total {count} is not the sum of the rows above it, which is {}; \
                 correct or delete it",
                self.sum
            );
        }
        Ok(())
    }

    fn check_width(&self, cells: &StringRecord) -> Result<()> {
        let count_column = self.layout.columns.get(&Heading::Count);
        let after_count = count_column.and_then(|column| cells.get(column + 1));
        let is_group = |cell: &str| cell.len() == 3 && cell.bytes().all(|b| b.is_ascii_digit());
        let is_split =
            cells.len() > self.layout.headings.len() && after_count.is_some_and(is_group);
        if is_split || cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            bail!(
                "it has more fields than the header; a value with a separator in it, such as \
                 1,200, needs quotes"
            );
        }
        Ok(())
    }

    /// Refuses a value such as `spot` in an unknown column, unless the row settles that matter.
    fn check_unknown_columns(&self, cells: &StringRecord, os: Option<Os>) -> Result<()> {
        let has = |heading| self.cell(cells, heading).is_some();
        for &column in &self.layout.unknown {
            let value = cells.get(column).unwrap_or_default();
            let is_settled = |clue: &Clue| match clue {
                Clue::SqlServer => os.is_some_and(Os::has_sql_server),
                clue => is_stated(clue, has),
            };
            let mut clues = value.split(SEPARATORS).filter_map(Clue::of);
            if let Some(clue) = clues.find(|clue| !is_settled(clue)) {
                bail!(
                    "{} under {} may bear on the price, and is not read; state that in a column \
                     headed {}, or start this heading with tag:",
                    quoted(value),
                    quoted(&self.layout.headings[column]),
                    clue.heading()
                );
            }
        }
        Ok(())
    }

    fn description(&self, cells: &StringRecord) -> Result<Description> {
        let cell = |heading| self.cell(cells, heading);
        let mut description =
            Description::new(Tool::Table, "Row", cell(Heading::Name).map(String::from));
        description.subject.namespace = cell(Heading::Namespace).map(String::from);
        let name_column = self.layout.columns.get(&Heading::Name);
        for (column, (heading, value)) in self.layout.headings.iter().zip(cells).enumerate() {
            let is_tag = name_column == Some(&column) || !self.layout.is_read(column);
            if is_tag && !heading.is_empty() && !value.is_empty() {
                description.tags.insert(heading.into(), value.into());
            }
        }
        set_place(&mut description, cell(Heading::Region), cell(Heading::Zone))?;
        set_capacity(
            &mut description,
            cell(Heading::CapacityType),
            cell(Heading::Spot),
        )?;
        if let Some(word) = cell(Heading::Tenancy) {
            description.set_tenancy(word)?;
        }
        if let Some(text) = cell(Heading::HoursPerMonth) {
            description.hours = number::hours(text)?;
        }
        description.os = cell(Heading::Os).map(system).transpose()?;
        self.check_unknown_columns(cells, description.os)?;
        Ok(description)
    }
}

/// The console writes a dash where a field is not set.
fn is_filled(cell: &str) -> bool {
    !matches!(fold(cell).as_str(), "" | "na" | "null" | "none")
}

fn is_comment(cells: &StringRecord) -> bool {
    cells.get(0).is_some_and(|first| first.starts_with('#'))
}

/// Whether one cell holds several fields, of which a later one is a number.
fn has_count(cell: &str) -> bool {
    let mut later_fields = cell.split(SEPARATORS).skip(1);
    later_fields.any(|field| field.parse::<u64>().is_ok())
}

fn not_a_row(text: &str) -> Error {
    invalid!(
        "{} looks like machines, and is no row of the table; give it the header's columns and \
         separator, with no quotes around it, or start it with #",
        quoted(text)
    )
}

/// A title, a section heading or a footnote must neither list machines nor set their price.
/// `has` tells which columns the table has.
fn check_remark(text: &str, has: impl Fn(Heading) -> bool) -> Result<()> {
    if text.starts_with('#') {
        return Ok(());
    }
    // This also finds a type that has lost its dot, as in `m5 large`.
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '-'));
    if words
        .windows(2)
        .any(|pair| type_in(&pair.join(".")).is_some())
    {
        return Err(not_a_row(text));
    }
    if let Some(clue) = Clue::all_in(text).find(|clue| !is_stated(clue, &has)) {
        bail!(
            "{} may bear on the price, and is not read; state that in a column headed {}, or \
             start the line with #",
            quoted(text),
            clue.heading()
        );
    }
    Ok(())
}

fn is_total_label(cell: &str) -> bool {
    let labels = ["total", "totals", "subtotal", "sum"];
    let mut words = cell.split_whitespace();
    words.any(|word| labels.contains(&fold(word).as_str()))
}

/// Whether the headings that `has` accepts say what a clue hints at.
fn is_stated(clue: &Clue, has: impl Fn(Heading) -> bool) -> bool {
    match clue {
        // A bill is of list prices, whatever commitments the account holds.
        Clue::Committed => true,
        Clue::Spot => has(Heading::CapacityType) || has(Heading::Spot),
        Clue::PartTime => has(Heading::HoursPerMonth),
        Clue::Stopped => has(Heading::State),
        Clue::Dedicated => has(Heading::Tenancy),
        Clue::System | Clue::SqlServer => has(Heading::Os),
        Clue::Region(_) => has(Heading::Region) || has(Heading::Zone),
    }
}

fn set_place(
    description: &mut Description,
    region: Option<&str>,
    zone: Option<&str>,
) -> Result<()> {
    if let Some(text) = region {
        let named = Region::named(text).or_else(|| Region::typed(text).ok());
        description.set_region(named.as_ref().map_or(text, Region::as_str))?;
    }
    let Some(zone) = zone else {
        return Ok(());
    };
    let stated = description.region.clone();
    description.set_zone(zone)?;
    if let Some(stated) = stated.filter(|it| description.region.as_ref() != Some(it)) {
        bail!(
            "the zone {} is not in {stated}; correct one of them",
            quoted(zone)
        );
    }
    Ok(())
}

fn set_capacity(
    description: &mut Description,
    capacity_type: Option<&str>,
    spot: Option<&str>,
) -> Result<()> {
    if let Some(word) = capacity_type {
        if capacity_of(word).is_none() && fold(word) != "capacityblock" {
            let known = ["on-demand", "spot", "capacity-block"];
            return Err(unknown("capacity type", word, known));
        }
        description.set_lifecycle(word);
    }
    let Some(word) = spot else {
        return Ok(());
    };
    let is_spot = match fold(word).as_str() {
        "1" | "y" | "x" => true,
        "0" | "n" => false,
        _ => Field::absent().with_value(&word.into()).flag()?,
    };
    let capacity = if is_spot {
        Capacity::Spot
    } else {
        Capacity::OnDemand
    };
    if *description.capacity.get_or_insert(capacity) != capacity {
        bail!("its capacity type and its spot column disagree; correct one of them");
    }
    Ok(())
}

/// Also takes the names of distributions, with or without a version.
fn system(text: &str) -> Result<Os> {
    match fold(text).trim_end_matches(|c: char| c.is_ascii_digit()) {
        "amazonlinux" | "al" | "ubuntu" | "debian" | "bottlerocket" | "unix" => Ok(Os::Linux),
        "windowsserver" => Ok(Os::Windows),
        "redhat" | "rhel" => Ok(Os::Rhel),
        "sles" => Ok(Os::Suse),
        _ => Os::parse(text),
    }
}
