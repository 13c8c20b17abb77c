//! JSON values as block YAML.

use std::io::Write;

use serde_json::Value;

use crate::error::Result;
use crate::output::escape::json;

/// What YAML 1.1 reads as something other than text.
const KEYWORDS: &[&str] = &["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// Null fields are left out.
pub fn write_document(out: &mut Vec<u8>, document: &Value) -> Result<()> {
    block(out, document, 0)
}

/// The caller has already indented the first line.
fn block(out: &mut Vec<u8>, value: &Value, indent: usize) -> Result<()> {
    let entries: Vec<(Option<&str>, &Value)> = match value {
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, value)| !value.is_null());
            set.map(|(key, value)| (Some(&**key), value)).collect()
        }
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        _ => Vec::new(),
    };
    if entries.is_empty() {
        match value {
            Value::String(text) => scalar(out, text)?,
            other => json(out, other)?,
        }
        return Ok(writeln!(out)?);
    }
    for (position, (key, value)) in entries.into_iter().enumerate() {
        write!(out, "{:1$}", "", if position == 0 { 0 } else { indent })?;
        match key {
            Some(key) => {
                scalar(out, key)?;
                if has_entries(value) {
                    write!(out, ":\n{:1$}", "", indent + 2)?;
                } else {
                    write!(out, ": ")?;
                }
            }
            None => write!(out, "- ")?,
        }
        block(out, value, indent + 2)?;
    }
    Ok(())
}

fn has_entries(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|value| !value.is_null()),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

fn scalar(out: &mut Vec<u8>, text: &str) -> Result<()> {
    let is_tame = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '/' | '_');
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(is_tame)
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain {
        return Ok(out.write_all(text.as_bytes())?);
    }
    json(out, &text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_stays_text() {
        let document =
            json!({"a": [{"b": "no", "c": ["1", 1]}], "d: e": "f\n#", "g": null, "h": {}});
        let mut out = Vec::new();
        write_document(&mut out, &document).unwrap();
        let expected =
            "a:\n  - b: \"no\"\n    c:\n      - \"1\"\n      - 1\n\"d: e\": \"f\\n#\"\nh: {}\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
