//! What a change of format does to the things that a user added.

use crate::catalog::{MigrationEffect, UserObject};
use crate::output::escape::db_flag;

pub fn effect(effect: &MigrationEffect) -> String {
    let yours = |object: &UserObject| format!("your {} '{}'", object.kind, object.name);
    match effect {
        MigrationEffect::Renamed { object, to } => format!(
            "the catalog's new format needs the name of {}, which becomes '{to}'",
            yours(object)
        ),
        MigrationEffect::Dropped(object) => format!(
            "{} has no place in the catalog's new format; it was: {}",
            yours(object),
            object.sql
        ),
        MigrationEffect::Broken(object) => format!(
            "{} is kept, but reads something that the catalog's new format lacks; \
             `ec2db sql --schema` lists the views that stay",
            yours(object)
        ),
    }
}

pub fn slow_to_open(file: &str, format: u32) -> String {
    format!(
        "{file} has format {format}, which is slow to open; `ec2db verify --reseal{}` migrates \
         it for good, and releases that know only that format then cannot read it",
        db_flag(file)
    )
}
