//! Answers that are empty only for lack of prices, and hints that help nobody.

use crate::select::{message, unmet};
use crate::support::{Sandbox, codes, note};

#[test]
fn types_that_fit_without_a_price_are_counted_and_named_with_one_command() {
    let sandbox = Sandbox::new();
    let count = sandbox.sql(
        "SELECT count(DISTINCT instance_type)
         FROM instance_types JOIN offerings USING (instance_type)
         WHERE region = 'us-east-1' AND vcpus >= 8 AND arch = 'x86_64' AND generation >= 8",
    );
    let answer = unmet(&sandbox, "--cpu 8 --arch amd64 --generation 8");
    assert_eq!(codes(&answer), ["only-unpriced", "relax"]);
    assert_eq!(note(&answer, "only-unpriced")["subjects"][0], "c8a.2xlarge");
    let message = message(&answer, "only-unpriced");
    let types = format!(" {} types", count[0][0]);
    for figure in [&types, "`ec2db update --region us-east-1`", "300 MB"] {
        assert!(message.contains(figure), "{message}");
    }
}

#[test]
fn the_command_names_the_catalog_the_system_and_the_hosts_that_it_needs() {
    let sandbox = Sandbox::new();
    sandbox.run("export sqlite --out 'my prices.sqlite'").ok();
    for (filters, flags) in [
        (
            "--include m8a.large --db 'my prices.sqlite'",
            "us-east-1 --db 'my prices.sqlite'",
        ),
        ("--os windows -r eu-west-1", "eu-west-1 --os windows"),
        ("--arch arm64_mac", "us-east-1 --hosts"),
    ] {
        let output = sandbox.run(&format!("select {filters}")).exits(1);
        output.says(&format!("`ec2db update --region {flags}` loads today's"));
    }
    // No update loads the prices of a past day.
    let past = sandbox.run("select --include m8a.large --as-of 2025-06-01");
    assert!(!past.exits(1).stderr.contains("ec2db update"));
}

#[test]
fn no_hint_leads_to_the_smallest_type_by_dropping_all_that_was_wanted() {
    let sandbox = Sandbox::new();
    for filters in [
        "--include m5.large -z use1-az3",
        "--include 'm8a.*'",
        "--cpu 9999 --arch arm64",
    ] {
        let answer = unmet(&sandbox, filters);
        if codes(&answer).contains(&"relax") {
            assert_ne!(
                note(&answer, "relax")["subjects"][0],
                serde_json::Value::Null
            );
            assert!(!message(&answer, "relax").contains(".nano"), "{answer}");
        }
    }
    let elsewhere = unmet(&sandbox, "--include m5.large -z use1-az3");
    assert!(message(&elsewhere, "relax").contains("without --zones use1-az3, m5.large"));
}

#[test]
fn the_command_for_an_areas_regions_loads_no_others() {
    let output = Sandbox::new().run("select --cpu 8 --arch amd64 --generation 8 -r 'eu-*'");
    output.exits(1).says("`ec2db update --region 'eu-*'`");
}
