//! What a write did.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use crate::catalog::Outcome;
use crate::error::Error;
use crate::model::note::Note;
use crate::model::words::count;
use crate::model::{Region, SourceKey};

/// What a write did, or in a dry run would have done.
#[derive(Debug)]
#[non_exhaustive]
pub struct WriteReport {
    /// One entry for each kind of data. An update that found nothing new has none.
    pub loaded: Vec<LoadedData>,
    /// The sources of an update that failed while others loaded. Their data is as it was.
    pub failures: Vec<Error>,
    /// What was assumed, skipped or found in doubt.
    pub note_details: Vec<Note>,
}

impl WriteReport {
    pub(super) fn new(loaded: Vec<LoadedData>, failures: Vec<Error>, notes: Vec<Note>) -> Self {
        Self {
            loaded,
            failures,
            note_details: notes,
        }
    }
}

/// One kind of data that was loaded. It displays as the line that the command prints.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedData {
    /// As in the `sources` view, such as `on-demand-prices`.
    pub kind: &'static str,
    /// The regions that it is for.
    pub regions: BTreeSet<String>,
    /// How many rows the sources had.
    pub rows: usize,
    /// Rows that are new to the catalog.
    pub added: usize,
    /// Rows that replaced a different one.
    pub changed: usize,
    /// Rows of the catalog that a complete list no longer has.
    pub removed: usize,
    /// Prices that a published catalog shows to be the same at a later date.
    pub confirmed: usize,
    /// Prices that are older than the current one, and went into history.
    pub archived: usize,
    /// Rows for which the catalog has newer or fuller data.
    pub ignored: usize,
}

impl LoadedData {
    /// `applied` is sorted by kind.
    pub(super) fn of_each_kind(applied: &[(SourceKey, Outcome)]) -> Vec<Self> {
        let kinds = applied.chunk_by(|(one, _), (next, _)| one.kind == next.kind);
        kinds.map(Self::of).collect()
    }

    fn of(applied: &[(SourceKey, Outcome)]) -> Self {
        let mut loaded = Self::default();
        for (key, outcome) in applied {
            loaded.kind = key.kind.as_str();
            loaded
                .regions
                .extend(key.region.as_ref().map(Region::to_string));
            loaded.rows += outcome.rows;
            loaded.added += outcome.added;
            loaded.changed += outcome.changed;
            loaded.removed += outcome.removed;
            loaded.confirmed += outcome.confirmed;
            loaded.archived += outcome.archived;
            loaded.ignored += outcome.ignored;
        }
        loaded
    }
}

impl Display for LoadedData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, count(self.rows, "row"))?;
        match (self.regions.first(), self.regions.len()) {
            (None, _) => {}
            (Some(region), 1) => write!(f, " in {region}")?,
            (_, regions) => write!(f, " in {regions} regions")?,
        }
        let changes = [
            (self.added, "added"),
            (self.changed, "changed"),
            (self.removed, "removed"),
            (self.confirmed, "the same at a later date"),
            (self.archived, "older, and kept as history"),
            (self.ignored, "skipped for newer or fuller data"),
        ];
        let changes = changes.iter().filter(|(rows, _)| *rows > 0);
        let changes = Vec::from_iter(changes.map(|(rows, words)| format!("{rows} {words}")));
        if changes.is_empty() {
            return f.write_str("; no change");
        }
        write!(f, "; {}", changes.join(", "))
    }
}
