//! Values that a document leaves open until it is deployed or applied. Each stands as a function:
//! one of CloudFormation's, or one that the reader of Terraform's plans has put there.

use serde_json::Value;

use crate::error::Result;
use crate::input::document::{Field, function};
use crate::input::machines::{Tool, Unpriced};
use crate::input::notes::NotApplied;
use crate::model::note::Note;

/// Stands for a value that Terraform knows only once it has applied the plan.
pub const KNOWN_AFTER_APPLY: &str = "Fn::KnownAfterApply";

/// The logical id or address that a `Ref` or a `GetAtt` points at.
pub fn referent(value: &Value) -> Option<&str> {
    match function(value)? {
        ("Ref", id) => id.as_str(),
        ("GetAtt", Value::Array(parts)) => parts.first()?.as_str(),
        ("GetAtt", dotted) => dotted.as_str()?.split('.').next(),
        _ => None,
    }
}

/// What a field decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    /// Which types may launch. A selection falls short without it, and a bill has no price.
    Types,
    /// How they are bought. A selection can do without it, and a bill has no price.
    Price,
    /// How many run. It is nothing to a selection, and a bill has no price.
    Size,
    /// Zones and price ceilings, which both can do without.
    Limits,
}

/// Reads values, and remembers those that are unknown.
pub struct Unknowns {
    tool: Tool,
    /// For a selection.
    pub notes: Vec<Note>,
    /// For a bill.
    pub unpriced: Option<Unpriced>,
}

impl Unknowns {
    pub fn new(tool: Tool) -> Self {
        Self {
            tool,
            notes: Vec::new(),
            unpriced: None,
        }
    }

    /// The field, or an absent one where it is a function.
    pub fn known<'a>(&mut self, field: Field<'a>, bearing: Bearing) -> Field<'a> {
        if function(field.value).is_none() {
            return field;
        }
        self.add(&field, bearing);
        field.with_value(&Value::Null)
    }

    pub fn add(&mut self, field: &Field, bearing: Bearing) {
        let name = short_name(&field.path);
        let why = match self.tool {
            Tool::Terraform => "it is not known until the apply",
            _ => "CloudFormation settles it when it deploys",
        };
        match bearing {
            Bearing::Types => self.notes.push(NotApplied::shortfall(why).note(name)),
            Bearing::Size => {}
            _ => self.notes.push(NotApplied::harmless(why).note(name)),
        }
        if bearing != Bearing::Limits {
            self.unpriced.get_or_insert(reason(self.tool, field));
        }
    }

    /// A list, or text with commas as a parameter's default has it.
    pub fn words(&mut self, field: Field, bearing: Bearing) -> Result<Vec<String>> {
        let field = self.known(field, bearing);
        let items = if field.value.is_array() {
            field.list()?
        } else {
            vec![field]
        };
        let mut words = Vec::new();
        for item in items {
            let text = self.known(item, bearing).text()?.unwrap_or_default();
            let parts = text.split(',').map(str::trim);
            words.extend(parts.filter(|word| !word.is_empty()).map(String::from));
        }
        Ok(words)
    }
}

pub fn reason(tool: Tool, field: &Field) -> Unpriced {
    let name = short_name(&field.path).into();
    match tool {
        Tool::Terraform => Unpriced::UnknownUntilApply(name),
        _ => Unpriced::UnknownUntilDeploy(name),
    }
}

/// A field's path within its resource, or within its requirements.
pub fn short_name(path: &str) -> &str {
    let after = |marker| path.rsplit_once(marker).map(|(_, rest)| rest);
    let markers = ["InstanceRequirements.", ".Properties.", ".values."];
    markers.into_iter().find_map(after).unwrap_or(path)
}
