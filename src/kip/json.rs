//! The text of KIP's file.

use std::collections::BTreeMap;
use std::io;

use serde::{Serialize, Serializer};

use crate::error::Result;
use crate::output::numbers::json_number;

/// The rows of each region, in order of name.
pub type InstanceData = BTreeMap<String, Vec<Row>>;

/// Go's decoder refuses the whole file if `cpu` or `gpu` has a fraction.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub instance_type: String,
    #[serde(serialize_with = "number")]
    pub price: f64,
    #[serde(serialize_with = "number")]
    pub spot_price: f64,
    #[serde(serialize_with = "number")]
    pub memory: f64,
    pub cpu: u32,
    pub gpu: u32,
    pub burstable: bool,
    #[serde(serialize_with = "number")]
    pub baseline: f64,
    pub generation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub architecture: Option<&'static str>,
    #[serde(rename = "supportedGPUTypes")]
    pub supported_gpu_types: BTreeMap<String, u32>,
}

/// One row a line, so that a refresh reads well in version control. The text is printable ASCII
/// without backticks, and so stands unchanged in a YAML block and in a Go raw string.
pub fn to_json(data: &InstanceData) -> Result<String> {
    let mut regions = Vec::new();
    for (region, rows) in data {
        let rows = rows.iter().map(compact).collect::<Result<Vec<_>>>()?;
        regions.push(format!("{}: [\n{}\n]", compact(region)?, rows.join(",\n")));
    }
    Ok(format!("{{\n{}\n}}\n", regions.join(",\n")))
}

fn compact(value: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(value).map_err(io::Error::from)?;
    let mut text = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if byte != b'`' => text.push(byte.into()),
            // Only a string can hold these, so an escape keeps the meaning.
            _ => text += &format!("\\u{unit:04x}"),
        }
    }
    Ok(text)
}

/// `8` rather than `8.0`, as Go writes it.
fn number<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    json_number(*value).serialize(serializer)
}
