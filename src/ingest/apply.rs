//! From slices into a draft.

use std::path::Path;

use crate::catalog::{Draft, Outcome};
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::model::{Content, Extent, Slice};

/// Applies slices in the order that they depend on each other, whatever order they came in.
/// `failed` decides whether a refused slice ends the run.
pub fn apply(
    draft: &mut Draft,
    catalog: &Path,
    mut slices: Vec<Slice>,
    force: bool,
    mut failed: impl FnMut(&Slice, Error) -> Result<()>,
) -> Result<Vec<(Slice, Outcome)>> {
    slices.sort_by_key(|slice| {
        (
            slice.content.kind(),
            slice.content.region().cloned(),
            slice.as_of,
        )
    });
    slices.dedup_by(join_offerings);
    let mut applied = Vec::new();
    for slice in slices {
        let result = if slice.as_of.is_over_a_year_ahead() {
            Err(invalid!(
                "{} is in the future, and would outrank every update; check the date",
                slice.as_of
            ))
        } else {
            draft.apply(&slice, force)
        };
        match result {
            Ok(outcome) => applied.push((slice, outcome)),
            Err(error) if error.kind() == ErrorKind::Invalid => {
                failed(&slice, error.at(place(&slice)))?
            }
            // Any other fault lies with the catalog or its disk, not with the source.
            Err(error) => return Err(error.at(catalog.display())),
        }
    }
    Ok(applied)
}

fn place(slice: &Slice) -> String {
    let (origin, kind) = (&slice.origin, slice.content.kind().as_str());
    match slice.content.region() {
        Some(region) => format!("{origin}: {kind} in {region}"),
        None => format!("{origin}: {kind}"),
    }
}

/// Files of one region's offerings that are imported together are pages of one list.
fn join_offerings(later: &mut Slice, earlier: &mut Slice) -> bool {
    let Content::Offerings {
        region,
        by_zone,
        extent,
    } = &mut later.content
    else {
        return false;
    };
    let Content::Offerings {
        region: first_region,
        by_zone: joined,
        extent: first_extent,
    } = &mut earlier.content
    else {
        return false;
    };
    if region != first_region || later.as_of != earlier.as_of {
        return false;
    }
    for (zone, names) in std::mem::take(by_zone) {
        joined.entry(zone).or_default().extend(names);
    }
    // The last page has no token, and completes the list.
    if *first_extent == Extent::Page {
        *first_extent = *extent;
    }
    earlier.origin = format!("{}, {}", earlier.origin, later.origin);
    true
}
