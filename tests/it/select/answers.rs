//! Known answers, and the oddities of EC2's descriptions.

use serde_json::{Value, json};

use crate::select::message;
use crate::support::{Sandbox, codes, names};

fn attributes(columns: &str, types: &[&str]) -> Value {
    let types = json!(types);
    Sandbox::new().sql(&format!(
        "SELECT {columns} FROM json_each('{types}') AS asked JOIN instance_types ON \
         instance_type = value ORDER BY asked.key"
    ))
}

/// Every type that passes, priced and offered or not, by name.
#[track_caller]
fn all(filters: &str) -> Vec<String> {
    let output = Sandbox::new().run(&format!(
        "select --limit 0 --include-unpriced --include-unconfirmed -o names {filters}"
    ));
    assert!(matches!(output.code, Some(0 | 1)), "{output:?}");
    let mut names: Vec<String> = output.stdout.lines().map(String::from).collect();
    names.sort();
    names
}
#[track_caller]
fn best(filters: &str) -> (String, f64) {
    let answer = Sandbox::new().select(filters);
    (
        names(&answer)[0].into(),
        answer["matches"][0]["cost"].as_f64().unwrap(),
    )
}

#[test]
fn a_burstable_type_pays_for_its_load() {
    assert_eq!(best("--cpu 2 --memory 4Gi"), ("c6g.large".into(), 0.068));
    assert_eq!(
        best("--cpu 2 --memory 4Gi --credits ignore"),
        ("t4g.medium".into(), 0.0336)
    );
    let found = &Sandbox::new().select("--cpu 2 --include t4g.medium")["matches"][0];
    assert_eq!(
        [&found["price"], &found["cost"], &found["sustained_cpu"]],
        [&json!(0.0336), &json!(0.0976), &json!(true)]
    );
    assert_eq!(
        all("--include 't4g.*' --cpu 1.6 --credits baseline"),
        ["t4g.2xlarge", "t4g.xlarge"]
    );
}

#[test]
fn t1_micro_is_burstable_with_an_unknown_baseline() {
    assert_eq!(best("--cpu 1"), ("c6g.medium".into(), 0.034));
    let answer = Sandbox::new().select("--cpu 1 --include t1.micro");
    assert_eq!(answer["matches"][0]["cost"], 0.07);
    assert!(codes(&answer).contains(&"unknown-baseline"));
}

#[test]
fn clock_speed_tells_m5_from_m5a() {
    assert_eq!(best("--cpu 2 --memory 8 --arch amd64").0, "m5a.large");
    let answer = Sandbox::new().select("--cpu 2 --memory 8 --arch amd64 --clock 3.1 --limit 0");
    assert_eq!(names(&answer)[0], "m6a.large");
    assert!(names(&answer).contains(&"m5.large") && !names(&answer).contains(&"m5a.large"));
}

#[test]
fn a_type_must_be_offered_in_every_zone() {
    let size = "--cpu 4 --memory 16 --arch amd64 --without burstable";
    assert_eq!(best(size).0, "m5a.xlarge");
    assert_eq!(
        best(&format!("{size} --zones use1-az1,use1-az3")).0,
        "m4.xlarge"
    );
    assert_eq!(
        best(&format!("{size} -z use1-az1 -z use1-az3 --any-zone")).0,
        "m5a.xlarge"
    );
    assert_eq!(
        best("--include d3en.xlarge --zones use1-az1,use1-az2").0,
        "d3en.xlarge"
    );
    Sandbox::new()
        .run("select --include d3en.xlarge --zones use1-az1,use1-az5")
        .exits(1)
        .says("use1-az5");
}

#[test]
fn gpus_by_count_model_and_memory() {
    assert_eq!(best("--gpus 1").0, "g5g.xlarge");
    assert_eq!(best("--gpus 1 --arch amd64").0, "g4dn.xlarge");
    assert_eq!(best("--gpu-model T4").0, "g4dn.xlarge");
    assert_eq!(best("--gpus 1 --gpu-memory 24").0, "g6.xlarge");
    assert_eq!(best("--gpus 1 --gpu-memory 24GiB").0, "g6e.xlarge");
    let cards = attributes(
        "gpu_memory_mib, gpu_memory_gb",
        &["g4dn.xlarge", "g5.xlarge", "g6.xlarge", "g6e.xlarge"],
    );
    assert_eq!(
        cards,
        json!([[16384, 16], [22888, 24], [22888, 24], [45776, 48]])
    );
}

#[test]
fn a_slice_of_a_gpu_is_neither_one_nor_none() {
    assert!(all("--include '*6f.*' --gpus 1").is_empty());
    assert!(all("--include '*6f.*' --gpus 0").is_empty());
    assert_eq!(
        all("--include '*6f.*' --gpus 0.25"),
        ["g6f.2xlarge", "g6f.4xlarge", "gr6f.4xlarge"]
    );
    assert_eq!(
        attributes("gpus, gpu_memory_mib", &["g6f.large"]),
        json!([[0.125, 2861]])
    );
}

#[test]
fn the_counts_match_the_capture() {
    let sandbox = Sandbox::new();
    for (condition, types) in [
        ("1", 1434),
        ("clock_mhz IS NULL", 10),
        ("clock_mhz NOT BETWEEN 1900 AND 5000", 0),
        ("cpu_maker = 'intel'", 748),
        ("cpu_maker = 'aws'", 454),
        ("cpu_maker = 'amd'", 224),
        ("cpu_maker = 'apple'", 8),
        ("i386 AND arch = 'x86_64'", 9),
        ("NOT spot_supported", 29),
        ("NOT current_generation", 130),
        ("metal AND hypervisor IS NULL", 158),
        ("ebs_baseline_mbps IS NULL", 19),
        ("local_storage_gb = 0", 823),
        ("memory_mib % 1024", 29),
        ("network_gbps IS NULL", 0),
        ("memory_mib = 33554432 AND vcpus = 896", 1),
    ] {
        assert_eq!(
            sandbox.sql(&format!(
                "SELECT count(*) FROM instance_types WHERE {condition}"
            )),
            json!([[types]]),
            "{condition}"
        );
    }
}

#[test]
fn an_unknown_attribute_passes_no_bound() {
    assert_eq!(all("--include t1.micro,m5.large --clock ..9"), ["m5.large"]);
    assert_eq!(
        all("--include t2.micro,m5.large --ebs-bandwidth ..100000"),
        ["m5.large"]
    );
}

#[test]
fn architecture_comes_from_the_data() {
    assert_eq!(
        all("--include 't2.nano,mac*,g5g.xlarge,g4dn.xlarge' --arch amd64"),
        ["g4dn.xlarge", "t2.nano"]
    );
    assert_eq!(
        all("--include 'mac*,g5g.xlarge,is4gen.large' --arch arm64"),
        ["g5g.xlarge", "is4gen.large"]
    );
    assert_eq!(
        attributes("arch", &["mac1.metal", "mac2.metal"]),
        json!([["x86_64_mac"], ["arm64_mac"]])
    );
}

#[test]
fn memory_is_not_rounded_to_whole_gib() {
    assert_eq!(
        all("--include c5n.large,t1.micro --memory 627Mi..5.25"),
        ["c5n.large", "t1.micro"]
    );
    assert!(all("--include c5n.large,t1.micro --memory 628Mi..5375Mi").is_empty());
}

#[test]
fn previous_generation_is_the_flag_of_aws_and_hides_nothing_by_default() {
    assert_eq!(
        all("--include m5.large,t2.large,c5a.large --with previous-generation"),
        ["m5.large"]
    );
    assert_eq!(best("--include m5.large").1, 0.096);
}

#[test]
fn accelerators_count_once_and_are_no_gpus() {
    let types = [
        "inf1.6xlarge",
        "trn1.2xlarge",
        "trn2.48xlarge",
        "trn2u.48xlarge",
        "trn3.48xlarge",
    ];
    let expected = json!([
        [0, "inferentia", "aws", 4, 8192],
        [0, "trainium", "aws", 1, 32768],
        [0, "trainium2", "aws", 16, null],
        [0, "trainium2", "aws", null, null],
        [0, "trainium3", "aws", 16, 147456],
    ]);
    assert_eq!(
        attributes(
            "gpus, accelerator, accelerator_maker, accelerators, accelerator_memory_mib",
            &types
        ),
        expected
    );
    let others = attributes(
        "accelerator_type, accelerator_maker, accelerators",
        &["dl2q.24xlarge", "f2.6xlarge", "vt1.3xlarge"],
    );
    assert_eq!(
        others,
        json!([
            ["inference", "qualcomm", 8],
            ["fpga", "xilinx", 1],
            ["media", "xilinx", 1]
        ])
    );
    assert_eq!(
        best("--accelerator inferentia"),
        ("inf1.xlarge".into(), 0.228)
    );
    assert_eq!(
        all("--include 'trn*,inf*,f2.*,vt1.*,m5.large' --without accelerator"),
        ["m5.large"]
    );
}

#[test]
fn bandwidth_is_the_baseline_and_cards_are_not_added_up() {
    let found = attributes(
        "network_gbps",
        &[
            "m5.large",
            "t1.micro",
            "c6in.32xlarge",
            "p4d.24xlarge",
            "p6-b200.48xlarge",
        ],
    );
    assert_eq!(found, json!([[0.75], [0.07], [200.0], [400.0], [3200.0]]));
    assert!(all("--include m5.large --network 1").is_empty());
    // 15 of its 60 interfaces are on the default card, with 50 addresses each.
    assert_eq!(
        attributes("network_interfaces, max_pods", &["p4d.24xlarge"]),
        json!([[60, 737]])
    );
}

#[test]
fn odd_names_split_at_their_dot() {
    let types = [
        "c7i-flex.large",
        "u7in-32tb.224xlarge",
        "p6-b200.48xlarge",
        "is4gen.large",
        "c7i.metal-24xl",
    ];
    let expected = json!([
        ["c7i-flex", "large", 7, 1, 0],
        ["u7in-32tb", "224xlarge", 7, 0, 0],
        ["p6-b200", "48xlarge", 6, 0, 0],
        ["is4gen", "large", 4, 0, 0],
        ["c7i", "metal-24xl", 7, 0, 1],
    ]);
    assert_eq!(
        attributes("family, size, generation, flex, metal", &types),
        expected
    );
    assert_eq!(
        attributes("family, size", &["mac-m4.metal", "u-6tb1.56xlarge"]),
        json!([["mac-m4", "metal"], ["u-6tb1", "56xlarge"]])
    );
}

#[test]
fn unpriced_and_retired_types_are_counted_and_listed_only_on_request() {
    let sandbox = Sandbox::new();
    let three = "--include mac1.metal,a1.large,m5.large";
    let answer = sandbox.select(three);
    assert_eq!(names(&answer), ["m5.large"]);
    assert!(
        message(&answer, "left-out-unpriced").contains("1 match "),
        "{answer}"
    );
    assert!(
        message(&answer, "left-out-unconfirmed").contains("1 match "),
        "{answer}"
    );
    let answer = sandbox.select(&format!("{three} --include-unpriced --include-unconfirmed"));
    assert_eq!(names(&answer), ["a1.large", "m5.large", "mac1.metal"]);
    assert_eq!(answer["matches"][2]["cost"], Value::Null);
}

#[test]
fn like_where_and_sort() {
    let sandbox = Sandbox::new();
    assert_eq!(best("--like m5.xlarge --without burstable").0, "m5a.xlarge");
    assert_eq!(
        best(r#"--where "family IN ('m5', 'r5')" --where 'vcpus > 2'"#).0,
        "m5.xlarge"
    );
    let sorted = |key| {
        names(&sandbox.select(&format!(
            "--include c5.xlarge,m5.large,r5.large --sort {key}"
        )))
        .join(" ")
    };
    assert_eq!(sorted("cost"), "m5.large r5.large c5.xlarge");
    assert_eq!(sorted("-cost"), "c5.xlarge r5.large m5.large");
    assert_eq!(sorted("cost-per-vcpu"), "c5.xlarge m5.large r5.large");
    assert_eq!(sorted("cost-per-gib"), "r5.large m5.large c5.xlarge");
    sandbox.run("select --cpu 64 --cpu 1").exits(2);
}
