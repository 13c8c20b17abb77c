//! Where an export goes.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::catalog::BAKED_IN_NAME;
use crate::error::{At, Result, invalid};
use crate::io::atomic::Replacement;

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Stdout,
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Stream(&'a Path),
    File(&'a Path),
}

fn is_stream(path: &Path) -> bool {
    const DESCRIPTORS: [&str; 3] = ["/dev/stderr", "/dev/fd", "/proc/self/fd"];
    let is_special = |metadata: fs::Metadata| !metadata.is_file() && !metadata.is_dir();
    DESCRIPTORS.iter().any(|folder| path.starts_with(folder))
        || path.metadata().is_ok_and(is_special)
}

impl<'a> Destination<'a> {
    /// An export leaves things out, so it may not replace the catalog that it was made from.
    pub fn new(path: &'a Path, catalog_name: &str) -> Result<Self> {
        if path == "-" || path == "/dev/stdout" {
            return Ok(Self::Stdout);
        }
        if is_stream(path) {
            return Ok(Self::Stream(path));
        }
        if catalog_name != BAKED_IN_NAME
            && let (Ok(target), Ok(catalog)) =
                (fs::canonicalize(path), fs::canonicalize(catalog_name))
            && target == catalog
        {
            let error = invalid!("{} is the catalog that is being read", path.display());
            return Err(error.advising("name another file with {out}"));
        }
        Ok(Self::File(path))
    }

    /// SQLite writes only to files, so for a stream `publish` gets a temporary one.
    pub fn write_database(self, publish: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        match self {
            Self::File(path) => publish(path),
            Self::Stdout if io::stdout().is_terminal() => {
                let error = invalid!("a SQLite file is not for a terminal");
                Err(error.advising("give {out} FILE, or redirect the output"))
            }
            Self::Stdout | Self::Stream(_) => {
                let folder = tempfile::tempdir().at("the temporary folder")?;
                let path = folder.path().join("catalog.sqlite");
                publish(&path)?;
                self.write(&mut File::open(path)?)
            }
        }
    }

    pub fn write(self, content: &mut dyn io::Read) -> Result<()> {
        let mut copy_to = |out: &mut dyn Write| io::copy(content, out).and_then(|_| out.flush());
        match self {
            Self::Stdout => copy_to(&mut io::stdout().lock()).at("stdout"),
            Self::Stream(path) => {
                let mut file = File::options().append(true).open(path).at(path.display())?;
                copy_to(&mut file).at(path.display())
            }
            Self::File(path) => {
                let file = Replacement::begin(path, &|| {}).at(path.display())?;
                copy_to(&mut file.file()).at(path.display())?;
                file.commit().at(path.display())
            }
        }
    }
}
