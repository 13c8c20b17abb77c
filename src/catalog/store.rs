//! A catalog that is open for reading.

use std::path::Path;
use std::sync::Arc;

use rusqlite::Connection;

use super::cache::Cache;
use super::derive::derive;
use super::guard::Guard;
use super::open::original::Original;
use super::open::watch::Watch;
use super::schema::migrations::SCHEMA_VERSION;
use super::schema::{seal, user_objects};
use super::upgrade::upgrade;
use super::{connection, notes};
use crate::error::{At, Result};
use crate::model::note::Note;

/// What the baked-in catalog is called, in messages and on the command line.
pub const BAKED_IN_NAME: &str = "baked-in";

/// How often to try opening a file that is replaced during each attempt.
const ATTEMPTS: usize = 10;

/// A catalog, open for reading only. Its path is never opened again.
pub struct Store {
    /// Always of the current format: the file itself, or a migrated private copy of an older one.
    pub(super) connection: Connection,
    pub(super) cache: Cache,
    pub(super) guard: Arc<Guard>,
    name: String,
    /// The file, if its format is an older one.
    older: Option<Original>,
    /// That the file has an older format, and what migrating did to the user's objects in the copy.
    format_notes: Vec<Note>,
    /// Set while rows are read from a file, and not from a copy.
    watch: Option<Watch>,
    /// The file's checksums when it was opened.
    fingerprint: Option<Vec<i64>>,
}

impl Store {
    pub fn baked_in() -> Result<Self> {
        Self::new(connection::baked_in()?, BAKED_IN_NAME.into())
    }

    pub fn open(path: &Path) -> Result<Self> {
        Self::open_watched(path).at(path.display())
    }

    /// SQLite opens the path by itself, so a rename in between would give it another file.
    fn open_watched(path: &Path) -> Result<Self> {
        for _ in 0..ATTEMPTS {
            let watch = Watch::open(path)?;
            let opened = Original::open(path, &watch);
            let is_snapshot = opened.as_ref().is_ok_and(|original| original.is_snapshot);
            let store = opened.and_then(|original| Self::reading(path, original));
            if is_snapshot {
                return store;
            }
            if watch.is_still_at(path) {
                let watch = Some(watch);
                return store.map(|store| Self { watch, ..store });
            }
        }
        let message = "the catalog keeps changing while it is being opened; try again";
        Err(std::io::Error::other(message).into())
    }

    fn reading(path: &Path, original: Original) -> Result<Self> {
        let name = path.display().to_string();
        if original.version == SCHEMA_VERSION {
            let mut store = Self::new(original.connection, name)?;
            store.fingerprint = Some(seal::fingerprint(&store.connection)?);
            return Ok(store);
        }
        let mut copy = connection::scratch()?;
        copy.execute_batch(query!("session/draft"))?;
        copy.execute_batch(query!("session/private_copy"))?;
        connection::copy(&original.connection, &mut copy)?;
        let mut format_notes = vec![notes::old_format(&name, original.version)];
        format_notes.extend(upgrade(&mut copy, original.version)?);
        derive(&mut copy)?;
        let mut store = Self::new(copy, name)?;
        store.format_notes = format_notes;
        store.older = Some(original);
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
            fingerprint: None,
        })
    }

    /// The file's path, or [`BAKED_IN_NAME`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file's own format.
    pub fn schema_version(&self) -> u32 {
        let older = self.older.as_ref();
        older.map_or(SCHEMA_VERSION, |older| older.version)
    }

    pub fn format_notes(&self) -> &[Note] {
        &self.format_notes
    }

    /// Reads the file as it is, in its own format.
    pub(super) fn original(&self) -> &Connection {
        let older = self.older.as_ref();
        older.map_or(&self.connection, |older| &older.connection)
    }

    /// The names of the tables, views, indexes and triggers that the user added.
    pub fn user_objects(&self) -> Result<Vec<String>> {
        let objects = user_objects::list(self.original(), self.schema_version())?;
        Ok(objects.into_iter().map(|object| object.name).collect())
    }

    /// Fails if the file was written into since it was opened, which makes what was read from it
    /// worthless. Call it after reading. A rename over the path is no change.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some(watch) = &self.watch else {
            return Ok(());
        };
        let unchanged = watch.check_unchanged(|| self.has_same_seal());
        unchanged.at(&self.name)
    }

    fn has_same_seal(&self) -> bool {
        let Some(opened) = &self.fingerprint else {
            return true;
        };
        // Emptying the cache makes SQLite read the file.
        self.connection.release_memory().is_ok()
            && seal::fingerprint(&self.connection).is_ok_and(|now| now == *opened)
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

    #[test]
    fn writing_into_an_open_file_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        for bytes in [BAKED_IN, FORMAT_1] {
            let path = saved(&folder, "c.sqlite", bytes);
            let store = Store::open(&path).unwrap();
            store.check_unchanged().unwrap();
            fs::write(&path, bytes).unwrap();
            let error = store.check_unchanged().unwrap_err().to_string();
            assert!(error.contains("c.sqlite: the catalog was overwritten"));
        }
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
