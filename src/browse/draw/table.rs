//! The rows of the table that are in sight, under their headings.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use crate::browse::grid::{self, GridColumn};
use crate::browse::state::Browser;
use crate::output::{GAP, width};
use crate::request::Sort;

/// The cursor, the mark and a space on the left, and the last column's arrow on the right.
const MARGINS: usize = 4;

pub fn draw(frame: &mut Frame, area: Rect, browser: &mut Browser) {
    let (viewport, cursor) = (&mut browser.viewport, browser.cursor);
    let results = &browser.results;
    viewport.rows = usize::from(area.height).saturating_sub(1).max(1);
    let last_start = results.matches().len().saturating_sub(viewport.rows);
    let lowest = (cursor + 1).saturating_sub(viewport.rows);
    viewport.first_row = viewport.first_row.min(last_start).clamp(lowest, cursor);

    // Two screens of rows share their columns, so that these do not shift with every row.
    let start = viewport.first_row - viewport.first_row % viewport.rows;
    let room = usize::from(area.width).saturating_sub(MARGINS);
    let columns = grid::columns(results, start..start + 2 * viewport.rows, room);
    viewport.columns = columns.iter().map(|column| column.field).collect();

    let mut areas = area.rows();
    if area.height > 1
        && let Some(top) = areas.next()
    {
        frame.render_widget(headings(&columns, results.request.listing.sort), top);
    }
    let rows = results.matches().iter().enumerate();
    for ((index, found), area) in rows.skip(viewport.first_row).zip(areas) {
        let is_marked = browser.marks.contains(&found.instance_type);
        let pointer = if index == cursor { '>' } else { ' ' };
        let mark = if is_marked { '●' } else { ' ' };
        let cells = columns
            .iter()
            .map(|it| padded(it, &it.cells[index - start]));
        let cells = Vec::from_iter(cells).join(&" ".repeat(GAP));
        let style = match (index == cursor, is_marked, found.cost) {
            (true, ..) => Style::new().cyan().reversed().bold(),
            (false, true, _) => Style::new().yellow().bold(),
            (false, false, None) => Style::new().dim(),
            (false, false, Some(_)) => Style::new(),
        };
        frame.render_widget(
            Line::styled(format!("{pointer}{mark} {cells}"), style),
            area,
        );
    }
}

/// The arrow stands in the gap after the sorted column's heading.
fn headings(columns: &[GridColumn], sort: Sort) -> Line<'static> {
    let mut line = Line::raw("   ").bold();
    for column in columns {
        let arrow = match (column.field == sort.key, sort.is_descending) {
            (false, _) => " ",
            (true, false) => "▲",
            (true, true) => "▼",
        };
        let heading = format!("{}{arrow}", column.heading);
        let room = column.width + 1;
        let span = Span::raw(if column.is_number {
            format!("{heading:>room$} ")
        } else {
            format!("{heading:<room$} ")
        });
        line.push_span(if column.field == sort.key {
            span.cyan()
        } else {
            span
        });
    }
    line
}

fn padded(column: &GridColumn, text: &str) -> String {
    let padding = " ".repeat(column.width.saturating_sub(width(text)));
    if column.is_number {
        padding + text
    } else {
        format!("{text}{padding}")
    }
}
