//! The notes on a write as a whole. Those on one source are in `ingest`.

use std::path::Path;

use crate::model::Moment;
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::some_of;

codes! {
    DATED_NOW = Code::assumption("dated-now", "A file has no date, and takes the present one");
    NOTHING_TO_LOAD = Code::info("nothing-to-load", "The files lack the prices that a flag asks for");
    CATALOG_EXISTS = Code::info("catalog-exists", "`--empty` does not apply, because the catalog exists");
    WAITING_FOR_WRITER = Code::info("waiting-for-writer", "Another ec2db is writing the catalog");
    RESEALED = Code::info("resealed", "The catalog's rows were accepted as they are");
}

pub fn dated_now(files: &[String], now: Moment) -> Note {
    let message = format!(
        "{}: undated, so dated now ({now}); {} gives the real date",
        some_of(files),
        flag("date")
    );
    DATED_NOW.note(message).about(files)
}

pub fn catalog_exists(path: &Path) -> Note {
    let message = format!(
        "{} exists, so it is added to; {} applies to a missing catalog",
        path.display(),
        flag("empty")
    );
    CATALOG_EXISTS.note(message).about([path.display()])
}

pub fn resealed(path: &Path, changed_tables: &[String]) -> Note {
    let mut message = format!("resealed {}", path.display());
    if !changed_tables.is_empty() {
        message += &format!(" with the changes to {}", changed_tables.join(", "));
    }
    RESEALED.note(message).about(changed_tables)
}
