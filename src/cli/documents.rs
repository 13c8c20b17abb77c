//! The files that `select -f` takes its requests from.

use std::path::Path;

use crate::error::{At, Result};
use crate::render::notes::FileNotes;
use crate::request::{Request, Rules, Settings};
use crate::{dialect, input, limits};

/// What the file passes over goes into `notes`.
pub fn read_requests(
    path: &Path,
    rules: Rules,
    settings: &Settings,
    notes: &mut FileNotes,
) -> Result<Vec<Request>> {
    let name = input::display_name(path);
    let text = input::Text::open(path, limits::JSON_FILE_BYTES).at(&name)?;
    let documents = dialect::read_stream(text, rules).at(&name)?;
    notes.add(&name, documents.notes);
    documents
        .requests
        .into_iter()
        .map(|request| settings.apply(request).at(&name))
        .collect()
}
