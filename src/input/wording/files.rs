//! What files say beside their requests. The kinds that they pass over take one line in all.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::voice::Voice;
use crate::model::words::count;
use crate::request::{DocumentNote, PassedOver};

#[derive(Default)]
pub struct FileNotes {
    /// Each with the name of its file.
    own_lines: Vec<(String, DocumentNote)>,
    kinds: BTreeMap<String, Objects>,
    files_with_kinds: BTreeSet<String>,
}

#[derive(Default)]
struct Objects {
    count: usize,
    first_name: Option<String>,
}

impl FileNotes {
    pub fn add(&mut self, file: &str, notes: impl IntoIterator<Item = DocumentNote>) {
        for note in notes {
            // A kind that may be a slip for one that is read keeps its own line.
            if let DocumentNote::PassedOver(part) = &note
                && let PassedOver::Objects {
                    kind,
                    count,
                    names,
                    resembles: None,
                } = &**part
            {
                let objects = self.kinds.entry(kind.clone()).or_default();
                objects.count += count;
                objects.first_name = objects.first_name.take().or(names.first().cloned());
                self.files_with_kinds.insert(file.into());
            } else {
                self.own_lines.push((file.into(), note));
            }
        }
    }

    pub fn lines(&self, voice: Voice) -> Vec<String> {
        let own = self.own_lines.iter();
        let own = own.map(|(file, note)| format!("{file}: {}", voice.document_note(note)));
        own.chain(self.kinds_line()).collect()
    }

    fn kinds_line(&self) -> Option<String> {
        let files = match self.files_with_kinds.len() {
            ..=1 => self.files_with_kinds.first()?.clone(),
            several => count(several, "file"),
        };
        let word = |(kind, objects): (&String, &Objects)| match (objects.count, &objects.first_name)
        {
            (1, Some(name)) => format!("{kind} {name}"),
            (number, _) => format!("{kind} ({number})"),
        };
        let kinds = Vec::from_iter(self.kinds.iter().map(word));
        Some(format!("{files}: passed over {}", kinds.join(", ")))
    }
}
