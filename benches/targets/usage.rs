//! `commitments` on a month of an hourly Cost and Usage Report.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::{Bench, EC2DB, commitments};

const INSTANCES: usize = 5_000;
const HOURS: i64 = 720;
const PRICES: &str = "SELECT region, instance_type, price FROM on_demand_prices WHERE region IN \
                      ('us-east-1', 'us-west-2', 'eu-west-1') AND instance_type GLOB '[cmr][567]*' \
                      AND instance_type GLOB '*.[248]xlarge' ORDER BY 1, 2";
const HEADER: &str = "bill_bill_type,bill_payer_account_id,identity_line_item_id,\
    identity_time_interval,line_item_usage_start_date,line_item_usage_end_date,\
    line_item_usage_account_id,line_item_line_item_type,line_item_product_code,\
    line_item_usage_type,line_item_operation,line_item_availability_zone,line_item_resource_id,\
    line_item_usage_amount,line_item_unblended_cost,line_item_currency_code,\
    line_item_line_item_description,product_region_code,product,resource_tags";

pub fn run(bench: &Bench) {
    let prices = bench.ask("catalog.sqlite", PRICES);
    commitments::write_files(bench.0.path(), &prices);
    bench.time("ec2db import --db usage.sqlite plans.csv", None);
    let kinds = Vec::from_iter(prices.lines().map(|line| Vec::from_iter(line.split(','))));
    println!(
        "commitments on a month of {} kinds (target: {INSTANCES} instances in at most 2x the time \
         of `zcat | wc -l` and under 200 MB)",
        kinds.len()
    );
    for instances in [INSTANCES / 10, INSTANCES] {
        let on_demand = write_report(&bench.path("cur.csv.gz"), &kinds, instances);
        let held = json!({"savingsPlans": [{
            "savingsPlanType": "Compute", "paymentOption": "No Upfront", "state": "active",
            "termDurationInSeconds": 94_608_000, "commitment": (on_demand / 4.0 / HOURS as f64).round(),
        }]});
        std::fs::write(bench.path("held.json"), held.to_string()).unwrap();
        let ours = format!(
            "time -f %M -o peak '{EC2DB}' commitments --db usage.sqlite cur.csv.gz - -o json"
        );
        let lines = ["sh -c 'zcat cur.csv.gz | wc -l'", &ours];
        let [baseline, seconds] = bench.medians(3, lines, Some("held.json"));
        let answer: Value = serde_json::from_str(&bench.read("out")).unwrap();
        let found = answer["on_demand"].as_f64().unwrap();
        assert!(
            (found / on_demand - 1.0).abs() < 1e-8,
            "{found} is not {on_demand}"
        );
        let peak = bench.read("peak").trim().parse::<f64>().unwrap() / 1024.0;
        println!(
            "  {instances} instances, {} options: {seconds:.2} s against {baseline:.2} s ({:.2}x), \
             {peak:.0} MiB at most",
            answer["options"].as_array().unwrap().len(),
            seconds / baseline
        );
    }
    bench.remove("cur.csv.gz");
}

/// Each instance has a row in each hour, and a third of them run for only a part of it. Returns the
/// list price of it all.
fn write_report(path: &Path, kinds: &[Vec<&str>], instances: usize) -> f64 {
    let mut random = fastrand::Rng::with_seed(24);
    let mut packed = GzEncoder::new(File::create(path).unwrap(), Compression::default());
    let mut out = BufWriter::new(&mut packed);
    writeln!(out, "{HEADER}").unwrap();
    let ids = Vec::from_iter((0..instances).map(|_| (random.u128(..), random.u64(..))));
    let time = |hour: i64| jiff::Timestamp::from_second(1_793_491_200 + hour * 3600).unwrap();
    let mut on_demand = 0.0;
    for hour in 0..HOURS {
        let [start, end] = [hour, hour + 1].map(|hour| time(hour).to_string());
        for (number, (line_id, id)) in ids.iter().enumerate() {
            let [region, name, price] = kinds[number % kinds.len()][..] else {
                panic!("{PRICES} gives three columns");
            };
            let hours = f64::from(if id % 3 == 0 {
                random.u32(1..1000)
            } else {
                1000
            }) / 1000.0;
            let cost = hours * price.parse::<f64>().unwrap();
            let zone = ["a", "b", "c"][(line_id % 3) as usize];
            on_demand += cost;
            writeln!(
                out,
                "Anniversary,111122223333,{line_id:032x},{start}/{end},{start},{end},111122223333,\
                 Usage,AmazonEC2,BoxUsage:{name},RunInstances,{region}{zone},i-0{id:016x},{hours},\
                 {cost:.8},USD,${price} per On Demand Linux {name} Instance Hour,{region},\
                 \"{{\"\"operating_system\"\":\"\"Linux\"\",\"\"tenancy\"\":\"\"Shared\"\"}}\",\
                 \"{{\"\"user_team\"\":\"\"team-{}\"\"}}\"",
                number % 40
            )
            .unwrap();
        }
    }
    drop(out);
    packed.finish().unwrap();
    on_demand
}
