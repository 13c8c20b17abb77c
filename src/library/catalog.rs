//! Opening a catalog, and the one way in to it.

use std::fmt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::catalog::Store;
use crate::error::{Result, Spelling};
use crate::ingest::open_catalog;
use crate::model::DEFAULT_REGION;
use crate::model::note::Note;

/// Instance types, prices and zone offerings, open for reading.
///
/// Threads may share one, and take turns. Opening is cheap, so for questions that should run at
/// the same time, give each thread its own.
pub struct Catalog {
    store: Mutex<Store>,
    file_notes: Vec<Note>,
    pub(crate) default_region: String,
    /// How notes write the name of a setting.
    pub(crate) spelling: Spelling,
}

impl Catalog {
    /// The catalog that is compiled into the crate.
    pub fn baked_in() -> Result<Self> {
        Ok(Self::new(Store::baked_in()?, Spelling::BARE))
    }

    /// A SQLite file from `ec2db update`, `import` or `export sqlite`, or KIP's JSON.
    ///
    /// Open it again to see a later update. If the file is written into meanwhile, as `cp` does,
    /// every question fails until then.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (store, kip_notes) = open_catalog(path.as_ref())?;
        let mut catalog = Self::new(store, Spelling::BARE);
        catalog.file_notes.extend(kip_notes);
        Ok(catalog)
    }

    /// What there is to know of the file: that its format is an older one, or what KIP's JSON lacks.
    pub fn notes(&self) -> &[Note] {
        &self.file_notes
    }

    /// Sets the region of whatever names none, in place of `us-east-1`.
    #[must_use]
    pub fn with_default_region(mut self, region: impl Into<String>) -> Self {
        self.default_region = region.into();
        self
    }

    pub(crate) fn new(store: Store, spelling: Spelling) -> Self {
        Self {
            file_notes: store.format_notes().to_vec(),
            store: Mutex::new(store),
            default_region: DEFAULT_REGION.into(),
            spelling,
        }
    }

    /// Runs `question`, and fails if the file was overwritten meanwhile. That failure comes before
    /// the question's own, which it may have caused.
    pub(crate) fn ask<T>(&self, question: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        // A store is only read, so a panic in another thread leaves it usable.
        let store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = question(&store);
        store.check_unchanged()?;
        answer
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        f.debug_tuple("Catalog").field(&store.name()).finish()
    }
}
