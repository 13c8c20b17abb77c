//! Groups, and the bill in each format.

use serde_json::{Value, json};

use super::support::{FLEET, cost, instance, list, note, pick, reservations, workload};
use crate::support::Sandbox;

fn tagged(id: usize, key: &str, value: &str) -> Value {
    let mut instance = instance(id, "m5.large", "us-east-1a");
    instance["Tags"] = json!([{"Key": key, "Value": value}]);
    instance
}

#[test]
fn groups_add_up_by_a_tag_a_label_or_a_field() {
    let sandbox = Sandbox::new();
    let groups = |key: &str, input: &Value| {
        let bill = cost(&sandbox, &format!("--group-by {key}"), input)
            .ok()
            .json();
        pick(&bill["groups"], &["group", "count", "hourly"])
    };
    let machines = reservations([
        tagged(1, "Team", "web"),
        tagged(2, "Team", "web"),
        instance(3, "c5.large", "us-east-1a"),
    ]);
    for key in ["tag:Team", "team"] {
        assert_eq!(
            groups(key, &machines),
            json!([["web", 2, 0.192], [null, 1, 0.085]])
        );
    }
    assert_eq!(
        groups("family", &machines),
        json!([["m5", 2, 0.192], ["c5", 1, 0.085]])
    );
    assert_eq!(
        groups("region", &machines),
        json!([["us-east-1", 3, 0.277]])
    );
    let typo = cost(&sandbox, "--group-by tag:taem", &machines).ok().json();
    let message = note(&typo, "absent-tag")["message"].as_str().unwrap();
    assert!(message.contains("'Team'"), "{message}");

    let pods = list([
        workload("Deployment", "web", json!({"replicas": 3})),
        workload("StatefulSet", "db", json!({})),
    ]);
    assert_eq!(
        groups("namespace --rules kip", &pods),
        json!([["shop", 4, 0.306]])
    );
    assert_eq!(
        groups("label:app --rules kip", &pods),
        json!([["web", 3, 0.2295], ["db", 1, 0.0765]])
    );
}

#[test]
fn a_tag_that_holds_a_formula_or_an_escape_sequence_stays_text() {
    let sandbox = Sandbox::new();
    let input = reservations([tagged(1, "Name", "=SUM(A1)|<b>\u{1b}[2J")]).to_string();
    for flags in ["", "--suggest", "--group-by tag:Name"] {
        let shown = |format| {
            let output = sandbox
                .pipe(&format!("cost - -o {format} {flags}"), &input)
                .ok();
            assert!(!output.stdout.contains('\u{1b}') && !output.stderr.contains('\u{1b}'));
            output.stdout
        };
        assert!(shown("table").contains("=SUM(A1)|<b>\\u{1b}[2J"));
        assert!(shown("json").contains("=SUM(A1)|<b>\\u001b[2J"));
        assert!(shown("csv").contains("\n'=SUM(A1)"));
        assert!(shown("markdown").contains("=SUM(A1)\\|\\<b>"));
    }
}

#[test]
fn markdown_marks_and_a_formula_behind_a_space_stay_text() {
    let sandbox = Sandbox::new();
    let shown = |name: &str, format: &str| {
        let input = reservations([tagged(1, "team", name)]).to_string();
        let line = format!("cost - --group-by team -o {format}");
        sandbox.pipe(&line, input).ok().stdout
    };
    assert!(shown("_a_ ~~b~~ &lt;", "markdown").contains(r"\_a\_ \~\~b\~\~ \&lt;"));
    assert!(shown(" =1+1", "csv").contains("\n' =1+1,"));
}

#[test]
fn a_mixed_bill_fits_eighty_columns() {
    let name = "a-rather-long-name-of-a-group-in-the-production-account";
    let input = format!(
        "name,instance_type,count,region,capacity_type,os
{name}-a,m7i-flex.8xlarge,1200,ap-southeast-2,on-demand,linux
{name}-b,m5dn.24xlarge,30,us-east-1,on-demand,linux
{name}-c,c5.large,2,eu-west-1,spot,windows
"
    );
    let sandbox = Sandbox::new();
    sandbox.write("before.csv", FLEET);
    let table = sandbox.pipe("cost - --suggest --before before.csv --budget 5", input);
    let table = table.exits(1).stdout;
    assert!(table.lines().all(|line| line.len() <= 80), "{table}");
    assert!(table.contains("shows no disks") && table.contains("prices of 2025-03-02"));
}

#[test]
fn a_long_table_sums_up_the_rows_that_it_leaves_out() {
    let sandbox = Sandbox::new();
    let table = sandbox.pipe("cost - --limit 1", FLEET).ok().stdout;
    let rest = table.lines().find(|line| line.starts_with("(2 more)"));
    assert_eq!(
        Vec::from_iter(rest.unwrap().split_whitespace().skip(2)),
        ["18", "3959.52"]
    );
    assert_eq!(
        sandbox
            .pipe("cost - --limit 1 -o csv", FLEET)
            .stdout
            .lines()
            .count(),
        4
    );
}

#[test]
fn csv_has_a_row_for_each_line_with_its_suggestion() {
    let text = Sandbox::new()
        .pipe("cost - --suggest -o csv", FLEET)
        .ok()
        .stdout;
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    let columns = ["name", "monthly", "trade_off_instance_type"];
    assert_eq!(
        pick(&json!(rows), &columns),
        json!([
            ["web", "11212.8", "m5a.2xlarge"],
            ["cache", "1979.76", "m5ad.xlarge"],
            ["search", "1979.76", ""],
        ])
    );
}

#[test]
fn a_note_is_said_once_however_many_workloads_draw_it() {
    let job = |index| workload("Job", &format!("job-{index}"), json!({}));
    let output = cost(&Sandbox::new(), "--rules kip", list((0..200).map(job))).ok();
    assert_eq!(output.stderr.lines().count(), 3);
    let bill = output.json();
    let jobs = note(&bill, "job-always-running")["subjects"].as_array();
    assert_eq!(jobs.unwrap().len(), 200);
}

#[test]
fn the_largest_numbers_add_up() {
    let most = json!({"replicas": i32::MAX});
    let input = list(["a", "b"].map(|name| workload("Deployment", name, most.clone())));
    let table = Sandbox::new()
        .pipe("cost - --suggest --rules kip", input.to_string())
        .ok()
        .stdout;
    // 2 x 2,147,483,647 x 55.845
    assert!(table.contains("239852448533.43 USD a month"), "{table}");
}
