//! `--budget`, `--before` and `--max-increase`.

use serde_json::{Value, json};

use super::support::{FLEET, cost, pick};
use crate::support::Sandbox;

/// A plan that goes from so many m5.large to so many, at 70.08 a month each.
fn plan(before: usize, after: usize) -> Value {
    let module = |count| {
        let resource = |index| {
            json!({
                "address": format!("aws_instance.web[{index}]"),
                "mode": "managed", "type": "aws_instance", "name": "web", "index": index,
                "values": {"instance_type": "m5.large"},
            })
        };
        json!({"root_module": {"resources": Vec::from_iter((0..count).map(resource))}})
    };
    json!({
        "format_version": "1.2",
        "planned_values": module(after),
        "prior_state": {"values": module(before)},
    })
}

#[test]
fn a_budget_is_met_up_to_its_last_cent() {
    let sandbox = Sandbox::new();
    cost(&sandbox, "--budget 15172.32", FLEET).ok();
    let over = cost(&sandbox, "--budget 15172.31", FLEET).exits(1);
    assert_eq!(over.says("above it by 0.01").json()["satisfied"], false);
    for wrong in ["-5", "lots", "1e99", "NaN"] {
        cost(&sandbox, &format!("--budget {wrong}"), FLEET)
            .exits(2)
            .says("--budget");
    }
}

#[test]
fn an_unpriced_line_passes_no_limit() {
    let sandbox = Sandbox::new();
    let input = format!("{FLEET}new,m99.large,1\n");
    sandbox.write("before.csv", &input);
    for flags in [
        "--budget 1000000",
        "--before before.csv --max-increase 1000000",
    ] {
        let bill = cost(&sandbox, flags, &input).exits(1).json();
        assert_eq!(bill["limits"][0]["met"], false);
    }
}

#[test]
fn an_earlier_input_gives_its_total_and_the_lines_that_changed() {
    let sandbox = Sandbox::new();
    let before = "name,instance_type,count\nweb,m5.2xlarge,30\ncache,m5d.xlarge,12\nold,m5.large,1";
    sandbox.write("before.csv", before);
    let bill = cost(&sandbox, "--before before.csv", FLEET).ok().json();
    assert_eq!(bill["before"]["hourly"], 14.328);
    assert_eq!(
        pick(
            &bill["changes"],
            &["name", "before/count", "after/count", "monthly_increase"]
        ),
        json!([
            ["web", 30, 40, 2803.2],
            ["search", 0, 6, 1979.76],
            ["old", 1, 0, -70.08]
        ])
    );
    cost(
        &sandbox,
        "--before before.csv --max-increase 4712.88",
        FLEET,
    )
    .ok();
    cost(
        &sandbox,
        "--before before.csv --max-increase 4712.87",
        FLEET,
    )
    .exits(1);
    cost(&sandbox, "--max-increase 1", FLEET)
        .exits(2)
        .says("give --before");
    cost(&sandbox, "--before -", FLEET)
        .exits(2)
        .says("only once");
}

#[test]
fn an_empty_earlier_input_costs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("none.yaml", "");
    let bill = cost(&sandbox, "--before none.yaml", FLEET).ok().json();
    assert_eq!(bill["monthly_increase"], 15172.32);
    sandbox.run("cost none.yaml").exits(2).says("none.yaml");
}

#[test]
fn a_plan_is_held_against_its_prior_state_and_other_inputs_do_not_change() {
    let sandbox = Sandbox::new();
    sandbox.write("fleet.csv", FLEET);
    let bill = cost(&sandbox, "fleet.csv --max-increase 140.16", plan(1, 3))
        .ok()
        .json();
    assert_eq!(bill["before"]["monthly"], 15242.4);
    cost(&sandbox, "--max-increase 140", plan(1, 3)).exits(1);
    let bill = cost(&sandbox, "--before fleet.csv", plan(1, 3)).ok().json();
    assert_eq!(bill["before"]["monthly"], 15172.32);
}

#[test]
fn input_of_no_known_kind_passes_no_budget() {
    let sandbox = Sandbox::new();
    sandbox.write("fleet.csv", FLEET);
    let volumes = json!({"Volumes": [{"Size": 8}]});
    cost(&sandbox, "fleet.csv --budget 99999", volumes)
        .exits(2)
        .says("stdin: nothing to cost");
    let slip = json!({"kind": "Deploymnet", "metadata": {"name": "web"}});
    cost(&sandbox, "--budget 1", slip)
        .exits(2)
        .says("did you mean 'Deployment'");
    cost(&sandbox, "--budget 0", json!({"Reservations": []})).ok();
}
