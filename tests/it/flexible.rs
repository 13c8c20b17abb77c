//! `--flexible` and `--weighted`, on a few real types at made-up prices.

use ec2db::{Catalog, Requirements};
use serde_json::json;

use crate::select::{message, unmet};
use crate::support::{Sandbox, codes, names, note, subjects};

/// In order of price. An xlarge has 4 vCPUs, and 8 GiB in C, 16 in M and T, and 32 in R and I.
const PRICES: &str = "instance_type,price
t3.xlarge,0.01
i4i.xlarge,0.02
c6g.xlarge,0.03
c5.xlarge,0.04
c4.xlarge,0.05
m6g.xlarge,0.06
m5.xlarge,0.07
c5.2xlarge,0.08
m6a.xlarge,0.09
r5.xlarge,0.10
g4dn.xlarge,0.11
m5.metal,0.12
m5.24xlarge,0.13
";

/// The baked-in catalog has no prices of its own for this system.
const MARKET: &str = "--os suse";

fn priced() -> Sandbox {
    let sandbox = Sandbox::new();
    let import = format!("import {MARKET} -r us-east-1 -");
    sandbox.pipe(&import, PRICES).ok();
    sandbox
}

fn set(sandbox: &Sandbox, filters: &str) -> String {
    names(&sandbox.select(&format!("{MARKET} --flexible {filters}"))).join(" ")
}

#[test]
fn it_keeps_ordinary_types_of_the_cheapests_vcpus_and_twice_the_memory() {
    let sandbox = priced();
    for (filters, expected) in [
        (
            "--cpu 4 --memory 16",
            "m6g.xlarge m5.xlarge m6a.xlarge r5.xlarge",
        ),
        ("--cpu 3 --memory 15", "m6g.xlarge m5.xlarge m6a.xlarge"),
        (
            "--memory 16..512 --arch amd64",
            "m5.xlarge m6a.xlarge r5.xlarge",
        ),
        ("--cpu 4 --memory 4", "c6g.xlarge c5.xlarge c4.xlarge"),
        ("--cpu 5 --memory 16", "c5.2xlarge"),
        ("--cpu 96", "m5.24xlarge"),
        // c4.xlarge has 7.5 GiB, less than the cheapest.
        ("--cpu 4 --arch amd64", "c5.xlarge m5.xlarge m6a.xlarge"),
        ("--like m5.xlarge", "m5.xlarge m6a.xlarge r5.xlarge"),
        ("--like m6a.xlarge --replace m6a.xlarge", "m5.xlarge"),
        // Neither the order nor the length changes which type gives the size.
        (
            "--memory 16 --sort vcpus:desc --limit 2",
            "m6g.xlarge m5.xlarge",
        ),
    ] {
        assert_eq!(set(&sandbox, filters), expected, "{filters}");
    }
}

#[test]
fn several_regions_share_one_size() {
    let sandbox = priced();
    let cheaper = "instance_type,price\nc5.2xlarge,0.001\nm5.xlarge,0.002\n";
    sandbox
        .pipe(&format!("import {MARKET} -r us-east-2 -"), cheaper)
        .ok();
    let found = set(&sandbox, "--memory 16 -r us-east-1,us-east-2");
    assert_eq!(found, "c5.2xlarge c5.2xlarge");
}

#[test]
fn a_document_is_narrowed_by_its_own_memory() {
    let sandbox = priced();
    let pod = |resources| {
        format!("{{kind: Pod, spec: {{containers: [{{name: a, resources: {resources}}}]}}}}")
    };
    sandbox.write("pod.yaml", pod("{requests: {cpu: 2, memory: 16Gi}}"));
    assert_eq!(
        set(&sandbox, "-f pod.yaml"),
        "m5.xlarge m6a.xlarge r5.xlarge"
    );
    sandbox.write("pod.yaml", pod("{}"));
    assert_eq!(
        set(&sandbox, "-f pod.yaml"),
        "c5.xlarge m5.xlarge m6a.xlarge"
    );
}

#[test]
fn what_is_left_out_or_mixed_is_explained() {
    let sandbox = priced();
    let flexible = |filters: &str| format!("{MARKET} --flexible {filters}");
    for (filters, code, subject, figure) in [
        (
            "--cpu 4 --memory 1",
            "flexible-set",
            "c6g.xlarge",
            "--memory 8",
        ),
        ("--include 'c7i.*'", "flexible-set", "c7i.large", "2 vCPUs"),
        ("--gpus 1", "relax", "flexible", "g4dn.xlarge"),
    ] {
        let answer = unmet(&sandbox, &flexible(filters));
        assert!(subjects(&answer, code).contains(subject), "{answer}");
        assert!(message(&answer, code).contains(figure), "{answer}");
    }
    let is_mixed =
        |filters| codes(&sandbox.select(&flexible(filters))).contains(&"several-architectures");
    assert!(is_mixed("--cpu 4") && !is_mixed("--cpu 4 --arch arm64"));
    let lost = sandbox.select(&format!("{MARKET} --flexible --memory 16 --why c5.2xlarge"));
    assert!(lost["why"].as_str().unwrap().contains("vCPU count"));
}

#[test]
fn a_batch_line_and_the_library_get_the_whole_set() {
    let sandbox = Sandbox::new();
    let answer = sandbox.select("--cpu 4 --memory 16 --flexible");
    let expected = names(&answer);
    assert!(expected.len() > 10);
    let lines = "{}\n{\"flexible\":false}\n";
    let batch = sandbox.pipe("select --batch --cpu 4 --memory 16 --flexible", lines);
    let answers = batch.ok().json_lines();
    assert_eq!(names(&answers[0]), expected);
    assert_eq!(names(&answers[1]).len(), 10);
    let asked = Requirements::new()
        .vcpus(4.0)
        .memory_mib(16384)
        .filter("flexible", "true");
    let matches = Catalog::baked_in().unwrap().select(&asked).unwrap().matches;
    let found = Vec::from_iter(matches.iter().map(|found| found.instance_type.as_str()));
    assert_eq!(found, expected);
}

#[test]
fn a_group_of_unlike_sizes_is_noted() {
    let sandbox = Sandbox::new();
    let says = |filters: &str| sandbox.run(&format!("select {filters}")).ok().stderr;
    for output in ["asg", "eksctl"] {
        let of = |types| says(&format!("-o {output} --include {types}"));
        assert!(of("m5.large,m5.xlarge").contains("unlike sizes (2 to 4 vCPUs)"));
        assert!(of("c5.large,r5.large").contains("unlike sizes (4 to 16 GiB)"));
        assert!(!of("c5.large,m5.large").contains("unlike"));
        assert!(!of("'*' -c 4 --arch amd64 --flexible").contains("unlike"));
        assert_eq!(of("m5.large,m5.xlarge -q"), "");
    }
    assert!(!says("-o karpenter --include m5.large,m5.xlarge").contains("unlike"));
}

#[test]
fn weights_are_vcpus_as_text_and_only_where_the_tool_takes_them() {
    let sandbox = Sandbox::new();
    let weighted = |flags: &str| sandbox.run(&format!("select --weighted {flags}"));
    let output = weighted("-o asg --include m5.large,c5.9xlarge").ok();
    let expected = json!({"Overrides": [
        {"InstanceType": "m5.large", "WeightedCapacity": "2"},
        {"InstanceType": "c5.9xlarge", "WeightedCapacity": "36"},
    ]});
    assert_eq!(output.says("size in vCPUs").json(), expected);
    let huge = json!({"InstanceTypes": [{
        "InstanceType": "zz1.huge",
        "VCpuInfo": {"DefaultVCpus": 1000},
        "MemoryInfo": {"SizeInMiB": 1024},
    }]});
    sandbox.write("types.json", huge.to_string());
    sandbox.write(
        "prices.csv",
        "instance_type,price\nzz1.huge,1\nzz1.nameless,1\n",
    );
    sandbox
        .run("import -r us-east-1 types.json prices.csv")
        .ok();
    for (flags, cause) in [
        ("-o eksctl", "no weights"),
        ("-o karpenter", "no weights"),
        ("", "-o asg"),
        ("--batch", "--batch"),
        (
            "-o asg --include zz1.huge --include-unconfirmed",
            "1000 vCPUs",
        ),
        (
            "-o asg --include zz1.nameless --include-unconfirmed",
            "lacks the vCPU count",
        ),
    ] {
        assert_eq!(weighted(flags).exits(2).says(cause).stdout, "");
    }
}

#[test]
fn a_cheaper_type_with_too_much_memory_is_named() {
    let answer = Sandbox::new().select("-c 8 -m 7 --flexible --include c1.xlarge,c6a.2xlarge");
    let named = &note(&answer, "flexible-set")["subjects"];
    assert_eq!(named, &json!(["c1.xlarge", "c6a.2xlarge"]));
    assert!(message(&answer, "flexible-set").contains("--memory 16"));
}
