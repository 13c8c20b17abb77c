//! The requests of one group, fleet or template.

use super::capacity::Mix;
use super::cloudformation::{Resolver, function};
use super::entry::{self, Choice, Entry, nearest};
use super::findings::{Findings, group_request, require_listed};
use super::launcher::{Launcher, Role};
use super::surroundings::Surroundings;
use super::terraform::Block;
use super::{links, requirements};
use crate::error::Result;
use crate::input::document::Field;
use crate::request::{Bearing, DocumentNote, Omission, PassedOver, Request, Subject};

/// What EKS launches for a node group that names no type.
pub const EKS_DEFAULT_TYPE: &str = "t3.medium";

/// Types that launch alike.
struct Listed<'a> {
    types: Vec<String>,
    zones: Vec<String>,
    mix: Option<Mix>,
    surroundings: Surroundings<'a>,
}

struct RequestReader<'a, 'b> {
    launcher: &'b Launcher<'a>,
    resolver: Resolver<'a>,
    /// One for each set of requirements.
    requests: Vec<Request>,
    /// One for each type and capacity.
    listed: Vec<Listed<'a>>,
    /// What tells apart the images that the listed types boot.
    images: Vec<String>,
    has_untyped_entry: bool,
}

/// `all` has the templates that the launcher may use.
pub fn read<'a>(launcher: &Launcher<'a>, all: &[Launcher<'a>], found: &mut Findings) -> Result<()> {
    let mut reader = RequestReader {
        launcher,
        resolver: Resolver::new(&launcher.document),
        requests: Vec::new(),
        listed: Vec::new(),
        images: Vec::new(),
        has_untyped_entry: false,
    };
    for entry in entry::all_of(launcher, &mut reader.resolver)? {
        let template = links::template_of(launcher, &entry, all);
        reader.entry(&entry, template.map(|position| &all[position]))?;
    }
    reader.finish(found)
}

impl<'a> RequestReader<'a, '_> {
    fn entry(&mut self, entry: &Entry<'a>, template: Option<&Launcher<'a>>) -> Result<()> {
        let launcher = self.launcher;
        let own_choice = || entry.choice(launcher.role);
        let Some(template) = template else {
            let has_no_template = links::link(entry).is_none();
            let surroundings = || Surroundings::new(launcher, entry);
            return self.choice(own_choice(), has_no_template, entry, &surroundings);
        };
        for inherited in entry::all_of(template, &mut self.resolver)? {
            let choice = own_choice().or_else(|| {
                let choice = inherited.choice(template.role)?;
                let name = template.name().unwrap_or(&template.body.path);
                let template = format!("{} {name}", template.role.noun());
                self.resolver
                    .notes
                    .push(DocumentNote::TypesFromTemplate { template });
                Some(choice)
            });
            let surroundings = || Surroundings::new(launcher, entry).behind(template, &inherited);
            let is_unknown = |block: Block| block.sets("instance_type");
            let is_all_known = !template.terraform_block().is_some_and(is_unknown);
            self.choice(choice, is_all_known, entry, &surroundings)?;
        }
        Ok(())
    }

    /// With `is_template_known`, no template can name a type that the file does not show.
    fn choice(
        &mut self,
        choice: Option<Choice<'a>>,
        is_template_known: bool,
        entry: &Entry<'a>,
        surroundings: &dyn Fn() -> Surroundings<'a>,
    ) -> Result<()> {
        let types = match choice {
            Some(Choice::Requirements(node)) => return self.requirements(&node, &surroundings()),
            Some(Choice::Types(node)) => self.resolver.words(&node, Bearing::Types)?,
            None if is_template_known && self.takes_eks_default() => {
                let instance_type = EKS_DEFAULT_TYPE;
                self.resolver
                    .notes
                    .push(DocumentNote::DefaultGroupType { instance_type });
                vec![instance_type.into()]
            }
            None => {
                self.has_untyped_entry = true;
                return Ok(());
            }
        };
        let own = surroundings();
        let (zones, mix) = (own.zones(&mut self.resolver)?, own.mix(&mut self.resolver)?);
        for name in types {
            let is_same = |listed: &&mut Listed| listed.types[0] == name && listed.mix == mix;
            match self.listed.iter_mut().find(is_same) {
                // A fleet lists a type once for each zone.
                Some(listed) => add_new(&mut listed.zones, &zones),
                None => self.listed.push(Listed {
                    types: vec![name],
                    zones: zones.clone(),
                    mix: mix.clone(),
                    surroundings: surroundings(),
                }),
            }
        }
        add_new(&mut self.images, &[image_of(entry)]);
        Ok(())
    }

    fn takes_eks_default(&self) -> bool {
        let block = self.launcher.terraform_block();
        let is_unknown = block.is_some_and(|block| block.sets("instance_types"));
        self.launcher.role == Role::NodeGroup && !is_unknown
    }

    fn requirements(&mut self, node: &Field<'a>, surroundings: &Surroundings<'a>) -> Result<()> {
        if function(node).is_some() {
            self.resolver.resolve(node, Bearing::Types);
            return Ok(());
        }
        // These notes are this answer's alone.
        let resolver = &mut Resolver::new(&self.launcher.document);
        let unit = surroundings.unit(resolver)?;
        let mut request = requirements::read(node, unit, resolver)?;
        if surroundings.is_preview() {
            request.pricing.protection = None;
        }
        let (zones, mix) = (surroundings.zones(resolver)?, surroundings.mix(resolver)?);
        surroundings.apply(&mut request, zones, mix, resolver)?;
        request.notes = std::mem::take(&mut resolver.notes);
        request.subject = Some(self.subject(Role::Bare));
        self.requests.push(request);
        Ok(())
    }

    fn subject(&self, role: Role) -> Subject {
        Subject {
            kind: role.kind().into(),
            name: self.launcher.name().map(String::from),
            namespace: None,
            sized_by: None,
        }
    }

    fn finish(mut self, found: &mut Findings) -> Result<()> {
        let total = self.requests.len();
        for (index, request) in self.requests.iter_mut().enumerate().filter(|_| total > 1) {
            let number = index + 1;
            request
                .notes
                .insert(0, DocumentNote::OneOfOverrides { number, total });
        }
        let role = self.launcher.role;
        for listed in merged(std::mem::take(&mut self.listed)) {
            let mut request = group_request();
            require_listed(&mut request, role.type_field(), &listed.types);
            request.need.boots_one_image = self.images.len() == 1;
            request.subject = Some(self.subject(role));
            let Listed { zones, mix, .. } = listed;
            listed
                .surroundings
                .apply(&mut request, zones, mix, &mut self.resolver)?;
            self.requests.push(request);
        }
        if self.requests.is_empty() {
            found.notes.push(self.untyped().into());
        }
        if self.has_untyped_entry {
            let note = DocumentNote::not_applied("LaunchTemplate", Omission::TemplateType);
            self.resolver.notes.push(note);
        }
        for mut request in self.requests {
            request.notes.extend_from_slice(&self.resolver.notes);
            found.requests.push(request);
        }
        Ok(())
    }

    fn untyped(&self) -> PassedOver {
        let unfixed = self.resolver.notes.iter().find_map(|note| match note {
            DocumentNote::Unevaluated {
                cause,
                bearing: Bearing::Types,
                ..
            } => Some(cause.clone()),
            _ => None,
        });
        let launcher = self.launcher;
        PassedOver::Untyped {
            noun: launcher.role.noun(),
            name: launcher.name().unwrap_or(&launcher.body.path).into(),
            unfixed,
        }
    }
}

/// A group may mix architectures if its overrides bring images or templates of their own.
fn image_of(entry: &Entry) -> String {
    let image = nearest(&entry.chain, &["ImageId"]).map(|image| image.value.to_string());
    let of_template = || {
        let link = links::link(entry)?;
        // In a Terraform plan, two new templates look the same but for their place.
        let is_anonymous = link
            .value
            .as_object()
            .is_some_and(|fields| fields.len() <= 1);
        Some(if is_anonymous {
            link.path
        } else {
            link.value.to_string()
        })
    };
    let branch = entry.branch.clone().unwrap_or_default();
    branch + &image.or_else(of_template).unwrap_or_default()
}

/// Joins the types that have the same zones and capacity types.
fn merged(singles: Vec<Listed>) -> Vec<Listed> {
    let mut sets: Vec<Listed> = Vec::new();
    for mut single in singles {
        single.zones.sort_unstable();
        let is_alike = |set: &&mut Listed| set.zones == single.zones && set.mix == single.mix;
        match sets.iter_mut().find(is_alike) {
            Some(set) => set.types.append(&mut single.types),
            None => sets.push(single),
        }
    }
    sets
}

fn add_new(list: &mut Vec<String>, more: &[String]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}
