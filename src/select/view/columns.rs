//! Which columns a table of matches has, and which of them a narrow one keeps.

use super::cells::{cell, heading, is_number, known_cell};
use crate::model::{Attribute, Capacity};
use crate::output::Column;
use crate::request::{Columns, Field, MatchKey};
use crate::select::Match;

/// The priority of what was filtered on. Every usual column has a lower one.
const FILTERED: u8 = 20;
const SORTED: u8 = 21;
/// Of the zones that were filtered on, more than this are counted.
const NAMED_ZONES: usize = 3;

/// One column of a table of matches.
#[derive(Clone, Copy)]
pub struct TableColumn {
    pub field: Field,
    /// A lower one is dropped sooner, and `None` never.
    pub priority: Option<u8>,
    /// In place of the field's plain cell.
    wording: Option<Wording>,
}

type Wording = fn(Field, &Match) -> String;

impl TableColumn {
    fn new(field: impl Into<Field>, priority: Option<u8>) -> Self {
        Self {
            field: field.into(),
            priority,
            wording: None,
        }
    }

    pub fn cell(&self, found: &Match) -> String {
        self.wording.unwrap_or(cell)(self.field, found)
    }

    pub fn column(&self) -> Column {
        match self.field {
            Field::Key(MatchKey::Loses) => Column::prose(heading(self.field)),
            _ => self.unwrapped_column(heading(self.field)),
        }
    }

    /// A column whose cells take one line each.
    pub fn unwrapped_column(&self, title: String) -> Column {
        let column = if self.wording.is_none() && is_number(self.field) {
            Column::number(title)
        } else {
            Column::text(title)
        };
        self.priority.into_iter().fold(column, Column::optional)
    }
}

/// The usual columns, with those that the request asked about or named.
pub fn shown<'a>(
    matches: impl IntoIterator<Item = &'a Match>,
    columns: &Columns,
    has_several_regions: bool,
) -> Vec<TableColumn> {
    let named = columns
        .named
        .iter()
        .map(|field| TableColumn::new(*field, None));
    if columns.replaces_usual {
        return named.collect();
    }
    let mut picker = ColumnPicker {
        matches: Vec::from_iter(matches),
        columns,
        shown: vec![TableColumn::new(Field::TYPE, None)],
    };
    if has_several_regions {
        picker.add(MatchKey::Region, None);
    }
    picker.add_hardware();
    picker.add_offer();
    picker.add_money();
    picker.add_the_rest();
    picker.shown
}

struct ColumnPicker<'a> {
    matches: Vec<&'a Match>,
    columns: &'a Columns,
    shown: Vec<TableColumn>,
}

impl ColumnPicker<'_> {
    /// `priority` is raised if the request filtered or sorted on the column.
    fn add(&mut self, field: impl Into<Field>, priority: Option<u8>) {
        self.add_as(field, priority, None);
    }

    fn add_as(&mut self, field: impl Into<Field>, priority: Option<u8>, wording: Option<Wording>) {
        let field = field.into();
        if self.shown.iter().any(|shown| shown.field == field) {
            return;
        }
        let interest = match self.columns.asked.iter().position(|it| *it == field) {
            Some(0) => SORTED,
            Some(_) => FILTERED,
            None => 0,
        };
        if self.columns.named.contains(&field) {
            return self.shown.push(TableColumn::new(field, None));
        }
        self.shown.push(TableColumn {
            field,
            priority: priority.map(|own| own.max(interest)),
            wording,
        });
    }

    /// Adds the column if some match has a value in it.
    fn add_known(&mut self, field: impl Into<Field>, priority: Option<u8>) {
        let field = field.into();
        if self.any(|found| known_cell(field, found).is_some()) {
            self.add(field, priority);
        }
    }

    fn any(&self, test: impl Fn(&Match) -> bool) -> bool {
        self.matches.iter().any(|found| test(found))
    }

    fn varies<T: PartialEq>(&self, of: impl Fn(&Match) -> T) -> bool {
        let mut pairs = self.matches.windows(2);
        pairs.any(|pair| of(pair[0]) != of(pair[1]))
    }

    fn wants(&self, field: impl Into<Field>) -> bool {
        let field = field.into();
        self.columns.asked.contains(&field) || self.columns.named.contains(&field)
    }

    fn add_hardware(&mut self) {
        self.add(Attribute::Vcpus, Some(15));
        self.add(Attribute::MemoryMib, Some(16));
        if self.any(|found| found.gpus > Some(0.0)) {
            self.add_gpus();
        }
        let is_mixed = self.varies(|found| found.arch.clone());
        self.add_known(Attribute::Arch, Some(if is_mixed { 13 } else { 10 }));
        self.add_known(Attribute::ClockMhz, Some(2));
        self.add_known(Attribute::NetworkGbps, Some(1));
        for field in &self.columns.asked {
            if let Field::Attribute(_) = field {
                self.add(*field, Some(0));
            }
        }
    }

    /// Whole cards share a column with their model, which saves room.
    fn add_gpus(&mut self) {
        let has_shares = self.any(|found| found.gpus.is_some_and(|gpus| gpus.fract() != 0.0));
        let is_named = self.columns.named.contains(&Attribute::Gpus.into());
        if has_shares || is_named || self.wants(Attribute::GpuModel) {
            self.add(Attribute::Gpus, Some(9));
            self.add_known(Attribute::GpuModel, Some(9));
        } else {
            self.add_as(Attribute::Gpus, Some(9), Some(gpus_with_model));
        }
    }

    fn add_offer(&mut self) {
        if self.varies(|found| (is_spot(found), found.commitment.is_some())) {
            self.add_as(MatchKey::CapacityType, None, Some(purchase));
        }
        let has_zones = |found: &Match| !found.zones.is_empty();
        if self.wants(MatchKey::Zones) && self.any(has_zones) {
            self.add_as(MatchKey::Zones, Some(0), Some(zones_up_to::<NAMED_ZONES>));
        } else if self.any(|found| is_spot(found) && has_zones(found)) {
            let names_one = self.any(|found| found.zones.len() == 1);
            let priority = if names_one { 10 } else { 5 };
            self.add_as(MatchKey::Zones, Some(priority), Some(zones_up_to::<1>));
        }
        self.add_known(MatchKey::Interruption, Some(9));
    }

    fn add_money(&mut self) {
        let has_spot = self.any(is_spot);
        if self.any(|found| found.price != found.cost) {
            self.add(MatchKey::Price, Some(7));
        }
        self.add(MatchKey::Cost, None);
        let spot_rows = self.matches.iter().filter(|found| is_spot(found)).count();
        match spot_rows {
            0 => self.add_known(MatchKey::Spot, Some(12)),
            // In the other rows it only repeats the cost.
            few if 2 * few < self.matches.len() => self.add_known(MatchKey::OnDemand, Some(4)),
            _ => self.add_known(MatchKey::OnDemand, Some(14)),
        }
        // A spot price does not hold for a month, so there the risk and the saving matter more.
        self.add(MatchKey::Monthly, Some(if has_spot { 6 } else { 11 }));
        if self.any(|found| found.upfront > Some(0.0)) {
            self.add(MatchKey::Upfront, None);
        }
        let currency = self.matches.iter().find_map(|found| found.currency.clone());
        if self.any(|found| found.currency.is_some() && found.currency != currency) {
            self.add(MatchKey::Currency, None);
        }
        self.add_known(MatchKey::Score, Some(16));
        if self.any(|found| found.saving.is_some()) {
            self.add(MatchKey::SavingPercent, None);
        } else {
            self.add_known(MatchKey::SpotSavingPercent, Some(8));
        }
    }

    fn add_the_rest(&mut self) {
        let Columns { asked, named, .. } = self.columns;
        let keys = asked.iter().filter(|it| **it != MatchKey::Zones.into());
        for field in keys.chain(named) {
            self.add(*field, Some(0));
        }
        self.add_known(MatchKey::Loses, None);
    }
}

pub(super) fn is_spot(found: &Match) -> bool {
    found.capacity_type == Capacity::Spot.as_str()
}

/// A row says only "committed", since the title names the commitment.
fn purchase(field: Field, found: &Match) -> String {
    match found.commitment {
        Some(_) => "committed".into(),
        None => cell(field, found),
    }
}

fn gpus_with_model(field: Field, found: &Match) -> String {
    match &found.gpu_model {
        Some(model) => format!("{} {model}", cell(field, found)),
        None => cell(field, found),
    }
}

/// More than `MOST` are counted.
fn zones_up_to<const MOST: usize>(field: Field, found: &Match) -> String {
    match found.zones.len() {
        many if many > MOST => format!("{many} zones"),
        _ => cell(field, found),
    }
}
