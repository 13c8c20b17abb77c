//! Opening the draft that `import`, `update` and `verify --reseal` write to.

use std::path::Path;

use super::context::Context;
use crate::catalog::{Draft, Seed};
use crate::error::Result;
use crate::model::note::Note;

const WAITING: &str = "waiting for another ec2db to finish writing";

pub fn open(context: &Context, path: &Path, seed: Seed, is_dry_run: bool) -> Result<Draft> {
    let draft = match is_dry_run {
        true => Draft::trial_of(path, seed)?,
        false => Draft::of(path, seed, &|| context.note(WAITING))?,
    };
    report(context, draft.migration_notes());
    Ok(draft)
}

/// Also returns the tables that no longer matched their checksum.
pub fn open_unsealed(context: &Context, path: &Path) -> Result<(Draft, Vec<String>)> {
    let (draft, changed_tables) = Draft::unsealed(path, &|| context.note(WAITING))?;
    report(context, draft.migration_notes());
    Ok((draft, changed_tables))
}

pub fn report(context: &Context, notes: &[Note]) {
    for note in notes {
        context.note(note);
    }
}
