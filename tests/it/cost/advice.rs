//! `--suggest`

use serde_json::{Value, json};

use super::support::{FLEET, cost, note, pick, with_prices, workload};
use crate::support::Sandbox;

fn line(sandbox: &Sandbox, flags: &str, row: &str) -> Value {
    let input = format!("instance_type,zone,count\n{row},1\n");
    let bill = cost(sandbox, &format!("--suggest {flags}"), input);
    bill.ok().json()["lines"][0].clone()
}

fn suggestion(sandbox: &Sandbox, flags: &str, row: &str) -> Value {
    line(sandbox, flags, row)["suggestion"].clone()
}

#[test]
fn each_line_gets_the_cheapest_type_that_loses_nothing_and_the_cheapest_that_does() {
    let input = format!("{FLEET}old,c4.xlarge,10\n");
    let bill = cost(&Sandbox::new(), "--suggest", &input).ok().json();
    assert_eq!(bill["total"]["hourly"], 22.774);
    let of = |key: &str| {
        let lines = bill["lines"].as_array().unwrap().iter();
        let found = lines.map(|line| line.get(key).unwrap().clone()).collect();
        pick(
            &found,
            &["instance_type", "cost", "monthly_saving", "loses/0"],
        )
    };
    let none = json!([null, null, null, null]);
    assert_eq!(
        of("suggestion"),
        json!([none, none, none, ["c6a.xlarge", 0.153, 335.8, null]])
    );
    assert_eq!(
        of("trade_off"),
        json!([
            ["m5a.2xlarge", 0.344, 1168.0, "clock_mhz"],
            ["m5ad.xlarge", 0.206, 175.2, "clock_mhz"],
            none,
            none
        ])
    );
    assert_eq!(
        of("graviton")[0],
        json!(["m6g.2xlarge", 0.308, 2219.2, "arch"])
    );
    assert_eq!(bill["commitments"], json!([]));
    note(&bill, "no-commitments");

    let page = Sandbox::new().pipe("cost - --suggest", input).ok().stdout;
    assert!(
        page.contains("They save 335.80 USD a month, 2% of the total."),
        "{page}"
    );
    assert!(
        page.contains("comes to 1679.00 USD") && page.contains("arch, clock"),
        "{page}"
    );
}

#[test]
fn suggestions_and_trade_offs_are_what_replace_finds() {
    let sandbox = Sandbox::new();
    let names = "t2.micro t3.xlarge c4.large r5d.large g4dn.xlarge c6g.large d2.xlarge inf1.xlarge";
    for name in names.split(' ').chain(["c5n.18xlarge"]) {
        let selected = sandbox
            .run(&format!("select --replace {name} --limit 0 -o json"))
            .json();
        let (lossless, cheapest) = (&selected["matches"][0], &selected["trade_offs"][0]);
        let line = line(&sandbox, "", &format!("{name},"));
        for (key, expected) in [("suggestion", lossless), ("trade_off", cheapest)] {
            let both = json!([line[key], expected]);
            let both = pick(&both, &["instance_type", "loses"]);
            assert_eq!(both[0], both[1], "{name}: {key}");
        }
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
    let cheapest = &sandbox.select("--replace m5.xlarge")["trade_offs"][0];
    assert_eq!(cheapest["instance_type"], "inf1.2xlarge");
    assert_eq!(
        line(&sandbox, "", "m5.xlarge,")["trade_off"]["instance_type"],
        "m5a.xlarge"
    );
}

#[test]
fn filters_narrow_and_only_the_architecture_overrides() {
    let sandbox = Sandbox::new();
    let best = |flags| {
        let found = suggestion(&sandbox, flags, "m4.large,");
        json!([found["instance_type"], found["loses"]])
    };
    assert_eq!(best("--exclude m5a.*"), json!(["m6a.large", []]));
    assert_eq!(best("--cpu 1"), json!(["m5a.large", []]));
    assert_eq!(best("--memory ..4"), json!([null, null]));
    let moved = json!([line(&sandbox, "--arch arm64", "m4.large,")]);
    assert_eq!(
        pick(
            &moved,
            &["suggestion", "trade_off/instance_type", "trade_off/loses/0"]
        ),
        json!([[null, "m6g.large", "arch"]])
    );
}

#[test]
fn spot_is_suggested_on_request_and_where_it_is_sold() {
    let sandbox = with_prices("us-east-1,spot,use1-az1,m4.large,0.03\n");
    let best = |flags, row| {
        let found = suggestion(&sandbox, flags, row);
        json!([found["instance_type"], found["capacity_type"]])
    };
    let on_demand = json!(["m5a.large", "on-demand"]);
    assert_eq!(best("", "m4.large,use1-az1"), on_demand);
    assert_eq!(
        best("--capacity any", "m4.large,use1-az1"),
        json!(["m4.large", "spot"])
    );
    assert_eq!(best("--capacity any", "m4.large,use1-az2"), on_demand);
    assert_eq!(
        best("--capacity spot", "m4.large,use1-az2"),
        json!([null, null])
    );
    let lacking = cost(&Sandbox::new(), "--suggest --capacity spot", FLEET);
    note(&lacking.ok().json(), "no-spot-prices");
}

#[test]
fn a_spot_suggestion_is_priced_as_its_line_is() {
    // m5a.large is the cheapest in one zone, and the most expensive in the other two.
    let sandbox = with_prices(
        "us-east-1,spot,use1-az1,m4.large,0.02\nus-east-1,spot,use1-az2,m4.large,0.04\n\
         us-east-1,spot,use1-az1,m5a.large,0.01\nus-east-1,spot,use1-az2,m5a.large,0.05\n\
         us-east-1,spot,use1-az4,m5a.large,0.06\nus-east-1,spot,use1-az1,m6a.large,0.03\n",
    );
    let input = "instance_type,count,capacity_type\nm4.large,1,spot\n";
    let bill = cost(&sandbox, "--suggest --capacity spot", input)
        .ok()
        .json();
    assert_eq!(
        pick(
            &bill["lines"],
            &["suggestion/instance_type", "suggestion/monthly_saving"]
        ),
        json!([["m6a.large", 7.3]])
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
    let bill = output.json();
    note(&bill, "no-suggestion-unknown-hardware");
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
        let bill = cost(&Sandbox::new(), "--suggest --rules kip", &web)
            .ok()
            .json();
        let found = pick(&bill["lines"], &["suggestion", "graviton/instance_type"]);
        assert_eq!(found, json!([[null, graviton]]), "{key}");
        let planned = cost(&Sandbox::new(), "--suggest", &web).ok().json();
        assert_eq!(
            planned["lines"][0]["graviton"].is_null(),
            graviton.is_null(),
            "{key}"
        );
    }
}
