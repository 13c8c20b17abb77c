//! Which of a group's types is priced.

use serde_json::{Value, json};

use super::support::{cost, group, note, pick, with_prices};
use crate::support::Sandbox;

fn types(names: &[&str]) -> Value {
    names
        .iter()
        .map(|name| json!({"InstanceType": name}))
        .collect()
}

fn spot_group(desired: u32, names: &[&str]) -> Value {
    let all_spot = json!({"OnDemandPercentageAboveBaseCapacity": 0});
    group(desired, types(names), all_spot)
}

/// Five pools in the group's zones, from 0.02 to 0.10, and a cheaper one outside them.
fn with_pools() -> Sandbox {
    with_prices(
        "us-east-1,spot,use1-az1,m5a.large,0.02
us-east-1,spot,use1-az2,m5a.large,0.03
us-east-1,spot,use1-az4,m5a.large,0.01
us-east-1,spot,use1-az1,m5.large,0.04
us-east-1,spot,use1-az2,m5.large,0.05
us-east-1,spot,use1-az1,m5n.large,0.10
",
    )
}

const THREE_TYPES: &[&str] = &["m5a.large", "m5.large", "m5n.large"];

#[test]
fn on_demand_takes_the_first_type_that_can_launch() {
    let line = |input: Value| {
        let bill = cost(&Sandbox::new(), "", input).json();
        pick(
            &bill["lines"],
            &["instance_type", "monthly", "monthly_high"],
        )
    };
    let listed = |names| group(1, types(names), json!({}));
    assert_eq!(
        line(listed(&["m5.large", "m5a.large"])),
        json!([["m5.large", 70.08, 70.08]])
    );
    // The first type has no price, and the second must not stand in for it.
    assert_eq!(
        line(listed(&["m8i.large", "m5.large"])),
        json!([["m8i.large", null, null]])
    );
    // use1-az3 has no type that is newer than m4.
    let mut in_old_zone = listed(&["m5.large", "m4.large"]);
    in_old_zone["AutoScalingGroups"][0]["AvailabilityZones"] = json!(["use1-az3"]);
    assert_eq!(line(in_old_zone), json!([["m4.large", 73.0, 73.0]]));
}

#[test]
fn the_lowest_price_is_that_of_the_type_that_fills_the_group_for_the_least() {
    let overrides = json!([
        {"InstanceType": "c5.2xlarge", "WeightedCapacity": "4"},
        {"InstanceType": "m5.large", "WeightedCapacity": "1"},
    ]);
    let line = |desired, flags| {
        let lowest_price = json!({"OnDemandAllocationStrategy": "lowest-price"});
        let input = group(desired, overrides.clone(), lowest_price);
        let bill = cost(&Sandbox::new(), flags, input).ok().json();
        note(&bill, "cheapest-type");
        pick(
            &bill["lines"],
            &["instance_type", "count", "hourly", "monthly_high"],
        )
    };
    assert_eq!(line(8, ""), json!([["c5.2xlarge", 2, 0.68, 496.4]]));
    // c5.2xlarge is cheaper per unit, so AWS may overshoot with two of them.
    assert_eq!(line(5, ""), json!([["m5.large", 5, 0.48, 496.4]]));
    // AWS does not know the caller's discounts.
    assert_eq!(line(8, "--discount m5.*=50"), line(8, ""));
}

#[test]
fn a_group_that_states_requirements_takes_its_cheapest_match() {
    let requirements = json!({
        "VCpuCount": {"Min": 2, "Max": 2},
        "MemoryMiB": {"Min": 8192, "Max": 8192},
        "CpuManufacturers": ["amd"],
    });
    let input = group(
        3,
        json!([{"InstanceRequirements": requirements}]),
        json!({}),
    );
    let bill = cost(&Sandbox::new(), "", input).ok().json();
    assert_eq!(
        pick(&bill["lines"], &["instance_type", "count"]),
        json!([["m5a.large", 3]])
    );
}

#[test]
fn requirements_range_up_to_the_cheapest_x86_type_since_the_image_is_unknown() {
    let requirements =
        json!({"VCpuCount": {"Min": 2, "Max": 2}, "MemoryMiB": {"Min": 8192, "Max": 8192}});
    let input = group(
        1,
        json!([{"InstanceRequirements": requirements}]),
        json!({}),
    );
    let bill = cost(&Sandbox::new(), "", input).ok().json();
    // m6g.large is 0.077 an hour, and m5a.large 0.086.
    assert_eq!(
        pick(&bill["lines"], &["monthly", "monthly_high"]),
        json!([[56.21, 62.78]])
    );
}

#[test]
fn a_mixed_group_is_a_line_for_each_capacity_type() {
    let shares = json!({"OnDemandBaseCapacity": 2, "OnDemandPercentageAboveBaseCapacity": 25});
    let bill = cost(&with_pools(), "", group(11, types(THREE_TYPES), shares))
        .ok()
        .json();
    assert_eq!(
        pick(&bill["lines"], &["instance_type", "capacity_type", "count"]),
        json!([["m5a.large", "on-demand", 5], ["m5.large", "spot", 6]])
    );
}

#[test]
fn spot_is_priced_at_the_median_pool_and_shows_its_range() {
    let (sandbox, input) = (with_pools(), spot_group(10, THREE_TYPES));
    let bill = cost(&sandbox, "", &input).ok().json();
    let figures = ["monthly_low", "monthly", "monthly_high"];
    let both = json!([bill["lines"][0], bill["total"]]);
    assert_eq!(
        pick(&both, &figures),
        json!([[146.0, 292.0, 730.0], [146.0, 292.0, 730.0]])
    );
    assert_eq!(note(&bill, "open-type")["subjects"], json!(["web"]));
    let table = sandbox
        .pipe("cost - --compute-only", input.to_string())
        .ok()
        .stdout;
    assert_eq!(table.matches("146.00 to 730.00").count(), 2, "{table}");
}

#[test]
fn the_median_is_the_cheapest_only_where_all_pools_cost_the_same() {
    let sandbox = with_prices(
        "us-east-1,spot,use1-az1,m5a.large,0.02\nus-east-1,spot,use1-az2,m5a.large,0.02\n\
         us-east-1,spot,use1-az1,m5.large,0.04\n",
    );
    let bill = cost(&sandbox, "", spot_group(1, &["m5a.large", "m5.large"]));
    assert_eq!(bill.ok().json()["total"]["hourly"], 0.04);
}

#[test]
fn limits_are_judged_by_the_top_of_the_range() {
    let (sandbox, input) = (with_pools(), spot_group(10, THREE_TYPES));
    cost(&sandbox, "--budget 730", &input).ok();
    cost(&sandbox, "--budget 729.99", &input).exits(1);

    sandbox.write("before.json", input.to_string());
    let limited = |limit: &str, after: &Value| {
        cost(
            &sandbox,
            &format!("--before before.json --max-increase {limit}"),
            after,
        )
    };
    limited("0", &input).ok();
    // One more machine may be an m5n.large, at 73.00.
    let grown = spot_group(11, THREE_TYPES);
    assert_eq!(limited("73", &grown).ok().json()["monthly_increase"], 29.2);
    limited("72.99", &grown).exits(1);
    // Ten m5.large on demand cost 700.80, and the spot that they replace may have cost 146.00.
    let on_demand = group(10, types(&["m5.large"]), json!({}));
    limited("554.8", &on_demand).ok();
    limited("554.79", &on_demand).exits(1);
}

#[test]
fn a_spot_type_without_a_price_leaves_the_range_open() {
    let input = spot_group(1, &["m5.large", "m5.24xlarge"]);
    let bill = cost(&with_pools(), "--budget 1000000", input)
        .exits(1)
        .json();
    note(&bill, "unpriced-type-in-group");
    assert_eq!(bill["total"]["complete"], false);
}
