//! A catalog that is open for reading.

use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;

use super::cache::Cache;
use super::derive::derive;
use super::guard::Guard;
use super::open::file::CatalogFile;
use super::open::watch::Watch;
use super::schema::migrations::SCHEMA_VERSION;
use super::schema::seal::{self, Seal};
use super::schema::user_objects;
use super::upgrade::upgrade;
use super::{connection, notes};
use crate::error::{At, Result};
use crate::model::note::Note;

/// What the baked-in catalog is called, in messages and on the command line.
pub const BAKED_IN_NAME: &str = "baked-in";

/// A catalog, open for reading only. Its path is never opened again.
pub struct Store {
    /// Always of the current format: the file itself, or a migrated private copy of an older one.
    pub(super) connection: Connection,
    pub(super) cache: Cache,
    pub(super) guard: Arc<Guard>,
    name: String,
    /// The file itself and its format, if that is an older one.
    older: Option<(Connection, u32)>,
    /// That the file has an older format, and what migrating did to the user's objects in the copy.
    format_notes: Vec<Note>,
    /// Set while rows are read from a file, with the checksums that it had when it was opened.
    watch: Option<(Watch, Seal)>,
}

impl Store {
    pub fn baked_in() -> Result<Self> {
        Self::new(connection::baked_in()?, BAKED_IN_NAME.into())
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::open_as(path, &path.display().to_string())
    }

    /// Messages call the file `name`.
    pub fn open_as(path: &Path, name: &str) -> Result<Self> {
        CatalogFile::open(path)
            .and_then(|file| Self::reading(file, name))
            .at(name)
    }

    fn reading(file: CatalogFile, name: &str) -> Result<Self> {
        let sealed = seal::read(&file.connection, file.version)?;
        let mut store = if file.version == SCHEMA_VERSION {
            Self::new(file.connection, name.into())?
        } else {
            Self::migrating(file.connection, file.version, name)?
        };
        if !file.is_snapshot {
            store.watch = Some((file.watch, sealed));
        }
        Ok(store)
    }

    fn migrating(original: Connection, version: u32, name: &str) -> Result<Self> {
        let mut copy = connection::scratch()?;
        copy.execute_batch(query!("session/draft"))?;
        // The copy stays in memory up to 256 MiB, so most need no temporary file.
        copy.pragma_update(None, "cache_size", -262_144)?;
        connection::copy(&original, &mut copy)?;
        // Only a name with a NUL cannot be quoted, and no file has such a name.
        let argument = shlex::try_quote(name).unwrap_or_default();
        let message = format!(
            "{name} has format {version}, which is slow to open; `ec2db verify --reseal --db \
             {argument}` migrates it for good, and releases that know only that format then \
             cannot read it"
        );
        let mut format_notes = vec![notes::OLD_FORMAT.note(message).about([name])];
        format_notes.extend(upgrade(&mut copy, version)?);
        derive(&mut copy)?;
        let mut store = Self::new(copy, name.into())?;
        store.format_notes = format_notes;
        store.older = Some((original, version));
        Ok(store)
    }

    pub(super) fn new(mut connection: Connection, name: String) -> Result<Self> {
        Ok(Self {
            guard: Guard::install(&mut connection)?,
            connection,
            cache: Cache::default(),
            name,
            older: None,
            format_notes: Vec::new(),
            watch: None,
        })
    }

    /// The file's path, or [`BAKED_IN_NAME`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's own format.
    pub fn schema_version(&self) -> u32 {
        let older = self.older.as_ref();
        older.map_or(SCHEMA_VERSION, |(_, version)| *version)
    }

    pub fn format_notes(&self) -> &[Note] {
        &self.format_notes
    }

    /// Reads the file as it is, in its own format.
    pub(super) fn original(&self) -> &Connection {
        let older = self.older.as_ref();
        older.map_or(&self.connection, |(original, _)| original)
    }

    /// The names of the tables, views, indexes and triggers that the user added.
    pub fn user_objects(&self) -> Result<Vec<String>> {
        let objects = user_objects::list(self.original(), self.schema_version())?;
        Ok(objects.into_iter().map(|object| object.name).collect())
    }

    /// Fails if the file was written into since it was opened, which makes what was read from it
    /// worthless. Call it after reading. A rename over the path is no change.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some((watch, sealed)) = &self.watch else {
            return Ok(());
        };
        let has_same_seal = || {
            // Emptying the cache makes SQLite read the file.
            self.original().release_memory().is_ok()
                && seal::read(self.original(), self.schema_version())
                    .is_ok_and(|now| now == *sealed)
        };
        watch.check_unchanged(has_same_seal).at(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::path::PathBuf;
    use std::time::SystemTime;

    use super::*;
    use crate::catalog::connection::BAKED_IN;
    use crate::catalog::sql::Run;

    const FORMAT_1: &[u8] = include_bytes!("../../tests/fixtures/catalog-v1.sqlite");

    fn saved(folder: &tempfile::TempDir, name: &str, bytes: &[u8]) -> PathBuf {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        let file = File::options().write(true).open(&path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        path
    }

    #[cfg(unix)]
    #[test]
    fn a_copy_of_the_same_size_and_date_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&saved(&folder, "c.sqlite", BAKED_IN)).unwrap();
        let other = saved(&folder, "other.sqlite", BAKED_IN);
        let edit = "UPDATE seal SET checksum = ~checksum";
        Connection::open(&other).unwrap().execute(edit, []).unwrap();
        let bytes = fs::read(other).unwrap();
        assert_eq!(bytes.len(), BAKED_IN.len());
        // A file's times move in ticks of some milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        saved(&folder, "c.sqlite", &bytes);
        assert!(store.check_unchanged().is_err());
    }

    #[cfg(unix)]
    #[test]
    fn after_a_rename_every_read_is_of_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        for (old, new) in [(BAKED_IN, FORMAT_1), (FORMAT_1, BAKED_IN)] {
            let path = saved(&folder, "c?%#.sqlite", old);
            let count = "SELECT count(*) FROM instance_types";
            let types: u32 = Connection::open(&path).unwrap().value(count, []).unwrap();
            let store = Store::open(&path).unwrap();
            fs::rename(saved(&folder, "next", new), &path).unwrap();
            store.check_unchanged().unwrap();
            assert_eq!(store.types_where("1").unwrap().len(), types as usize);
        }
    }
}
