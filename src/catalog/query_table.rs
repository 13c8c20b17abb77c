//! Tables that a user brings for one query. They are temporary, so the catalog is never written.

use itertools::Itertools;
use rusqlite::params_from_iter;

use super::sql::Run;
use super::store::Store;
use crate::error::{At, Result, bail};
use crate::model::words::quoted;

pub struct QueryTable {
    pub name: String,
    pub columns: Vec<(String, ColumnType)>,
    /// Each has a cell for each column. SQLite turns a cell into the type of its column.
    pub rows: Vec<Vec<Option<String>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum ColumnType {
    Integer,
    Real,
    Text,
}

impl Store {
    /// The tables exist only while `query` runs.
    pub fn with_tables<T>(
        &self,
        tables: &[QueryTable],
        query: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if tables.is_empty() {
            return query();
        }
        let connection = &self.connection;
        // A copy of a catalog is set to refuse all writing, even of temporary tables.
        let was_query_only: bool =
            connection.pragma_query_value(None, "query_only", |row| row.get(0))?;
        connection.pragma_update(None, "query_only", false)?;
        let transaction = connection.unchecked_transaction()?;
        let added = tables.iter().try_for_each(|table| self.add_table(table));
        let result = added.at_setting("table").and_then(|()| query());
        // This rolls it back, which takes the tables away.
        drop(transaction);
        connection.pragma_update(None, "query_only", was_query_only)?;
        result
    }

    /// The headings of the running query's tables.
    pub(super) fn query_table_columns(&self) -> Result<Vec<String>> {
        let select = "SELECT c.name FROM temp.sqlite_schema AS t, pragma_table_info(t.name) AS c";
        self.connection.values(select, [])
    }

    fn add_table(&self, table: &QueryTable) -> Result<()> {
        let find = "SELECT count(*) FROM pragma_table_list WHERE name = ? COLLATE NOCASE";
        if self.connection.value(find, [&table.name])? {
            bail!(
                "there is a table or view {} already; choose another name",
                quoted(&table.name)
            );
        }
        let name = identifier(&table.name);
        let column =
            |(heading, kind): &(String, ColumnType)| format!("{} {kind}", identifier(heading));
        let columns = table.columns.iter().map(column).join(", ");
        self.connection
            .execute(&format!("CREATE TEMP TABLE {name} ({columns})"), [])?;
        let slots = table.columns.iter().map(|_| "?").join(", ");
        let mut insert = self
            .connection
            .prepare(&format!("INSERT INTO temp.{name} VALUES ({slots})"))?;
        for row in &table.rows {
            insert.execute(params_from_iter(row))?;
        }
        Ok(())
    }
}

/// A name cannot be bound, so it is quoted.
fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
