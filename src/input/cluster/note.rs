//! What the input says that a plan does not follow.

use crate::input::PopulationNote;
use crate::request::{DocumentNote, PassedOver};

/// Something that a pod or a pool requires, and that the plan may not give it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unhonoured {
    PodAffinity,
    /// With the topology key.
    AntiAffinityBy(String),
    SpreadBy(String),
    /// It names a node that exists already.
    NamedNode,
    RuntimeClass,
    DeviceClaims,
    KipAnnotation,
    UnknownResource(String),
    HugePages(String),
    /// A node holds several pods that each ask for an interface.
    PodEniCount,
    /// With the requirement as it is written.
    HardwareLabel(String),
    /// The labels of some namespace are not in the input.
    NamespaceSelector,
    /// The catalog does not know the region's zones.
    Zones,
    /// A rule by zone that a DaemonSet states, or that selects its pods.
    ZoneRuleOnDaemons,
    /// Two DaemonSets exclude each other.
    DaemonClash,
    MinValues,
    StaticReplicas,
    /// With the field's path.
    KubeletExpression(String),
    /// The pool leaves the choice among more sets of labels than are tried.
    LabelChoices,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClusterNote {
    Population(PopulationNote),
    /// Objects are summed up over all files.
    PassedOver {
        file: Option<String>,
        part: PassedOver,
    },
    Document {
        subject: String,
        note: DocumentNote,
    },
    OnFargate(Vec<String>),
    StaticPods(Vec<String>),
    /// Pools refer to it by this name.
    MissingNodeClass(String),
    RepeatedPool(String),
}

impl ClusterNote {
    pub fn is_shortfall(&self) -> bool {
        match self {
            Self::Population(note) => note.is_unmet_requirement(),
            Self::PassedOver { part, .. } => part.is_slip(),
            _ => false,
        }
    }
}
