//! `--suggest`

use serde_json::{Value, json};

use super::support::{FLEET, cost, pick, with_plans, with_prices, workload};
use crate::support::Sandbox;

fn suggestion(sandbox: &Sandbox, flags: &str, row: &str) -> Value {
    let input = format!("instance_type,zone,count\n{row},1\n");
    let bill = cost(sandbox, &format!("--suggest {flags}"), input)
        .ok()
        .json();
    bill["lines"][0]["suggestion"].clone()
}

#[test]
fn each_line_gets_the_cheapest_type_that_loses_nothing() {
    let output = cost(&Sandbox::new(), "--suggest", FLEET).ok();
    let bill = output.says("--commitments` loads them").json();
    assert_eq!(bill["total"]["hourly"], 20.784);
    let parts = ["instance_type", "cost", "monthly_saving", "loses"];
    let of = |key: &str| {
        let lines = bill["lines"].as_array().unwrap().iter();
        pick(&lines.map(|line| line[key].clone()).collect(), &parts)
    };
    let none = json!([null, null, null, null]);
    assert_eq!(
        of("suggestion"),
        json!([
            ["m5a.2xlarge", 0.344, 1168.0, []],
            ["m5ad.xlarge", 0.206, 175.2, []],
            none
        ])
    );
    assert_eq!(
        of("graviton")[0],
        json!(["m6g.2xlarge", 0.308, 2219.2, ["arch"]])
    );
    assert_eq!(bill["lines"][2].get("suggestion"), Some(&Value::Null));
    assert_eq!(bill["commitments"], json!([]));
}

#[test]
fn a_suggestion_is_what_replace_alone_finds_first() {
    let sandbox = Sandbox::new();
    let names = [
        "t2.micro",
        "t3.xlarge",
        "c4.large",
        "r5d.large",
        "g4dn.xlarge",
        "c6g.large",
    ];
    for name in names
        .into_iter()
        .chain(["d2.xlarge", "inf1.xlarge", "c5n.18xlarge"])
    {
        let selected = sandbox
            .run(&format!("select --replace {name} -o json"))
            .json();
        let suggested = suggestion(&sandbox, "", &format!("{name},"));
        assert_eq!(
            suggested["instance_type"], selected["matches"][0]["instance_type"],
            "{name}"
        );
    }
}

#[test]
fn a_suggestion_is_offered_in_every_zone_of_its_line() {
    let sandbox = Sandbox::new();
    let best = |rows| suggestion(&sandbox, "", rows)["instance_type"].clone();
    assert_eq!(best("m4.large,use1-az1"), "m5a.large");
    // use1-az3 has no type that is newer than m4.
    assert_eq!(best("m4.large,use1-az1,1\nm4.large,use1-az3"), Value::Null);
    assert_eq!(
        suggestion(&sandbox, "-z use1-az3", "m4.large,"),
        Value::Null
    );
}

#[test]
fn a_standard_machine_stays_in_its_quota() {
    let sandbox = Sandbox::new();
    let prices = "m5.xlarge,0.2\ninf1.2xlarge,0.05\nm5a.xlarge,0.17\n";
    let prices: String = prices
        .lines()
        .map(|it| format!("us-east-1,{it}\n"))
        .collect();
    sandbox.write(
        "prices.csv",
        format!("region,instance_type,price\n{prices}"),
    );
    sandbox.run("import --force prices.csv").ok();
    let cheapest = &sandbox.select("--replace m5.xlarge")["matches"][0];
    assert_eq!(cheapest["instance_type"], "inf1.2xlarge");
    assert_eq!(
        suggestion(&sandbox, "", "m5.xlarge,")["instance_type"],
        "m5a.xlarge"
    );
}

#[test]
fn filters_narrow_and_only_the_architecture_overrides() {
    let sandbox = Sandbox::new();
    let best = |flags| {
        let found = suggestion(&sandbox, flags, "m5.large,");
        json!([found["instance_type"], found["loses"]])
    };
    assert_eq!(best("--exclude m5a.*"), json!(["m6a.large", []]));
    assert_eq!(best("--cpu 1"), json!(["m5a.large", []]));
    assert_eq!(best("--memory ..4"), json!([null, null]));
    assert_eq!(best("--arch arm64"), json!(["m6g.large", ["arch"]]));
    cost(&sandbox, "--exclude m5a.*", FLEET)
        .ok()
        .says("they narrow --suggest");
}

#[test]
fn spot_is_suggested_on_request_and_where_it_is_sold() {
    let sandbox = with_prices("us-east-1,spot,use1-az1,m5.large,0.03\n");
    let best = |flags, row| {
        let found = suggestion(&sandbox, flags, row);
        json!([found["instance_type"], found["capacity_type"]])
    };
    let on_demand = json!(["m5a.large", "on-demand"]);
    assert_eq!(best("", "m5.large,use1-az1"), on_demand);
    assert_eq!(
        best("--capacity any", "m5.large,use1-az1"),
        json!(["m5.large", "spot"])
    );
    assert_eq!(best("--capacity any", "m5.large,use1-az2"), on_demand);
    assert_eq!(
        best("--capacity spot", "m5.large,use1-az2"),
        json!([null, null])
    );
    cost(&Sandbox::new(), "--suggest --capacity spot", FLEET)
        .ok()
        .says("no linux spot prices");
}

#[test]
fn the_total_is_given_under_each_loaded_commitment() {
    let input = "instance_type,count\nm5.large,10\nc5.large,2\n";
    let bill = cost(&with_plans(), "--suggest", input).ok().json();
    assert_eq!(
        pick(
            &bill["commitments"],
            &["commitment", "hourly", "upfront", "uncovered"]
        ),
        json!([
            ["compute:3yr:all-upfront", 0.57, 10512.0, 2],
            ["compute:1yr:no-upfront", 0.82, 0.0, 0],
        ])
    );
}

#[test]
fn nothing_is_suggested_from_a_catalog_that_cannot_tell_what_would_be_lost() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "kip.json",
        sandbox.run("export kip -r us-east-1").ok().stdout,
    );
    let output = cost(&sandbox, "--suggest --db kip.json", FLEET).ok();
    let bill = output.says("lacks some of the type's hardware").json();
    assert_eq!(bill["total"]["hourly"], 20.784);
    assert_eq!(bill["lines"][0]["suggestion"], Value::Null);
}

#[test]
fn a_pod_that_chooses_its_hardware_keeps_it() {
    for (key, value, graviton) in [
        ("kubernetes.io/arch", "amd64", json!("c6g.large")),
        (
            "karpenter.k8s.aws/instance-cpu-manufacturer",
            "intel",
            json!(null),
        ),
        ("node.kubernetes.io/instance-type", "m5.xlarge", json!(null)),
    ] {
        let mut web = workload("Deployment", "web", json!({}));
        web["spec"]["template"]["spec"]["nodeSelector"][key] = json!(value);
        let bill = cost(&Sandbox::new(), "--suggest", web).ok().json();
        let found = pick(&bill["lines"], &["suggestion", "graviton/instance_type"]);
        assert_eq!(found, json!([[null, graviton]]), "{key}");
    }
}
