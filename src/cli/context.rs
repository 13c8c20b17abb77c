//! What every command needs from its surroundings: the catalog, the default region and the console.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{aws_profile, terminal};
use crate::catalog::BAKED_IN_NAME;

use crate::catalog::notes::OLD_FORMAT;
use crate::error::{Result, Spelling, bail};
use crate::ingest::is_absent;
use crate::library::Catalog;
use crate::model::DEFAULT_REGION;
use crate::output::{Console, Verbosity};

/// The command line writes each setting as a long flag.
pub const FLAGS: Spelling = Spelling { prefix: "--" };

pub struct Context {
    /// The catalog that `--db` or the environment names.
    pub db: Option<PathBuf>,
    pub console: Console,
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
            verbosity: Verbosity::Usual,
        };
        Self { db, console }
    }

    /// The named catalog, else the user's, else the baked-in one.
    pub fn catalog(&self) -> Result<Catalog> {
        // Only a file that is surely absent falls back; one that cannot be read is an error.
        let users = || user_catalog().ok().filter(|path| !is_absent(path));
        let path = self.db.clone().or_else(users);
        self.catalog_at(&path.unwrap_or(BAKED_IN_NAME.into()))
    }

    /// As [`Self::catalog`], with notes if the file has an older format.
    pub fn catalog_noting_format(&self) -> Result<Catalog> {
        let catalog = self.catalog()?;
        if has_old_format(&catalog) {
            catalog.notes().iter().for_each(|note| self.note(note));
        }
        Ok(catalog)
    }

    /// A SQLite catalog, a KIP file or the word `baked-in`.
    pub fn catalog_at(&self, path: &Path) -> Result<Catalog> {
        let mut catalog = if path == BAKED_IN_NAME {
            Catalog::baked_in()?
        } else {
            Catalog::open(path)?
        };
        catalog.spelling = FLAGS;
        if !has_old_format(&catalog) {
            catalog.notes().iter().for_each(|note| self.note(note));
        }
        Ok(catalog)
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

    pub fn note(&self, text: impl Display) {
        self.console.note(&text.to_string());
    }
}

fn has_old_format(catalog: &Catalog) -> bool {
    catalog.notes().iter().any(|note| note.is(OLD_FORMAT))
}

fn user_catalog() -> Result<PathBuf> {
    let Ok(folders) = etcetera::choose_base_strategy() else {
        bail!("there is no home folder to keep the catalog in; name a file with --db");
    };
    Ok(folders.data_dir().join("ec2db").join("catalog.sqlite"))
}
