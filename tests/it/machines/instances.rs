//! `aws ec2 describe-instances`.

use serde_json::json;

use super::{assert_hourly, bill, instance, lines, page, run, tagged, with};
use crate::support::{codes, note, subjects};

#[test]
fn every_shape_of_the_listing_gives_the_same_total() {
    let (a, b) = (instance(1, json!({})), instance(2, json!({})));
    let whole = page([a.clone(), b.clone()]);
    let first = with(page([a.clone()]), json!({"NextToken": "more"}));
    let last = page([b.clone()]);
    let picked = |id| json!({"InstanceId": id, "InstanceType": "m5.large", "State": "running"});
    let shapes = [
        whole.to_string(),
        whole["Reservations"].to_string(),
        json!([a, b]).to_string(),
        json!([[a], [b]]).to_string(),
        json!([first, last]).to_string(),
        json!([picked("i-1"), picked("i-2")]).to_string(),
        format!("{first}\n{last}"),
        format!("{a}\n{b}"),
        format!("Reservations:\n- Instances:\n  - {a}\n  - {b}\n"),
        format!("Instances: [{a}, {b}]"),
        format!("- {a}\n- {b}\n"),
        format!("- - {a}\n- - {b}\n"),
    ];
    for shape in shapes {
        assert_hourly(&run(&[&shape]).ok().json()["total"], 0.192);
    }
}

#[test]
fn only_machines_that_run_or_are_starting_are_billed() {
    let states = [
        "running",
        "pending",
        "stopped",
        "stopping",
        "terminated",
        "shutting-down",
    ];
    let in_state = |(number, name)| instance(number, json!({"State": {"Name": name}}));
    let bill = bill(page(states.into_iter().enumerate().map(in_state)));
    assert_hourly(&bill["total"], 0.192);
    note(&bill, "not-running");
}

#[test]
fn an_account_without_instances_costs_nothing() {
    assert_eq!(run(&[&page([])]).ok().json()["lines"], json!([]));
}

#[test]
fn the_licence_comes_from_the_usage_operation_or_else_the_platform() {
    for (fields, os) in [
        (json!({"UsageOperation": "RunInstances:0002"}), "windows"),
        (
            json!({"UsageOperation": "RunInstances:0006"}),
            "windows-sql-std",
        ),
        (json!({"UsageOperation": "RunInstances:000g"}), "suse"),
        (json!({"UsageOperation": "RunInstances:0g00"}), "ubuntu-pro"),
        (
            json!({"UsageOperation": null, "Platform": "windows"}),
            "windows",
        ),
        (json!({"UsageOperation": null}), "linux"),
    ] {
        assert_eq!(lines(&bill(page([instance(1, fields)])), "os"), [os]);
    }
}

#[test]
fn what_has_a_price_of_its_own_is_not_priced_as_the_rest() {
    for fields in [
        json!({"Placement": {"AvailabilityZone": "us-east-1-bos-1a"}}),
        json!({"Placement": {"AvailabilityZoneId": "use1-wl1-bos-wlz1"}}),
        json!({"Placement": {"AvailabilityZone": "us-east-1a", "Tenancy": "host"}}),
        json!({"OutpostArn": "arn:aws:outposts:us-east-1:1:outpost/op-1"}),
        json!({"InstanceLifecycle": "capacity-block"}),
        json!({"InstanceLifecycle": "scheduled"}),
        json!({"UsageOperation": "RunInstances:9999"}),
    ] {
        let listing = page([instance(1, json!({})), instance(2, fields.clone())]);
        let bill = run(&[&listing]).exits(1).json();
        assert_hourly(&bill["total"], 0.096);
        assert_eq!(bill["total"]["unpriced"], 1, "{fields}");
    }
}

#[test]
fn a_listing_that_is_cut_off_does_not_pass_for_a_whole_one() {
    let first = with(page([instance(1, json!({}))]), json!({"NextToken": "more"}));
    let bill = run(&[&first]).exits(1).json();
    assert!(subjects(&bill, "machines-cut-off").contains("input0"));
}

#[test]
fn an_instance_in_two_files_counts_once() {
    let listing = |numbers: [usize; 2]| page(numbers.map(|number| instance(number, json!({}))));
    let bill = run(&[&listing([1, 2]), &listing([2, 3])]).ok().json();
    assert_eq!(lines(&bill, "count"), ["3"]);
}

#[test]
fn records_conflict_only_in_what_both_know() {
    let rhel = page([instance(1, json!({"UsageOperation": "RunInstances:0010"}))]);
    let node = |name: &str| {
        let labels = json!({"node.kubernetes.io/instance-type": name, "kubernetes.io/os": "linux"});
        json!({"kind": "Node", "metadata": {"name": "a", "labels": labels},
               "spec": {"providerID": "aws:///us-east-1a/i-00000000000000001"}})
    };
    let bill = run(&[&node("m5.large"), &rhel]).json();
    assert_eq!(lines(&bill, "os count"), ["rhel 1"]);
    assert!(!codes(&bill).contains(&"records-conflict"));

    let bill = run(&[&page([instance(1, json!({}))]), &node("m5.xlarge")]).json();
    assert_eq!(lines(&bill, "instance_type count"), ["m5.xlarge 1"]);
    note(&bill, "records-conflict");
}

#[test]
fn numbered_names_share_a_line() {
    let names = ["web-1", "web-2", "web03", "web-i-0123456789abcdef0", "ec2"];
    let named = |(number, name)| instance(number, tagged("Name", name));
    let bill = bill(page(names.into_iter().enumerate().map(named)));
    assert_eq!(lines(&bill, "name count"), ["ec2 1", "web 4"]);
}

#[test]
fn reservations_do_not_count_towards_the_limit_of_a_document() {
    let groups = vec![0; 1_000];
    let reservation =
        |number| json!({"Groups": groups, "Instances": [instance(number, json!({}))]});
    let listing = json!({"Reservations": Vec::from_iter((0..1_100).map(reservation))});
    assert_eq!(lines(&bill(listing), "count"), ["1100"]);
}

#[test]
fn a_bad_field_is_named_by_its_path() {
    let listing = page([instance(1, json!({"InstanceType": "large"}))]);
    let path = "input0: Reservations[0].Instances[0].InstanceType: 'large'";
    run(&[&listing]).exits(2).says(path);
}
