//! The tables, views, indexes and triggers that a user added.

use rusqlite::Connection;

use super::migrations::SCHEMA_VERSION;
use super::objects::{self, Object};
use crate::catalog::sql::fill;
use crate::error::Result;

/// Those that the migrations up to `version` did not make.
pub fn list(connection: &Connection, version: u32) -> Result<Vec<Object>> {
    let ours = objects::ours(version)?;
    let mut found = objects::all(connection)?;
    found.retain(|object| !ours.iter().any(|own| own.has_name_of(object)));
    Ok(found)
}

pub fn drop_all(connection: &Connection) -> Result<()> {
    for object in list(connection, SCHEMA_VERSION)? {
        drop_object(connection, &object)?;
    }
    Ok(())
}

pub fn can_be_read(connection: &Connection, view: &Object) -> bool {
    columns(connection, view).is_some()
}

/// The view's columns as a list in SQL, or `None` if the view is broken.
fn columns(connection: &Connection, view: &Object) -> Option<String> {
    let table = quote(&view.name);
    let statement = connection.prepare(&format!("SELECT * FROM {table}")).ok()?;
    let names: Vec<String> = statement.column_names().map(quote).collect();
    Some(names.join(", "))
}

/// Whatever refers to the object follows it. The old name must be a plain word, as ours are.
pub fn rename(connection: &Connection, object: &Object, to: &str) -> Result<()> {
    let (old, new) = (quote(&object.name), quote(to));
    let columns = columns(connection, object).unwrap_or("unused".into());
    let rename_table = fill(
        query!("schema/rename_table"),
        &[("name", &old), ("to", &new)],
    );
    if object.is_table() {
        return Ok(connection.execute_batch(&rename_table)?);
    }
    // SQLite renames only tables, so anything else is dropped and made again. Renaming a table that
    // stands in for a view rewrites the other views that read it.
    drop_object(connection, object)?;
    if object.kind == "view" {
        let stand_in = format!("CREATE TABLE {old} ({columns}); {rename_table} DROP TABLE {new}");
        connection.execute_batch(&stand_in)?;
    }
    let mut sql = object.sql.clone();
    let name = object.name.to_ascii_lowercase();
    if let Some(start) = sql.to_ascii_lowercase().find(&name) {
        sql.replace_range(start..start + name.len(), to);
    }
    connection.execute(&sql, [])?;
    Ok(())
}

fn drop_object(connection: &Connection, object: &Object) -> Result<()> {
    let kind = match object.kind.as_str() {
        "index" => "INDEX",
        "trigger" => "TRIGGER",
        "view" => "VIEW",
        _ => "TABLE",
    };
    // It may have gone with its table.
    let name = quote(&object.name);
    connection.execute(&format!("DROP {kind} IF EXISTS {name}"), [])?;
    Ok(())
}

/// A name cannot be bound as a value can.
fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
