//! Commitments, licences and hosts in files that AWS wrote.

use std::collections::HashMap;

use serde_json::json;

use super::reference::reference;
use crate::support::{Output, Sandbox};

const EVERYTHING: &str = "--commitments --tenancy dedicated --hosts --os \
    linux,windows,rhel,suse,rhel-ha,ubuntu-pro,linux-sql-web,linux-sql-std,linux-sql-ent,\
    windows-sql-web,windows-sql-std,windows-sql-ent,rhel-sql-web,rhel-sql-std,rhel-sql-ent,\
    rhel-ha-sql-std,rhel-ha-sql-ent";

fn import(sandbox: &Sandbox, name: &str) -> Output {
    let path = reference(&format!("price-list/{name}"));
    sandbox.run(&format!("import --empty {EVERYTHING} '{path}'"))
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn a_real_product_gives_the_published_effective_rates() {
    let sandbox = Sandbox::new();
    import(&sandbox, "product-m5.large.json").ok();
    let query = "SELECT round(price, 6) FROM commitment_prices
        WHERE kind = 'standard' AND payment = 'all-upfront' ORDER BY years";
    assert_eq!(sandbox.sql(query), json!([[0.056393], [0.036111]]));
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn the_tokyo_rows_agree_with_the_calculator() {
    let sandbox = Sandbox::new();
    import(&sandbox, "join-tokyo-offer-rows.csv").ok();
    import(&sandbox, "join-tokyo-savings-plan-rows.csv").ok();
    let key = reference("answer-keys/calculator-c5.xlarge-windows-tokyo-2025.csv");
    let mut overlaps = 0;
    for row in csv::Reader::from_path(key).unwrap().deserialize() {
        let row: HashMap<String, String> = row.unwrap();
        let kind = row["plan"].split(' ').next().unwrap();
        let payment = row["payment"].to_lowercase().replace(' ', "-");
        let ours = sandbox.sql(&format!(
            "SELECT upfront, hourly FROM commitment_prices
            WHERE (region, instance_type) = ('ap-northeast-1', 'c5.xlarge')
                AND (os, tenancy) = ('windows', 'shared')
                AND (kind, years, payment) = ('{kind}', '{}', '{payment}')",
            row["years"]
        ));
        for parts in ours.as_array().unwrap() {
            assert_eq!(parts[0].as_f64(), row["upfront"].parse().ok());
            assert_eq!(parts[1].as_f64(), row["recurring_hourly"].parse().ok());
            overlaps += 1;
        }
    }
    // The other Windows rows are of unused reservations and of instances on hosts.
    assert_eq!(overlaps, 1);
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn every_price_list_loads_or_is_refused_for_a_true_reason() {
    const NO_PRICE_LIST: Result<u64, &str> = Err("any kind that it imports");
    // For a file that loads, how many commitments it has.
    let outcomes = HashMap::from([
        ("attribute-values-2022-09.json", NO_PRICE_LIST),
        ("join-tokyo-offer-rows.csv", Ok(3)),
        ("join-tokyo-savings-plan-rows.csv", Ok(3)),
        ("offer-cn-northwest-1.json", Ok(0)),
        ("offer-ebs-eu-west-1-2021.csv", Ok(0)),
        ("offer-ecs-fargate-eu-west-1-2022.csv", Ok(0)),
        ("offer-eu-west-3.csv", Ok(0)),
        ("offer-reserved-2025-09.csv", Ok(18)),
        ("offer-us-east-1.json", Ok(0)),
        ("offer-us-east-2.json", Ok(0)),
        ("product-m5.large.json", Ok(12)),
        ("product-r5.24xlarge-windows-2019.json", Ok(12)),
        (
            "products-dedicated-hosts-2019.jsonl",
            Err("commitment on a Dedicated Host"),
        ),
        ("region_index.json", NO_PRICE_LIST),
        ("savings-plans-ap-east-2-2025-09.csv", Ok(22)),
        ("savings-plans-eu-west-1-fargate.json", Ok(0)),
        ("savings-plans-region-index-2025-09.json", NO_PRICE_LIST),
        ("service-index-2025-09.json", NO_PRICE_LIST),
    ]);
    for entry in std::fs::read_dir(reference("price-list")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let sandbox = Sandbox::new();
        let output = import(&sandbox, &name);
        match outcomes[name.as_str()] {
            Ok(commitments) => {
                output.ok();
                let count = sandbox.sql("SELECT count(*) FROM commitment_prices");
                assert_eq!(count, json!([[commitments]]), "{name}");
            }
            Err(reason) => drop(output.exits(2).says(reason)),
        }
    }
}

/// The expected prices are those that the files' own descriptions state.
#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn irelands_volumes_and_fargate_load_from_its_offer_files() {
    let sandbox = Sandbox::new();
    import(&sandbox, "offer-ebs-eu-west-1-2021.csv").ok();
    import(&sandbox, "offer-ecs-fargate-eu-west-1-2022.csv").ok();
    import(&sandbox, "savings-plans-eu-west-1-fargate.json").ok();
    let listed = "SELECT detail, unit, above, price FROM other_prices WHERE detail IN ('gp3', 'cpu') ORDER BY 1, 2";
    let expected = json!([
        ["cpu", "vCPU", 0, 0.04048],
        ["gp3", "GiB", 0, 0.088],
        ["gp3", "IOPS", 3000, 0.0055],
        ["gp3", "MiB/s", 125, 0.044],
    ]);
    assert_eq!(sandbox.sql(listed), expected);
    let committed = "SELECT years, price FROM other_commitment_prices WHERE detail = 'cpu'";
    assert_eq!(sandbox.sql(committed), json!([[3, 0.024288]]));
}

/// The rows are transcribed from AWS's lists, so they are first put back into an offer file's columns.
#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn every_real_usage_type_of_volumes_addresses_and_eks_is_known() {
    let rows =
        std::fs::read_to_string(reference("billing/offer-rows-us-east-1-2026-11.csv")).unwrap();
    let mut file = String::from(
        "serviceCode,usageType,operation,SKU,Unit,PricePerUnit,Currency,TermType,Region Code\n",
    );
    for row in rows.lines().skip(1) {
        file += &format!("{row},USD,OnDemand,us-east-1\n");
    }
    let sandbox = Sandbox::new();
    sandbox.pipe("import --empty -", file).ok();
    let counts = sandbox.sql("SELECT product, count(*) FROM other_prices GROUP BY 1");
    assert_eq!(
        counts,
        json!([
            ["auto-mode", 12],
            ["eks-cluster", 2],
            ["ipv4", 1],
            ["volume", 7]
        ])
    );
}
