//! What an update brought back.

use std::collections::BTreeSet;

use crate::error::Error;
use crate::ingest::notes::none_listed;
use crate::ingest::source_data::SourceData;
use crate::model::note::Note;
use crate::model::{Content, Moment, Offerings, PriceSet, Slice, SourceKey, SourceKind};

#[derive(Default)]
pub struct Fetched {
    pub slices: Vec<Slice>,
    /// The undocumented feeds. If the catalog refuses a slice of one, the update has not failed.
    pub optional_origins: BTreeSet<String>,
    pub notes: Vec<Note>,
    pub failures: Vec<Error>,
    /// Some price list was not fetched because the catalog has it.
    pub is_partly_current: bool,
}

impl Fetched {
    /// Takes a complete listing. For each of the `expected` keys that it lacks, it gains an empty
    /// slice, which the catalog refuses if that would wipe what it has.
    pub(super) fn of(mut data: SourceData, expected: &[SourceKey], as_of: Moment) -> Self {
        for key in expected {
            if data.slices.iter().any(|slice| slice.key == *key) {
                continue;
            }
            data.notes.add(none_listed(&data.hints.origin, key));
            // No list ends the prices of other products.
            if key.kind.product().is_some() {
                continue;
            }
            let empty = match key.kind {
                SourceKind::Offerings => Content::Offerings {
                    by_zone: Offerings::new(),
                    is_one_page: false,
                },
                _ => Content::Prices(PriceSet::default()),
            };
            data.push(key.clone(), empty, Some(as_of)).is_whole = true;
        }
        Self {
            slices: data.slices,
            notes: data.notes.into_vec(),
            ..Self::default()
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.slices.extend(other.slices);
        self.optional_origins.extend(other.optional_origins);
        self.notes.extend(other.notes);
        self.failures.extend(other.failures);
        self.is_partly_current |= other.is_partly_current;
    }
}
