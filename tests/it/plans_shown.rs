//! Commitments, licences, dedicated prices and hosts in `show`, `history`, `diff` and `info`.

use serde_json::json;

use crate::support::{Output, Sandbox, pick};

/// The fees are multiples of 8.76, so that the effective rates are round.
const OFFER: &str = "\
SKU,OfferTermCode,TermType,Unit,PricePerUnit,LeaseContractLength,PurchaseOption,OfferingClass,\
Instance Type,Tenancy,Product Family,CapacityStatus
A,OD,OnDemand,Hrs,0.1,,,,m5.large,Shared,Compute Instance,Used
A,N,Reserved,Hrs,0.07,1yr,No Upfront,standard,m5.large,Shared,Compute Instance,Used
A,P,Reserved,Hrs,0.03,1yr,Partial Upfront,standard,m5.large,Shared,Compute Instance,Used
A,P,Reserved,Quantity,262.8,1yr,Partial Upfront,standard,m5.large,Shared,Compute Instance,Used
B,OD,OnDemand,Hrs,0.16,,,,m5.large,Dedicated,Compute Instance,Used
B,N,Reserved,Hrs,0.08,1yr,No Upfront,standard,m5.large,Dedicated,Compute Instance,Used
C,OD,OnDemand,Hrs,0.085,,,,c5.large,Shared,Compute Instance,Used
H,OD,OnDemand,Hrs,5,,,,m5,Host,Dedicated Host,AllocatedHost
I,OD,OnDemand,Hrs,0.65,,,,mac2,Host,Dedicated Host,AllocatedHost
J,OD,OnDemand,Hrs,0.878,,,,mac2-m2,Host,Dedicated Host,AllocatedHost
";

/// r5.large has no on-demand price once the offer file is loaded.
const PLANS: &str = "\
Product Family,PurchaseOption,LeaseContractLength,LeaseContractLengthUnit,DiscountedUsageType,\
DiscountedOperation,DiscountedRegionCode,Unit,DiscountedRate,Currency
ComputeSavingsPlans,All Upfront,3,year,BoxUsage:m5.large,RunInstances,us-east-1,Hrs,0.05,USD
ComputeSavingsPlans,No Upfront,1,year,BoxUsage:r5.large,RunInstances,us-east-1,Hrs,0.09,USD
";

/// Adds the columns that all rows share, and loads them with the plans.
fn load(sandbox: &Sandbox, db: &str, offer: &str) {
    let (header, rows) = offer.split_once('\n').unwrap();
    let mut csv = format!(
        "{header},Currency,Region Code,Operating System,operation,Pre Installed S/W,License Model\n"
    );
    for row in rows.lines() {
        csv += &format!("{row},USD,us-east-1,Linux,RunInstances,NA,No License required\n");
    }
    sandbox.write("offer.csv", csv).write("plans.csv", PLANS);
    let flags = "--force --date 2026-10-01 --commitments --tenancy dedicated --hosts";
    sandbox
        .run(&format!("import {db} {flags} offer.csv plans.csv"))
        .ok();
}

fn loaded() -> Sandbox {
    let sandbox = Sandbox::new();
    load(&sandbox, "", OFFER);
    sandbox
}

/// Each of `expected` is a line, whatever the padding.
#[track_caller]
fn assert_lines(output: &Output, expected: &[&str]) {
    let squeezed = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines = Vec::from_iter(output.stdout.lines().map(squeezed));
    for line in expected {
        assert!(
            lines.contains(&line.to_string()),
            "no {line:?} in:\n{}",
            output.stdout
        );
    }
}

#[test]
fn show_sets_each_commitment_against_the_price_of_its_own_tenancy() {
    let sandbox = loaded();
    let page = sandbox.run("show m5.large").ok();
    assert_lines(
        &page,
        &[
            "Dedicated 0.1600 USD/h, 116.80 a month in us-east-1, of 2026-10-01",
            "Dedicated Host 5.0000 USD/h, 3650.00 a month in us-east-1, of 2026-10-01",
            "Linux commitments in us-east-1, in USD, of 2026-10-01",
            "compute:3yr:all-upfront 1314.00 0.0000 0.0500 50.0% 50.0%",
            "standard:1yr:partial-upfront 262.80 0.0300 0.0600 40.0% 60.0%",
            "standard:1yr:no-upfront 0.00 0.0700 0.0700 30.0% 70.0%",
            "Linux dedicated commitments in us-east-1, in USD, of 2026-10-01",
            "standard:1yr:no-upfront 0.00 0.0800 0.0800 50.0% 50.0%",
        ],
    );
    assert!(!page.stderr.contains("--commitments") && !page.stdout.contains("Minimum"));

    let profile = sandbox
        .run("show m5.large -r us-east-1 -o json")
        .ok()
        .json();
    let keys = &[
        "commitment",
        "tenancy",
        "upfront",
        "hourly",
        "price",
        "saving_percent",
        "break_even_percent",
    ];
    assert_eq!(
        pick(&profile["commitments"], keys),
        json!([
            [
                "compute:3yr:all-upfront",
                "shared",
                1314.0,
                0.0,
                0.05,
                50.0,
                50.0
            ],
            [
                "standard:1yr:partial-upfront",
                "shared",
                262.8,
                0.03,
                0.06,
                40.0,
                60.0
            ],
            [
                "standard:1yr:no-upfront",
                "shared",
                0.0,
                0.07,
                0.07,
                30.0,
                70.0
            ],
            [
                "standard:1yr:no-upfront",
                "dedicated",
                0.0,
                0.08,
                0.08,
                50.0,
                50.0
            ],
        ])
    );
    assert_eq!(pick(&profile["prices"], &["price"]), json!([[0.1]]));
    assert_eq!(
        pick(&profile["dedicated_prices"], &["price"]),
        json!([[0.16]])
    );
    assert_eq!(
        pick(&profile["host_prices"], &["family", "price"]),
        json!([["m5", 5.0]])
    );

    assert_lines(
        &sandbox.run("show m5.large c5.large").ok(),
        &["≠ standard:1yr:no-upfront 0.0700 (-30.0%) -"],
    );
}

#[test]
fn a_saving_is_unknown_without_an_on_demand_price_in_the_same_currency() {
    let sandbox = loaded();
    let figures = || {
        let profile = sandbox.run("show r5.large -o json").ok().json();
        pick(
            &profile["commitments"],
            &["price", "saving_percent", "break_even_percent"],
        )
    };
    assert_eq!(figures(), json!([[0.09, null, null]]));
    let in_yuan = "region,instance_type,price,currency\nus-east-1,r5.large,1,CNY\n";
    sandbox
        .pipe("import --force --date 2026-10-02 -", in_yuan)
        .ok();
    assert_eq!(figures(), json!([[0.09, null, null]]));
}

#[test]
fn show_names_the_command_that_loads_what_it_lacks() {
    let sandbox = loaded();
    let unloaded = "commitments-not-loaded";
    for (arguments, code, subject, command) in [
        (
            "m5.large c5.large --db baked-in",
            unloaded,
            "us-east-1",
            "us-east-1 --commitments",
        ),
        (
            "m5.large -r us-east-1,eu-west-1",
            unloaded,
            "eu-west-1",
            "eu-west-1 --commitments",
        ),
        (
            "m5.large --os windows",
            unloaded,
            "us-east-1",
            "us-east-1 --os windows --commitments",
        ),
        (
            "c5.large",
            "type-without-commitments",
            "c5.large",
            "us-east-1 --commitments",
        ),
        (
            "mac1.metal",
            "host-not-loaded",
            "us-east-1",
            "us-east-1 --hosts",
        ),
    ] {
        let output = sandbox.run(&format!("show {arguments} -o json")).ok();
        for answer in output.json_lines() {
            assert_eq!(
                crate::support::note(&answer, code)["subjects"],
                json!([subject])
            );
        }
        let output = output.says(&format!("`ec2db update --region {command}`"));
        let advice = command.matches("--commitments").count();
        assert_eq!(output.stderr.matches("--commitments").count(), advice);
    }
}

#[test]
fn a_mac_costs_its_own_familys_host_for_a_day_at_least() {
    assert_lines(
        &loaded().run("show mac2.metal").ok(),
        &[
            "Dedicated Host 0.6500 USD/h, 474.50 a month in us-east-1, of 2026-10-01",
            "Minimum 24 hours, 15.60 USD",
            "Dedicated Host prices in USD an hour, of 2026-10-01",
        ],
    );
}

#[test]
fn every_system_has_its_own_price_history_and_difference() {
    let mut systems = vec!["rhel-ha".to_string(), "ubuntu-pro".to_string()];
    for base in ["linux", "windows", "rhel", "rhel-ha"] {
        systems.extend(["web", "std", "ent"].map(|edition| format!("{base}-sql-{edition}")));
    }
    let mut csv = "region,instance_type,os,price\n".to_string();
    for (price, os) in (1..).zip(&systems) {
        csv += &format!("us-east-1,m5.large,{os},{price}\n");
    }
    let sandbox = Sandbox::new();
    sandbox.pipe("import --db new -", csv).ok();
    let found = sandbox.run("diff baked-in new -o json").ok().json();
    let added = pick(&found["prices_added"], &["os", "price"]);
    for (price, os) in (1..).zip(&systems) {
        let expected = json!([os, f64::from(price)]);
        let ask = |command| {
            let line = format!("{command} m5.large --db new --os {os} -o json");
            sandbox.run(&line).ok().json()
        };
        assert_eq!(
            pick(&ask("show")["prices"], &["os", "price"]),
            json!([expected])
        );
        assert_eq!(pick(&ask("history"), &["os", "price"]), json!([expected]));
        assert!(added.as_array().unwrap().contains(&expected), "{os}");
    }
    let unpriced = sandbox.run("history c5.large --os ubuntu-pro").exits(1);
    unpriced.says("`ec2db update --region us-east-1 --os ubuntu-pro`");
}

#[test]
fn diff_keeps_commitments_dedicated_prices_and_hosts_apart_from_on_demand() {
    let sandbox = Sandbox::new();
    load(&sandbox, "--db old", OFFER);
    // The partial term keeps its effective rate, with more of it paid at once.
    let later = OFFER
        .replace("Hrs,0.03,", "Hrs,0.02,")
        .replace("262.8", "350.4")
        .replace("0.07,1yr", "0.04,3yr")
        .replace("0.08,1yr", "0.06,1yr")
        .replace("0.16", "0.2")
        .replace("0.878,,,,mac2-m2", "1.083,,,,mac1")
        .replace("Hrs,5,", "Hrs,4,");
    load(&sandbox, "--db new", &later);

    let found = sandbox.run("diff old new -o json").ok().json();
    for key in ["prices_moved", "prices_added", "prices_removed"] {
        assert_eq!(
            (&found[key], &found["summary"][key]),
            (&json!([]), &json!(0))
        );
    }
    assert_eq!(found["summary"]["commitments_moved"], 2);
    assert_eq!(
        pick(
            &found["commitments"]["moved"],
            &["tenancy", "new_upfront", "change_percent"]
        ),
        json!([["dedicated", 0.0, -25.0], ["shared", 350.4, 0.0]])
    );

    let csv = sandbox.run("diff old new -o csv").ok().stdout;
    assert_eq!(
        Vec::from_iter(csv.lines()),
        [
            "change,instance_type,region,zone_id,os,capacity_type,old_price,old_currency,\
             new_price,new_currency,change_percent,family,tenancy,commitment,\
             old_upfront,old_hourly,new_upfront,new_hourly",
            "commitment-moved,m5.large,us-east-1,,linux,,0.08,USD,0.06,USD,-25.0,,\
             dedicated,standard:1yr:no-upfront,0.0,0.08,0.0,0.06",
            "commitment-moved,m5.large,us-east-1,,linux,,0.06,USD,0.06,USD,0.0,,\
             shared,standard:1yr:partial-upfront,262.8,0.03,350.4,0.02",
            "commitment-added,m5.large,us-east-1,,linux,,,,0.04,USD,,,\
             shared,standard:3yr:no-upfront,,,0.0,0.04",
            "commitment-removed,m5.large,us-east-1,,linux,,0.07,USD,,,,,\
             shared,standard:1yr:no-upfront,0.0,0.07,,",
            "dedicated-moved,m5.large,us-east-1,,linux,,0.16,USD,0.2,USD,25.0,,dedicated,,,,,",
            "host-moved,,us-east-1,,,,5.0,USD,4.0,USD,-20.0,m5,host,,,,,",
            "host-added,,us-east-1,,,,,,1.083,USD,,mac1,host,,,,,",
            "host-removed,,us-east-1,,,,0.878,USD,,,,mac2-m2,host,,,,,",
        ]
    );
    assert_lines(
        &sandbox.run("diff old new").ok(),
        &[
            "Prices 0 moved, 0 added, 0 removed",
            "Commitments 2 moved, 1 added, 1 removed",
            "TYPE WHERE OFFER OLD USD/H NEW USD/H CHANGE",
            "m5.large us-east-1 standard:1yr:partial-upfront, 0.0600 0.0600 +0.0%",
            "upfront 262.80 to 350.40",
            "m5 us-east-1 host 5.0000 4.0000 -20.0%",
        ],
    );
    for arguments in ["new new", "old new -r eu-west-1"] {
        assert_lines(
            &sandbox.run(&format!("diff {arguments}")).ok(),
            &["No differences."],
        );
    }
}

#[test]
fn info_counts_the_rates_and_has_one_source_for_a_whole_scheme() {
    let page = loaded().run("info -r us-east-1").ok();
    assert_lines(
        &page,
        &["Commitments 5", "Dedicated prices 1", "Host prices 3"],
    );
    let reserved = page
        .stdout
        .lines()
        .filter(|line| line.starts_with("reserved-prices"));
    assert_eq!(reserved.count(), 1);
}
