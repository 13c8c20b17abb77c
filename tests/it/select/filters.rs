//! Every command acts on a filter or refuses it, and no value is dropped in silence.

use std::collections::{BTreeMap, BTreeSet};

use ec2db::{Catalog, PlanOptions, Requirements};
use serde_json::json;

use crate::support::{Sandbox, project};

const PODS: &str = "
{kind: Pod, metadata: {name: a}, spec: {containers: [{resources: {requests: {cpu: 1950m, memory: 2Gi}}}]}}
---
{kind: Pod, metadata: {name: b}, spec: {containers: [{name: bare}]}}
";

/// Each filter with a value that changes any answer, and the flags that it needs beside it.
const FILTERS: &[(&str, &str, &str)] = &[
    ("cpu", "48", ""),
    ("memory", "200", ""),
    ("gpus", "1", ""),
    ("exact", "", "--cpu 3"),
    ("flexible", "", ""),
    ("allocatable", "", "--cpu 4"),
    ("like", "r5.8xlarge", ""),
    ("rules", "kubernetes", "--cpu 4"),
    ("default-type", "m5.large", ""),
    ("region", "sa-east-1", ""),
    ("zones", "use1-az3", ""),
    ("any-zone", "", "--zones use1-az1,use1-az3"),
    ("unavailable", "'*'", ""),
    ("quota", "x", ""),
    ("arch", "x86_64_mac", ""),
    ("clock", "4", ""),
    ("cpu-maker", "apple", ""),
    ("processor", "ice-lake", ""),
    ("cores", "48", ""),
    ("memory-per-cpu", "16", ""),
    ("generation", "8", ""),
    ("gpu-model", "t4", ""),
    ("gpu-maker", "nvidia", ""),
    ("gpu-memory", "24", ""),
    ("gpu-memory-total", "48", ""),
    ("accelerators", "1", ""),
    ("accelerator", "inferentia", ""),
    ("network", "50", ""),
    ("interfaces", "15", ""),
    ("ebs-bandwidth", "20000", ""),
    ("ebs-iops", "80k", ""),
    ("ebs-throughput", "2500", ""),
    ("local-storage", "900", ""),
    ("disk-type", "hdd", ""),
    ("hypervisor", "xen", ""),
    ("pods", "300", ""),
    ("prefix-delegation", "", "--pods 100"),
    ("with", "metal", ""),
    ("without", "ena", ""),
    ("include", "'r5.*'", ""),
    ("exclude", "'[cmt]*'", ""),
    ("where", "'vcpus = 48'", ""),
    ("capacity", "spot", ""),
    ("credits", "ignore", "--cpu 2"),
    ("commitment", "compute:1yr", ""),
    ("os", "windows", ""),
    ("tenancy", "dedicated", ""),
    ("currency", "CNY", ""),
    ("max-price", "0.001", ""),
    ("max-interruption", "5", "--capacity spot"),
    ("discount", "'*=50'", ""),
    ("replace", "m4.xlarge", ""),
    ("as-of", "2001-01-01", ""),
    ("max-age", "1d", ""),
    ("sort", "vcpus:desc", ""),
    ("columns", "cores", ""),
    ("scores", "scores.csv", ""),
    ("limit", "2", ""),
    ("include-unpriced", "", "--include 'm8a.*'"),
    ("include-unconfirmed", "", "--include m9z.xlarge"),
    ("why", "m5.large", ""),
    ("strict", "", "--exclude m5.larg"),
    ("quiet", "", ""),
];

#[test]
fn the_cases_cover_the_manuals_table_of_filters() {
    let manual = std::fs::read_to_string(project("docs/cli.md")).unwrap();
    let (_, table) = manual.split_once("| Flag | Meaning | Also in |\n").unwrap();
    let rows = table.lines().skip(1).take_while(|row| !row.is_empty());
    let names = rows.map(|row| row.split("`--").nth(1)?.split([' ', '`']).next());
    let tried = FILTERS.iter().map(|(name, ..)| Some(*name));
    assert_eq!(BTreeSet::from_iter(names), BTreeSet::from_iter(tried));
}

/// The filters that a command refuses. Each of the others must change what it prints.
fn refused_by(command: &str) -> Vec<&'static str> {
    let sandbox = Sandbox::new();
    sandbox.write("pods.yaml", PODS);
    sandbox.write(
        "fleet.csv",
        "instance_type,count\nm4.xlarge,1\nm4.large,1\n",
    );
    sandbox.write("scores.csv", "instance_type,score\n*,1\n");
    let spot = "zone_id,instance_type,capacity_type,price\nuse1-az1,m5.xlarge,spot,0.01\n";
    sandbox.pipe("import -", spot).ok();
    // A made-up type, which has a price and which no zone offers.
    let unconfirmed = json!({"InstanceTypes": [{"InstanceType": "m9z.xlarge",
        "VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384},
        "InstanceStorageSupported": false,
        "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}}]});
    sandbox.pipe("import -", unconfirmed.to_string()).ok();
    let price = "instance_type,price\nm9z.xlarge,0.001\n";
    sandbox.pipe("import -r us-east-1 -", price).ok();
    let run = |flags: &str| {
        let output = sandbox.run(&format!("{command} {flags}"));
        (output.code, output.stdout, output.stderr)
    };
    let mut without = BTreeMap::new();
    let (mut refused, mut ignored) = (Vec::new(), Vec::new());
    // The `--limit` of a bill is no filter: it shortens tables, and JSON has every line.
    let is_filter = |it: &&(&str, _, _)| it.0 != "limit" || !command.starts_with("cost");
    for (name, value, beside) in FILTERS.iter().filter(is_filter) {
        // A bill plans nodes by Kubernetes' rules unless it is told otherwise.
        let is_bill = command.starts_with("cost");
        let value = if is_bill && *name == "rules" {
            "kip"
        } else {
            value
        };
        let (_, _, said) = &run(&format!("--{name} {value} --no-such-flag"));
        if said.contains(&format!("unexpected argument '--{name}'")) {
            refused.push(*name);
            continue;
        }
        let with = run(&format!("--{name} {value} {beside}"));
        if with.2.contains(&format!("--{name}: ")) && with.2.contains("does not take it") {
            refused.push(*name);
        } else if with == *without.entry(beside).or_insert_with(|| run(beside)) {
            ignored.push(*name);
        }
    }
    assert_eq!(ignored, [""; 0], "ignored by {command}");
    refused
}

#[test]
fn select_acts_on_every_filter_that_it_takes() {
    assert_eq!(refused_by("select -o json"), ["default-type"]);
}

#[test]
fn cost_acts_on_every_filter_that_it_takes() {
    let refused = refused_by("cost pods.yaml -o json");
    assert!(refused.contains(&"like") && !refused.contains(&"allocatable"));
}

#[test]
fn suggestions_act_on_every_filter_that_they_take() {
    let refused = refused_by("cost fleet.csv pods.yaml --suggest -o json");
    assert!(refused.contains(&"allocatable") && !refused.contains(&"generation"));
}

#[test]
fn plan_acts_on_every_filter_that_it_takes() {
    let refused = refused_by("plan pods.yaml -o json");
    assert!(refused.contains(&"any-zone") && !refused.contains(&"like"));
}

#[test]
fn the_library_refuses_a_filter_that_its_command_does_not_take() {
    let catalog = Catalog::baked_in().unwrap();
    let with = |name, value| Requirements::new().filter(name, value);
    for (error, name) in [
        (
            catalog.select(&with("default-type", "t3.nano")).err(),
            "default-type",
        ),
        (catalog.cost(PODS, &with("sort", "vcpus")).err(), "sort"),
        (
            catalog
                .plan(PODS, &with("any_zone", "true"), &PlanOptions::new())
                .err(),
            "any-zone",
        ),
    ] {
        let error = error.unwrap().to_string();
        assert!(
            error.starts_with(name) && error.contains("does not take it"),
            "{error}"
        );
    }
}

#[test]
fn a_second_value_for_a_flag_is_an_error_unless_it_takes_a_list() {
    let sandbox = Sandbox::new();
    let twice = sandbox.run("select --cpu 2 -c 4").exits(2);
    twice.says("--cpu: it is given twice, as '2' and as '4'");
    let once = sandbox.select("--cpu 2 --include m5.large,c5.large");
    let again = sandbox.select("--cpu 2 --cpu 2 --include m5.large --include c5.large");
    assert_eq!(again["matches"], once["matches"]);
}

#[test]
fn a_repeated_batch_key_counts_as_a_repeated_flag() {
    let lines = [
        r#"{"cpu":2,"cpu":4}"#,
        r#"{"max-price":1,"max_price":2}"#,
        r#"{"name":"a","name":"b"}"#,
        r#"{"include":"m5.large","include":["c5.large"]}"#,
    ];
    let output = Sandbox::new().pipe("select --batch --include r5.large", lines.join("\n"));
    let answers = output.exits(2).json_lines();
    for answer in &answers[..3] {
        assert!(answer["error"].as_str().unwrap().contains("given twice"));
        assert_eq!(answer["note_details"], json!([]));
    }
    assert_eq!(crate::support::names(&answers[3]), ["c5.large", "m5.large"]);
}
