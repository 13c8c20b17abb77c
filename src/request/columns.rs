//! The columns that a request names, and those that follow from its question.

use super::field::Field;
use crate::error::Result;

/// What the engine looks up for each match, beside what every match has.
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
        let mut columns = Self {
            replaces_usual: !names.iter().any(|name| name.starts_with('+')),
            ..Self::default()
        };
        for name in names {
            columns.show(Field::parse(name.trim_start_matches('+'))?);
        }
        Ok(columns)
    }

    pub fn show(&mut self, field: Field) {
        if !self.named.contains(&field) {
            self.named.push(field);
        }
    }
}
