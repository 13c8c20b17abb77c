//! One type or several, as `show` prints them.

use serde_json::json;

use super::{assert_has, import, lines, pick};
use crate::support::{Sandbox, note};

#[test]
fn show_gives_the_card_the_zones_and_the_prices() {
    let sandbox = Sandbox::new();
    let card = lines(&sandbox.run("show g4dn.xlarge").ok());
    let answer = sandbox.run("show g4dn.xlarge -r us-east-1 -o json").json();
    assert_eq!(
        note(&answer, "stale-prices")["subjects"],
        json!(["us-east-1"])
    );
    let price = "On-demand 0.5260 USD/h, 383.98 a month in us-east-1, of 2025-03-02";
    assert_has(
        &card,
        &[
            "vCPUs 4",
            "Memory 16 GiB",
            "Clock 2.5 GHz",
            "GPU model t4",
            "Local storage 125 GB",
            price,
        ],
    );
    assert!(
        card.iter()
            .any(|line| line.starts_with("us-east-1 use1-az ● ● · ● ● ● 0.5260 █")),
        "{card:#?}"
    );

    let profile = sandbox
        .run("show g4dn.xlarge -r us-east-1 -o json")
        .ok()
        .json();
    assert_eq!(
        (&profile["vcpus"], pick(&profile["prices"], &["price"])),
        (&json!(4), json!([[0.526]]))
    );
    let csv = sandbox
        .run("show g4dn.xlarge -r us-east-1 -o csv")
        .ok()
        .stdout;
    let row = "g4dn.xlarge,us-east-1,use1-az1 use1-az2 use1-az4 use1-az5 use1-az6,\
               linux,on-demand,,0.526,USD,";
    assert!(csv.lines().nth(1).unwrap().starts_with(row), "{csv}");
    sandbox
        .run("show g4dn.xlrage")
        .exits(2)
        .says("did you mean 'g4dn.xlarge'");
}

#[test]
fn each_currency_has_its_own_scale() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        "--empty",
        &[
            "us-east-1,m5.large,0.1",
            "eu-west-1,m5.large,0.2",
            "cn-north-1,m5.large,7,,,CNY",
        ],
    );
    let answer = sandbox.run("show m5.large -o json").json();
    let undescribed = note(&answer, "undescribed-type");
    assert_eq!(undescribed["subjects"], json!(["m5.large"]));
    let output = sandbox.run("show m5.large").ok();
    let card = lines(&output.says(undescribed["message"].as_str().unwrap()));
    let bar = |region: &str| {
        card.iter()
            .find(|line| line.starts_with(region))
            .unwrap()
            .matches('█')
            .count()
    };
    assert_eq!(
        ["us-east-1", "eu-west-1", "cn-north-1"].map(bar),
        [20, 40, 40]
    );
}

#[test]
fn several_types_stand_side_by_side_with_differences_marked() {
    let sandbox = Sandbox::new();
    let table = lines(&sandbox.run("show m5.large m6g.large").ok());
    assert_has(
        &table,
        &[
            "vCPUs 2 2",
            "≠ Architecture x86_64 arm64",
            "≠ us-east-1 0.0960 USD/h 0.0770 USD/h",
        ],
    );
    let many = lines(
        &sandbox
            .run("show m5.large m6g.large t3.nano p5.48xlarge inf2.xlarge u-6tb1.112xlarge")
            .ok(),
    );
    let sizes = many
        .iter()
        .filter_map(|line| line.strip_prefix("≠ vCPUs "))
        .collect::<Vec<_>>()
        .join(" ");
    assert_eq!(sizes, "2 2 2 192 4 448");
    assert_eq!(
        sandbox
            .run("show m5.large m6g.large -o json")
            .ok()
            .json_lines()
            .len(),
        2
    );
}
