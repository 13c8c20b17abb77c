//! Telling one of CloudFormation's functions from a value.

use serde_json::Value;

/// What YAML's `!If` and its like leave as the key. JSON writes `Fn::If`.
const SHORT_FORMS: &str = "Ref If Sub Join Split Select GetAtt GetAZs FindInMap ImportValue \
    Transform Equals Not And Or Condition";

/// The name, without `Fn::`, and the argument of the function that a value is.
pub fn function(value: &Value) -> Option<(&str, &Value)> {
    let fields = value.as_object().filter(|fields| fields.len() == 1)?;
    let (key, argument) = fields.iter().next()?;
    let short = || SHORT_FORMS.split(' ').find(|name| name == key);
    Some((key.strip_prefix("Fn::").or_else(short)?, argument))
}
