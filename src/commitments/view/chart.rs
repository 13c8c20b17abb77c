//! Hourly spend in the terminal, with the commitment's line through it.

use crate::output::{Cell, Column, GREEN, Table};

const ROWS: usize = 8;
/// Of the axis to the left of the bars.
const AXIS_WIDTH: usize = 12;
/// A short period gets wider bars, up to this.
const WIDEST_BAR: usize = 10;

/// Where a column stands for several hours, its lowest is solid and its highest is shaded, so that
/// no trough is averaged away. The line is broken where some commitment goes unused.
pub fn draw(spend: &[f64], commitment: f64, ends: &[String; 2], width: usize) -> Table {
    let room = width.saturating_sub(AXIS_WIDTH).max(1);
    let hours_a_column = spend.len().div_ceil(room).max(1);
    let bar_width = (room / spend.len().max(1)).clamp(1, WIDEST_BAR);
    let range = |hours: &[f64]| {
        let low = hours.iter().copied().fold(f64::INFINITY, f64::min);
        (low, hours.iter().copied().fold(low, f64::max))
    };
    let columns = Vec::from_iter(spend.chunks(hours_a_column).map(range));
    let top = spend.iter().copied().fold(commitment.max(0.001), f64::max);
    let rows_of = |amount: f64| (amount / top * ROWS as f64).round() as usize;
    let line_row = (commitment > 0.0).then(|| rows_of(commitment).max(1));

    let mut table = Table::new([Column::number(""), Column::text("")]);
    for row in (1..=ROWS).rev() {
        let is_line = line_row == Some(row);
        let mark = |&(low, high): &(f64, f64)| match is_line {
            true if low + 0.001 > commitment => "━",
            true => "┄",
            false if rows_of(low) >= row => "█",
            false if rows_of(high) >= row => "░",
            false => " ",
        };
        let marks = String::from_iter(columns.iter().map(|it| mark(it).repeat(bar_width)));
        table.row(match row {
            _ if is_line => {
                [format!("{commitment:.3}"), format!("┤{marks}")].map(|it| Cell::styled(it, GREEN))
            }
            ROWS => [format!("{top:.3}"), format!("┤{marks}")].map(Cell::from),
            _ => [String::new(), format!("│{marks}")].map(Cell::from),
        });
    }
    let [start, end] = ends;
    let rest = (columns.len() * bar_width).saturating_sub(start.len() + 1);
    let end = if rest >= end.len() { end.as_str() } else { "" };
    table.row([String::new(), format!("└{start} {end:>rest$}")]);
    table
}
