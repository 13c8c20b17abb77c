//! All of AWS's documents in a file, since a group's template may stand in any of them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::cloudformation::Resolver;
use super::findings::Findings;
use super::launcher::{self, Launcher};
use super::{entry, links, requests};
use crate::error::Result;
use crate::input::document::Field;

#[derive(Default)]
pub struct Survey<'a> {
    launchers: Vec<Launcher<'a>>,
    /// For each document, the positions of its launchers.
    documents: Vec<Range<usize>>,
    /// The templates whose answer is that of a group which takes its types from them.
    taken: Option<BTreeSet<usize>>,
}

impl<'a> Survey<'a> {
    pub fn add(&mut self, document: &Field<'a>) -> Result<()> {
        let first = self.launchers.len();
        self.launchers.extend(launcher::find_all(document)?);
        self.documents.push(first..self.launchers.len());
        Ok(())
    }

    /// What one document asks for, once all are added; `None` if it has no group or the like.
    pub fn read(&mut self, document: usize) -> Result<Option<Findings>> {
        let all = self.launchers.as_slice();
        let taken = self.taken.get_or_insert_with(|| taken_templates(all));
        let positions = self.documents[document].clone();
        let Some(first) = all[positions.clone()].first() else {
            return Ok(None);
        };
        let mut found = Findings::default();
        for position in positions.filter(|position| !taken.contains(position)) {
            requests::read(&all[position], all, &mut found)?;
        }
        found.note_repeats(&first.document, 0);
        Ok(Some(found))
    }
}

fn taken_templates(all: &[Launcher]) -> BTreeSet<usize> {
    let mut taken = BTreeSet::new();
    for launcher in all {
        // A launcher that cannot be read is refused when its own turn comes.
        let entries = entry::all_of(launcher, &mut Resolver::new(&launcher.document));
        for entry in entries.unwrap_or_default() {
            if entry.choice(launcher.role).is_none() {
                taken.extend(links::template_of(launcher, &entry, all));
            }
        }
    }
    taken
}
