//! Which resources belong together: a group and its launch template, its schedules and its warm
//! pool, or an instance and the resources that set its state and address.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::entry::{Entry, nearest};
use super::resource::{Resource, Role};
use super::unknown::{self, referent};
use super::versions::{narrow, version_named};
use crate::input::document::{Field, Source, function};
use crate::input::machines::{Description, Stage, Tool, Unpriced};

const LINKS: [&str; 4] = [
    "LaunchTemplateSpecification",
    "LaunchTemplate",
    "LaunchConfigurationName",
    "LaunchConfiguration",
];
const IDS: [&str; 2] = ["LaunchTemplateId", "Id"];
const NAMES: [&str; 3] = ["LaunchTemplateName", "LaunchConfigurationName", "Name"];
const MODIFIERS: [Role; 5] = [
    Role::Schedule,
    Role::WarmPool,
    Role::InstanceState,
    Role::Address,
    Role::AddressAssociation,
];
const TARGETS: [&str; 3] = ["AutoScalingGroupName", "InstanceId", "Instance"];

/// How one resource names another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// By its name or id in AWS.
    Word(&'a str),
    /// By its logical id or address, in the document at this position.
    Reference(usize, &'a str),
}

impl<'a> Key<'a> {
    fn of(field: &Field<'a>, source: &Source) -> Option<Self> {
        let reference = || Some(Self::Reference(source.position, referent(field.value)?));
        field.as_word().map(Self::Word).or_else(reference)
    }

    /// The keys that a resource answers to. `fields` hold its names and ids.
    fn all_of(resource: &'a Resource, fields: &[&str]) -> Vec<Self> {
        let body = [resource.body()];
        let words = fields
            .iter()
            .filter_map(|it| nearest(&body, &[it]).as_word());
        let reference = |id: &'a String| Self::Reference(resource.source.position, id);
        words
            .map(Self::Word)
            .chain(resource.id.iter().map(reference))
            .collect()
    }
}

pub struct Links<'a> {
    templates: HashMap<(Role, Key<'a>), Vec<&'a Resource>>,
    /// Schedules, warm pools, and instances' states and addresses, by what they act on.
    modifiers: HashMap<Key<'a>, Vec<&'a Resource>>,
    /// The positions of the documents that declare a VPC of dedicated tenancy.
    pub(super) with_dedicated_vpc: HashSet<usize>,
    /// The templates and modifiers that are part of some group or instance.
    used: RefCell<HashSet<*const Resource>>,
}

impl<'a> Links<'a> {
    pub fn new(resources: &'a [Resource]) -> Self {
        let mut templates = HashMap::<_, Vec<_>>::new();
        let mut modifiers = HashMap::<_, Vec<_>>::new();
        let mut with_dedicated_vpc = HashSet::new();
        for resource in resources {
            if resource.role == Role::Vpc
                && resource.body().find("InstanceTenancy").value == "dedicated"
            {
                with_dedicated_vpc.insert(resource.source.position);
            }
            if resource.role.is_template() {
                for key in Key::all_of(resource, &[&IDS[..], &NAMES].concat()) {
                    templates
                        .entry((resource.role, key))
                        .or_default()
                        .push(resource);
                }
            } else if MODIFIERS.contains(&resource.role) {
                let target = nearest(&[resource.body()], &TARGETS);
                if let Some(key) = Key::of(&target, &resource.source) {
                    modifiers.entry(key).or_default().push(resource);
                }
            }
        }
        Self {
            templates,
            modifiers,
            with_dedicated_vpc,
            used: RefCell::default(),
        }
    }

    pub(super) fn mark_used(&self, resource: &Resource) {
        self.used.borrow_mut().insert(resource);
    }

    pub(super) fn is_used(&self, resource: &Resource) -> bool {
        self.used.borrow().contains(&std::ptr::from_ref(resource))
    }

    /// The resources of this role that act on a group or an instance.
    pub(super) fn modifiers_of(&self, target: &'a Resource, role: Role) -> Vec<&'a Resource> {
        let names = [
            "AutoScalingGroupName",
            "Name",
            "Id",
            "SpotInstanceId",
            "Resources.AutoScalingGroups.Name",
        ];
        let own = &target.description;
        let mut found: Vec<&Resource> = Vec::new();
        for key in Key::all_of(target, &names) {
            for modifier in self.modifiers.get(&key).into_iter().flatten() {
                let other = &modifier.description;
                // Another document may declare a group of the same name, and another region or
                // account may have one.
                let is_beside = match (account_of(modifier), account_of(target)) {
                    (Some(one), Some(another)) => one == another,
                    _ => other.tool == Tool::AwsCli,
                } || modifier.shares_document(target) && other.tool != Tool::AwsCli;
                let is_in_stage = other.stage == own.stage || other.stage == Stage::Current;
                let is_new = !found.iter().any(|it| std::ptr::eq(*it, *modifier));
                if modifier.role == role && is_beside && is_in_stage && is_new {
                    self.mark_used(modifier);
                    found.push(modifier);
                }
            }
        }
        found
    }

    /// The version of a template that a link names, or why no input shows it.
    pub fn template(
        &self,
        link: &Field<'a>,
        source: &Source,
        user: &Description,
    ) -> Result<&'a Resource, Unpriced> {
        let is_specification = link.value.is_object() && function(link.value).is_none();
        let specification = std::slice::from_ref(link);
        let (role, id, name) = if is_specification {
            (
                Role::Template,
                nearest(specification, &IDS),
                nearest(specification, &NAMES),
            )
        } else {
            (Role::Configuration, Field::absent(), link.clone())
        };
        let all = self.templates_named(role, &id, &name, source);

        // A plan's templates count on their own side of it, and a document's own before any other.
        let left_out = match user.stage {
            Stage::Prior => Stage::Planned,
            Stage::Current | Stage::Planned => Stage::Prior,
        };
        let mut current = all.clone();
        current.retain(|it| it.description.stage != left_out);
        let is_declared_here = |it: &&Resource| it.id.is_some() && it.source == *source;
        narrow(&mut current, is_declared_here);
        narrow(&mut current, |it| it.description.region == user.region);

        let stated = name.as_word().or(id.as_word());
        match (current.first(), stated) {
            (Some(first), _) => {
                let label = stated.or(first.id.as_deref()).unwrap_or_default();
                version_named(&link.find("Version"), user.tool, label, &current, &all)
            }
            (None, Some(label)) => Err(Unpriced::MissingTemplate(label.into())),
            (None, None) => {
                let hidden = [&id, &name].into_iter().find(|it| !it.is_absent());
                Err(unknown::reason(user.tool, hidden.unwrap_or(link)))
            }
        }
    }

    /// A name is unique only within an account and a region, so an id counts before it.
    fn templates_named(
        &self,
        role: Role,
        id: &Field<'a>,
        name: &Field<'a>,
        source: &Source,
    ) -> Vec<&'a Resource> {
        let named = |field| self.templates.get(&(role, Key::of(field, source)?));
        let mut found = named(id).or(named(name)).cloned().unwrap_or_default();
        found.retain(|template| {
            let own = nearest(&[template.body()], &IDS).as_word();
            own.zip(id.as_word()).is_none_or(|(own, id)| own == id)
        });
        found
    }
}

/// The region and account in the ARN of a described group or scheduled action.
fn account_of(resource: &Resource) -> Option<Vec<&str>> {
    let arn = nearest(
        &[resource.body()],
        &["AutoScalingGroupARN", "ScheduledActionARN"],
    )
    .as_word()?;
    Some(arn.split(':').skip(3).take(2).collect())
}

/// The field by which an entry names its template, if it has one.
pub fn link<'a>(entry: &Entry<'a>) -> Option<Field<'a>> {
    let names_template = |node: &&Field| node.has(IDS[0]) || node.has(NAMES[0]);
    let itself = entry.chain.last().filter(names_template).cloned();
    let link = itself.unwrap_or_else(|| nearest(&entry.chain, &LINKS).block());
    // A mixed policy's `LaunchTemplate` may hold nothing but overrides.
    let is_holder = link
        .try_find("Overrides")
        .or(link.try_find("Override"))
        .is_some();
    (!link.is_absent() && !is_holder).then_some(link)
}
