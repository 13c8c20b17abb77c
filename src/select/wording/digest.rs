//! The notes of many requests, each said once.

use std::collections::HashMap;

use crate::model::voice::Voice;
use crate::model::{Moment, Refresh};
use crate::request::Subject;
use crate::select::{Lack, Note};

/// How many of the requests that share a note are named.
const NAMED: usize = 2;
/// The same for requests that fail, which a reader will look for.
const NAMED_FAILURES: usize = 6;
/// More different notes than this are said before others are taken, which bounds memory.
const HELD_NOTES: usize = 10_000;

/// What makes notes the same, although their figures or types may differ.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Topic {
    LeftOut(Lack),
    CheaperOnArm,
    OtherQuota(String),
    Funnel,
    /// By the conditions that it would drop.
    Relax(Vec<String>),
    Text(String),
}

struct Entry {
    /// As the first request had it.
    text: String,
    is_uniform: bool,
    is_of_failures: bool,
    /// It is not why a request fails.
    is_advice: bool,
    count: usize,
    subjects: Vec<String>,
}

/// The request that a note is about.
#[derive(Clone, Copy)]
pub struct About<'a> {
    pub subject: Option<&'a Subject>,
    pub has_failed: bool,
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
    pub fn add(&mut self, note: &Note, voice: Voice, about: About) {
        let topic = match note {
            Note::StalePrices { oldest, refresh } => return self.add_staleness(*oldest, refresh),
            Note::Funnel { .. } => Some(Topic::Funnel),
            Note::Relax(relaxations) => {
                let conditions = relaxations.iter().map(|it| voice.origin_name(&it.dropped));
                Some(Topic::Relax(conditions.collect()))
            }
            // What an empty answer left out may be all that fits.
            _ if about.has_failed => None,
            Note::LeftOut { lack, .. } => Some(Topic::LeftOut(*lack)),
            Note::CheaperOnArm { .. } => Some(Topic::CheaperOnArm),
            Note::OtherQuota { quota, .. } => Some(Topic::OtherQuota(quota.clone())),
            _ => None,
        };
        match topic {
            Some(topic) => self.enter(topic, voice.note(note), about),
            None => self.add_text(voice.note(note), about),
        }
    }

    pub fn add_text(&mut self, text: String, about: About) {
        self.enter(Topic::Text(text.clone()), text, about);
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() >= HELD_NOTES
    }

    /// Takes out all but the notice of stale prices. The reasons of failures come last.
    pub fn take_lines(&mut self) -> Vec<String> {
        self.places.clear();
        self.entries.sort_by_key(|entry| entry.is_of_failures);
        self.entries.drain(..).map(Entry::into_line).collect()
    }

    pub fn stale_notice(self) -> Option<Note> {
        let (oldest, refresh) = self.staleness?;
        Some(Note::StalePrices { oldest, refresh })
    }

    fn enter(&mut self, topic: Topic, text: String, about: About) {
        let is_advice = !matches!(topic, Topic::Text(_));
        let place = *self.places.entry(topic).or_insert(self.entries.len());
        if place == self.entries.len() {
            self.entries.push(Entry {
                text: text.clone(),
                is_uniform: true,
                is_of_failures: true,
                is_advice,
                count: 0,
                subjects: Vec::new(),
            });
        }
        let entry = &mut self.entries[place];
        entry.count += 1;
        entry.is_uniform &= entry.text == text;
        entry.is_of_failures &= about.has_failed;
        if entry.subjects.len() < NAMED_FAILURES {
            entry.subjects.extend(about.subject.map(Subject::to_string));
        }
    }

    fn add_staleness(&mut self, oldest: Moment, refresh: &Refresh) {
        let (known, command) = self.staleness.get_or_insert((oldest, refresh.clone()));
        *known = oldest.min(*known);
        for region in &refresh.regions {
            if !command.regions.contains(region) {
                command.regions.push(region.clone());
            }
        }
    }
}

impl Entry {
    fn into_line(mut self) -> String {
        let named = match self.is_of_failures && !self.is_advice {
            true => NAMED_FAILURES,
            false => NAMED,
        };
        if self.count > named {
            self.subjects.truncate(1);
        }
        let Self { text, count, .. } = &self;
        let names = self.subjects.join(", ");
        match (self.subjects.as_slice(), *count) {
            ([], 1) => text.clone(),
            ([], _) => format!("{count} requests: {text}"),
            ([only], 1) => format!("{only}: {text}"),
            ([first, ..], _) if !self.is_uniform => {
                format!("{count} requests, such as {first}: {text}")
            }
            (named, _) if named.len() == *count => format!("{count} requests ({names}): {text}"),
            _ => format!("{count} requests, such as {names}: {text}"),
        }
    }
}
