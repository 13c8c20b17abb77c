//! A stand-in for AWS's public files: the price list and the two spot feeds.

use serde_json::{Value, json};

use super::products::{PUBLISHED, offer_csv, offer_json, on_sale};
use super::server::{Reply, Request};

pub const VERSION: &str = "20261001120000";

pub fn index(partition: &str, version: &str) -> Value {
    let codes: &[&str] = match partition {
        "cn" => &["cn-north-1", "aws-cn-other"],
        _ => &["us-east-1", "eu-west-1", "us-gov-west-1", "us-east-1-bos-1"],
    };
    let entry = |code: &&str| {
        let path = format!("/offers/v1.0/{partition}/AmazonEC2/{version}/{code}/index.json");
        (
            code.to_string(),
            json!({"regionCode": code, "currentVersionUrl": path}),
        )
    };
    json!({"formatVersion": "v1.0", "publicationDate": PUBLISHED, "regions": codes.iter().map(entry).collect::<Value>()})
}

pub fn is_offer(request: &Request) -> bool {
    request.path.contains("/AmazonEC2/") && request.path.contains("/index.")
}

/// A mirror that serves EC2's price list, and no other service's.
pub fn healthy(request: &Request) -> Reply {
    match request.path.split('/').collect::<Vec<_>>()[..] {
        [
            "",
            "offers",
            "v1.0",
            partition,
            "AmazonEC2",
            "current",
            "region_index.json",
        ] => Reply::ok(index(partition, VERSION)),
        [
            "",
            "offers",
            "v1.0",
            partition,
            "AmazonEC2",
            version,
            region,
            file,
        ] => {
            let text = match file {
                "index.csv" => offer_csv(&on_sale(region), version),
                _ => offer_json(&on_sale(region), version).to_string(),
            };
            Reply::ok(if partition == "cn" {
                text.replace("USD", "CNY")
            } else {
                text
            })
        }
        ["", "spot.json"] => Reply::ok(spot_feed()),
        ["", "spot-advisor-data.json"] => Reply::ok(spot_advisor()),
        _ => Reply::status(404),
    }
}

fn spot_feed() -> Value {
    let region = |code: &str, linux: &str| {
        let columns = json!([{"name": "linux", "prices": {"USD": linux}}, {"name": "mswin", "prices": {"USD": "0.13"}}]);
        let sizes = json!([{"size": "m5.large", "valueColumns": columns}]);
        json!({"region": code, "instanceTypes": [{"type": "generalCurrentGen", "sizes": sizes}]})
    };
    let regions = [region("us-east-1", "0.037"), region("eu-west-1", "0.047")];
    json!({"vers": 0.01, "config": {"rate": "perhr", "currencies": ["USD"], "regions": regions}})
}

fn spot_advisor() -> Value {
    let region = json!({"Linux": {"m5.large": {"s": 61, "r": 1}}, "Windows": {"m5.large": {"s": 40, "r": 0}}});
    json!({
        "instance_types": {"m5.large": {"emr": true, "cores": 2, "ram_gb": 8.0}},
        "ranges": [{"index": 0, "label": "<5%", "dots": 0, "max": 5}, {"index": 1, "label": "5-10%", "dots": 1, "max": 11}],
        "spot_advisor": {"us-east-1": region, "eu-west-1": region},
    })
}
