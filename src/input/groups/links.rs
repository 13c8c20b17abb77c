//! Which launch template or configuration of the same file a group uses.

use super::address::Address;
use super::cloudformation::{function, referent};
use super::entry::{Entry, nearest};
use super::launcher::{IDENTIFIERS, Launcher, Role};
use crate::input::document::Field;

const LINKS: [&str; 4] = [
    "LaunchTemplateSpecification",
    "LaunchTemplate",
    "LaunchConfigurationName",
    "LaunchConfiguration",
];
const ID_FIELDS: [&str; 2] = ["LaunchTemplateId", "Id"];

/// The field by which an entry names its template.
pub fn link<'a>(entry: &Entry<'a>) -> Option<Field<'a>> {
    let names_template = |node: &&Field| node.has(IDENTIFIERS[0]) || node.has(IDENTIFIERS[1]);
    let itself = entry.chain.last().filter(names_template).cloned();
    itself.or_else(|| nearest(&entry.chain, &LINKS).map(Field::block))
}

/// The position in `all` of the one template that the entry can mean.
pub fn template_of(user: &Launcher, entry: &Entry, all: &[Launcher]) -> Option<usize> {
    if !user.role.uses_templates() {
        return None;
    }
    let link = link(entry);
    let by_name = link.as_ref().map(|link| (link, named(link, user, all)));
    match by_name {
        Some((link, named)) if !named.is_empty() => version_of(link, named, all),
        _ => referred_to(link.as_ref(), user, all),
    }
}

fn named(link: &Field, user: &Launcher, all: &[Launcher]) -> Vec<usize> {
    let (role, targets) = targets(link);
    let is_it = |at: &usize| all[*at].role == role && is_named(&targets, &all[*at]);
    let mut named: Vec<usize> = (0..all.len()).filter(is_it).collect();

    // A name is unique only within an account and a region.
    if let Some(id) = id_of(link) {
        named.retain(|at| id_of(&all[*at].body).is_none_or(|own| own == id));
    }
    if user.resource.is_some() {
        let region = |launcher: &Launcher| Some(launcher.terraform_block()?.region()?.to_string());
        narrow(&mut named, |at| all[*at].shares_document(user));
        narrow(&mut named, |at| region(&all[*at]) == region(user));
    }
    named
}

fn id_of<'a>(node: &Field<'a>) -> Option<&'a str> {
    ID_FIELDS.iter().find_map(|key| node.find(key).as_word())
}

/// The template that a Terraform plan is about to make for `user`.
fn referred_to(link: Option<&Field>, user: &Launcher, all: &[Launcher]) -> Option<usize> {
    let block = user.terraform_block()?;
    let own = Address::parse(user.terraform_address()?);
    let references = block.launch_references();
    let is_candidate = |at: &usize| all[*at].role.is_template() && all[*at].shares_document(user);
    let address = |at: usize| Some((at, Address::parse(all[at].terraform_address()?)));
    let mut meant: Vec<_> = (0..all.len())
        .filter(is_candidate)
        .filter_map(address)
        .collect();

    let resources = || references.resources.iter();
    let is_referred_to = |(_, it): &(usize, Address)| resources().any(|to| to.is_block_of(it));
    // A plan shows neither locals nor dynamic blocks, through which the common modules name the
    // template that they make.
    let is_hidden = references.has_local || references.resources.is_empty();
    let (role, names) = link.map_or((Role::Configuration, Vec::new()), targets);
    let is_new = names.is_empty() && (link.is_some() || block.sets("launch_configuration"));
    if is_new && is_hidden && !meant.iter().any(is_referred_to) {
        meant.retain(|(at, it)| all[*at].role == role && it.modules() == own.modules());
    } else {
        meant.retain(is_referred_to);
    }

    // With `count` or `for_each`, the key that is written counts, and then the group's own.
    narrow(&mut meant, |(_, it)| resources().any(|to| to.admits(it)));
    narrow(&mut meant, |(_, it)| it.last_key() == own.last_key());
    match meant[..] {
        [(only, _)] => Some(only),
        _ => None,
    }
}

/// Keeps those that pass, if any does.
fn narrow<T>(candidates: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if candidates.len() > 1 && candidates.iter().any(&passes) {
        candidates.retain(passes);
    }
}

/// What a link points at, and the names and ids that it gives.
pub fn targets<'a>(link: &Field<'a>) -> (Role, Vec<Field<'a>>) {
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

fn is_named(targets: &[Field], template: &Launcher) -> bool {
    targets.iter().any(|target| {
        let is_referred_to = referent(target).is_some_and(|id| Some(id) == template.logical_id);
        is_referred_to || template.identifiers.contains(&target.value)
    })
}

/// `describe-launch-template-versions` lists a template once for each version.
fn version_of(link: &Field, versions: Vec<usize>, all: &[Launcher]) -> Option<usize> {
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

/// Terraform shows only a template's latest version.
pub fn pins_older_version(entry: &Entry, template: &Launcher) -> bool {
    let version = link(entry).and_then(|link| link.find("Version").text().ok()?);
    let pinned = version.and_then(|version| version.parse::<u64>().ok());
    let latest = template.body.value["latest_version"].as_u64();
    pinned
        .zip(latest)
        .is_some_and(|(pinned, latest)| pinned < latest)
}
