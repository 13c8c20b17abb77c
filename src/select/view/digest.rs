//! The notes of many requests, each said once.

use std::collections::HashMap;

use itertools::Itertools;

use crate::model::note::Note;
use crate::model::{Moment, Refresh};
use crate::request::Subject;
use crate::select::Selection;
use crate::select::notes::{self, *};

/// How many of the requests that share a note are named.
const NAMED: usize = 2;
/// The same for requests that fail, which a reader will look for.
const NAMED_FAILURES: usize = 6;
/// More different notes than this are said before others are taken, which bounds memory.
const HELD_NOTES: usize = 10_000;

/// Notes of one topic are said once: a code, and whatever else must agree.
type Topic = (&'static str, Vec<String>);

/// The topic of a note whose figures or types may differ from one request to the next.
fn advice_topic(note: &Note, has_failed: bool) -> Option<Topic> {
    let by_code = [
        LEFT_OUT_UNPRICED,
        LEFT_OUT_WITHOUT_SPOT,
        LEFT_OUT_UNCONFIRMED,
        LEFT_OUT_WITHOUT_BAND,
        CHEAPER_ON_ARM,
        OUTRANKED_BY_CREDITS,
    ];
    // What an empty answer left out may be all that fits, so there the figures are kept apart.
    let is_by_code = !has_failed && by_code.iter().any(|code| note.is(*code));
    if is_by_code || note.is(REMOVED_BY_CONDITION) {
        return Some((note.code, Vec::new()));
    }
    let is_by_subjects = note.is(RELAX) || (!has_failed && note.is(OTHER_QUOTA));
    is_by_subjects.then(|| (note.code, note.subjects.clone()))
}

struct Entry {
    /// As the first request had it.
    note: Note,
    is_uniform: bool,
    is_of_failures: bool,
    /// The note is advice, and not the reason that a request failed.
    is_advice: bool,
    count: usize,
    subjects: Vec<String>,
}

#[derive(Default)]
pub struct Digest {
    /// In the order that they arose.
    entries: Vec<Entry>,
    places: HashMap<Topic, usize>,
    /// The oldest price, and the command that refreshes the regions of all the requests.
    staleness: Option<(Moment, Refresh)>,
}

impl Digest {
    /// `is_named` where there are several requests to tell apart.
    pub fn add(&mut self, note: &Note, selection: &Selection, is_named: bool) {
        if let Some((oldest, refresh)) = &selection.context.stale
            && note.is(STALE_PRICES)
        {
            return self.add_staleness(*oldest, refresh);
        }
        let has_failed = !selection.satisfied;
        let topic = advice_topic(note, has_failed);
        let is_advice = topic.is_some();
        let topic = topic.unwrap_or_else(|| (note.code, vec![note.message.clone()]));
        let place = *self.places.entry(topic).or_insert(self.entries.len());
        if place == self.entries.len() {
            self.entries.push(Entry {
                note: note.clone(),
                is_uniform: true,
                is_of_failures: true,
                is_advice,
                count: 0,
                subjects: Vec::new(),
            });
        }
        let entry = &mut self.entries[place];
        entry.count += 1;
        entry.is_uniform &= entry.note.message == note.message;
        entry.is_of_failures &= has_failed;
        if is_named && entry.subjects.len() < NAMED_FAILURES {
            let subject = selection.context.subject.as_ref();
            entry.subjects.extend(subject.map(Subject::to_string));
        }
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= HELD_NOTES
    }

    /// Takes out all but the notice of stale prices. The reasons of failures come last.
    pub fn take_notes(&mut self) -> Vec<Note> {
        self.places.clear();
        self.entries.sort_by_key(|entry| entry.is_of_failures);
        self.entries.drain(..).map(Entry::into_note).collect()
    }

    pub fn stale_notice(&self) -> Option<Note> {
        let (oldest, refresh) = self.staleness.as_ref()?;
        Some(notes::stale_prices(*oldest, refresh))
    }

    fn add_staleness(&mut self, oldest: Moment, refresh: &Refresh) {
        let (known, command) = self.staleness.get_or_insert((oldest, refresh.clone()));
        *known = oldest.min(*known);
        let regions = command.regions.iter().chain(&refresh.regions);
        command.regions = regions.unique().cloned().collect();
    }
}

impl Entry {
    fn into_note(mut self) -> Note {
        let is_a_reason = self.is_of_failures && !self.is_advice;
        let named = if is_a_reason { NAMED_FAILURES } else { NAMED };
        if self.count > named {
            self.subjects.truncate(1);
        }
        let (text, count) = (&self.note.message, &self.count);
        let names = self.subjects.join(", ");
        self.note.message = match (self.subjects.as_slice(), *count) {
            ([], 1) => text.clone(),
            ([], _) => format!("{count} requests: {text}"),
            ([only], 1) => format!("{only}: {text}"),
            ([first, ..], _) if !self.is_uniform => {
                format!("{count} requests, such as {first}: {text}")
            }
            (named, _) if named.len() == *count => format!("{count} requests ({names}): {text}"),
            _ => format!("{count} requests, such as {names}: {text}"),
        };
        self.note
    }
}
