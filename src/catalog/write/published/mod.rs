//! Taking in a published catalog. Of each row the later one stays, and histories are joined.

mod slices;
mod timelines;

use rusqlite::Connection;

use super::writer::{Outcome, Writer, region_id};
use crate::catalog::Store;
use crate::catalog::sql::Run;
use crate::error::{At, Result, bail};
use crate::model::{Moment, Os, SourceKey, SourceKind};

record! {
    struct SourceRow {
        kind: String,
        region: Option<String>,
        os: Option<Os>,
        origin: String,
        as_of: Moment,
        row_count: i64,
        whole: bool,
        version: Option<String>,
    }
}

/// Which published catalog was taken, as the `sources` view shows it.
pub struct Publication<'a> {
    pub origin: &'a str,
    /// What tells a server that the file was fetched before.
    pub version: Option<&'a str>,
}

/// Returns what became of each kind of data, in the order of the kinds. `force` accepts a list
/// that lacks much of what the draft has.
pub fn take(
    draft: &Connection,
    published: &Store,
    publication: &Publication,
    force: bool,
) -> Result<Vec<(SourceKey, Outcome)>> {
    let theirs = &published.connection;
    let sources: Vec<SourceRow> = theirs.records(query!("published/sources"), [])?;
    let newest = sources.last().map_or(Moment::UNKNOWN, |it| it.as_of);
    if newest.is_over_a_year_ahead() {
        bail!("{newest} is in the future, and would outrank every update; check its dates");
    }
    let mut taken = Vec::new();
    for slice in slices::all(theirs)? {
        let mut writer = Writer::new(draft, &slice, force)?;
        writer.write_rows().at(slice.key.describe())?;
        taken.push((slice.key.clone(), writer.outcome));
    }
    taken.extend(timelines::join_all(draft, theirs, force)?);
    taken.sort_by(|(one, _), (other, _)| one.cmp(other));

    // The sources come last, since the steps above ask what the draft had before.
    for source in &sources {
        copy_source(draft, source)?;
    }
    let rows: usize = taken.iter().map(|(_, outcome)| outcome.rows).sum();
    let (kind, origin) = (SourceKind::PublishedCatalog.as_str(), publication.origin);
    draft.run(
        "DELETE FROM source WHERE kind = ? AND origin = ?",
        [kind, origin],
    )?;
    let row = (
        kind,
        0,
        0,
        origin,
        newest,
        rows as i64,
        false,
        publication.version,
    );
    draft.run(query!("write/source"), row)?;
    Ok(taken)
}

fn copy_source(draft: &Connection, source: &SourceRow) -> Result<()> {
    let SourceRow {
        kind,
        os,
        origin,
        as_of,
        whole,
        ..
    } = source;
    let region = match &source.region {
        Some(code) => region_id(draft, code)?,
        None => 0,
    };
    let whole_lists: Vec<Moment> =
        draft.values(query!("write/source_dates"), (kind, region, os, true))?;
    if whole_lists.iter().any(|later| as_of.is_before(*later)) {
        return Ok(());
    }
    let superseded = (kind, region, os, as_of, whole, origin);
    draft.run(query!("write/delete_superseded_sources"), superseded)?;
    let row = (
        kind,
        region,
        os,
        origin,
        as_of,
        source.row_count,
        whole,
        &source.version,
    );
    draft.run(query!("write/source"), row).map(drop)
}
