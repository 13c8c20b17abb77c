//! The results in each format.

pub mod diff;
pub mod history;
pub mod info;
pub mod profile;
pub mod sql;
