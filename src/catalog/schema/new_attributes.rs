//! Filling the attributes that an older format had no column for, from the baked-in catalog.

use rusqlite::Connection;

use crate::catalog::connection::BAKED_IN;
use crate::catalog::sql::{Run, fill, fill_each};
use crate::error::Result;
use crate::model::Attribute;

/// These vary with the region, the date or the source, while the hardware stays the same.
const NOT_HARDWARE: [Attribute; 4] = [
    Attribute::BaselineMillicores,
    Attribute::CurrentGeneration,
    Attribute::FreeTier,
    Attribute::SpotSupported,
];

/// The stated attributes for which a catalog has a column.
pub fn stated_in(connection: &Connection) -> Result<Vec<Attribute>> {
    let columns: Vec<String> = connection.values(query!("schema/type_columns"), [])?;
    let mut attributes: Vec<Attribute> = Attribute::all().collect();
    attributes.retain(|attribute| attribute.definition().is_stated);
    attributes.retain(|attribute| columns.iter().any(|column| column == attribute.column()));
    Ok(attributes)
}

/// `old` are the attributes that the file had. A type gets the new ones only if the baked-in
/// catalog agrees with all that the file says of its hardware. Otherwise they stay unknown.
pub fn fill_in(migrated: &mut Connection, mut old: Vec<Attribute>) -> Result<()> {
    let mut new = stated_in(migrated)?;
    new.retain(|attribute| !old.contains(attribute));
    old.retain(|attribute| !NOT_HARDWARE.contains(attribute));
    if new.is_empty() {
        return Ok(());
    }
    let assignment = "{column} = coalesce(t.{column}, b.{column})";
    let agreement = "(t.{column} IS NULL OR t.{column} IS b.{column})";
    let assignments = fill_each(assignment, new).join(", ");
    let agreements = fill_each(agreement, old).join(" AND ");
    let slots = [("assignments", &*assignments), ("agreements", &*agreements)];

    migrated.execute(query!("schema/attach"), [":memory:", "baked_in"])?;
    migrated.deserialize_bytes("baked_in", BAKED_IN)?;
    migrated.execute(&fill(query!("schema/fill_attributes"), &slots), [])?;
    migrated.execute(query!("schema/detach"), ["baked_in"])?;
    Ok(())
}
