//! Whether a catalog is sound.

use rusqlite::Connection;

use super::failure::blame_file;
use super::schema::migrations::SCHEMA_VERSION;
use super::schema::objects::our_tables;
use super::schema::seal;
use super::sql::Run;
use super::store::Store;
use crate::error::Result;

/// Each returns a description of every row that breaks its rule.
const RULES: [&str; 3] = [
    query!("check/zones"),
    query!("check/types"),
    query!("check/timelines"),
];

/// What `verify` found.
pub struct Soundness {
    /// Broken pages, and rows that break a rule.
    pub problems: Vec<String>,
    /// The tables whose rows do not match their checksum.
    pub changed_tables: Vec<String>,
}

/// Looks at our own tables only: what a user keeps in theirs never stops a write.
pub(super) fn draft_problems(draft: &Connection) -> Result<Vec<String>> {
    let found = in_our_tables(draft, SCHEMA_VERSION, query!("check/table_integrity"))?;
    if !found.is_empty() {
        return Ok(found);
    }
    broken_rules(draft, draft, SCHEMA_VERSION)
}

fn in_our_tables(connection: &Connection, version: u32, check: &str) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for table in our_tables(version)? {
        found.extend(connection.values(check, [table])?);
    }
    Ok(found)
}

/// `original` has format `version`, and `current` is the same catalog in the current format.
fn broken_rules(current: &Connection, original: &Connection, version: u32) -> Result<Vec<String>> {
    let mut found = in_our_tables(original, version, query!("check/references"))?;
    for rule in RULES {
        found.extend(current.values(rule, [])?);
    }
    let summary = match version {
        1 => query!("check/derived_in_format_1"),
        _ => query!("check/derived"),
    };
    found.extend(original.values(summary, [])?);
    Ok(found)
}

fn broken_pages(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut statement = connection.prepare(query!("check/integrity"))?;
    statement.query_map([], |row| row.get(0))?.collect()
}

impl Store {
    pub fn verify(&self) -> Result<Soundness> {
        let (original, version) = (self.original(), self.schema_version());
        let mut soundness = Soundness {
            problems: broken_pages(original).map_err(blame_file)?,
            changed_tables: Vec::new(),
        };
        // The other checks would fail on the same broken pages.
        if soundness.problems.is_empty() {
            soundness.problems = broken_rules(&self.connection, original, version)?;
            soundness.changed_tables = seal::broken_tables(original, version)?;
        }
        Ok(soundness)
    }
}
