//! What every write shares: a draft beside the catalog, which is verified and renamed into place.

use std::path::PathBuf;
use std::sync::Arc;

use super::notes;
use super::report::{LoadedData, WriteReport};
use crate::catalog::{Draft, Outcome};
use crate::error::{At, Error, Result, Spelling};
use crate::ingest::{self, Callback, Progress, Reporter};
use crate::model::note::flag;
use crate::model::{Slice, SourceKey};

/// Writes a catalog file, as `ec2db update` and `ec2db import` do. A missing file is created from
/// the baked-in data. Readers see the old catalog or the new one, and writers take turns.
///
/// ```no_run
/// use ec2db::{CatalogWriter, UpdateOptions};
///
/// let mut options = UpdateOptions::default();
/// options.regions = vec!["eu-west-1".into()];
/// let writer = CatalogWriter::new("catalog.sqlite").on_progress(|event| eprintln!("{event:?}"));
/// let report = writer.update(&options)?;
/// assert!(report.failures.is_empty());
/// # Ok::<(), ec2db::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct CatalogWriter {
    pub(super) path: PathBuf,
    pub(super) starts_empty: bool,
    pub(super) is_forced: bool,
    is_dry_run: bool,
    callback: Callback,
    /// How notes write the name of a setting.
    pub(crate) spelling: Spelling,
}

impl CatalogWriter {
    /// Neither the file nor its folder need exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            starts_empty: false,
            is_forced: false,
            is_dry_run: false,
            callback: Arc::new(|_| {}),
            spelling: Spelling::BARE,
        }
    }

    /// Starts a missing catalog from nothing, not from the baked-in data.
    pub fn empty(mut self, empty: bool) -> Self {
        self.starts_empty = empty;
        self
    }

    /// Takes a source even if it is empty, or lacks much of what it replaces.
    pub fn force(mut self, force: bool) -> Self {
        self.is_forced = force;
        self
    }

    /// Reports what would change, and writes nothing.
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.is_dry_run = dry_run;
        self
    }

    /// Calls `callback` with each event, from any thread.
    pub fn on_progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.callback = Arc::new(callback);
        self
    }

    /// Accepts an edit of ec2db's own tables, and rebuilds the derived ones and the checksums.
    pub fn reseal(&self) -> Result<WriteReport> {
        let progress = self.reporter();
        let unsealed = Draft::unsealed(&self.path, &|| note_waiting(&progress));
        let (draft, changed_tables) = unsealed.at(self.path.display())?;
        progress.note_all(&draft.migration_notes);
        draft.publish(self.is_dry_run).at(self.path.display())?;
        let mut message = format!("resealed {}", self.path.display());
        if !changed_tables.is_empty() {
            message += &format!(" with the changes to {}", changed_tables.join(", "));
        }
        progress.note(notes::RESEALED.note(message).about(changed_tables));
        Ok(WriteReport::new(Vec::new(), Vec::new(), progress.notes()))
    }

    pub(super) fn reporter(&self) -> Reporter {
        Reporter::new(self.callback.clone(), self.spelling)
    }

    /// An empty file, as `mktemp` leaves it, is no catalog yet.
    pub(super) fn has_catalog(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.len() > 0)
    }

    /// `refused` decides whether a slice that the catalog refuses ends the write.
    pub(super) fn write(
        &self,
        slices: Vec<Slice>,
        progress: &Reporter,
        refused: impl FnMut(&Slice, Error) -> Result<()>,
    ) -> Result<Vec<LoadedData>> {
        if slices.is_empty() {
            return Ok(Vec::new());
        }
        let path = &self.path;
        let mut draft = self.draft(progress)?;
        let applied = ingest::apply(&mut draft, path, slices, self.is_forced, refused)?;
        if applied.is_empty() {
            return Ok(Vec::new());
        }
        self.publish(draft, &applied, progress)
    }

    pub(super) fn draft(&self, progress: &Reporter) -> Result<Draft> {
        let path = &self.path;
        if self.starts_empty && self.has_catalog() {
            let (file, empty) = (path.display(), flag("empty"));
            let message =
                format!("{file} exists, so it is added to; {empty} applies to a missing catalog");
            progress.note(notes::CATALOG_EXISTS.note(message).about([file]));
        }
        let waiting = || note_waiting(progress);
        let draft = Draft::of(path, self.starts_empty, self.is_dry_run, &waiting);
        let draft = draft.at(path.display())?;
        progress.note_all(&draft.migration_notes);
        Ok(draft)
    }

    pub(super) fn publish(
        &self,
        draft: Draft,
        applied: &[(SourceKey, Outcome)],
        progress: &Reporter,
    ) -> Result<Vec<LoadedData>> {
        draft.publish(self.is_dry_run).at(self.path.display())?;
        for (_, outcome) in applied {
            progress.note_all(outcome.notes.iter());
        }
        Ok(LoadedData::of_each_kind(applied))
    }
}

fn note_waiting(progress: &Reporter) {
    progress.note(notes::WAITING_FOR_WRITER.note("waiting for another ec2db to finish writing"));
}
