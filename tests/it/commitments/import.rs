//! From saved files.

use serde_json::json;

use super::expected::{EVERYTHING, assert_everything, count, rows};
use super::offers::{self, DATE, Sku};
use super::plans;
use crate::support::{Sandbox, subjects};

fn loaded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("offer.csv", offers::csv(&offers::on_sale()));
    sandbox.write("plans.csv", plans::csv(&plans::on_sale()));
    sandbox
        .run(&format!("import --empty {EVERYTHING} offer.csv plans.csv"))
        .ok();
    sandbox
}

fn a_month_later(file: &str) -> String {
    file.replace(DATE, "2026-11-01T00:00:00Z")
}

#[test]
fn every_layout_gives_the_same_catalog() {
    assert_everything(&loaded());
    let (mut skus, plans) = (offers::on_sale(), plans::json(&plans::on_sale()));
    skus.reverse();
    let terms_first = |file: &serde_json::Value| {
        let (terms, products) = (&file["terms"], &file["products"]);
        json!({"terms": terms, "products": products, "publicationDate": DATE})
    };
    // Files before 2022 name a region only in their plans' locations.
    let old_plans = plans.to_string().replace("discountedRegionCode", "other");
    for (offer, plans) in [
        (offers::json(&skus), plans.to_string()),
        (
            terms_first(&offers::json(&skus)),
            terms_first(&plans).to_string(),
        ),
        (offers::get_products(&skus), old_plans),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write("offer", offer.to_string())
            .write("plans", plans);
        sandbox
            .run(&format!("import --empty {EVERYTHING} plans offer"))
            .ok();
        assert_everything(&sandbox);
        assert_eq!(
            rows(&sandbox, "SELECT DISTINCT as_of FROM commitment_prices"),
            [DATE]
        );
    }
}

#[test]
fn optional_prices_load_on_request_and_a_plans_file_is_a_request() {
    let sandbox = Sandbox::new();
    for view in ["commitment_prices", "dedicated_prices", "host_prices"] {
        assert_eq!(count(&sandbox, view), 0, "the baked-in {view}");
    }
    sandbox.write("offer.csv", offers::csv(&offers::on_sale()));
    sandbox.write("plans.json", plans::json(&plans::on_sale()).to_string());
    sandbox
        .run("import --empty offer.csv")
        .ok()
        .says("--commitments");
    assert_eq!(count(&sandbox, "commitment_prices"), 0);
    sandbox.run("import offer.csv plans.json").ok();
    assert_eq!(count(&sandbox, "commitment_prices"), 12 + 5);
    assert_eq!(
        count(&sandbox, "dedicated_prices") + count(&sandbox, "host_prices"),
        0
    );
    sandbox
        .run("import --hosts plans.json")
        .ok()
        .says("--hosts: these files hold no");
    sandbox
        .run("import --tenancy host offer.csv")
        .exits(2)
        .says("--tenancy");
}

#[test]
fn every_licence_is_priced_by_its_own_operation() {
    const HA: &str = "Red Hat Enterprise Linux with HA";
    let licences = [
        ("linux", "Linux", "NA", "RunInstances", "1.01"),
        (
            "linux-sql-ent",
            "Linux",
            "SQL Ent",
            "RunInstances:0100",
            "1.02",
        ),
        (
            "linux-sql-std",
            "Linux",
            "SQL Std",
            "RunInstances:0004",
            "1.03",
        ),
        (
            "linux-sql-web",
            "Linux",
            "SQL Web",
            "RunInstances:0200",
            "1.04",
        ),
        ("rhel", "RHEL", "NA", "RunInstances:0010", "1.05"),
        ("rhel-ha", HA, "NA", "RunInstances:1010", "1.06"),
        (
            "rhel-ha-sql-ent",
            HA,
            "SQL Ent",
            "RunInstances:1110",
            "1.07",
        ),
        (
            "rhel-ha-sql-std",
            HA,
            "SQL Std",
            "RunInstances:1014",
            "1.08",
        ),
        (
            "rhel-sql-ent",
            "RHEL",
            "SQL Ent",
            "RunInstances:0110",
            "1.09",
        ),
        (
            "rhel-sql-std",
            "RHEL",
            "SQL Std",
            "RunInstances:0014",
            "1.11",
        ),
        (
            "rhel-sql-web",
            "RHEL",
            "SQL Web",
            "RunInstances:0210",
            "1.12",
        ),
        ("suse", "SUSE", "NA", "RunInstances:000g", "1.13"),
        (
            "ubuntu-pro",
            "Ubuntu Pro",
            "NA",
            "RunInstances:0g00",
            "1.14",
        ),
        ("windows", "Windows", "NA", "RunInstances:0002", "1.15"),
        (
            "windows-sql-ent",
            "Windows",
            "SQL Ent",
            "RunInstances:0102",
            "1.16",
        ),
        (
            "windows-sql-std",
            "Windows",
            "SQL Std",
            "RunInstances:0006",
            "1.17",
        ),
        (
            "windows-sql-web",
            "Windows",
            "SQL Web",
            "RunInstances:0202",
            "1.18",
        ),
    ];
    let (mut skus, mut expected) = (Vec::new(), Vec::new());
    for (name, system, software, operation, price) in licences {
        let t3 = |price| Sku::at(price).with("instanceType", "t3.large");
        skus.push(t3(price).running(system, software, operation));
        skus.push(t3("0.01").running(system, software, "RunInstances:0006:box"));
        let credits = if system == "Windows" { "0.096" } else { "0.05" };
        expected.push(format!("{name},{price},{credits}"));
    }
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import -", offers::get_products(&skus).to_string())
        .ok();
    let query = "SELECT os, price, credit_price FROM instance_prices
        WHERE instance_type = 't3.large' AND region = 'us-east-1' ORDER BY 1";
    assert_eq!(rows(&sandbox, query), expected);
}

#[test]
fn spot_history_of_a_system_without_spot_prices_is_skipped() {
    let row = json!({
        "AvailabilityZone": "us-east-1a", "InstanceType": "m5.large", "SpotPrice": "0.1",
        "ProductDescription": "Ubuntu Pro", "Timestamp": DATE,
    });
    let history = json!({"SpotPriceHistory": [row]}).to_string();
    Sandbox::new()
        .pipe("import -", history)
        .exits(2)
        .says("another operating system");
}

#[test]
fn a_rate_in_doubt_is_not_loaded_and_the_earlier_one_stays() {
    let import = |sandbox: &Sandbox, skus: &[Sku]| {
        let file = a_month_later(&offers::csv(skus));
        sandbox.import_notes(file, false, |it| it.extra.commitments = true)
    };
    let sandbox = Sandbox::new();
    let partial = |hourly, fee| ["standard", "1yr", "Partial Upfront", hourly, fee];
    let first = Sku::at("0.096")
        .reserved_at("0.06")
        .reserved(&[partial("0.02", "262.8")]);
    sandbox
        .pipe("import --empty --commitments -", offers::csv(&[first]))
        .ok();
    for half in [partial("0.01", ""), partial("", "87.6")] {
        let one = Sku::at("0.096").reserved_at("0.05").reserved(&[half]);
        let notes = import(&sandbox, &[one, Sku::at("0.096").reserved_at("0.04")]);
        assert!(subjects(&notes, "prices-disagree").contains("m5.large"));
        assert!(subjects(&notes, "term-incomplete").contains("m5.large"));
        let query = "SELECT price, as_of FROM commitment_prices ORDER BY 1";
        assert_eq!(sandbox.sql(query), json!([[0.05, DATE], [0.06, DATE]]));
    }
}

#[test]
fn an_upfront_sum_may_be_millions() {
    let sku = Sku::at("400").reserved(&[["standard", "3yr", "All Upfront", "0", "5256000"]]);
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import --empty --commitments -", offers::csv(&[sku]))
        .ok();
    let query = "SELECT upfront = 5256000, hourly = 0, price = 200 FROM commitment_prices";
    assert_eq!(sandbox.sql(query), json!([[1, 1, 1]]));
}

#[test]
fn a_file_that_lacks_a_plan_or_is_cut_off_changes_nothing() {
    let sandbox = loaded();
    let cheaper = |plans: &[_]| a_month_later(&plans::csv(plans)).replace(",0.07,", ",0.069,");
    let short = cheaper(&plans::on_sale()[..3]);
    sandbox
        .pipe("import -", &short)
        .exits(2)
        .says("ec2:3yr:all-upfront")
        .says("--force");
    sandbox
        .pipe("import --force -", &short[..short.len() - 30])
        .exits(2)
        .says("cut off");
    let json = plans::json(&plans::on_sale()).to_string();
    sandbox
        .pipe("import --force -", &json[..json.len() - 3])
        .exits(2)
        .says("cut off");
    assert_everything(&sandbox);
    sandbox
        .pipe("import --force -", &short)
        .ok()
        .says("1 changed, 1 removed");
}

#[test]
fn an_older_file_goes_into_history_with_its_parts() {
    let sandbox = loaded();
    let older = offers::csv(&offers::on_sale()).replace(DATE, "2026-01-01T00:00:00Z");
    let older = older.replace(",438,", ",876,").replace("5.069", "6");
    sandbox.pipe(&format!("import {EVERYTHING} -"), older).ok();
    assert_everything(&sandbox);
    let past = "SELECT amount, upfront, hourly FROM past_price";
    assert_eq!(rows(&sandbox, past), ["1000000000,8760000000000,0"]);
    let summary = sandbox.run("info -o json").ok().stdout.replace(' ', "");
    assert!(summary.contains("\"on_demand_prices\":3,"), "{summary}");
}

#[test]
fn a_mac_is_ranked_at_the_price_of_its_own_host() {
    let sandbox = Sandbox::new();
    let hosts = [Sku::host("m5", "5.069"), Sku::host("mac2", "0.65")];
    sandbox
        .pipe("import --hosts -", offers::get_products(&hosts).to_string())
        .ok();
    let answer = sandbox.select("-r us-east-1 --arch arm64_mac");
    assert_eq!(answer["matches"][0]["instance_type"], "mac2.metal");
    assert_eq!(answer["matches"][0]["price"], 0.65);
    assert_eq!(answer["matches"].as_array().unwrap().len(), 1);
    assert_eq!(
        count(&sandbox, "on_demand_prices WHERE instance_type GLOB 'mac*'"),
        0
    );
    let unpriced = "unpriced_type JOIN region ON id = region_id
        WHERE code = 'us-east-1' AND name = 'mac2.metal'";
    assert_eq!(count(&sandbox, unpriced), 0);
    assert!(
        !sandbox
            .run("export kip -r us-east-1")
            .ok()
            .stdout
            .contains("mac2")
    );
}

#[test]
fn a_copy_can_leave_out_commitments_or_their_region() {
    let sandbox = loaded();
    sandbox
        .pipe(
            "import -",
            "region,instance_type,price\neu-west-1,m5.large,0.107",
        )
        .ok();
    let counts =
        "SELECT (SELECT count(*) FROM commitment_prices), (SELECT count(*) FROM dedicated_prices),
        (SELECT count(*) FROM host_price), (SELECT count(*) FROM sources WHERE kind GLOB '*plan*')";
    for (flags, expected) in [("--no-commitments", "0,1,3,0"), ("-r eu-west-1", "0,0,0,0")] {
        sandbox
            .run(&format!("export sqlite {flags} --out copy.sqlite"))
            .ok();
        let copy = sandbox.pipe("sql --db copy.sqlite -o csv -", counts).ok();
        assert_eq!(copy.stdout.lines().last(), Some(expected), "{flags}");
    }
}

#[test]
fn a_saved_query_of_commitments_is_not_taken_for_on_demand_prices() {
    let sandbox = loaded();
    let saved = sandbox
        .pipe("sql -o csv -", "SELECT * FROM commitment_prices LIMIT 1")
        .ok();
    sandbox
        .pipe("import -", saved.stdout)
        .exits(2)
        .says("commitment_prices");
}
