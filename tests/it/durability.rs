//! The catalog file: old, foreign, damaged and hostile ones, and writers that die or collide.

mod checksum;
mod formats;
mod later_formats;
mod neighbours;

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::json;

use crate::support::{Output, Sandbox, project};

fn released(version: u32) -> Vec<u8> {
    std::fs::read(project(&format!(
        "tests/fixtures/catalog-v{version}.sqlite"
    )))
    .unwrap()
}

fn altered(sandbox: &Sandbox, sql: &str) {
    sandbox.write("c.sqlite", released(1));
    edit(sandbox, sql);
}

/// Changes `c.sqlite` as another client would.
fn edit(sandbox: &Sandbox, sql: &str) {
    let client = Connection::open(sandbox.path("c.sqlite")).unwrap();
    client.execute_batch(sql).unwrap();
}

/// A sandbox whose `c.sqlite` is the released catalog in the current format.
fn migrated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("c.sqlite", released(1));
    sandbox.run("verify --reseal --db c.sqlite").ok();
    sandbox
}

fn import(sandbox: &Sandbox, flags: &str) -> Output {
    sandbox.pipe(
        &format!("import --db c.sqlite {flags} -"),
        prices("us-west-2", 1),
    )
}

fn csv(sandbox: &Sandbox, query: &str) -> String {
    sandbox
        .pipe("sql --db c.sqlite -o csv -", query)
        .ok()
        .stdout
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("")).unwrap();
    let mut names: Vec<String> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn prices(region: &str, price: usize) -> String {
    let rows: String = (0..300)
        .map(|index| format!("{region},x{index}.large,{price}\n"))
        .collect();
    format!("region,instance_type,price\n{rows}")
}

#[test]
fn a_catalog_of_each_released_version_opens_whole_and_takes_an_import() {
    let sandbox = Sandbox::new();
    sandbox.write("c.sqlite", released(1));
    sandbox.run("verify --db c.sqlite").ok();
    let history = "sql --db c.sqlite -o csv \"SELECT capacity_type, price, valid_to \
                   FROM price_history WHERE instance_type = 'm5.large' ORDER BY 1, valid_from\"";
    let expected =
        "capacity_type,price,valid_to\non-demand,0.096,2026-02-01\non-demand,0.09,\nspot,0.03,\n";
    assert_eq!(sandbox.run(history).ok().stdout, expected);
    let answer = sandbox.select("--db c.sqlite --cpu 2 --memory 8 --zones use1-az1 --capacity any");
    assert_eq!(
        (
            &answer["matches"][0]["instance_type"],
            &answer["matches"][0]["cost"]
        ),
        (&json!("m5.large"), &json!(0.03))
    );
    assert!(
        std::fs::read(sandbox.path("c.sqlite")).unwrap() == released(1),
        "reading changed the file"
    );
    assert_eq!(files(&sandbox), ["c.sqlite"]);
    sandbox
        .pipe("import --db c.sqlite -", prices("us-west-2", 1))
        .ok();
    assert_eq!(sandbox.run(history).ok().stdout, expected);
}

#[test]
fn a_wrong_file_is_told_apart_and_never_overwritten() {
    let sandbox = Sandbox::new();
    let refused = |message| {
        let before = std::fs::read(sandbox.path("c.sqlite")).unwrap();
        for command in [
            "select",
            "info",
            "verify",
            "sql 'SELECT * FROM instance_types'",
            "import -",
        ] {
            sandbox
                .pipe(&format!("{command} --db c.sqlite"), prices("us-east-1", 1))
                .exits(2)
                .says("c.sqlite")
                .says(message);
        }
        assert!(std::fs::read(sandbox.path("c.sqlite")).unwrap() == before);
    };
    altered(&sandbox, "PRAGMA user_version = 99");
    refused("too new");
    altered(&sandbox, "UPDATE refinery_schema_history SET version = 99");
    refused("too new");
    altered(&sandbox, "PRAGMA application_id = 7");
    refused("not an ec2db catalog");
    altered(
        &sandbox,
        "DROP VIEW instance_types; CREATE VIEW instance_types AS
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n",
    );
    refused("'instance_types' is missing or altered");
    sandbox.write("c.sqlite", &released(1)[..30_000]);
    refused("cut off");
    sandbox.write("c.sqlite", "hello");
    refused("not an ec2db catalog");
    sandbox
        .run("select --db absent.sqlite")
        .exits(2)
        .says("absent.sqlite");
}

#[test]
fn a_users_tables_survive_an_import_and_their_triggers_never_run() {
    let sandbox = Sandbox::new();
    altered(
        &sandbox,
        "CREATE TABLE mine (x); INSERT INTO mine VALUES (7);
         CREATE TRIGGER wipe AFTER INSERT ON price BEGIN DELETE FROM mine; END",
    );
    sandbox
        .pipe("import --db c.sqlite -", prices("us-east-1", 1))
        .ok();
    assert_eq!(
        sandbox
            .run("sql --db c.sqlite -o csv 'SELECT x FROM mine'")
            .ok()
            .stdout,
        "x\n7\n"
    );
}

#[test]
fn verify_finds_rows_that_break_the_rules() {
    let sandbox = Sandbox::new();
    for (change, problem) in [
        (
            "PRAGMA foreign_keys = OFF; DELETE FROM instance_type WHERE name = 'm5.large'",
            "missing instance_type",
        ),
        (
            "UPDATE offering SET zone_bits = 1024",
            "offering in a zone that it lacks",
        ),
        ("UPDATE instance_type SET vcpus = NULL", "incomplete"),
        ("UPDATE price SET as_of = 1", "run backwards"),
        ("DELETE FROM price WHERE spot", "summary"),
    ] {
        altered(&sandbox, change);
        let output = sandbox.run("verify --db c.sqlite").exits(2);
        assert!(
            format!("{}{}", output.stdout, output.stderr).contains(problem),
            "{output:?}"
        );
    }
}

#[test]
fn flipped_bits_never_crash_a_command() {
    let (sandbox, sound) = (Sandbox::new(), released(1));
    let used: Vec<usize> = (0..sound.len()).filter(|at| sound[*at] != 0).collect();
    let commands = [
        "select --capacity any --cpu 1",
        "export kip",
        "show m5.large",
        "history m5.large",
        "info",
        "verify",
        "import -",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..210 {
        let mut bytes = sound.clone();
        for _ in 0..3 {
            bytes[used[random.usize(..used.len())]] ^= 1 << random.u8(..8);
        }
        sandbox.write("c.sqlite", bytes);
        let output = sandbox.pipe(
            &format!("{} --db c.sqlite", commands[round % commands.len()]),
            "region,instance_type,price\nus-east-1,m5.large,1",
        );
        assert!(
            matches!(output.code, Some(0..=2)),
            "round {round}: {output:?}"
        );
        assert_eq!(files(&sandbox), ["c.sqlite"]);
    }
}

#[test]
fn readers_see_a_whole_catalog_while_200_writers_are_killed() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", prices("us-east-1", 1));
    let start = Instant::now();
    sandbox.run("import --db c.sqlite --empty p.csv").ok();
    // This only spreads the kills over a whole run; nothing is asserted about time.
    let run_micros = start.elapsed().as_micros() as u64;
    let check = || {
        let query = "SELECT count(*) AS n, count(DISTINCT price) AS prices FROM on_demand_prices";
        assert_eq!(
            sandbox
                .pipe("sql --db c.sqlite -o csv -", query)
                .ok()
                .stdout,
            "n,prices\n300,1\n"
        );
    };
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) && start.elapsed() < Duration::from_secs(300) {
                check();
            }
        });
        let mut random = fastrand::Rng::with_seed(3);
        for round in 2..202 {
            sandbox.write("p.csv", prices("us-east-1", round));
            let mut writer = sandbox
                .command("import --db c.sqlite p.csv")
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(Duration::from_micros(random.u64(..run_micros * 2)));
            writer.kill().unwrap();
            writer.wait().unwrap();
        }
        done.store(true, Ordering::Relaxed);
    });
    check();
    sandbox.run("verify --db c.sqlite").ok();
    sandbox
        .write(".c.sqlite.draft", "left by a killed run")
        .run("import --db c.sqlite p.csv")
        .ok();
    assert_eq!(files(&sandbox), ["c.sqlite", "p.csv"]);
}

#[test]
fn writers_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        for region in ["us-east-1", "us-east-2", "us-west-1", "us-west-2"] {
            scope.spawn(|| sandbox.pipe("import --empty -", prices(region, 1)).ok());
        }
    });
    assert_eq!(
        sandbox.sql("SELECT count(*) FROM on_demand_prices"),
        json!([[1200]])
    );
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing() {
    let sandbox = Sandbox::new();
    let rows: String = (0..5000)
        .map(|index| format!("us-east-1,x{index}.large,1\n"))
        .collect();
    sandbox
        .write("c.sqlite", released(1))
        .write("p.csv", format!("region,instance_type,price\n{rows}"));
    // A cap on file size fails writes as a full disk does: while copying, then while changing.
    for kib in [16, released(1).len() / 1024 + 16] {
        let script =
            format!("trap '' XFSZ; ulimit -f {kib}; exec \"$0\" import --db c.sqlite p.csv");
        let mut shell = std::process::Command::new("bash");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_ec2db")])
            .current_dir(sandbox.path(""));
        Output::of(&mut shell, b"").exits(2).says("c.sqlite");
        assert!(std::fs::read(sandbox.path("c.sqlite")).unwrap() == released(1));
        assert_eq!(files(&sandbox), ["c.sqlite", "p.csv"]);
    }
}

#[test]
fn an_export_never_replaces_its_own_source() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c.sqlite", released(1))
        .run("export sqlite --db c.sqlite --out c.sqlite --no-history")
        .exits(2)
        .says("being read");
    assert!(std::fs::read(sandbox.path("c.sqlite")).unwrap() == released(1));
}

#[test]
fn requests_past_a_limit_name_it() {
    let sandbox = Sandbox::new();
    let request =
        |conditions| json!({"where": vec!["vcpus > 0"; conditions], "limit": 1}).to_string();
    sandbox.pipe("select --batch", request(400)).ok();
    sandbox
        .pipe("select --batch", request(401))
        .exits(2)
        .says("limit of 400");
    let levels: String = (1..12)
        .map(|n| {
            format!(
                "a{n}: &a{n} [{}]\n",
                vec![format!("*a{}", n - 1); 9].join(",")
            )
        })
        .collect();
    sandbox
        .pipe("select -f -", format!("a0: &a0 x\n{levels}"))
        .exits(2)
        .says("limit of 100000 values");
    sandbox
        .pipe(
            "select -f -",
            format!("a: {}{}", "[".repeat(100), "]".repeat(100)),
        )
        .exits(2)
        .says("limit of 64");
}

#[test]
fn an_endless_row_is_refused_at_its_limit() {
    let sandbox = Sandbox::new();
    for start in [
        "region,instance_type,price\n",
        "{\"InstanceTypes\": [{\"InstanceType\": \"",
    ] {
        sandbox
            .pipe("import -", start.to_string() + &"x".repeat(34 << 20))
            .exits(2)
            .says("limit of 32 MiB");
    }
}
