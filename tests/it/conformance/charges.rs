//! Charges against real recorded volumes and a real Cost and Usage Report.

use serde_json::json;

use super::reference::reference;
use crate::support::Sandbox;

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn recorded_volumes_cost_what_was_worked_out_for_them() {
    let recorded = std::fs::read_to_string(reference("billing/describe-volumes.json")).unwrap();
    let in_us_east = recorded.replace("us-west-2", "us-east-1");
    let bill = Sandbox::new()
        .pipe("cost - -o json", in_us_east)
        .ok()
        .json();
    assert_eq!(bill["total"]["monthly"], 126.84);
}

/// The quantity and the cost of the report's rows of one usage type.
fn billed(usage_type: &str) -> (f64, f64) {
    let mut report = csv::Reader::from_path(reference("billing/cur2-daily-2026-04.csv")).unwrap();
    let (mut quantity, mut cost) = (0.0, 0.0);
    for row in report.deserialize::<std::collections::HashMap<String, String>>() {
        let row = row.unwrap();
        if row["line_item_line_item_type"] == "Usage"
            && row["line_item_usage_type"].ends_with(usage_type)
        {
            quantity += row["line_item_usage_amount"].parse::<f64>().unwrap();
            cost += row["line_item_unblended_cost"].parse::<f64>().unwrap();
        }
    }
    assert!(cost > 0.0, "{usage_type}");
    (quantity, cost)
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn a_real_reports_charges_follow_from_their_quantities() {
    let total = |input: serde_json::Value, key: &str| {
        let bill = Sandbox::new()
            .pipe("cost - -o json", input.to_string())
            .ok()
            .json();
        bill["total"][key].as_f64().unwrap()
    };
    let (gib_months, cost) = billed("EBS:VolumeUsage.gp3");
    let volume = json!({"Volumes": [{"VolumeType": "gp3", "Size": gib_months.round()}]});
    assert!((total(volume, "monthly") - cost).abs() < 1e-6);

    let (hours, cost) = billed("PublicIPv4:InUseAddress");
    let address =
        json!({"Addresses": [{"PublicIp": "198.51.100.1", "Domain": "vpc", "InstanceId": "i-1"}]});
    assert!((total(address, "hourly") * hours - cost).abs() < 1e-6);
}
