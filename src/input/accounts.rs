//! What became of each file and object: read, known to be irrelevant, or to be reported.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Object, digest};
use super::kubernetes::known_kinds;
use super::notes::{self, on_all};
use super::source::InputFile;
use crate::error::{Error, Result, invalid};
use crate::model::note::Note;
use crate::model::words::{closest, count, did_you_mean, some_of};

#[derive(Default)]
pub struct Accounts {
    pub files: Vec<FileAccount>,
    /// The name of each object, by kind.
    kinds: BTreeMap<Kind, Vec<Option<String>>>,
    /// On the repeated keys of objects that have no request to carry the note.
    repeated_keys: Vec<Note>,
    /// Of each object whose kind looks like a typo.
    pub mistyped: Vec<u64>,
}

pub struct FileAccount {
    pub file: InputFile,
    pub contents: BTreeSet<Content>,
    pub is_blank: bool,
    /// A Kubernetes list in it lacks its last page.
    pub is_cut_off: bool,
    /// Why a table in a folder could not be read to its end.
    pub failure: Option<Error>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Objects(Kind),
    /// A table, a reply of AWS, a CloudFormation template or Terraform's JSON.
    Machines,
    /// A document of no known form, with its outline.
    Other(String),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    name: String,
    is_read: bool,
    /// For a kind that is not read, the known one that it looks like. The two are equal where
    /// only the API group differs.
    resembles: Option<&'static str>,
}

/// Which of the kinds that are read play no part in a question.
pub type Irrelevant<'a> = &'a [&'a str];

impl FileAccount {
    pub fn new(file: InputFile) -> Self {
        Self {
            file,
            contents: BTreeSet::new(),
            is_blank: false,
            is_cut_off: false,
            failure: None,
        }
    }

    pub fn add(&mut self, content: Content) {
        self.contents.insert(content);
    }

    pub fn has(&self, kind: &str) -> bool {
        let is_of_kind =
            |it: &Content| matches!(it, Content::Objects(own) if own.is_read && own.name == kind);
        self.contents.iter().any(is_of_kind)
    }

    pub fn has_machines(&self) -> bool {
        self.contents.contains(&Content::Machines)
    }

    pub fn has_other_documents(&self) -> bool {
        self.contents.iter().any(is_other)
    }

    pub fn has_only_other_documents(&self) -> bool {
        self.has_other_documents() && self.contents.iter().all(is_other)
    }

    /// An empty file that was named is more likely a command that failed.
    pub fn check_not_blank(&self) -> Result<()> {
        if self.is_blank && !self.file.is_from_folder {
            return Err(invalid!("it is empty").at(&self.file.name));
        }
        Ok(())
    }
}

impl Accounts {
    pub fn add_object(&mut self, file: &mut FileAccount, object: &Object, is_read: bool) {
        let mut kind = Kind {
            name: object.kind().into(),
            is_read,
            resembles: None,
        };
        if !is_read {
            // Other projects have a Node of their own, which is no machine.
            let node = object.api_group.is_none().then_some("Node");
            kind.resembles = closest(object.kind(), known_kinds().chain(node));
        }
        if kind.resembles.is_some() {
            self.mistyped.push(digest(object.node.value));
        }
        for mut note in object.node.repeated_keys().into_iter().filter(|_| is_read) {
            note.message = format!("{}: {note}", object.subject);
            self.repeated_keys.push(note);
        }
        let names = self.kinds.entry(kind.clone()).or_default();
        names.push(object.subject.name.clone());
        file.add(Content::Objects(kind));
    }

    /// The notes on what a question passes over, and on what is missing from the files.
    /// `has_unused` tells whether a file holds a document that the question has no use for.
    pub fn notes(
        &self,
        irrelevant: Irrelevant,
        has_unused: impl Fn(&FileAccount) -> bool,
    ) -> Vec<Note> {
        let mut notes = Vec::new();
        let mut ignored = Vec::new();
        for (kind, names) in &self.kinds {
            let objects = in_brief(&kind.name, names);
            if let Some(meant) = kind.resembles {
                let why = if kind.name == meant {
                    ", for its apiVersion".into()
                } else {
                    did_you_mean(Some(meant))
                };
                let message = format!("{}: passed over {objects}{why}", self.files_of(&[kind]));
                notes.push(notes::UNKNOWN_KIND.note(message).about([&kind.name]));
            } else if !kind.is_read || irrelevant.contains(&kind.name.as_str()) {
                ignored.push((kind, objects));
            }
        }
        notes.extend(on_all(
            notes::LIST_CUT_OFF,
            "a list ends at a continue token, so objects are missing",
            self.names(|file| file.is_cut_off),
        ));
        notes.extend(self.repeated_keys.iter().cloned());
        if !ignored.is_empty() {
            let (kinds, words): (Vec<_>, Vec<_>) = ignored.into_iter().unzip();
            let message = format!(
                "{}: passed over {}",
                self.files_of(&kinds),
                words.join(", ")
            );
            let kinds = kinds.iter().map(|kind| &kind.name);
            notes.push(notes::IGNORED_OBJECTS.note(message).about(kinds));
        }
        notes.extend(on_all(
            notes::IGNORED_DOCUMENTS,
            "passed over documents that have no bearing on this, in",
            self.names(has_unused),
        ));
        notes
    }

    /// The name of the file that holds these kinds, or the number of such files.
    fn files_of(&self, kinds: &[&Kind]) -> String {
        let is_wanted = |it: &Content| matches!(it, Content::Objects(own) if kinds.contains(&own));
        match &self.names(|file| file.contents.iter().any(is_wanted))[..] {
            [name] => name.clone(),
            names => count(names.len(), "file"),
        }
    }

    fn names(&self, is_wanted: impl Fn(&FileAccount) -> bool) -> Vec<String> {
        let files = self.files.iter().filter(|file| is_wanted(file));
        files.map(|account| account.file.name.clone()).collect()
    }
}

fn is_other(content: &Content) -> bool {
    matches!(content, Content::Other(_))
}

/// What the files hold, for the error of an input that has nothing to answer.
pub fn summary<'a>(files: impl IntoIterator<Item = &'a FileAccount>) -> String {
    let contents = BTreeSet::from_iter(files.into_iter().flat_map(|file| &file.contents));
    if contents.is_empty() {
        return "it is empty".into();
    }
    let words = contents.into_iter().map(|content| match content {
        Content::Machines => "machines or templates".into(),
        Content::Other(outline) => outline.clone(),
        Content::Objects(Kind {
            name, resembles, ..
        }) => match resembles {
            Some(known) if known == name => format!("a {name} of another apiVersion"),
            Some(meant) => format!("the kind {name} (did you mean '{meant}'?)"),
            None => format!("the kind {name}"),
        },
    });
    format!("it has only {}", some_of(words))
}

/// Such as `Service web`, or `ConfigMap (3)`.
fn in_brief(kind: &str, names: &[Option<String>]) -> String {
    match names {
        [Some(name)] => format!("{kind} {name}"),
        _ => format!("{kind} ({})", names.len()),
    }
}
