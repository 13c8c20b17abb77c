//! A HorizontalPodAutoscaler, or KEDA's ScaledObject.

use super::id::Id;
use super::workload::pod_count;
use crate::error::Result;
use crate::input::document::Object;
use crate::input::document::digest;
use crate::request::Subject;

const KEDA_DEFAULT_MAX: u32 = 100;

pub struct Autoscaler {
    pub subject: Subject,
    pub target: Id,
    pub digest: u64,
    min: u32,
    max: u32,
    /// KEDA does. A HorizontalPodAutoscaler takes zero replicas as being switched off.
    wakes_from_zero: bool,
    pause: Option<Pause>,
}

#[derive(Clone, Copy)]
enum Pause {
    At(u32),
    WhereItIs,
}

/// What decides a workload's number of replicas.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DecidedBy {
    Workload,
    Minimum,
    Maximum,
    Pause,
}

impl Autoscaler {
    /// `None` for any other object.
    pub fn read(object: &Object) -> Result<Option<Self>> {
        let is_keda = object.kind() == "ScaledObject" && object.is_in(&["keda.sh"]);
        let ([min_key, max_key], [default_min, default_max]) = match object.kind() {
            "HorizontalPodAutoscaler" => (["minReplicas", "maxReplicas"], [1, u32::MAX]),
            _ if is_keda => (
                ["minReplicaCount", "maxReplicaCount"],
                [0, KEDA_DEFAULT_MAX],
            ),
            _ => return Ok(None),
        };
        let spec = object.node.get("spec")?;
        spec.reject_typos(&[min_key, max_key, "idleReplicaCount", "scaleTargetRef"])?;
        let target = spec.get("scaleTargetRef")?;
        let kind = target.get("kind")?.as_word().unwrap_or("Deployment");
        let name = target.get("name")?.text()?.unwrap_or_default();
        let pause = if is_keda { pause(object)? } else { None };
        Ok(Some(Self {
            subject: object.subject.clone(),
            target: Id::beside(object, kind, &name),
            digest: digest(object.node.value),
            min: pod_count(&spec.get(min_key)?)?.unwrap_or(default_min),
            max: pod_count(&spec.get(max_key)?)?.unwrap_or(default_max),
            wakes_from_zero: is_keda,
            pause,
        }))
    }

    fn replicas(&self, stated: Option<u32>) -> (u32, DecidedBy) {
        match (self.pause, stated) {
            (Some(Pause::At(count)), _) => (count, DecidedBy::Pause),
            (Some(Pause::WhereItIs), _) => (stated.unwrap_or(1), DecidedBy::Pause),
            (None, Some(0)) if !self.wakes_from_zero => (0, DecidedBy::Workload),
            (None, Some(stated)) if stated > self.max => (self.max, DecidedBy::Maximum),
            (None, Some(stated)) if stated >= self.min => (stated, DecidedBy::Workload),
            (None, _) => (self.min, DecidedBy::Minimum),
        }
    }
}

fn pause(scaled_object: &Object) -> Result<Option<Pause>> {
    let annotations = scaled_object.node.get("metadata")?.get("annotations")?;
    if let Some(count) = pod_count(&annotations.get("autoscaling.keda.sh/paused-replicas")?)? {
        return Ok(Some(Pause::At(count)));
    }
    // KEDA takes any value that is not a spelling of false as a pause.
    let paused = annotations.get("autoscaling.keda.sh/paused")?.text()?;
    let is_false = |text: &str| matches!(text, "0" | "f" | "F" | "false" | "False" | "FALSE");
    Ok(paused
        .filter(|text| !is_false(text))
        .map(|_| Pause::WhereItIs))
}

/// The replicas of a workload that states so many and has these autoscalers.
///
/// A cluster's dump has two for each ScaledObject, since KEDA makes a HorizontalPodAutoscaler.
/// A pause wins, and otherwise the most replicas, so that their order does not matter.
pub fn replicas(stated: Option<u32>, autoscalers: &[&Autoscaler]) -> (u32, DecidedBy) {
    let outcomes = autoscalers.iter().map(|it| it.replicas(stated));
    let winner = outcomes.max_by_key(|&(count, by)| (by == DecidedBy::Pause, count, by));
    winner.unwrap_or((stated.unwrap_or(1), DecidedBy::Workload))
}
