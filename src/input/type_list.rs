//! Instance types that a document lists by name.

use crate::model::TypeName;
use crate::request::{NamedType, Origin, Test};

/// Any text may stand in a list. What is no type's name matches nothing, and is never a pattern.
pub struct TypeList {
    names: Vec<String>,
    pub strangers: Vec<String>,
}

impl TypeList {
    pub fn new(values: &[String]) -> Self {
        let (mut names, mut strangers) = (Vec::new(), Vec::new());
        for value in values {
            match TypeName::parse(value).map(|name| name.to_string()) {
                Ok(name) if names.contains(&name) => {}
                Ok(name) => names.push(name),
                Err(_) => strangers.push(value.clone()),
            }
        }
        Self { names, strangers }
    }

    pub fn only_these(&self) -> Test {
        Test::Include(self.names.clone())
    }

    pub fn none_of_these(&self) -> Test {
        Test::Exclude(self.names.clone())
    }

    /// Each value, to be given its reason if it is no match.
    pub fn named_in(&self, field: &str) -> Vec<NamedType> {
        let named = |name: &String| NamedType {
            origin: Origin::field(field, ""),
            name: name.clone(),
        };
        self.names
            .iter()
            .chain(&self.strangers)
            .map(named)
            .collect()
    }
}
