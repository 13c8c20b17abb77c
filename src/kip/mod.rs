//! `export`: KIP's JSON, bare or wrapped, and copies of the catalog.

mod destination;
mod export;
mod json;
pub mod notes;
mod rows;
mod wrappers;

pub use destination::Destination;
pub use export::{KipExport, KipFormat, export};
