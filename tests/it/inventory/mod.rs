//! The one reading of the input: which pods and nodes it stands for, whichever command asks.

mod documents;
mod folders;
mod live_pods;
mod nodes;
mod workloads;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, list, pick, project};

/// A file of `tests/fixtures/cases`, quoted for a command line.
fn case(name: &str) -> String {
    format!("'{}'", project("tests/fixtures/cases").join(name).display())
}

fn cost(sandbox: &Sandbox, flags: &str, input: impl ToString) -> Output {
    sandbox.pipe(
        &format!("cost - -o json --rules kip {flags}"),
        input.to_string(),
    )
}

/// The kind, name and count of each line, and the whole bill.
fn counts(items: impl IntoIterator<Item = Value>) -> (Value, Value) {
    let bill = cost(&Sandbox::new(), "", list(items)).ok().json();
    (pick(&bill["lines"], &["kind", "name", "count"]), bill)
}

/// A pod's spec that KIP runs on a c6a.large, at 0.0765.
fn pod_spec() -> Value {
    json!({"containers": [{"name": "app", "resources": {"limits": {"cpu": 2, "memory": "4Gi"}}}]})
}

/// An object in the namespace `shop`, with [`pod_spec`] as its template.
fn workload(kind: &str, name: &str, mut spec: Value) -> Value {
    spec["template"] = json!({"metadata": {"labels": {"app": name}}, "spec": pod_spec()});
    json!({"kind": kind, "metadata": {"name": name, "namespace": "shop"}, "spec": spec})
}

fn owned(mut object: Value, kind: &str, name: &str) -> Value {
    let owner = json!({"kind": kind, "name": name, "controller": true});
    object["metadata"]["ownerReferences"] = json!([owner]);
    object
}

fn pod(name: &str, phase: &str) -> Value {
    json!({
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "shop", "uid": name},
        "spec": pod_spec(),
        "status": {"phase": phase},
    })
}

fn web_pod(name: &str, hash: &str) -> Value {
    let mut pod = owned(pod(name, "Running"), "ReplicaSet", &format!("web-{hash}"));
    pod["metadata"]["labels"] = json!({"app": "web", "pod-template-hash": hash});
    pod
}

fn autoscaler(kind: &str, target: &str, mut spec: Value) -> Value {
    spec["scaleTargetRef"] = json!({"kind": "Deployment", "name": target});
    json!({"kind": kind, "metadata": {"name": target, "namespace": "shop"}, "spec": spec})
}
