//! What is to be read: files and folders, or text.

use std::io::Cursor;
use std::path::PathBuf;

use crate::error::Result;
use crate::io::files;
use crate::io::text::Text;
use crate::limits::JSON_FILE_BYTES;

/// Manifests, saved replies of AWS, Terraform's JSON or tables. Each is known by its content.
#[derive(Clone, Debug)]
pub struct Input(Source);

#[derive(Clone, Debug)]
enum Source {
    Text(String),
    Paths(Vec<PathBuf>),
}

impl Input {
    /// The content of one file.
    pub fn text(text: impl Into<String>) -> Self {
        Self(Source::Text(text.into()))
    }

    /// Files, and folders of them. `-` is standard input.
    pub fn files(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self(Source::Paths(paths.into_iter().map(Into::into).collect()))
    }

    /// Hands `read` the name and text of each file, and whether it was found in a folder.
    #[allow(dead_code)]
    pub(crate) fn each_file(
        &self,
        endings: &[&str],
        mut read: impl FnMut(&str, Text, bool) -> Result<()>,
    ) -> Result<()> {
        match &self.0 {
            Source::Text(text) => {
                let text = Text::new(Cursor::new(text.clone()), JSON_FILE_BYTES)?;
                read("the input", text, false)
            }
            Source::Paths(paths) => {
                for file in files::expand(paths, endings)? {
                    read(&file.name(), file.open()?, file.is_from_folder)?;
                }
                Ok(())
            }
        }
    }
}
