//! Inputs that once gave a wrong bill, each with its right value.

use serde_json::{Value, json};

use super::support::{note, pick};
use crate::support::{Output, Sandbox, project};

/// Runs `cost` among the fixtures.
fn cost(arguments: &str) -> Output {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("cost --compute-only {arguments}"));
    Output::of(command.current_dir(project("tests/fixtures/cases")), b"")
}

fn bill(arguments: &str) -> Value {
    cost(&format!("{arguments} -o json")).ok().json()
}

#[test]
fn on_demand_capacity_takes_the_first_type() {
    assert_eq!(bill("asg-first-type.json")["total"]["monthly"], 5606.4);
    cost("asg-first-type.json --budget 5606.39").exits(1);
}

#[test]
fn a_scheduled_group_pays_for_its_share_of_the_week() {
    let bill = bill("tf-scheduled-group.json");
    assert_eq!(bill["total"]["count"], 20);
    assert_eq!(bill["total"]["monthly"].as_f64().unwrap().round(), 6674.0);
}

#[test]
fn standby_instances_and_a_running_warm_pool_count() {
    assert_eq!(bill("asg-warm-pool.json")["total"]["count"], 6);
}

#[test]
fn what_terraform_does_not_show_has_no_price() {
    for file in ["tf-default-version", "tf-template-by-key", "tf-auto-mode"] {
        let bill = cost(&format!("{file}.json -o json --budget 1000000"))
            .exits(1)
            .json();
        assert_eq!(
            pick(&json!([bill["total"]]), &["monthly", "complete"]),
            json!([[0.0, false]])
        );
    }
}

#[test]
fn a_forgotten_instance_saves_nothing() {
    let bill = bill("tf-forget.json");
    assert_eq!(
        [&bill["total"]["monthly"], &bill["monthly_increase"]],
        [735.84, 0.0]
    );
}

#[test]
fn one_group_from_two_tools_counts_once() {
    for files in [
        "group-twice.yaml group-twice.json",
        "group-twice.json group-twice.yaml",
    ] {
        assert_eq!(bill(&format!("{files} --strict"))["total"]["count"], 4);
    }
}

#[test]
fn a_selection_reads_ubuntu_pro_as_a_bill_does() {
    let file = project("tests/fixtures/cases/eksctl-ubuntu-pro.yaml");
    let sandbox = Sandbox::new();
    let prices = "region,instance_type,os,price\nus-east-1,m5.large,ubuntu-pro,0.0995\n";
    sandbox.pipe("import -", prices).ok();
    let answer = sandbox.select(&format!("-f '{}'", file.display()));
    assert_eq!(answer["matches"][0]["cost"], 0.0995);
}

#[test]
fn a_row_pays_for_its_hours_a_month() {
    assert_eq!(
        bill("table-hours.csv --budget 4154.88")["total"]["monthly"],
        4154.88
    );
}

#[test]
fn of_two_records_of_an_instance_the_costlier_counts() {
    let (stopped, running) = ("instance-stopped.json", "instance-running.json");
    for files in [
        format!("{stopped} {running}"),
        format!("{running} {stopped}"),
    ] {
        assert_eq!(bill(&files)["total"]["monthly"], 560.64);
        cost(&format!("{files} --strict")).exits(1);
    }
}

#[test]
fn other_services_are_named_as_not_covered() {
    let arguments = "tf-other-services.json --max-increase 10";
    let names = json!(["aws_db_instance.big", "aws_nat_gateway.n"]);
    let bill = bill(arguments);
    assert_eq!(bill["limits"][0]["not_covered"], names);
    assert_eq!(note(&bill, "not-covered-changed")["subjects"], names);
    let page = cost(arguments).ok().stdout;
    let (_, verdict) = page.split_once("Allowed rise").unwrap();
    assert!(verdict.contains("aws_db_instance.big") && verdict.contains("aws_nat_gateway.n"));
    cost(&format!("{arguments} --strict")).exits(1);
}

#[test]
fn types_that_lose_something_are_trade_offs_and_no_part_of_the_headline() {
    let bill = bill("table-suggestions.csv --suggest");
    for (name, column) in [
        ("db", "ebs_baseline_mbps"),
        ("api", "cores"),
        ("ml", "avx512"),
        ("edge", "network_gbps"),
    ] {
        let lines = bill["lines"].as_array().unwrap();
        let line = lines.iter().find(|line| line["name"] == name).unwrap();
        let loses = line["trade_off"]["loses"].as_array().unwrap();
        assert!(loses.contains(&json!(column)), "{name}: {loses:?}");
    }
    assert_eq!(
        pick(&bill["lines"], &["suggestion"]),
        json!([[null], [null], [null], [null]])
    );

    let page = cost("table-suggestions.csv --suggest -o markdown")
        .ok()
        .stdout;
    let (headline, trade_offs) = page.split_once("### Trade-offs").unwrap();
    assert!(headline.contains("None was found.") && !headline.contains("They save"));
    for loss in ["EBS bandwidth", "cores", "AVX-512", "network"] {
        assert!(trade_offs.contains(loss), "{loss}: {page}");
    }
}
