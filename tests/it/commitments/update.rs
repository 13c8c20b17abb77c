//! From a stand-in on loopback.

use serde_json::json;

use super::expected::{EVERYTHING, assert_everything, count, rows};
use super::offers::{self, DATE};
use super::plans;
use crate::support::{Output, Sandbox};
use crate::update::server::{Reply, Request, Server};
use crate::update::{command, run};

const OFFERS: &str = "/offers/v1.0/aws/AmazonEC2";
const PLANS: &str = "/savingsPlan/v1.0/aws/AWSComputeSavingsPlan";

/// The text at `path` of a site that has one version of each list.
fn file(path: &str, version: &str) -> Option<String> {
    let address = |list| format!("{list}/{version}/us-east-1/index.json");
    let (list, name) = path.split_at_checked(if path.starts_with(OFFERS) {
        OFFERS.len()
    } else {
        PLANS.len()
    })?;
    let index = |regions| json!({"publicationDate": DATE, "regions": regions}).to_string();
    Some(match (list, name.rsplit('/').next()?) {
        (OFFERS, "region_index.json") => {
            index(json!({"us-east-1": {"currentVersionUrl": address(OFFERS)}}))
        }
        (PLANS, "region_index.json") => {
            index(json!([{"regionCode": "us-east-1", "versionUrl": address(PLANS)}]))
        }
        (OFFERS, "index.csv") => offers::csv(&offers::on_sale()),
        (OFFERS, "index.json") => offers::json(&offers::on_sale()).to_string(),
        (PLANS, "index.csv") => plans::csv(&plans::on_sale()),
        (PLANS, "index.json") => plans::json(&plans::on_sale()).to_string(),
        _ => return None,
    })
}

fn healthy(request: &Request) -> Reply {
    file(&request.path, "1").map_or(Reply::status(404), Reply::ok)
}

fn update(sandbox: &Sandbox, server: &Server, flags: &str) -> Output {
    let flags = format!("--no-credentials --empty {flags}");
    run(&mut command(sandbox, &server.url, &flags))
}

#[test]
fn the_public_files_give_the_exact_catalog_and_are_fetched_once() {
    for has_csv in [true, false] {
        let server = Server::start(move |request| match request.path.ends_with(".csv") {
            true if !has_csv => Reply::status(404),
            _ => healthy(request),
        });
        let sandbox = Sandbox::new();
        update(&sandbox, &server, "").ok();
        assert_eq!(server.count(|request| request.path.starts_with(PLANS)), 0);
        // The version is loaded, but not these parts of it.
        update(&sandbox, &server, EVERYTHING)
            .ok()
            .says("lists no windows dedicated Reserved terms");
        assert_everything(&sandbox);
        let downloads = || server.count(|request| request.path.contains("/index."));
        let before = downloads();
        update(&sandbox, &server, EVERYTHING)
            .ok()
            .says("nothing to write");
        assert_eq!(downloads(), before);
    }
}

#[test]
fn savings_plans_bring_fargates_rates_in_either_format() {
    let mut on_sale = plans::on_sale();
    on_sale.truncate(2);
    on_sale[0]
        .rates
        .push(["USE1-Fargate-vCPU-Hours:perCPU", "", "0.032"]);
    on_sale[0]
        .rates
        .push(["USE1-Fargate-ARM-GB-Hours", "", "9"]);
    let query =
        "SELECT detail, kind, years, payment, price FROM other_commitment_prices ORDER BY 1, 3";
    let expected = json!([
        ["cpu", "compute", 1, "no-upfront", 0.032],
        ["memory", "compute", 1, "no-upfront", 0.003],
        ["memory", "compute", 3, "partial-upfront", 0.003],
    ]);
    for file in [plans::csv(&on_sale), plans::json(&on_sale).to_string()] {
        let sandbox = Sandbox::new();
        sandbox.pipe("import --empty -", &file).ok();
        assert_eq!(sandbox.sql(query), expected);
        let again = sandbox.pipe("import -", &file).ok();
        again.says("fargate-savings-plan-prices: 3 rows in us-east-1; no change");
    }
    let sandbox = Sandbox::new();
    update(&sandbox, &Server::start(healthy), "--commitments").ok();
    assert_eq!(
        count(&sandbox, "other_commitment_prices WHERE kind = 'compute'"),
        2
    );
}

#[test]
fn later_updates_keep_them_fresh_without_the_flags() {
    let sandbox = Sandbox::new();
    update(&sandbox, &Server::start(healthy), EVERYTHING).ok();
    let next_month = Server::start(|request| match file(&request.path, "2") {
        Some(text) => Reply::ok(text.replace(DATE, "2026-11-01T00:00:00Z")),
        None => Reply::status(404),
    });
    update(&sandbox, &next_month, "--os linux,windows").ok();
    assert_everything(&sandbox);
    let dates = "SELECT as_of FROM commitment_prices UNION SELECT as_of FROM dedicated_prices
        UNION SELECT as_of FROM host_prices";
    assert_eq!(rows(&sandbox, dates), ["2026-11-01"]);
}

#[test]
fn savings_plans_that_fail_leave_the_rest_updated() {
    let server = Server::start(|request| {
        if !request.path.starts_with(PLANS) || !request.path.ends_with(".csv") {
            return healthy(request);
        }
        let text = plans::csv(&plans::on_sale());
        let between_rows = text.find("P2,").unwrap();
        Reply::CutOff(text, between_rows)
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--commitments")
        .exits(3)
        .says("us-east-1: Savings Plans")
        .says("cut off");
    assert_eq!(
        count(
            &sandbox,
            "commitment_prices WHERE kind IN ('compute', 'ec2')"
        ),
        0
    );
    assert_eq!(count(&sandbox, "commitment_prices"), 12);
}

#[test]
fn chinas_index_is_found_through_its_list_of_services() {
    let server = Server::start(|request| {
        if request.path == "/offers/v1.0/cn/index.json" {
            let path = format!("{PLANS}/cn/region_index.json");
            return Reply::ok(
                json!({"offers": {"AmazonEC2": {"currentSavingsPlanIndexUrl": path}}}),
            );
        }
        match file(&request.path.replace("/v1.0/cn/", "/v1.0/aws/"), "1") {
            Some(text) => Reply::ok(
                text.replace("us-east-1", "cn-north-1")
                    .replace("USD", "CNY"),
            ),
            None => Reply::status(404),
        }
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "-r cn-north-1 --commitments").ok();
    assert_eq!(
        count(&sandbox, "commitment_prices WHERE currency = 'CNY'"),
        12 + 5
    );
}

#[test]
fn nothing_is_asked_for_that_cannot_be_had() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(&sandbox, &server, "--commitments --only spot")
        .exits(2)
        .says("prices");
    update(&sandbox, &server, "--os ubuntu-pro --only spot")
        .exits(2)
        .says("--os");
    update(&sandbox, &server, "--os ubuntu-pro")
        .ok()
        .says("lists no ubuntu-pro prices");
    assert_eq!(server.count(|request| request.path.contains("spot")), 0);
}

#[cfg(feature = "aws")]
#[test]
fn with_credentials_only_savings_plans_come_from_the_public_files() {
    let server = Server::start(|request| {
        if request.method == "GET" {
            return healthy(request);
        }
        let body: serde_json::Value = serde_json::from_str(&request.body).unwrap();
        let mut skus = offers::on_sale();
        for filter in body["Filters"].as_array().unwrap() {
            let field = filter["Field"].as_str().unwrap();
            skus.retain(|sku| {
                sku.attributes
                    .get(field)
                    .is_some_and(|it| filter["Value"] == *it)
            });
        }
        Reply::ok(offers::get_products(&skus))
    });
    let sandbox = Sandbox::new();
    let flags = format!("--empty --only prices {EVERYTHING}");
    crate::update::with_keys(&sandbox, &server.url, &flags).ok();
    assert_everything(&sandbox);
    assert_eq!(server.count(|request| request.path.starts_with(OFFERS)), 0);
    let asked = || server.count(|request| request.method == "POST");
    // Volumes, addresses and EKS take five more requests each time.
    assert_eq!(asked(), 5 + 5);
    crate::update::with_keys(&sandbox, &server.url, "--only prices").ok();
    assert_eq!(asked(), 10 + 3 + 5);
    assert_everything(&sandbox);
}
