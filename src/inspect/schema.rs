//! The catalog's own description of its views.

use crate::catalog::{Record, Store};
use crate::error::Result;
use crate::model::words::unknown;

/// The rows of `descriptions` for one view, or for all. A view's own row has no column.
pub fn describe(store: &Store, view: Option<&str>) -> Result<Vec<Record>> {
    let described = store.descriptions(view.map(str::to_lowercase).as_deref())?;
    let Some(mistyped) = view.filter(|_| described.is_empty()) else {
        return Ok(described);
    };
    let all = store.descriptions(None)?;
    let views = all.iter().filter(|row| row["column"].is_null());
    let names = views.filter_map(|row| row["view"].as_str());
    Err(unknown("view", mistyped, names))
}
