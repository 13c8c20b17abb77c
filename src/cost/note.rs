//! What the reader of a bill should know. Each thing is said once, with a count.

use std::collections::{BTreeMap, HashSet};

use super::limits::Check;
use super::line::{Gap, Line};
use crate::model::note::Note as FleetNote;
use crate::model::{Moment, Refresh};
use crate::request::{DocumentNote, Omission};
use crate::select::Note;

#[derive(Clone, Debug, PartialEq)]
pub enum BillNote {
    Input(FleetNote),
    /// About the settings or the prices, as a selection would say it.
    Selection(Note),
    /// The same, about these workloads or groups.
    OfRequests(Note, Concerned),
    Assumed(Assumption, Concerned),
    Unpriced {
        gap: Gap,
        /// The names that the gap would hold, such as those of the missing templates.
        details: Vec<String>,
        concerned: Concerned,
        types: Vec<String>,
        /// What the first of the types may be a slip for.
        meant: Option<String>,
        refresh: Refresh,
        /// The past day that was asked for, which no refresh brings back.
        as_of: Option<Moment>,
    },
    NotRunning {
        stopped: u64,
        terminated: u64,
    },
    Repeated(u64),
    ItemisedGroups(Vec<String>),
    CutOff(Vec<String>),
    OneMachineAPod {
        /// The bill also has machines, on which the pods may in truth run.
        is_beside_machines: bool,
    },
    SeveralCurrencies,
    /// So many machines lack the rate of the commitment that was asked for.
    AtOnDemand(u64),
    NoCommitments(Refresh),
    /// There is no choice for the filters to narrow.
    IdleFilters,
    AbsentTag {
        key: String,
        meant: Option<String>,
    },
    /// So many machines of the earlier fleet have no price.
    UnpricedBefore(u64),
    Failed(Check),
}

/// What a line's price takes for granted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    Region(String),
    Input(FleetNote),
    CheapestOption,
    /// One of a group's types, which was not weighed.
    UnknownOption(String),
    DefaultPodType(String),
    ScaledToZero,
    NotOffered,
    CheapestSpotZone,
    /// No suggestion was looked for, since the catalog lacks the offerings of a zone.
    UncheckedZone,
    /// The same, since it lacks some of the type's hardware.
    UnknownHardware,
    /// The same, since the pods choose their hardware.
    OwnChoice,
}

/// The machines that a note is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Concerned {
    pub machines: u64,
    /// Each once, in the order of their lines.
    pub names: Vec<String>,
}

impl BillNote {
    /// Whether the bill falls short of what the input spells out, which a strict check fails.
    pub fn is_shortfall(&self) -> bool {
        match self {
            Self::Input(note) => note.is_shortfall(),
            Self::Selection(note) | Self::OfRequests(note, _) => note.is_shortfall(),
            Self::Assumed(Assumption::Input(note), _) => note.is_shortfall(),
            Self::Assumed(assumption, _) => matches!(
                assumption,
                Assumption::UnknownOption(_) | Assumption::NotOffered
            ),
            Self::AtOnDemand(_) => true,
            _ => false,
        }
    }
}

impl Concerned {
    pub fn add(&mut self, line: &Line) {
        self.machines = self.machines.saturating_add(line.machines());
        self.names.push(line.item.label());
    }

    pub fn of<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let mut concerned = Self::default();
        lines.into_iter().for_each(|line| concerned.add(line));
        concerned.without_repeats()
    }

    fn without_repeats(mut self) -> Self {
        let mut seen = HashSet::new();
        self.names.retain(|name| seen.insert(name.clone()));
        self
    }
}

/// More kinds of remark on pods than this are not read, and each must be held against all others.
const REQUEST_NOTES: usize = 12;

/// The notes that arise line by line.
#[derive(Default)]
pub struct Remarks {
    assumptions: BTreeMap<Assumption, Concerned>,
    of_requests: Vec<(Note, Concerned)>,
}

impl Remarks {
    pub fn assume(&mut self, assumption: Assumption, line: &Line) {
        self.assumptions.entry(assumption).or_default().add(line);
    }

    pub fn on_request(&mut self, note: Note, line: &Line) {
        if !bears_on_cost(&note) {
            return;
        }
        let notes = &mut self.of_requests;
        if let Some((_, concerned)) = notes.iter_mut().find(|(known, _)| *known == note) {
            return concerned.add(line);
        }
        let is_first_shortfall =
            note.is_shortfall() && !notes.iter().any(|(known, _)| known.is_shortfall());
        if notes.len() < REQUEST_NOTES || is_first_shortfall {
            notes.push((note, Concerned::of([line])));
        }
    }

    pub fn into_notes(self) -> impl Iterator<Item = BillNote> {
        let assumed = self.assumptions.into_iter();
        let assumed = assumed.map(|(what, it)| BillNote::Assumed(what, it.without_repeats()));
        let others = self.of_requests.into_iter();
        assumed.chain(others.map(|(note, it)| BillNote::OfRequests(note, it.without_repeats())))
    }
}

/// Taints, spread and the like change where a pod runs, and not what its own machine costs.
fn bears_on_cost(note: &Note) -> bool {
    match note {
        Note::Document(DocumentNote::NotApplied { why, .. }) => {
            note.is_shortfall() || *why == Omission::KipCountsContainers
        }
        Note::Document(DocumentNote::NoZones | DocumentNote::UnplacedSubnets { .. }) => false,
        _ => true,
    }
}
