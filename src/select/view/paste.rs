//! The formats of a selection, and those among them that other tools take.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::json;

use crate::error::{Result, invalid};
use crate::model::note::Note;
use crate::model::words::some_of;
use crate::output::{Format, clean, figure, json_line, yaml};
use crate::select::flexible::MEMORY_SPREAD;
use crate::select::notes::{GROUP_TYPE_LIMIT, UNLIKE_SIZES, UNPRICED_IN_LIST};
use crate::select::{Match, Selection};

/// The most instance types that an Auto Scaling group takes.
const GROUP_TYPES: usize = 40;
/// The largest `WeightedCapacity` that Auto Scaling takes.
const MAX_WEIGHT: u32 = 999;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    Table,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    Names,
    Eksctl,
    Asg,
    #[value(skip)]
    WeightedAsg,
    Karpenter,
}

impl Output {
    pub fn is_for_pasting(self) -> bool {
        use Output::*;
        matches!(self, Eksctl | Asg | WeightedAsg | Karpenter)
    }

    pub fn page_format(self) -> Option<Format> {
        match self {
            Self::Table => Some(Format::Table),
            Self::Markdown => Some(Format::Markdown),
            _ => None,
        }
    }
}

/// The best match of each type, in order.
pub fn first_of_each_type(selection: &Selection) -> Vec<&Match> {
    let matches = selection.matches.iter();
    matches.unique_by(|found| &found.instance_type).collect()
}

/// Adds the text to paste to `out`, and returns its notes. It adds nothing where nothing matched:
/// an empty list would make eksctl fall back to its default type.
pub fn write(out: &mut Vec<u8>, output: Output, selection: &Selection) -> Result<Vec<Note>> {
    if selection.regions.len() > 1 {
        let regions = some_of(&selection.regions);
        let error =
            invalid!("a group or pool lives in one region, but this answer spans {regions}");
        return Err(error.advising("give {region}"));
    }
    let mut types = first_of_each_type(selection);
    let mut notes = Vec::new();
    if types.is_empty() {
        return Ok(notes);
    }
    if output != Output::Karpenter {
        check_one_arch(&types)?;
        if types.len() > GROUP_TYPES {
            let total = types.len();
            notes.push(GROUP_TYPE_LIMIT.note(format!(
                "a group takes at most {GROUP_TYPES} types; these are the first of {total}"
            )));
            types.truncate(GROUP_TYPES);
        }
    }
    notes.extend(on_unpriced(&types).map(|it| UNPRICED_IN_LIST.note(it)));
    notes.extend(on_sizes(output, &types).map(|it| UNLIKE_SIZES.note(it)));

    if let Output::Asg | Output::WeightedAsg = output {
        let mut overrides = Vec::new();
        for found in types {
            let mut entry = json!({"InstanceType": found.instance_type});
            if output == Output::WeightedAsg {
                entry["WeightedCapacity"] = weight(found)?.into();
            }
            overrides.push(entry);
        }
        json_line(out, &json!({"Overrides": overrides}))?;
        return Ok(notes);
    }
    if !out.is_empty() {
        out.extend(b"---\n");
    }
    if let Some(name) = &selection.name {
        out.extend(format!("# {}\n", clean(name)).bytes());
    }
    let names = Vec::from_iter(types.iter().map(|found| &found.instance_type));
    let document = match output {
        Output::Eksctl => json!({"instanceTypes": names}),
        _ => {
            json!([{"key": "node.kubernetes.io/instance-type", "operator": "In", "values": names}])
        }
    };
    yaml::write_document(out, &document)?;
    Ok(notes)
}

fn check_one_arch(types: &[&Match]) -> Result<()> {
    let arches = BTreeSet::from_iter(types.iter().filter_map(|found| found.arch.as_ref()));
    if arches.len() > 1 {
        let arches = some_of(arches);
        let error =
            invalid!("a group boots one image, but these types mix architectures ({arches})");
        return Err(error.advising("give {arch}"));
    }
    Ok(())
}

/// Auto Scaling wants a weight for every type or for none, and as text.
fn weight(found: &Match) -> Result<String> {
    let name = &found.instance_type;
    let error = match found.vcpus {
        Some(vcpus @ 1..=MAX_WEIGHT) => return Ok(vcpus.to_string()),
        Some(vcpus) => invalid!("{name} has {vcpus} vCPUs, and a weight is 1 to {MAX_WEIGHT}"),
        None => invalid!("the catalog lacks the vCPU count of {name}"),
    };
    Err(error
        .at_setting("weighted")
        .advising("leave it out with {exclude}"))
}

/// A group counts instances, whatever their size. Karpenter picks a size for each node.
fn on_sizes(output: Output, types: &[&Match]) -> Option<String> {
    let remedy = match output {
        Output::Asg => "--flexible keeps to one size, and --weighted counts vCPUs",
        Output::Eksctl => "--flexible keeps to one size",
        Output::WeightedAsg => {
            let sizes = "the group's desired, minimum and maximum size";
            return Some(format!(
                "the weights are vCPUs, so give {sizes} in vCPUs too"
            ));
        }
        _ => return None,
    };
    let vcpus = || types.iter().filter_map(|found| found.vcpus);
    let memory_mib = || types.iter().filter_map(|found| found.memory_mib);
    let mut parts = Vec::new();
    let (fewest, most) = (vcpus().min()?, vcpus().max()?);
    if fewest < most {
        parts.push(format!("{fewest} to {most} vCPUs"));
    }
    let (smallest, largest) = (memory_mib().min()?, memory_mib().max()?);
    if largest > smallest * u64::from(MEMORY_SPREAD) {
        let [smallest, largest] = [smallest, largest].map(|mib| figure(mib as f64 / 1024.0));
        parts.push(format!("{smallest} to {largest} GiB"));
    }
    let spread = Some(parts.join(" and ")).filter(|spread| !spread.is_empty())?;
    Some(format!(
        "these types are of unlike sizes ({spread}), but a group counts each as one; {remedy}"
    ))
}

/// A pasted list carries no prices, so its reader would take all of it for the cheapest.
fn on_unpriced(types: &[&Match]) -> Option<String> {
    let which = match types.iter().filter(|found| found.cost.is_none()).count() {
        0 => return None,
        all if all == types.len() => "these types".into(),
        some => format!("the last {some} of these types"),
    };
    Some(format!(
        "{which} have no price here, so they are in order of size, not of cost"
    ))
}
