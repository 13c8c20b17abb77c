//! The values that a match has because its request named their columns.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::model::Value;
use crate::request::Field;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras(Vec<(Field, Option<Value>)>);

impl Extras {
    pub fn push(&mut self, field: Field, value: Option<Value>) {
        self.0.push((field, value));
    }

    pub fn get(&self, wanted: Field) -> Option<&Value> {
        let (_, value) = self.0.iter().find(|(field, _)| *field == wanted)?;
        value.as_ref()
    }
}

/// As the `instance_types` view has them: a flag is 0 or 1, and a whole number has no point.
impl Serialize for Extras {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.len()))?;
        for (field, value) in &self.0 {
            map.serialize_key(field.name())?;
            match value {
                None => map.serialize_value(&()),
                Some(Value::Text(text)) => map.serialize_value(text),
                Some(Value::Flag(flag)) => map.serialize_value(&u8::from(*flag)),
                Some(Value::Number(number)) if *number == (*number as i64) as f64 => {
                    map.serialize_value(&(*number as i64))
                }
                Some(Value::Number(number)) => map.serialize_value(number),
            }?;
        }
        map.end()
    }
}
