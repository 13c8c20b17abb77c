//! A random fleet whose records refer to each other, overlap and sometimes conflict.

use fastrand::Rng;
use serde_json::{Value, json};

pub const TYPES: [&str; 5] = [
    "m5.large",
    "m5a.large",
    "c5.xlarge",
    "r5.large",
    "t3.medium",
];
const ZONES: [&str; 3] = ["us-east-1a", "us-east-1b", "us-east-1c"];
const TEAMS: [&str; 3] = ["shop", "data", "café 東京"];

/// The kinds of list that a record may stand in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Instance,
    Group,
    Template,
    Kubernetes,
    Eksctl,
    Row,
}

pub type Record = (Kind, Value);

fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn generate(rng: &mut Rng) -> Vec<Record> {
    let mut records = Vec::new();
    for number in 0..rng.usize(2..8) {
        let instance = instance(rng, number, None);
        if rng.u8(..3) == 0 {
            records.push((Kind::Kubernetes, node(rng, number, &instance)));
        }
        if rng.u8(..4) == 0 {
            records.push((Kind::Instance, self::instance(rng, number, None)));
        }
        records.push((Kind::Instance, instance));
    }
    for number in 50..rng.usize(51..54) {
        let unlisted = instance(rng, number, None);
        records.push((Kind::Kubernetes, node(rng, number, &unlisted)));
    }
    for number in 0..rng.usize(1..4) {
        add_group(rng, number, &mut records);
    }
    for number in 0..rng.usize(1..4) {
        add_workload(rng, number, &mut records);
    }
    let config = json!({
        "apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig",
        "metadata": {"name": "prod", "region": "us-east-1"},
        "managedNodeGroups": [{
            "name": "workers", "desiredCapacity": rng.u8(1..5), "spot": rng.bool(),
            "instanceTypes": [TYPES[rng.usize(..2)], TYPES[2]],
        }],
    });
    records.push((Kind::Eksctl, config));
    // Some objects are saved twice. A row has no identity, so a second one is a second machine.
    for _ in 0..3 {
        records.push(records[rng.usize(..records.len())].clone());
    }
    for number in 0..rng.usize(1..6) {
        let row = json!({
            "name": format!("row-{number}"), "instance_type": one_of(rng, &TYPES),
            "count": rng.u8(1..30), "team": one_of(rng, &TEAMS), "hours_per_month": one_of(rng, &[730, 176]),
        });
        records.push((Kind::Row, row));
    }
    records
}

fn instance(rng: &mut Rng, number: usize, group: Option<&str>) -> Value {
    let mut tags = vec![json!({"Key": "team", "Value": one_of(rng, &TEAMS)})];
    tags.push(match group {
        Some(name) => json!({"Key": "aws:autoscaling:groupName", "Value": name}),
        None => json!({"Key": "Name", "Value": format!("app-{}", rng.u8(..3))}),
    });
    let mut instance = json!({
        "InstanceId": format!("i-{number:017x}"),
        "InstanceType": one_of(rng, &TYPES),
        "State": {"Name": one_of(rng, &["running", "running", "running", "stopped"])},
        "Placement": {"AvailabilityZone": one_of(rng, &ZONES), "Tenancy": "default"},
        "Tags": tags,
    });
    if rng.u8(..4) == 0 {
        instance["InstanceLifecycle"] = json!("spot");
    }
    instance
}

fn node(rng: &mut Rng, number: usize, instance: &Value) -> Value {
    let zone = instance["Placement"]["AvailabilityZone"].as_str().unwrap();
    let labels = json!({
        "node.kubernetes.io/instance-type": instance["InstanceType"],
        "topology.kubernetes.io/zone": zone,
        "karpenter.sh/nodepool": "default",
        "karpenter.sh/capacity-type": one_of(rng, &["on-demand", "spot"]),
        "team": one_of(rng, &TEAMS),
    });
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": format!("node-{number}"), "labels": labels},
        "spec": {"providerID": format!("aws:///{zone}/i-{number:017x}")},
    })
}

/// A group, two versions of its template, and perhaps one of its instances.
fn add_group(rng: &mut Rng, number: usize, records: &mut Vec<Record>) {
    let name = format!("group-{number}");
    for version in [1, 2] {
        let template = json!({
            "LaunchTemplateId": format!("lt-{number:017x}"), "LaunchTemplateName": name,
            "VersionNumber": version, "DefaultVersion": version == 1,
            "LaunchTemplateData": {"InstanceType": one_of(rng, &TYPES)},
        });
        records.push((Kind::Template, template));
    }
    let version = one_of(rng, &["1", "2", "$Default", "$Latest"]);
    let template = json!({"LaunchTemplateName": name, "Version": version});
    let mut group = json!({
        "AutoScalingGroupName": name, "MinSize": 0, "MaxSize": 20, "DesiredCapacity": rng.u8(..9),
        "AvailabilityZones": &ZONES[..rng.usize(1..=3)],
        "Tags": [{"Key": "team", "Value": one_of(rng, &TEAMS)}],
    });
    if rng.bool() {
        group["LaunchTemplate"] = template;
    } else {
        let overrides = TYPES[rng.usize(..3)..].iter();
        let overrides = Vec::from_iter(overrides.map(|name| json!({"InstanceType": name})));
        group["MixedInstancesPolicy"] = json!({
            "LaunchTemplate": {"LaunchTemplateSpecification": template, "Overrides": overrides},
            "InstancesDistribution": {"OnDemandPercentageAboveBaseCapacity": rng.u8(..=100)},
        });
    }
    if rng.u8(..4) == 0 {
        let mut later = group.clone();
        later["DesiredCapacity"] = json!(rng.u8(..9));
        records.push((Kind::Group, later));
    }
    records.push((Kind::Group, group));
    if rng.bool() {
        records.push((Kind::Instance, instance(rng, 100 + number, Some(&name))));
    }
}

fn pod(rng: &mut Rng, app: &str) -> Value {
    let limits =
        json!({"cpu": one_of(rng, &["250m", "1", "2"]), "memory": one_of(rng, &["1Gi", "4Gi"])});
    json!({
        "metadata": {"labels": {"app": app, "team": one_of(rng, &TEAMS)}},
        "spec": {"containers": [{"name": "app", "resources": {"limits": limits}}]},
    })
}

/// A workload, perhaps with an autoscaler, a second version or pods; and a pod with no owner.
fn add_workload(rng: &mut Rng, number: usize, records: &mut Vec<Record>) {
    let name = format!("web-{number}");
    let kind = one_of(rng, &["Deployment", "StatefulSet", "DaemonSet"]);
    let metadata = json!({"name": name, "namespace": "shop"});
    let owner = json!({"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": true});
    let mut objects = Vec::new();
    for _ in 0..one_of(rng, &[1, 1, 1, 2]) {
        let mut spec = json!({"template": pod(rng, &name)});
        if kind != "DaemonSet" {
            spec["replicas"] = json!(rng.u8(1..6));
        }
        objects.push(
            json!({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}),
        );
    }
    if kind != "DaemonSet" && rng.bool() {
        objects.push(json!({
            "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": metadata,
            "spec": {"scaleTargetRef": owner, "minReplicas": rng.u8(1..8), "maxReplicas": 10},
        }));
    }
    let owned = if kind == "Deployment" {
        0
    } else {
        rng.usize(..4)
    };
    for index in 0..=owned {
        let mut pod = pod(rng, &name);
        (pod["apiVersion"], pod["kind"]) = (json!("v1"), json!("Pod"));
        pod["metadata"]["name"] = json!(format!("{name}-{index}"));
        pod["metadata"]["namespace"] = json!("shop");
        if index < owned {
            pod["metadata"]["ownerReferences"] = json!([owner]);
        }
        if rng.u8(..3) == 0 {
            pod["spec"]["nodeName"] = json!("node-50");
        }
        objects.push(pod);
    }
    records.extend(objects.into_iter().map(|object| (Kind::Kubernetes, object)));
}
