//! Spot offers, `--unavailable` and `--replace`.

use serde_json::{Value, json};

use crate::select::{message, unmet};
use crate::support::{Sandbox, codes, names, note};

/// The baked-in catalog with these spot prices, each `ZONE,TYPE,PRICE`. No zone is a region-wide
/// figure.
fn with_spot(rows: &[&str]) -> Sandbox {
    let rows: String = rows
        .iter()
        .map(|row| format!("us-east-1,spot,{row}\n"))
        .collect();
    let sandbox = Sandbox::new();
    sandbox.write(
        "spot.csv",
        format!("region,capacity_type,zone_id,instance_type,price\n{rows}"),
    );
    sandbox.run("import spot.csv").ok();
    sandbox
}

fn best(answer: &Value) -> Value {
    let found = &answer["matches"][0];
    json!([
        found["instance_type"],
        found["capacity_type"],
        found["cost"]
    ])
}

#[test]
fn a_type_without_a_spot_offer_replaces_a_node_on_demand() {
    let sandbox = with_spot(&["use1-az1,c5.2xlarge,0.15"]);
    let answer =
        sandbox.select("--include 'c5.*' --cpu 2 --capacity any --replace c5.2xlarge -z use1-az1");
    assert_eq!(best(&answer), json!(["c5.large", "on-demand", 0.085]));
    assert_eq!(answer["matches"][0]["saving"], 0.255);
    assert_eq!(names(&answer), ["c5.large", "c5.2xlarge", "c5.xlarge"]);
    let against_spot = sandbox
        .select("--include 'c5.*' --cpu 2 --capacity any --replace c5.2xlarge:spot -z use1-az1");
    assert_eq!(names(&against_spot), ["c5.large"]);
}

#[test]
fn a_node_that_is_already_the_cheapest_is_told_so() {
    let answer = Sandbox::new()
        .run("select -o json --include 'c5.*' --cpu 2 --replace c5.large")
        .exits(1)
        .json();
    assert!(crate::support::codes(&answer).contains(&"no-cheaper-type"));
}

#[test]
fn spot_must_be_sold_in_every_zone_and_ranks_by_the_highest() {
    let sandbox = with_spot(&[
        "use1-az1,c5.large,0.01",
        "use1-az2,c5.large,0.05",
        "use1-az1,m5.large,0.03",
        "use1-az2,m5.large,0.04",
        "use1-az1,r5.large,0.02",
    ]);
    let every = sandbox.select("--capacity spot -z use1-az1,use1-az2");
    assert_eq!(
        (names(&every), best(&every)),
        (
            vec!["m5.large", "c5.large"],
            json!(["m5.large", "spot", 0.04])
        )
    );
    let any = sandbox.select("--capacity spot -z use1-az1,use1-az2 --any-zone");
    assert_eq!(
        (names(&any), &any["matches"][0]["zones"]),
        (
            vec!["c5.large", "r5.large", "m5.large"],
            &json!(["use1-az1"])
        )
    );
    let why = &sandbox.select("--capacity spot -z use1-az2 --why r5.large")["why"];
    assert!(
        why.as_str().unwrap().contains(
            "no spot offer in the zones asked for [--zones use1-az2], but only in use1-az1"
        ),
        "{why}"
    );
}

#[test]
fn spot_is_not_assumed_to_be_cheaper() {
    let answer = with_spot(&["use1-az1,c5.large,0.09"]).select("--include c5.large --capacity any");
    assert_eq!(best(&answer), json!(["c5.large", "on-demand", 0.085]));
}

#[test]
fn a_region_wide_price_stands_in_only_where_there_are_none_by_zone() {
    let wide = with_spot(&[",c5.large,0.02"]).select("--capacity spot -z use1-az1");
    assert_eq!(best(&wide), json!(["c5.large", "spot", 0.02]));
    assert!(codes(&wide).contains(&"region-wide-spot"));
    assert_eq!(
        names(&with_spot(&[",c5.large,0.02", "use1-az1,m5.large,0.04"]).select("--capacity spot")),
        ["m5.large"]
    );
}

#[test]
fn without_spot_prices_the_answer_says_how_to_get_them() {
    let sandbox = Sandbox::new();
    let answer = unmet(&sandbox, "--capacity spot");
    assert_eq!(note(&answer, "no-spot-prices")["subjects"][0], "us-east-1");
    assert!(message(&answer, "no-spot-prices").contains("`ec2db update"));
    let any = sandbox.select("--capacity any --include c5.large");
    assert_eq!(best(&any), json!(["c5.large", "on-demand", 0.085]));
    assert!(codes(&any).contains(&"no-spot-prices"));
}

#[test]
fn an_unavailable_pool_takes_only_itself_away() {
    let sandbox = with_spot(&[
        "use1-az1,c5.large,0.01",
        "use1-az2,c5.large,0.02",
        "use1-az1,m5.large,0.03",
    ]);
    let without = |pools| {
        best(&sandbox.select(&format!(
            "--include c5.large,m5.large --capacity any --unavailable {pools}"
        )))
    };
    assert_eq!(
        without("c5.large:use1-az1:on-demand"),
        json!(["c5.large", "spot", 0.01])
    );
    assert_eq!(
        without("c5.large:use1-az1:spot"),
        json!(["c5.large", "spot", 0.02])
    );
    assert_eq!(without("c5.large"), json!(["m5.large", "spot", 0.03]));
    assert_eq!(
        without("'*:*:spot'"),
        json!(["c5.large", "on-demand", 0.085])
    );
    assert_eq!(
        without("'c5.*:*:spot,*:use1-az1'"),
        json!(["c5.large", "on-demand", 0.085])
    );
}

#[test]
fn a_running_node_pays_for_no_more_cpu_than_it_has() {
    // 0.0104, and 0.05 for each of the 1.8 vCPUs above its baseline.
    Sandbox::new()
        .run("select --replace t3.micro --cpu 8")
        .exits(1)
        .says("0.1004 an hour");
}

#[test]
fn each_region_is_held_against_its_own_running_node() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(
            "import -",
            "region,instance_type,price\nsa-east-1,m6i.large,0.12",
        )
        .ok();
    let filters =
        "-z use1-az1,sae1-az1 --any-zone --replace m5.large --include m5.large,m6i.large --limit 1";
    assert_eq!(sandbox.select(filters)["matches"][0]["region"], "sa-east-1");
}
