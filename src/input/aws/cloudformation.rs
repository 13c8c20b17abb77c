//! CloudFormation's templates, as they deploy with the defaults of their parameters.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::input::document::{Field, digest, function};
use crate::input::machines::notes::PARAMETER_DEFAULTS;
use crate::model::note::Note;
use crate::model::words::some_of;

/// Conditions may refer to each other in a circle, which must not run for ever.
const CONDITION_LOOKUPS: usize = 200;

/// Evaluates the functions of one resource.
pub struct Evaluator<'a> {
    template: &'a Value,
    /// The default of each parameter that was used.
    defaults: BTreeMap<&'a str, &'a Value>,
    lookups: usize,
    /// A digest of the conditions and mappings that were consulted, so that a change to one shows
    /// even where it settles nothing.
    pub consulted: u64,
}

impl<'a> Evaluator<'a> {
    pub fn new(template: &'a Value) -> Self {
        Self {
            template,
            defaults: BTreeMap::new(),
            lookups: 0,
            consulted: 0,
        }
    }

    /// Replaces each function that the template settles with its result. Any other stays.
    pub fn evaluate(&mut self, value: &'a Value) -> Value {
        let call = function(value);
        if let Some(result) = call.and_then(|(name, argument)| self.call(name, argument)) {
            return result;
        }
        match value {
            Value::Array(items) => items.iter().map(|item| self.evaluate(item)).collect(),
            Value::Object(fields) => {
                let fields = fields.iter();
                fields.map(|(key, it)| (key, self.evaluate(it))).collect()
            }
            scalar => scalar.clone(),
        }
    }

    /// `None` where the template does not settle it.
    pub fn condition(&mut self, name: &Value) -> Option<bool> {
        self.lookups += 1;
        if self.lookups > CONDITION_LOOKUPS {
            return None;
        }
        let condition = self.template["Conditions"].get(name.as_str()?)?;
        self.consult(condition);
        self.truth(condition)
    }

    fn call(&mut self, name: &str, argument: &'a Value) -> Option<Value> {
        let arguments = argument.as_array().map_or(&[][..], Vec::as_slice);
        Some(match (name, arguments) {
            ("Ref", _) if argument == "AWS::NoValue" => Value::Null,
            ("Ref", _) => self.default_of(argument.as_str()?)?.clone(),
            ("Condition", _) => self.condition(argument)?.into(),
            ("If", [condition, then, otherwise]) => {
                self.lookups = 0;
                let branch = if self.condition(condition)? {
                    then
                } else {
                    otherwise
                };
                self.evaluate(branch)
            }
            ("Equals", [one, other]) => json!(are_equal(&self.text(one)?, &self.text(other)?)?),
            ("Not", [only]) => json!(!self.truth(only)?),
            ("And" | "Or", all) => {
                // One true part settles an `Or`, and one false part an `And`.
                let deciding = name == "Or";
                let parts = Vec::from_iter(all.iter().map(|part| self.truth(part)));
                if parts.contains(&Some(deciding)) {
                    return Some(json!(deciding));
                }
                (!parts.contains(&None)).then_some(json!(!deciding))?
            }
            ("FindInMap", [map, first, second, ..]) => {
                let map = self.template["Mappings"].get(self.text(map)?)?;
                self.consult(map);
                map.get(self.text(first)?)?.get(self.text(second)?)?.clone()
            }
            _ => return None,
        })
    }

    fn consult(&mut self, value: &Value) {
        self.consulted = self.consulted.wrapping_add(digest(value));
    }

    /// CloudFormation compares everything as text.
    fn text(&mut self, value: &'a Value) -> Option<String> {
        match self.evaluate(value) {
            Value::String(text) => Some(text),
            scalar @ (Value::Bool(_) | Value::Number(_)) => Some(scalar.to_string()),
            _ => None,
        }
    }

    fn truth(&mut self, value: &'a Value) -> Option<bool> {
        self.text(value)?.parse().ok()
    }

    fn default_of(&mut self, parameter: &'a str) -> Option<&'a Value> {
        let declared = self.template["Parameters"].get(parameter)?;
        let default = declared.get("Default").filter(|value| !value.is_null())?;
        // The default of a Systems Manager parameter is where to look, not the value. Only that
        // of an image is kept, since it shows the system.
        let kind = declared["Type"].as_str().unwrap_or_default();
        if kind.contains("::SSM::") && !kind.contains("::Image::") {
            return None;
        }
        self.defaults.insert(parameter, default);
        Some(default)
    }

    /// Names the parameters whose defaults were used.
    pub fn into_note(self) -> Option<Note> {
        let stated = self
            .defaults
            .iter()
            .map(|(name, it)| format!("{name}={it}"));
        let message = format!("read at its parameters' defaults: {}", some_of(stated));
        let note = PARAMETER_DEFAULTS.note(message);
        (!self.defaults.is_empty()).then(|| note.about(self.defaults.keys()))
    }
}

/// CloudFormation reads an unquoted `yes` as `true`, and quotes are not seen here.
fn are_equal(one: &str, other: &str) -> Option<bool> {
    let as_flag = |text: &str| Field::absent().with_value(&text.into()).flag().ok();
    let is_in_doubt = one != other && as_flag(one).is_some() && as_flag(one) == as_flag(other);
    (!is_in_doubt).then_some(one == other)
}
