//! What writing a slice did, and what its user should know.

use std::collections::BTreeMap;

use crate::model::note::Note;
use crate::model::words::Notes;

/// What a slice did to the catalog.
#[derive(Debug, Default)]
pub struct Outcome {
    pub changes: BTreeMap<Change, usize>,
    pub notes: Notes<Note>,
    /// It lacks rows that it should have, so its version is worth fetching again.
    pub(super) looks_incomplete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Added,
    Changed,
    Removed,
    /// Older than the current price, so it went into history.
    Archived,
    /// Older or poorer than what the catalog has.
    Ignored,
}

impl Outcome {
    pub(super) fn record(&mut self, change: Change) {
        self.record_many(change, 1);
    }

    pub(super) fn record_many(&mut self, change: Change, rows: usize) {
        if rows > 0 {
            *self.changes.entry(change).or_default() += rows;
        }
    }
}
