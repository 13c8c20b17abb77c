//! Opening a catalog, and the one way in to it.

use std::fmt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::catalog::Store;
use crate::error::{Result, Spelling};
use crate::model::DEFAULT_REGION;

/// Instance types, prices and zone offerings, open for reading.
///
/// Threads may share one, and take turns. Opening is cheap, so for questions that should run at
/// the same time, give each thread its own.
pub struct Catalog {
    store: Mutex<Store>,
    pub(crate) default_region: String,
    /// How notes write the name of a setting.
    pub(crate) spelling: Spelling,
}

impl Catalog {
    /// The catalog that is compiled into the crate.
    pub fn baked_in() -> Result<Self> {
        Ok(Self::new(Store::baked_in()?, Spelling::BARE))
    }

    /// A SQLite file from `ec2db update`, `import` or `export sqlite`.
    ///
    /// Open it again to see a later update. If the file is written into meanwhile, as `cp` does,
    /// every question fails until then.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Store::open(path.as_ref())?, Spelling::BARE))
    }

    /// Sets the region of whatever names none, in place of `us-east-1`.
    #[must_use]
    pub fn with_default_region(mut self, region: impl Into<String>) -> Self {
        self.default_region = region.into();
        self
    }

    pub(crate) fn new(store: Store, spelling: Spelling) -> Self {
        Self {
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
