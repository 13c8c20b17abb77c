//! What is to be read: files and folders, or text.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::io::files;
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
        };
        self.0.iter().map(name).collect()
    }

    pub(super) fn each_file(
        &self,
        mut read: impl FnMut(InputFile, Text) -> Result<()>,
    ) -> Result<()> {
        let endings = [files::DOCUMENTS, &TABLE_ENDINGS].concat();
        files::check_stdin_once(self.0.iter().flat_map(|part| match part {
            Part::Text(_) => [].as_slice(),
            Part::Paths(paths) => paths,
        }))?;
        for (part, content) in self.0.iter().enumerate() {
            match content {
                Part::Text(text) => {
                    let file = InputFile {
                        name: "the input".into(),
                        is_from_folder: false,
                        is_stdin: false,
                        part,
                    };
                    read(file, Text::new(Cursor::new(text.clone()), JSON_FILE_BYTES)?)?;
                }
                Part::Paths(paths) => {
                    for found in files::expand(paths, &endings)? {
                        let file = InputFile {
                            name: found.name(),
                            is_from_folder: found.is_from_folder,
                            is_stdin: found.path == Path::new("-"),
                            part,
                        };
                        read(file, found.open()?)?;
                    }
                }
            }
        }
        Ok(())
    }
}
