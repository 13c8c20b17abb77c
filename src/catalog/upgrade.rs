//! Bringing a copy of an older catalog to the current format. Readers and writers both do this.

use rusqlite::Connection;

use super::notes;
use super::schema::migrations::{self, SCHEMA_VERSION};
use super::schema::objects::{self, Object};
use super::schema::{new_attributes, user_objects};
use crate::error::Result;
use crate::model::note::Note;

/// `copy` has format `version`. The notes say what became of the user's own objects.
pub fn upgrade(copy: &mut Connection, version: u32) -> Result<Vec<Note>> {
    migrations::check_history(copy, version)?;
    let old_attributes = new_attributes::stated_in(copy)?;
    let mut notes = free_names(copy, version)?;
    let before = user_objects::list(copy, version)?;
    let mut working_views = before.clone();
    working_views.retain(|it| it.kind == "view" && user_objects::can_be_read(copy, it));

    migrations::run(copy, SCHEMA_VERSION)?;
    new_attributes::fill_in(copy, old_attributes)?;

    // A migration that makes a table or view anew drops its indexes and triggers.
    for object in missing(copy, before)? {
        if copy.execute(&object.sql, []).is_err() {
            notes.push(notes::object_dropped(&object));
        }
    }
    working_views.retain(|view| !user_objects::can_be_read(copy, view));
    notes.extend(working_views.iter().map(notes::view_broken));
    Ok(notes)
}

/// Renames each object of the user's whose name the current format needs.
fn free_names(copy: &Connection, version: u32) -> Result<Vec<Note>> {
    let before = user_objects::list(copy, version)?;
    let mut current = before.clone();
    let mut notes = Vec::new();
    for wanted in objects::ours(SCHEMA_VERSION)? {
        let Some(object) = current.iter().find(|it| it.has_name_of(wanted)) else {
            continue;
        };
        let mut to = format!("{}_user", object.name);
        while current.iter().any(|it| it.name.eq_ignore_ascii_case(&to)) {
            to.push('_');
        }
        user_objects::rename(copy, object, &to)?;
        notes.push(notes::object_renamed(object, &to));
        // Renaming one object may rewrite the definitions of the others.
        current = user_objects::list(copy, version)?;
    }
    let mut lost = missing(copy, before)?;
    lost.retain(|object| object.kind == "trigger");
    notes.extend(lost.iter().map(notes::object_dropped));
    Ok(notes)
}

fn missing(copy: &Connection, mut expected: Vec<Object>) -> Result<Vec<Object>> {
    let found = objects::all(copy)?;
    expected.retain(|object| !found.iter().any(|other| other.has_name_of(object)));
    Ok(expected)
}
