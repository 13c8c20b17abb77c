//! The readers' findings as notes.

use crate::error::Spelling;
use crate::input::cluster::ClusterNote;
use crate::input::notes::*;
use crate::input::{Counting, FleetNote, PopulationNote};
use crate::model::note::Note;
use crate::model::voice::Voice;
use crate::model::words::some_of;
use crate::request::{DocumentNote, Omission};

const VOICE: Voice = Voice(Spelling { prefix: "\u{FDD0}" });

impl From<DocumentNote> for Note {
    fn from(note: DocumentNote) -> Self {
        use DocumentNote::*;
        let code = match &note {
            _ if note.is_unmet_requirement() => REQUIREMENT_NOT_APPLIED,
            NotApplied {
                why: Omission::KipCountsContainers,
                ..
            }
            | LargeInitContainer { .. }
            | UncountedSidecar { .. } => UNCOUNTED_BY_KIP,
            RepeatedKey { .. } => REPEATED_KEY,
            PassedOver(part) if part.is_slip() => UNKNOWN_KIND,
            PassedOver(_) => IGNORED_OBJECTS,
            CutOff => LIST_CUT_OFF,
            TinyMemory { .. } => TINY_MEMORY,
            TypeOverridesResources { .. } => TYPE_ANNOTATION,
            LimitRangeFills { .. } => LIMIT_RANGE,
            PodEniCount => POD_ENI_COUNT,
            BandwidthFromEc2 { .. } => BANDWIDTH_LABEL,
            NotATypeName { .. } => NOT_A_TYPE_NAME,
            _ => FIELD_NOT_APPLIED,
        };
        code.note(VOICE.document_note(&note))
    }
}

impl From<PopulationNote> for Note {
    fn from(note: PopulationNote) -> Self {
        let code = match note.counting {
            Counting::HidesPods => HIDDEN_PODS,
            Counting::GivenDifferently => GIVEN_DIFFERENTLY,
            Counting::GivenTwice => GIVEN_TWICE,
            Counting::ByItsPods => COUNTED_BY_PODS,
            Counting::AtAutoscalerMinimum | Counting::AtAutoscalerMaximum => AUTOSCALER_BOUND,
            Counting::AsAlwaysRunning => ALWAYS_RUNNING,
            _ => NOT_RUNNING,
        };
        code.note(VOICE.population_note(&note)).about(note.objects)
    }
}

impl From<FleetNote> for Note {
    fn from(note: FleetNote) -> Self {
        match note {
            FleetNote::Population(note) => note.into(),
            FleetNote::OnePodEach(names) => DAEMON_SET_COUNT.note(format!(
                "counted as one pod, though it runs one on each node: {}",
                some_of(names)
            )),
            FleetNote::PodsOnListedMachines(pods) => PODS_ON_LISTED_NODES.note(format!(
                "not counted, for running on nodes or cells that are on the bill: {pods} pods"
            )),
            FleetNote::Bystanders(_) => {
                IGNORED_OBJECTS.note("passed over objects that run nothing")
            }
            FleetNote::Slip(part) => DocumentNote::from(part).into(),
            FleetNote::ForeignFiles(files) => IGNORED_DOCUMENTS.note(format!(
                "passed over documents that list no machines or workloads, in {}",
                some_of(files)
            )),
        }
    }
}

impl From<ClusterNote> for Note {
    fn from(note: ClusterNote) -> Self {
        match note {
            ClusterNote::Population(note) => note.into(),
            ClusterNote::PassedOver { part, .. } => DocumentNote::from(part).into(),
            ClusterNote::Document { note, .. } => note.into(),
            ClusterNote::OnFargate(objects) | ClusterNote::StaticPods(objects) => {
                PODS_NOT_PLANNED.note(format!("not planned: {}", some_of(objects)))
            }
            ClusterNote::MissingNodeClass(class) => {
                MISSING_NODE_CLASS.note(format!("the node class {class} is not in the input"))
            }
            ClusterNote::RepeatedPool(name) => {
                GIVEN_TWICE.note(format!("NodePool {name} is given more than once"))
            }
        }
    }
}
