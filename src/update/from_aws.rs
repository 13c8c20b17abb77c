//! `update`: fetch from AWS, then write whatever arrived whole.

use super::report::WriteReport;
use super::writer::CatalogWriter;
use crate::catalog::Store;
use crate::error::{Result, invalid};
use crate::ingest::fetch::{self, UpdateOptions, UpdateRequest};
use crate::ingest::notes::feed_missed;
use crate::model::Slice;

impl CatalogWriter {
    /// Fetches current data from AWS. Only this and [`Self::update_from`] use the network. It blocks, so
    /// an asynchronous program should give it a thread of its own.
    ///
    /// It is an error if every source failed. If only some did, the report lists them.
    pub fn update(&self, options: &UpdateOptions) -> Result<WriteReport> {
        let progress = self.reporter();
        let mut request = UpdateRequest::new(options, self.is_forced)?;
        let store = self.current_catalog()?;
        if let Some(store) = &store {
            request.loaded = store.source_keys()?;
        }
        // No lock is held while fetching, so a slow download delays no other writer.
        let fetched = fetch::fetch(&request, store.as_ref(), &progress)?;
        drop(store);
        progress.note_all(&fetched.notes);

        let mut failures = fetched.failures;
        let loaded = self.write(fetched.slices, &progress, |slice: &Slice, error| {
            if fetched.optional_origins.contains(&slice.origin) {
                progress.note(feed_missed(&error));
            } else {
                failures.push(error);
            }
            Ok(())
        });
        let has_nothing = loaded.as_ref().is_ok_and(Vec::is_empty) && !fetched.is_partly_current;
        let last_failure = failures.pop_if(|_| has_nothing);
        for failure in &failures {
            progress.failure(failure);
        }
        if let Some(failure) = last_failure {
            return Err(failure.followed_by("nothing was updated"));
        }
        Ok(WriteReport::new(loaded?, failures, progress.notes()))
    }

    /// What the write will start from. Opening it now refuses a wrong file before a long download.
    pub(super) fn current_catalog(&self) -> Result<Option<Store>> {
        if self.path.is_dir() {
            let error = invalid!("this is a folder; name the catalog file");
            return Err(error.at(self.path.display()));
        }
        if self.has_catalog() {
            return Store::open(&self.path).map(Some);
        }
        if self.starts_empty {
            return Ok(None);
        }
        Store::baked_in().map(Some)
    }
}
