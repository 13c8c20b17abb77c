//! What an answer is ordered by.

use super::field::Field;
use crate::error::Result;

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
    /// The keys that the help names. Any other column will do too.
    pub fn key_names() -> Vec<&'static str> {
        let names = "cost price cost-per-vcpu cost-per-core cost-per-gib cost-per-gpu \
                     cost-per-score interruption vcpus memory gpus clock network generation name";
        names.split(' ').collect()
    }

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
