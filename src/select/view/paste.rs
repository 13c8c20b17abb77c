//! The types of a selection, in forms that other tools take.

use std::collections::{BTreeSet, HashSet};

use serde_json::json;

use super::sizes;
use crate::error::{Result, invalid};
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::output::{clean, json_line, yaml};
use crate::select::notes::{GROUP_TYPE_LIMIT, UNLIKE_SIZES, UNPRICED_IN_LIST};
use crate::select::{Match, Selection};

/// The most instance types that an Auto Scaling group takes.
const GROUP_TYPES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Eksctl,
    Asg,
    WeightedAsg,
    Karpenter,
}

#[derive(Default)]
pub struct Snippet {
    pub text: Vec<u8>,
    pub notes: Vec<Note>,
}

/// Each type once, best first.
pub fn type_names(selection: &Selection) -> Vec<&str> {
    names_of(&first_of_each_type(selection))
}

fn first_of_each_type(selection: &Selection) -> Vec<&Match> {
    let mut seen = HashSet::new();
    let matches = selection.matches.iter();
    matches
        .filter(|found| seen.insert(&found.instance_type))
        .collect()
}

fn names_of<'a>(types: &[&'a Match]) -> Vec<&'a str> {
    types.iter().map(|found| &*found.instance_type).collect()
}

/// Empty where nothing matched: an empty list would make eksctl fall back to its default type.
pub fn snippet(target: Target, selection: &Selection) -> Result<Snippet> {
    if selection.regions.len() > 1 {
        let regions = some_of(&selection.regions);
        let error =
            invalid!("a group or pool lives in one region, but this answer spans {regions}");
        return Err(error.advising("give {region}"));
    }
    let mut types = first_of_each_type(selection);
    let mut snippet = Snippet::default();
    if types.is_empty() {
        return Ok(snippet);
    }
    if target != Target::Karpenter {
        check_one_arch(selection)?;
        if types.len() > GROUP_TYPES {
            let total = types.len();
            snippet.notes.push(GROUP_TYPE_LIMIT.note(format!(
                "a group takes at most {GROUP_TYPES} types; these are the first of {total}"
            )));
            types.truncate(GROUP_TYPES);
        }
    }
    let names = names_of(&types);
    let unpriced = on_unpriced(selection, &names).map(|it| UNPRICED_IN_LIST.note(it));
    let unlike = on_sizes(target, &types).map(|it| UNLIKE_SIZES.note(it));
    snippet.notes.extend(unpriced.into_iter().chain(unlike));

    let out = &mut snippet.text;
    match target {
        Target::Asg | Target::WeightedAsg => {
            let mut overrides = Vec::new();
            for found in types {
                let mut entry = json!({"InstanceType": found.instance_type});
                if target == Target::WeightedAsg {
                    entry["WeightedCapacity"] = sizes::weight(found)?.into();
                }
                overrides.push(entry);
            }
            json_line(out, &json!({"Overrides": overrides}))?;
        }
        Target::Eksctl => write_yaml(out, selection, "instanceTypes:\n", "  - ", &names)?,
        Target::Karpenter => {
            let head = "- key: node.kubernetes.io/instance-type\n  operator: In\n  values:\n";
            write_yaml(out, selection, head, "    - ", &names)?;
        }
    }
    Ok(snippet)
}

fn check_one_arch(selection: &Selection) -> Result<()> {
    let arches: BTreeSet<&str> = selection
        .matches
        .iter()
        .filter_map(|found| found.arch.as_deref())
        .collect();
    if arches.len() > 1 {
        let error = invalid!(
            "a group boots one image, but these types mix architectures ({})",
            some_of(arches)
        );
        return Err(error.advising("give {arch}"));
    }
    Ok(())
}

/// A group counts instances, whatever their size. Karpenter picks a size for each node.
fn on_sizes(target: Target, types: &[&Match]) -> Option<String> {
    let remedy = match target {
        Target::Karpenter => return None,
        Target::WeightedAsg => return Some(sizes::WEIGHTS_ARE_VCPUS.into()),
        Target::Asg => "--flexible keeps to one size, and --weighted counts vCPUs",
        Target::Eksctl => "--flexible keeps to one size",
    };
    let spread = sizes::spread(types)?;
    Some(format!(
        "these types are of unlike sizes ({spread}), but a group counts each as one; {remedy}"
    ))
}

/// A pasted list carries no prices, so its reader would take all of it for the cheapest.
fn on_unpriced(selection: &Selection, names: &[&str]) -> Option<String> {
    let priced = selection
        .matches
        .iter()
        .filter(|found| found.cost.is_some());
    let priced: HashSet<&str> = priced.map(|found| found.instance_type.as_str()).collect();
    match names.iter().filter(|name| !priced.contains(*name)).count() {
        0 => None,
        all if all == names.len() => Some(
            "none of these types has a price here, so they are in order of size, not of cost"
                .into(),
        ),
        some => Some(format!(
            "the last {some} of these types have no price here, and are in order of size"
        )),
    }
}

fn write_yaml(
    out: &mut Vec<u8>,
    selection: &Selection,
    head: &str,
    bullet: &str,
    names: &[&str],
) -> Result<()> {
    if let Some(name) = &selection.name {
        out.extend(format!("# {}\n", clean(name)).bytes());
    }
    out.extend(head.bytes());
    for name in names {
        out.extend(bullet.bytes());
        yaml::scalar(out, name)?;
        out.push(b'\n');
    }
    Ok(())
}
