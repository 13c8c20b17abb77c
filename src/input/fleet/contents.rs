//! What the files of one bill hold.

use std::collections::BTreeSet;

use crate::input::kubernetes::PopulationNote;
use crate::request::{Machines, PassedOver, Request, Tally, Unpriced};

pub struct Fleet {
    pub machines: Vec<MachineGroup>,
    pub pods: Vec<PodGroup>,
    pub tally: Tally,
    /// The first few hundred keys of tags and labels, if one was looked for.
    pub tag_keys: BTreeSet<String>,
    pub notes: Vec<FleetNote>,
}

impl Fleet {
    pub fn lacks_pods(&self) -> bool {
        self.notes.iter().any(FleetNote::is_shortfall)
    }
}

/// Like machines. Of their tags only the one that was looked for is kept.
pub struct MachineGroup {
    pub machines: Machines,
    pub tag: Option<String>,
}

/// Like pods, each of which gets a machine of its own.
#[derive(Clone)]
pub struct PodGroup {
    /// For one pod.
    pub request: Request,
    pub count: u64,
    pub unpriced: Option<Unpriced>,
    pub tag: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FleetNote {
    Population(PopulationNote),
    /// The DaemonSets whose number of pods the input does not show.
    OnePodEach(Vec<String>),
    /// So many pods are left out, since their nodes or cells are on the bill.
    PodsOnListedMachines(usize),
    /// Kubernetes objects that run nothing, by kind.
    Bystanders(Vec<PassedOver>),
    /// Objects of a kind that looks like a workload's.
    Slip(PassedOver),
    /// The files that hold a document of no known kind.
    ForeignFiles(Vec<String>),
}

impl FleetNote {
    /// Whether the input may run machines that the bill lacks.
    pub fn is_shortfall(&self) -> bool {
        match self {
            Self::Population(note) => note.is_unmet_requirement(),
            Self::Slip(_) => true,
            Self::Bystanders(_)
            | Self::OnePodEach(_)
            | Self::PodsOnListedMachines(_)
            | Self::ForeignFiles(_) => false,
        }
    }
}
