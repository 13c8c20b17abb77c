//! Terraform's plans and states: which resources stand before, and which after.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::error::{Result, bail};
use crate::input::document::{Field, Tree};
use crate::input::groups::launcher::{self, Launcher};

/// The usage operation of each image that a data source has looked up, by its id.
pub type Images = BTreeMap<String, String>;

pub fn is_plan(document: &Field) -> bool {
    document.has("planned_values")
}

/// An empty state has nothing but its version.
pub fn recognises(document: &Field) -> bool {
    let is_alone = document
        .value
        .as_object()
        .is_some_and(|keys| keys.len() == 1);
    let is_state = document.value["values"].get("root_module").is_some();
    is_plan(document) || is_state || document.has("format_version") && is_alone
}

/// Turns a `terraform.tfstate` into what `terraform show -json` makes of it, and refuses the other
/// JSON that Terraform writes.
pub fn normalise(tree: &mut Tree) -> Result<()> {
    let document = &mut tree.value;
    let has = |key| document.get(key).is_some();
    if has("@level") && has("@message") {
        bail!(
            "this is the log of `terraform plan -json`; run `terraform plan -out plan.bin`, \
             and give the output of `terraform show -json plan.bin`"
        );
    }
    if has("resource_changes") && !has("planned_values") {
        bail!("this plan has no planned_values; give the whole output of `terraform show -json`");
    }
    if !has("lineage") || !has("version") {
        return Ok(());
    }
    let Some(blocks) = document["resources"].as_array() else {
        bail!("this Terraform state is in an old form; give the output of `terraform show -json`");
    };
    let resources: Vec<Value> = blocks.iter().flat_map(resources_of_block).collect();
    *document = json!({"values": {"root_module": {"resources": resources}}});
    Ok(())
}

fn resources_of_block(block: &Value) -> impl Iterator<Item = Value> {
    let names = ["module", "type", "name"].map(|key| block[key].as_str());
    let address = Vec::from_iter(names.into_iter().flatten()).join(".");
    let instances = block["instances"].as_array().into_iter().flatten();
    instances.map(move |instance| {
        let key = instance.get("index_key").map(|key| format!("[{key}]"));
        json!({
            "address": format!("{address}{}", key.unwrap_or_default()),
            "mode": block["mode"],
            "type": block["type"],
            "values": instance["attributes"],
        })
    })
}

pub fn prior_launchers<'a>(plan: &Field<'a>) -> Result<Vec<Launcher<'a>>> {
    launcher::find_billed(plan, &prior_module(plan))
}

fn prior_module<'a>(plan: &Field<'a>) -> Field<'a> {
    plan.find("prior_state").find("values").find("root_module")
}

/// A plan made with `-target` plans values only for its targets. The rest stay as they were.
pub fn untouched<'a>(
    plan: &Field,
    prior: &[Launcher<'a>],
    planned: &[Launcher],
) -> Vec<Launcher<'a>> {
    let changes = plan.value["resource_changes"]
        .as_array()
        .into_iter()
        .flatten();
    let addresses = changes.flat_map(|change| [&change["address"], &change["previous_address"]]);
    let mut touched: BTreeSet<&str> = addresses.filter_map(Value::as_str).collect();
    if touched.is_empty() && !planned.is_empty() {
        return Vec::new();
    }
    touched.extend(planned.iter().filter_map(Launcher::terraform_address));
    let is_untouched = |it: &&Launcher| {
        it.terraform_address()
            .is_some_and(|it| !touched.contains(it))
    };
    prior.iter().filter(is_untouched).cloned().collect()
}

pub fn add_images(document: &Field, images: &mut Images) {
    let mut modules = vec![
        prior_module(document).value,
        launcher::resources_of(document).value,
    ];
    while let Some(module) = modules.pop() {
        modules.extend(module["child_modules"].as_array().into_iter().flatten());
        let resources = module["resources"].as_array().into_iter().flatten();
        for image in resources.filter(|resource| resource["type"] == "aws_ami") {
            let word = |key| image["values"][key].as_str().filter(|it| !it.is_empty());
            let known = word("id").zip(word("usage_operation"));
            images.extend(known.map(|(id, operation)| (id.into(), operation.into())));
        }
    }
}
