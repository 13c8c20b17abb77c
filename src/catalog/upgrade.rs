//! Bringing a copy of an older catalog to the current format. Readers and writers both do this.

use itertools::Itertools;
use rusqlite::Connection;

use super::connection::BAKED_IN;
use super::notes::{OBJECT_DROPPED, OBJECT_RENAMED, VIEW_BROKEN};
use super::schema::migrations::{self, SCHEMA_VERSION};
use super::schema::objects::{self, Object};
use super::schema::user_objects;
use super::sql::{Run, fill};
use crate::error::Result;
use crate::model::Attribute;
use crate::model::note::Note;

/// The first format that has the prices of volumes and fees.
const FIRST_WITH_METERS: u32 = 3;

/// `copy` has format `version`. The notes say what became of the user's own objects.
pub fn upgrade(copy: &mut Connection, version: u32) -> Result<Vec<Note>> {
    migrations::check_history(copy, version)?;
    let old_attributes = stated_attributes(copy)?;
    let mut notes = free_names(copy, version)?;
    let before = user_objects::list(copy, version)?;
    let mut working_views = before.clone();
    working_views.retain(|it| it.kind == "view" && user_objects::can_be_read(copy, it));

    migrations::run(copy, SCHEMA_VERSION)?;
    copy.execute_batch("ATTACH ':memory:' AS baked_in")?;
    copy.deserialize_bytes("baked_in", BAKED_IN)?;
    fill_new_attributes(copy, old_attributes)?;
    if version < FIRST_WITH_METERS {
        copy.execute_batch(query!("schema/fill_meters"))?;
    }
    copy.execute_batch(query!("schema/correct_prices"))?;
    copy.execute_batch("DETACH baked_in")?;

    // A migration that makes a table or view anew drops its indexes and triggers.
    for object in missing(copy, before)? {
        if copy.execute(&object.sql, []).is_err() {
            notes.push(dropped(&object));
        }
    }
    for view in working_views {
        if !user_objects::can_be_read(copy, &view) {
            let message = format!(
                "your view '{}' is kept, but reads something that the catalog's new format lacks; \
                 `ec2db sql --schema` lists the views that stay",
                view.name
            );
            notes.push(VIEW_BROKEN.note(message).about([view.name]));
        }
    }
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
        let Object { kind, name, .. } = object;
        let message = format!(
            "the catalog's new format needs the name of your {kind} '{name}', which becomes '{to}'"
        );
        notes.push(OBJECT_RENAMED.note(message).about([name, &to]));
        // Renaming one object may rewrite the definitions of the others.
        current = user_objects::list(copy, version)?;
    }
    let mut lost = missing(copy, before)?;
    lost.retain(|object| object.kind == "trigger");
    notes.extend(lost.iter().map(dropped));
    Ok(notes)
}

fn dropped(Object { kind, name, sql }: &Object) -> Note {
    let message =
        format!("your {kind} '{name}' has no place in the catalog's new format; it was: {sql}");
    OBJECT_DROPPED.note(message).about([name])
}

fn missing(copy: &Connection, mut expected: Vec<Object>) -> Result<Vec<Object>> {
    let found = objects::all(copy)?;
    expected.retain(|object| !found.iter().any(|other| other.has_name_of(object)));
    Ok(expected)
}

/// The attributes that a source states, as far as the catalog has a column for them.
fn stated_attributes(copy: &Connection) -> Result<Vec<Attribute>> {
    let select = "SELECT name FROM pragma_table_info('instance_type', 'main')";
    let columns: Vec<String> = copy.values(select, [])?;
    let stated = Attribute::all().filter(|attribute| attribute.definition().is_stated);
    Ok(Vec::from_iter(stated.filter(|it| {
        columns.iter().any(|column| column == it.column())
    })))
}

/// `old` are the attributes that the file had. A type gets the new ones from the baked-in catalog
/// only if that agrees with all that the file says of its hardware. Otherwise they stay unknown.
fn fill_new_attributes(copy: &Connection, mut old: Vec<Attribute>) -> Result<()> {
    use Attribute::{BaselineMillicores, CurrentGeneration, FreeTier, SpotSupported};
    let mut new = stated_attributes(copy)?;
    new.retain(|attribute| !old.contains(attribute));
    if new.is_empty() {
        return Ok(());
    }
    // These vary with the region, the date or the source, while the hardware stays the same.
    let varying = [
        BaselineMillicores,
        CurrentGeneration,
        FreeTier,
        SpotSupported,
    ];
    old.retain(|it| !varying.contains(it));
    let assign = |it: Attribute| format!("{0} = coalesce(t.{0}, b.{0})", it.column());
    let agree = |it: Attribute| format!("(t.{0} IS NULL OR t.{0} IS b.{0})", it.column());
    let assignments = new.into_iter().map(assign).join(", ");
    let agreements = old.into_iter().map(agree).join(" AND ");
    let slots = [("assignments", &*assignments), ("agreements", &*agreements)];
    copy.execute(&fill(query!("schema/fill_attributes"), &slots), [])?;
    Ok(())
}
