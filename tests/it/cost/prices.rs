//! Each machine at its own price, or at none.

use serde_json::{Value, json};

use super::support::{FLEET, cost, instance, note, pick, reservations, with_prices, workload};
use crate::support::{Sandbox, codes};

fn spot(id: usize, zone_id: &str) -> Value {
    let mut instance = instance(id, "m5.large", "us-east-1a");
    instance["Placement"]["AvailabilityZoneId"] = json!(zone_id);
    instance["InstanceLifecycle"] = json!("spot");
    instance
}

#[test]
fn like_machines_are_one_line_and_the_most_expensive_is_first() {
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
fn spot_with_no_zone_is_priced_at_the_median_of_the_zones() {
    let sandbox = with_prices(
        "us-east-1,spot,use1-az1,c6a.large,0.02\nus-east-1,spot,use1-az2,c6a.large,0.03\n\
         us-east-1,spot,use1-az4,c6a.large,0.07\n",
    );
    let row = "instance_type,count,capacity_type\nc6a.large,1,spot\n".to_string();
    let pod = workload("Deployment", "web", json!({})).to_string();
    for input in [row, pod] {
        let figures = |flags: &str| {
            let bill = cost(
                &sandbox,
                &format!("--capacity spot --rules kip {flags}"),
                &input,
            );
            pick(
                &bill.ok().json()["lines"],
                &["monthly_low", "monthly", "monthly_high"],
            )
        };
        assert_eq!(figures(""), json!([[14.6, 21.9, 51.1]]));
        assert_eq!(figures("-z use1-az1"), json!([[14.6, 14.6, 14.6]]));
    }
}

#[test]
fn a_pod_on_spot_may_run_in_any_zone_that_it_allows() {
    let sandbox = with_prices(
        "us-east-1,spot,use1-az1,c6a.large,0.02\nus-east-1,spot,use1-az2,c6a.large,0.03\n\
         us-east-1,spot,use1-az4,c6a.large,0.07\n",
    );
    let mut web = workload("Deployment", "web", json!({}));
    let zones = json!({
        "key": "topology.k8s.aws/zone-id", "operator": "In", "values": ["use1-az1", "use1-az2"],
    });
    web["spec"]["template"]["spec"]["affinity"]["nodeAffinity"] = json!({
        "requiredDuringSchedulingIgnoredDuringExecution":
            {"nodeSelectorTerms": [{"matchExpressions": [zones]}]},
    });
    let bill = cost(&sandbox, "--capacity spot --rules kip", web)
        .ok()
        .json();
    assert_eq!(
        pick(&bill["lines"], &["monthly_low", "monthly_high"]),
        json!([[14.6, 21.9]])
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
    for (input, code) in [
        (with("InstanceLifecycle", "spot"), "unpriced-not-loaded"),
        (
            with("InstanceLifecycle", "capacity-block"),
            "unpriced-by-input",
        ),
        (with("Platform", "windows"), "unpriced-not-loaded"),
        (with("Tenancy", "dedicated"), "unpriced-not-loaded"),
        (with("Tenancy", "host"), "unpriced-by-input"),
        (
            with("AvailabilityZone", "us-east-1-bos-1a"),
            "unpriced-by-input",
        ),
        (
            with("AvailabilityZone", "cn-north-1a"),
            "unpriced-not-loaded",
        ),
        (with("InstanceType", "m5.lrage"), "unpriced-unknown-type"),
        (with("InstanceType", "m8i.large"), "unpriced-not-loaded"),
    ] {
        let sandbox = Sandbox::new();
        let bill = cost(&sandbox, "", &input).exits(1).json();
        assert_eq!(note(&bill, code)["severity"], "shortfall");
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
fn a_discount_applies() {
    let bill = cost(&Sandbox::new(), "--discount m5.*=25", FLEET);
    assert_eq!(bill.ok().json()["total"]["hourly"], 16.944);
}

#[test]
fn a_row_that_runs_part_of_the_month_pays_for_its_hours() {
    let input =
        "name,instance_type,count,hours_per_month\nci,m5.large,10,176\nweb,m5.large,1,730\n";
    // 10 x 0.096 x 176 = 168.96, and 0.096 x 730 = 70.08.
    let bill = cost(&Sandbox::new(), "--suggest --budget 239.04", input)
        .ok()
        .json();
    assert_eq!(
        pick(&bill["lines"], &["hours", "cost", "monthly"]),
        json!([[176.0, 0.096, 168.96], [730.0, 0.096, 70.08]])
    );
    // m5a.large costs 0.086.
    assert_eq!(bill["lines"][0]["trade_off"]["monthly_saving"], 17.6);
    let table = Sandbox::new().pipe("cost -", input).ok().stdout;
    assert!(
        table.contains("HOURS") && table.contains(" 176 "),
        "{table}"
    );
}

#[test]
fn a_type_that_its_zone_lacks_is_priced_and_fails_a_strict_check() {
    let (sandbox, input) = (
        Sandbox::new(),
        "instance_type,count,zone\nm5.large,1,use1-az3\n",
    );
    let bill = cost(&sandbox, "--budget 71", input).ok().json();
    assert_eq!(note(&bill, "not-offered")["subjects"], json!(["m5.large"]));
    cost(&sandbox, "--strict", input).exits(1);
    let quiet = cost(&sandbox, "--strict --quiet", input).exits(1);
    assert_eq!((codes(&quiet.json()), &*quiet.stderr), (vec![], ""));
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
    let cut_off = cost(&sandbox, "", &first).exits(1).json();
    note(&cut_off, "list-cut-off");
    assert_eq!(cut_off["total"]["complete"], false);
    let whole = cost(&sandbox, "--rules kip", format!("{first}\n{last}"))
        .ok()
        .json();
    assert_eq!(whole["total"]["count"], 2);
}

#[test]
fn old_prices_fail_a_limit_on_their_age() {
    cost(&Sandbox::new(), "--max-age 1d", FLEET)
        .exits(2)
        .says("--max-age");
}

#[test]
fn a_filter_that_changes_nothing_is_named_or_refused() {
    let sandbox = Sandbox::new();
    for (flags, idle) in [
        ("--exclude m5a.* --os linux", "exclude"),
        ("--allocatable", "allocatable"),
        ("--capacity any", "capacity"),
        ("--credits baseline", "credits"),
        ("--include-unconfirmed", "include-unconfirmed"),
        ("--suggest --rules kubernetes --cpu 1", "rules"),
    ] {
        let bill = cost(&sandbox, flags, FLEET).ok().json();
        assert_eq!(note(&bill, "idle-filters")["subjects"], json!([idle]));
    }
    let pod = workload("Deployment", "web", json!({}));
    let bill = cost(&sandbox, "--rules kip --allocatable --exclude m5a.*", &pod)
        .ok()
        .json();
    assert!(!codes(&bill).contains(&"idle-filters"));
    cost(&sandbox, "--suggest --allocatable", &pod)
        .exits(2)
        .says("--allocatable");
}
