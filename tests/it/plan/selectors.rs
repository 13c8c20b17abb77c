//! Which nodes a pod may use, and why it has none.

use serde_json::{Value, json};

use super::manifests::*;

const TYPE: &str = "node.kubernetes.io/instance-type";

fn types_of(spec: Value, flags: &str) -> Vec<String> {
    let plan = plan(&[small("web", 1, spec)], flags);
    where_is(&plan, "web", "instance_type")
        .into_iter()
        .map(String::from)
        .collect()
}

#[test]
fn amd64_is_the_default_and_a_pod_that_requires_arm64_gets_it() {
    let both = "--include m5.large,m6g.large";
    let either = any_of(&[json!([one_of("kubernetes.io/arch", &["amd64", "arm64"])])]);
    assert_eq!(types_of(either, both), ["m5.large"]);
    assert_eq!(
        types_of(json!({}), &format!("{both} --arch amd64,arm64")),
        ["m6g.large"]
    );

    let web = small("web", 1, json!({}));
    let alone = plan(std::slice::from_ref(&web), both);
    assert_eq!(alone["on_arm64"]["hourly"], 0.077);
    assert_notes(&alone, "cheaper-on-arm", "19.8%");
    let mixed = plan(
        &[
            web,
            small("arm", 1, selecting("kubernetes.io/arch", "arm64")),
        ],
        both,
    );
    assert_eq!(where_is(&mixed, "web", "instance_type"), ["m5.large"]);
    assert_eq!(where_is(&mixed, "arm", "instance_type"), ["m6g.large"]);
    assert_eq!(subjects(&mixed, "mixed-platforms"), ["Deployment web"]);
}

#[test]
fn any_one_term_of_a_node_affinity_is_enough() {
    let large = json!({"key": "karpenter.k8s.aws/instance-cpu", "operator": "Gt", "values": ["2"]});
    let m5 = one_of("karpenter.k8s.aws/instance-family", &["m5"]);
    let (m5_xlarge, r5) = (json!([m5, large]), json!([one_of(TYPE, &["r5.large"])]));
    assert_eq!(
        types_of(any_of(std::slice::from_ref(&m5_xlarge)), ""),
        ["m5.xlarge"]
    );
    assert_eq!(types_of(any_of(&[m5_xlarge, r5]), ""), ["r5.large"]);
}

#[test]
fn a_zone_is_named_only_where_it_matters() {
    let zone = |spec, flags: &str| {
        plan(&[small("web", 1, spec)], &format!("{M5_LARGE} {flags}"))["nodes"][0]["zone"].clone()
    };
    assert_eq!(zone(json!({}), ""), Value::Null);
    assert_eq!(zone(json!({}), "-z use1-az1,use1-az2"), Value::Null);
    assert_eq!(zone(json!({}), "-z use1-az3,use1-az2"), "use1-az2");
    assert_eq!(
        zone(selecting("topology.k8s.aws/zone-id", "use1-az5"), ""),
        "use1-az5"
    );
    assert_eq!(
        zone(selecting("topology.k8s.aws/zone-id", "euw1-az2"), ""),
        "euw1-az2"
    );
}

#[test]
fn accelerated_and_metal_types_serve_only_pods_that_need_them() {
    // Each costs less than the plain type beside it, or the same.
    assert_eq!(
        types_of(json!({}), "--include inf1.xlarge,m5.2xlarge"),
        ["m5.2xlarge"]
    );
    assert_eq!(
        types_of(json!({}), "--include c5.metal,m5.24xlarge"),
        ["m5.24xlarge"]
    );
    let trainer = small("trainer", 2, limited_to("nvidia.com/gpu", "1"));
    let plan = plan(
        &[trainer, small("web", 1, json!({}))],
        "--include g4dn.xlarge,m5.large",
    );
    assert_eq!(where_is(&plan, "web", "instance_type"), ["m5.large"]);
    assert_eq!(plan["total"]["hourly"], 1.148);
}

#[test]
fn without_pools_nodes_are_assumed_to_get_the_labels_that_pods_select() {
    let objects = [
        small("a", 1, selecting("team", "a")),
        small("b", 1, selecting("team", "b")),
        small("any", 1, json!({})),
    ];
    let plan = plan(&objects, M5_LARGE);
    let labels = Value::from_iter(nodes(&plan).iter().map(|node| node["labels"].clone()));
    assert_eq!(labels, json!([{"team": "a"}, {"team": "b"}]));
    assert_eq!(subjects(&plan, "assumed-labels"), ["team=a", "team=b"]);
    plan_exiting(1, &objects, "--include m5.large --strict");
}

#[test]
fn a_pod_that_nothing_holds_has_its_reason_and_the_rest_are_planned() {
    let flags = "--include m5.large,c5.xlarge,m8i.large";
    for (pods, reason) in [
        (deployment("odd", 2, ["4", "1Gi"], json!({})), "4 of CPU"),
        (
            deployment("odd", 2, ["1", "8Gi"], json!({})),
            "8Gi of memory",
        ),
        (deployment("odd", 2, ["3", "6900Mi"], json!({})), "at once"),
        (
            small("odd", 2, limited_to("nvidia.com/gpu", "1")),
            "any nvidia.com/gpu",
        ),
        (
            small("odd", 2, selecting("kubernetes.io/arch", "arm64")),
            "arch = arm64",
        ),
        (
            small("odd", 2, selecting(TYPE, "m5.lrge")),
            "did you mean 'm5.large'",
        ),
        (small("odd", 2, selecting(TYPE, "m8i.large")), "no price"),
        (small("odd", 2, any_of(&[json!([])])), "empty term"),
    ] {
        let plan = plan_exiting(1, &[pods, small("web", 1, json!({}))], flags);
        assert_eq!(unplaced(&plan, "odd").0, 2);
        assert_has(unplaced(&plan, "odd").1, reason);
        assert_eq!(plan["total"]["hourly"], 0.096);
    }
}

#[test]
fn pods_that_select_different_labels_may_share_an_assumed_node() {
    let one = small("one", 1, selecting("team", "shop"));
    for (other, wanted) in [
        (selecting("tier", "web"), 1),
        (selecting("team", "data"), 2),
    ] {
        let plan = plan(&[one.clone(), small("other", 1, other)], M5_LARGE);
        assert_eq!(nodes(&plan).len(), wanted);
    }
}
