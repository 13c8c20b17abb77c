//! Ceilings on imported files, far above real use. `docs/limits.md` lists them.

use crate::error::{Result, bail};

/// A file that is held in memory, after decompression.
pub const FILE_BYTES: u64 = 256 << 20;
/// An offer file or a spot history, which are streamed. All regions' offers are several GB.
pub const STREAMED_BYTES: u64 = 64 << 30;
/// Rows held in memory from one file.
const KEPT_ROWS: usize = 3_000_000;

pub fn check_row_count(rows: usize) -> Result<()> {
    if rows > KEPT_ROWS {
        bail!("it has more rows than the limit of {KEPT_ROWS}; split it into smaller files");
    }
    Ok(())
}
