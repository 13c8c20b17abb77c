//! Choosing by them. The figures are those of `expected`.

use serde_json::{Value, json};

use super::expected::EVERYTHING;
use super::{offers, plans};
use crate::select::{message, unmet};
use crate::support::{Sandbox, names, pick};

/// The baked-in hardware, with the made-up prices in place of us-east-1's.
pub fn priced() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("offer.csv", offers::csv(&offers::on_sale()));
    sandbox.write("plans.csv", plans::csv(&plans::on_sale()));
    let import = format!("import --force {EVERYTHING} offer.csv plans.csv");
    sandbox.run(&import).ok();
    sandbox
}

fn columns(answer: &Value, keys: &[&str]) -> Value {
    pick(&answer["matches"], keys)
}

#[test]
fn a_commitment_ranks_by_its_effective_rate() {
    let sandbox = priced();
    let keys = ["instance_type", "price", "cost", "commitment", "upfront"];
    let rows = |flags: &str| columns(&sandbox.select(&format!("--cpu 2 {flags}")), &keys);
    let on_demand = json!(["c5.large", 0.085, 0.085, null, null]);
    assert_eq!(
        rows(""),
        json!([on_demand, ["m5.large", 0.096, 0.096, null, null]])
    );
    let plan = "standard:3yr:all-upfront";
    let committed = json!(["m5.large", 0.096, 0.03, plan, 788.4]);
    assert_eq!(
        rows(&format!("--commitment {plan}")),
        json!([committed, on_demand])
    );
    assert_eq!(
        rows(&format!("--commitment {plan} --limit 1")),
        json!([committed])
    );
    assert_eq!(
        rows(&format!("--commitment {plan} --max-price 0.05")),
        json!([committed])
    );
    assert_eq!(
        rows(&format!("--commitment {plan} --sort price")),
        json!([on_demand, committed])
    );
    // A discount is on on-demand prices alone.
    assert_eq!(
        rows(&format!("--commitment {plan} --discount '*=80'")),
        json!([["c5.large", 0.085, 0.017, null, null], committed])
    );
    let plan = "compute:1yr:no-upfront";
    assert_eq!(
        rows("--commitment compute:1yr --os windows"),
        json!([["m5.large", 0.188, 0.162, plan, 0.0]])
    );
    assert_eq!(
        rows("--commitment compute:1yr --tenancy dedicated"),
        json!([["m5.large", 0.102, 0.075, plan, 0.0]])
    );
    assert_eq!(
        rows("--tenancy dedicated"),
        json!([["m5.large", 0.102, 0.102, null, null]])
    );
}

#[test]
fn a_rate_that_is_not_loaded_is_never_passed_over_in_silence() {
    let load = "ec2db update --region us-east-1 --commitments";
    for command in ["select", "export kip -r us-east-1"] {
        let line = format!("{command} --commitment compute:1yr");
        Sandbox::new().run(&line).exits(2).says(load);
    }
    let sandbox = priced();
    let other_plan = sandbox.select("--cpu 2 --commitment ec2:3yr");
    assert_eq!(columns(&other_plan, &["cost"]), json!([[0.085], [0.096]]));
    assert!(
        message(&other_plan, "no-commitment-rates").contains(load),
        "{other_plan}"
    );
    sandbox
        .run("select --commitment ec2:3yr --strict -q")
        .exits(1);
    for flags in ["--capacity any", "--replace m5.large:spot"] {
        let output = sandbox.run(&format!("select --tenancy dedicated {flags}"));
        output.says("spot is priced for shared tenancy only");
    }
    let one_type = sandbox.select("--cpu 2 --commitment ec2:1yr");
    assert!(
        message(&one_type, "at-on-demand").contains("1 match "),
        "{one_type}"
    );
    Sandbox::new()
        .run("select --tenancy dedicated")
        .exits(1)
        .says("ec2db update --region us-east-1 --tenancy dedicated");
}

#[test]
fn kip_can_choose_by_a_commitment() {
    let export = "export kip -r us-east-1 --commitment standard:1yr:all-upfront";
    let data = priced().run(export).ok().json();
    let rows = data["us-east-1"].as_array().unwrap();
    let price = |name: &str| &rows.iter().find(|row| row["instanceType"] == name).unwrap()["price"];
    assert_eq!(price("m5.large"), 0.05);
    assert_eq!(price("c5.large"), 0.085);
}

#[test]
fn a_mac_costs_its_host() {
    Sandbox::new()
        .run("select --arch arm64_mac")
        .exits(1)
        .says("--hosts");
    let answer = priced().select("--arch arm64_mac");
    assert_eq!(names(&answer), ["mac2.metal", "mac2-m2.metal"]);
    assert_eq!(columns(&answer, &["cost"]), json!([[0.65], [0.878]]));
    assert!(
        message(&answer, "mac-hosts").contains("24 hours"),
        "{answer}"
    );
    let sandbox = priced();
    assert_eq!(names(&sandbox.select("--include 'm*'")), ["m5.large"]);
    assert_eq!(
        names(&sandbox.select("--include mac2.metal")),
        ["mac2.metal"]
    );
    let dedicated = unmet(&sandbox, "--arch arm64_mac --tenancy dedicated");
    assert!(message(&dedicated, "mac-hosts").contains("--tenancy"));
}

#[test]
fn a_document_with_dedicated_tenancy_gets_the_dedicated_price() {
    let sandbox = priced();
    let template = json!({"LaunchTemplateData": {
        "InstanceType": "m5.large",
        "Placement": {"Tenancy": "dedicated"},
    }});
    sandbox.write("template.json", template.to_string());
    for flags in ["", "--tenancy dedicated"] {
        let answer = sandbox.select(&format!("-f template.json --strict {flags}"));
        assert_eq!(columns(&answer, &["cost"]), json!([[0.102]]));
    }
    sandbox
        .run("select -f template.json --tenancy shared")
        .exits(2);
}
