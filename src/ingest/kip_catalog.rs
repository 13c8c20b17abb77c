//! KIP's JSON, read in place as a catalog.

use std::path::Path;

use super::formats::{JsonKind, read_json};

use super::source_data::{Hints, SourceData};
use crate::catalog::{Draft, Store};
use crate::error::{At, Error, ErrorKind, Result};
use crate::io::text::Text;
use crate::limits::IMPORTED_BYTES;
use crate::model::Moment;
use crate::model::note::Note;

/// Returns a catalog in memory, with what its reader should know.
pub fn open_kip_file(path: &Path) -> Result<(Store, Vec<Note>)> {
    open(path).at(path.display())
}

fn open(path: &Path) -> Result<(Store, Vec<Note>)> {
    let text = Text::open(path, IMPORTED_BYTES)?;
    let origin = path.file_name().unwrap_or_default().to_string_lossy();
    let mut data = SourceData::new(Hints::new(origin, Moment::UNKNOWN));
    if !text.looks_like_json() || read_json(text, &mut data)? != JsonKind::Kip {
        let message = "not an ec2db catalog, nor KIP's JSON";
        return Err(Error::new(ErrorKind::NotACatalog, message));
    }
    let mut draft = Draft::in_memory()?;
    for slice in &data.slices {
        draft.apply(slice, true)?;
    }
    let store = draft.into_store(path.display().to_string())?;
    Ok((store, data.into_notes()))
}
