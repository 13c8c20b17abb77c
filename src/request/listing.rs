//! How an answer is shown.

use std::sync::Arc;

use itertools::Itertools;

use super::field::Field;
use crate::error::Result;
use crate::model::Scores;

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub sort: Sort,
    pub columns: Columns,
    /// `Some(0)` is all.
    pub limit: Option<usize>,
    pub includes_unpriced: bool,
    /// The answer counts up to so many matches, however few it lists.
    pub counts_up_to: Option<usize>,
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

/// What is looked up for each match, beside what every match has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// In the order given.
    pub named: Vec<Field>,
    /// A table has only the named ones.
    pub replaces_usual: bool,
    /// What was sorted on, and then what was filtered on.
    pub asked: Vec<Field>,
    /// People will read the answer, so spot and on-demand stand side by side where both are known.
    pub compares_capacities: bool,
    /// The request is one of several that share a table, and gets one row of it.
    pub is_one_row: bool,
}

impl Columns {
    /// One `+` in front of any name keeps the usual columns.
    pub fn parse(names: &[String]) -> Result<Self> {
        let field = |name: &String| Field::parse(name.trim_start_matches('+'));
        let named: Vec<Field> = names.iter().map(field).try_collect()?;
        Ok(Self {
            named: named.into_iter().unique().collect(),
            replaces_usual: !names.iter().any(|name| name.starts_with('+')),
            ..Self::default()
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub key: Field,
    pub is_descending: bool,
}

impl Default for Sort {
    fn default() -> Self {
        Self {
            key: Field::COST,
            is_descending: false,
        }
    }
}

impl Sort {
    /// `memory`, or for the reverse `-memory` or `memory:desc`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let reversed = text
            .strip_prefix('-')
            .or_else(|| text.strip_suffix(":desc"));
        let name = reversed.unwrap_or(text.trim_end_matches(":asc"));
        Ok(Self {
            key: Field::parse_as("sort key", name)?,
            is_descending: reversed.is_some(),
        })
    }
}
