//! Your own prices.

use serde_json::json;

use super::{import, pick};
use crate::support::{Sandbox, names};

#[test]
fn a_discount_changes_the_cost_and_the_rank_but_not_the_price() {
    let sandbox = Sandbox::new();
    let answer = sandbox.select("--include m5a.large,m6i.large --discount 'm6i.*=28'");
    let expected = json!([["m6i.large", 0.096, 0.06912], ["m5a.large", 0.086, 0.086]]);
    assert_eq!(
        pick(&answer["matches"], &["instance_type", "price", "cost"]),
        expected
    );
    let table = sandbox
        .run("select --include m6i.large --discount 'm6i.*=28'")
        .ok()
        .stdout;
    assert!(
        table.contains("0.096") && table.contains("0.06912"),
        "{table}"
    );
    // The winner lists far above the first rows that the search meets.
    assert_eq!(
        names(
            &sandbox.select("--cpu 2 --limit 1 --discount 'm6i.*=28' --discount 'r5.metal=99.9'")
        ),
        ["r5.metal"]
    );
    for bad in ["m6i.*", "m6i.*=x", "m6i.*=101", "m6i.*=-1"] {
        sandbox
            .run(&format!("select --discount '{bad}'"))
            .exits(2)
            .says("--discount");
    }
}

#[test]
fn discounted_on_demand_can_beat_spot_which_keeps_its_price() {
    let sandbox = Sandbox::new();
    import(&sandbox, "", &["us-east-1,m6i.large,0.07,spot,use1-az1"]);
    let best = |flags: &str| {
        let answer = sandbox.select(&format!(
            "--include m6i.large --capacity any --limit 1 {flags}"
        ));
        pick(&answer["matches"], &["capacity_type", "cost"])
    };
    assert_eq!(best("--discount 'm6i.*=10'"), json!([["spot", 0.07]]));
    assert_eq!(
        best("--discount 'm6i.*=28'"),
        json!([["on-demand", 0.06912]])
    );
}
