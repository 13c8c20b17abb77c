//! Sorting by any column, and the columns that a table shows.

use serde_json::{Value, json};

use crate::support::{Sandbox, codes, names, note};

fn headings(table: &str) -> Vec<&str> {
    let line = table.lines().find(|line| line.starts_with("TYPE"));
    line.unwrap().split_whitespace().collect()
}

fn with_spot() -> Sandbox {
    let prices = "region,capacity_type,instance_type,zone_id,price
us-east-1,spot,m5.large,use1-az1,0.031
us-east-1,spot,m5.large,use1-az2,0.042
us-east-1,spot,c5.large,use1-az1,0.035
us-east-1,spot,r5.large,use1-az1,0.036
us-east-1,spot,m6i.large,use1-az1,0.01
";
    let ranges = ["<5%", "5-10%", "10-15%"].into_iter().enumerate();
    let ranges = Vec::from_iter(ranges.map(|(index, it)| json!({"index": index, "label": it})));
    let bands = json!({"m5.large": {"r": 2}, "c5.large": {"r": 1}, "r5.large": {"r": 0}});
    let advisor = json!({"ranges": ranges, "spot_advisor": {"us-east-1": {"Linux": bands}}});
    let sandbox = Sandbox::new();
    sandbox.pipe("import - --date 2025-04-01", prices).ok();
    sandbox.pipe("import -", advisor.to_string()).ok();
    sandbox
}

/// SQLite's own ORDER BY is the key.
#[test]
fn every_column_of_instance_types_sorts_both_ways_with_the_unknown_last() {
    let sandbox = Sandbox::new();
    let columns =
        sandbox.sql("SELECT name FROM pragma_table_info('instance_types') WHERE name != 'size'");
    let columns = Vec::from_iter(columns.as_array().unwrap().iter().map(|it| &it[0]));
    assert!(columns.len() > 80);
    let types = "t1.micro,m5.large,c6g.metal,g5.xlarge,inf2.xlarge,i3en.large,p4d.24xlarge";
    let listed = format!("'{}'", types.replace(',', "','"));
    let (mut requests, mut keys) = (String::new(), Vec::new());
    for (name, way) in columns.iter().flat_map(|it| [(it, "asc"), (it, "desc")]) {
        let name = name.as_str().unwrap();
        let request = json!({"name": name, "sort": format!("{name}:{way}"), "columns": name});
        requests += &format!("{request}\n");
        keys.push(format!(
            "SELECT json_group_array({name} ORDER BY {name} {way} NULLS LAST) FROM chosen"
        ));
    }
    let expected = sandbox.sql(&format!(
        "WITH chosen AS (SELECT * FROM instance_types WHERE instance_type IN ({listed})) {}",
        keys.join(" UNION ALL ")
    ));
    let batch = format!("select --batch -q --include {types}");
    let answers = sandbox.pipe(&batch, requests).ok().json_lines();
    assert_eq!(answers.len(), keys.len());
    let comparable = |value: &Value| value.as_f64().map_or(value.clone(), Value::from);
    for (answer, key) in answers.iter().zip(expected.as_array().unwrap()) {
        let name = answer["name"].as_str().unwrap();
        let key: Vec<Value> = serde_json::from_str(key[0].as_str().unwrap()).unwrap();
        let found = answer["matches"].as_array().unwrap().iter();
        let found = Vec::from_iter(found.map(|it| comparable(it.get(name).unwrap())));
        assert_eq!(found, Vec::from_iter(key.iter().map(comparable)), "{name}");
    }
}

#[test]
fn sizes_sort_from_small_to_large_and_not_by_their_names() {
    let rising = "t3.nano t3.micro t3.small t3.medium t3.large m5.xlarge m5.2xlarge m5.12xlarge \
                  m7i.24xlarge c7i.metal-24xl c7i.48xlarge c6g.metal";
    let include = rising.replace(' ', ",");
    let order = |key| {
        names(&Sandbox::new().select(&format!("--include {include} --limit 0 --sort {key}")))
            .join(" ")
    };
    assert_eq!(order("size"), rising);
    assert_eq!(order("-size"), Vec::from_iter(rising.rsplit(' ')).join(" "));
}

#[test]
fn interruption_sorts_by_the_band_and_not_by_its_label() {
    let sandbox = with_spot();
    let order =
        |key: &str| names(&sandbox.select(&format!("--capacity spot --sort {key}"))).join(" ");
    assert_eq!(
        order("interruption"),
        "r5.large c5.large m5.large m6i.large"
    );
    assert_eq!(
        order("-interruption"),
        "m5.large c5.large r5.large m6i.large"
    );
    let on_demand = sandbox.select("--sort interruption");
    assert!(codes(&on_demand).contains(&"unknown-order"));
}

#[test]
fn named_columns_replace_those_of_a_table_and_add_to_the_other_formats() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| sandbox.run(&format!("select --include m5.xlarge {flags}"));
    let table = run("--columns instance_type,Cores,cost,cost-per-core").ok();
    assert!(
        table
            .stdout
            .ends_with("TYPE       CORES  HOURLY  PER-CORE\nm5.xlarge      2  0.1920    0.0960\n")
    );
    let added = run("--columns +cores,hypervisor").ok().stdout;
    assert!(headings(&added).ends_with(&["HOURLY", "MONTHLY", "CORES", "HYPERVISOR"]));

    let usual = run("-o csv").ok().stdout;
    let more = run("-o csv --columns vcpus,cores").ok().stdout;
    for ((usual, more), end) in usual.lines().zip(more.lines()).zip([",cores", ",2"]) {
        assert_eq!(more, format!("{usual}{end}"));
    }
    let json = run("-o json --columns vcpus,gpu_model,efa,monthly").ok();
    let end = r#""score":null,"gpu_model":null,"efa":0,"monthly":140.16}]"#;
    assert!(json.stdout.contains(end), "{}", json.stdout);
    assert_eq!(json.stdout.matches("\"vcpus\"").count(), 1);
    for format in ["names", "asg", "eksctl", "karpenter"] {
        let refused = run(&format!("--columns cores -o {format}")).exits(2);
        assert_eq!(refused.says("--columns").stdout, "");
    }
    run("--columns coers").exits(2).says("did you mean 'cores'");
}

#[test]
fn what_was_filtered_or_sorted_on_stays_at_80_columns() {
    let sandbox = Sandbox::new();
    let pool = "apiVersion: karpenter.sh/v1
kind: NodePool
spec: {template: {spec: {requirements: [
  {key: karpenter.k8s.aws/instance-cpu-manufacturer, operator: In, values: [amd]}]}}}";
    sandbox.write("pool.yaml", pool);
    for (filters, kept) in [
        (
            "-r all --gpu-memory 24 --local-storage 200 --sort -ebs-iops",
            "GPU-MEMORY STORAGE EBS-IOPS",
        ),
        (
            "-r all --processor 'graviton*' --with efa --sort cost-per-gib",
            "PROCESSOR EFA PER-GIB",
        ),
        (
            "--where 'Cores > 4' --pods 100 --prefix-delegation",
            "CORES PREFIX-PODS",
        ),
        ("--cpu 2 --allocatable -z use1-az1", "ALLOC-CPU ZONE"),
        ("-f pool.yaml", "CPU-MAKER"),
    ] {
        let table = sandbox.run(&format!("select {filters}")).ok().stdout;
        let shown = headings(&table);
        assert!(kept.split(' ').all(|it| shown.contains(&it)), "{table}");
        assert!(table.lines().all(|line| line.len() <= 80), "{table}");
    }
}

#[test]
fn spot_and_on_demand_stand_side_by_side_with_their_dates() {
    let sandbox = with_spot();
    let table = |flags: &str| {
        let shown = sandbox.run(&format!("select --include m5.large {flags}"));
        Vec::from_iter(shown.ok().stdout.split_whitespace()).join(" ")
    };
    let on_demand = table("");
    assert!(on_demand.contains("prices of 2025-03-02, spot of 2025-04-01"));
    assert!(on_demand.ends_with("0.0960 0.0310 70.08"), "{on_demand}");
    // Over several zones, the highest counts.
    assert!(table("-z use1-az1,use1-az2").contains("0.0960 0.0420"));
    let lacking = sandbox.select("-r eu-west-1 --columns +spot");
    assert_eq!(note(&lacking, "no-spot-prices")["subjects"][0], "eu-west-1");
    let spot = table("--capacity spot");
    assert!(
        spot.contains("HOURLY ON-DEMAND") && spot.contains("0.0310 0.0960"),
        "{spot}"
    );
}

#[test]
fn info_fits_80_columns_with_long_names_and_spans_of_days() {
    let sandbox = Sandbox::new();
    let name = "prices-".repeat(15) + ".csv";
    for (os, day) in [("windows", "01"), ("rhel", "02"), ("ubuntu-pro", "03")] {
        let csv = format!("region,instance_type,os,price\nap-southeast-1,m5.large,{os},0.2\n");
        let import = format!("import {name} --date 2025-04-{day}");
        sandbox.write(&name, csv).run(&import).ok();
    }
    for line in ["info", "info -r ap-southeast-1"] {
        let shown = sandbox.run(line).ok().stdout;
        assert!(shown.contains("ubuntu-pro"), "{shown}");
        assert!(shown.lines().all(|line| line.len() <= 80), "{shown}");
    }
}
