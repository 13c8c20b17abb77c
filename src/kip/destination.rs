//! Where an export goes.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::catalog::{BAKED_IN_NAME, Draft, Store, Trim};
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
    pub fn new(out: Option<&'a Path>) -> Self {
        match out.filter(|path| *path != "-" && *path != "/dev/stdout") {
            None => Self::Stdout,
            Some(path) if is_stream(path) => Self::Stream(path),
            Some(path) => Self::File(path),
        }
    }

    /// An export leaves things out, so it never replaces what it was made from.
    fn spare(self, source: &Store) -> Result<()> {
        if let Self::File(path) = self
            && source.name() != BAKED_IN_NAME
            && let (Ok(target), Ok(catalog)) =
                (fs::canonicalize(path), fs::canonicalize(source.name()))
            && target == catalog
        {
            let error = invalid!("{} is the catalog that is being read", path.display());
            return Err(error.advising("name another file with {out}"));
        }
        Ok(())
    }

    pub fn write_text(self, text: &str, source: &Store) -> Result<()> {
        self.spare(source)?;
        source.check_unchanged()?;
        self.write(&mut text.as_bytes())
    }

    pub fn write_catalog(
        self,
        store: &Store,
        trim: &Trim,
    ) -> Result<Vec<crate::model::note::Note>> {
        self.spare(store)?;
        let publish = |path: &Path| -> Result<_> {
            let mut draft = Draft::copy_of(store, path)?;
            draft.trim(trim)?;
            let effects = draft.migration_notes().to_vec();
            draft.publish(false).at(path.display())?;
            Ok(effects)
        };
        match self {
            Self::File(path) => publish(path),
            Self::Stdout if io::stdout().is_terminal() => {
                let error = invalid!("a SQLite file is not for a terminal");
                Err(error.advising("give {out} FILE, or redirect the output"))
            }
            Self::Stdout | Self::Stream(_) => {
                let folder = tempfile::tempdir().at("the temporary folder")?;
                let path = folder.path().join("catalog.sqlite");
                let effects = publish(&path)?;
                self.write(&mut File::open(path)?)?;
                Ok(effects)
            }
        }
    }

    fn write(self, content: &mut dyn io::Read) -> Result<()> {
        let mut copy_to = |out: &mut dyn Write| io::copy(content, out).and_then(|_| out.flush());
        match self {
            Self::Stdout => copy_to(&mut io::stdout().lock()).at("stdout"),
            Self::Stream(path) => {
                let mut file = File::options().append(true).open(path).at(path.display())?;
                copy_to(&mut file).at(path.display())
            }
            Self::File(path) => {
                let mut file = Replacement::begin(path, &|| {}).at(path.display())?;
                copy_to(&mut file).at(path.display())?;
                file.commit().at(path.display())
            }
        }
    }
}
