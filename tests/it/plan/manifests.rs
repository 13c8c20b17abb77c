//! Small objects to plan for, and reading a plan.

use std::collections::BTreeSet;

use serde_json::{Value, json};

pub use crate::support::with;
use crate::support::{Output, Sandbox, note};

pub const HOST: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const M5_LARGE: &str = "--include m5.large";

/// Its pods have the label `app: NAME`. `spec` adds to their spec.
pub fn deployment(name: &str, replicas: u32, [cpu, memory]: [&str; 2], spec: Value) -> Value {
    let container = json!({"resources": {"requests": {"cpu": cpu, "memory": memory}}});
    let spec = with(json!({"containers": [container]}), spec);
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": spec});
    let spec = json!({"replicas": replicas, "template": template});
    json!({"kind": "Deployment", "metadata": {"name": name}, "spec": spec})
}

/// Of pods that take next to nothing.
pub fn small(name: &str, replicas: u32, spec: Value) -> Value {
    deployment(name, replicas, ["10m", "10Mi"], spec)
}

pub fn as_daemon_set(mut deployment: Value) -> Value {
    deployment["kind"] = json!("DaemonSet");
    deployment
}

pub fn in_namespace(namespace: &str, mut object: Value) -> Value {
    object["metadata"]["namespace"] = json!(namespace);
    object
}

pub fn selecting(key: &str, value: &str) -> Value {
    json!({"nodeSelector": {key: value}})
}

pub fn limited_to(resource: &str, amount: &str) -> Value {
    json!({"containers": [{"resources": {"limits": {resource: amount}}}]})
}

pub fn one_of(key: &str, values: &[&str]) -> Value {
    json!({"key": key, "operator": "In", "values": values})
}

/// A required node affinity.
pub fn any_of(terms: &[Value]) -> Value {
    let terms = Vec::from_iter(terms.iter().map(|it| json!({"matchExpressions": it})));
    let required = json!({"nodeSelectorTerms": terms});
    let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": required});
    json!({"affinity": {"nodeAffinity": affinity}})
}

pub fn node_class(spec: Value) -> Value {
    json!({"kind": "EC2NodeClass", "metadata": {"name": "tuned"}, "spec": spec})
}

/// A pool of on-demand nodes of one type. `node_spec` adds to `spec.template.spec`.
pub fn pool(name: &str, instance_type: &str, node_spec: Value) -> Value {
    let requirements = [
        one_of("node.kubernetes.io/instance-type", &[instance_type]),
        one_of("karpenter.sh/capacity-type", &["on-demand"]),
    ];
    let node_spec = with(json!({"requirements": requirements}), node_spec);
    let spec = json!({"template": {"spec": node_spec}});
    json!({"kind": "NodePool", "metadata": {"name": name}, "spec": spec})
}

pub fn term(app: &str, topology: &str) -> Value {
    json!({"topologyKey": topology, "labelSelector": {"matchLabels": {"app": app}}})
}

pub fn shunning(term: Value) -> Value {
    let required = json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]});
    json!({"affinity": {"podAntiAffinity": required}})
}

pub fn spreading(term: Value, more: Value) -> Value {
    let hard = json!({"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"});
    json!({"topologySpreadConstraints": [with(with(term, hard), more)]})
}

/// EKS's own pods are left out and the packing is tight, unless the flags say otherwise.
pub fn run_in(sandbox: &Sandbox, objects: &[Value], flags: &str) -> Output {
    let list = json!({"kind": "List", "items": objects});
    let packing = if flags.contains("--packing") {
        ""
    } else {
        "--packing tight"
    };
    sandbox.pipe(
        &format!("plan - --eks-daemons=false --compute-only {packing} {flags}"),
        list.to_string(),
    )
}

pub fn run(objects: &[Value], flags: &str) -> Output {
    run_in(&Sandbox::new(), objects, flags)
}

/// The plan, which must end with this exit code.
#[track_caller]
pub fn plan_exiting(code: i32, objects: &[Value], flags: &str) -> Value {
    run(objects, &format!("-o json {flags}")).exits(code).json()
}

#[track_caller]
pub fn plan(objects: &[Value], flags: &str) -> Value {
    plan_exiting(0, objects, flags)
}

/// The YAML that a command prints. It must succeed.
#[track_caller]
pub fn documents(output: Output) -> Vec<Value> {
    serde_saphyr::from_multiple(&output.ok().stdout).unwrap()
}

pub fn texts(list: &Value) -> BTreeSet<&str> {
    let items = list.as_array().into_iter().flatten();
    items.map(|item| item.as_str().unwrap()).collect()
}

/// The values of a printed pool's requirements on a key.
pub fn required<'a>(pool: &'a Value, key: &str) -> BTreeSet<&'a str> {
    let all = pool["spec"]["template"]["spec"]["requirements"].as_array();
    let on_key = all.unwrap().iter().filter(|it| it["key"] == key);
    on_key.flat_map(|it| texts(&it["values"])).collect()
}

/// Each single node.
pub fn nodes(plan: &Value) -> Vec<&Value> {
    let entries = plan["nodes"].as_array().unwrap().iter();
    let copies = |entry: &Value| entry["count"].as_u64().unwrap() as usize;
    entries
        .flat_map(|entry| vec![entry; copies(entry)])
        .collect()
}

pub fn pods_on(node: &Value, name: &str) -> u64 {
    let pods = node["pods"].as_array().unwrap().iter();
    let own = pods.filter(|pods| pods["name"] == name);
    own.map(|pods| pods["count"].as_u64().unwrap()).sum()
}

/// For each pod of this name, a key of its node; sorted.
pub fn where_is<'a>(plan: &'a Value, name: &str, key: &str) -> Vec<&'a str> {
    let of_node =
        |node: &'a Value| vec![node[key].as_str().unwrap_or("null"); pods_on(node, name) as usize];
    let mut values: Vec<&str> = nodes(plan).into_iter().flat_map(of_node).collect();
    values.sort_unstable();
    values
}

/// The number of the pods of this name that have no node, and their reason.
#[track_caller]
pub fn unplaced<'a>(plan: &'a Value, name: &str) -> (u64, &'a str) {
    let mut all = plan["unplaced"].as_array().unwrap().iter();
    let pods = all.find(|pods| pods["name"] == name).unwrap();
    (
        pods["count"].as_u64().unwrap(),
        pods["reason"].as_str().unwrap(),
    )
}

/// What the plan's note with this code is about.
#[track_caller]
pub fn subjects<'a>(plan: &'a Value, code: &str) -> Vec<&'a str> {
    let subjects = note(plan, code)["subjects"].as_array().unwrap();
    subjects.iter().map(|it| it.as_str().unwrap()).collect()
}

/// Asserts that the plan has a note with this code, and that it gives this figure.
#[track_caller]
pub fn assert_notes(plan: &Value, code: &str, figure: &str) {
    assert_has(note(plan, code)["message"].as_str().unwrap(), figure);
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
