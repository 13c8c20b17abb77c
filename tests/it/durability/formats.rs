//! Reading a format 1 file, and migrating it.

use rusqlite::Connection;
use serde_json::json;

use super::{altered, csv, import, released};
use crate::support::{Sandbox, codes, pick, project};

/// The code and subjects of each note on the user's objects. A write must say the same.
fn migration_notes(sandbox: &Sandbox) -> serde_json::Value {
    let before = std::fs::read(sandbox.path("c.sqlite")).unwrap();
    let info = sandbox.run("info --db c.sqlite -o json").ok().json();
    assert!(std::fs::read(sandbox.path("c.sqlite")).unwrap() == before);
    assert_eq!(codes(&info)[0], "old-format");
    let notes = &info["note_details"].as_array().unwrap()[1..];
    let mut written = import(sandbox, "").ok();
    for note in notes {
        written = written.says(note["message"].as_str().unwrap());
    }
    pick(&json!(notes), &["code", "subjects"])
}

fn version(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.run("info --db c.sqlite -o json").ok().json()["schema_version"].clone()
}

#[test]
fn a_note_names_the_command_that_ends_the_slow_opening() {
    let sandbox = Sandbox::new();
    sandbox.write("c.sqlite", released(1));
    let command = "verify --reseal --db c.sqlite";
    let output = sandbox.run("info --db c.sqlite -o json").ok();
    assert_eq!(codes(&output.json()), ["old-format"]);
    output.says(&format!("`ec2db {command}`"));
    assert_eq!(sandbox.run("select --db c.sqlite -q").stderr, "");
    sandbox.run(command).ok();
    assert_eq!(sandbox.run("info --db c.sqlite").ok().stderr, "");
}

#[test]
fn the_version_is_the_files_own_until_the_first_write() {
    let sandbox = Sandbox::new();
    sandbox.write("c.sqlite", released(1));
    assert_eq!(version(&sandbox), json!(1));
    import(&sandbox, "--dry-run").ok();
    assert_eq!(version(&sandbox), json!(1));
    import(&sandbox, "").ok();
    assert_eq!(version(&sandbox), json!(3));
    sandbox.run("verify --db c.sqlite").ok();
}

#[test]
fn every_view_reads_the_same_before_and_after_migrating() {
    let sandbox = Sandbox::new();
    sandbox.write("c.sqlite", released(1));
    let views = "SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name";
    let views = csv(&sandbox, views);
    let read = |view| csv(&sandbox, &format!("SELECT * FROM {view}"));
    let read_all = || views.lines().skip(1).map(read).collect::<Vec<_>>();
    let before = read_all();
    assert!(before.len() > 10);
    sandbox.run("verify --reseal --db c.sqlite").ok();
    assert_eq!(read_all(), before);
}

#[test]
fn new_attributes_are_filled_unless_the_file_describes_other_hardware() {
    let sandbox = Sandbox::new();
    let query = "SELECT efa, efa_interfaces, neuron_cores FROM instance_types \
                 WHERE instance_type = 'm5.large'";
    for (edit, expected) in [("current_generation = 0", "0,0,0"), ("efa = 1", "1,,")] {
        altered(&sandbox, &format!("UPDATE instance_type SET {edit}"));
        let expected = format!("efa,efa_interfaces,neuron_cores\n{expected}\n");
        assert_eq!(csv(&sandbox, query), expected);
        import(&sandbox, "").ok();
        assert_eq!(csv(&sandbox, query), expected);
    }
}

#[test]
fn a_users_objects_work_before_and_after_migrating() {
    let sandbox = Sandbox::new();
    altered(
        &sandbox,
        "CREATE TABLE mine (x); INSERT INTO mine VALUES (7);
         CREATE INDEX my_index ON price (spot, amount);
         CREATE INDEX on_rebuilt ON unpriced_type (type_id);
         CREATE TRIGGER on_price AFTER INSERT ON price BEGIN SELECT new.spot; END;
         CREATE TRIGGER on_view INSTEAD OF DELETE ON zones BEGIN DELETE FROM mine; END;
         CREATE VIEW broken AS SELECT * FROM nowhere;
         CREATE VIEW spots AS SELECT count(*) AS n FROM price p, mine
             WHERE p.spot AND EXISTS (SELECT 1 FROM instance_types);",
    );
    assert_eq!(csv(&sandbox, "SELECT * FROM spots, mine"), "n,x\n1,7\n");
    assert_eq!(migration_notes(&sandbox), json!([]));
    assert_eq!(csv(&sandbox, "SELECT * FROM spots, mine"), "n,x\n1,7\n");
    let kept = "SELECT count(*) AS n FROM sqlite_schema \
                WHERE name IN ('my_index', 'on_rebuilt', 'on_price', 'on_view', 'broken')";
    assert_eq!(csv(&sandbox, kept), "n\n5\n");
    sandbox.run("verify --db c.sqlite").ok();
}

#[test]
fn an_object_whose_name_the_new_format_needs_is_renamed() {
    let sandbox = Sandbox::new();
    altered(
        &sandbox,
        "CREATE TABLE Seal (x); INSERT INTO seal VALUES (7);
         CREATE TABLE seal_user (taken);
         CREATE VIEW \"ranked_price\" AS SELECT x + 1 AS y FROM seal;
         CREATE INDEX price_ranking ON seal (x);
         CREATE VIEW broken AS SELECT * FROM nowhere;
         CREATE VIEW report AS SELECT x, y FROM seal, ranked_price;",
    );
    assert_eq!(csv(&sandbox, "SELECT * FROM report"), "x,y\n7,8\n");
    sandbox.select("--db c.sqlite --cpu 2");
    assert_eq!(csv(&sandbox, "SELECT * FROM seal_user_"), "x\n7\n");
    let renamed = |from: &str, to: &str| json!(["user-object-renamed", [from, to]]);
    let expected = [
        renamed("Seal", "Seal_user_"),
        renamed("price_ranking", "price_ranking_user"),
        renamed("ranked_price", "ranked_price_user"),
    ];
    assert_eq!(migration_notes(&sandbox), json!(expected));
    assert_eq!(csv(&sandbox, "SELECT * FROM report"), "x,y\n7,8\n");
    sandbox.run("verify --db c.sqlite").ok();
}

#[test]
fn what_a_migration_takes_away_from_under_the_user_is_said() {
    let sandbox = Sandbox::new();
    altered(
        &sandbox,
        "CREATE INDEX i ON price_slice (newest); CREATE VIEW v AS SELECT * FROM price_slice",
    );
    let trial = import(&sandbox, "--dry-run").ok();
    trial.says("CREATE INDEX i ON price_slice (newest)");
    let expected = json!([["user-object-dropped", ["i"]], ["user-view-broken", ["v"]]]);
    assert_eq!(migration_notes(&sandbox), expected);
}

/// A write forgets spot prices that ended over a year ago. Reading must not.
#[test]
fn reading_keeps_all_of_the_history() {
    let sandbox = Sandbox::new();
    altered(
        &sandbox,
        "DELETE FROM past_price;
         INSERT INTO past_price SELECT region_id, os_id, spot, type_id, zone_key, 0, 1e9, currency,
             86400, 86400, 172800 FROM price WHERE spot",
    );
    let past = "SELECT price, valid_to FROM price_history WHERE valid_to NOT NULL";
    assert_eq!(csv(&sandbox, past), "price,valid_to\n0.1,1970-01-03\n");
}

#[test]
fn an_old_catalogs_superseded_prices_are_ended_and_a_users_own_stay() {
    let sandbox = Sandbox::new();
    // The dates are 2025-03-02. Only the first two prices are AWS's of that day.
    altered(
        &sandbox,
        "INSERT INTO region VALUES (91, 'us-east-2'), (92, 'eu-west-2'), (93, 'us-west-1');
         INSERT INTO instance_type (id, name, family, size) VALUES (99, 'p5.48xlarge', 'p5', '48xlarge');
         INSERT INTO price SELECT column1, 1, 0, 99, 0, column2, 'USD', 1740873600, 1740873600
         FROM (VALUES (91, 983200000000), (92, 1278160000000), (93, 700000000000))",
    );
    let query = "SELECT region, price, valid_to FROM price_history \
                 WHERE instance_type = 'p5.48xlarge' ORDER BY 1, valid_from";
    let expected = "region,price,valid_to\neu-west-2,127.816,2025-06-01\n\
                    us-east-2,98.32,2025-06-01\nus-east-2,55.04,\nus-west-1,70.0,\n";
    assert_eq!(csv(&sandbox, query), expected);
    import(&sandbox, "").ok();
    assert_eq!(csv(&sandbox, query), expected);
}

#[test]
fn an_unreadable_migration_history_is_damage() {
    let sandbox = Sandbox::new();
    let edit = "UPDATE refinery_schema_history SET checksum = 'x', applied_on = 'y'";
    altered(&sandbox, edit);
    import(&sandbox, "").exits(2).says("migration history");
}

#[test]
fn the_kip_pages_statement_runs_on_an_export_of_either_format() {
    let page = std::fs::read_to_string(project("docs/kip.md")).unwrap();
    let (_, rest) = page.split_once("```sql\n").unwrap();
    let (statement, _) = rest.split_once("```").unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("c.sqlite", released(1));
    for _format in [1, 2] {
        sandbox
            .run("export sqlite --db c.sqlite --out e.sqlite")
            .ok();
        let params = rusqlite::named_params! {
            ":region": "us-east-1", ":cpu": 2, ":memory_mib": 8192, ":gpus": 0,
        };
        let exported = Connection::open(sandbox.path("e.sqlite")).unwrap();
        let best = exported.query_row(statement, params, |row| <(String, f64)>::try_from(row));
        assert_eq!(best.unwrap(), ("m5.large".into(), 0.09));
        import(&sandbox, "").ok();
    }
}
