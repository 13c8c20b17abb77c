//! What `-o html` says. How it looks is tested in `conformance::chromium`.

use regex::Regex;
use serde_json::json;

use crate::support::{Sandbox, project};

/// It would run a script and fetch a picture, if it were taken for markup.
pub const MARKUP: &str = "</td></svg><script>alert(1)</script><img src=x onerror=alert(1)>&amp;";

/// Ten m5.large at 70.08 a month, and two c5.large at 62.05 with markup for a name and a team.
pub fn with_fleet() -> Sandbox {
    let sandbox = Sandbox::new();
    let fleet = format!(
        "name,type,count,region,team\nweb,m5.large,10,us-east-1,shop\n\
         {MARKUP}\u{202e},c5.large,2,us-east-1,{MARKUP}\n"
    );
    let shop = std::fs::read(project("docs/examples/shop.yaml")).unwrap();
    sandbox.write("fleet.csv", fleet).write("shop.yaml", shop);
    sandbox
}

/// An m5.large whose on-demand price rose by a quarter, and whose spot price fell by one.
pub fn with_price_history() -> Sandbox {
    let sandbox = Sandbox::new();
    let rise = "region,instance_type,price\nus-east-1,m5.large,0.12\n";
    sandbox.pipe("import --date 2025-09-01 -", rise).ok();
    let spot = |price: &str, time: &str| {
        json!({"AvailabilityZoneId": "use1-az1", "InstanceType": "m5.large",
            "ProductDescription": "Linux/UNIX", "SpotPrice": price, "Timestamp": time})
    };
    let prices = json!({"SpotPriceHistory": [
        spot("0.04", "2025-06-01T10:00:00Z"), spot("0.03", "2025-08-01T10:30:00Z")]});
    sandbox.pipe("import -", prices.to_string()).ok();
    sandbox
}

/// 100, 100, 60 and 40 m5.large in four hours, and a plan that takes 30% off.
pub fn with_usage() -> Sandbox {
    let sandbox = Sandbox::new();
    let rates = "Product Family,LeaseContractLength,LeaseContractLengthUnit,PurchaseOption,\
        DiscountedRegionCode,DiscountedUsageType,DiscountedOperation,DiscountedRate,Unit,Currency\n\
        ComputeSavingsPlans,1,year,No Upfront,us-east-1,BoxUsage:m5.large,RunInstances,0.0672,Hrs,USD\n";
    sandbox.pipe("import -", rates).ok();
    let row = |(hour, count)| format!("2026-11-01 0{hour}:00,m5.large,{count}\n");
    let rows = String::from_iter([100, 100, 60, 40].into_iter().enumerate().map(row));
    sandbox.write("usage.csv", format!("hour,instance_type,count\n{rows}"));
    sandbox
}

/// The words of a report, without its markup.
fn words(html: &str) -> String {
    let (_, body) = html.split_once("<body>").unwrap();
    let text = Regex::new("<[^>]*>").unwrap().replace_all(body, " ");
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[track_caller]
fn assert_says(html: &str, phrases: &[&str]) {
    let words = words(html);
    for phrase in phrases {
        assert!(words.contains(phrase), "no {phrase:?} in:\n{words}");
    }
}

#[test]
fn a_history_has_the_latest_prices_by_the_month_and_the_year() {
    let sandbox = with_price_history();
    let html = sandbox.run("history m5.large -o html").ok().stdout;
    assert!(html.starts_with("<!DOCTYPE html>") && html.ends_with("</html>\n"));
    assert_says(
        &html,
        &[
            "Price history of m5.large",
            "Prices over a year old",
            // 730 and 8,760 hours.
            "On demand, a month 87.60 USD",
            "On demand, a year 1,051.20 USD +25.0%, 2025-09-01",
            "Spot, a month 21.90 USD",
            "2025-03-02 2025-09-01 0.0960 USD",
        ],
    );
    assert_eq!(html.matches("<path").count(), 2);
}

#[test]
fn a_history_keeps_currencies_apart_and_says_when_it_is_empty() {
    let sandbox = Sandbox::new();
    let yuan = "region,instance_type,price,currency\ncn-north-1,m5.large,0.01,CNY\n";
    sandbox.pipe("import -", yuan).ok();
    let line = "history m5.large -o html -r cn-north-1,us-east-1,eu-west-1";
    assert_says(
        &sandbox.run(line).ok().stdout,
        &[
            "a month 70.08 USD 0.0960 an hour in us-east-1, the lowest",
            "CNY a month cn-north-1 on-demand 7.30",
        ],
    );
    let empty = sandbox.run("history m5.large --capacity spot -o HTML");
    assert_says(&empty.exits(1).stdout, &["no linux spot price of m5.large"]);
}

#[test]
fn commitments_say_what_to_buy_but_a_replay_recommends_nothing() {
    let sandbox = with_usage();
    let html = sandbox.run("commitments usage.csv -o html").ok().stdout;
    // 60 machines at 0.0672 save 220 × 0.096 - 4 × 4.032 = 4.992 in the four hours.
    assert_says(
        &html,
        &[
            "To buy, an hour 4.032 USD",
            "Saves, a month 911.04 USD",
            "Saves, a year 10,932.48 USD",
        ],
    );
    assert!(html.contains("<path") && !html.contains('█'));
    // 28.80 on demand, against 4 × 10.
    let replay = sandbox.run("commitments usage.csv --amount 10 -o html");
    assert_says(&replay.stdout, &["Loses, a month 2,044.00 USD"]);
    assert!(!replay.stdout.contains("To buy"));
}

#[test]
fn a_bill_has_its_total_its_change_and_its_verdict() {
    let sandbox = with_fleet();
    sandbox.write("old.csv", "name,type,count\nweb,m5.large,10\n");
    let output = sandbox.run("cost fleet.csv --before old.csv --budget 800 -o html");
    assert_says(
        &output.exits(1).stdout,
        &[
            "Total, a month 824.90 USD",
            "Total, a year 9,898.80 USD",
            "Change, a month +124.10 USD +1,489.20 a year",
            "Budget not met",
            "Where it goes, USD a month web 700.80",
            "Before 700.80 This bill 824.90",
        ],
    );
}

#[test]
fn a_changed_volume_has_its_unit_and_an_unpriced_one_is_not_covered() {
    let volume = |size: u32, zone: &str| {
        json!({"Volumes": [{"VolumeId": "vol-1", "VolumeType": "gp2", "Size": size,
            "AvailabilityZone": zone, "State": "available"}]})
        .to_string()
    };
    let sandbox = Sandbox::new();
    sandbox.write("old.json", volume(10, "us-east-1a"));
    let grown = sandbox.pipe("cost - --before old.json -o html", volume(30, "us-east-1a"));
    // 0.10 a GiB.
    assert_says(
        &grown.ok().stdout,
        &["volume gp2 10 GiB 30 GiB +2.00", "Covers volumes"],
    );
    let unpriced = sandbox.pipe("cost - -o html", volume(30, "eu-west-1a"));
    assert_says(&unpriced.stdout, &["Covers 0 machines; no traffic"]);
}

#[test]
fn a_bill_that_lacks_a_price_never_shows_a_plain_total() {
    let sandbox = Sandbox::new();
    let bill = |rows: &str| {
        let output = sandbox.pipe("cost - -o html", format!("type,count\n{rows}"));
        output.exits(1).stdout
    };
    assert_says(
        &bill("m5.large,1\nm5.nosuch,1\n"),
        &[
            "At least, a month 70.08 USD",
            "1 of 2 machines",
            "Shortfall",
        ],
    );
    assert_says(&bill("m5.nosuch,1\n"), &["Total unknown", "1 shortfall"]);
}

#[test]
fn a_users_text_stays_text() {
    let sandbox = with_fleet();
    let pod = json!({"kind": "Pod", "metadata": {"name": MARKUP}, "spec": {"containers": [{}]}});
    sandbox.write("pod.json", pod.to_string());
    for line in [
        "cost fleet.csv",
        "cost fleet.csv --group-by team",
        "plan pod.json",
    ] {
        let html = sandbox.run(&format!("{line} -o html")).ok().stdout;
        assert!(html.contains("&lt;script&gt;") && html.contains("&amp;amp;"));
        for active in ["<script", "<img", "\u{202e}", "://"] {
            assert!(!html.contains(active), "{line}: {active}");
        }
    }
}

#[test]
fn a_plan_says_which_pods_its_total_lacks() {
    let pod = |name: &str, cpu: &str| {
        let container = json!({"resources": {"requests": {"cpu": cpu, "memory": "1Gi"}}});
        json!({"kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [container]}})
    };
    let plan = |pods: Vec<_>| {
        let line = "plan - --include m5.large --compute-only -o html";
        Sandbox::new().pipe(line, crate::support::list(pods).to_string())
    };
    assert_says(
        &plan(vec![pod("web", "1")]).ok().stdout,
        &[
            "Total, a month 70.08 USD",
            "Total, a year 840.96 USD",
            "Nodes 1 for 1 pod",
        ],
    );
    assert_says(
        &plan(vec![pod("web", "1"), pod("huge", "9")])
            .exits(1)
            .stdout,
        &["At least, a month 70.08 USD", "Pods without a node 1"],
    );
}

#[test]
fn a_command_without_a_report_refuses_html() {
    for line in ["sql 'SELECT 1'", "select", "verify", "show m5.large"] {
        let output = Sandbox::new().run(&format!("{line} -o html"));
        assert_eq!(output.exits(2).says("possible values").stdout, "");
    }
}
