//! The small charts that go on a page.

use super::lines::Cell;
use super::style::{GREEN, RED};

/// A price's move. The sign tells the direction where there is no colour.
pub fn change_cell(percent: Option<f64>) -> Cell {
    match percent {
        Some(fall) if fall.is_sign_negative() => Cell::styled(format!("{fall:+.1}%"), GREEN),
        Some(rise) => Cell::styled(format!("{rise:+.1}%"), RED),
        None => Cell::default(),
    }
}

/// `share` of `columns`, in eighths of a column, and never nothing.
pub fn bar(share: f64, columns: usize) -> String {
    let eighths = ((share * (columns * 8) as f64).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// One mark for each value, from the lowest to the highest.
/// Where they outnumber `columns`, neighbours are averaged.
pub fn sparkline(values: &[f64], columns: usize) -> String {
    const MARKS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let low = values.iter().copied().fold(f64::INFINITY, f64::min);
    let high = values.iter().copied().fold(low, f64::max);
    let mark = |group: &[f64]| {
        let mean = group.iter().sum::<f64>() / group.len() as f64;
        let height = if high > low {
            (mean - low) / (high - low)
        } else {
            0.5
        };
        MARKS[((height * 7.0).round() as usize).min(7)]
    };
    values
        .chunks(values.len().div_ceil(columns.max(1)).max(1))
        .map(mark)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparkline_spans_its_values_and_keeps_to_its_width() {
        assert_eq!(sparkline(&[8.0, 1.0, 3.0], 10), "█▁▃");
        assert_eq!(sparkline(&[2.0, 2.0], 10), "▅▅");
        assert_eq!(sparkline(&[1.0, 3.0, 6.0, 8.0], 2), "▂▇");
    }

    #[test]
    fn a_bar_starts_at_zero() {
        assert_eq!(
            [1.0, 0.625, 0.0001].map(|share| bar(share, 4)),
            ["████", "██▌", "▏"]
        );
    }
}
