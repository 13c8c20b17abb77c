//! What an update brought back.

use crate::error::Error;
use crate::ingest::notes::none_listed;
use crate::model::note::Note;
use crate::model::{Content, Moment, Slice};

#[derive(Default)]
pub struct Fetched {
    pub slices: Vec<Slice>,
    /// From the undocumented feeds. If the catalog refuses one, the update has not failed.
    pub optional_slices: Vec<Slice>,
    pub notes: Vec<Note>,
    pub failures: Vec<Error>,
    /// Some price list was not fetched because the catalog has it.
    pub is_partly_current: bool,
}

impl Fetched {
    pub(super) fn merge(&mut self, other: Self) {
        self.slices.extend(other.slices);
        self.optional_slices.extend(other.optional_slices);
        self.notes.extend(other.notes);
        self.failures.extend(other.failures);
        self.is_partly_current |= other.is_partly_current;
    }

    /// Adds `empty` if a complete listing had no prices of its kind. The catalog then refuses it
    /// if that would wipe prices that it has.
    pub(super) fn add_if_missing(&mut self, empty: Content, origin: &str, as_of: Moment) {
        let (kind, os) = (empty.kind(), empty.os());
        let is_listed = |slice: &Slice| (slice.content.kind(), slice.content.os()) == (kind, os);
        if self.slices.iter().any(is_listed) {
            return;
        }
        if let Some(region) = empty.region() {
            let os = os.map(|os| format!("{os} ")).unwrap_or_default();
            let prices = os + kind.noun();
            self.notes.push(none_listed(origin, &prices, region));
        }
        self.slices.push(Slice::new(origin, as_of, empty));
    }
}

/// Why the public files are read in place of the APIs.
pub struct Fallback {
    pub cause: String,
    /// The user has credentials, and expects them to be used.
    pub is_surprising: bool,
}

impl Fallback {
    pub(super) fn because(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            is_surprising: false,
        }
    }
}
