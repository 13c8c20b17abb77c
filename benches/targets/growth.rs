//! A batch with notes over all regions, with a spot price for each offering, at two sizes.

use std::fmt::Write;

use serde_json::json;

use crate::{Bench, inputs};

const REQUESTS: usize = 4000;

pub fn run(bench: &Bench) {
    let regions = bench.ask("catalog.sqlite", "SELECT DISTINCT region FROM offerings");
    let regions = Vec::from_iter(regions.lines().map(String::from));
    std::fs::write(
        bench.path("all.jsonl"),
        inputs::requests(REQUESTS, &regions).0,
    )
    .unwrap();
    let lines = [1, 10].map(|copies| {
        load(bench, copies);
        format!("ec2db select --batch --limit 1 --capacity any --db all-{copies}.sqlite")
    });
    let seconds = bench.medians(3, [&lines[0], &lines[1]], Some("all.jsonl"));
    let [small, large] = seconds.map(|seconds| seconds * 1e6 / REQUESTS as f64);
    println!("a batch over all regions, with ten times the types (target: at most 11x)");
    println!(
        "  {small:.0} µs a request, then {large:.0} µs ({:.1}x)",
        large / small
    );
}

fn load(bench: &Bench, copies: usize) {
    inputs::scaled_region(bench.0.path(), copies);
    let query = "SELECT region, zone_id, instance_type, price FROM offerings \
                 JOIN on_demand_prices USING (region, instance_type) ORDER BY 1, 2, 3";
    let mut random = fastrand::Rng::with_seed(5);
    let mut prices = String::from("region,zone_id,instance_type,capacity_type,price\n");
    let mut offerings = Vec::new();
    for row in bench.ask("catalog.sqlite", query).lines() {
        let [region, zone, name, price] = Vec::from_iter(row.split(','))[..] else {
            panic!("{row}");
        };
        for copy in 0..copies {
            let name = inputs::renamed(name, copy);
            let listed = price.parse::<f64>().unwrap() * (1.0 + copy as f64 / 100.0);
            let spot = listed * (0.3 + random.f64() * 0.3);
            writeln!(prices, "{region},,{name},on-demand,{listed:.6}").unwrap();
            writeln!(prices, "{region},{zone},{name},spot,{spot:.6}").unwrap();
            offerings.push(json!({"InstanceType": name, "Location": zone}));
        }
    }
    let offerings = json!({"InstanceTypeOfferings": offerings}).to_string();
    std::fs::write(bench.path("all-offerings.json"), offerings).unwrap();
    std::fs::write(bench.path("all-prices.csv"), prices).unwrap();
    let files = "types.json all-offerings.json all-prices.csv";
    bench.time(
        &format!("ec2db import --db all-{copies}.sqlite --empty {files}"),
        None,
    );
}
