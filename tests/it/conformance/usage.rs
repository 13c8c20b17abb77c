//! Real reports, against the sums that come with them.

use serde_json::Value;

use super::reference::reference;
use crate::support::Sandbox;

/// The hours and the list cost of the instances. The baked-in catalog has no plans, hence the 1.
fn sums(name: &str) -> [f64; 2] {
    let line = format!(
        "commitments -o json '{}'",
        reference(&format!("billing/{name}"))
    );
    let answer = Sandbox::new().run(&line).exits(1).json();
    let lines = answer["usage"].as_array().unwrap().iter();
    let instances = Vec::from_iter(lines.filter(|line| line["instance_type"].is_string()));
    let sum = |key| {
        instances
            .iter()
            .map(|line: &&Value| line[key].as_f64().unwrap())
            .sum()
    };
    ["hours", "on_demand"].map(sum)
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn real_reports_give_their_hours_and_list_costs() {
    for (name, expected) in [
        ("cur2-daily-2026-04.csv", [727.886389, 7.570018]),
        ("focus-1.0-hourly-2024-09.csv", [23.74389, 17.300237]),
    ] {
        let found = sums(name);
        let is_near = (0..2).all(|index| (found[index] - expected[index]).abs() < 1e-5);
        assert!(is_near, "{name}: {found:?}");
    }
}
