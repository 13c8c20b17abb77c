//! Each machine at its own price, or at none.

use serde_json::{Value, json};

use super::support::{
    FLEET, cost, instance, pick, reservations, with_plans, with_prices, workload,
};
use crate::support::Sandbox;

fn spot(id: usize, zone_id: &str) -> Value {
    let mut instance = instance(id, "m5.large", "us-east-1a");
    instance["Placement"]["AvailabilityZoneId"] = json!(zone_id);
    instance["InstanceLifecycle"] = json!("spot");
    instance
}

fn group(desired: u32, overrides: Value, distribution: Value) -> Value {
    json!({"AutoScalingGroups": [{
        "AutoScalingGroupName": "web",
        "DesiredCapacity": desired,
        "AvailabilityZones": ["us-east-1a"],
        "MixedInstancesPolicy": {
            "LaunchTemplate": {"Overrides": overrides},
            "InstancesDistribution": distribution,
        },
    }]})
}

#[test]
fn like_machines_are_one_line_and_the_dearest_is_first() {
    let input = reservations([
        instance(1, "m5.large", "eu-west-1a"),
        instance(2, "m5.large", "us-east-1a"),
        instance(3, "m5.large", "us-east-1b"),
        instance(4, "t3.medium", "us-east-1b"),
    ]);
    // The flag stands only for machines that name no region.
    let bill = cost(&Sandbox::new(), "-r us-west-1", input).ok().json();
    assert_eq!(
        pick(
            &bill["lines"],
            &["region", "instance_type", "count", "cost"]
        ),
        json!([
            ["us-east-1", "m5.large", 2, 0.096],
            ["eu-west-1", "m5.large", 1, 0.107],
            ["us-east-1", "t3.medium", 1, 0.0416],
        ])
    );
    assert_eq!(bill["total"]["hourly"], 0.3406);
}

#[test]
fn the_region_flag_stands_for_machines_that_name_none() {
    let (sandbox, input) = (Sandbox::new(), "instance_type,count\nm5.large,1\n");
    for flags in ["-r eu-west-1", "-r ireland", "-z euw1-az1"] {
        assert_eq!(
            cost(&sandbox, flags, input).ok().json()["total"]["hourly"],
            0.107
        );
    }
    cost(&sandbox, "-r all", input).exits(2).says("one region");
}

#[test]
fn spot_is_priced_in_its_own_zone_and_nowhere_else() {
    let sandbox = with_prices(
        "us-east-1,spot,use1-az1,m5.large,0.03\nus-east-1,spot,use1-az2,m5.large,0.05\n",
    );
    let input = reservations([
        spot(1, "use1-az1"),
        spot(2, "use1-az2"),
        spot(3, "use1-az4"),
    ]);
    let bill = cost(&sandbox, "--discount *=50", input).exits(1).json();
    assert_eq!(
        pick(&bill["lines"], &["zones/0", "cost"]),
        json!([["use1-az2", 0.05], ["use1-az1", 0.03], ["use1-az4", null]])
    );
    assert_eq!(
        pick(&json!([bill["total"]]), &["hourly", "unpriced"]),
        json!([[0.08, 1]])
    );
}

#[test]
fn nothing_is_priced_as_something_else() {
    let with = |key: &str, value: &str| {
        let mut odd = instance(2, "m5.large", "us-east-1a");
        match key {
            "Tenancy" | "AvailabilityZone" => odd["Placement"][key] = json!(value),
            _ => odd[key] = json!(value),
        }
        reservations([instance(1, "m5.large", "us-east-1a"), odd])
    };
    for input in [
        with("InstanceLifecycle", "spot"),
        with("InstanceLifecycle", "capacity-block"),
        with("Platform", "windows"),
        with("Tenancy", "dedicated"),
        with("Tenancy", "host"),
        with("AvailabilityZone", "us-east-1-bos-1a"),
        with("AvailabilityZone", "cn-north-1a"),
        with("InstanceType", "m5.lrage"),
        with("InstanceType", "m8i.large"),
    ] {
        let sandbox = Sandbox::new();
        let bill = cost(&sandbox, "", &input).exits(1).says("no price").json();
        assert_eq!(
            pick(&bill["lines"], &["cost"]),
            json!([[0.096], [null]]),
            "{input}"
        );
        let table = sandbox.pipe("cost -", input.to_string()).stdout;
        assert!(table.contains("at least 70.08 USD"), "{table}");
    }
}

#[test]
fn two_currencies_are_never_added() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "cn.csv",
        "region,instance_type,price,currency\ncn-north-1,m5.large,0.7,CNY\n",
    );
    sandbox.run("import cn.csv").ok();
    let input = "instance_type,count,region\nm5.large,1,cn-north-1\nm5.large,1,us-east-1\n";
    let bill = cost(&sandbox, "", input).exits(1).json();
    assert_eq!(bill["total"]["hourly"], Value::Null);
    assert_eq!(
        pick(&bill["totals"], &["currency", "hourly"]),
        json!([["CNY", 0.7], ["USD", 0.096]])
    );
    cost(&sandbox, "--budget 9999", input)
        .exits(2)
        .says("several currencies");
    let groups = cost(&sandbox, "--group-by type", input).json()["groups"].clone();
    assert_eq!(pick(&groups, &["currency"]), json!([["CNY"], ["USD"]]));
}

#[test]
fn a_discount_and_a_commitment_apply() {
    let bill = cost(&Sandbox::new(), "--discount m5.*=25", FLEET)
        .ok()
        .json();
    assert_eq!(bill["total"]["hourly"], 16.944);

    let input = "instance_type,count\nm5.large,10\nc5.large,1\n";
    let flags = "--commitment compute:3yr:all-upfront";
    let sandbox = with_plans();
    let bill = cost(&sandbox, flags, input)
        .ok()
        .says("1 machine without")
        .json();
    assert_eq!(
        pick(&bill["lines"], &["cost", "commitment", "upfront"]),
        json!([
            [0.04, "compute:3yr:all-upfront", 1051.2],
            [0.085, null, null]
        ])
    );
    cost(&Sandbox::new(), flags, input)
        .exits(2)
        .says("--commitments` loads them");
}

#[test]
fn a_pod_pays_for_its_credits_under_any_commitment() {
    // t3a.nano has 100m of its own, and each further vCPU costs 0.05.
    let mut small = workload("Deployment", "web", json!({}));
    let resources = json!({"limits": {"cpu": "120m", "memory": "100Mi"}});
    small["spec"]["template"]["spec"]["containers"][0]["resources"] = resources;
    let bill = cost(&with_plans(), "--suggest", small).ok().json();
    assert_eq!(bill["total"]["hourly"], 0.0057);
    assert_eq!(bill["commitments"][0]["hourly"], 0.004);
}

#[test]
fn a_group_takes_the_type_that_fills_it_for_the_least() {
    let overrides = json!([
        {"InstanceType": "c5.2xlarge", "WeightedCapacity": "4"},
        {"InstanceType": "m5.large", "WeightedCapacity": "1"},
    ]);
    let line = |desired| {
        let output = cost(
            &Sandbox::new(),
            "",
            group(desired, overrides.clone(), json!({})),
        );
        let bill = output.ok().says("the cheapest is taken").json();
        pick(&bill["lines"], &["instance_type", "count", "hourly"])
    };
    assert_eq!(line(8), json!([["c5.2xlarge", 2, 0.68]]));
    assert_eq!(line(5), json!([["m5.large", 5, 0.48]]));
}

#[test]
fn a_mixed_group_is_a_line_for_each_capacity_type() {
    let sandbox = with_prices("us-east-1,spot,,m5.large,0.03\nus-east-1,spot,,m5a.large,0.04\n");
    let overrides = json!([{"InstanceType": "m5.large"}, {"InstanceType": "m5a.large"}]);
    let shares = json!({"OnDemandBaseCapacity": 2, "OnDemandPercentageAboveBaseCapacity": 25});
    let bill = cost(&sandbox, "", group(11, overrides, shares)).ok().json();
    assert_eq!(
        pick(&bill["lines"], &["instance_type", "capacity_type", "count"]),
        json!([["m5a.large", "on-demand", 5], ["m5.large", "spot", 6]])
    );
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
fn a_type_that_its_zone_lacks_is_priced_and_fails_a_strict_check() {
    let (sandbox, input) = (
        Sandbox::new(),
        "instance_type,count,zone\nm5.large,1,use1-az3\n",
    );
    cost(&sandbox, "", input).ok().says("may fail to launch");
    cost(&sandbox, "--strict", input).exits(1);
}

#[test]
fn a_list_that_is_cut_off_gives_no_whole_total() {
    let mut page = reservations([instance(1, "m5.large", "us-east-1a")]);
    page["NextToken"] = json!("more");
    let bill = cost(&Sandbox::new(), "--budget 999", page).exits(1).json();
    assert_eq!(bill["total"]["complete"], false);
}

#[test]
fn a_kubernetes_list_is_whole_only_with_its_last_page() {
    let page = |name: &str, token: &str| {
        let pod = json!({"metadata": {"name": name}, "spec": {"containers": [{}]}});
        json!({"kind": "PodList", "metadata": {"continue": token}, "items": [pod]})
    };
    let (first, last) = (page("a", "more"), page("b", ""));
    let sandbox = Sandbox::new();
    let cut_off = cost(&sandbox, "", &first).exits(1).says("continue token");
    assert_eq!(cut_off.json()["total"]["complete"], false);
    let whole = cost(&sandbox, "", format!("{first}\n{last}")).ok().json();
    assert_eq!(whole["total"]["count"], 2);
}

#[test]
fn old_prices_fail_a_limit_on_their_age() {
    cost(&Sandbox::new(), "--max-age 1d", FLEET)
        .exits(2)
        .says("--max-age");
}
