//! The only writable catalog: a private copy that is changed, verified and then renamed into place.

use std::path::Path;

use rusqlite::Connection;

use super::derive::derive;
use super::failure::damaged;
use super::open::file::CatalogFile;
use super::open::watch::Watch;
use super::open::{clients, header};
use super::schema::migrations::{self, SCHEMA_VERSION};
use super::schema::{seal, user_objects};
use super::sql::Run;
use super::store::Store;
use super::upgrade::upgrade;
use super::write::{Outcome, Publication, Writer, published};
use super::{connection, verify};
use crate::error::{At, Error, ErrorKind, Result, bail};
use crate::io::atomic::Replacement;
use crate::model::note::Note;
use crate::model::{Slice, SourceKey};

/// A spot price is forgotten once it ended this long before its region's newest one.
const SPOT_RETENTION_DAYS: i64 = 366;

/// What an exported copy of a catalog leaves out.
#[derive(Clone, Debug, Default)]
pub struct SqliteOptions {
    /// The regions to keep: codes, names or patterns. Without any, all are kept.
    pub regions: Vec<String>,
    /// Leaves out past prices.
    pub no_history: bool,
    /// Leaves out Reserved terms and Savings Plans.
    pub no_commitments: bool,
    /// Leaves out the tables, views, indexes and triggers that you added.
    pub no_user_tables: bool,
}

pub struct Draft {
    connection: Connection,
    /// `None` for a catalog that is never to be written.
    file: Option<Replacement>,
    /// The file that was copied, if the draft will replace it.
    source: Option<Watch>,
    /// What bringing the copy to the current format did to the user's own objects.
    pub migration_notes: Vec<Note>,
}

impl Draft {
    /// Copies the catalog at `path`, once other writers are done. A missing one starts from the
    /// baked-in data, or from nothing. A dry run takes no lock, and makes nothing beside `path`.
    pub fn of(
        path: &Path,
        starts_empty: bool,
        is_dry_run: bool,
        waiting: &dyn Fn(),
    ) -> Result<Self> {
        let file = (!is_dry_run).then(|| begin(path, waiting)).transpose()?;
        // An empty file is what `mktemp` leaves; there is nothing in it to lose.
        let exists = match path.metadata() {
            Ok(metadata) if !metadata.is_file() => bail!("this is not a regular file"),
            Ok(metadata) => metadata.len() > 0,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => false,
            Err(error) => return Err(error.into()),
        };
        if !exists && starts_empty {
            return Self::new(None, file);
        }
        if !exists {
            return Self::new(Some((&connection::baked_in()?, SCHEMA_VERSION)), file);
        }
        let old = CatalogFile::open(path)?;
        check_seal(&old.connection, old.version)?;
        let mut draft = Self::new(Some((&old.connection, old.version)), file)?;
        draft.source = Some(old.watch);
        Ok(draft)
    }

    /// As [`Self::of`], but takes the rows as they are. Also returns the tables that had changed.
    pub fn unsealed(path: &Path, waiting: &dyn Fn()) -> Result<(Self, Vec<String>)> {
        // Taking the lock would make the folder of a mistyped path.
        path.metadata()?;
        let file = begin(path, waiting)?;
        let old = CatalogFile::open(path)?;
        let changed = seal::broken_tables(&old.connection, old.version)?;
        let mut draft = Self::new(Some((&old.connection, old.version)), Some(file))?;
        draft.source = Some(old.watch);
        Ok((draft, changed))
    }

    /// A copy of `store` that will replace `path`.
    pub fn copy_of(store: &Store, path: &Path) -> Result<Self> {
        let (original, version) = (store.original(), store.schema_version());
        check_seal(original, version).at(store.name())?;
        let file = begin(path, &|| {}).at(path.display())?;
        Self::new(Some((original, version)), Some(file)).at(path.display())
    }

    pub fn in_memory() -> Result<Self> {
        let mut connection = connection::in_memory()?;
        connection.execute_batch(query!("session/draft"))?;
        migrations::run(&mut connection, SCHEMA_VERSION)?;
        Ok(Self {
            connection,
            file: None,
            source: None,
            migration_notes: Vec::new(),
        })
    }

    /// A draft of the current format, which is empty or a copy of a catalog of some format.
    fn new(original: Option<(&Connection, u32)>, file: Option<Replacement>) -> Result<Self> {
        let mut connection = connect(file.as_ref())?;
        let mut migration_notes = Vec::new();
        if let Some((original, version)) = original {
            connection::copy(original, &mut connection)?;
            if let Some(file) = &file {
                drop(connection);
                header::leave_wal_mode(file.draft_path())?;
                connection = connect(Some(file))?;
            }
            if version < SCHEMA_VERSION {
                migration_notes = upgrade(&mut connection, version)?;
            }
        } else {
            migrations::run(&mut connection, SCHEMA_VERSION)?;
        }
        Ok(Self {
            connection,
            file,
            source: None,
            migration_notes,
        })
    }

    /// Applies all of a slice or none of it. `force` accepts one that wipes much.
    pub fn apply(&mut self, slice: &Slice, force: bool) -> Result<Outcome> {
        let transaction = self.connection.transaction()?;
        let outcome = Writer::new(&transaction, slice, force)?.apply()?;
        transaction.commit()?;
        Ok(outcome)
    }

    /// Takes in the rows of another catalog that are new or later, and its history.
    pub fn take(
        &mut self,
        other: &Store,
        publication: &Publication,
        force: bool,
    ) -> Result<Vec<(SourceKey, Outcome)>> {
        let transaction = self.connection.transaction()?;
        let taken = published::take(&transaction, other, publication, force)?;
        transaction.commit()?;
        Ok(taken)
    }

    /// The regions must be given by their codes.
    pub fn trim(&mut self, options: &SqliteOptions) -> Result<()> {
        let connection = &self.connection;
        // A copy may lack a part of a published catalog, which is then worth fetching again.
        let forget = "UPDATE source SET version = NULL WHERE kind = 'published-catalog'";
        connection.run(forget, [])?;
        if options.no_user_tables {
            user_objects::drop_all(connection)?;
        }
        if options.no_history {
            connection.run("DELETE FROM past_price", [])?;
            connection.run("DELETE FROM meter_price WHERE valid_to IS NOT NULL", [])?;
        }
        if options.no_commitments {
            connection.execute_batch(query!("publish/drop_commitments"))?;
        }
        if !options.regions.is_empty() {
            let delete = "DELETE FROM region WHERE code NOT IN (SELECT value FROM json_each(?))";
            connection.run(delete, [serde_json::json!(options.regions).to_string()])?;
            connection.execute_batch(query!("publish/drop_orphans"))?;
        }
        Ok(())
    }

    /// Opens the draft for reading without publishing it.
    pub fn into_store(mut self, name: String) -> Result<Store> {
        derive(&mut self.connection)?;
        seal::write(&self.connection)?;
        Store::new(self.connection, name)
    }

    /// Verifies the draft and, unless this is a dry run, makes it the catalog.
    pub fn publish(mut self, dry_run: bool) -> Result<()> {
        derive(&mut self.connection)?;
        let prune = query!("publish/prune_spot_history");
        self.connection.run(prune, [SPOT_RETENTION_DAYS])?;
        if let Some(problem) = verify::draft_problems(&self.connection)?.first() {
            return Err(damaged(problem));
        }
        let Some(mut file) = self.file.filter(|_| !dry_run) else {
            return Ok(());
        };
        seal::write(&self.connection)?;
        // A compacted copy is smaller, and the same bytes for the same content.
        let compact = file.next_draft()?.as_os_str().as_encoded_bytes();
        self.connection
            .run("VACUUM INTO CAST(? AS TEXT)", [compact])?;
        self.connection.close().map_err(|(_, error)| error)?;
        // Flushing now keeps the time between the checks below and the rename short.
        file.file().sync_all()?;

        // Other SQLite clients know nothing of our lock, so they are looked for last of all.
        clients::settle(file.target())?;
        if self.source.is_some_and(|it| !it.is_still_at(file.target())) {
            let message = "another program changed the catalog meanwhile, so nothing was \
                           written; run this again";
            return Err(Error::failed(message));
        }
        file.commit()
    }
}

fn begin(path: &Path, waiting: &dyn Fn()) -> Result<Replacement> {
    let file = Replacement::begin(path, waiting)?;
    clients::settle(file.target())?;
    Ok(file)
}

fn connect(file: Option<&Replacement>) -> Result<Connection> {
    let connection = match file {
        Some(file) => connection::writable(file.draft_path())?,
        None => connection::scratch()?,
    };
    connection.execute_batch(query!("session/draft"))?;
    Ok(connection)
}

/// Publishing seals whatever it is given, so damage must be found before the copy is made.
fn check_seal(original: &Connection, version: u32) -> Result<()> {
    let changed = seal::broken_tables(original, version)?;
    if changed.is_empty() {
        return Ok(());
    }
    let message = format!(
        "the catalog is damaged or was edited (the checksum fails for {}); restore a copy, or \
         keep a deliberate edit with `ec2db verify --reseal`",
        changed.join(", ")
    );
    Err(Error::new(ErrorKind::Damaged, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_another_client_commits_during_a_write_is_not_lost() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("c.sqlite");
        let draft = || Draft::of(&path, true, false, &|| {}).unwrap();
        draft().publish(false).unwrap();
        let late = draft();
        let client = || Connection::open(&path).unwrap();
        let insert = "CREATE TABLE mine AS SELECT 7";
        client().execute(insert, []).unwrap();
        let error = late.publish(false).unwrap_err().to_string();
        assert!(error.contains("changed the catalog meanwhile"), "{error}");
        assert_eq!(client().value::<u8>("SELECT * FROM mine", []).unwrap(), 7);
    }
}
