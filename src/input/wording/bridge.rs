//! The readers' findings as notes.

use crate::error::Spelling;
use crate::input::notes::*;
use crate::model::note::Note;
use crate::model::voice::Voice;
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
