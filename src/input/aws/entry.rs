//! The places in a group, fleet or template where one choice of type is made.

use super::requirements;
use super::resource::{Resource, Role};
use super::unknown::{Bearing, Unknowns};
use crate::error::Result;
use crate::input::document::{Field, function};
use crate::model::words::{fold, quoted};

/// The fields that lead from a resource to its choices, in AWS's spelling and Terraform's.
const STEPS: [&str; 12] = [
    "SpotFleetRequestConfig",
    "SpotFleetRequestConfigData",
    "LaunchSpecifications",
    "LaunchSpecification",
    "LaunchTemplateConfigs",
    "LaunchTemplateConfig",
    "LaunchTemplateData",
    "MixedInstancesPolicy",
    "LaunchTemplate",
    "Overrides",
    "Override",
    "InstanceRequirementsWithMetadata",
];

/// An override, or whatever stands in for one.
#[derive(Clone)]
pub struct Entry<'a> {
    /// The mappings from the resource's body to the choice. An inner field overrides an outer one.
    pub chain: Vec<Field<'a>>,
    /// The path of the branch of a CloudFormation `If` that it is in, or else empty.
    pub branch: String,
}

pub enum Choice<'a> {
    Requirements(Field<'a>),
    Types(Field<'a>),
}

/// The innermost field that is set at one of these dotted paths, or the function that hides it.
pub fn nearest<'a>(chain: &[Field<'a>], paths: &[&str]) -> Field<'a> {
    let follow = |from: &Field<'a>, path: &str| {
        let mut keys = path.split('.');
        let mut field = from.try_find(keys.next()?)?;
        for key in keys {
            if function(field.value).is_none() {
                field = field.block().try_find(key)?;
            }
        }
        (!field.is_empty()).then_some(field)
    };
    let in_node = |node| paths.iter().find_map(|path| follow(node, path));
    chain
        .iter()
        .rev()
        .find_map(in_node)
        .unwrap_or_else(Field::absent)
}

impl<'a> Entry<'a> {
    pub fn choice(&self, role: Role) -> Option<Choice<'a>> {
        if role == Role::Bare {
            return self.chain.first().cloned().map(Choice::Requirements);
        }
        self.chain.iter().rev().find_map(|node| {
            let field = |key| node.try_find(key).filter(|field| !field.is_empty());
            let requirements = field(requirements::KEY).map(Field::block);
            let types = || field(role.type_field()).map(Choice::Types);
            requirements.map(Choice::Requirements).or_else(types)
        })
    }
}

/// At least one, which may choose nothing.
pub fn entries<'a>(resource: &'a Resource, unknowns: &mut Unknowns) -> Result<Vec<Entry<'a>>> {
    let start = Entry {
        chain: Vec::new(),
        branch: String::new(),
    };
    below(start, resource.body(), resource.role, unknowns)
}

/// The entries of `node`, which `entry` leads to.
fn below<'a>(
    mut entry: Entry<'a>,
    node: Field<'a>,
    role: Role,
    unknowns: &mut Unknowns,
) -> Result<Vec<Entry<'a>>> {
    requirements::reject_misspelt(&node)?;
    reject_misspelt_type(&node, role)?;
    entry.chain.push(node.clone());
    let mut entries = Vec::new();
    for field in STEPS.iter().filter_map(|step| node.try_find(step)) {
        for (child, branch) in mappings(field, &entry.branch, unknowns)? {
            let chain = entry.chain.clone();
            entries.extend(below(Entry { chain, branch }, child, role, unknowns)?);
        }
    }
    if entries.is_empty() {
        entries.push(entry);
    }
    Ok(entries)
}

/// The mappings that a field holds, through lists and conditions, each with its branch.
fn mappings<'a>(
    field: Field<'a>,
    branch: &str,
    unknowns: &mut Unknowns,
) -> Result<Vec<(Field<'a>, String)>> {
    let mut found = Vec::new();
    if let Some(("If", _)) = function(field.value) {
        // A selection shows the types of both branches, and a bill cannot choose.
        unknowns.add(&field, Bearing::Price);
        for (_, arguments) in field.fields()? {
            for side in arguments.items()?.into_iter().skip(1) {
                found.extend(mappings(side.clone(), &side.path, unknowns)?);
            }
        }
        return Ok(found);
    }
    let field = unknowns.known(field, Bearing::Types);
    if field.value.is_array() {
        for item in field.list()? {
            found.extend(mappings(item, branch, unknowns)?);
        }
    } else if field.value.is_object() {
        found.push((field, branch.into()));
    }
    Ok(found)
}

fn reject_misspelt_type(node: &Field, role: Role) -> Result<()> {
    let meant = role.type_field();
    let folded = fold(meant);
    let is_near = |key: &str| {
        key.len().abs_diff(meant.len()) <= 2 && strsim::osa_distance(&fold(key), &folded) == 1
    };
    let mut fields = node.value.as_object().into_iter().flatten();
    match fields.find(|(key, value)| is_near(key) && !node.with_value(value).is_empty()) {
        Some((key, _)) => {
            let key = quoted(key);
            Err(node.error(format_args!("unknown field {key}; did you mean '{meant}'?")))
        }
        None => Ok(()),
    }
}
