//! Whether a catalog is sound.

use rusqlite::Connection;

use super::failure::blame_file;
use super::schema::migrations::SCHEMA_VERSION;
use super::schema::objects::our_tables;
use super::schema::seal;
use super::sql::{Run, fill};
use super::store::Store;
use crate::error::Result;

/// Each returns a description of every row that breaks its rule.
const RULES: [&str; 4] = [
    query!("check/zones"),
    query!("check/types"),
    query!("check/timelines"),
    query!("check/meters"),
];

/// Looks at our own tables only: what a user keeps in theirs never stops a write.
pub(super) fn draft_problems(draft: &Connection) -> Result<Vec<String>> {
    for table in our_tables(SCHEMA_VERSION)? {
        let found = broken_pages(draft, Some(table))?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    broken_rules(draft, draft, SCHEMA_VERSION)
}

/// SQLite's own check of pages, indexes, types and constraints: of one table, or of the whole file.
fn broken_pages(connection: &Connection, table: Option<&str>) -> rusqlite::Result<Vec<String>> {
    let select = "SELECT * FROM pragma_integrity_check(?) WHERE integrity_check <> 'ok' LIMIT 20";
    let mut statement = connection.prepare(select)?;
    statement.query_map([table], |row| row.get(0))?.collect()
}

/// `original` has format `version`, and `current` is the same catalog in the current format.
fn broken_rules(current: &Connection, original: &Connection, version: u32) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for table in our_tables(version)? {
        let select = "SELECT DISTINCT parent FROM pragma_foreign_key_check(?)";
        for parent in original.values::<String>(select, [table])? {
            found.push(format!("{table} refers to a missing {parent}"));
        }
    }
    for rule in RULES {
        found.extend(current.values(rule, [])?);
    }
    let summary = if version == 1 {
        "price_slice"
    } else {
        "price_ranking"
    };
    found.extend(original.values(&fill(query!("check/derived"), &[("summary", summary)]), [])?);
    Ok(found)
}

impl Store {
    /// The broken pages and rules, and the tables whose rows do not match their checksum.
    pub fn verify(&self) -> Result<(Vec<String>, Vec<String>)> {
        let (original, version) = (self.original(), self.schema_version());
        let pages = broken_pages(original, None).map_err(blame_file)?;
        // The other checks would fail on the same broken pages.
        if !pages.is_empty() {
            return Ok((pages, Vec::new()));
        }
        let rules = broken_rules(&self.connection, original, version)?;
        Ok((rules, seal::broken_tables(original, version)?))
    }
}
