//! KIP's file: writing it, reading it, and the page that explains both.

mod destinations;
mod exported_rows;
mod page;
mod reading;

use std::collections::BTreeMap;

use ec2db::{Catalog, KipFormat, Requirements};
use serde_json::{Value, json};

use crate::support::Sandbox;

fn row(name: &str, price: f64, spot_price: f64) -> Value {
    json!({"instanceType": name, "price": price, "spotPrice": spot_price, "memory": 8, "cpu": 2, "gpu": 0,
           "burstable": false, "baseline": 2, "generation": "current"})
}

/// The rows of one region, by name.
fn rows(file: &Value, region: &str) -> BTreeMap<String, Value> {
    let named = |row: &Value| {
        (
            row["instanceType"].as_str().unwrap().to_string(),
            row.clone(),
        )
    };
    file[region].as_array().unwrap().iter().map(named).collect()
}

fn exported(sandbox: &Sandbox, flags: &str) -> BTreeMap<String, Value> {
    rows(
        &sandbox
            .run(&format!("export kip -r us-east-1 {flags}"))
            .ok()
            .json(),
        "us-east-1",
    )
}

/// The subjects of each note of an export, by its code.
fn notes(
    catalog: &Catalog,
    wanted: Requirements,
    format: KipFormat,
) -> BTreeMap<&'static str, Vec<String>> {
    let export = catalog.export_kip(&wanted, &format).unwrap();
    let notes = export.note_details.into_iter();
    notes.map(|note| (note.code, note.subjects)).collect()
}

fn baked_in_notes(wanted: Requirements) -> BTreeMap<&'static str, Vec<String>> {
    notes(&Catalog::baked_in().unwrap(), wanted, KipFormat::Json)
}

/// The catalog that the sandbox's commands use.
fn catalog_of(sandbox: &Sandbox) -> Catalog {
    Catalog::open(sandbox.catalog_path()).unwrap()
}

/// Every value of `original` is in `copy`, which may hold more keys.
pub fn assert_same_values(original: &Value, copy: &Value) {
    assert_eq!(
        original.as_object().unwrap().len(),
        copy.as_object().unwrap().len()
    );
    for region in original.as_object().unwrap().keys() {
        let (before, after) = (rows(original, region), rows(copy, region));
        assert_eq!(
            Vec::from_iter(before.keys()),
            Vec::from_iter(after.keys()),
            "{region}"
        );
        for (name, row) in before {
            for (key, value) in row.as_object().unwrap() {
                let found = &after[&name][key];
                let is_same =
                    found == value || value.is_number() && found.as_f64() == value.as_f64();
                assert!(is_same, "{region} {name} {key}: {value} became {found}");
            }
        }
    }
}
