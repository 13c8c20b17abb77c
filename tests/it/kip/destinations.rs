//! Where an export goes: a file, a ConfigMap, Go source or a copy of the catalog.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use ec2db::{Catalog, KipFormat, Requirements};

use super::{assert_same_values, row};
use super::{catalog_of, notes};
use crate::support::Sandbox;

#[test]
fn an_empty_region_is_an_error_and_the_old_file_stays() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "kip.json",
        json!({"us-east-1": [row("m5.large", 0.096, 0.096)]}).to_string(),
    );
    sandbox
        .write(
            "china.csv",
            "region,instance_type,price,currency\ncn-north-1,m5.large,1,CNY\n",
        )
        .write("out.json", "old");
    sandbox
        .run("import --empty --date 2025-01-01 kip.json china.csv")
        .ok();
    let notes = notes(&catalog_of(&sandbox), Requirements::new(), KipFormat::Json);
    assert_eq!(notes["kip-unpriced-region"], ["cn-north-1"]);
    for (flags, cause) in [
        (
            "-r cn-north-1",
            "cn-north-1 has no Linux on-demand prices in USD",
        ),
        ("-r eu-west-1", "no data for eu-west-1"),
        ("--arch arm64", "us-east-1 would be empty"),
        ("--max-age 7d", "older than --max-age"),
    ] {
        sandbox
            .run(&format!("export kip --out out.json {flags}"))
            .exits(2)
            .says(cause);
        assert_eq!(fs::read_to_string(sandbox.path("out.json")).unwrap(), "old");
    }
}

#[test]
fn out_replaces_a_file_but_never_the_catalog() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("export kip -r us-west-1").ok().stdout;
    assert_eq!(
        sandbox
            .write("out.json", "old")
            .run("export kip -r us-west-1 --out out.json")
            .ok()
            .stdout,
        ""
    );
    assert_eq!(
        fs::read_to_string(sandbox.path("out.json")).unwrap(),
        printed
    );
    sandbox
        .run("export sqlite -r us-west-1 --out own.sqlite")
        .ok();
    for form in ["kip", "configmap", "go"] {
        sandbox
            .run(&format!("export {form} --db own.sqlite --out ./own.sqlite"))
            .exits(2)
            .says("being read");
    }
    sandbox.run("verify --db own.sqlite").ok();
    sandbox
        .run("export kip --db out.json --out out.json")
        .exits(2)
        .says("being read");
    if cfg!(unix) {
        assert_eq!(
            sandbox
                .run("export kip -r us-west-1 --out /dev/stdout")
                .ok()
                .stdout,
            printed
        );
        assert_eq!(
            sandbox
                .run("export kip -r us-west-1 --out /dev/fd/1")
                .ok()
                .stdout,
            printed
        );
    }
}

#[test]
fn a_configmap_wraps_the_file_within_kubernetes_limits() {
    let sandbox = Sandbox::new();
    let manifest = |flags: &str| -> Value {
        serde_saphyr::from_str(
            &sandbox
                .run(&format!("export configmap -r us-west-1 {flags}"))
                .ok()
                .stdout,
        )
        .unwrap()
    };
    let expected = json!({"apiVersion": "v1", "kind": "ConfigMap",
        "metadata": {"name": "kip-instance-data", "namespace": "default"},
        "data": {"instance-data.json": sandbox.run("export kip -r us-west-1").stdout}});
    assert_eq!(manifest(""), expected);
    assert_eq!(
        manifest("--configmap-name 2024 --namespace null")["metadata"],
        json!({"name": "2024", "namespace": "null"})
    );
    let three = Requirements::new().filter("region", "us-east-1,us-west-2,eu-west-1");
    let format = KipFormat::ConfigMap {
        name: "kip".into(),
        namespace: "default".into(),
    };
    let notes = notes(&Catalog::baked_in().unwrap(), three, format);
    assert!(notes.contains_key("server-side-apply"));
    assert_eq!(
        sandbox
            .run("export configmap")
            .exits(2)
            .says("1 MiB")
            .says("--region")
            .stdout,
        ""
    );
    for flags in [
        "--configmap-name Kip",
        "--configmap-name 'a: b'",
        "--configmap-name a..b",
        "--namespace a.b",
    ] {
        sandbox
            .run(&format!("export configmap -r us-west-1 {flags}"))
            .exits(2)
            .says("Kubernetes would refuse");
    }
}

#[test]
fn text_from_a_file_stays_inside_the_go_string() {
    let sandbox = Sandbox::new();
    let mut odd = row("m5.large", 0.096, 0.096);
    odd["generation"] = json!("a`b\u{feff}\r\u{85}\u{1f600}");
    let file = json!({"us-east-1": [odd]});
    let source = sandbox
        .write("kip.json", file.to_string())
        .run("export go --db kip.json")
        .ok()
        .stdout;
    let (head, constant) = source.split_once("const awsInstanceJson = `").unwrap();
    let text = constant.strip_suffix("`\n").unwrap();
    assert!(
        head.ends_with("\n\npackage instanceselector\n\n")
            && text.is_ascii()
            && !text.contains(['`', '\r'])
    );
    assert_same_values(&file, &serde_json::from_str(text).unwrap());
}

#[test]
fn sqlite_leaves_out_regions_and_history() {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            "cut.csv",
            "region,instance_type,price\nus-east-1,m5.large,0.09\n",
        )
        .run("import cut.csv")
        .ok();
    let contents = |name: &str| {
        sandbox.run(&format!("verify --db {name}")).ok();
        let query = "SELECT (SELECT group_concat(DISTINCT region) FROM (SELECT region FROM \
                     price_history UNION SELECT region FROM offerings)), \
                     count(*) FROM price_history WHERE instance_type = 'm5.large'";
        let file = Connection::open(sandbox.path(name)).unwrap();
        file.query_row(query, [], |row| <(String, i64)>::try_from(row))
            .unwrap()
    };
    sandbox
        .run("export sqlite -r us-east-1 --out one.sqlite")
        .ok();
    assert_eq!(contents("one.sqlite"), ("us-east-1".into(), 2));
    let piped = sandbox
        .command("export sqlite -r us-east-1 --no-history")
        .output()
        .unwrap();
    sandbox.write("piped.sqlite", piped.stdout);
    assert_eq!(contents("piped.sqlite"), ("us-east-1".into(), 1));
    sandbox
        .run("export sqlite -r us-esat-1 --out one.sqlite")
        .exits(2)
        .says("did you mean 'us-east-1'");
}
