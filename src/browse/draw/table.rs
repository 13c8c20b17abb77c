//! The rows of the table that are in sight, under their headings.

use std::collections::BTreeSet;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::browse::painted;
use crate::browse::results::Results;
use crate::browse::state::Browser;
use crate::output::Table;
use crate::request::Field;
use crate::select::Match;
use crate::select::view::cells::heading;
use crate::select::view::columns::{TableColumn, shown};

/// For the cursor, the mark and a space.
const MARGIN: &str = "   ";

pub fn draw(frame: &mut Frame, area: Rect, browser: &mut Browser) {
    let (viewport, cursor) = (&mut browser.viewport, browser.cursor);
    let results = &browser.results;
    viewport.rows = usize::from(area.height).saturating_sub(1).max(1);
    let last_start = results.matches().len().saturating_sub(viewport.rows);
    let lowest = (cursor + 1).saturating_sub(viewport.rows);
    viewport.first_row = viewport.first_row.min(last_start).clamp(lowest, cursor);

    // Two screens of rows share their columns, so that these do not shift with every row.
    let start = viewport.first_row - viewport.first_row % viewport.rows;
    let matches = &results.matches()[start..];
    let matches = &matches[..matches.len().min(2 * viewport.rows)];
    let room = usize::from(area.width).saturating_sub(MARGIN.len());
    let columns = columns(results, matches);
    let table = table(results, matches, &columns);
    viewport.columns = Vec::from_iter(table.fitting_columns(room).map(|it| columns[it].field));
    let mut lines = painted::lines(room, |page| page.table(&table)).into_iter();

    let mut areas = area.rows();
    let mut headings = lines.next().unwrap_or_default();
    if area.height > 1
        && let Some(top) = areas.next()
    {
        headings.spans.insert(0, MARGIN.into());
        frame.render_widget(headings, top);
    }
    let rows = (start..).zip(matches).zip(lines);
    for (((index, found), cells), area) in rows.skip(viewport.first_row - start).zip(areas) {
        let is_marked = browser.marks.contains(&found.instance_type);
        let pointer = if index == cursor { '>' } else { ' ' };
        let mark = if is_marked { '●' } else { ' ' };
        let style = match found.cost {
            _ if index == cursor => Style::new().cyan().reversed().bold(),
            _ if is_marked => Style::new().yellow().bold(),
            None => Style::new().dim(),
            Some(_) => Style::new(),
        };
        let line = Line::styled(format!("{pointer}{mark} {cells}"), style);
        frame.render_widget(line, area);
    }
}

/// Only `matches` choose the columns, so that a GPU type far below adds none to the screen.
fn columns(results: &Results, matches: &[Match]) -> Vec<TableColumn> {
    // Where the table mixes ways to pay, each row must say which is its own.
    let mut ways = BTreeSet::new();
    let mut one_of_each_way = Vec::from_iter(results.matches().iter().filter(|it| {
        it.cost.is_some() && ways.insert((&it.capacity_type, &it.commitment, &it.currency))
    }));
    if one_of_each_way.len() == 1 {
        one_of_each_way.clear();
    }
    let rows = matches.iter().chain(one_of_each_way);
    let wanted = &results.request.listing.columns;
    shown(rows, wanted, results.regions().len() > 1)
}

fn table(results: &Results, matches: &[Match], columns: &[TableColumn]) -> Table {
    let sort = results.request.listing.sort;
    let mut table = Table::new(columns.iter().map(|column| {
        let mut title = heading(column.field);
        if column.field == sort.key {
            title.push(if sort.is_descending { '▼' } else { '▲' });
        }
        column.unwrapped_column(title)
    }));
    for found in matches {
        table.row(columns.iter().map(|it| match (it.field, found.cost) {
            (Field::COST, None) => "no price".into(),
            _ => it.cell(found),
        }));
    }
    table
}
