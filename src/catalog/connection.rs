//! Making SQLite connections, all with the same settings.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use crate::error::{Error, Result};

pub static BAKED_IN: &[u8] = include_bytes!("../../data/catalog.sqlite");

pub fn baked_in() -> Result<Connection> {
    let mut connection = in_memory()?;
    connection.deserialize_bytes(MAIN_DB, BAKED_IN)?;
    connection.execute_batch(query!("session/map"))?;
    Ok(connection)
}

pub fn in_memory() -> Result<Connection> {
    configured(Connection::open_in_memory()?)
}

/// Lives in memory while it is small, and in a nameless temporary file after that.
pub fn scratch() -> Result<Connection> {
    configured(Connection::open("")?)
}

/// It takes no lock and leaves no file beside the catalog, so a read-only mount works. The file is
/// not mapped into memory, because truncating a mapped file kills the process.
pub fn immutable(path: &Path) -> Result<Connection> {
    let path = std::path::absolute(path)?;
    let encoded = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let uri = format!("file:{encoded}?mode=ro&immutable=1");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    configured(open(uri.as_ref(), flags)?)
}

pub fn writable(path: &Path) -> Result<Connection> {
    configured(open(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?)
}

/// Never creates the file.
pub fn open(path: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

/// Copies every page of `from` into the empty database `to`.
pub fn copy(from: &Connection, to: &mut Connection) -> Result<()> {
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(Error::failed("the database is locked")),
    }
}

/// A catalog may come from anyone, so nothing in it runs by itself.
fn configured(connection: Connection) -> Result<Connection> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    // Without this, binding a new GLOB pattern compiles the statement again.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(512);
    // The settings make SQLite parse the file's schema.
    connection
        .execute_batch(query!("session/settings"))
        .map_err(super::failure::blame_file)?;
    Ok(connection)
}
