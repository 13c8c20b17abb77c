//! What a catalog holds, and where that came from.

use serde::Serialize;

use crate::catalog::{Counts, SourceListing, Store, places};
use crate::error::Result;
use crate::model::note::{Note, messages};

/// What `ec2db info` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CatalogInfo {
    /// The file's path, or `baked-in`.
    pub catalog: String,
    /// The file's format.
    pub schema_version: u32,
    /// How much it holds.
    pub counts: Counts,
    /// The codes of all its regions.
    pub regions: Vec<String>,
    /// What was loaded.
    pub sources: Vec<SourceListing>,
    /// The messages of `note_details`.
    pub notes: Vec<String>,
    /// For a file of an older format: that it is, and what migrating does to your own tables.
    pub note_details: Vec<Note>,
}

impl CatalogInfo {
    pub(crate) fn of(store: &Store, regions: &[String]) -> Result<Self> {
        Ok(Self {
            catalog: store.name().into(),
            schema_version: store.schema_version(),
            counts: store.counts()?,
            regions: store.region_codes()?.to_vec(),
            sources: store.sources(&places::codes(store, regions)?)?,
            notes: messages(store.format_notes()),
            note_details: store.format_notes().to_vec(),
        })
    }
}
