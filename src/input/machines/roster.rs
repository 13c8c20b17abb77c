//! All the inputs of one bill. Instances are handed over as they come; the rest wait for the end,
//! since an instance says more of itself than its node or group does, and a group's template may
//! stand in any file.

use std::collections::BTreeSet;

use super::description::Sink;
use super::group::{Group, Level};
use super::launchers::{self, Context, Launched};
use super::ledger::{Ledger, Overlap, Single};
use super::terraform::{self, Images};
use super::{eksctl, instances};
use crate::error::{At, Result, bail};
use crate::input::document::{Field, Tree};
use crate::input::groups;
use crate::input::groups::launcher::{self, Launcher, Role};
use crate::limits::DOCUMENT_NODES;
use crate::request::{Stage, Tally};

/// The lists of AWS's replies that name no group when they are empty.
const GROUP_LISTS: [&str; 2] = ["AutoScalingGroups", "Fleets"];

/// A document, and the name of its file.
struct Held {
    file: String,
    tree: Tree,
}

#[derive(Default)]
pub struct Roster {
    ledger: Ledger,
    file: String,
    /// The lists of this file whose last page so far points to another.
    unfinished: BTreeSet<String>,
    /// With their names. KIP's own node is no machine.
    nodes: Vec<(Option<String>, Single)>,
    kip_nodes: BTreeSet<String>,
    cells: Vec<Single>,
    groups: Vec<Group>,
    held: Vec<Held>,
    held_size: usize,
}

impl Roster {
    pub fn start_file(&mut self, name: &str) {
        let finished = std::mem::replace(&mut self.file, name.into());
        if !std::mem::take(&mut self.unfinished).is_empty() {
            self.ledger.tally.cut_off.push(finished);
        }
    }

    pub fn start_table(&mut self) {
        self.ledger.tally.has_listing = true;
    }

    /// `false` for a Kubernetes object that is no machine and makes none.
    pub fn object(&mut self, node: &Field, kind: &str) -> Result<bool> {
        let api = node.get("apiVersion")?.as_word();
        let api_group = api.and_then(|api| Some(api.split_once('/')?.0));
        match (kind, api_group) {
            ("ClusterConfig", None | Some("eksctl.io")) => self.groups.extend(eksctl::read(node)?),
            _ => return Ok(false),
        }
        self.ledger.tally.has_listing = true;
        Ok(true)
    }

    pub fn node(&mut self, node: super::instance::Instance) {
        self.ledger.tally.has_listing = true;
        self.cells.push(Single {
            id: node.id,
            state: node.state,
            instance_type: node.instance_type,
            description: node.description,
        });
    }

    pub fn row(&mut self, row: super::instance::Instance, sink: Sink) -> Result<()> {
        use super::ledger::State;
        let ledger = &mut self.ledger;
        ledger.tally.has_listing = true;
        match (row.count, row.state) {
            (Some(0), _) => {}
            (Some(1), state) => ledger.single(
                Single {
                    id: row.id,
                    state,
                    instance_type: row.instance_type,
                    description: row.description,
                },
                sink,
            )?,
            (count, State::Running) => sink(row.description.machines(row.instance_type, count))?,
            (count, State::Stopped) => ledger.tally.stopped += count.unwrap_or(0),
            (count, State::Terminated) => ledger.tally.terminated += count.unwrap_or(0),
        }
        Ok(())
    }

    /// One EC2 instance.
    pub fn record(&mut self, node: &Field, sink: Sink) -> Result<()> {
        self.ledger.tally.has_listing = true;
        self.ledger.single(instances::read(node)?, sink)
    }

    /// Gives back a document that says nothing of machines.
    pub fn document(&mut self, mut tree: Tree, sink: Sink) -> Result<Option<Tree>> {
        terraform::normalise(&mut tree)?;
        let node = Field::of(&tree);
        self.note_pages(&node);
        if instances::recognises(&node) {
            self.ledger.tally.has_listing = true;
            let mut found = Vec::new();
            instances::find(&node, &mut found)?;
            found.iter().try_for_each(|it| self.record(it, sink))?;
            return Ok(None);
        }
        if groups::eksctl::recognises(&node) {
            self.ledger.tally.has_listing = true;
            self.groups.extend(eksctl::read(&node)?);
            return Ok(None);
        }

        let launchers = current_launchers(&node)?;
        let roles = || launchers.iter().map(|launcher| launcher.role);
        let is_listing = terraform::recognises(&node)
            || GROUP_LISTS.iter().any(|key| node.has(key))
            || roles().any(|role| role.uses_templates() || role == Role::Opaque);
        if !is_listing && !roles().any(Role::is_template) {
            return Ok(Some(tree));
        }
        if node.value["errored"] == true {
            bail!("Terraform failed to finish this plan; mend its errors, and plan again");
        }
        self.ledger.tally.has_listing |= is_listing;
        self.ledger.tally.has_plan |= terraform::is_plan(&node);
        self.hold(tree)?;
        Ok(None)
    }

    fn hold(&mut self, tree: Tree) -> Result<()> {
        const MOST: usize = 4 * DOCUMENT_NODES;
        self.held_size += tree.size;
        if self.held_size > MOST {
            bail!("the plans and groups hold more values than the limit of {MOST}; give fewer");
        }
        let file = self.file.clone();
        self.held.push(Held { file, tree });
        Ok(())
    }

    fn note_pages(&mut self, document: &Field) {
        for page in document.items().unwrap_or_else(|_| vec![document.clone()]) {
            let mut lists = ["Reservations"].into_iter().chain(GROUP_LISTS);
            let Some(list) = lists.find(|key| page.has(key)) else {
                continue;
            };
            match page.find("NextToken").is_empty() {
                true => self.unfinished.remove(list),
                false => self.unfinished.insert(list.into()),
            };
        }
    }

    pub fn finish(mut self, sink: Sink) -> Result<Tally> {
        self.start_file("");
        let mut ledger = self.ledger;
        let is_kip =
            |name: &Option<String>| name.as_ref().is_some_and(|it| self.kip_nodes.contains(it));
        let nodes = self.nodes.into_iter().filter(|(name, _)| !is_kip(name));
        for single in nodes.map(|(_, node)| node).chain(self.cells) {
            ledger.single(single, sink)?;
        }
        let current = launched(&self.held, false)?;
        if ledger.tally.has_plan {
            let prior = launched(&self.held, true)?;
            check_changes_show(&ledger, &prior, &current)?;
            hand_over(prior, Vec::new(), &mut ledger.clone(), sink)?;
        }
        hand_over(current, self.groups, &mut ledger, sink)?;
        Ok(ledger.tally)
    }
}

/// Machines that are listed as they run count both before and after a plan, in place of its own.
fn check_changes_show(ledger: &Ledger, prior: &[Launched], current: &[Launched]) -> Result<()> {
    let replaced = |launched: &[Launched]| {
        let parts = launched.iter().filter_map(|item| match item {
            Launched::Single(single) => ledger.overlap_with_single(single),
            Launched::Group(group) => ledger.overlap_with_group(group),
        });
        BTreeSet::from_iter(parts)
    };
    let (before, after) = (replaced(prior), replaced(current));
    match before.symmetric_difference(&after).next() {
        Some(Overlap { name, .. }) => bail!(
            "the plan changes {name}, which another input lists as it runs today; cost the plan \
             by itself"
        ),
        None => Ok(()),
    }
}

fn current_launchers<'a>(document: &Field<'a>) -> Result<Vec<Launcher<'a>>> {
    let mut launchers = launcher::find_billed(document, &launcher::resources_of(document))?;
    if terraform::is_plan(document) {
        let prior = terraform::prior_launchers(document)?;
        launchers.extend(terraform::untouched(document, &prior, &launchers));
    }
    Ok(launchers)
}

/// With `is_past`, what the plans start from. Otherwise all that the documents hold or plan.
fn launched(held: &[Held], is_past: bool) -> Result<Vec<Launched>> {
    let (mut all, mut sources) = (Vec::new(), Vec::new());
    let mut images = Images::new();
    for Held { file, tree } in held {
        let document = Field::of(tree);
        terraform::add_images(&document, &mut images);
        let stage = match terraform::is_plan(&document) {
            true if is_past => Stage::Prior,
            true => Stage::Planned,
            false => Stage::Current,
        };
        let mut found = match stage {
            Stage::Prior => terraform::prior_launchers(&document).at(file)?,
            Stage::Planned | Stage::Current => current_launchers(&document).at(file)?,
        };
        if is_past && stage == Stage::Current {
            found.retain(|launcher| launcher.role.is_template());
        }
        all.extend(found);
        sources.resize(all.len(), (file, stage));
    }
    let mut launched = Vec::new();
    for (launcher, (file, stage)) in all.iter().zip(sources) {
        let context = Context {
            launchers: &all,
            images: &images,
            stage,
        };
        launched.extend(launchers::read(launcher, &context).at(file)?);
    }
    Ok(launched)
}

/// From the most exact account of a machine to the least.
fn hand_over(
    launched: Vec<Launched>,
    mut groups: Vec<Group>,
    ledger: &mut Ledger,
    sink: Sink,
) -> Result<()> {
    for item in launched {
        match item {
            Launched::Single(single) => ledger.single(single, sink)?,
            Launched::Group(group) => groups.push(group),
        }
    }
    groups.sort_by_key(|group| group.level == Level::NodeGroup);
    groups
        .into_iter()
        .try_for_each(|group| ledger.group(group, sink))
}
