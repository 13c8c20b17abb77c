//! Karpenter's NodePools and labels.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, codes, names, subjects};

/// `KEY OPERATOR VALUE,VALUE [MIN_VALUES]`; a key without a slash is one of
/// `karpenter.k8s.aws/instance-`.
fn requirement(text: &str) -> Value {
    let words: Vec<&str> = text.split(' ').collect();
    let key = if words[0].contains('/') {
        words[0].into()
    } else {
        format!("karpenter.k8s.aws/instance-{}", words[0])
    };
    let values = words
        .get(2)
        .map(|values| values.split(',').collect::<Vec<_>>());
    let min_values = words.get(3).map(|number| number.parse::<u32>().unwrap());
    json!({"key": key, "operator": words[1], "values": values, "minValues": min_values})
}

fn pool(requirements: Value) -> Value {
    json!({"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "default"},
           "spec": {"template": {"spec": {"requirements": requirements}}}})
}

fn run(requirements: &[&str], flags: &str) -> Output {
    let pool = pool(requirements.iter().copied().map(requirement).collect());
    Sandbox::new().pipe(&format!("select -o json -f - {flags}"), pool.to_string())
}

/// Which of `among` pass, in the order given.
fn passing(requirements: &[&str], among: &str) -> String {
    let answer = run(requirements, &format!("--include {among}")).json();
    among
        .split(',')
        .filter(|name| names(&answer).contains(name))
        .collect::<Vec<_>>()
        .join(",")
}

#[test]
fn a_clock_requirement_leaves_m5_and_not_m5a() {
    let answer = run(
        &["family In m5,m5a", "cpu-sustained-clock-speed-mhz Gt 3000"],
        "",
    )
    .ok()
    .json();
    let sizes = [
        "large", "xlarge", "2xlarge", "4xlarge", "8xlarge", "12xlarge", "16xlarge", "24xlarge",
        "metal",
    ];
    assert_eq!(names(&answer), sizes.map(|size| format!("m5.{size}")));
    assert_eq!(answer["name"], "default");
}

#[test]
fn every_operator_has_its_bounds_right() {
    let cases = [
        ("cpu In 2,8", "m5.large,m5.2xlarge"),
        ("cpu NotIn 2,8", "m5.xlarge"),
        ("cpu Gt 4", "m5.2xlarge"),
        ("cpu Gte 4", "m5.xlarge,m5.2xlarge"),
        ("cpu Lt 4", "m5.large"),
        ("cpu Lte 4", "m5.large,m5.xlarge"),
        ("cpu Lt 0", ""),
        ("cpu DoesNotExist", ""),
        ("size Gt 0", ""),
    ];
    for (requirement, expected) in cases {
        assert_eq!(
            passing(&[requirement], "m5.large,m5.xlarge,m5.2xlarge"),
            expected,
            "{requirement}"
        );
    }
    assert_eq!(
        passing(&["cpu Gt 2", "cpu Lt 8"], "m5.large,m5.xlarge,m5.2xlarge"),
        "m5.xlarge"
    );
}

#[test]
fn an_absent_label_passes_only_the_negative_operators() {
    let among = "m5.xlarge,g4dn.xlarge,g5.xlarge";
    assert_eq!(
        passing(&["gpu-name NotIn t4"], among),
        "m5.xlarge,g5.xlarge"
    );
    assert_eq!(passing(&["gpu-name DoesNotExist"], among), "m5.xlarge");
    assert_eq!(
        passing(&["gpu-name Exists"], among),
        "g4dn.xlarge,g5.xlarge"
    );
    assert_eq!(passing(&["gpu-count Lt 2"], among), "g4dn.xlarge,g5.xlarge");
    // Metal has the label, with an empty value.
    assert_eq!(
        passing(
            &["hypervisor Exists", "hypervisor In "],
            "m5.large,m5.metal"
        ),
        "m5.metal"
    );
}

#[test]
fn a_pool_lists_every_match_at_list_price_with_unpriced_ones_last_and_no_mac() {
    let answer = run(&["kubernetes.io/os In linux"], "--cpu 2").ok().json();
    let matches = answer["matches"].as_array().unwrap();
    assert!(matches.len() > 1000 && matches.iter().all(|found| found["cost"] == found["price"]));
    assert!(
        matches.is_sorted_by_key(|found| found["price"].is_null())
            && matches.last().unwrap()["price"].is_null()
    );
    assert!(!names(&answer).iter().any(|name| name.starts_with("mac")));
}

#[test]
fn old_keys_and_template_labels_count() {
    let mut manifest = pool(json!([requirement(
        "beta.kubernetes.io/instance-type In m5.large,m6g.large,c6g.large"
    )]));
    manifest["apiVersion"] = json!("karpenter.sh/v1beta1");
    manifest["spec"]["template"]["metadata"] =
        json!({"labels": {"kubernetes.io/arch": "arm64", "team": "a"}});
    let answer = Sandbox::new()
        .pipe("select -o json -f -", manifest.to_string())
        .ok()
        .json();
    assert_eq!(names(&answer), ["c6g.large", "m6g.large"]);
}

#[test]
fn one_zone_must_meet_all_the_requirements_on_zones() {
    let zones = "topology.k8s.aws/zone-id In use1-az1,use1-az5";
    assert_eq!(
        passing(&[zones], "d3en.xlarge,m5.xlarge"),
        "d3en.xlarge,m5.xlarge"
    );
    assert_eq!(
        passing(
            &[zones, "topology.k8s.aws/zone-id NotIn use1-az1"],
            "d3en.xlarge,m5.xlarge"
        ),
        "m5.xlarge"
    );
}

#[test]
fn a_spot_pool_without_spot_prices_goes_by_the_usage_class() {
    assert_eq!(
        passing(&["karpenter.sh/capacity-type In spot"], "t2.nano,t2.micro"),
        "t2.micro"
    );
    assert_eq!(
        passing(
            &["karpenter.sh/capacity-type In spot,on-demand"],
            "t2.nano,t2.micro"
        ),
        "t2.nano,t2.micro"
    );
    let reserved = run(&["karpenter.sh/capacity-type In reserved"], "")
        .exits(1)
        .json();
    assert!(codes(&reserved).contains(&"requirement-not-applied"));
}

#[test]
fn min_values_is_a_verdict_on_the_set_and_no_filter() {
    let families = "family In m5,m5a,c5 3";
    run(&[families], "--limit 1").ok();
    let short = run(&[families, "cpu-manufacturer In intel"], "")
        .exits(1)
        .json();
    assert!(names(&short).contains(&"m5.large"));
    assert!(codes(&short).contains(&"too-few-values"));
}

#[test]
fn what_karpenter_rejects_is_an_error() {
    let cases = [
        (
            "famly In m5",
            "did you mean 'karpenter.k8s.aws/instance-family'",
        ),
        ("karpenter.k8s.aws/colour In red", "unknown label"),
        (
            "karpenter.sh/instance-cpu In 2",
            "did you mean 'karpenter.k8s.aws/instance-cpu'",
        ),
        ("cpu in 2", "did you mean 'In'"),
        ("cpu In", "at least one value"),
        ("cpu Gt 2,4", "exactly one value"),
        ("memory Gt 4Gi", "without a unit"),
        ("cpu Gt -1", "0 or more"),
        ("family In m5,c5 3", "In lists only 2 values"),
        ("family NotIn m5 51", "from 1 to 50"),
        (
            "karpenter.sh/capacity-type In spot,ondemand",
            "did you mean 'on-demand'",
        ),
    ];
    for (requirement, message) in cases {
        run(&[requirement], "")
            .exits(2)
            .says("spec.template.spec.requirements[0]")
            .says(message);
    }
}

#[test]
fn what_cannot_be_honoured_is_reported() {
    let mut manifest = pool(json!([requirement("example.com/team In a")]));
    manifest["spec"]["limits"] = json!({"cpu": 100});
    manifest["spec"]["template"]["spec"]["nodeClassRef"] = json!({"name": "default"});
    let output = Sandbox::new().pipe("select -o json -f -", manifest.to_string());
    let expected = ["example.com/team In [a]", "limits", "nodeClassRef"];
    assert_eq!(
        subjects(&output.ok().json(), "field-not-applied"),
        expected.into()
    );
}

#[test]
fn a_dedicated_pool_never_shows_a_shared_price() {
    let answer = run(&["tenancy In dedicated", "family In m5"], "").json();
    let matches = answer["matches"].as_array().unwrap();
    assert!(!matches.is_empty() && matches.iter().all(|found| found["price"].is_null()));
    let either = run(&["tenancy In dedicated,default", "family In m5"], "")
        .ok()
        .json();
    assert_eq!(either["matches"][0]["price"], 0.096);
}

#[test]
fn allocatable_fits_what_is_left_to_pods() {
    let sandbox = Sandbox::new();
    let query =
        "SELECT allocatable_millicores, allocatable_memory_mib, max_pods FROM karpenter_labels
                 WHERE instance_type IN ('m5.large', 't3.nano', 't4g.nano') ORDER BY instance_type";
    assert_eq!(
        sandbox.sql(query),
        json!([[1930, 6903, 29], [1930, 74, 4], [1930, 15, 4]])
    );
    let best = |size| {
        names(&sandbox.select(&format!("--include 'm5.*' --allocatable {size}")))[0].to_string()
    };
    assert_eq!(best("--cpu 1930m --memory 6903Mi"), "m5.large");
    assert_eq!(best("--cpu 1931m"), "m5.xlarge");
    assert_eq!(best("--memory 6904Mi"), "m5.xlarge");
}
