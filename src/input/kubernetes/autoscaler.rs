//! A HorizontalPodAutoscaler, or KEDA's ScaledObject.

use super::id::Id;
use super::workload::pod_count;
use crate::error::Result;
use crate::input::document::{Field, Object, digest};
use crate::request::Subject;

const KEDA_DEFAULT_MAX: u32 = 100;

pub struct Autoscaler {
    pub subject: Subject,
    pub target: Id,
    pub digest: u64,
    min: u32,
    pub max: u32,
    is_keda: bool,
    pause: Option<Pause>,
    /// The replicas that its status shows.
    current: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pause {
    At(u32),
    WhereItIs,
}

/// What decides a workload's number of replicas.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DecidedBy {
    Workload,
    Bound,
    Pause,
}

impl Autoscaler {
    /// `None` for any other object.
    pub fn read(object: &Object) -> Result<Option<Self>> {
        let is_keda = object.kind() == "ScaledObject" && object.is_in(&["keda.sh"]);
        let (min_key, max_key, default_max) = match object.kind() {
            "HorizontalPodAutoscaler" => ("minReplicas", "maxReplicas", u32::MAX),
            _ if is_keda => ("minReplicaCount", "maxReplicaCount", KEDA_DEFAULT_MAX),
            _ => return Ok(None),
        };
        let spec = object.node.get("spec")?;
        spec.reject_typos(&[min_key, max_key, "idleReplicaCount", "scaleTargetRef"])?;
        let target = spec.get("scaleTargetRef")?;
        let kind = target.get("kind")?.as_word().unwrap_or("Deployment");
        let name = target.get("name")?.text()?.unwrap_or_default();
        let pause = if is_keda { pause(object)? } else { None };
        let min = pod_count(&spec.get(min_key)?)?.unwrap_or(0);
        let max = pod_count(&spec.get(max_key)?)?.unwrap_or(default_max);
        let in_status = |key| pod_count(&object.node.get("status")?.get(key)?);
        let current = in_status("currentReplicas")?.max(in_status("desiredReplicas")?);
        Ok(Some(Self {
            subject: object.subject.clone(),
            target: Id::beside(object, kind, &name),
            digest: digest(object.node.value),
            min: min.max(while_active(&spec)?.min(max)),
            max,
            is_keda,
            pause,
            // A manifest that a tool has written has a status full of zeros.
            current: current.filter(|count| *count > 0),
        }))
    }

    pub fn states_max(&self) -> bool {
        self.max < u32::MAX
    }

    /// Whether the two, which have one target, are of one kind and scale it differently.
    pub fn contradicts(&self, other: &Self) -> bool {
        self.is_keda == other.is_keda
            && (self.min, self.max, self.pause) != (other.min, other.max, other.pause)
    }

    fn replicas(&self, stated: Option<u32>) -> (u32, DecidedBy) {
        match (self.pause, stated) {
            (Some(Pause::At(count)), _) => (count, DecidedBy::Pause),
            (Some(Pause::WhereItIs), _) => (stated.unwrap_or(1), DecidedBy::Pause),
            // A HorizontalPodAutoscaler takes zero replicas as being switched off.
            (None, Some(0)) if !self.is_keda => (0, DecidedBy::Workload),
            (None, Some(stated)) if stated > self.max => (self.max, DecidedBy::Bound),
            (None, Some(stated)) if stated >= self.min => (stated, DecidedBy::Workload),
            (None, _) => (self.min, DecidedBy::Bound),
        }
    }
}

/// The fewest replicas of a workload that has work: one, or what a cron trigger of KEDA asks for.
fn while_active(spec: &Field) -> Result<u32> {
    let mut replicas = 1;
    for trigger in spec.get("triggers")?.list()? {
        let desired = trigger.get("metadata")?.get("desiredReplicas")?;
        replicas = replicas.max(pod_count(&desired)?.unwrap_or(0));
    }
    Ok(replicas)
}

fn pause(scaled_object: &Object) -> Result<Option<Pause>> {
    let annotations = scaled_object.node.get("metadata")?.get("annotations")?;
    if let Some(count) = pod_count(&annotations.get("autoscaling.keda.sh/paused-replicas")?)? {
        return Ok(Some(Pause::At(count)));
    }
    // KEDA takes any value that is not a spelling of false as a pause.
    let paused = annotations.get("autoscaling.keda.sh/paused")?.text()?;
    let is_false = |text: &str| matches!(text, "0" | "f" | "F" | "false" | "False" | "FALSE");
    let is_paused = paused.is_some_and(|text| !is_false(&text));
    Ok(is_paused.then_some(Pause::WhereItIs))
}

/// The replicas of a workload that states so many and has these autoscalers.
///
/// A cluster's dump has two for each ScaledObject, since KEDA makes a HorizontalPodAutoscaler.
/// A pause wins if every ScaledObject has one. Otherwise the most replicas do.
pub fn replicas(stated: Option<u32>, autoscalers: &[&Autoscaler]) -> (u32, DecidedBy) {
    let stated = stated.or(autoscalers.iter().filter_map(|it| it.current).max());
    let mut of_keda = autoscalers.iter().filter(|it| it.is_keda);
    let is_paused = of_keda.all(|it| it.pause.is_some());
    let outcomes = autoscalers.iter().map(|it| it.replicas(stated));
    let winner =
        outcomes.max_by_key(|&(count, by)| (is_paused && by == DecidedBy::Pause, count, by));
    winner.unwrap_or((stated.unwrap_or(1), DecidedBy::Workload))
}
