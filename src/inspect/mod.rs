//! The commands that look at a catalog: `show`, `history`, `diff`, `info` and `sql`.

mod csv_table;
pub mod diff;
pub mod history;
pub mod info;
pub mod notes;
pub mod profile;
pub mod sql;
pub mod view;
