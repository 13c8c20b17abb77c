//! Prices over time.

use serde_json::{Value, json};

use super::{assert_has, assert_the_cut_shows, import, kip_file, lines, pick};
use crate::support::Sandbox;

fn timeline(sandbox: &Sandbox, flags: &str) -> Value {
    pick(
        &sandbox
            .run(&format!("history m5.large -o json {flags}"))
            .ok()
            .json(),
        &["price", "valid_from", "valid_to"],
    )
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

#[test]
fn a_price_cut_shows_in_select_and_history() {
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
    assert_eq!(on("2025-05-31").ok().json()["matches"][0]["price"], 98.32);
    assert_eq!(on("2025-06-01").ok().json()["matches"][0]["price"], 55.04);
    assert_ne!(on("2025-03-01").says("2025-03-01").code, Some(0));
}

#[test]
fn no_price_from_before_the_cut_of_2025_is_current() {
    let sandbox = Sandbox::new();
    let cut = "instance_type IN ('p4d.24xlarge', 'p4de.24xlarge', 'p5.48xlarge', 'p5en.48xlarge')";
    let current = format!(
        "SELECT instance_type, price, count(*) FROM on_demand_prices WHERE {cut} GROUP BY 1, 2"
    );
    // us-east-2 does not offer p4de.
    let expected = json!([
        ["p4d.24xlarge", 21.957642, 3],
        ["p4de.24xlarge", 27.44705, 2],
        ["p5.48xlarge", 55.04, 3],
        ["p5en.48xlarge", 63.296, 3],
    ]);
    assert_eq!(sandbox.sql(&current), expected);
    let past = format!(
        "SELECT valid_to, count(*) FROM price_history WHERE {cut} AND valid_from = '2025-03-02' GROUP BY 1"
    );
    assert_eq!(sandbox.sql(&past), json!([["2025-06-01", 32]]));
    sandbox
        .run("select --include p5.48xlarge -r eu-west-2")
        .exits(1)
        .says("ec2db update");
}

#[test]
fn each_spot_price_of_a_table_keeps_the_dates_of_its_own_rows() {
    let sandbox = Sandbox::new();
    let table = "region,zone_id,instance_type,spot_price,as_of\n\
                 us-east-1,use1-az1,m5.large,0.3,2026-01-03\n\
                 us-east-1,use1-az1,m5.large,0.1,2026-01-01\n\
                 us-east-1,use1-az1,m5.large,0.1,2026-01-02\n\
                 us-east-1,use1-az1,c5.large,0.2,2026-01-01\n\
                 us-east-1,,r5.large,0.4,2026-01-02\n\
                 us-east-1,,t3.large,0.5,2026-01-01\n\
                 us-east-1,,t3.large,ended,2026-01-04\n";
    for _ in 0..2 {
        sandbox.pipe("import --empty -", table).ok();
        let current = sandbox.sql("SELECT price, as_of FROM spot_prices ORDER BY 1");
        assert_eq!(
            current,
            json!([
                [0.2, "2026-01-01"],
                [0.3, "2026-01-03"],
                [0.4, "2026-01-02"]
            ])
        );
        let past = "SELECT price, valid_from, valid_to FROM price_history WHERE valid_to NOT NULL ORDER BY 1";
        let expected = json!([
            [0.1, "2026-01-01", "2026-01-03"],
            [0.5, "2026-01-01", "2026-01-04"]
        ]);
        assert_eq!(sandbox.sql(past), expected);
    }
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
    let windows = ec2db::HistoryOptions {
        os: ec2db::Os::Windows,
        ..Default::default()
    };
    let none = ec2db::Catalog::baked_in()
        .unwrap()
        .history("m5.large", &windows);
    let note = &none.unwrap().note_details[0];
    assert_eq!(
        (note.code, &*note.subjects[0]),
        ("never-priced", "m5.large")
    );
    let output = sandbox.run("history m5.large --os windows");
    output.exits(1).says(&note.message);
    sandbox
        .run("history m5.lrage")
        .exits(2)
        .says("did you mean 'm5.large'");
}
