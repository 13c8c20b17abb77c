//! Which version of a launch template a group launches.

use serde_json::Value;

use super::entry::nearest;
use super::resource::Resource;
use super::unknown::{self};
use crate::input::document::{Field, function};
use crate::input::machines::{Stage, Tool, Unpriced};

/// `current` are the versions of the template `label` as they stand. `all` also has those on the
/// other side of a Terraform plan, which shows only the latest version on each.
pub fn version_named<'a>(
    field: &Field,
    tool: Tool,
    label: &str,
    current: &[&'a Resource],
    all: &[&'a Resource],
) -> Result<&'a Resource, Unpriced> {
    // A template that is yet to be made has no numbers, and only one version.
    let is_numbered = current.iter().any(|it| number(it).is_some());
    let is_prior = |it: &&Resource| it.description.stage == Stage::Prior;
    let is_replaced = |it: &Resource| current.iter().all(|own| number(own) != number(it));
    let is_being_updated = all.iter().copied().filter(is_prior).any(is_replaced);
    let version = match field.text() {
        Ok(Some(text)) if !text.is_empty() => text,
        _ if function(field.value).is_none() => "$Default".into(),
        // The one number that a document cannot know of its template is that of a new version.
        _ if !is_numbered || is_being_updated => "$Latest".into(),
        _ => return Err(unknown::reason(tool, field)),
    };
    let mut meant = current.to_vec();
    if is_numbered {
        let wanted = match version.as_str() {
            "$Latest" => current.iter().filter_map(|it| number(it)).max(),
            "$Default" => current.iter().filter_map(|it| default_number(it)).max(),
            text => text.parse().ok(),
        };
        meant = all.to_vec();
        meant.retain(|it| wanted.is_some() && number(it) == wanted);
        narrow(&mut meant, |it| {
            current.iter().any(|own| std::ptr::eq(*own, *it))
        });
    }

    // Templates of one name in several files may be of different accounts.
    let is_clear = meant
        .iter()
        .all(|it| instance_type(it) == instance_type(meant[0]));
    let first = meant.into_iter().min_by_key(|it| it.description.digest);
    let missing = || Unpriced::MissingVersion(format!("version {version} of {label}"));
    first.filter(|_| is_clear).ok_or_else(missing)
}

/// Keeps those that pass, if any does.
pub fn narrow<T>(candidates: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if candidates.iter().any(&passes) {
        candidates.retain(passes);
    }
}

fn number(template: &Resource) -> Option<u64> {
    let number = nearest(&[template.body()], &["VersionNumber", "LatestVersion"]);
    number.value.as_u64()
}

/// The AWS CLI marks the default version, and Terraform gives its number.
fn default_number(template: &Resource) -> Option<u64> {
    match template.body().find("DefaultVersion").value {
        Value::Bool(false) => None,
        stated => stated.as_u64().or(number(template)),
    }
}

fn instance_type(template: &Resource) -> &Value {
    let paths = ["InstanceType", "LaunchTemplateData.InstanceType"];
    nearest(&[template.body()], &paths).value
}
