//! The tables, indexes and views that each format defines, and whether a file has them.

use std::sync::OnceLock;

use rusqlite::Connection;
use xxhash_rust::xxh3::xxh3_64;

use super::migrations::{self, SCHEMA_DIGEST, SCHEMA_VERSION, too_new};
use crate::catalog::connection;
use crate::catalog::failure::{blame_file, damaged};
use crate::catalog::sql::FromRow;
use crate::error::Result;

record! {
    /// A row of `sqlite_schema`.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Object { kind: String, name: String, sql: String }
}

impl Object {
    pub fn is_table(&self) -> bool {
        self.kind == "table"
    }

    /// SQLite ignores letter case, and gives triggers names of their own.
    pub fn has_name_of(&self, other: &Self) -> bool {
        self.name.eq_ignore_ascii_case(&other.name)
            && (self.kind == "trigger") == (other.kind == "trigger")
    }
}

pub fn all(connection: &Connection) -> Result<Vec<Object>> {
    let list = || -> rusqlite::Result<_> {
        let mut statement = connection.prepare(query!("schema/objects"))?;
        statement.query_map([], Object::from_row)?.collect()
    };
    list().map_err(blame_file)
}

/// What the migrations up to `version` make.
pub fn ours(version: u32) -> Result<&'static [Object]> {
    const FORMATS: usize = SCHEMA_VERSION as usize;
    static MADE: [OnceLock<Vec<Object>>; FORMATS] = [const { OnceLock::new() }; FORMATS];
    let made = &MADE[version as usize - 1];
    if let Some(objects) = made.get() {
        return Ok(objects);
    }
    let mut fresh = connection::in_memory()?;
    migrations::run(&mut fresh, version)?;
    let objects = all(&fresh)?;
    Ok(made.get_or_init(|| objects))
}

pub fn our_tables(version: u32) -> Result<impl Iterator<Item = &'static str>> {
    let tables = ours(version)?.iter().filter(|object| object.is_table());
    Ok(tables.map(|table| table.name.as_str()))
}

/// Every table, index and view that we read must be the one that we wrote. Users may add others.
/// Returns the file's version.
pub fn check(connection: &Connection) -> Result<u32> {
    let select = "SELECT max(version) FROM refinery_schema_history";
    let last = connection.query_row(select, [], |row| row.get(0));
    let version = match last.map_err(blame_file)? {
        Some(version @ 1..=SCHEMA_VERSION) => version,
        Some(version) if version > SCHEMA_VERSION => return Err(too_new(version)),
        _ => return Err(damaged("its migration history is incomplete")),
    };
    let found = all(connection)?;
    if version == SCHEMA_VERSION && digest(&found) == SCHEMA_DIGEST {
        return Ok(version);
    }
    let is_found = |object: &Object| found.contains(object);
    // Comparing with the baked-in catalog is faster than running the migrations. A mismatch is not
    // final, because that catalog is out of date while it is being rebuilt.
    if version == SCHEMA_VERSION && all(&connection::baked_in()?)?.iter().all(is_found) {
        return Ok(version);
    }
    match ours(version)?.iter().find(|object| !is_found(object)) {
        Some(Object { name, .. }) => Err(damaged(format!("'{name}' is missing or altered"))),
        None => Ok(version),
    }
}

/// The same for the same objects, in any order.
fn digest(objects: &[Object]) -> u64 {
    let hashes = objects.iter().map(|object| xxh3_64(object.sql.as_bytes()));
    hashes.fold(0, u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_that_of_the_migrations() {
        assert_eq!(digest(ours(SCHEMA_VERSION).unwrap()), SCHEMA_DIGEST);
    }

    #[test]
    fn the_baked_in_catalog_has_what_the_migrations_make() {
        let mut baked_in = all(&connection::baked_in().unwrap()).unwrap();
        let mut made = ours(SCHEMA_VERSION).unwrap().to_vec();
        baked_in.sort_by_key(|object| object.name.clone());
        made.sort_by_key(|object| object.name.clone());
        assert!(baked_in == made, "run data/rebuild.sh");
    }
}
