//! The two keys that hold the notes of a JSON answer.

use serde::Serialize;

use crate::model::note::Note;

/// An object, with `notes` and `note_details` after its own keys.
#[derive(Serialize)]
pub struct Noted<'a, T> {
    #[serde(flatten)]
    answer: T,
    notes: Vec<&'a str>,
    note_details: &'a [Note],
}

impl<'a, T> Noted<'a, T> {
    /// The notes must already be spelled for their reader.
    pub fn new(answer: T, notes: &'a [Note]) -> Self {
        Self {
            answer,
            notes: notes.iter().map(|note| note.message.as_str()).collect(),
            note_details: notes,
        }
    }
}
