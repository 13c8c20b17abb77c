//! The files that a command's arguments name.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{At, Result, bail};
use crate::io::text::{Text, display_name};
use crate::limits::JSON_FILE_BYTES;

/// The endings of manifests and of saved JSON.
pub const DOCUMENTS: &[&str] = &["yaml", "yml", "json"];

const STDIN: &str = "-";

#[derive(Clone, Debug)]
pub struct NamedFile {
    pub path: PathBuf,
    /// It was found in a folder, where files about other things are to be expected.
    pub is_from_folder: bool,
}

impl NamedFile {
    pub fn name(&self) -> String {
        display_name(&self.path)
    }

    pub fn open(&self) -> Result<Text> {
        Text::open(&self.path, JSON_FILE_BYTES).at(self.name())
    }
}

/// With no file named, what is piped in. `verb` is what the command would do with it.
pub fn or_stdin(paths: Vec<PathBuf>, verb: &str) -> Result<Vec<PathBuf>> {
    if !paths.is_empty() {
        return Ok(paths);
    }
    if std::io::stdin().is_terminal() {
        bail!("there is nothing to {verb}; name a file or a folder, or pipe one in");
    }
    Ok(vec![STDIN.into()])
}

pub fn check_stdin_once<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let pipes = paths.into_iter().filter(|path| *path == Path::new(STDIN));
    if pipes.count() > 1 {
        bail!("stdin can be read only once; save one of the inputs to a file");
    }
    Ok(())
}

/// Each file as it is given, and for a folder the files below it that have one of `endings`, by
/// name. Hidden files and folders are passed over. A file that is named beside its folder comes once.
pub fn expand(paths: &[PathBuf], endings: &[&str]) -> Result<Vec<NamedFile>> {
    check_stdin_once(paths)?;
    let mut files = Vec::new();
    for given in paths {
        let is_from_folder = given.is_dir();
        let found = if is_from_folder {
            below(given, endings)?
        } else {
            vec![given.clone()]
        };
        files.extend(found.into_iter().map(|path| NamedFile {
            path,
            is_from_folder,
        }));
    }
    let mut seen = HashSet::new();
    files.retain(|NamedFile { path, .. }| seen.insert(path.canonicalize().unwrap_or(path.clone())));
    Ok(files)
}

fn below(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.path());
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_shown) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if is_stray_link(&error, endings) => continue,
            Err(error) => bail!("{}: {error}", display_name(folder)),
        };
        if entry.file_type().is_file() && ends_in(entry.path(), endings) {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        bail!(
            "{}: the folder has no file that ends in .{}; name the files themselves",
            display_name(folder),
            endings.join(", .")
        );
    }
    Ok(files)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// A link that leads back up, or that leads nowhere and would not have been read, such as an
/// editor's lock.
fn is_stray_link(error: &walkdir::Error, endings: &[&str]) -> bool {
    let is_dangling = |path: &&Path| path.is_symlink() && !path.exists();
    let dangling = error.path().filter(is_dangling);
    error.loop_ancestor().is_some()
        || dangling.is_some_and(|path| is_hidden(path) || !ends_in(path, endings))
}

pub fn ends_in(file: &Path, endings: &[&str]) -> bool {
    let name = file.to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| endings.contains(&ending))
}
