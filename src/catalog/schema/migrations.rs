//! The files in `migrations/`, and running them.

use std::error::Error as _;

use refinery::Target;
use rusqlite::Connection;

use crate::catalog::failure::{damaged, explain};
use crate::catalog::sql::Run;
use crate::error::{Error, ErrorKind, Result};

mod embedded {
    refinery::embed_migrations!("migrations");
}

/// The number of the last migration. It is a constant to keep start-up fast; a test checks it.
pub const SCHEMA_VERSION: u32 = 3;
/// A hash of the objects that the migrations make. It lets a file be checked without running them.
/// After a new migration, a failing test prints the new value.
pub const SCHEMA_DIGEST: u64 = 1430182162988954046;
pub const APPLICATION_ID: u32 = u32::from_be_bytes(*b"EC2D");

/// refinery stamps the wall clock, which would make two builds of the same data differ.
const FORGET_TIMES: &str = "UPDATE refinery_schema_history SET applied_on = '1970-01-01T00:00:00Z'";

pub fn too_new(version: u32) -> Error {
    let message = format!(
        "the catalog is too new: it has schema version {version}, and this ec2db reads up to \
         {SCHEMA_VERSION}; upgrade ec2db"
    );
    Error::new(ErrorKind::TooNew, message)
}

/// Brings a database, which may be empty, up to `version`.
pub fn run(connection: &mut Connection, version: u32) -> Result<()> {
    let runner = embedded::migrations::runner().set_target(Target::Version(version as i32));
    runner.run(connection).map_err(|cause| {
        let failure = cause.source().and_then(|source| source.downcast_ref());
        let (kind, message) = explain(failure, &cause);
        Error::caused_by(kind, message, cause)
    })?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", version)?;
    Ok(connection.execute_batch(FORGET_TIMES)?)
}

/// Readies a user's file for [`run`]: refinery panics on a history that it cannot parse.
pub fn check_history(connection: &Connection, version: u32) -> Result<()> {
    connection.execute_batch(FORGET_TIMES)?;
    let runner = embedded::migrations::runner();
    let mut migrations: Vec<_> = runner.get_migrations().iter().collect();
    migrations.sort();
    let entry = |it: &&refinery::Migration| format!("{it} {}", it.checksum());
    let expected = migrations.iter().take(version as usize).map(entry);
    let select = "SELECT format('V%s__%s %s', version, name, checksum) FROM refinery_schema_history ORDER BY version";
    let found: Vec<String> = connection.values(select, [])?;
    if !expected.eq(found) {
        return Err(damaged("its migration history is altered"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn the_embedded_migrations_are_the_folder_and_end_at_the_schema_version() {
        let runner = embedded::migrations::runner();
        let embedded = runner.get_migrations().iter();
        let last = embedded.clone().map(|it| it.version()).max();
        assert_eq!(last, Some(SCHEMA_VERSION as i32));
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations")).unwrap();
        let files = folder.map(|file| file.unwrap().file_name().into_string().unwrap());
        itertools::assert_equal(
            embedded.map(|it| format!("{it}.sql")).sorted(),
            files.sorted(),
        );
    }
}
