//! eksctl's node groups.

use serde_json::{Value, json};

use super::{THREE_ZONES, answer, run};
use crate::support::{Sandbox, codes, names, note, subjects};

#[test]
fn a_selector_holds_in_every_zone_under_the_accounts_own_names() {
    let zone = |name: &str, id: &str| {
        json!({"RegionName": "us-east-1", "ZoneName": name,
        "ZoneId": id, "State": "available"})
    };
    let zones = [
        zone("us-east-1a", "use1-az5"),
        zone("us-east-1b", "use1-az4"),
        zone("us-east-1d", "use1-az1"),
    ];
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import -", json!({"AvailabilityZones": zones}).to_string())
        .ok();
    let answer = sandbox
        .write("groups.yaml", THREE_ZONES)
        .select("-f groups.yaml --why d3en.xlarge");
    assert!(names(&answer).contains(&"m5.xlarge") && !names(&answer).contains(&"d3en.xlarge"));
    let is_exact = |found: &Value| {
        found["arch"] == "x86_64" && found["vcpus"] == 4 && found["memory_mib"] == 16384
    };
    assert!(answer["matches"].as_array().unwrap().iter().all(is_exact));
    assert!(
        answer["why"]
            .as_str()
            .unwrap()
            .contains("not offered in use1-az5 (us-east-1a)")
    );
    assert!(!codes(&answer).contains(&"borrowed-zone-names"));
}

#[test]
fn under_the_baked_in_names_a_type_that_some_zone_lacks_is_marked() {
    let answer = answer(THREE_ZONES, "");
    let d3en = answer["matches"]
        .as_array()
        .unwrap()
        .iter()
        .find(|found| found["instance_type"] == "d3en.xlarge");
    assert_eq!(
        d3en.unwrap()["missing_zones"],
        json!(["use1-az3", "use1-az5"])
    );
    note(&answer, "borrowed-zone-names");
}

#[test]
fn a_cluster_lends_its_region_and_zones_and_listed_types_are_checked() {
    let config = "
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: c, region: us-east-1, version: '1.31'}
vpc: {subnets: {private: {us-east-1b: {id: subnet-1}, other: {az: us-east-1f}}}}
nodeGroups:
- name: listed
  privateNetworking: true
  instancesDistribution: {instanceTypes: [m5.xlarge, d3en.xlarge, m5.xlrage]}
- {name: plain}
managedNodeGroups:
- {name: own-zone, availabilityZones: [us-east-1b], instanceType: d3en.xlarge,
   instanceSelector: {}}";
    let answers = run(config, "").ok().json_lines();
    assert_eq!(
        [names(&answers[0]), names(&answers[1]), names(&answers[2])],
        [["m5.xlarge"], ["m5.large"], ["d3en.xlarge"]]
    );
    assert!(subjects(&answers[0], "named-type-ruled-out").contains("d3en.xlarge"));
    assert!(subjects(&answers[0], "unknown-named-type").contains("m5.xlrage"));
}

#[test]
fn selector_fields_are_exact_and_patterns_unanchored() {
    let group = |selector: &str| format!("- name: g\n  instanceSelector: {{{selector}}}");
    let cases = [
        ("vCPUs: 2, memory: 8GiB, gpus: 0", "m5.large", "g6f.large"),
        ("memory: 4", "c5.large", "m5.large"),
        ("gpus: 1", "g4dn.xlarge", "g4dn.12xlarge"),
        ("neuron_devices: 1", "inf2.xlarge", "vt1.3xlarge"),
        ("cpuArchitecture: arm64", "m6g.large", "m5.large"),
        ("allow: '5a'", "m5ad.large", "m5.large"),
        ("deny: 'd\\.'", "m5dn.large", "m5d.large"),
    ];
    for (selector, kept, dropped) in cases {
        assert_eq!(
            names(&answer(
                group(selector),
                &format!("--include {kept},{dropped}")
            )),
            [kept],
            "{selector}"
        );
    }
    note(&answer(group("vCPUs: 4"), ""), "too-many-types");
    run(group("vcpus: 2"), "")
        .exits(2)
        .says("node group g")
        .says("did you mean 'vCPUs'");
    run(group("allow: '('"), "")
        .exits(2)
        .says("not a regular expression");
}
