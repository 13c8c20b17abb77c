//! What a count of pods assumes, or leaves out.

use crate::input::{Counting, PopulationNote};
use crate::model::voice::Voice;
use crate::model::words::some_of;

impl Voice {
    pub fn population_note(self, note: &PopulationNote) -> String {
        let how = match note.counting {
            Counting::HidesPods => "not counted, since an operator makes the pods",
            Counting::GivenDifferently => {
                "given in several versions, of which only the last counts"
            }
            Counting::GivenTwice => "given more than once, and counted once",
            Counting::ByItsPods => "counted by the pods or Jobs that the input holds",
            Counting::AtAutoscalerMinimum => "counted at the autoscaler's minimum",
            Counting::AtAutoscalerMaximum => "counted at the autoscaler's maximum",
            Counting::AsAlwaysRunning => "counted as running all the time, at full parallelism",
            Counting::ScaledToZero => "not counted, for having 0 replicas",
            Counting::Suspended => "not counted, for being suspended",
            Counting::Finished => "not counted, for having finished",
        };
        let advice = match note.counting {
            Counting::HidesPods => "; add them from `kubectl get pods -A -o json`",
            Counting::GivenDifferently => {
                "; give one environment at a time, and overlays after `kustomize build`"
            }
            _ => "",
        };
        format!("{how}: {}{advice}", some_of(&note.objects))
    }
}
