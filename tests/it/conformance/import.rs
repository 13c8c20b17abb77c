//! Importing files that AWS and its tools wrote.

use serde_json::json;

use super::reference::reference;
use crate::support::Sandbox;

const PRICES: &str = "SELECT region, instance_type, price FROM on_demand_prices ORDER BY 1, 2";
const VOLUMES: &str = "SELECT count(*), currency FROM other_prices GROUP BY 2";

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn real_files_load_or_are_refused_for_a_true_reason() {
    let cases = [
        (
            "price-list/offer-us-east-1.json",
            Ok((PRICES, json!([["us-east-1", "p4d.24xlarge", 32.7726]]))),
        ),
        (
            "price-list/product-m5.large.json",
            Ok((PRICES, json!([["us-east-1", "m5.large", 0.096]]))),
        ),
        (
            "price-list/offer-us-east-2.json",
            Ok((VOLUMES, json!([[1, "USD"]]))),
        ),
        (
            "price-list/offer-cn-northwest-1.json",
            Ok((VOLUMES, json!([[1, "CNY"]]))),
        ),
        (
            "price-list/offer-eu-west-3.csv",
            Ok((VOLUMES, json!([[4, "USD"]]))),
        ),
        (
            "price-list/region_index.json",
            Err("any kind that it imports"),
        ),
        (
            "aws-cli/instance-types-2020.json",
            Ok((
                "SELECT count(*), count(cpu_maker) FROM instance_types",
                json!([[25, 0]]),
            )),
        ),
        (
            "aws-cli/availability-zones-us-east-2.json",
            Ok(("SELECT count(*) FROM zones", json!([[3]]))),
        ),
        (
            "aws-cli/offerings-us-east-2a.json",
            Err("the id of zone us-east-2a is unknown"),
        ),
        (
            "spot-by-zone-2022-05.csv",
            Ok(("SELECT count(zone_id) FROM spot_prices", json!([[9100]]))),
        ),
    ];
    for (name, expected) in cases {
        let path = reference(name);
        let sandbox = Sandbox::new();
        let output = sandbox.run(&format!("import --empty '{path}'"));
        match expected {
            Ok((query, rows)) => {
                output.ok();
                assert_eq!(sandbox.sql(query), rows, "{name}");
            }
            Err(reason) => drop(output.exits(2).says(reason)),
        }
    }
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn real_files_add_to_the_baked_in_data() {
    let files = [
        "aws-cli/spot-price-history-m5.large.json",
        "aws-cli/instance-types-2020.json",
        "spot-feed-2026-08.json",
        "spot-advisor-2025-07.json",
    ];
    let paths = files.map(reference);
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("import '{}'", paths.join("' '")))
        .ok()
        .says("baked-in names")
        .says("Local or Wavelength Zone");
    let in_1f =
        "SELECT price FROM spot_prices JOIN zones USING (zone_id) WHERE zone_name = 'us-east-1f'";
    assert_eq!(sandbox.sql(in_1f), json!([[0.0437]]));
    let feed = "SELECT price FROM spot_prices
        WHERE region = 'af-south-1' AND instance_type = 'm5.12xlarge' ORDER BY os";
    assert_eq!(sandbox.sql(feed), json!([[0.355], [2.5161]]));
    let band = "SELECT band, max_percent FROM spot_interruptions
        WHERE (region, instance_type, os) = ('ca-west-1', 'r7g.medium', 'linux')";
    assert_eq!(sandbox.sql(band), json!([["5-10%", 10]]));
    // The old file lacks the CPU maker, and does not erase it.
    assert_eq!(
        sandbox.sql("SELECT cpu_maker FROM instance_types WHERE instance_type = 'c5.large'"),
        json!([["intel"]])
    );
}
