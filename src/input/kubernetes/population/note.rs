//! What a count of pods assumes, or leaves out.

use std::collections::BTreeMap;

/// All the objects that were counted in one way.
#[derive(Clone, Debug, PartialEq)]
pub struct PopulationNote {
    pub counting: Counting,
    /// Such as `Deployment shop/web`.
    pub objects: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counting {
    /// A custom resource whose operator makes pods, none of which is in the input.
    HidesPods,
    /// Objects of one name differ, as in the folders of two environments, and the last counts.
    GivenDifferently,
    GivenTwice,
    /// Its pods are in the input, and count in its place.
    ByItsPods,
    AtAutoscalerMinimum,
    AtAutoscalerMaximum,
    /// A Job or CronJob.
    AsAlwaysRunning,
    ScaledToZero,
    Suspended,
    Finished,
}

impl PopulationNote {
    /// Whether pods may run that the count lacks.
    pub fn is_unmet_requirement(&self) -> bool {
        matches!(
            self.counting,
            Counting::HidesPods | Counting::GivenDifferently
        )
    }
}

#[derive(Default)]
pub struct Countings(BTreeMap<Counting, Vec<String>>);

impl Countings {
    pub fn add(&mut self, counting: Counting, object: impl ToString) {
        self.0.entry(counting).or_default().push(object.to_string());
    }

    pub fn into_notes(self) -> Vec<PopulationNote> {
        let note = |(counting, objects)| PopulationNote { counting, objects };
        self.0.into_iter().map(note).collect()
    }
}
