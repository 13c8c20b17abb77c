//! Whatever launches machines: a group, a fleet, or a template that no group uses.

use std::collections::BTreeMap;

use super::description::{Description, Tool, whole_number};
use super::lot::Allocation;
use super::size::{ScheduledAction, Size};
use super::unpriced::Unpriced;
use crate::error::{Result, bail};
use crate::input::document::{Field, Source};
use crate::model::TypeName;
use crate::model::note::Note;
use crate::model::words::quoted;
use crate::request::{CapacityUnit, Origin, Request};

#[derive(Clone)]
pub struct Group {
    pub kind: GroupKind,
    pub source: Source,
    /// What a selection calls it.
    pub title: Option<String>,
    /// Its name in AWS, by which its machines' tags and other inputs know it.
    pub name: Option<String>,
    pub arn: Option<String>,
    /// What holds for all its machines.
    pub description: Description,
    /// At least one, in the order of their priority.
    pub overrides: Vec<Override>,
    pub on_demand: OnDemandShare,
    /// How its on-demand capacity is filled.
    pub allocation: Allocation,
    /// `None` where it is unknown.
    pub size: Option<Size>,
    pub schedule: Vec<ScheduledAction>,
    pub warm_pool: Option<WarmPool>,
    pub members: Vec<Member>,
    /// Those of a Fargate profile.
    pub selectors: Vec<FargateSelector>,
}

/// The pods that a Fargate profile takes.
#[derive(Clone)]
pub struct FargateSelector {
    pub namespace: String,
    pub labels: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GroupKind {
    AutoScaling,
    NodeGroup,
    /// All the nodes that EKS Auto Mode launches for one cluster.
    AutoMode,
    Fleet,
    /// A launch template, or bare requirements. It chooses types, and launches nothing itself.
    Template,
    /// It runs machines in a way that is not read, and so has no types to choose.
    Unread,
}

/// One choice of types, with its launch template applied.
#[derive(Clone)]
pub struct Override {
    pub types: TypeChoice,
    /// The zones, system and tenancy of its machines, and what their price assumes.
    pub description: Description,
    /// What a selection asks for it, besides the listed types, the zones and the capacity types.
    pub request: Request,
    /// It launches in whichever of these offers the type. They are as the document writes them.
    pub zones: Vec<String>,
    /// Overrides with different images may have different architectures.
    pub image: String,
}

#[derive(Clone)]
pub enum TypeChoice {
    Listed {
        /// The document's name for the list.
        field: &'static str,
        /// Any text, so that a selection can say which is mistyped.
        names: Vec<String>,
        weight: u64,
    },
    /// Any type that the override's request matches.
    Matching(CapacityUnit),
    Unknown(Unpriced),
}

#[derive(Clone, Copy)]
pub struct WarmPool {
    /// Otherwise its instances are stopped, and pay only for their disks.
    pub is_running: bool,
    pub min: u64,
    /// The pool fills the group up to this. `None` is the group's maximum.
    pub prepared: Option<u64>,
}

/// An instance that a described Auto Scaling group lists.
#[derive(Clone)]
pub struct Member {
    pub id: String,
    pub instance_type: Option<TypeName>,
    pub zone: Option<String>,
    pub weight: u64,
    /// It runs on top of the desired capacity, as one on standby does.
    pub is_extra: bool,
}

/// How much of a group is on demand, in the terms of Auto Scaling's `InstancesDistribution`.
#[derive(Clone, Default)]
pub enum OnDemandShare {
    #[default]
    All,
    Part {
        /// The field that asks for spot.
        origin: Origin,
        base: u64,
        percent_above_base: u64,
    },
}

impl Group {
    pub fn new(kind: GroupKind, source: Source, description: Description) -> Self {
        Self {
            kind,
            source,
            title: description.subject.name.clone(),
            name: None,
            arn: None,
            description,
            overrides: Vec::new(),
            on_demand: OnDemandShare::All,
            allocation: Allocation::Prioritized,
            size: None,
            schedule: Vec::new(),
            warm_pool: None,
            members: Vec::new(),
            selectors: Vec::new(),
        }
    }

    /// Notes for both a bill and a selection.
    pub fn add_notes(&mut self, notes: &[Note]) {
        // Past a few, the notes say nothing new, and every group of a document may carry them all.
        let notes = &notes[..notes.len().min(20)];
        self.description.notes.extend_from_slice(notes);
        for own in &mut self.overrides {
            own.request.notes.extend_from_slice(notes);
        }
    }

    /// Something that runs machines which have no price, and whose number is unknown.
    pub fn unread(source: Source, mut description: Description, reason: Unpriced) -> Self {
        let is_auto_mode = reason == Unpriced::AutoMode;
        description.has_no_price(reason);
        let mut group = Self::new(GroupKind::Unread, source, description);
        if is_auto_mode {
            // Its nodes all have this value for their compute type.
            (group.kind, group.name) = (GroupKind::AutoMode, Some("auto".into()));
        }
        group
    }
}

impl FargateSelector {
    /// From a list of mappings, each with a namespace and any labels.
    pub fn read_all(list: &Field) -> Result<Vec<Self>> {
        let mut selectors = Vec::new();
        for item in list.items().unwrap_or_default() {
            let mut labelled = Description::new(Tool::Kubernetes, "", None);
            labelled.add_tags_of(&item)?;
            let namespace = item.find("Namespace").as_word().map(String::from);
            let labels = labelled.tags;
            selectors.extend(namespace.map(|namespace| Self { namespace, labels }));
        }
        Ok(selectors)
    }
}

impl OnDemandShare {
    pub fn none(origin: Origin) -> Self {
        Self::new(origin, None, Some(0))
    }

    /// AWS's defaults are a base of 0, and 100 percent.
    pub fn new(origin: Origin, base: Option<u64>, percent_above_base: Option<u64>) -> Self {
        match percent_above_base {
            None | Some(100) => Self::All,
            Some(percent_above_base) => Self::Part {
                origin,
                base: base.unwrap_or(0),
                percent_above_base,
            },
        }
    }

    /// Auto Scaling rounds in favour of on-demand.
    pub fn of(&self, units: u64) -> u64 {
        let Self::Part {
            base,
            percent_above_base,
            ..
        } = self
        else {
            return units;
        };
        let base = units.min(*base);
        base + ((units - base) * percent_above_base).div_ceil(100)
    }
}

pub fn percentage(text: &str) -> Result<u64> {
    match whole_number(text) {
        Ok(percent @ 0..=100) => Ok(percent),
        _ => bail!("{} is not a percentage from 0 to 100", quoted(text)),
    }
}

/// A group's answer is all its types, and the node that an autoscaler can count on.
pub fn group_request() -> Request {
    let mut request = Request::default();
    request.need.boots_one_image = true;
    request.listing.is_set = true;
    request.listing.has_template_node = true;
    request
}
