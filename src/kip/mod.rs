//! What a KIP deployment takes: its JSON, bare or wrapped, and the catalog itself.

mod destination;
mod json;
mod note;
mod rows;
mod wording;
mod wrappers;

pub use destination::Destination;
pub use json::to_json;
pub use note::{ExportNote, Gap, Omission};
pub use rows::instance_data;
pub use wrappers::{ConfigMap, go_source};
