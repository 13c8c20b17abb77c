//! What a reader should know about a plan. `render` words it.

use crate::cost::BillNote;
use crate::input::cluster::Unhonoured;
use crate::model::{Money, Refresh, Resource};
use crate::select::Note;

#[derive(Clone, Debug, PartialEq)]
pub enum PlanNote {
    Input(crate::model::note::Note),
    /// On the offers for one pool or pod of the input, or on all.
    Offers {
        about: Option<String>,
        note: Note,
    },
    Unhonoured {
        what: Unhonoured,
        objects: Vec<String>,
    },
    /// Each as `key=value`.
    AssumedLabels(Vec<String>),
    AboveLimit {
        pool: String,
        resource: Resource,
        limit: i64,
        planned: i64,
    },
    /// A pool's `maxPods` lets these types hold more pods than they have addresses for.
    ShortOfAddresses(Vec<String>),
    TooFewNodes {
        wanted: u32,
        planned: u32,
    },
    /// These types are spot, and cost what they do on demand for lack of their own prices.
    SpotAtOnDemand(Vec<String>),
    StrictFailed,

    NoPods,
    ChosenZones(Vec<String>),
    EmptyNodes(u32),
    /// So many nodes lack the room for these of EKS's DaemonSets.
    EksDaemonsMissing {
        names: Vec<String>,
        tight_nodes: u32,
    },
    EksDaemonsAdded(Vec<String>),
    IdleDaemons(Vec<String>),
    NoRequest {
        resource: Resource,
        objects: Vec<String>,
    },
    BoundVolumes(Vec<String>),
    LargerVolume {
        gib: i64,
    },
    /// They name no architecture, and only arm64 nodes match them.
    OnlyOnArm(Vec<String>),
    /// These types run above their baseline.
    PaysCredits(Vec<String>),
    /// These types lack the commitment's rate.
    AtOnDemand(Vec<String>),
    /// These types count against a vCPU quota that a new account lacks.
    OtherQuota(Vec<String>),
    /// These types run on the hypervisor that came before Nitro.
    OnXen(Vec<String>),
    /// With the command that loads their prices.
    UnpricedTypes(Refresh),
    AutoModeFee,
    /// What the cost of the listed nodes assumes.
    Today(BillNote),
    /// So many of the listed nodes have no price.
    UnpricedToday(u64),
    /// The plan has both architectures or both systems, and these pods choose neither.
    MixedPlatforms(Vec<String>),
    CheaperOnArm {
        hourly: Money,
        saving_percent: f64,
    },
}

impl PlanNote {
    /// The selector's note, if this says why a pool has no offer.
    pub fn dead_end(&self) -> Option<&Note> {
        match self {
            Self::Offers { note, .. } if is_dead_end(note) => Some(note),
            _ => None,
        }
    }

    /// Whether the plan falls short of what the input requires, which a strict check fails.
    pub fn is_shortfall(&self) -> bool {
        match self {
            Self::Input(note) => note.is_shortfall(),
            Self::Offers { note, .. } => note.is_shortfall(),
            Self::Unhonoured { .. }
            | Self::AssumedLabels(_)
            | Self::AboveLimit { .. }
            | Self::SpotAtOnDemand(_)
            | Self::TooFewNodes { .. } => true,
            _ => false,
        }
    }
}

pub fn is_dead_end(note: &Note) -> bool {
    matches!(note, Note::NothingFits(_) | Note::OnlyUnpriced(_))
}
