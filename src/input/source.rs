//! What is to be read: files and folders, or text.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::error::Result;
use crate::io::files::{self, NamedFile};
use crate::io::text::{Text, display_name};
use crate::limits::JSON_FILE_BYTES;
use crate::model::words::some_of;

const TABLE_ENDINGS: [&str; 2] = ["csv", "tsv"];

/// Manifests, saved replies of AWS, Terraform's JSON or tables. Each is known by its content.
#[derive(Clone, Debug)]
pub struct Input(Vec<Part>);

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Paths(Vec<PathBuf>),
    /// What another reader has left of an input.
    Members(Vec<Member>),
}

/// One file or text, yet to be opened.
#[derive(Clone, Debug)]
pub(super) enum Member {
    Text { name: String, text: String },
    File(NamedFile),
}

impl Member {
    pub fn name(&self) -> String {
        match self {
            Self::Text { name, .. } => name.clone(),
            Self::File(file) => file.name(),
        }
    }

    pub fn file(&self) -> Option<&NamedFile> {
        match self {
            Self::Text { .. } => None,
            Self::File(file) => Some(file),
        }
    }

    pub fn is_from_folder(&self) -> bool {
        self.file().is_some_and(|file| file.is_from_folder)
    }

    pub fn open(&self) -> Result<Text> {
        match self {
            Self::Text { text, .. } => Text::new(Cursor::new(text.clone()), JSON_FILE_BYTES),
            Self::File(file) => file.open(),
        }
    }

    /// The same, to be opened again. A pipe cannot be, so its text is kept.
    pub fn kept(self, mut opened: Text) -> Result<Self> {
        if self.file().is_none_or(|file| file.path.is_file()) {
            return Ok(self);
        }
        let mut bytes = Vec::new();
        while opened
            .reader
            .by_ref()
            .take(1 << 20)
            .read_to_end(&mut bytes)?
            > 0
        {
            opened.meter.next_record();
        }
        Ok(Self::Text {
            name: self.name(),
            text: String::from_utf8_lossy(&bytes).into(),
        })
    }
}

impl Part {
    /// A folder gives its documents and tables, and its files that have one of `more_endings`.
    fn members(&self, more_endings: &[&str]) -> Result<Vec<Member>> {
        Ok(match self {
            Self::Text(text) => vec![Member::Text {
                name: "the input".into(),
                text: text.clone(),
            }],
            Self::Paths(paths) => {
                let endings = [files::DOCUMENTS, &TABLE_ENDINGS, more_endings].concat();
                let found = files::expand(paths, &endings)?;
                found.into_iter().map(Member::File).collect()
            }
            Self::Members(members) => members.clone(),
        })
    }
}

/// One file of an input.
pub(super) struct InputFile {
    pub name: String,
    /// It was found in a folder, where a file that holds nothing of interest is no mistake.
    pub is_from_folder: bool,
    pub is_stdin: bool,
    /// Which of the inputs that [`Input::and`] has joined it belongs to.
    pub part: usize,
}

impl InputFile {
    pub fn has_table_ending(&self) -> bool {
        files::ends_in(Path::new(&self.name), &TABLE_ENDINGS)
    }
}

impl Input {
    /// The content of one file.
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// Files, and folders of them. `-` is standard input.
    pub fn files(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let paths = paths.into_iter().map(Into::into);
        Self(vec![Part::Paths(paths.collect())])
    }

    /// Both, read as one. A selection refuses a part that it has no use for.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// What an error calls each part.
    pub(super) fn part_names(&self) -> Vec<String> {
        let name = |part: &Part| match part {
            Part::Text(_) => "the input".into(),
            Part::Paths(paths) => some_of(paths.iter().map(|path| display_name(path))),
            Part::Members(members) => some_of(members.iter().map(Member::name)),
        };
        self.0.iter().map(name).collect()
    }

    pub(super) fn of_members(members: Vec<Member>) -> Self {
        Self(vec![Part::Members(members)])
    }

    pub(super) fn members(&self, more_endings: &[&str]) -> Result<Vec<Member>> {
        self.check_stdin_once()?;
        let parts = self.0.iter().map(|part| part.members(more_endings));
        parts.flatten_ok().collect()
    }

    pub(super) fn each_file(
        &self,
        mut read: impl FnMut(InputFile, Text) -> Result<()>,
    ) -> Result<()> {
        self.check_stdin_once()?;
        for (part, content) in self.0.iter().enumerate() {
            for member in content.members(&[])? {
                let file = InputFile {
                    name: member.name(),
                    is_from_folder: member.is_from_folder(),
                    is_stdin: member.file().is_some_and(|it| it.path == Path::new("-")),
                    part,
                };
                read(file, member.open()?)?;
            }
        }
        Ok(())
    }

    fn check_stdin_once(&self) -> Result<()> {
        files::check_stdin_once(self.0.iter().flat_map(|part| match part {
            Part::Paths(paths) => paths.as_slice(),
            Part::Text(_) | Part::Members(_) => &[],
        }))
    }
}
