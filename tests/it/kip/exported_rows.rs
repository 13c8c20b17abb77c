//! Which rows an export has, and what is in them.

use serde_json::json;

use ec2db::{Arch, KipFormat, Requirements};

use super::{baked_in_notes, catalog_of, exported, notes, row, rows};
use crate::support::Sandbox;

#[test]
fn a_row_has_kips_keys_and_units() {
    let rows = exported(&Sandbox::new(), "");
    let t3 = json!({"instanceType": "t3.large", "price": 0.0832, "spotPrice": 0.0832, "memory": 8, "cpu": 2, "gpu": 0,
        "burstable": true, "baseline": 0.6, "generation": "current", "architecture": "amd64", "supportedGPUTypes": {}});
    assert_eq!(rows["t3.large"], t3);
    assert_eq!(rows["g4dn.12xlarge"]["gpu"], 4);
    assert_eq!(rows["g4dn.12xlarge"]["supportedGPUTypes"], json!({"t4": 4}));
    assert_eq!(rows["g4dn.12xlarge"]["baseline"], 48);
    assert_eq!(
        (&rows["c3.large"]["memory"], &rows["c3.large"]["generation"]),
        (&json!(3.75), &json!("previous"))
    );
    assert_eq!(
        (
            &rows["t1.micro"]["burstable"],
            &rows["t1.micro"]["baseline"]
        ),
        (&json!(true), &json!(0))
    );
}

#[test]
fn every_row_of_every_region_decodes_in_go_and_boots() {
    let sandbox = Sandbox::new();
    let output = sandbox.run("export kip -v").ok();
    let notes = baked_in_notes(Requirements::new());
    assert_eq!(notes["kip-unknown-baseline"], ["t1.micro"]);
    assert!(notes.contains_key("stale-prices"));
    assert_eq!(output.stderr.lines().count(), notes.len());
    assert_eq!(output.stdout, sandbox.run("export kip").stdout);
    let file = output.json();
    assert_eq!(file.as_object().unwrap().len(), 34);
    let graviton = regex::Regex::new(r"^(a1|mac|[a-z]+\d+g)").unwrap();
    for rows in file
        .as_object()
        .unwrap()
        .values()
        .map(|rows| rows.as_array().unwrap())
    {
        assert!(!rows.is_empty() && rows.is_sorted_by_key(|row| row["instanceType"].as_str()));
        for row in rows {
            assert!(
                row["cpu"].is_u64() && row["gpu"].is_u64() && row["price"].as_f64().unwrap() > 0.0,
                "{row}"
            );
            assert!(
                !graviton.is_match(row["instanceType"].as_str().unwrap()),
                "{row}"
            );
        }
    }
}

#[test]
fn arm_is_opt_in_and_macs_slices_and_strangers_stay_harmless() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "new.csv",
        "instance_type,price\nmac1.metal,1.083\ng6f.large,0.202\nzz9.large,0.001\n",
    );
    sandbox.run("import -r us-east-1 new.csv").ok();
    let rows = exported(&sandbox, "--arch amd64,arm64 --include-unconfirmed");
    assert_eq!(rows["m7g.large"]["architecture"], "arm64");
    assert_eq!(
        (
            &rows["g6f.large"]["gpu"],
            &rows["g6f.large"]["supportedGPUTypes"]
        ),
        (&json!(0), &json!({}))
    );
    assert!(!rows.contains_key("mac1.metal") && !rows.contains_key("zz9.large"));
    let arm = Requirements::new().region("us-east-1").arch(Arch::Arm64);
    assert!(baked_in_notes(arm).contains_key("kip-arm-rows"));
    sandbox
        .run("export kip --arch x86_64_mac")
        .exits(2)
        .says("a Mac");
    sandbox
        .run("export kip --arch amd46")
        .exits(2)
        .says("did you mean 'amd64'");
}

#[test]
fn zones_and_offerings_decide_what_is_exported() {
    let sandbox = Sandbox::new();
    let everywhere = exported(&sandbox, "--zones use1-az1,use1-az3");
    assert!(everywhere.contains_key("m4.xlarge") && !everywhere.contains_key("m5a.xlarge"));
    let by_name = sandbox.run("export kip --zones us-east-1a").ok().json();
    let named = baked_in_notes(Requirements::new().zone("us-east-1a"));
    assert_eq!(named["borrowed-zone-names"], ["us-east-1"]);
    assert_eq!(
        Vec::from_iter(by_name.as_object().unwrap().keys()),
        ["us-east-1"]
    );
    sandbox
        .run("export kip -r eu-west-1 --zones use1-az1")
        .exits(2)
        .says("is in us-east-1");
    sandbox
        .run("export kip -r us-east-1,eu-west-1 --zones use1-az1")
        .exits(2)
        .says("no zone of eu-west-1");

    let offering = json!({"InstanceType": "m5.large", "LocationType": "availability-zone-id", "Location": "use1-az1"});
    sandbox.write(
        "offered.json",
        json!({"InstanceTypeOfferings": [offering]}).to_string(),
    );
    sandbox.write(
        "kip.json",
        json!({"us-east-1": [row("m5.large", 0.096, 0.03), row("m4.large", 0.1, 0.1)]}).to_string(),
    );
    sandbox
        .run("import --empty -r us-east-1 kip.json offered.json")
        .ok();
    let confirmed = sandbox
        .run("export kip -v")
        .ok()
        .says("1 unconfirmed row")
        .json();
    let notes = notes(&catalog_of(&sandbox), Requirements::new(), KipFormat::Json);
    assert!(notes.contains_key("kip-unconfirmed-left-out"));
    assert_eq!(
        Vec::from_iter(rows(&confirmed, "us-east-1").keys()),
        ["m5.large"]
    );
    assert_eq!(
        Vec::from_iter(exported(&sandbox, "--include-unconfirmed").keys()),
        ["m4.large", "m5.large"]
    );
}

#[test]
fn the_spot_price_is_the_lowest_zones_and_never_above_the_price() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "spot.csv",
        "zone_id,instance_type,capacity_type,price\nuse1-az1,m5.large,spot,0.04\nuse1-az2,m5.large,spot,0.03\n\
         use1-az1,c5.large,spot,0.5\n",
    );
    sandbox.run("import -r us-east-1 spot.csv").ok();
    let rows = exported(&sandbox, "");
    assert_eq!(
        (
            &rows["m5.large"]["spotPrice"],
            &rows["c5.large"]["spotPrice"]
        ),
        (&json!(0.03), &json!(0.085))
    );
    assert_eq!(
        exported(&sandbox, "-z use1-az1")["m5.large"]["spotPrice"],
        0.04
    );
}

#[test]
fn a_spot_price_does_not_count_in_a_zone_that_lacks_the_type() {
    let sandbox = Sandbox::new();
    let spot = "zone_id,instance_type,capacity_type,price\n\
                use1-az1,m5a.xlarge,spot,0.08\nuse1-az3,m5a.xlarge,spot,0.01\n";
    sandbox.pipe("import -r us-east-1 -", spot).ok();
    assert_eq!(exported(&sandbox, "")["m5a.xlarge"]["spotPrice"], 0.08);
}

#[test]
fn under_a_commitment_the_age_is_that_of_its_rate() {
    let sandbox = Sandbox::new();
    let released = crate::support::project("tests/fixtures/catalog-v2.sqlite");
    sandbox.write("c.sqlite", std::fs::read(released).unwrap());
    let today = "region,instance_type,price\nus-east-1,m5.large,0.09\n";
    sandbox.pipe("import --db c.sqlite -", today).ok();
    let export = "export kip --db c.sqlite -r us-east-1 --include m5.large --max-age 7d";
    sandbox.run(export).ok();
    let committed = sandbox.run(&format!("{export} --commitment ec2:3yr:all-upfront"));
    committed.exits(2).says("--max-age");
}
