//! NodePools and their node classes.

use serde_json::{Value, json};

use super::manifests::*;
use crate::support::{Sandbox, codes};

fn taint(effect: &str) -> Value {
    json!([{"key": "team", "value": "a", "effect": effect}])
}

fn pool_of_class() -> Value {
    pool(
        "main",
        "m5.large",
        json!({"nodeClassRef": {"name": "tuned"}}),
    )
}

#[test]
fn a_taint_keeps_off_the_pods_that_do_not_tolerate_it() {
    let hard = json!({"taints": taint("NoSchedule")});
    for (node_spec, toleration, expected) in [
        (&hard, json!({"key": "team", "value": "a"}), "cheap"),
        (&hard, json!({"operator": "Exists"}), "cheap"),
        (&hard, json!({"key": "team", "value": "b"}), "dear"),
        (
            &hard,
            json!({"operator": "Exists", "effect": "NoExecute"}),
            "dear",
        ),
        (
            &json!({"taints": taint("PreferNoSchedule")}),
            json!({"key": "x"}),
            "cheap",
        ),
        (
            &json!({"startupTaints": taint("NoSchedule")}),
            json!({"key": "x"}),
            "cheap",
        ),
    ] {
        let objects = [
            pool("cheap", "c5.large", node_spec.clone()),
            pool("dear", "r5.large", json!({})),
            small("web", 1, json!({"tolerations": [toleration]})),
            as_daemon_set(small("agent", 1, json!({}))),
        ];
        let plan = plan(&objects, "--strict");
        assert_eq!(
            where_is(&plan, "web", "node_pool"),
            [expected],
            "{toleration}"
        );
        let is_tainted = *node_spec == hard && expected == "cheap";
        assert_eq!(pods_on(&plan["nodes"][0], "agent"), u64::from(!is_tainted));
    }
    let plan = plan_exiting(
        1,
        &[pool("a", "c5.large", hard), small("web", 1, json!({}))],
        "",
    );
    assert_has(unplaced(&plan, "web").1, "team=a:NoSchedule");
}

#[test]
fn pods_select_the_labels_that_pools_give() {
    let mut labelled = pool("labelled", "r5.large", json!({}));
    labelled["spec"]["template"]["metadata"] = json!({"labels": {"disk": "fast"}});
    let mut choosing = pool("choosing", "c5.large", json!({}));
    let requirements = &mut choosing["spec"]["template"]["spec"]["requirements"];
    requirements
        .as_array_mut()
        .unwrap()
        .push(one_of("team", &["a", "b"]));
    let objects = [
        labelled,
        choosing,
        small("db", 1, selecting("disk", "fast")),
        small("named", 1, selecting("karpenter.sh/nodepool", "labelled")),
        small("a", 1, selecting("team", "a")),
        small("b", 1, selecting("team", "b")),
        small("c", 1, selecting("team", "c")),
    ];
    let plan = plan_exiting(1, &objects, "");
    let pools = ["db", "named", "a", "b"].map(|name| where_is(&plan, name, "node_pool")[0]);
    assert_eq!(pools, ["labelled", "labelled", "choosing", "choosing"]);
    assert_eq!(nodes(&plan).len(), 3);
    assert_has(unplaced(&plan, "c").1, "team = c");
}

#[test]
fn the_heaviest_pool_that_holds_a_pod_gets_it() {
    let mut heavy = pool("heavy", "r5.large", json!({}));
    heavy["spec"]["weight"] = json!(10);
    let objects = [
        pool("light", "c5.xlarge", json!({})),
        heavy,
        small("web", 1, json!({})),
        deployment("db", 1, ["3", "1Gi"], json!({})),
    ];
    let plan = plan(&objects, "");
    assert_eq!(where_is(&plan, "web", "node_pool"), ["heavy"]);
    assert_eq!(where_is(&plan, "db", "node_pool"), ["light"]);
}

#[test]
fn pods_beyond_the_limits_of_their_only_pool_are_unplaced() {
    let objects = |cpu: u32| {
        let mut pool = pool("main", "m5.large", json!({}));
        pool["spec"]["limits"] = json!({"cpu": cpu});
        [pool, deployment("web", 3, ["1", "1Gi"], json!({}))]
    };
    plan(&objects(6), "--strict");
    let above = plan_exiting(1, &objects(4), "--strict");
    assert_eq!(subjects(&above, "above-pool-limits"), ["NodePool main"]);
    assert_notes(&above, "above-pool-limits", "6 of cpu");
    assert_eq!((nodes(&above).len(), unplaced(&above, "web").0), (2, 1));
    assert_has(
        unplaced(&plan_exiting(1, &objects(0), ""), "web").1,
        "limits",
    );
}

#[test]
fn kubelet_settings_count_in_a_pool_and_in_its_class() {
    let kubelet = json!({"kubelet": {
        "maxPods": 20,
        "podsPerCore": 6,
        "kubeReserved": {"cpu": "200m", "memory": "1Gi"},
        "systemReserved": {"cpu": "100m", "memory": "100Mi"},
        "evictionHard": {"memory.available": "500Mi"},
        "evictionSoft": {"memory.available": "2Gi"},
    }});
    let web = small("web", 1, json!({}));
    let in_pool = vec![pool("main", "m5.large", kubelet.clone()), web.clone()];
    for objects in [in_pool, vec![pool_of_class(), node_class(kubelet), web]] {
        let plan = plan(&objects, "--strict");
        let keys = ["millicores", "memory_mib", "pod_slots"];
        // The kernel sees 8192 - 615 MiB.
        let expected = [2000 - 300, 7577 - 1024 - 100 - 500, 2 * 6];
        assert_eq!(
            keys.map(|key| plan["nodes"][0][key]["allocatable"].clone()),
            expected
        );
    }
}

#[test]
fn a_type_with_less_than_the_kubelet_reserves_is_no_node() {
    let reserved = json!({"kubelet": {"kubeReserved": {"memory": "1Gi"}}});
    let asks_nothing = deployment("web", 1, ["0", "0"], json!({}));
    let plan = plan_exiting(
        1,
        &[pool("main", "t3a.nano", reserved), asks_nothing],
        "--min-nodes 1",
    );
    assert_has(unplaced(&plan, "web").1, "reserves");
    assert_eq!(plan["nodes"], json!([]));
}

#[test]
fn ephemeral_storage_is_bounded_by_a_class_and_else_sizes_the_volume() {
    // 40Gi less a tenth and 1Gi leaves 35Gi.
    let web = small("web", 2, limited_to("ephemeral-storage", "18Gi"));
    let volume = json!({"deviceName": "/dev/xvda", "ebs": {"volumeSize": "40Gi"}});
    let class = node_class(json!({"blockDeviceMappings": [volume]}));
    assert_eq!(
        nodes(&plan(&[pool_of_class(), class, web.clone()], "")).len(),
        2
    );
    let open = plan(&[web], M5_LARGE);
    assert_eq!(nodes(&open).len(), 1);
    assert_notes(&open, "larger-volume", "42 GiB");
}

/// A pool of `m5.large` with these limits, and a lighter one without.
fn limited_and_spare(limits: Value) -> Vec<Value> {
    let mut limited = pool("limited", "m5.large", json!({}));
    limited["spec"]["limits"] = limits;
    limited["spec"]["weight"] = json!(10);
    vec![limited, pool("spare", "r5.large", json!({}))]
}

#[test]
fn what_a_pools_limits_leave_over_goes_to_the_next_pool() {
    let on_each = |limits, pods: Value| {
        let plan = plan(
            &[limited_and_spare(limits), vec![pods]].concat(),
            "--strict",
        );
        assert_eq!(subjects(&plan, "pool-overflows"), ["NodePool limited"]);
        let is_limited = |node: &&Value| node["node_pool"] == "limited";
        let (limited, spare): (Vec<_>, Vec<_>) = nodes(&plan).into_iter().partition(is_limited);
        (limited.len(), spare.len())
    };
    let large = deployment("web", 5, ["1", "1Gi"], json!({}));
    assert_eq!(on_each(json!({"cpu": 4}), large.clone()), (2, 3));
    assert_eq!(on_each(json!({"memory": "24Gi"}), large), (3, 2));
    // 27 pods fill a node, so many have to move before one node is free.
    assert_eq!(
        on_each(json!({"cpu": "5900m"}), small("web", 81, json!({}))),
        (2, 1)
    );
}

#[test]
fn pods_that_leave_a_pool_in_several_rounds_are_listed_once() {
    let limited = limited_and_spare(json!({"cpu": "5900m"})).remove(0);
    let plan = plan_exiting(1, &[limited, small("web", 81, json!({}))], "");
    assert_eq!(unplaced(&plan, "web").0, 27);
}

#[test]
fn pods_that_have_no_other_pool_stay_in_a_full_one() {
    let pinned = selecting("karpenter.sh/nodepool", "limited");
    let mut objects = limited_and_spare(json!({"cpu": 4}));
    objects.push(deployment("pinned", 2, ["1", "1Gi"], pinned));
    objects.push(deployment("web", 2, ["1", "1Gi"], json!({})));
    let plan = plan(&objects, "--strict");
    assert_eq!(where_is(&plan, "pinned", "node_pool"), ["limited"; 2]);
    assert_eq!(where_is(&plan, "web", "node_pool"), ["spare"; 2]);
}

#[test]
fn a_classs_subnets_give_the_zones_and_their_names_in_its_account() {
    // The catalog's names are another account's, in which us-east-1a is not use1-az5.
    let subnets = json!([{"zone": "us-east-1a", "zoneID": "use1-az5"}]);
    let class = with(
        node_class(json!({})),
        json!({"status": {"subnets": subnets}}),
    );
    for spec in [json!({}), selecting(ZONE, "us-east-1a")] {
        let plan = plan(&[pool_of_class(), class.clone(), small("web", 1, spec)], "");
        assert_eq!(where_is(&plan, "web", "zone"), ["use1-az5"]);
    }
    let elsewhere = small("web", 1, selecting("topology.k8s.aws/zone-id", "use1-az1"));
    plan_exiting(1, &[pool_of_class(), class, elsewhere], "");
}

#[test]
fn a_type_needs_an_image_of_its_class() {
    let without_gpu =
        json!({"key": "karpenter.k8s.aws/instance-gpu-count", "operator": "DoesNotExist"});
    let status = json!({"amis": [{"requirements": [without_gpu]}]});
    let pool = pool(
        "main",
        "g4dn.xlarge",
        json!({"nodeClassRef": {"name": "tuned"}}),
    );
    let trainer = small("trainer", 1, limited_to("nvidia.com/gpu", "1"));
    let mut objects = [pool, trainer, node_class(json!({}))];
    objects[2]["spec"]["amiSelectorTerms"] = json!([{"id": "ami-1"}]);
    assert_eq!(subjects(&plan(&objects, ""), "unknown-images"), ["tuned"]);
    objects[2]["status"] = status;
    plan_exiting(1, &objects, "");
}

#[test]
fn a_windows_class_makes_windows_nodes_with_their_own_reserves_and_disk() {
    let sandbox = Sandbox::new();
    let prices = "region,os,instance_type,price\nus-east-1,windows,m5.large,0.188\n";
    sandbox.pipe("import -", prices).ok();
    // 50Gi less a tenth and 1Gi leaves 44Gi.
    let build = selecting("node.kubernetes.io/windows-build", "10.0.20348");
    let objects = [
        pool_of_class(),
        node_class(json!({"amiFamily": "Windows2022"})),
        small(
            "iis",
            1,
            with(limited_to("ephemeral-storage", "44Gi"), build),
        ),
        small("nginx", 1, selecting("kubernetes.io/os", "linux")),
    ];
    let plan = run_in(&sandbox, &objects, "-o json").exits(1).json();
    assert_eq!(where_is(&plan, "iis", "os"), ["windows"]);
    assert_eq!(unplaced(&plan, "nginx").0, 1);
    assert!(!codes(&plan).contains(&"larger-volume"));
    let allocatable = ["memory_mib", "pod_slots"].map(|key| &plan["nodes"][0][key]["allocatable"]);
    assert_eq!(allocatable, [7577 - (11 * 110 + 255) - 100, 9]);
}
