//! The places in a group, fleet or template where one choice of type is made.

use super::cloudformation::{Resolver, branches, function, short_name};
use super::launcher::{Launcher, Role};
use super::requirements;
use crate::error::Result;
use crate::input::document::Field;
use crate::model::words::{fold, quoted};
use crate::request::{Bearing, DocumentNote};

/// The fields that lead from a launcher to its choices, in AWS's spelling and Terraform's.
const STEPS: [&str; 11] = [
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
];

/// An override, or whatever stands in for one.
#[derive(Clone)]
pub struct Entry<'a> {
    /// The mappings from the launcher's body to the choice. An inner field overrides an outer one.
    pub chain: Vec<Field<'a>>,
    /// The path of the branch of a CloudFormation `If` that it is in.
    pub branch: Option<String>,
}

pub enum Choice<'a> {
    Requirements(Field<'a>),
    Types(Field<'a>),
}

/// The innermost field that is set at one of these dotted paths, or the function that hides it.
pub fn nearest<'a>(chain: &[Field<'a>], paths: &[&str]) -> Option<Field<'a>> {
    let follow = |from: &Field<'a>, path: &str| {
        let step = |node: Field<'a>, key| match function(&node) {
            Some(_) => node,
            None => node.block().find(key),
        };
        path.split('.').fold(from.clone(), step)
    };
    chain.iter().rev().find_map(|node| {
        let mut fields = paths.iter().map(|path| follow(node, path));
        fields.find(|field| !field.is_empty())
    })
}

impl<'a> Entry<'a> {
    pub fn choice(&self, role: Role) -> Option<Choice<'a>> {
        if role == Role::Bare {
            return self.chain.first().cloned().map(Choice::Requirements);
        }
        self.chain.iter().rev().find_map(|node| {
            let field = |key| Some(node.find(key)).filter(|field| !field.is_empty());
            let requirements = field(requirements::KEY).map(Field::block);
            let types = || field(role.type_field()).map(Choice::Types);
            requirements.map(Choice::Requirements).or_else(types)
        })
    }
}

/// At least one, which may choose nothing.
pub fn all_of<'a>(launcher: &Launcher<'a>, resolver: &mut Resolver<'a>) -> Result<Vec<Entry<'a>>> {
    let start = Entry {
        chain: vec![launcher.body.clone()],
        branch: None,
    };
    match launcher.role {
        Role::Holder | Role::Bare => Ok(vec![start]),
        role => below(start, &launcher.body, role, resolver),
    }
}

/// `node` is the last of the entry's chain.
fn below<'a>(
    entry: Entry<'a>,
    node: &Field<'a>,
    role: Role,
    resolver: &mut Resolver<'a>,
) -> Result<Vec<Entry<'a>>> {
    requirements::reject_misspelt(node)?;
    reject_misspelt_type(node, role)?;
    let mut entries = Vec::new();
    for step in STEPS {
        for (child, branch) in mappings(node.find(step), entry.branch.clone(), resolver)? {
            let mut chain = entry.chain.clone();
            chain.push(child.clone());
            entries.extend(below(Entry { chain, branch }, &child, role, resolver)?);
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
    branch: Option<String>,
    resolver: &mut Resolver<'a>,
) -> Result<Vec<(Field<'a>, Option<String>)>> {
    let mut found = Vec::new();
    if let Some(both) = branches(&field) {
        let field = short_name(&field.path).into();
        resolver.notes.push(DocumentNote::BothBranches { field });
        for side in both {
            let branch = Some(side.path.clone());
            found.extend(mappings(side, branch, resolver)?);
        }
        return Ok(found);
    }
    let field = resolver.resolve(&field, Bearing::Types);
    if field.value.is_array() {
        for item in field.list()? {
            found.extend(mappings(item, branch.clone(), resolver)?);
        }
    } else if field.value.is_object() {
        found.push((field, branch));
    }
    Ok(found)
}

fn reject_misspelt_type(node: &Field, role: Role) -> Result<()> {
    let meant = role.type_field();
    let folded = fold(meant);
    for (key, value) in node.fields()? {
        if strsim::osa_distance(&fold(key), &folded) == 1 && !value.is_empty() {
            let key = quoted(key);
            return Err(node.error(format_args!("unknown field {key}; did you mean '{meant}'?")));
        }
    }
    Ok(())
}
