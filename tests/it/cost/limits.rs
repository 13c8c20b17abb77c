//! `--budget`, `--before` and `--max-increase`.

use serde_json::{Value, json};

use super::support::{FLEET, cost, note, pick, terraform_plan, workload};
use crate::support::{Sandbox, list};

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
    let over = cost(&sandbox, "--budget 15172.31", FLEET).exits(1).json();
    assert_eq!(note(&over, "limit-exceeded")["subjects"], json!(["budget"]));
    assert_eq!(
        pick(&over["limits"], &["met", "excess"]),
        json!([[false, 0.01]])
    );
    assert_eq!(over["satisfied"], false);
    for wrong in ["-5", "lots", "1e99", "NaN"] {
        cost(&sandbox, &format!("--budget {wrong}"), FLEET)
            .exits(2)
            .says("--budget");
    }
}

#[test]
fn an_unpriced_line_passes_no_budget() {
    let input = format!("{FLEET}new,m99.large,1\n");
    for flags in ["--budget 1000000", "--budget 1000000 --quiet"] {
        let bill = cost(&Sandbox::new(), flags, &input).exits(1).json();
        assert_eq!(bill["limits"][0]["met"], false);
        assert_eq!(bill["total"]["complete"], false);
    }
}

#[test]
fn a_rise_is_judged_where_the_same_lines_lack_a_price_before_and_after() {
    let sandbox = Sandbox::new();
    sandbox.write("before.csv", format!("{FLEET}new,m99.large,1\n"));
    let run = |limit: &str, rows: &str| {
        let flags = format!("--before before.csv --max-increase {limit}");
        cost(&sandbox, &flags, format!("{FLEET}{rows}"))
    };
    let one_more = "new,m99.large,1\napi,m5.large,1\n";
    assert_eq!(
        run("70.08", one_more).ok().json()["total"]["complete"],
        false
    );
    note(&run("70.07", one_more).exits(1).json(), "limit-exceeded");
    run("70.08 --strict", one_more).exits(1);
    for rows in [
        "new,m99.large,2\n",
        "new,m99.xlarge,1\n",
        "new,m99.large,1\nb,m99.large,1\n",
    ] {
        note(&run("1000000", rows).exits(1).json(), "limit-not-judged");
    }
}

#[test]
fn a_rise_is_not_judged_where_something_without_a_price_grows_unseen() {
    let sandbox = Sandbox::new();
    let prometheus = |replicas: u32| {
        json!({
            "apiVersion": "monitoring.coreos.com/v1", "kind": "Prometheus",
            "metadata": {"name": "main"}, "spec": {"replicas": replicas},
        })
    };
    let on_a_host = |cpu: u32| {
        let mut web = workload("Deployment", "api", json!({}));
        let pod = &mut web["spec"]["template"];
        pod["metadata"]["annotations"] = json!({"pod.elotl.co/launch-type": "dedicated"});
        pod["spec"]["containers"][0]["resources"]["limits"]["cpu"] = json!(cpu);
        web
    };
    // A plan cannot tell what this device costs.
    let with_device = |replicas: u32| {
        let mut web = workload("Deployment", "api", json!({"replicas": replicas}));
        let container = &mut web["spec"]["template"]["spec"]["containers"][0];
        container["resources"]["limits"] = json!({"cpu": "1m", "example.com/fpga": 1});
        web
    };
    let web = workload("Deployment", "web", json!({}));
    for (before, grown) in [
        (prometheus(2), prometheus(20)),
        (on_a_host(1), on_a_host(16)),
        (with_device(2), with_device(3)),
    ] {
        let input = |hidden: &Value| list([web.clone(), hidden.clone()]);
        sandbox.write("before.json", input(&before).to_string());
        let flags = "--before before.json --max-increase 0";
        cost(&sandbox, flags, input(&before)).ok();
        note(
            &cost(&sandbox, flags, input(&grown)).exits(1).json(),
            "limit-not-judged",
        );
    }

    let emr = |nodes: u32| {
        let values = json!({"core_instance_group": [{"instance_count": nodes}]});
        [("aws_emr_cluster", "jobs", values)]
    };
    cost(
        &sandbox,
        "--max-increase 0",
        terraform_plan(&emr(2), &emr(2)),
    )
    .ok();
    cost(
        &sandbox,
        "--max-increase 0",
        terraform_plan(&emr(2), &emr(200)),
    )
    .exits(1);
}

#[test]
fn a_changed_resource_of_another_service_is_named_under_every_limit() {
    let sandbox = Sandbox::new();
    let stack = |class: &str| {
        [
            ("aws_instance", "web", json!({"instance_type": "m5.large"})),
            ("aws_db_instance", "db", json!({"instance_class": class})),
            ("aws_nat_gateway", "nat", json!({})),
        ]
    };
    let (small, large) = (stack("db.t3.micro"), stack("db.r6g.16xlarge"));
    let limits = "--budget 71 --max-increase 0";
    let unchanged = cost(
        &sandbox,
        &format!("{limits} --strict"),
        terraform_plan(&small, &small),
    );
    assert_eq!(unchanged.ok().json()["limits"][0]["not_covered"], json!([]));

    let state = |stack| json!({"format_version": "1.0", "values": terraform_plan(&[], stack)["planned_values"]});
    sandbox.write("before.json", state(&small).to_string());
    for (flags, input) in [
        ("", terraform_plan(&small, &large)),
        ("--before before.json", state(&large)),
    ] {
        let bill = cost(&sandbox, &format!("{limits} {flags}"), &input)
            .ok()
            .json();
        assert_eq!(bill["total"]["complete"], true);
        assert_eq!(
            pick(&bill["not_covered"], &["name", "changed"]),
            json!([["aws_db_instance.db", true], ["aws_nat_gateway.nat", false]])
        );
        let named = json!([true, ["aws_db_instance.db"]]);
        assert_eq!(
            pick(&bill["limits"], &["met", "not_covered"]),
            json!([named, named])
        );
        let strict = cost(&sandbox, &format!("--strict {flags}"), &input)
            .exits(1)
            .json();
        assert_eq!(note(&strict, "not-covered-changed")["subjects"], named[1]);
        let page = sandbox.pipe(
            &format!("cost - {limits} {flags} -o markdown"),
            input.to_string(),
        );
        assert_eq!(
            page.stdout
                .matches("met; changed and not covered: aws_db_instance.db")
                .count(),
            2
        );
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
