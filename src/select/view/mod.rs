//! The answers of `select`, in each of its formats.

pub mod cells;
pub mod columns;
mod digest;
mod overview;
mod paste;
mod printer;
mod table;
mod title;

pub use paste::Output;
pub use printer::SelectionPrinter;
pub use title::Title;
