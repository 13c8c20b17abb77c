//! Objects for which an operator or a tool makes pods or machines that the input may not show.

use serde_json::Value;

use super::id::Id;
use crate::input::document::{Object, digest};
use crate::request::Subject;

/// By API group, the well-known custom resources that make pods, though their spec shows none.
#[rustfmt::skip]
const POD_MAKERS: &[(&str, &[&str])] = &[
    ("acid.zalan.do", &["postgresql"]),
    ("argoproj.io", &["Application", "ApplicationSet", "CronWorkflow", "Rollout", "Workflow"]),
    ("elasticsearch.k8s.elastic.co", &["Elasticsearch"]),
    ("flink.apache.org", &["FlinkDeployment"]),
    ("helm.cattle.io", &["HelmChart"]),
    ("helm.toolkit.fluxcd.io", &["HelmRelease"]),
    ("kafka.strimzi.io", &["Kafka", "KafkaConnect"]),
    ("kibana.k8s.elastic.co", &["Kibana"]),
    ("kustomize.toolkit.fluxcd.io", &["Kustomization"]),
    ("monitoring.coreos.com", &["Alertmanager", "Prometheus", "PrometheusAgent", "ThanosRuler"]),
    ("opentelemetry.io", &["OpenTelemetryCollector"]),
    ("postgresql.cnpg.io", &["Cluster", "Pooler"]),
    ("rabbitmq.com", &["RabbitmqCluster"]),
    ("serving.kserve.io", &["InferenceService"]),
    ("sparkoperator.k8s.io", &["SparkApplication"]),
];

/// The endings of the kinds and API groups that only describe pods or machines, and run none.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "Class", "Composition", "Definition", "Policy", "Runtime", "Template", "Topic",
    "gatekeeper.sh", "karpenter.sh", "kyverno.io",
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
        let group = object.api_group.as_deref().unwrap_or_default();
        let mut makers = POD_MAKERS.iter();
        let is_known =
            makers.any(|(known, kinds)| *known == group && kinds.contains(&object.kind()));
        let mut spec = &object.node.value["spec"];
        let mut makes_pods = is_known || may_run(object) && has_field(spec, asks_for_pods);
        if object.kind() == "Kustomization" && object.is_in(&["kustomize.config.k8s.io"]) {
            spec = object.node.value;
            makes_pods = has_field(spec, changes_manifests);
        }
        makes_pods.then(|| Self {
            subject: object.subject.clone(),
            id: Id::of(object),
            replicas: spec["replicas"].as_u64().and_then(|it| it.try_into().ok()),
            digest: digest(spec),
        })
    }
}

/// Whether the object launches machines that are not priced, as those of kops and Cluster API do.
pub fn launches_machines(object: &Object) -> bool {
    const KEYS: [&str; 4] = ["instanceType", "instanceTypes", "machineType", "minSize"];
    let spec = &object.node.value["spec"];
    let is_static_pool = object.kind() == "NodePool" && spec["replicas"].as_u64() > Some(0);
    is_static_pool || may_run(object) && has_field(spec, |key, _| KEYS.contains(&key))
}

/// Kubernetes' own groups of workloads have no dot, and an unknown kind there is a typo.
fn may_run(object: &Object) -> bool {
    let group = object.api_group.as_deref().unwrap_or_default();
    let ends_with = |ending: &&str| object.kind().ends_with(ending) || group.ends_with(ending);
    group.contains('.') && !DESCRIPTIONS.iter().any(ends_with)
}

fn asks_for_pods(key: &str, value: &Value) -> bool {
    match key {
        "containers" => value[0].is_object(),
        "members" | "minReplicas" | "replicaCount" | "replicas" => value.is_number(),
        "resources" => !value["requests"]["cpu"].is_null(),
        _ => key == "scaleTargetRef",
    }
}

/// A kustomization that only lists the files of its folder leaves their pods as they are.
fn changes_manifests(key: &str, value: &Value) -> bool {
    let is_elsewhere = |path: &str| ["..", ":", ".com/"].iter().any(|it| path.contains(it));
    let mut paths = value.as_array().into_iter().flatten();
    match key {
        "bases" | "components" | "resources" => paths.any(|it| is_elsewhere(&it.to_string())),
        "generators" | "helmCharts" | "replacements" | "replicas" | "transformers" => true,
        _ => key.starts_with("patches"),
    }
}

/// Whether a field at any depth passes the test.
fn has_field(value: &Value, test: fn(&str, &Value) -> bool) -> bool {
    let passes = |(key, it): (&String, &Value)| test(key, it) || has_field(it, test);
    match value {
        Value::Object(map) => map.iter().any(passes),
        Value::Array(items) => items.iter().any(|it| has_field(it, test)),
        _ => false,
    }
}
