//! Other SQLite clients of the same file, and the logs that they keep beside it.
//!
//! SQLite finds a log by the file's name alone. One that outlives the file that it was written for
//! is applied to the next file of that name, and ruins it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::header::Header;
use crate::catalog::connection;
use crate::error::{Error, ErrorKind, Result};

const WAL: &str = "-wal";
const JOURNAL: &str = "-journal";

/// `path` has no symbolic links, since SQLite keeps its logs beside the file itself.
fn log(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > 0)
}

/// If a log holds part of the catalog, returns a copy of the whole as it was last committed.
pub fn snapshot(path: &Path, header: &Header) -> Result<Option<Connection>> {
    let path = fs::canonicalize(path)?;
    let suffix = if header.is_in_wal_mode() {
        WAL
    } else {
        JOURNAL
    };
    let log = log(&path, suffix);
    if !has_content(&log) {
        return Ok(None);
    }
    let copy = || -> Result<Connection> {
        let shared = connection::open(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let mut copy = connection::scratch()?;
        connection::copy(&shared, &mut copy)?;
        copy.execute_batch(query!("session/snapshot"))?;
        Ok(copy)
    };
    copy().map(Some).map_err(|cause| {
        let message = format!(
            "another SQLite client has changes in {} that cannot be read from here; let it \
             finish, or if it has died, run `PRAGMA quick_check` on the catalog with sqlite3",
            log.display()
        );
        Error::caused_by(ErrorKind::Io, message, cause)
    })
}

/// Makes `path` safe to replace: has SQLite fold in what a dead client left, and refuses to go on
/// beside one that is writing, or is open in WAL mode.
pub fn settle(path: &Path) -> Result<()> {
    let (wal, journal) = (log(path, WAL), log(path, JOURNAL));
    if !wal.exists() && !has_content(&journal) {
        return Ok(());
    }
    if !has_content(path) {
        return Err(stray(if wal.exists() { &wal } else { &journal }));
    }
    if wal.exists() && !Header::read(&File::open(path)?)?.is_in_wal_mode() {
        return Err(stray(&wal));
    }
    // The last client to close a file empties the log into it, and removes the log.
    let client = connection::open(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let turn = client.execute_batch(query!("session/take_turn"));
    drop(client);
    let why = match turn {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => "is writing it",
        Err(error) => return Err(error.into()),
        Ok(()) if wal.exists() => "has it open in WAL mode",
        Ok(()) => return Ok(()),
    };
    let message = format!(
        "another SQLite client {why}, and would lose its changes if the file were replaced; \
         close that client, and run this again"
    );
    Err(Error::failed(message))
}

fn stray(log: &Path) -> Error {
    let message = format!(
        "{} belongs to an earlier file of this name, and would corrupt a new one; close any \
         SQLite client that has it open, and move it away",
        log.display()
    );
    Error::failed(message)
}
