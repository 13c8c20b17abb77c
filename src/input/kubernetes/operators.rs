//! Custom resources for which an operator makes pods that the input may not show.

use super::id::Id;
use crate::input::document::{Object, digest};
use crate::request::Subject;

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

pub struct CustomResource {
    pub subject: Subject,
    pub id: Option<Id>,
    pub replicas: Option<u32>,
    pub digest: u64,
}

impl CustomResource {
    /// `None` unless the object is known to make pods, or looks as if it did.
    pub fn read(object: &Object) -> Option<Self> {
        let group = object.api_group.as_deref()?;
        let mut makers = POD_MAKERS.iter();
        let is_known =
            makers.any(|(known, kinds)| *known == group && kinds.contains(&object.kind()));
        let spec = &object.node.value["spec"];
        // Kubernetes' own groups have no dot, and an unknown kind there is a typo.
        let is_custom = group.contains('.') && group != "karpenter.sh";
        let has_pods =
            spec["replicas"].is_number() || spec["template"]["spec"]["containers"].is_array();
        if !(is_known || is_custom && has_pods) {
            return None;
        }
        Some(Self {
            subject: object.subject.clone(),
            id: Id::of(object),
            replicas: spec["replicas"].as_u64().and_then(|it| it.try_into().ok()),
            digest: digest(spec),
        })
    }
}
