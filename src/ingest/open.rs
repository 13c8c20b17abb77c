//! Opening a catalog file: a SQLite one, or KIP's JSON, which is loaded into memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::formats::read_json;
use super::source_data::{Hints, SourceData};
use crate::catalog::{Draft, Store, is_sqlite};
use crate::error::{At, Error, ErrorKind, Result, bail};
use crate::io::text::Text;
use crate::limits::IMPORTED_BYTES;
use crate::model::Moment;
use crate::model::note::Note;

/// Also returns the notes on a KIP file.
pub fn open_catalog(path: &Path) -> Result<(Store, Vec<Note>)> {
    if is_sqlite_file(path).at(path.display())? {
        return Ok((Store::open(path)?, Vec::new()));
    }
    open_kip_file(path).map_err(|mut error| {
        if error.kind == ErrorKind::Invalid {
            error.kind = ErrorKind::NotACatalog;
        }
        error.at(path.display())
    })
}

/// False for a path that cannot be looked at, since something may well be there.
pub fn is_absent(path: &Path) -> bool {
    let missing = [io::ErrorKind::NotFound, io::ErrorKind::NotADirectory];
    path.symlink_metadata()
        .is_err_and(|cause| missing.contains(&cause.kind()))
}

fn is_sqlite_file(path: &Path) -> Result<bool> {
    if is_absent(path) {
        let error = Error::failed("there is no such file");
        return Err(error.followed_by("`ec2db update` or `ec2db import` creates a catalog"));
    }
    if path.is_dir() {
        return Err(Error::failed("this is a folder; name the catalog file"));
    }
    let mut head = Vec::new();
    // A pipe can be read only once, and SQLite cannot read one at all.
    if path.is_file() {
        File::open(path)?.take(100).read_to_end(&mut head)?;
    }
    Ok(is_sqlite(&head))
}

fn open_kip_file(path: &Path) -> Result<(Store, Vec<Note>)> {
    let text = Text::open(path, IMPORTED_BYTES)?;
    let origin = path.file_name().unwrap_or_default().to_string_lossy();
    let mut data = SourceData::new(Hints::new(origin, Moment::UNKNOWN));
    if !text.looks_like_json() || !read_json(text, &mut data)? {
        bail!("not an ec2db catalog, nor KIP's JSON");
    }
    let mut draft = Draft::in_memory()?;
    for slice in &data.slices {
        draft.apply(slice, true)?;
    }
    let store = draft.into_store(path.display().to_string())?;
    Ok((store, data.into_notes()))
}
