//! One of `select`'s filters with its value, as the line and as a shell write it.

use std::borrow::Cow;

use crate::request::Sort;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// From the table of filters.
    pub name: &'static str,
    /// `None` for a switch.
    pub value: Option<String>,
}

impl Clause {
    pub fn new(name: &'static str, value: impl Into<String>) -> Self {
        let value = Some(value.into());
        Self { name, value }
    }

    pub fn switch(name: &'static str) -> Self {
        Self { name, value: None }
    }

    /// The usual order needs no clause.
    pub fn of_sort(sort: Sort) -> Vec<Self> {
        if sort == Sort::default() {
            return Vec::new();
        }
        let direction = if sort.is_descending { ":desc" } else { "" };
        vec![Self::new("sort", format!("{}{direction}", sort.key.name()))]
    }

    /// `cpu=4`. The line expands nothing, so it needs fewer quotes than a shell.
    pub fn as_typed(&self) -> String {
        match &self.value {
            None => self.name.into(),
            Some(value) if value.contains([' ', '\'', '"', '\\', '\n', '\t']) => {
                format!("{}={}", self.name, shell_word(value))
            }
            Some(value) => format!("{}={value}", self.name),
        }
    }

    /// `--cpu 4`, quoted for a shell.
    pub fn as_flag(&self) -> String {
        let Some(value) = &self.value else {
            return format!("--{}", self.name);
        };
        // Confirmation alone, such a value would be taken for a flag.
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        format!("--{}{joint}{}", self.name, shell_word(value))
    }
}

/// Only a NUL cannot be quoted, and neither an argument nor the line holds one.
fn shell_word(text: &str) -> Cow<'_, str> {
    shlex::try_quote(text).unwrap_or_default()
}
