//! The results in each format.

pub mod diff;
pub mod history;
mod history_charts;
pub mod info;
pub mod profile;
pub mod sql;
