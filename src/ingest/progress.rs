//! Telling the caller how far a write has come.

use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Error, Spelling};
use crate::model::note::Note;

/// What happens while a catalog is written. A subject is a region or a public file. Several are
/// fetched at once, so their events interleave.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A step begins, such as a download.
    Step {
        /// What is being fetched.
        subject: &'a str,
        /// For people.
        message: &'a str,
    },
    /// A running count of bytes or pages. It comes too often for a log.
    Count {
        /// What is being fetched.
        subject: &'a str,
        /// For people.
        message: &'a str,
    },
    /// A subject is done, whether or not it succeeded.
    Done {
        /// What was fetched.
        subject: &'a str,
        /// For people.
        message: &'a str,
    },
    /// A note, as soon as it is known. The result has it too.
    Note(&'a Note),
    /// A source failed, and its data stays as it was.
    Failure(&'a Error),
}

pub type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// Hands events to the callback, and keeps the notes for the result. Clones share their notes.
#[derive(Clone)]
pub struct Reporter {
    callback: Callback,
    spelling: Spelling,
    notes: Arc<Mutex<Vec<Note>>>,
}

impl Reporter {
    pub fn new(callback: Callback, spelling: Spelling) -> Self {
        Self {
            callback,
            spelling,
            notes: Arc::default(),
        }
    }

    pub fn step(&self, subject: &str, message: &str) {
        (self.callback)(Progress::Step { subject, message });
    }

    pub fn count(&self, subject: &str, message: &str) {
        (self.callback)(Progress::Count { subject, message });
    }

    pub fn done(&self, subject: &str, message: &str) {
        (self.callback)(Progress::Done { subject, message });
    }

    pub fn failure(&self, error: &Error) {
        (self.callback)(Progress::Failure(error));
    }

    /// A note that was given before is dropped.
    pub fn note(&self, note: Note) {
        let note = note.spelled(self.spelling);
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(&note) {
            (self.callback)(Progress::Note(&note));
            notes.push(note);
        }
    }

    pub fn note_all<'a>(&self, notes: impl IntoIterator<Item = &'a Note>) {
        notes.into_iter().for_each(|note| self.note(note.clone()));
    }

    pub fn notes(&self) -> Vec<Note> {
        let notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        notes.clone()
    }
}
