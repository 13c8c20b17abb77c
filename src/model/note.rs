//! The one kind of note: what the reader of an answer should know beside it.

use serde::Serialize;

use crate::error::Spelling;

/// How much a note weighs. `--strict`, "at least" and the limits of a bill go by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Advice.
    Info,
    /// The input does not say, and the usual value was taken.
    Assumption,
    /// The input says something that was not read, applied or priced, or contradicts itself.
    Shortfall,
}

/// A kind of note. Each folder declares its own with [`codes!`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code {
    /// In kebab case. Scripts test for it, so it never changes.
    pub name: &'static str,
    pub severity: Severity,
    /// Whether a bill with this note could be higher than its total.
    pub may_hide_cost: bool,
    /// Whether standard error leaves it out where other notes are enough to read.
    pub is_tip: bool,
    /// Its line in the manual.
    pub meaning: &'static str,
}

impl Code {
    pub const fn info(name: &'static str, meaning: &'static str) -> Self {
        Self::new(Severity::Info, name, meaning)
    }

    /// Advice that an answer is sound without.
    pub const fn tip(name: &'static str, meaning: &'static str) -> Self {
        Self::info(name, meaning).giving_way()
    }

    pub const fn assumption(name: &'static str, meaning: &'static str) -> Self {
        Self::new(Severity::Assumption, name, meaning)
    }

    pub const fn shortfall(name: &'static str, meaning: &'static str) -> Self {
        Self::new(Severity::Shortfall, name, meaning)
    }

    /// For a shortfall that cannot make a bill higher, and so leaves its total complete.
    pub const fn hiding_no_cost(mut self) -> Self {
        self.may_hide_cost = false;
        self
    }

    /// For a note that is too slight to crowd out others.
    pub const fn giving_way(mut self) -> Self {
        self.is_tip = true;
        self
    }

    const fn new(severity: Severity, name: &'static str, meaning: &'static str) -> Self {
        Self {
            name,
            severity,
            may_hide_cost: matches!(severity, Severity::Shortfall),
            is_tip: false,
            meaning,
        }
    }

    /// A note of this kind. Write each setting in the message with [`flag`].
    pub fn note(self, message: impl Into<String>) -> Note {
        Note {
            code: self.name,
            severity: self.severity,
            subjects: Vec::new(),
            message: message.into(),
            may_hide_cost: self.may_hide_cost,
            is_tip: self.is_tip,
            heading: None,
        }
    }
}

/// Declares a constant for each code, and `CODES`, from which the manual's list is written.
macro_rules! codes {
    ($($constant:ident = $code:expr;)*) => {
        $(pub const $constant: $crate::model::note::Code = $code;)*

        #[cfg(test)]
        pub const CODES: &[$crate::model::note::Code] = &[$($constant),*];
    };
}

pub(crate) use codes;

/// Something that the reader of an answer should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, derive_more::Display)]
#[display("{message}")]
#[non_exhaustive]
pub struct Note {
    /// The kind of note, in kebab case. Codes are stable, and the manual lists them.
    pub code: &'static str,
    /// How much it weighs.
    pub severity: Severity,
    /// The objects, files, types or zones that it is about.
    pub subjects: Vec<String>,
    /// One sentence for people. Its wording may change.
    pub message: String,
    #[serde(skip)]
    may_hide_cost: bool,
    #[serde(skip)]
    pub(crate) is_tip: bool,
    /// Set for a note that a page puts in its heading, in these words, and not among its notes.
    #[serde(skip)]
    pub(crate) heading: Option<Box<str>>,
}

impl Note {
    /// Whether it fails a strict check.
    pub fn is_shortfall(&self) -> bool {
        self.severity == Severity::Shortfall
    }

    /// Whether a bill with this note could be higher than its total.
    pub(crate) fn may_hide_cost(&self) -> bool {
        self.may_hide_cost
    }

    pub(crate) fn is(&self, code: Code) -> bool {
        self.code == code.name
    }

    pub(crate) fn about(mut self, subjects: impl IntoIterator<Item = impl ToString>) -> Self {
        let subjects = subjects.into_iter().map(|subject| subject.to_string());
        self.subjects.extend(subjects);
        self
    }

    /// Writes each [`flag`] as its reader knows it. This is the last step before a note leaves.
    pub(crate) fn spelled(mut self, spelling: Spelling) -> Self {
        self.message = spell(self.message, spelling);
        self
    }
}

/// A setting within a message: `--region` on the command line, and `region` in the library.
pub fn flag(name: &str) -> String {
    Spelling::LATER.of(name)
}

/// Writes each [`flag`] in the text as its reader knows it.
pub fn spell(text: String, spelling: Spelling) -> String {
    if !text.contains(Spelling::LATER.prefix) {
        return text;
    }
    text.replace(Spelling::LATER.prefix, spelling.prefix)
}

/// The `notes` of an answer, which stand beside its `note_details`.
pub fn messages(notes: &[Note]) -> Vec<String> {
    notes.iter().map(|note| note.message.clone()).collect()
}
