//! History, `diff`, `show` and your own prices.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Output, Sandbox, names, offering};

const HEAD: &str = "region,instance_type,price,capacity_type,zone_id,currency";

/// Imports CSV rows with the columns of [`HEAD`], of which the last three may be left off.
fn import(sandbox: &Sandbox, flags: &str, rows: &[&str]) {
    let padded = |row: &&str| format!("{row}{}\n", ",".repeat(5 - row.matches(',').count()));
    sandbox
        .pipe(
            &format!("import {flags} -"),
            format!("{HEAD}\n{}", rows.iter().map(padded).collect::<String>()),
        )
        .ok();
}

/// A catalog that knows only these on-demand prices of m5.large, imported in this order.
fn priced_on(sightings: &[(&str, f64)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (index, (date, price)) in sightings.iter().enumerate() {
        let seed = if index == 0 { "--empty" } else { "" };
        import(
            &sandbox,
            &format!("{seed} --date {date}"),
            &[&format!("us-east-1,m5.large,{price}")],
        );
    }
    sandbox
}

fn pick(rows: &Value, keys: &[&str]) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>())
        .collect()
}

fn timeline(sandbox: &Sandbox, flags: &str) -> Value {
    pick(
        &sandbox
            .run(&format!("history m5.large -o json {flags}"))
            .ok()
            .json(),
        &["price", "valid_from", "valid_to"],
    )
}

/// The lines of a report, each with single spaces. It must fit 80 columns.
fn lines(output: &Output) -> Vec<String> {
    assert!(
        output.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        output.stdout
    );
    output
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[track_caller]
fn assert_has(lines: &[String], wanted: &[&str]) {
    for line in wanted {
        assert!(
            lines.iter().any(|found| found == line),
            "no {line:?} in:\n{}",
            lines.join("\n")
        );
    }
}

fn kip_file(price: f64, spot_price: f64) -> String {
    json!({"us-east-1": [{"instanceType": "m5.large", "price": price, "spotPrice": spot_price,
        "memory": 8, "cpu": 2, "gpu": 0, "burstable": false, "baseline": 2,
        "generation": "current"}]})
    .to_string()
}

/// AWS cut the price of p5.48xlarge between the baked-in prices and those in `new.sqlite`.
pub fn assert_the_cut_shows(sandbox: &Sandbox) {
    let price = |flags: &str| {
        let answer = sandbox.select(&format!("--db new.sqlite --include p5.48xlarge {flags}"));
        answer["matches"][0]["price"].clone()
    };
    assert_eq!([price(""), price("--as-of 2025-04-01")], [55.04, 98.32]);
    let history = lines(&sandbox.run("history p5.48xlarge --db new.sqlite").ok());
    assert_has(
        &history,
        &[
            "2025-03-02 2026-05-12 98.3200 USD",
            "2026-05-12 current 55.0400 USD -44.0%",
        ],
    );
    let diff = lines(&sandbox.run("diff baked-in new.sqlite -r us-east-1").ok());
    // Another move in the table may have six decimals.
    let diff = Vec::from_iter(diff.iter().map(|line| line.replace("0000 ", "00 ")));
    assert_has(&diff, &["p5.48xlarge us-east-1 98.3200 55.0400 -44.0%"]);
}

#[test]
fn a_price_cut_shows_in_select_history_and_diff() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        "--db new.sqlite --date 2026-05-12",
        &["us-east-1,p5.48xlarge,55.04"],
    );
    assert_the_cut_shows(&sandbox);
    let on = |date: &str| {
        sandbox.run(&format!(
            "select --db new.sqlite --include p5.48xlarge -o json --as-of {date}"
        ))
    };
    assert_eq!(on("2026-05-11").ok().json()["matches"][0]["price"], 98.32);
    assert_eq!(on("2026-05-12").ok().json()["matches"][0]["price"], 55.04);
    assert_ne!(on("2025-03-01").says("2025-03-01").code, Some(0));
}

#[test]
fn history_holds_changes_only_in_whatever_order_files_arrive() {
    let mut sightings = [
        ("2025-01-01", 0.1),
        ("2025-02-01", 0.2),
        ("2025-03-01", 0.1),
        ("2025-04-01", 0.1),
    ];
    let expected = json!([
        [0.1, "2025-01-01", "2025-02-01"],
        [0.2, "2025-02-01", "2025-03-01"],
        [0.1, "2025-03-01", null]
    ]);
    assert_eq!(timeline(&priced_on(&sightings), ""), expected);
    sightings.reverse();
    let sandbox = priced_on(&sightings);
    assert_eq!(timeline(&sandbox, ""), expected);
    assert_eq!(
        sandbox.sql("SELECT price, as_of FROM on_demand_prices"),
        json!([[0.1, "2025-04-01"]])
    );
    let changes = pick(
        &sandbox.run("history m5.large -o json").json(),
        &["change_percent"],
    );
    assert_eq!(changes, json!([[null], [100.0], [-50.0]]));
}

#[test]
fn the_same_file_twice_adds_no_history() {
    let (old, new) = (("2025-01-01", 0.1), ("2025-02-01", 0.2));
    let expected = json!([[0.1, "2025-01-01", "2025-02-01"], [0.2, "2025-02-01", null]]);
    assert_eq!(timeline(&priced_on(&[old, new, new, old]), ""), expected);
}

#[test]
fn on_equal_dates_the_later_import_wins() {
    for (first, second) in [(0.1, 0.2), (0.2, 0.1)] {
        let sandbox = priced_on(&[("2025-01-01", first), ("2025-01-01", second)]);
        assert_eq!(
            sandbox.sql("SELECT price FROM on_demand_prices"),
            json!([[second]])
        );
    }
}

#[test]
fn a_withdrawn_price_ends_and_an_older_file_does_not_revive_it() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("import --empty --date 2025-01-01 -", kip_file(0.096, 0.03))
        .ok();
    sandbox
        .pipe("import --date 2025-03-01 -", kip_file(0.096, 0.096))
        .ok();
    sandbox
        .pipe("import --date 2025-02-01 -", kip_file(0.096, 0.04))
        .ok();
    let expected = json!([
        [0.03, "2025-01-01", "2025-02-01"],
        [0.04, "2025-02-01", "2025-03-01"]
    ]);
    assert_eq!(timeline(&sandbox, "--capacity spot"), expected);
    assert_eq!(
        sandbox.sql("SELECT count(*) FROM spot_prices"),
        json!([[0]])
    );
    assert_eq!(
        sandbox.select("--capacity spot --as-of 2025-02-15")["matches"][0]["price"],
        0.04
    );
}

#[test]
fn spot_history_is_kept_for_366_days_and_on_demand_for_good() {
    let sandbox = Sandbox::new();
    let import_both = |flags: &str, price: f64| {
        let rows = [
            format!("us-east-1,m5.large,{price}"),
            format!("us-east-1,m5.large,{price},spot"),
        ];
        import(&sandbox, flags, &[&rows[0], &rows[1]]);
    };
    import_both("--empty --date 2023-01-01", 0.1);
    import_both("--date 2025-01-01", 0.2);
    import_both("--date 2026-01-01", 0.3);
    assert_eq!(timeline(&sandbox, "--capacity spot")[0][0], 0.1);
    import_both("--date 2026-01-03", 0.3);
    assert_eq!(
        timeline(&sandbox, "--capacity spot"),
        json!([[0.2, "2025-01-01", "2026-01-01"], [0.3, "2026-01-01", null]])
    );
    assert_eq!(timeline(&sandbox, "--capacity on-demand")[0][0], 0.1);
}

#[test]
fn history_keeps_offers_apart_and_says_when_it_has_none() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        "--date 2026-01-01",
        &[
            "us-east-1,m5.large,0.03,spot,use1-az1",
            "us-east-1,m5.large,0.06,spot,use1-az2",
        ],
    );
    import(
        &sandbox,
        "--date 2026-01-02",
        &["us-east-1,m5.large,0.033,spot,use1-az1"],
    );
    let steps = pick(
        &sandbox.run("history M5.large -o json").ok().json(),
        &["zone_id", "change_percent"],
    );
    assert_eq!(
        steps,
        json!([
            [null, null],
            ["use1-az1", null],
            ["use1-az1", 10.0],
            ["use1-az2", null]
        ])
    );
    let latest = lines(&sandbox.run("history m5.large --limit 1").ok());
    assert_has(
        &latest,
        &["m5.large in us-east-1 (use1-az1), linux spot: the last 1 of 2 prices"],
    );
    assert_eq!(
        timeline(&sandbox, "-r eu-west-1"),
        json!([[0.107, "2025-03-02", null]])
    );
    sandbox
        .run("history m5.large --os windows")
        .exits(1)
        .says("no windows price of m5.large in us-east-1");
    sandbox
        .run("history m5.lrage")
        .exits(2)
        .says("did you mean 'm5.large'");
}

fn import_offerings(sandbox: &Sandbox, db: &str, offerings: &[(&str, &str)]) {
    let entry = |(zone, name): &(&str, &str)| offering(zone, name);
    let file = json!({"InstanceTypeOfferings": offerings.iter().map(entry).collect::<Value>()});
    sandbox
        .pipe(
            &format!("import --db {db} --empty -r us-east-1 -"),
            file.to_string(),
        )
        .ok();
}

fn two_catalogs() -> Sandbox {
    let sandbox = Sandbox::new();
    import_offerings(
        &sandbox,
        "old",
        &[
            ("use1-az1", "m5.large"),
            ("use1-az1", "a1.large"),
            ("use1-az1", "c5.large"),
        ],
    );
    let offered = [
        ("use1-az1", "m5.large"),
        ("use1-az1", "m8i.large"),
        ("use1-az1", "c5.large"),
        ("use1-az2", "m5.large"),
    ];
    import_offerings(&sandbox, "new", &offered);
    let old = [
        "us-east-1,m5.large,0.1",
        "us-east-1,c5.large,0.2",
        "us-east-1,a1.large,0.05",
        "eu-west-1,m5.large,0.1",
    ];
    import(
        &sandbox,
        "--db old",
        &[&old[..], &["cn-north-1,m5.large,0.15,,,USD"]].concat(),
    );
    let new = [
        "us-east-1,m5.large,0.11",
        "us-east-1,c5.large,0.1",
        "us-east-1,a1.large,0.05",
        "us-east-1,m8i.large,0.3",
    ];
    import(
        &sandbox,
        "--db new",
        &[&new[..], &["cn-north-1,m5.large,1,,,CNY"]].concat(),
    );
    sandbox
}

#[test]
fn diff_finds_each_kind_of_difference() {
    let sandbox = two_catalogs();
    let found = sandbox
        .run("diff old new -o json")
        .ok()
        .says("not compared in use1-az2")
        .json();
    // a1.large is still priced, but no zone offers it any more.
    assert_eq!(
        [&found["types_added"], &found["types_retired"]],
        [&json!(["m8i.large"]), &json!(["a1.large"])]
    );
    let moved = json!([
        ["c5.large", 0.2, 0.1, -50.0],
        ["m5.large", 0.1, 0.11, 10.0],
        ["m5.large", 0.15, 1.0, null]
    ]);
    assert_eq!(
        pick(
            &found["prices_moved"],
            &["instance_type", "old_price", "new_price", "change_percent"]
        ),
        moved
    );
    assert_eq!(
        pick(&found["offerings_gained"], &["zone_id", "instance_type"]),
        json!([["use1-az1", "m8i.large"]])
    );
    assert_eq!(
        pick(&found["offerings_lost"], &["zone_id", "instance_type"]),
        json!([["use1-az1", "a1.large"]])
    );

    let csv = sandbox.run("diff old new -o csv --limit 1").ok().stdout;
    assert_eq!(csv.lines().count(), 1 + 9);
    assert_snapshot!(csv.split_once('\n').unwrap().1, @r"
    type-added,m8i.large,,,,,,,,,
    type-retired,a1.large,,,,,,,,,
    price-moved,c5.large,us-east-1,,linux,on-demand,0.2,USD,0.1,USD,-50.0
    price-moved,m5.large,us-east-1,,linux,on-demand,0.1,USD,0.11,USD,10.0
    price-moved,m5.large,cn-north-1,,linux,on-demand,0.15,USD,1.0,CNY,
    price-added,m8i.large,us-east-1,,linux,on-demand,,,0.3,USD,
    price-removed,m5.large,eu-west-1,,linux,on-demand,0.1,USD,,,
    offering-gained,m8i.large,us-east-1,use1-az1,,,,,,,
    offering-lost,a1.large,us-east-1,use1-az1,,,,,,,
    ");

    let report = lines(&sandbox.run("diff old new --limit 1").ok());
    assert_snapshot!(report.join("\n"), @r"
    From old to new
    Types 1 added, 1 retired
    Prices 3 moved (1 up, 1 down, 1 to another currency), 1 added, 1 removed
    Offerings 1 gained, 1 lost

    Largest price moves: 1 of 3
    TYPE WHERE OLD USD/H NEW USD/H CHANGE
    c5.large us-east-1 0.2000 0.1000 -50.0%

    Types added
    m8i.large

    Types retired
    a1.large

    Prices added
    us-east-1 (1)

    Prices removed
    eu-west-1 (1)

    Offerings gained
    use1-az1 (m8i.large)

    Offerings lost
    use1-az1 (a1.large)
    ");
    let markdown = lines(&sandbox.run("diff old new -o markdown -r cn-north-1").ok());
    assert_has(
        &markdown,
        &[
            "- **Types**: 0 added, 0 retired",
            "| m5.large | cn-north-1 | 0.1500 USD | 1.0000 CNY | |",
        ],
    );
}

#[test]
fn diff_takes_kip_files_and_regions_that_one_side_lacks() {
    let sandbox = two_catalogs();
    assert_eq!(
        sandbox.run("diff old new -r eu-west-1 -o json").ok().json()["summary"]["prices_removed"],
        1
    );
    sandbox
        .run("diff old new -r eu-wset-1")
        .exits(2)
        .says("did you mean 'eu-west-1'");
    sandbox
        .run("diff old absent")
        .exits(2)
        .says("absent: there is no such file");
    assert_has(
        &lines(&sandbox.run("diff new new").ok()),
        &["No differences."],
    );
    let found = sandbox
        .write("kip.json", kip_file(0.12, 0.12))
        .run("diff kip.json baked-in -o json")
        .ok()
        .json();
    assert_eq!(
        pick(&found["prices_moved"], &["new_price", "change_percent"]),
        json!([[0.096, -20.0]])
    );
    assert_eq!(found["offerings_gained"], json!([]));
}

#[test]
fn show_gives_the_card_the_zones_and_the_prices() {
    let sandbox = Sandbox::new();
    let card = lines(&sandbox.run("show g4dn.xlarge").ok().says("may be stale"));
    let price = "On-demand 0.5260 USD/h, 383.98 a month in us-east-1, of 2025-03-02";
    assert_has(
        &card,
        &[
            "vCPUs 4",
            "Memory 16 GiB",
            "Clock 2.5 GHz",
            "GPU model t4",
            "Local storage 125 GB",
            price,
        ],
    );
    assert!(
        card.iter()
            .any(|line| line.starts_with("us-east-1 use1-az ● ● · ● ● ● 0.5260 █")),
        "{card:#?}"
    );

    let profile = sandbox
        .run("show g4dn.xlarge -r us-east-1 -o json")
        .ok()
        .json();
    assert_eq!(
        (&profile["vcpus"], pick(&profile["prices"], &["price"])),
        (&json!(4), json!([[0.526]]))
    );
    let csv = sandbox
        .run("show g4dn.xlarge -r us-east-1 -o csv")
        .ok()
        .stdout;
    let row = "g4dn.xlarge,us-east-1,use1-az1 use1-az2 use1-az4 use1-az5 use1-az6,\
               linux,on-demand,,0.526,USD,";
    assert!(csv.lines().nth(1).unwrap().starts_with(row), "{csv}");
    sandbox
        .run("show g4dn.xlrage")
        .exits(2)
        .says("did you mean 'g4dn.xlarge'");
}

#[test]
fn each_currency_has_its_own_scale() {
    let sandbox = Sandbox::new();
    import(
        &sandbox,
        "--empty",
        &[
            "us-east-1,m5.large,0.1",
            "eu-west-1,m5.large,0.2",
            "cn-north-1,m5.large,7,,,CNY",
        ],
    );
    let card = lines(
        &sandbox
            .run("show m5.large")
            .ok()
            .says("does not describe m5.large"),
    );
    let bar = |region: &str| {
        card.iter()
            .find(|line| line.starts_with(region))
            .unwrap()
            .matches('█')
            .count()
    };
    assert_eq!(
        ["us-east-1", "eu-west-1", "cn-north-1"].map(bar),
        [20, 40, 40]
    );
}

#[test]
fn several_types_stand_side_by_side_with_differences_marked() {
    let sandbox = Sandbox::new();
    let table = lines(&sandbox.run("show m5.large m6g.large").ok());
    assert_has(
        &table,
        &[
            "vCPUs 2 2",
            "≠ Architecture x86_64 arm64",
            "≠ us-east-1 0.0960 USD/h 0.0770 USD/h",
        ],
    );
    let many = lines(
        &sandbox
            .run("show m5.large m6g.large t3.nano p5.48xlarge inf2.xlarge u-6tb1.112xlarge")
            .ok(),
    );
    let sizes = many
        .iter()
        .filter_map(|line| line.strip_prefix("≠ vCPUs "))
        .collect::<Vec<_>>()
        .join(" ");
    assert_eq!(sizes, "2 2 2 192 4 448");
    assert_eq!(
        sandbox
            .run("show m5.large m6g.large -o json")
            .ok()
            .json_lines()
            .len(),
        2
    );
}

#[test]
fn a_discount_changes_the_cost_and_the_rank_but_not_the_price() {
    let sandbox = Sandbox::new();
    let answer = sandbox.select("--include m5a.large,m6i.large --discount 'm6i.*=28'");
    let expected = json!([["m6i.large", 0.096, 0.06912], ["m5a.large", 0.086, 0.086]]);
    assert_eq!(
        pick(&answer["matches"], &["instance_type", "price", "cost"]),
        expected
    );
    let table = sandbox
        .run("select --include m6i.large --discount 'm6i.*=28'")
        .ok()
        .stdout;
    assert!(
        table.contains("0.096") && table.contains("0.06912"),
        "{table}"
    );
    // The winner lists far above the first rows that the search meets.
    assert_eq!(
        names(
            &sandbox.select("--cpu 2 --limit 1 --discount 'm6i.*=28' --discount 'r5.metal=99.9'")
        ),
        ["r5.metal"]
    );
    for bad in ["m6i.*", "m6i.*=x", "m6i.*=101", "m6i.*=-1"] {
        sandbox
            .run(&format!("select --discount '{bad}'"))
            .exits(2)
            .says("--discount");
    }
}

#[test]
fn discounted_on_demand_can_beat_spot_which_keeps_its_price() {
    let sandbox = Sandbox::new();
    import(&sandbox, "", &["us-east-1,m6i.large,0.07,spot,use1-az1"]);
    let best = |flags: &str| {
        let answer = sandbox.select(&format!(
            "--include m6i.large --capacity any --limit 1 {flags}"
        ));
        pick(&answer["matches"], &["capacity_type", "cost"])
    };
    assert_eq!(best("--discount 'm6i.*=10'"), json!([["spot", 0.07]]));
    assert_eq!(
        best("--discount 'm6i.*=28'"),
        json!([["on-demand", 0.06912]])
    );
}
