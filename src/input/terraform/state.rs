//! The resources that a state, or one side of a plan, lists.

use serde_json::Value;

use super::address::within_module;

pub struct Listed<'a> {
    /// In full, with its module and its key.
    pub address: String,
    pub kind: &'a str,
    pub values: &'a Value,
    pub is_data: bool,
    /// It has been replaced, and waits to be destroyed.
    pub is_deposed: bool,
}

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// As `terraform show -json` gives them, from a root module down.
pub fn in_module(root: &Value) -> Vec<Listed<'_>> {
    let mut all = Vec::new();
    let mut modules = vec![root];
    while let Some(module) = modules.pop() {
        modules.extend(items(&module["child_modules"]).rev());
        for resource in items(&module["resources"]) {
            let local = resource["address"].as_str().unwrap_or_default();
            all.push(Listed {
                address: full_address(&module["address"], local, &resource["index"]),
                kind: resource["type"]
                    .as_str()
                    .or(local.rsplit('.').nth(1))
                    .unwrap_or_default(),
                values: &resource["values"],
                is_data: resource["mode"] == "data",
                is_deposed: resource["deposed_key"].is_string(),
            });
        }
    }
    all
}

/// As a `terraform.tfstate` holds them.
pub fn in_state_file(state: &Value) -> Vec<Listed<'_>> {
    let mut all = Vec::new();
    for block in items(&state["resources"]) {
        let [kind, name] = ["type", "name"].map(|key| block[key].as_str().unwrap_or_default());
        let local = format!("{kind}.{name}");
        all.extend(items(&block["instances"]).map(|instance| Listed {
            address: full_address(&block["module"], &local, &instance["index_key"]),
            kind,
            values: &instance["attributes"],
            is_data: block["mode"] == "data",
            is_deposed: instance["deposed"].is_string(),
        }));
    }
    all
}

/// A state file, and the prior state of Terraform 0.12, leave the module and the key out. So the
/// module is taken from where the resource is listed.
fn full_address(module: &Value, address: &str, key: &Value) -> String {
    let mut address = match module.as_str() {
        Some(module) => format!("{module}.{}", within_module(address)),
        None => address.into(),
    };
    if !key.is_null() && !address.ends_with(']') {
        address += &format!("[{key}]");
    }
    address
}
