//! The whole bill: volumes, addresses, fees, planned nodes, and who spends what. Expected amounts
//! are worked out by hand from AWS's list prices for us-east-1, or are other tools' published ones.

mod accounts;
mod clusters;
mod gates;
mod kubernetes;
mod plans;
mod shares;
mod templates;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, with};

/// A command on these files, in this order.
fn run(command: &str, files: &[&Value]) -> Output {
    let sandbox = Sandbox::new();
    let mut line = String::from(command);
    for (index, content) in files.iter().enumerate() {
        sandbox.write(&format!("input{index}"), content.to_string());
        line += &format!(" input{index}");
    }
    sandbox.run(&line)
}

/// It must exit with 0, and be the same with the files the other way round.
#[track_caller]
fn bill(flags: &str, files: &[&Value]) -> Value {
    let command = format!("cost -o json {flags}");
    let bill = run(&command, files).ok().json();
    if files.len() > 1 {
        let reversed = Vec::from_iter(files.iter().rev().copied());
        let other = run(&command, &reversed).ok().json();
        for key in ["lines", "charges", "total", "groups"] {
            assert_eq!(bill[key], other[key], "{key} depends on the order");
        }
    }
    bill
}

/// Each as `detail quantity unit monthly`, with `?` if it is assumed, in the order of the alphabet.
fn charges(answer: &Value) -> Vec<String> {
    let words = |charge: &Value| {
        let detail = charge["detail"].as_str().unwrap_or("-");
        let quantity = charge["quantity"].as_f64();
        let quantity = quantity.map_or("-".into(), |it| it.to_string());
        let monthly = charge["monthly"].as_f64().map_or("-".into(), cents);
        let unit = charge["unit"].as_str().unwrap();
        let mark = if charge["assumed"] == true { "?" } else { "" };
        format!("{detail} {quantity} {unit} {monthly}{mark}")
    };
    let mut all = Vec::from_iter(answer["charges"].as_array().unwrap().iter().map(words));
    all.sort();
    all
}

fn cents(amount: f64) -> String {
    format!("{:.2}", amount + 1e-9)
}

fn monthly(total: &Value) -> String {
    cents(total["monthly"].as_f64().unwrap())
}

/// A plan that creates these, each as `(type, name, values)`.
fn terraform(resources: &[(&str, &str, Value)]) -> Value {
    crate::cost::support::terraform_plan(&[], resources)
}

/// A running m5.large in us-east-1, at 70.08 a month.
fn instance(id: &str, fields: Value) -> Value {
    let base = json!({
        "InstanceId": id, "InstanceType": "m5.large", "State": {"Name": "running"},
        "Placement": {"AvailabilityZone": "us-east-1a"}, "UsageOperation": "RunInstances",
    });
    with(base, fields)
}

fn instances(all: impl IntoIterator<Item = Value>) -> Value {
    json!({"Reservations": [{"Instances": Vec::from_iter(all)}]})
}

/// In us-east-1. It is detached unless it has an instance, whose root it then is.
fn volume(id: &str, volume_type: &str, gib: u32, instance: Option<&str>) -> Value {
    let attachment = |id| json!({"InstanceId": id, "Device": "/dev/xvda", "State": "attached"});
    json!({
        "VolumeId": id, "VolumeType": volume_type, "Size": gib, "AvailabilityZone": "us-east-1a",
        "State": if instance.is_some() { "in-use" } else { "available" },
        "Attachments": Vec::from_iter(instance.map(attachment)),
    })
}

fn deployment(namespace: &str, name: &str, replicas: u32, requests: Value) -> Value {
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"replicas": replicas, "template": {
            "metadata": {"labels": {"app": name}},
            "spec": {"containers": [{"name": "app", "resources": {"requests": requests}}]},
        }},
    })
}

/// On demand in us-east-1. Its instance has the id `i-` and its name.
fn node(name: &str, instance_type: &str, labels: Value) -> Value {
    let usual = json!({
        "node.kubernetes.io/instance-type": instance_type, "kubernetes.io/os": "linux",
        "topology.kubernetes.io/zone": "us-east-1a", "karpenter.sh/capacity-type": "on-demand",
    });
    json!({
        "kind": "Node", "metadata": {"name": name, "uid": name, "labels": with(usual, labels)},
        "spec": {"providerID": format!("aws:///us-east-1a/i-{name}")},
    })
}

fn pod(namespace: &str, name: &str, node: &str, requests: Value) -> Value {
    json!({
        "kind": "Pod", "metadata": {"name": name, "namespace": namespace, "uid": name},
        "spec": {"nodeName": node, "containers": [{"name": "app", "resources": {"requests": requests}}]},
    })
}
