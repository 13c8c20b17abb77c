//! Refusing a list that loses more than AWS ever withdraws at once.

use super::writer::Writer;
use crate::error::{Error, Result, invalid};
use crate::model::words::{count, some_of};

/// A list may always lose this many rows, however short it is.
const FEW: usize = 3;

/// What replacing one list by another comes to, in rows.
#[derive(Clone, Copy, Default)]
pub(super) struct RowCounts {
    pub before: usize,
    pub after: usize,
    pub lost: usize,
}

/// How far a list may shrink, in percent.
#[derive(Clone, Copy)]
pub(super) enum Tolerance {
    /// A zone's offerings, which AWS seldom withdraws.
    Tight = 5,
    /// Spot data, in which types come and go.
    Moderate = 20,
    /// A whole region, since an account may see only some of its zones.
    Loose = 50,
}

impl Writer<'_> {
    pub(super) fn check_shrinking(&mut self, rows: RowCounts, tolerance: Tolerance) -> Result<()> {
        let is_emptied = rows.lost > 0 && rows.after == 0;
        let is_sharp = rows.after * 100 < rows.before * (100 - tolerance as usize);
        if !is_emptied && (!is_sharp || rows.lost <= FEW) {
            return Ok(());
        }
        self.refuse(invalid!(
            "it has {} where the catalog has {}, so it looks incomplete: \
             cut off, filtered, or one page of several",
            count(rows.after, "row"),
            count(rows.before, "row")
        ))
    }

    /// AWS seldom withdraws the on-demand price of a type that it still offers.
    pub(super) fn check_withdrawals(&mut self, still_offered: &[String]) -> Result<()> {
        self.outcome.looks_incomplete |= !still_offered.is_empty();
        if still_offered.len() <= FEW {
            return Ok(());
        }
        self.refuse(invalid!(
            "it lacks {} that the catalog has ({}), so it looks incomplete",
            count(still_offered.len(), "price"),
            some_of(still_offered)
        ))
    }

    fn refuse(&mut self, error: Error) -> Result<()> {
        self.outcome.looks_incomplete = true;
        if self.force {
            return Ok(());
        }
        Err(error.advising("{force} takes it anyway"))
    }
}
