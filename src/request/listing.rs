//! How an answer is shown.

use std::sync::Arc;

use super::columns::Columns;
use super::sort::Sort;
use crate::model::Scores;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub sort: Sort,
    pub columns: Columns,
    /// `Some(0)` is all.
    pub limit: Option<usize>,
    pub includes_unpriced: bool,
    /// The answer tells how many match, also where it lists only some.
    pub counts_all: bool,
    /// The answer is a set of types: every match, at list price, with the unpriced ones last.
    pub is_set: bool,
    /// The set is launched as a mix of capacity types, so each type is listed for each of them.
    pub shows_each_capacity: bool,
    pub has_template_node: bool,
    /// The document's own tool refuses a larger set.
    pub max_types: Option<usize>,
    pub scores: Option<Arc<Scores>>,
    pub why: Option<String>,
    /// The caller shows no list of matches, so no note may advise a setting that lengthens one.
    pub shows_no_list: bool,
    pub is_quiet: bool,
    pub is_strict: bool,
}

impl Listing {
    pub fn lists_unpriced(&self) -> bool {
        self.includes_unpriced || self.is_set
    }
}
