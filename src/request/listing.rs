//! How an answer is shown.

use std::sync::Arc;

use super::columns::Columns;
use super::sort::Sort;
use crate::model::Scores;

const DEFAULT_ROWS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub sort: Sort,
    pub columns: Columns,
    /// `Some(0)` is all.
    pub limit: Option<usize>,
    /// The request is one of several that share a table, and gets one row of it.
    pub is_one_row: bool,
    pub includes_unpriced: bool,
    /// The answer tells how many match, also where it lists only some.
    pub counts_all: bool,
    /// The answer is a set of types: every match, at list price, with the unpriced ones last.
    pub is_set: bool,
    /// The answer is listed whole too, but ranked as usual.
    pub is_flexible_set: bool,
    /// The set is launched as a mix of capacity types, so each type is listed for each of them.
    pub shows_each_capacity: bool,
    pub has_template_node: bool,
    /// The document's own tool refuses a larger set.
    pub max_types: Option<usize>,
    pub scores: Option<Arc<Scores>>,
    pub why: Option<String>,
    pub is_quiet: bool,
    pub is_strict: bool,
}

impl Listing {
    /// Whether every match is wanted, unless a limit is given.
    pub fn is_whole(&self) -> bool {
        self.is_set || self.is_flexible_set
    }

    /// `None` is all.
    pub fn row_limit(&self) -> Option<usize> {
        let default = if self.is_whole() { 0 } else { DEFAULT_ROWS };
        Some(self.limit.unwrap_or(default)).filter(|limit| *limit > 0)
    }

    pub fn lists_unpriced(&self) -> bool {
        self.includes_unpriced || self.is_set
    }
}
