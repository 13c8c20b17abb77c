//! History, `diff`, `show` and your own prices.

mod cards;
mod diff;
mod discounts;
mod history;
mod library;

use serde_json::json;

use crate::support::{Output, Sandbox, pick};

const HEAD: &str = "region,instance_type,price,capacity_type,zone_id,currency";

/// Imports CSV rows with the columns of [`HEAD`], of which the last three may be left off.
fn import(sandbox: &Sandbox, flags: &str, rows: &[&str]) {
    let padded = |row: &&str| format!("{row}{}\n", ",".repeat(5 - row.matches(',').count()));
    sandbox
        .pipe(
            &format!("import {flags} -"),
            format!("{HEAD}\n{}", rows.iter().map(padded).collect::<String>()),
        )
        .ok();
}

/// The lines of a report, each with single spaces. It must fit 80 columns.
fn lines(output: &Output) -> Vec<String> {
    assert!(
        output.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        output.stdout
    );
    output
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[track_caller]
fn assert_has(lines: &[String], wanted: &[&str]) {
    for line in wanted {
        assert!(
            lines.iter().any(|found| found == line),
            "no {line:?} in:\n{}",
            lines.join("\n")
        );
    }
}

fn kip_file(price: f64, spot_price: f64) -> String {
    json!({"us-east-1": [{"instanceType": "m5.large", "price": price, "spotPrice": spot_price,
        "memory": 8, "cpu": 2, "gpu": 0, "burstable": false, "baseline": 2,
        "generation": "current"}]})
    .to_string()
}

/// AWS cut the price of p5.48xlarge on 2025-06-01, and `new.sqlite` has seen the new one since.
pub fn assert_the_cut_shows(sandbox: &Sandbox) {
    let price = |flags: &str| {
        let answer = sandbox.select(&format!("--db new.sqlite --include p5.48xlarge {flags}"));
        answer["matches"][0]["price"].clone()
    };
    assert_eq!([price(""), price("--as-of 2025-04-01")], [55.04, 98.32]);
    let history = lines(&sandbox.run("history p5.48xlarge --db new.sqlite").ok());
    assert_has(
        &history,
        &[
            "2025-03-02 2025-06-01 98.3200 USD",
            "2025-06-01 current 55.0400 USD -44.0%",
        ],
    );
    let diff = lines(&sandbox.run("diff baked-in new.sqlite -r us-east-1").ok());
    assert!(
        !diff
            .iter()
            .any(|line| line.starts_with("p5.48xlarge us-east-1"))
    );
}
