//! A catalog file as it is, in its own format.

use std::path::Path;

use rusqlite::Connection;

use super::clients;
use super::header::Header;
use super::watch::Watch;
use crate::catalog::connection;
use crate::catalog::schema::objects;
use crate::error::{Error, Result};

/// How often to try opening a file that is replaced during each attempt.
const ATTEMPTS: usize = 10;

pub struct CatalogFile {
    pub connection: Connection,
    pub version: u32,
    pub watch: Watch,
    /// The connection reads a copy, and not the file.
    pub is_snapshot: bool,
}

impl CatalogFile {
    /// SQLite opens the path by itself, so a rename in between would give it another file.
    pub fn open(path: &Path) -> Result<Self> {
        for _ in 0..ATTEMPTS {
            let watch = Watch::open(path)?;
            let header = Header::read(watch.file())?;
            header.check()?;
            let snapshot = clients::snapshot(path, &header)?;
            let is_snapshot = snapshot.is_some();
            let connection = snapshot.map_or_else(|| connection::immutable(path), Ok)?;
            let version = objects::check(&connection);
            if is_snapshot || watch.is_still_at(path) {
                return Ok(Self {
                    connection,
                    version: version?,
                    watch,
                    is_snapshot,
                });
            }
        }
        Err(Error::failed(
            "the catalog keeps changing while it is being opened; try again",
        ))
    }
}
