//! `update`, `import` and `verify`: writing a catalog file, and checking one.

mod from_aws;
mod from_catalog;
mod import;
pub mod notes;
mod report;
mod verify;
mod writer;

pub use import::ImportOptions;
pub use report::{LoadedData, WriteReport};
pub use verify::Verification;
pub use writer::CatalogWriter;
