//! Sharing a terminal's width among columns.

use super::wrap::width;

/// Between two columns.
pub const GAP: usize = 2;
/// A cell that is longer than this overflows its column, so that it does not pad every other row.
const WIDEST_PADDING: usize = 200;
/// Optional columns are dropped before prose gets narrower than this. A longer word may be broken.
const NARROWEST_PROSE: usize = 24;
/// The same for names, which are harder to find once they are broken.
const NARROWEST_NAME: usize = 46;
/// No text is squeezed into less.
const NARROWEST: usize = 12;
/// The priority of a column that is dropped only where squeezing the others is not enough.
pub const LAST_RESORT: u8 = u8::MAX;

/// What a column does where its table is too wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapping {
    Nothing,
    Prose,
    Name,
}

/// The width of one column, and how far it can be narrowed.
pub struct ColumnWidth {
    pub index: usize,
    pub width: usize,
    /// A lower one is dropped sooner, and `None` never.
    priority: Option<u8>,
    /// Optional columns are dropped before this one gets narrower than this.
    comfortable: usize,
    least: usize,
    /// Of the cells that can wrap, ascending.
    cell_widths: Vec<usize>,
}

impl ColumnWidth {
    pub fn of(
        index: usize,
        priority: Option<u8>,
        wrapping: Wrapping,
        texts: impl Iterator<Item = impl AsRef<str>>,
    ) -> Self {
        let (mut widest, mut longest_word, mut cell_widths) = (0, 0, Vec::new());
        for text in texts {
            let text = text.as_ref();
            widest = widest.max(width(text).min(WIDEST_PADDING));
            if wrapping != Wrapping::Nothing {
                cell_widths.push(width(text));
                longest_word = text.split(' ').map(width).fold(longest_word, usize::max);
            }
        }
        cell_widths.sort_unstable();
        let (comfortable, least) = match wrapping {
            Wrapping::Nothing => (widest, widest),
            Wrapping::Prose => (NARROWEST_PROSE, longest_word.min(NARROWEST_PROSE)),
            Wrapping::Name => (NARROWEST_NAME, longest_word.min(NARROWEST_PROSE)),
        };
        Self {
            index,
            width: widest,
            priority,
            comfortable: comfortable.min(widest),
            least,
            cell_widths,
        }
    }

    fn tightest(&self) -> usize {
        if self.cell_widths.is_empty() {
            return self.least;
        }
        self.least.min(NARROWEST)
    }

    /// The cells that would wrap if the column were any narrower.
    fn crowded_cells(&self) -> usize {
        let fitting = self.cell_widths.partition_point(|cell| *cell < self.width);
        self.cell_widths.len() - fitting
    }
}

/// Drops optional columns and narrows those that wrap, until all fit in `room` or nothing is left
/// to give.
pub fn fit(columns: &mut Vec<ColumnWidth>, room: usize) {
    while total(columns, |column| column.comfortable) > room {
        // Of two with one priority, the later goes first.
        let optional = columns
            .iter()
            .rev()
            .filter(|column| column.priority.is_some());
        let Some(least) = optional.min_by_key(|column| column.priority) else {
            break;
        };
        let squeezed = total(columns, ColumnWidth::tightest);
        if least.priority == Some(LAST_RESORT) && squeezed <= room {
            break;
        }
        let dropped = least.index;
        columns.retain(|column| column.index != dropped);
    }
    narrow(columns, room, |column| column.comfortable);
    narrow(columns, room, |column| column.least);
    narrow(columns, room, ColumnWidth::tightest);
}

fn total(columns: &[ColumnWidth], width: fn(&ColumnWidth) -> usize) -> usize {
    let with_gaps: usize = columns.iter().map(|column| width(column) + GAP).sum();
    with_gaps.saturating_sub(GAP)
}

/// Narrows one column at a time, always the one in which that wraps the fewest cells.
fn narrow(columns: &mut [ColumnWidth], room: usize, floor: fn(&ColumnWidth) -> usize) {
    while total(columns, |column| column.width) > room {
        let roomy = columns
            .iter_mut()
            .filter(|column| column.width > floor(column));
        let harm =
            |column: &&mut ColumnWidth| (column.crowded_cells(), std::cmp::Reverse(column.width));
        match roomy.min_by_key(harm) {
            Some(column) => column.width -= 1,
            None => break,
        }
    }
}
