//! Values in AWS's documents, any of which may be one of CloudFormation's intrinsic functions.

use serde_json::Value;

use crate::error::Result;
use crate::input::document::Field;
use crate::request::{Bearing, DocumentNote, Unfixed};

/// What YAML's `!If` and its like leave as the key; JSON writes `Fn::If`.
const FUNCTIONS: &[&str] = &[
    "Ref",
    "If",
    "Sub",
    "Join",
    "Split",
    "Select",
    "GetAtt",
    "GetAZs",
    "FindInMap",
    "ImportValue",
    "Transform",
];

/// The name and argument of the function that `node` is.
pub fn function<'a>(node: &Field<'a>) -> Option<(&'a str, &'a Value)> {
    let fields = node.value.as_object().filter(|fields| fields.len() == 1)?;
    let (name, argument) = fields.iter().next()?;
    let is_function = name.starts_with("Fn::") || FUNCTIONS.contains(&name.as_str());
    is_function.then_some((name, argument))
}

/// The two values that `node` chooses between, if it is an `If`.
pub fn branches<'a>(node: &Field<'a>) -> Option<[Field<'a>; 2]> {
    let (name @ ("If" | "Fn::If"), _) = function(node)? else {
        return None;
    };
    let [_, then, otherwise] = node.find(name).items().ok()?.try_into().ok()?;
    Some([then, otherwise])
}

/// The logical id that a `Ref` or a `GetAtt` points at.
pub fn referent<'a>(node: &Field<'a>) -> Option<&'a str> {
    match function(node)? {
        ("Ref", id) => id.as_str(),
        ("GetAtt" | "Fn::GetAtt", Value::Array(parts)) => parts.first()?.as_str(),
        ("GetAtt" | "Fn::GetAtt", dotted) => dotted.as_str()?.split('.').next(),
        _ => None,
    }
}

/// Reads values, and keeps a note of each function that it met.
pub struct Resolver<'a> {
    parameters: Field<'a>,
    pub notes: Vec<DocumentNote>,
}

impl<'a> Resolver<'a> {
    pub fn new(document: &Field<'a>) -> Self {
        Self {
            parameters: document.find("Parameters"),
            notes: Vec::new(),
        }
    }

    /// A `Ref` reads as its parameter's default, and any other function as absent.
    pub fn resolve(&mut self, node: &Field<'a>, bearing: Bearing) -> Field<'a> {
        let Some((name, argument)) = function(node) else {
            return node.clone();
        };
        let absent = node.with_value(&Value::Null);
        let field = short_name(&node.path).into();
        let cause = match argument.as_str().filter(|_| name == "Ref") {
            None => Unfixed::Function(name.into()),
            Some("AWS::NoValue") => return absent,
            Some(parameter) => match self.default_of(parameter) {
                None => Unfixed::Parameter(parameter.into()),
                Some(value) => {
                    self.notes.push(DocumentNote::ParameterDefault {
                        field,
                        parameter: parameter.into(),
                        value: value.to_string(),
                    });
                    return node.with_value(value);
                }
            },
        };
        self.notes.push(DocumentNote::Unevaluated {
            field,
            cause,
            bearing,
        });
        absent
    }

    fn default_of(&self, parameter: &str) -> Option<&'a Value> {
        let declared = self.parameters.value.get(parameter)?;
        // The default of a Systems Manager parameter is where to look, not the value.
        let kind = declared["Type"].as_str().unwrap_or_default();
        let default = declared.get("Default").filter(|value| !value.is_null());
        default.filter(|_| !kind.contains("::SSM::"))
    }

    /// A list, or text with commas as a parameter's default has it.
    pub fn words(&mut self, node: &Field<'a>, bearing: Bearing) -> Result<Vec<String>> {
        let node = self.resolve(node, bearing);
        let items = match node.value.is_array() {
            true => node.list()?,
            false => vec![node],
        };
        let mut words = Vec::new();
        for item in items {
            let text = self.resolve(&item, bearing).text()?.unwrap_or_default();
            let parts = text.split(',').map(str::trim);
            words.extend(parts.filter(|word| !word.is_empty()).map(String::from));
        }
        Ok(words)
    }
}

/// A field's path within its resource, or within its requirements.
pub fn short_name(path: &str) -> &str {
    let after = |marker| path.rsplit_once(marker).map(|(_, rest)| rest);
    let markers = ["InstanceRequirements.", ".Properties.", ".values."];
    markers.into_iter().find_map(after).unwrap_or(path)
}
