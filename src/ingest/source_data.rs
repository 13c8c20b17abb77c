//! Collecting what one source holds.

use std::collections::BTreeMap;

use super::notes::{self, Skip};
use crate::error::Result;
use crate::model::note::{Note, flag};
use crate::model::words::Notes;
use crate::model::{Content, Moment, OptionalPrices, Os, Region, Slice};

/// What the user says about a source, for where the source itself is silent.
#[derive(Clone)]
pub struct Hints {
    pub origin: String,
    pub date: Option<Moment>,
    pub now: Moment,
    pub region: Option<Region>,
    /// If empty: Linux from an offer file, and every system from the rest.
    pub systems: Vec<Os>,
    pub optional: OptionalPrices,
    pub own_zone_names: bool,
}

impl Hints {
    pub fn new(origin: impl Into<String>, now: Moment) -> Self {
        Self {
            origin: origin.into(),
            date: None,
            now,
            region: None,
            systems: Vec::new(),
            optional: OptionalPrices::default(),
            own_zone_names: true,
        }
    }

    pub(super) fn wants(&self, os: Os) -> bool {
        self.systems.is_empty() || self.systems.contains(&os)
    }

    /// As [`Self::wants`], for a file that lists every system, of which only Linux loads unasked.
    pub(super) fn wants_of_all(&self, os: Os) -> bool {
        self.systems.contains(&os) || self.systems.is_empty() && os == Os::Linux
    }

    pub(super) fn wants_spot(&self, os: Os) -> bool {
        os.spot_name().is_some() && self.wants(os)
    }
}

/// What one source held.
pub struct SourceData {
    pub(super) hints: Hints,
    pub slices: Vec<Slice>,
    pub(super) notes: Notes<Note>,
    skipped: BTreeMap<Skip, usize>,
    /// Some of it had no date and took the present one.
    pub is_dated_now: bool,
}

impl SourceData {
    pub(super) fn new(hints: Hints) -> Self {
        Self {
            hints,
            slices: Vec::new(),
            notes: Notes::default(),
            skipped: BTreeMap::new(),
            is_dated_now: false,
        }
    }

    pub(super) fn skip(&mut self, reason: Skip) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    /// Skips a row, for a function that returns `None` for such a row.
    pub(super) fn skipped<T>(&mut self, reason: Skip) -> Result<Option<T>> {
        self.skip(reason);
        Ok(None)
    }

    /// Adds a slice of the date that the source states, else the user's, else now.
    pub(super) fn push(&mut self, content: Content, stated: Option<Moment>) {
        let Hints { date, now, .. } = self.hints;
        match (stated, date) {
            (Some(stated), Some(given)) if stated.date() != given.date() => {
                let message = format!(
                    "it carries its own date, so {} does not apply",
                    flag("date")
                );
                self.notes.add(notes::OWN_DATE.note(message));
            }
            (None, None) => self.is_dated_now = true,
            _ => {}
        }
        let as_of = stated.or(date).unwrap_or(now);
        if now.0.saturating_add(86_400) < as_of.0 {
            let message =
                format!("{as_of} is in the future, so these rows will outrank updates until then");
            self.notes.add(notes::FUTURE_DATE.note(message));
        }
        if let Some(region) = content.region()
            && let Some(meant) = region.likely_meant()
        {
            let message = format!(
                "{region} is no region that ec2db knows, but is loaded; did you mean '{meant}'?"
            );
            self.notes
                .add(notes::NEW_REGION.note(message).about([region]));
        }
        self.slices
            .push(Slice::new(&self.hints.origin, as_of, content));
    }

    /// Adds the slices of one price list.
    pub(super) fn push_versioned(
        &mut self,
        contents: Vec<Content>,
        stated: Option<Moment>,
        version: Option<String>,
    ) {
        for content in contents {
            let index = self.slices.len();
            self.push(content, stated);
            self.slices[index].version.clone_from(&version);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.slices.iter().all(|slice| match &slice.content {
            Content::Prices(set) => set.is_empty(),
            content => content.row_count() == 0,
        })
    }

    /// The last of them says what was skipped.
    pub fn into_notes(mut self) -> Vec<Note> {
        if !self.skipped.is_empty() {
            self.notes.add(notes::rows_skipped(&self.skipped));
        }
        self.notes.into_vec()
    }
}
