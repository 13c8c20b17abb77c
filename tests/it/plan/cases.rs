//! Whole inputs in `tests/fixtures/cases`, planned with the defaults.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::manifests::*;
use crate::support::{Output, Sandbox, codes, project};

fn run_case(name: &str, flags: &str) -> Output {
    let path = project("tests/fixtures/cases").join(name);
    Sandbox::new().run(&format!("plan '{}' --compute-only {flags}", path.display()))
}

fn plan_case(name: &str, flags: &str) -> Value {
    run_case(name, &format!("-o json {flags}")).ok().json()
}

fn figure(node: &Value, key: &str, part: &str) -> u64 {
    node[key][part].as_u64().unwrap()
}

#[test]
fn small_pods_keep_to_a_managed_groups_cap_beside_eks_own() {
    let plan = plan_case("many-small-pods.yaml", "");
    for node in nodes(&plan) {
        let is_large = figure(node, "millicores", "allocatable") > 30_000;
        let cap = if is_large { 250 } else { 110 };
        assert!(pods_on(node, "tiny") + 2 <= cap, "{node}");
        assert!(pods_on(node, "tiny") * 70 + 150 <= figure(node, "millicores", "allocatable"));
    }
    let sandbox = Sandbox::new();
    let config = &documents(run_case("many-small-pods.yaml", "-o eksctl"))[0];
    for group in config["managedNodeGroups"].as_array().unwrap() {
        let offering = sandbox.sql(&format!(
            "SELECT zone_name FROM offerings NATURAL JOIN zones WHERE instance_type = '{}'",
            group["instanceType"].as_str().unwrap()
        ));
        let zones = texts(&group["availabilityZones"]);
        assert!(!zones.is_empty());
        for zone in zones {
            assert!(offering.as_array().unwrap().contains(&json!([zone])));
            assert!(texts(&config["availabilityZones"]).contains(zone));
        }
    }
}

/// `conformance::scheduler` shows that a real scheduler fills these nodes.
#[test]
fn replicas_do_not_stand_in_one_zone() {
    let plan = plan_case("web-and-kafka.yaml", "");
    for (name, replicas) in [("web", 60), ("kafka", 3)] {
        let zones = where_is(&plan, name, "zone");
        assert_eq!(zones.len(), replicas);
        assert!(BTreeSet::from_iter(zones).len() >= 2, "{name}: {plan}");
    }
}

#[test]
fn no_node_attaches_more_volumes_than_ec2_allows() {
    let plan = plan_case("pods-with-volumes.yaml", "--without burstable");
    assert_eq!(where_is(&plan, "shard", "zone").len(), 50);
    for node in nodes(&plan) {
        let limit = Sandbox::new().sql(&format!(
            "SELECT ebs_attachments FROM instance_types WHERE instance_type = '{}'",
            node["instance_type"].as_str().unwrap()
        ));
        // The root volume takes one.
        assert!(pods_on(node, "shard") < limit[0][0].as_u64().unwrap());
    }
}

#[test]
fn volumes_in_three_zones_get_a_node_in_each() {
    let plan = plan_case("volume-zones.yaml", "");
    let ids = Sandbox::new().sql(
        "SELECT zone_id FROM zones \
         WHERE zone_name IN ('us-east-1a', 'us-east-1b', 'us-east-1c') ORDER BY 1",
    );
    let zones = where_is(&plan, "store", "zone");
    assert_eq!(Value::from_iter(zones.iter().map(|it| json!([it]))), ids);
    assert!(!codes(&plan).contains(&"ignored-objects"));
}

#[test]
fn a_pod_that_requests_a_gpu_tolerates_its_taint() {
    let plan = plan_case("gpu-pool-taint.yaml", "--strict");
    assert_eq!(nodes(&plan).len(), 1);
    let node = &plan["nodes"][0];
    assert_eq!(node["instance_type"], "g4dn.xlarge");
    assert_eq!(node["resources"], json!({"nvidia.com/gpu": 1}));
    let taint = json!({"key": "nvidia.com/gpu", "value": "", "effect": "NoSchedule"});
    assert_eq!(node["taints"], json!([taint]));
    assert!(codes(&plan).contains(&"dns-not-planned"));
}

#[test]
fn a_class_with_only_an_amd64_image_gets_no_arm_node() {
    let plan = plan_case("node-class-image.yaml", "");
    let architectures = BTreeSet::from_iter(nodes(&plan).iter().map(|it| it["arch"].as_str()));
    assert_eq!(architectures, [Some("x86_64")].into());
}

#[test]
fn a_linux_pod_has_no_node_in_a_windows_class() {
    let plan = run_case("windows-node-class.yaml", "-o json")
        .exits(1)
        .json();
    assert_has(unplaced(&plan, "linux-only").1, "kubernetes.io/os = linux");
    assert_eq!(plan["nodes"], json!([]));
}

#[test]
fn a_daemon_set_finds_the_label_that_karpenter_adds_after_launch() {
    let plan = plan_case("daemonset-registered.yaml", "");
    assert_eq!(where_is(&plan, "api", "node_pool"), ["main"]);
    assert!(nodes(&plan).iter().all(|node| pods_on(node, "agent") == 1));
}

#[test]
fn custom_networking_takes_an_interface_from_the_pods() {
    let plan = plan_case("custom-networking.yaml", "");
    assert_eq!(where_is(&plan, "tiny", "instance_type"), ["m5.large"; 27]);
    for node in nodes(&plan)
        .into_iter()
        .filter(|it| pods_on(it, "tiny") > 0)
    {
        assert!(pods_on(node, "tiny") <= 18);
        assert_eq!(figure(node, "pod_slots", "allocatable"), 20);
    }
}

#[test]
fn a_printed_pool_keeps_its_capacity_types_and_gets_max_pods() {
    let printed = documents(run_case(
        "pool-reserved.yaml",
        "--prefix-delegation -o karpenter",
    ));
    let [class, pool] = &printed[..] else {
        panic!("{printed:?}")
    };
    let capacity_types = required(pool, "karpenter.sh/capacity-type");
    assert_eq!(capacity_types, ["on-demand", "reserved", "spot"].into());
    let types = required(pool, "node.kubernetes.io/instance-type");
    assert!(types.len() >= 15, "{types:?}");

    assert_eq!(
        [&class["kind"], &class["metadata"]["name"]],
        ["EC2NodeClass", "default"]
    );
    let max_pods = class["spec"]["kubelet"]["maxPods"].as_u64().unwrap();
    for node in nodes(&plan_case("pool-reserved.yaml", "--prefix-delegation")) {
        assert!(figure(node, "pod_slots", "requested") <= max_pods);
    }
    // Each listed type has addresses for so many.
    let fewest = Sandbox::new().sql(&format!(
        "SELECT min(max_pods_with_prefixes) FROM instance_types WHERE instance_type IN ('{}')",
        Vec::from_iter(types).join("', '")
    ));
    assert!(fewest[0][0].as_u64().unwrap() >= max_pods);
}

#[test]
fn a_printed_pool_has_the_restricted_label_that_a_pod_selects() {
    let pools = documents(run_case("pod-restricted-label.yaml", "-o karpenter"));
    let labels = json!({"node-restriction.kubernetes.io/team": "payments"});
    let has_them = |pool: &Value| pool["spec"]["template"]["metadata"]["labels"] == labels;
    assert!(pools.iter().any(has_them), "{pools:?}");
}
