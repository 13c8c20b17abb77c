//! A bill in each format.

mod advice;
mod changes;
mod data;
mod lines;
mod notes;
mod summary;
mod view;
mod worded;

pub use view::BillView;
pub use worded::{Bill, BillLine, BillTotal};
