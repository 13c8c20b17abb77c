//! The answers of `select`, in each of its formats.

mod asks;
pub mod cells;
pub mod columns;
mod overview;
mod paste;
mod printer;
mod sizes;
mod table;
mod title;
mod worded;

pub use paste::Snippet;
pub use printer::{BatchPrinter, Interests, Output, SelectionPrinter};
pub use title::Title;
pub use worded::Selection;
