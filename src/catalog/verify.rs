//! Whether a catalog is sound.

use rusqlite::Connection;

use super::Store;
use super::sql::Run;
use crate::error::Result;

macro_rules! checks {
    ($($name:literal),*) => { &[$(query!("check/", $name)),*] };
}

/// Each returns a description of every row that breaks its rule.
const CHECKS: &[&str] = checks!["references", "zones", "types", "timelines", "derived"];

pub(super) fn problems(connection: &Connection) -> Result<Vec<String>> {
    let mut found: Vec<String> = connection.values(query!("check/integrity"), [])?;
    // The other checks would only stumble over the same broken pages.
    if found.is_empty() {
        for check in CHECKS {
            found.extend(connection.values(check, [])?);
        }
    }
    Ok(found)
}

impl Store {
    pub fn problems(&self) -> Result<Vec<String>> {
        problems(&self.connection)
    }
}
