//! What a node holds: EKS's own pods, pod slots, addresses, and pods without requests.

use serde_json::{Value, json};

use super::manifests::*;
use crate::support::{codes, pick};

const WITH_EKS: &str = "--include m5.large --eks-daemons";

fn aws_node(variables: &[(&str, &str)]) -> Value {
    let env = variables
        .iter()
        .map(|(name, value)| json!({"name": name, "value": value}));
    let container =
        json!({"env": Value::from_iter(env), "resources": {"requests": {"cpu": "25m"}}});
    let spec = json!({"hostNetwork": true, "containers": [container]});
    as_daemon_set(small("aws-node", 1, spec))
}

fn slots(objects: &[Value], flags: &str) -> u64 {
    let objects = [objects, &[small("web", 1, json!({}))]].concat();
    let plan = plan(&objects, flags);
    plan["nodes"][0]["pod_slots"]["allocatable"]
        .as_u64()
        .unwrap()
}

#[test]
fn eks_own_pods_are_there_by_default_and_listed_apart() {
    let web = small("web", 1, json!({})).to_string();
    let output = crate::support::Sandbox::new().pipe("plan - --include m5.large -o json", web);
    let plan = output.ok().json();
    assert_eq!(nodes(&plan).len(), 1);
    let node = &plan["nodes"][0];
    assert_eq!(pick(&node["pods"], &["name"]), json!([["web"]]));
    let system = json!([["coredns", 2], ["aws-node", 1], ["kube-proxy", 1]]);
    assert_eq!(pick(&node["system_pods"], &["name", "count"]), system);
    let requested = ["millicores", "memory_mib", "pod_slots"].map(|key| &node[key]["requested"]);
    assert_eq!(requested, [10 + 2 * 100 + 50 + 100, 10 + 2 * 70, 5]);
}

#[test]
fn what_the_input_has_of_eks_own_pods_is_not_added_again() {
    let objects = [aws_node(&[]), small("coredns", 1, json!({}))];
    let node = &plan(&objects, WITH_EKS)["nodes"][0];
    assert_eq!(
        pick(&node["system_pods"], &["name"]),
        json!([["kube-proxy"]])
    );
    // As EKS ships it, `aws-node` requests no memory, and none is assumed for it.
    assert_eq!(node["memory_mib"]["requested"], 10);
}

#[test]
fn core_dns_shares_any_node_that_takes_it_and_never_gets_a_plan_of_its_own() {
    let trainer = small("trainer", 1, limited_to("nvidia.com/gpu", "1"));
    let arm = small("arm", 1, selecting("kubernetes.io/arch", "arm64"));
    for pods in [trainer, arm] {
        let plan = plan(
            &[pods],
            "--include g4dn.xlarge,m6g.large,m5.large --eks-daemons",
        );
        assert_eq!(nodes(&plan).len(), 1);
        assert_eq!(plan["nodes"][0]["system_pods"][0]["name"], "coredns");
    }
    let too_large = deployment("big", 1, ["9", "1Gi"], json!({}));
    assert_eq!(plan_exiting(1, &[too_large], WITH_EKS)["nodes"], json!([]));
}

#[test]
fn auto_mode_runs_none_of_eks_own_pods() {
    let class = json!({"nodeClassRef": {"group": "eks.amazonaws.com", "name": "default"}});
    let objects = [pool("auto", "m5.large", class), small("web", 1, json!({}))];
    let plan = plan(&objects, WITH_EKS);
    assert_eq!(plan["nodes"][0]["system_pods"], json!([]));
    assert!(!codes(&plan).contains(&"dns-not-planned"));
}

#[test]
fn two_slots_are_for_pods_on_the_hosts_network_only() {
    // Three interfaces have nine addresses each for pods.
    let node_count = |ordinary, on_host| {
        let agent = small("agent", on_host, json!({"hostNetwork": true}));
        nodes(&plan(&[small("web", ordinary, json!({})), agent], M5_LARGE)).len()
    };
    assert_eq!(
        [node_count(27, 2), node_count(28, 0), node_count(27, 3)],
        [1, 2, 2]
    );
}

#[test]
fn headroom_keeps_pod_slots_free() {
    // Half of 29 slots are 14, of which EKS's own pods take four.
    let node_count = |pods| {
        let flags = format!("{WITH_EKS} --headroom 50");
        nodes(&plan(&[small("web", pods, json!({}))], &flags)).len()
    };
    assert_eq!([10, 11].map(node_count), [1, 2]);
}

#[test]
fn only_a_node_without_a_pool_has_the_cap_of_a_managed_group() {
    for (name, managed, in_pool) in [
        ("m5.4xlarge", 110, 234),
        ("m5.8xlarge", 234, 234),
        ("m5.16xlarge", 250, 737),
    ] {
        assert_eq!(slots(&[], &format!("--include {name}")), managed);
        assert_eq!(slots(&[pool("main", name, json!({}))], ""), in_pool);
    }
}

#[test]
fn the_settings_of_aws_node_decide_the_pod_slots() {
    let custom = ("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "true");
    let prefixes = ("ENABLE_PREFIX_DELEGATION", "true");
    // m5.large has 3 interfaces of 10 addresses, t3.small 3 of 4, and m4.large 2 of 10.
    for (name, variables, expected) in [
        ("m5.large", vec![("ENABLE_PREFIX_DELEGATION", "false")], 29),
        ("m5.large", vec![custom], 2 * 9 + 2),
        ("m5.large", vec![("ENABLE_POD_ENI", "true")], 2 * 9 + 2),
        ("m5.large", vec![("MAX_ENI", "1")], 9 + 2),
        ("m5.large", vec![prefixes], 110),
        ("t3.small", vec![prefixes, custom], 2 * 3 * 16 + 2),
        ("m4.large", vec![prefixes], 2 * 9 + 2),
    ] {
        let found = slots(&[aws_node(&variables)], &format!("--include {name}"));
        assert_eq!(found, expected, "{name} {variables:?}");
    }
}

#[test]
fn a_pools_max_pods_is_bounded_by_addresses_only_where_the_input_shows_the_cni() {
    let crowded = pool("main", "m5.large", json!({"kubelet": {"maxPods": 60}}));
    let web = small("web", 50, json!({}));
    let trusting = plan(&[crowded.clone(), web.clone()], "");
    assert_eq!(nodes(&trusting).len(), 1);
    assert!(codes(&trusting).contains(&"short-of-addresses"));
    let knowing = plan(&[crowded, web, aws_node(&[])], "");
    assert_eq!(nodes(&knowing).len(), 2);
    assert_eq!(subjects(&knowing, "set-max-pods"), ["main"]);
}

#[test]
fn a_pod_without_requests_counts_as_it_does_in_the_schedulers_scores() {
    let asking = |requests: Value| json!({"resources": {"requests": requests}});
    for (containers, expected, assumed) in [
        (json!([{}, {}]), [200, 400], [true, true]),
        (
            json!([asking(json!({"memory": "1Gi"}))]),
            [100, 1024],
            [true, false],
        ),
        (
            json!([asking(json!({"cpu": 0, "memory": 0}))]),
            [0, 0],
            [false, false],
        ),
        (
            json!([asking(json!({"cpu": 1})), {}]),
            [1000, 400],
            [false, true],
        ),
    ] {
        let plan = plan(
            &[small("web", 1, json!({"containers": containers}))],
            M5_LARGE,
        );
        let requested = ["millicores", "memory_mib"].map(|key| &plan["nodes"][0][key]["requested"]);
        assert_eq!(requested, expected, "{containers}");
        let noted = ["no-cpu-request", "no-memory-request"].map(|it| codes(&plan).contains(&it));
        assert_eq!(noted, assumed, "{containers}");
    }
}

#[test]
fn a_daemon_set_may_select_a_label_that_every_managed_node_gains() {
    let exists = json!({"key": "eks.amazonaws.com/nodegroup", "operator": "Exists"});
    let agent = as_daemon_set(small("agent", 1, any_of(&[json!([exists])])));
    let mut objects = vec![agent, small("web", 1, json!({}))];
    assert_eq!(pods_on(&plan(&objects, M5_LARGE)["nodes"][0], "agent"), 1);
    objects.push(pool("main", "m5.large", json!({})));
    assert_eq!(pods_on(&plan(&objects, M5_LARGE)["nodes"][0], "agent"), 0);
}
