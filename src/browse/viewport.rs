//! What is in sight, which decides how far a key moves.

use crate::request::Field;

/// As it was last drawn.
#[derive(Default)]
pub struct Viewport {
    /// The height of the table, menu or page that has the focus.
    pub rows: usize,
    /// The table's columns that fitted.
    pub columns: Vec<Field>,
    pub first_row: usize,
}

impl Viewport {
    /// The column `step` places from this one, going round at the ends.
    pub fn column_beside(&self, field: Field, step: isize) -> Option<Field> {
        let place = self.columns.iter().position(|column| *column == field);
        let next = place.map_or(0, |place| place.cast_signed() + step);
        let next = next.checked_rem_euclid(self.columns.len().cast_signed())?;
        Some(self.columns[next.cast_unsigned()])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PageKind {
    Keys,
    Notes,
    Details,
    Comparison,
}

/// An open page. Drawing it limits both positions to its content.
pub struct OpenPage {
    pub kind: PageKind,
    pub first_line: usize,
    /// The leftmost type of a comparison.
    pub first_type: usize,
}
