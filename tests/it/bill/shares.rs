//! Who spends it. An m5.large has 2 vCPUs and 8 GiB, which weigh 2 × 9 + 8 = 26.

use serde_json::json;

use super::*;
use crate::support::{codes, list, pick};

fn groups(bill: &Value) -> Vec<String> {
    let all = bill["groups"].as_array().unwrap();
    let sum: f64 = all.iter().map(|it| it["monthly"].as_f64().unwrap()).sum();
    assert!((sum - bill["total"]["monthly"].as_f64().unwrap()).abs() < 1e-7);
    let words = |it: &Value| format!("{} {}", it["group"].as_str().unwrap_or("-"), monthly(it));
    all.iter().map(words).collect()
}

fn cluster() -> Value {
    let mut web = pod("shop", "web", "a", json!({"cpu": 1, "memory": "4Gi"}));
    web["metadata"]["labels"] = json!({"team": "front"});
    list([
        node("a", "m5.large", json!({"pool": "one"})),
        node("b", "m5.large", json!({"pool": "two"})),
        web,
        pod("data", "job", "a", json!({"cpu": "500m", "memory": "2Gi"})),
    ])
}

#[test]
fn a_node_is_split_among_its_pods_by_their_requests() {
    // 13 and 6.5 of 26, and the second node holds nothing.
    let by_namespace = bill("--group-by namespace", &[&cluster()]);
    assert_eq!(
        groups(&by_namespace),
        ["(idle) 87.60", "shop 35.04", "data 17.52"]
    );
    let by_label = bill("--group-by label:team", &[&cluster()]);
    assert_eq!(
        groups(&by_label),
        ["(idle) 87.60", "front 35.04", "- 17.52"]
    );
}

#[test]
fn a_label_of_the_nodes_splits_nothing() {
    assert_eq!(
        groups(&bill("--group-by pool", &[&cluster()])),
        ["one 70.08", "two 70.08"]
    );
}

#[test]
fn several_keys_give_a_group_for_each_combination() {
    let bill = bill("--group-by pool --group-by namespace", &[&cluster()]);
    let expected = [
        "two / (idle) 70.08",
        "one / shop 35.04",
        "one / (idle) 17.52",
        "one / data 17.52",
    ];
    assert_eq!(groups(&bill), expected);
    assert_eq!(bill["groups"][1]["keys"], json!(["one", "shop"]));
}

#[test]
fn a_nodes_disk_is_split_with_it_and_a_claim_is_its_namespaces() {
    let listed = json!({"Volumes": [volume("vol-1", "gp3", 100, Some("i-a"))]});
    let claim = json!({"kind": "PersistentVolumeClaim", "metadata": {"name": "x", "namespace": "data"},
                       "spec": {"storageClassName": "gp3", "resources": {"requests": {"storage": "10Gi"}}}});
    // The key keeps the two nodes apart, so that the disk is the first one's.
    let bill = bill(
        "--group-by namespace --group-by pool",
        &[&cluster(), &listed, &claim],
    );
    let expected = [
        "(idle) / two 70.08",
        "shop / one 39.04",
        "(idle) / one 19.52",
        "data / one 19.52",
        "data / (none) 0.80",
    ];
    assert_eq!(groups(&bill), expected);
}

#[test]
fn a_gpu_weighs_as_much_as_ten_vcpus() {
    // A g4dn.xlarge weighs 4 × 9 + 16 + 90 = 142, and costs 383.98.
    let trainer = |name| {
        pod(
            "ml",
            name,
            "a",
            json!({"cpu": 1, "memory": "1Gi", "nvidia.com/gpu": 1}),
        )
    };
    let node = node("a", "g4dn.xlarge", json!({}));
    let one = bill("--group-by namespace", &[&node, &trainer("x")]);
    assert_eq!(groups(&one), ["ml 270.41", "(idle) 113.57"]);
    // Two pods that take turns on it weigh 20, and 90 between them.
    let two = bill(
        "--group-by namespace",
        &[&node, &trainer("x"), &trainer("y")],
    );
    assert_eq!(groups(&two), ["ml 297.45", "(idle) 86.53"]);
    // One of four time slices weighs 22.5.
    let sliced = with(
        node,
        json!({"status": {"allocatable": {"nvidia.com/gpu": "4"}}}),
    );
    let one = bill("--group-by namespace", &[&sliced, &trainer("x")]);
    assert_eq!(groups(&one), ["(idle) 296.10", "ml 87.88"]);
}

#[test]
fn a_planned_cluster_is_split_alike() {
    let web = deployment("shop", "web", 2, json!({"cpu": 1, "memory": "4Gi"}));
    let bill = bill("--group-by namespace --include m5.large", &[&web]);
    // Half of each of two nodes, with its disk: 70.08 + 1.60.
    assert_eq!(groups(&bill)[0], "shop 71.68");
    assert!(groups(&bill)[1].starts_with("(idle)") && groups(&bill)[2].starts_with("kube-system"));
}

#[test]
fn nodes_without_their_pods_say_what_to_add() {
    let bill = bill("--group-by namespace", &[&node("a", "m5.large", json!({}))]);
    assert_eq!(groups(&bill), ["- 70.08"]);
    assert!(codes(&bill).contains(&"nodes-not-split"));
}

#[test]
fn a_neuron_chip_weighs_as_a_gpu_does() {
    // An inf2.xlarge weighs 142 too, costs 553.486, and has one chip of two cores.
    let model = pod("ml", "x", "a", json!({"aws.amazon.com/neuroncore": 1}));
    let bill = bill(
        "--group-by namespace",
        &[&node("a", "inf2.xlarge", json!({})), &model],
    );
    assert_eq!(groups(&bill), ["(idle) 378.09", "ml 175.40"]);
}

#[test]
fn a_group_with_pods_on_a_node_without_a_price_is_not_complete() {
    let requests = json!({"cpu": 1, "memory": "4Gi"});
    let cluster = list([
        node("a", "m5.large", json!({})),
        node("b", "m99.large", json!({})),
        pod("shop", "web", "a", requests.clone()),
        pod("data", "db", "a", requests.clone()),
        pod("shop", "cart", "b", requests.clone()),
        pod("jobs", "job", "b", requests),
    ]);
    let bill = run("cost -o json --group-by namespace", &[&cluster]).json();
    let keys = ["group", "pods", "monthly", "complete"];
    let found = pick(&bill["groups"], &keys);
    for expected in [
        json!(["data", 1, 35.04, true]),
        json!(["shop", 2, 35.04, false]),
        json!(["jobs", 1, null, false]),
    ] {
        assert!(found.as_array().unwrap().contains(&expected), "{found}");
    }
}
