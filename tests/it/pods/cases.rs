//! Small documents of every kind that once got a wrong answer or a wrong refusal.

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, codes, names, note, project, subjects};

fn path(name: &str) -> String {
    format!("'{}'", project("tests/fixtures/cases").join(name).display())
}

fn run(name: &str, flags: &str) -> Output {
    Sandbox::new().run(&format!("select -o json -f {} {flags}", path(name)))
}

fn answer(name: &str, flags: &str) -> Value {
    run(name, flags).ok().json()
}

/// The type, capacity type and price of each match, where two types have a spot price.
fn with_spot(name: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("import {}", path("spot-two-rows.csv")))
        .ok();
    let answer = sandbox.select(&format!("-f {}", path(name)));
    let offer = |found: &Value| {
        json!([
            found["instance_type"],
            found["capacity_type"],
            found["price"]
        ])
    };
    answer["matches"]
        .as_array()
        .unwrap()
        .iter()
        .map(offer)
        .collect()
}

#[test]
fn each_document_gets_its_best_type() {
    let cases = [
        ("pod-neuron.yaml", "--strict", "inf1.xlarge"),
        ("pod-efa.yaml", "--strict", "c5n.9xlarge"),
        ("pod-eni.yaml", "--strict", "c7a.medium"),
        ("pod-sidecar.yaml", "--rules kubernetes", "c6a.2xlarge"),
        ("pod-commit-label.yaml", "--strict", "t3.nano"),
        ("eksctl-region-placeholder.yaml", "-r us-west-2", "m5.large"),
    ];
    for (name, flags, best) in cases {
        assert_eq!(names(&answer(name, flags))[0], best, "{name}");
    }
}

#[test]
fn what_does_not_bear_on_the_choice_is_no_refusal() {
    for name in ["deployment-repeated-label.yaml", "pool-new-label.yaml"] {
        let answer = answer(name, "--strict");
        assert!(!names(&answer).is_empty() && !codes(&answer).contains(&"repeated-key"));
    }
}

#[test]
fn a_gpu_selector_without_a_limit_is_ignored() {
    let answer = answer("pod-gpu-selector-only.yaml", "");
    assert_eq!(answer["matches"][0]["gpus"], 0);
    assert!(subjects(&answer, "field-not-applied").contains("node.elotl.co/gpu-t4"));
}

#[test]
fn a_stranger_beside_a_known_name_is_a_note() {
    let types = answer("pod-sagemaker-names.yaml", "");
    assert_eq!(names(&types), ["inf2.xlarge"]);
    assert!(subjects(&types, "unknown-named-type").contains("ml.inf2.xlarge"));
    let zones = answer("pool-mixed-zones.yaml", "");
    assert_eq!(names(&zones), ["r5d.4xlarge"]);
    assert!(subjects(&zones, "unknown-zone").contains("us-east-1-dfw-1a"));
}

#[test]
fn a_pool_without_a_capacity_type_launches_spot() {
    let offers = with_spot("pool-no-capacity-type.yaml");
    assert_eq!(offers, json!([["g4dn.xlarge", "spot", 0.32]]));
}

#[test]
fn auto_mode_has_no_tiny_sizes() {
    let answer = answer("pool-auto-mode.yaml", "");
    assert_eq!(names(&answer)[0], "t4g.medium");
    let is_tiny = |name: &&str| {
        ["nano", "micro", "small"]
            .iter()
            .any(|size| name.ends_with(size))
    };
    assert!(!names(&answer).iter().any(is_tiny));
}

#[test]
fn a_windows_pool_lists_small_x86_types_first() {
    let answer = answer("pool-windows.yaml", "");
    let matches = answer["matches"].as_array().unwrap();
    assert!(matches.iter().all(|found| found["arch"] == "x86_64"));
    assert!(matches.is_sorted_by_key(|found| found["vcpus"].as_u64()));
    let command = format!("select -o eksctl -f {}", path("pool-windows.yaml"));
    let pasted = Sandbox::new().run(&command).ok().stdout;
    assert!(
        pasted.contains(".large\n") && !pasted.contains("metal"),
        "{pasted}"
    );
}

#[test]
fn a_retired_type_gets_its_true_reason() {
    let answer = run("pool-retired.yaml", "").exits(1).json();
    let reason = note(&answer, "named-type-ruled-out");
    assert_eq!(reason["subjects"][0], "a1.large");
    assert!(reason["message"].as_str().unwrap().contains("no zone"));
}

#[test]
fn the_preview_call_has_no_price_protection() {
    assert_eq!(names(&answer("preview-call.json", "")).len(), 95);
}

#[test]
fn a_group_with_listed_types_has_a_template_node() {
    let answer = answer("asg-listed-types.json", "--strict");
    assert_eq!(names(&answer), ["m5.large", "m5.2xlarge"]);
    let node = json!({"vcpus": 2, "memory_mib": 8192, "gpus": 0});
    assert_eq!(answer["template_node"], node);
}

#[test]
fn a_conditional_market_is_noted() {
    let answer = answer("cfn-conditional-market.yaml", "");
    let fields = subjects(&answer, "field-not-applied");
    assert!(
        fields.contains("LaunchTemplateData.InstanceMarketOptions"),
        "{fields:?}"
    );
}

#[test]
fn a_base_capacity_shows_both_capacity_types() {
    let expected = json!([
        ["g4dn.2xlarge", "spot", 0.31],
        ["g4dn.xlarge", "spot", 0.32],
        ["g4dn.xlarge", "on-demand", 0.526],
        ["g4dn.2xlarge", "on-demand", 0.752],
    ]);
    assert_eq!(with_spot("eksctl-base-capacity.yaml"), expected);
}

#[test]
fn an_eksctl_group_without_a_type_is_m5_large() {
    let answer = run("eksctl-default-type.yaml", "").exits(1).json();
    assert!(subjects(&answer, "named-type-ruled-out").contains("m5.large"));
}

#[test]
fn strict_fails_a_list_that_cannot_launch_whole() {
    let cases = [
        ("eksctl-listed-types.yaml", "named-type-ruled-out"),
        ("eksctl-mixed-arch.yaml", "mixed-architectures"),
    ];
    for (name, code) in cases {
        note(&answer(name, ""), code);
        assert_eq!(run(name, "--strict").exits(1).json()["satisfied"], false);
    }
}

#[test]
fn eksctl_counts_no_trainium_as_neuron_devices() {
    assert_eq!(names(&answer("eksctl-neuron.yaml", "")), ["inf1.24xlarge"]);
}
