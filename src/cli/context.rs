//! What every command needs from its surroundings: the catalog, the default region and the console.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::catalog_file::{CatalogFile, is_absent, user_catalog};
use super::{aws_profile, terminal};
use crate::catalog::{BAKED_IN_NAME, Store};
use crate::error::{Error, Result, Spelling, bail};
use crate::ingest;
use crate::library::Catalog;
use crate::model::DEFAULT_REGION;
use crate::output::Console;

/// The command line writes each setting as a long flag.
pub const FLAGS: Spelling = Spelling { prefix: "--" };

pub struct Context {
    db: Option<PathBuf>,
    console: Console,
}

impl Context {
    /// Without `db`, `EC2DB_PATH` names the catalog.
    pub fn new(db: Option<PathBuf>) -> Self {
        let from_environment = std::env::var_os("EC2DB_PATH").filter(|path| !path.is_empty());
        let db = db.or(from_environment.map(PathBuf::from));
        let console = Console {
            stdout_style: terminal::stdout_style(),
            stderr_style: terminal::stderr_style(),
            spelling: FLAGS,
        };
        Self { db, console }
    }

    /// The named catalog, else the user's, else the baked-in one.
    pub fn open(&self) -> Result<Store> {
        match &self.db {
            Some(path) => self.open_path(path),
            // Only a file that is surely absent falls back; one that cannot be read is an error.
            None => match user_catalog().ok().filter(|path| !is_absent(path)) {
                Some(path) => Store::open(&path),
                None => Store::baked_in(),
            },
        }
    }

    /// What [`Self::open`] opens, as the library has it.
    pub fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog::new(self.open()?, FLAGS))
    }

    /// As [`Self::catalog`], with notes if the file has an older format.
    pub fn catalog_noting_format(&self) -> Result<Catalog> {
        Ok(Catalog::new(self.open_noting_delay()?, FLAGS))
    }

    /// As `--db` or the environment gave it.
    pub fn named_catalog(&self) -> Option<&Path> {
        self.db.as_deref()
    }

    /// As [`Self::open`], with a note if the file's old format makes that slow.
    pub fn open_noting_delay(&self) -> Result<Store> {
        let store = self.open()?;
        store.format_notes().iter().for_each(|note| self.note(note));
        Ok(store)
    }

    /// A SQLite catalog, a KIP file or the word `baked-in`.
    pub fn catalog_at(&self, path: &Path) -> Result<Catalog> {
        Ok(Catalog::new(self.open_path(path)?, FLAGS))
    }

    fn open_path(&self, path: &Path) -> Result<Store> {
        if path == Path::new(BAKED_IN_NAME) {
            return Store::baked_in();
        }
        if let CatalogFile::Sqlite = CatalogFile::at(path)? {
            return Store::open(path);
        }
        let (store, notes) = ingest::open_kip_file(path)?;
        notes.iter().for_each(|note| self.note(note));
        Ok(store)
    }

    /// Where `update` and `import` write. The file and its folder may not exist yet.
    pub fn catalog_path(&self) -> Result<PathBuf> {
        match &self.db {
            Some(path) if path == Path::new(BAKED_IN_NAME) => {
                bail!(
                    "the baked-in catalog cannot be changed; \
                     name a file with --db, or leave --db out"
                )
            }
            Some(path) => Ok(path.clone()),
            None => user_catalog(),
        }
    }

    pub fn default_region(&self) -> String {
        self.default_region_of(None)
    }

    /// As the AWS CLI chooses it, with `profile` in place of `AWS_PROFILE`.
    pub fn default_region_of(&self, profile: Option<&str>) -> String {
        let region = aws_profile::region(profile).unwrap_or_else(|error| {
            let cause = error.worded(FLAGS);
            self.note(format_args!(
                "{cause}; the default region is therefore {DEFAULT_REGION}"
            ));
            None
        });
        region.map_or(DEFAULT_REGION.into(), |region| region.trim().to_lowercase())
    }

    pub fn console(&self) -> Console {
        self.console
    }

    pub fn note(&self, text: impl Display) {
        self.console.note(&text.to_string());
    }

    pub fn error(&self, error: &Error) {
        self.console.error(error);
    }
}
