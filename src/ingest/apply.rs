//! From slices into a draft.

use std::path::Path;

use crate::catalog::{Draft, Outcome};
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::model::{Content, Slice, SourceKey};

/// Applies slices in the order that they depend on each other, whatever order they came in.
/// `refused` decides whether a slice that the catalog refuses ends the run.
pub fn apply(
    draft: &mut Draft,
    catalog: &Path,
    mut slices: Vec<Slice>,
    force: bool,
    mut refused: impl FnMut(&Slice, Error) -> Result<()>,
) -> Result<Vec<(SourceKey, Outcome)>> {
    slices.sort_by_key(|slice| (slice.key.kind, slice.key.region.clone(), slice.as_of));
    slices.dedup_by(join_offerings);
    let mut applied = Vec::new();
    for slice in slices {
        let as_of = slice.as_of;
        let result = if as_of.is_over_a_year_ahead() {
            Err(invalid!(
                "{as_of} is in the future, and would outrank every update; check the date"
            ))
        } else {
            draft.apply(&slice, force)
        };
        match result {
            Ok(outcome) => applied.push((slice.key, outcome)),
            Err(error) if error.kind() == ErrorKind::Invalid => {
                refused(&slice, error.at(slice.key.describe()).at(&slice.origin))?
            }
            // Any other fault lies with the catalog or its disk, not with the source.
            Err(error) => return Err(error.at(catalog.display())),
        }
    }
    Ok(applied)
}

/// Files of one region's offerings that are imported together are pages of one list.
fn join_offerings(later: &mut Slice, earlier: &mut Slice) -> bool {
    if (&later.key, later.as_of) == (&earlier.key, earlier.as_of)
        && let Content::Offerings {
            by_zone,
            is_one_page,
        } = &mut later.content
        && let Content::Offerings {
            by_zone: joined,
            is_one_page: lacks_last_page,
        } = &mut earlier.content
    {
        for (zone, names) in std::mem::take(by_zone) {
            joined.entry(zone).or_default().extend(names);
        }
        // The last page has no token, and completes the list.
        *lacks_last_page &= *is_one_page;
        earlier.origin = format!("{}, {}", earlier.origin, later.origin);
        return true;
    }
    false
}
