//! A table of instance types and counts, as a spreadsheet saves it.

mod count;
mod header;
mod rows;

pub use header::is_table;
pub use rows::read;
