//! `-o karpenter` and `-o eksctl`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::manifests::*;
use crate::support::Sandbox;

const TYPE: &str = "node.kubernetes.io/instance-type";
const CAPACITY: &str = "karpenter.sh/capacity-type";

fn web() -> Value {
    deployment("web", 1, ["1500m", "5Gi"], json!({}))
}

fn printed(objects: &[Value], flags: &str) -> Vec<Value> {
    documents(run(objects, flags))
}

fn pool_requiring(requirements: Value) -> Value {
    let class = json!({"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "tuned"});
    pool(
        "main",
        "",
        json!({"requirements": requirements, "nodeClassRef": class}),
    )
}

fn family(names: &[&str]) -> Value {
    one_of("karpenter.k8s.aws/instance-family", names)
}

#[test]
fn a_pool_keeps_every_field_and_requirement_but_not_its_status() {
    let mut given = pool_requiring(json!([family(&["m5", "m6i"])]));
    given["metadata"]["labels"] = json!({"team": "shop"});
    given["spec"]["limits"] = json!({"cpu": "100"});
    given["spec"]["weight"] = json!(5);
    given["spec"]["disruption"] = json!({"budgets": [{"nodes": "10%"}]});
    given["spec"]["template"]["spec"]["expireAfter"] = json!("720h");
    let mut live = with(given.clone(), json!({"status": {"resources": {}}}));
    live["metadata"]["resourceVersion"] = json!("7");
    live["metadata"]["annotations"] = json!({"karpenter.sh/nodepool-hash": "1"});

    let mut pool = printed(&[live, web()], "-o karpenter").remove(0);
    // A pool that names no capacity type allows spot, and so gets a wide choice.
    assert_eq!(required(&pool, TYPE).len(), 15);
    let requirements = &mut pool["spec"]["template"]["spec"]["requirements"];
    let added = requirements.as_array_mut().unwrap().split_off(1);
    let keys = Vec::from_iter(added.iter().map(|requirement| &requirement["key"]));
    assert_eq!(keys, ["topology.kubernetes.io/region", TYPE]);
    assert_eq!(pool, with(given, json!({"apiVersion": "karpenter.sh/v1"})));
}

#[test]
fn pools_fall_short_of_spare_room_and_groups_do_not() {
    for setting in ["--survive node", "--headroom 10", "--min-nodes 2"] {
        let flags = format!("--packing scheduler --include m5.large --strict {setting}");
        let name = setting.split(' ').next().unwrap();
        run(&[web()], &format!("{flags} -o karpenter"))
            .exits(1)
            .says(name);
        run(&[web()], &format!("{flags} -o eksctl")).ok();
    }
    run(&[web()], "--include m5.large --strict -o karpenter").ok();
}

#[test]
fn an_on_demand_pool_lists_a_few_types_that_are_as_large() {
    let pools = printed(
        &[web()],
        "--include 'm5.*,m5a.*,c5.large,t3.xlarge' -o karpenter",
    );
    let like = ["m5.large", "m5.xlarge", "m5a.large", "m5a.xlarge"];
    assert_eq!(required(&pools[0], TYPE), like.into());
}

#[test]
fn a_pool_with_min_values_or_reservations_is_not_narrowed() {
    let families = with(family(&["m5", "c5", "r5"]), json!({"minValues": 3}));
    let pool = &printed(&[pool_requiring(json!([families])), web()], "-o karpenter")[0];
    assert_eq!(
        pool["spec"]["template"]["spec"]["requirements"][0],
        families
    );
    assert_eq!(required(pool, TYPE), BTreeSet::new());

    let reserving = node_class(json!({"capacityReservationSelectorTerms": [{"id": "cr-1"}]}));
    let objects = [pool_requiring(json!([])), reserving, web()];
    assert_eq!(
        required(&printed(&objects, "-o karpenter")[0], TYPE),
        BTreeSet::new()
    );
}

#[test]
fn max_pods_goes_into_the_whole_class_or_an_old_pool_and_only_where_it_is_needed() {
    let mut pool = pool_requiring(json!([one_of(TYPE, &["m5.large"])]));
    let mut spec = json!({"role": "nodes", "kubelet": {"cpuCFSQuota": false}});
    let objects = [pool.clone(), node_class(spec.clone()), web()];
    assert_eq!(printed(&objects, "-o karpenter").len(), 1);
    spec["kubelet"]["maxPods"] = json!(110);
    assert_eq!(
        printed(&objects, "--prefix-delegation -o karpenter")[0]["spec"],
        spec
    );
    let computing = node_class(json!({"kubelet": {"maxPods": "min(110, vcpus * 8)"}}));
    let objects = [pool.clone(), computing, web()];
    assert_eq!(
        printed(&objects, "--prefix-delegation -o karpenter").len(),
        1
    );

    pool["apiVersion"] = json!("karpenter.sh/v1beta1");
    let old = printed(&[pool, web()], "--max-pods 20 -o karpenter");
    assert_eq!(old.len(), 1);
    assert_eq!(old[0]["spec"]["template"]["spec"]["kubelet"]["maxPods"], 20);
}

#[test]
fn pools_that_need_different_max_pods_get_a_class_each() {
    // With prefixes, 110 pods fit an m5.4xlarge, and a t3.micro has addresses for 32 beside EKS's two.
    let pool_of = |name: &str, instance_type| {
        let mut pool = pool_requiring(json!([one_of(TYPE, &[instance_type])]));
        pool["metadata"]["name"] = json!(name);
        pool
    };
    let on = |name, replicas| {
        let selector = selecting("karpenter.sh/nodepool", name);
        deployment(name, replicas, ["10m", "1Mi"], selector)
    };
    let mut objects = vec![
        pool_of("big", "m5.4xlarge"),
        pool_of("small", "t3.micro"),
        on("big", 100),
        on("small", 1),
    ];
    let flags = "--prefix-delegation --strict -o karpenter";
    run(&objects, flags).exits(1).says("maxPods 34");

    objects.push(node_class(
        json!({"role": "nodes", "amiSelectorTerms": [{"alias": "al2023@latest"}]}),
    ));
    let documents = printed(&objects, flags);
    let summary = documents.iter().map(|it| {
        let class = &it["spec"]["template"]["spec"]["nodeClassRef"]["name"];
        json!([
            it["metadata"]["name"],
            it["spec"]["kubelet"]["maxPods"],
            class
        ])
    });
    let expected = json!([
        ["tuned-big", 110, null],
        ["tuned-small", 34, null],
        ["big", null, "tuned-big"],
        ["small", null, "tuned-small"],
    ]);
    assert_eq!(Value::from_iter(summary), expected);
}

#[test]
fn a_disk_holds_all_that_the_scheduler_may_put_on_its_node() {
    let mut build = deployment("build", 2, ["100m", "100Mi"], json!({}));
    let container = &mut build["spec"]["template"]["spec"]["containers"][0];
    container["resources"]["requests"]["ephemeral-storage"] = json!("30Gi");
    let build = [build];
    // The kubelet keeps a tenth and 1 GiB: 35 GiB leave room for one pod, and 68 for both.
    for (more, gib) in [("", 35), ("--survive node", 68)] {
        let flags = format!("--packing scheduler --include m5.large {more}");
        let config = printed(&build, &format!("{flags} -o eksctl")).remove(0);
        let groups = config["managedNodeGroups"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(groups.iter().map(|it| &it["volumeSize"])),
            [gib, gib]
        );
    }
    run(&build, "--strict -o karpenter")
        .exits(1)
        .says("blockDeviceMappings");
}

#[test]
fn a_windows_group_gets_the_disk_that_its_image_needs() {
    let sandbox = Sandbox::new();
    let prices = "region,os,instance_type,price\nus-east-1,windows,m5.large,0.188\n";
    sandbox.pipe("import -", prices).ok();
    let iis = small("iis", 1, selecting("kubernetes.io/os", "windows"));
    let config = &documents(run_in(&sandbox, &[iis], "-o eksctl"))[0];
    assert_eq!(config["managedNodeGroups"][0]["volumeSize"], 50);
}

#[test]
fn new_pools_fall_short_where_pods_tell_them_from_managed_groups() {
    let requiring = |operator| {
        let requirement = json!({"key": "karpenter.sh/nodepool", "operator": operator});
        small("agent", 1, any_of(&[json!([requirement])]))
    };
    for agent in [
        requiring("DoesNotExist"),
        as_daemon_set(requiring("Exists")),
    ] {
        let output = run(&[agent, web()], "--strict -o karpenter").exits(1);
        output.says("add a NodePool");
    }
}

#[test]
fn new_pools_carry_what_their_pods_select() {
    let pool_for = |key, value| {
        let pods = small("web", 1, selecting(key, value));
        printed(&[pods], "--include m5.large -o karpenter").remove(0)
    };
    for (key, value) in [
        ("eks.amazonaws.com/nodegroup", "apps"),
        ("eks.amazonaws.com/capacityType", "ON_DEMAND"),
        ("node-role.kubernetes.io/worker", "true"),
    ] {
        let pool = pool_for(key, value);
        assert_eq!(
            pool["spec"]["template"]["metadata"]["labels"],
            json!({key: value})
        );
    }
    assert_eq!(
        pool_for("karpenter.sh/nodepool", "apps")["metadata"]["name"],
        "apps"
    );
    let class_of = |pool: Value| pool["spec"]["template"]["spec"]["nodeClassRef"].clone();
    assert_eq!(
        class_of(pool_for("karpenter.k8s.aws/ec2nodeclass", "own"))["name"],
        "own"
    );
    assert_eq!(
        class_of(pool_for("eks.amazonaws.com/compute-type", "auto"))["kind"],
        "NodeClass"
    );
}

#[test]
fn a_new_pool_that_pods_select_by_name_offers_each_value_of_their_labels() {
    let team = |name| {
        let selector = json!({"karpenter.sh/nodepool": "apps", "team": name});
        small(name, 1, json!({"nodeSelector": selector}))
    };
    let pools = printed(&[team("a"), team("b")], "-o karpenter");
    assert_eq!(pools.len(), 1);
    assert_eq!(required(&pools[0], "team"), ["a", "b"].into());
}

#[test]
fn a_pod_that_names_no_architecture_is_drawn_to_the_amd64_pool() {
    let arm = small("arm", 1, selecting("kubernetes.io/arch", "arm64"));
    let pools = printed(&[web(), arm], "--include m5.large,m6g.large -o karpenter");
    let weight = |arch| {
        let pool = pools
            .iter()
            .find(|it| required(it, "kubernetes.io/arch") == [arch].into());
        pool.unwrap()["spec"]["weight"].as_u64()
    };
    assert!(weight("amd64") > weight("arm64"));
}

#[test]
fn only_the_zones_that_were_given_narrow_a_pool() {
    let spread = [small("web", 3, spreading(term("web", ZONE), json!({})))];
    let key = "topology.k8s.aws/zone-id";
    assert_eq!(
        required(&printed(&spread, "-o karpenter")[0], key),
        BTreeSet::new()
    );
    let given = printed(&spread, "-z use1-az1,use1-az2 -o karpenter");
    assert_eq!(required(&given[0], key), ["use1-az1", "use1-az2"].into());
}

#[test]
fn dedicated_tenancy_is_kept_in_both_forms() {
    let sandbox = Sandbox::new();
    let prices = "region,tenancy,instance_type,price\nus-east-1,dedicated,m5.large,0.102\n";
    sandbox.pipe("import -", prices).ok();
    let print = |flags| run_in(&sandbox, &[web()], &format!("--tenancy dedicated {flags}"));
    let pool = &documents(print("-o karpenter"))[0];
    assert_eq!(
        required(pool, "karpenter.k8s.aws/instance-tenancy"),
        ["dedicated"].into()
    );

    let group = &documents(print("--max-pods 20 -o eksctl"))[0]["managedNodeGroups"][0];
    assert!(group["launchTemplate"]["id"].is_string());
    assert_eq!(group["instanceTypes"], json!(["m5.large"]));
    assert!(group["instanceType"].is_null() && group["maxPodsPerNode"].is_null());
    print("-o eksctl --strict")
        .exits(1)
        .says("Placement.Tenancy=dedicated");
}

#[test]
fn spot_gets_several_types_that_are_as_large() {
    let sandbox = Sandbox::new();
    let mut prices = "region,capacity_type,instance_type,price\n".to_string();
    for (name, price) in [
        ("c5.large", 2),
        ("m5.large", 3),
        ("m6i.large", 4),
        ("r5.large", 5),
        ("m6g.large", 6),
    ] {
        prices += &format!("us-east-1,spot,{name},0.0{price}\n");
    }
    sandbox.pipe("import -", prices).ok();
    let print = |format| {
        documents(run_in(
            &sandbox,
            &[web()],
            &format!("--capacity spot -o {format}"),
        ))
    };
    let group = &print("eksctl")[0]["managedNodeGroups"][0];
    assert_eq!(
        group["instanceTypes"],
        json!(["m5.large", "m6i.large", "r5.large"])
    );
    assert_eq!(group["spot"], true);
    // Karpenter packs its nodes itself, so smaller types make up the number.
    let pool = &print("karpenter")[0];
    assert_eq!(
        required(pool, TYPE),
        ["c5.large", "m5.large", "m6i.large", "r5.large"].into()
    );
    assert_eq!(required(pool, CAPACITY), ["spot"].into());
}

#[test]
fn a_group_has_room_to_roll_the_family_of_its_class_and_zones_of_the_cluster() {
    let class = node_class(json!({"amiSelectorTerms": [{"alias": "bottlerocket@latest"}]}));
    let objects = [
        pool_requiring(json!([one_of(TYPE, &["m5.large"])])),
        class,
        web(),
    ];
    let config = &printed(&objects, "-z use1-az2 -o eksctl")[0];
    let group = &config["managedNodeGroups"][0];
    assert_eq!(
        ["minSize", "desiredCapacity", "maxSize"].map(|key| &group[key]),
        [1, 1, 2]
    );
    assert_eq!(group["amiFamily"], "Bottlerocket");
    // EKS creates no cluster in fewer than two zones.
    let (own, all) = (
        texts(&group["availabilityZones"]),
        texts(&config["availabilityZones"]),
    );
    assert_eq!((own.len(), all.len()), (1, 2));
    assert!(own.is_subset(&all));
}
