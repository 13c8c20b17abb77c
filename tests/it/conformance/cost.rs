//! Bills for real fleets. The machines in each file were counted by a separate script, and their
//! prices are looked up in the price file and not in the catalog.

use serde_json::Value;

use super::reference::reference;
use crate::support::{Sandbox, files, project};

struct Fleet {
    file: &'static str,
    region: &'static str,
    /// The Linux machines on demand.
    priced: &'static [(u32, &'static str)],
    /// Spot and dedicated machines, whose prices are not baked in.
    unpriced: u32,
}

const fn fleet(
    file: &'static str,
    region: &'static str,
    priced: &'static [(u32, &'static str)],
    unpriced: u32,
) -> Fleet {
    Fleet {
        file,
        region,
        priced,
        unpriced,
    }
}

#[rustfmt::skip]
const FLEETS: &[Fleet] = &[
    fleet("describe-instances-cli-2024", "us-east-1", &[(1, "t2.micro")], 0),
    fleet("describe-instances-spot-old-format", "us-east-2", &[], 1),
    fleet("describe-instances-terminated", "us-east-1", &[(3, "t2.micro")], 0),
    fleet("describe-instances-windows-and-stopped", "us-east-1", &[(2, "t3.small")], 0),
    fleet("nodes-eks-2026", "us-east-1", &[(2, "t3.small")], 0),
    fleet("nodes-eks-mixed-2023", "us-east-2", &[(1, "m5.8xlarge")], 4),
    fleet("nodes-eks-spot-2023", "us-east-2", &[], 8),
    fleet("terraform-plan-0.12-deletes", "eu-west-1", &[(2, "t2.nano")], 0),
    fleet("terraform-plan-asg", "eu-west-1", &[], 6),
    fleet("terraform-plan-eks-node-group", "eu-west-1", &[(1, "t3.large")], 0),
    fleet("terraform-plan-instances", "eu-west-1",
          &[(2, "t3.nano"), (3, "t3.small"), (2, "t2.micro"), (2, "t2.nano")], 0),
    fleet("terraform-plan-modules-with-prior-state", "us-east-1", &[(12, "t3.nano")], 0),
];

fn listed_cost(region: &str, machines: &[(u32, &str)]) -> f64 {
    let prices = std::fs::read_to_string(project("data/bootstrap/on-demand-prices.csv")).unwrap();
    let cost = |&(count, name): &(u32, &str)| {
        let start = format!("{region},{name},");
        let price = prices.lines().find_map(|line| line.strip_prefix(&start));
        f64::from(count) * price.unwrap().parse::<f64>().unwrap()
    };
    machines.iter().map(cost).sum()
}

fn bill(file: &str, exit_code: i32) -> Value {
    let command = format!(
        "cost -o json --compute-only --rules kip '{}'",
        reference(file)
    );
    Sandbox::new().run(&command).exits(exit_code).json()
}

#[track_caller]
fn assert_costs(total: &Value, hourly: f64) {
    let is_near = |key: &str, expected: f64| (total[key].as_f64().unwrap() - expected).abs() < 1e-9;
    assert!(is_near("hourly", hourly), "{total} is not {hourly}");
    assert!(is_near("monthly", hourly * 730.0), "{total}");
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn every_fleet_costs_what_the_price_file_says() {
    assert_eq!(files(reference("fleet").as_ref()).len(), FLEETS.len());
    for fleet in FLEETS {
        let bill = bill(
            &format!("fleet/{}.json", fleet.file),
            (fleet.unpriced > 0).into(),
        );
        assert_costs(&bill["total"], listed_cost(fleet.region, fleet.priced));
        assert_eq!(bill["total"]["unpriced"], fleet.unpriced, "{}", fleet.file);
    }
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn a_plans_prior_state_is_its_earlier_bill() {
    let bill = bill("fleet/terraform-plan-modules-with-prior-state.json", 0);
    assert_costs(&bill["before"], listed_cost("us-east-1", &[(6, "t3.nano")]));
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn online_boutique_on_kip() {
    assert_costs(&bill("workloads/online-boutique.yaml", 0)["total"], 0.1335);
}
