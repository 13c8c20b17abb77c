//! Some rows of the table as text, in those of `select`'s columns that fit a width.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::results::Results;
use crate::output::{GAP, align, clean, width};
use crate::request::Field;
use crate::select::Match;
use crate::select::view::cells::heading;
use crate::select::view::columns::{Shown, shown};

const NO_PRICE: &str = "no price";

pub struct GridColumn {
    pub field: Field,
    pub heading: String,
    /// One for each row, and safe to show.
    pub cells: Vec<String>,
    pub width: usize,
    pub is_number: bool,
    priority: Option<u8>,
}

/// Only `rows` choose the columns, so that a GPU type far below adds none to the screen.
pub fn columns(results: &Results, rows: Range<usize>, room: usize) -> Vec<GridColumn> {
    let all = results.matches();
    let matches = &all[rows.start..rows.end.min(all.len())];
    // Where the table mixes ways to pay, each row must say which is its own.
    let mut ways = BTreeSet::new();
    let one_of_each_way = all.iter().filter(|it| {
        it.cost.is_some() && ways.insert((&it.capacity_type, &it.commitment, &it.currency))
    });
    let mut others = Vec::from_iter(one_of_each_way);
    if others.len() == 1 {
        others.clear();
    }
    let wanted = &results.request.listing.columns;
    let shown = shown(
        matches.iter().chain(others),
        wanted,
        results.regions().len() > 1,
    );
    fitting(
        shown.iter().map(|it| GridColumn::of(it, matches)).collect(),
        room,
    )
}

/// Keeps each column for which there is still room, in the order of their priority.
fn fitting(columns: Vec<GridColumn>, room: usize) -> Vec<GridColumn> {
    let mut by_priority = Vec::from_iter(&columns);
    by_priority.sort_by_key(|column| column.priority.map(Reverse));
    let (mut kept, mut used) = (Vec::new(), 0);
    for column in by_priority {
        if column.priority.is_none() || used + column.width <= room {
            kept.push(column.field);
            used += column.width + GAP;
        }
    }
    let is_kept = |column: &GridColumn| kept.contains(&column.field);
    columns.into_iter().filter(is_kept).collect()
}

impl GridColumn {
    fn of(shown: &Shown, matches: &[Match]) -> Self {
        let field = shown.field;
        let cell = |found: &Match| match (field, found.cost) {
            (Field::COST, None) => NO_PRICE.into(),
            _ => clean(&shown.cell(found)).into_owned(),
        };
        let mut cells = Vec::from_iter(matches.iter().map(cell));
        if shown.is_number() {
            align(&mut cells);
        }
        let heading = heading(field);
        let widths = cells.iter().map(|cell| width(cell));
        Self {
            field,
            width: widths.fold(width(&heading), usize::max),
            heading,
            cells,
            priority: shown.priority,
            is_number: shown.is_number(),
        }
    }
}
