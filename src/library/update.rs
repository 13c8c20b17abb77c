//! `update`, `import` and `verify`, for programs.

use super::catalog::Catalog;
use crate::error::Result;
pub use crate::ingest::fetch::{UpdateOptions, UpdateSource};
pub use crate::ingest::{ExtraPrices, Progress};
pub use crate::update::{CatalogWriter, ImportOptions, LoadedData, Verification, WriteReport};

impl Catalog {
    /// Checks the catalog's integrity, as `ec2db verify` does. Damage is an answer, not an error.
    pub fn verify(&self) -> Result<Verification> {
        self.ask(Verification::of)
    }
}
