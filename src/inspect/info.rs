//! What a catalog holds, and where that came from.

use serde::Serialize;

use crate::catalog::{Counts, SourceListing, Store, places};
use crate::error::Result;

#[derive(Serialize)]
pub struct Inventory {
    pub catalog: String,
    pub schema_version: i64,
    pub counts: Counts,
    pub regions: Vec<String>,
    pub sources: Vec<SourceListing>,
}

impl Inventory {
    /// With the sources of the regions in `codes`, or of all if there are none.
    pub fn of(store: &Store, codes: &[String]) -> Result<Self> {
        let regions = places::regions(store, codes)?;
        let codes: Vec<String> = regions.iter().map(|region| region.code.clone()).collect();
        Ok(Self {
            catalog: store.name().into(),
            schema_version: store.schema_version().into(),
            counts: store.counts()?,
            regions: store.region_codes()?.to_vec(),
            sources: store.sources(&codes)?,
        })
    }
}
