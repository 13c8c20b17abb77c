//! `--commitment`, and the commitments that `--suggest` compares.

use serde_json::json;

use super::support::{cost, note, pick, with_plans, workload};
use crate::support::Sandbox;

const THREE_YEARS: &str = "--commitment compute:3yr:all-upfront";

#[test]
fn a_commitment_covers_the_types_that_have_its_rate() {
    let input = "instance_type,count\nm5.large,10\nc5.large,1\n";
    let sandbox = with_plans();
    let bill = cost(&sandbox, THREE_YEARS, input).ok().json();
    assert_eq!(
        note(&bill, "lacks-commitment-rate")["subjects"],
        json!(["c5.large"])
    );
    assert_eq!(
        pick(
            &bill["lines"],
            &["cost", "commitment", "upfront", "hourly_commitment"]
        ),
        json!([
            [0.04, "compute:3yr:all-upfront", 1051.2, 0.4],
            [0.085, null, null, null]
        ])
    );
    cost(&Sandbox::new(), THREE_YEARS, input)
        .exits(2)
        .says("--commitments` loads them");
}

#[test]
fn the_table_says_which_lines_are_covered_and_what_to_buy() {
    let input = "instance_type,count\nm5.large,2\nc5.large,1\n";
    let page = with_plans()
        .pipe(&format!("cost - {THREE_YEARS}"), input)
        .ok()
        .stdout;
    let row = |start| page.lines().find(|line| line.starts_with(start)).unwrap();
    assert!(
        row("m5.large").contains("compute:3yr:all-upfront"),
        "{page}"
    );
    assert!(row("c5.large").contains("on-demand"), "{page}");
    assert!(!row("us-east-1").contains("compute") && !row("us-east-1").contains("on-demand"));
    assert!(row("To buy").contains("0.0800 USD an hour"), "{page}");
    // 2 x 0.04 for the 26,280 hours of three years.
    assert!(row("Upfront").contains("2102.40 USD"), "{page}");
}

#[test]
fn the_amount_to_buy_leaves_out_spot_and_uncovered_machines() {
    let sandbox = with_plans();
    sandbox.write(
        "spot.csv",
        "region,capacity_type,instance_type,price\nus-east-1,spot,m5.large,0.03\n",
    );
    sandbox.run("import spot.csv").ok();
    let input = "instance_type,count,capacity_type\n\
                 m5.large,10,on-demand\nc5.large,2,on-demand\nm5.large,20,spot\n";
    let bill = cost(&sandbox, "--suggest", input).ok().json();
    let keys = [
        "commitment",
        "hourly_commitment",
        "hourly",
        "upfront",
        "uncovered",
    ];
    // Spot adds 0.60 an hour, and two c5.large on demand 0.17.
    assert_eq!(
        pick(&bill["commitments"], &keys),
        json!([
            ["compute:3yr:all-upfront", 0.4, 1.17, 10512.0, 2],
            ["compute:1yr:no-upfront", 0.82, 1.42, 0.0, 0],
        ])
    );
    let page = sandbox.pipe("cost - --suggest", input).ok().stdout;
    let row = page
        .lines()
        .find(|line| line.starts_with("compute:1yr"))
        .unwrap();
    assert_eq!(
        Vec::from_iter(row.split_whitespace().skip(1)),
        ["0.8200", "0.00", "1036.60", "18%", "0"]
    );
}

#[test]
fn no_commitment_is_bought_for_machines_that_run_part_of_the_time() {
    let input =
        "name,instance_type,count,hours_per_month\nci,m5.large,10,100\nweb,m5.large,1,730\n";
    let bill = cost(&with_plans(), &format!("--suggest {THREE_YEARS}"), input)
        .ok()
        .json();
    assert_eq!(note(&bill, "part-time")["subjects"], json!(["ci"]));
    // 10 x 0.096 x 100, and 0.04 x 730.
    assert_eq!(bill["total"]["monthly"], 125.2);
    let keys = ["hourly_commitment", "monthly", "uncovered"];
    assert_eq!(
        pick(&bill["commitments"], &keys)[0],
        json!([0.04, 125.2, 10])
    );
}

#[test]
fn a_pod_pays_for_its_credits_under_any_commitment() {
    // t3a.nano has 100m of its own, and each further vCPU costs 0.05.
    let mut small = workload("Deployment", "web", json!({}));
    let resources = json!({"limits": {"cpu": "120m", "memory": "100Mi"}});
    small["spec"]["template"]["spec"]["containers"][0]["resources"] = resources;
    let bill = cost(&with_plans(), "--suggest --rules kip", small)
        .ok()
        .json();
    assert_eq!(bill["total"]["hourly"], 0.0057);
    assert_eq!(
        pick(&bill["commitments"], &["hourly", "hourly_commitment"])[0],
        json!([0.004, 0.003])
    );
}

#[test]
fn the_date_of_a_commitments_rates_is_shown_and_judged() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "prices.csv",
        "region,instance_type,price\nus-east-1,m5.large,0.096\n",
    );
    sandbox.run("import --force prices.csv").ok();
    let rates = std::fs::read(with_plans().path("plans.csv")).unwrap();
    sandbox.write("plans.csv", rates);
    sandbox.run("import plans.csv --date 2025-06-01").ok();
    let input = "instance_type,count\nm5.large,1\n";
    cost(&sandbox, "--max-age 30d", input).ok();
    for flags in ["--suggest --include m5.large", THREE_YEARS] {
        let page = sandbox.pipe(&format!("cost - {flags}"), input).ok().stdout;
        assert!(page.contains("prices of 2025-06-01"), "{page}");
        cost(&sandbox, &format!("{flags} --max-age 30d"), input)
            .exits(2)
            .says("2025-06-01");
    }
}
