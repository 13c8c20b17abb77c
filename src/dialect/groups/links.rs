//! Which launch template or configuration of the same file a group uses.

use super::address::Address;
use super::cloudformation::{function, referent};
use super::entry::{Entry, nearest};
use super::launcher::{IDENTIFIERS, Launcher, Role};
use crate::dialect::cursor::Node;

const LINKS: [&str; 4] = [
    "LaunchTemplateSpecification",
    "LaunchTemplate",
    "LaunchConfigurationName",
    "LaunchConfiguration",
];

/// The field by which an entry names its template.
pub fn link<'a>(entry: &Entry<'a>) -> Option<Node<'a>> {
    let names_template = |node: &&Node| node.has(IDENTIFIERS[0]) || node.has(IDENTIFIERS[1]);
    let itself = entry.chain.last().filter(names_template).cloned();
    itself.or_else(|| nearest(&entry.chain, &LINKS).map(Node::block))
}

/// The position in `all` of the one template that the entry can mean.
pub fn template_of(user: &Launcher, entry: &Entry, all: &[Launcher]) -> Option<usize> {
    if !user.role.uses_templates() {
        return None;
    }
    let templates = || (0..all.len()).filter(|at| all[*at].role.is_template());
    let link = link(entry);
    let (role, targets) = link
        .as_ref()
        .map_or((Role::Configuration, Vec::new()), targets);
    let is_it = |at: &usize| all[*at].role == role && is_named(&targets, &all[*at]);
    let named: Vec<usize> = templates().filter(is_it).collect();
    if let Some(link) = link.as_ref().filter(|_| !named.is_empty()) {
        return version_of(link, named, all);
    }

    let block = user.terraform_block()?;
    let own = Address::parse(user.terraform_address()?);
    let references = block.launch_references();
    let address = |at: usize| Some((at, Address::parse(all[at].terraform_address()?)));
    let is_of_plan = |at: &usize| std::ptr::eq(all[*at].document.value, user.document.value);
    let mut meant: Vec<_> = templates().filter(is_of_plan).filter_map(address).collect();
    let is_referred_to = |(_, template): &(usize, Address)| {
        let mut resources = references.resources.iter();
        resources.any(|reference| reference.is_block_of(template))
    };
    // A plan shows neither locals nor dynamic blocks, through which the common modules name the
    // template that they make.
    let is_hidden = references.has_local || references.resources.is_empty();
    let is_new = targets.is_empty() && (link.is_some() || block.sets("launch_configuration"));
    if is_new && is_hidden && !meant.iter().any(is_referred_to) {
        meant.retain(|(at, template)| all[*at].role == role && template.modules() == own.modules());
    } else {
        meant.retain(is_referred_to);
    }

    // With `count` or `for_each`, the key that is written counts, and then the group's own.
    narrow(&mut meant, |template| {
        let mut resources = references.resources.iter();
        resources.any(|reference| reference.admits(template))
    });
    narrow(&mut meant, |template| template.last_key() == own.last_key());
    match meant[..] {
        [(only, _)] => Some(only),
        _ => None,
    }
}

/// Keeps those that pass, if any does.
fn narrow(templates: &mut Vec<(usize, Address)>, passes: impl Fn(&Address) -> bool) {
    if templates.iter().any(|(_, address)| passes(address)) {
        templates.retain(|(_, address)| passes(address));
    }
}

/// What a link points at, and the names and ids that it gives.
pub fn targets<'a>(link: &Node<'a>) -> (Role, Vec<Node<'a>>) {
    let is_specification = link.value.is_object() && function(link).is_none();
    let (role, mut targets) = match is_specification {
        true => (
            Role::Template,
            IDENTIFIERS.map(|key| link.find(key)).to_vec(),
        ),
        false => (Role::Configuration, vec![link.clone()]),
    };
    targets.retain(|target| !target.is_empty());
    (role, targets)
}

fn is_named(targets: &[Node], template: &Launcher) -> bool {
    targets.iter().any(|target| {
        let is_referred_to = referent(target).is_some_and(|id| Some(id) == template.logical_id);
        is_referred_to || template.identifiers.contains(&target.value)
    })
}

/// `describe-launch-template-versions` lists a template once for each version.
fn version_of(link: &Node, versions: Vec<usize>, all: &[Launcher]) -> Option<usize> {
    let number = |at: &usize| all[*at].body.value["VersionNumber"].as_u64();
    if versions.iter().all(|at| number(at).is_none()) {
        return versions.first().copied();
    }
    let wanted = link.find("Version").text().ok().flatten();
    let mut versions = versions.into_iter();
    match wanted.as_deref() {
        Some("$Latest") => versions.max_by_key(number),
        Some("$Default") | None => {
            versions.find(|at| all[*at].body.value["DefaultVersion"] != false)
        }
        Some(wanted) => versions.find(|at| number(at) == wanted.parse().ok()),
    }
}
