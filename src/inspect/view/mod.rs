//! The results in each format.

pub mod diff;
pub mod history;
pub mod info;
pub mod profile;
pub mod rate_diff;
pub mod remarks;
pub mod sql;
