//! Two catalogs compared.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_has, import, kip_file, lines, pick};
use crate::support::{Sandbox, offering};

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
    let found = sandbox.run("diff old new -o json").ok().json();
    let uncompared = crate::support::note(&found, "zones-not-compared");
    assert_eq!(uncompared["subjects"], json!(["use1-az2"]));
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
