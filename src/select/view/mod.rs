//! The answers of `select`, in each of its formats.

pub mod cells;
pub mod columns;
mod digest;
mod overview;
mod paste;
mod printer;
mod sizes;
mod table;
mod title;

pub use printer::{BatchPrinter, Output, SelectionPrinter};
pub use title::Title;
