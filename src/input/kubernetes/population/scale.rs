//! How many pods one object says that it runs.

use super::identity::Id;
use super::note::Counting;
use crate::error::{Result, invalid};
use crate::input::document::Field;
use crate::input::walk::Object;
use crate::model::words::quoted;

#[derive(Clone, Copy)]
pub enum Scale {
    /// `None` leaves them to an autoscaler, or else to the default of 1.
    Replicas(Option<u32>),
    /// So many at once, until the work is done.
    Batch(u32),
    /// With the number of nodes, if it comes from a cluster.
    PerNode(Option<u32>),
    /// None, for this reason.
    Idle(Counting),
}

impl Scale {
    pub fn of(object: &Object) -> Result<Self> {
        let (spec, status) = (object.node.get("spec")?, object.node.get("status")?);
        Ok(match object.kind() {
            "Pod" => match status.get("phase")?.as_word() {
                Some("Succeeded" | "Failed") => Self::Idle(Counting::Finished),
                _ => Self::Replicas(Some(1)),
            },
            // A manifest that a tool has written has a status full of zeros.
            "DaemonSet" if !object.node.get("metadata")?.has("uid") => Self::PerNode(None),
            "DaemonSet" => Self::PerNode(number(&status, "desiredNumberScheduled")?),
            "Job" if has_ended(&status)? => Self::Idle(Counting::Finished),
            "Job" => Self::of_job(&spec)?,
            "CronJob" if spec.get("suspend")?.flag()? => Self::Idle(Counting::Suspended),
            "CronJob" => Self::of_job(&spec.get("jobTemplate")?.get("spec")?)?,
            _ => {
                spec.reject_slips(&["replicas"])?;
                Self::Replicas(number(&spec, "replicas")?)
            }
        })
    }

    fn of_job(spec: &Field) -> Result<Self> {
        spec.reject_slips(&["parallelism", "completions", "completionMode", "suspend"])?;
        let parallelism = number(spec, "parallelism")?.unwrap_or(1);
        let completions = number(spec, "completions")?.unwrap_or(u32::MAX);
        Ok(match spec.get("suspend")?.flag()? {
            true => Self::Idle(Counting::Suspended),
            false => Self::Batch(parallelism.min(completions)),
        })
    }
}

fn has_ended(job_status: &Field) -> Result<bool> {
    for condition in job_status.get("conditions")?.list()? {
        let is_final = matches!(
            condition.get("type")?.as_word(),
            Some("Complete" | "Failed")
        );
        if is_final && condition.get("status")?.as_word() == Some("True") {
            return Ok(true);
        }
    }
    Ok(!job_status.get("completionTime")?.is_absent())
}

/// The bounds that an autoscaler keeps a workload's replicas in.
#[derive(Clone, Copy)]
pub struct Autoscaler {
    least: u32,
    most: u32,
    /// KEDA does. A HorizontalPodAutoscaler takes zero replicas as being switched off.
    wakes_from_zero: bool,
}

impl Autoscaler {
    /// With the workload that it scales; `None` for any other object.
    pub fn read(object: &Object) -> Result<Option<(Id, Self)>> {
        let is_keda = object.kind() == "ScaledObject" && object.is_in(&["keda.sh"]);
        let ([least_key, most_key], default_least) = match object.kind() {
            "HorizontalPodAutoscaler" => (["minReplicas", "maxReplicas"], 1),
            _ if is_keda => (["minReplicaCount", "maxReplicaCount"], 0),
            _ => return Ok(None),
        };
        let spec = object.node.get("spec")?;
        spec.reject_slips(&[least_key, most_key, "idleReplicaCount", "scaleTargetRef"])?;
        let target = spec.get("scaleTargetRef")?;
        let kind = target.get("kind")?.as_word().unwrap_or("Deployment");
        let name = target.get("name")?.text()?.unwrap_or_default();
        let autoscaler = Self {
            least: number(&spec, least_key)?.unwrap_or(default_least),
            most: number(&spec, most_key)?.unwrap_or(u32::MAX),
            wakes_from_zero: is_keda,
        };
        Ok(Some((Id::beside(object, kind, &name), autoscaler)))
    }

    /// The replicas that it sets in place of those stated, if it does.
    pub fn overrides(self, stated: Option<u32>) -> Option<(u32, Counting)> {
        match stated {
            Some(0) if !self.wakes_from_zero => None,
            Some(stated) if stated > self.most => Some((self.most, Counting::AtAutoscalerMaximum)),
            Some(stated) if stated >= self.least => None,
            _ => Some((self.least, Counting::AtAutoscalerMinimum)),
        }
    }
}

/// Kubernetes holds such numbers in 32 bits with a sign.
fn number(mapping: &Field, key: &str) -> Result<Option<u32>> {
    mapping.get(key)?.parse(|text| {
        let number = text.parse::<i32>().ok();
        let number = number.and_then(|number| u32::try_from(number).ok());
        number.ok_or_else(|| {
            let (text, most) = (quoted(text), i32::MAX);
            invalid!("{text} is not a number of pods; give a whole number from 0 to {most}")
        })
    })
}

/// By API group, the well-known custom resources for which an operator makes pods.
const POD_MAKERS: &[(&str, &[&str])] = &[
    ("acid.zalan.do", &["postgresql"]),
    ("apps.openshift.io", &["DeploymentConfig"]),
    ("argoproj.io", &["CronWorkflow", "Rollout", "Workflow"]),
    ("elasticsearch.k8s.elastic.co", &["Elasticsearch"]),
    ("flink.apache.org", &["FlinkDeployment"]),
    ("kafka.strimzi.io", &["Kafka", "KafkaConnect"]),
    ("keda.sh", &["ScaledJob"]),
    ("kibana.k8s.elastic.co", &["Kibana"]),
    (
        "monitoring.coreos.com",
        &[
            "Alertmanager",
            "Prometheus",
            "PrometheusAgent",
            "ThanosRuler",
        ],
    ),
    ("opentelemetry.io", &["OpenTelemetryCollector"]),
    ("postgresql.cnpg.io", &["Cluster", "Pooler"]),
    ("rabbitmq.com", &["RabbitmqCluster"]),
    ("ray.io", &["RayCluster", "RayJob", "RayService"]),
    ("serving.knative.dev", &["Service"]),
    ("serving.kserve.io", &["InferenceService"]),
    ("sparkoperator.k8s.io", &["SparkApplication"]),
];

/// Whether the object is a custom resource that is known to make pods, or looks as if it did.
pub fn hides_pods(object: &Object) -> bool {
    let Some(group) = object.api_group.as_deref() else {
        return false;
    };
    let mut makers = POD_MAKERS.iter();
    let is_known = makers.any(|(known, kinds)| *known == group && kinds.contains(&object.kind()));
    let spec = &object.node.value["spec"];
    // Kubernetes' own groups have no dot, and an unknown kind there is a slip.
    let is_custom = group.contains('.') && group != "karpenter.sh";
    let has_pods =
        spec["replicas"].is_number() || spec["template"]["spec"]["containers"].is_array();
    is_known || (is_custom && has_pods)
}
