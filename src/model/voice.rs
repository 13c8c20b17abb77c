//! Whom the words are for.

use crate::error::Spelling;
use crate::model::Money;

/// Words things for one kind of caller, who knows a setting as a flag or as a key.
#[derive(Clone, Copy)]
pub struct Voice(pub Spelling);

impl Voice {
    pub fn setting(self, name: &str) -> String {
        self.0.of(name)
    }
}

pub fn amount(cost: Option<Money>) -> String {
    cost.map_or("an unknown price".into(), |cost| cost.to_string())
}
