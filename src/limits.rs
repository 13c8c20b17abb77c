//! Ceilings on input, far above real use. `docs/limits.md` lists them.

use crate::error::{Result, bail};

const MIB: u64 = 1 << 20;

/// Text that is read whole: a statement given to `sql`, a file of scores, or AWS's configuration.
pub const DOCUMENT_BYTES: u64 = 16 * MIB;
/// JSON input of `select`, `cost` and `plan`. Its long lists are read an item at a time.
pub const JSON_FILE_BYTES: u64 = 4096 * MIB;
/// YAML input of the same commands.
pub const YAML_FILE_BYTES: u64 = 64 * MIB;
/// Kubernetes objects and other documents in one file.
pub const FILE_OBJECTS: usize = 200_000;
/// Keys and values that are held at once, with YAML's aliases expanded.
pub const DOCUMENT_NODES: usize = 2_000_000;
pub const YAML_DEPTH: usize = 64;
pub const YAML_ALIASES: usize = 10_000;
/// Values under all of a document's anchors, with the aliases among them expanded.
pub const YAML_ANCHORED_NODES: usize = 100_000;
/// Conditions in one request. SQLite nests at most 1,000.
pub const CONDITIONS: usize = 400;
/// Pods in one plan.
pub const PLANNED_PODS: u64 = 1_000_000;
/// The period that `commitments` replays.
pub const USAGE_HOURS: i64 = 3 * 366 * 24;
pub const BATCH_LINE_BYTES: u64 = MIB;
/// Values in one list of a request.
pub const LIST_LENGTH: usize = 2_000;
/// One text or blob that a SQL query builds.
pub const SQL_VALUE_BYTES: i32 = 64 << 20;
/// Values of one median or percentile, which are held outside the memory that SQLite caps.
pub const PERCENTILE_VALUES: usize = 50_000_000;
/// Text that a table holds in memory in order to align it.
pub const TABLE_BYTES: usize = 16 << 20;

/// An imported file that is held in memory, after decompression.
pub const IMPORTED_BYTES: u64 = 256 * MIB;
/// An offer file or a spot history, which are streamed. All regions' offers are several GB.
pub const STREAMED_BYTES: u64 = 64 << 30;
/// A published catalog, after decompression. It waits in a temporary file.
pub const PUBLISHED_BYTES: u64 = 8 << 30;
/// Rows held in memory from one imported file.
const KEPT_ROWS: usize = 3_000_000;

pub fn check_row_count(rows: usize) -> Result<()> {
    if rows > KEPT_ROWS {
        bail!("it has more rows than the limit of {KEPT_ROWS}; split it into smaller files");
    }
    Ok(())
}

pub fn describe(bytes: u64) -> String {
    match bytes / MIB {
        mib if mib >= 1024 => format!("{} GiB", mib / 1024),
        mib => format!("{mib} MiB"),
    }
}
