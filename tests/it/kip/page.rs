//! The statement and the CronJob of `docs/kip.md`.

use std::fs;

use rusqlite::{Connection, OptionalExtension, named_params};
use serde_json::{Value, json};

use crate::support::{Sandbox, project};

fn block_of_the_page(language: &str) -> String {
    let page = fs::read_to_string(project("docs/kip.md")).unwrap();
    page.split_once(&format!("```{language}\n"))
        .unwrap()
        .1
        .split_once("```")
        .unwrap()
        .0
        .into()
}

#[test]
fn the_pages_statement_agrees_with_select_on_plain_sqlite() {
    let statement = block_of_the_page("sql");
    let recipe = fs::read_to_string(project("queries/cookbook/cheapest-match.sql")).unwrap();
    assert!(
        recipe
            .lines()
            .filter(|line| !line.starts_with("--"))
            .eq(statement.lines())
    );

    let sandbox = Sandbox::new();
    sandbox
        .run("export sqlite --no-history --out shipped.sqlite")
        .ok();
    let connection = Connection::open(sandbox.path("shipped.sqlite")).unwrap();
    let mut statement = connection.prepare(&statement).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    let (mut batch, mut expected) = (String::new(), Vec::new());
    for _ in 0..300 {
        let region = random
            .choice(["us-east-1", "eu-north-1", "ap-south-2", "us-gov-west-1"])
            .unwrap();
        let millicores = random.u32(1..=10) * random.choice([25, 250, 1000, 30_000]).unwrap();
        let (mib, gpus) = (
            random.u32(1..=16) << random.u32(5..16),
            random.choice([0, 0, 0, 1, 4]).unwrap(),
        );
        let mut request = json!({"region": region, "cpu": format!("{millicores}m"), "memory": format!("{mib}Mi")});
        request["gpus"] = json!(format!("{gpus}..99"));
        batch += &format!("{request}\n");
        let cpu = f64::from(millicores) / 1000.0;
        let params =
            named_params! {":region": region, ":cpu": cpu, ":memory_mib": mib, ":gpus": gpus};
        let found = statement
            .query_row(params, |row| <(String, f64)>::try_from(row))
            .optional()
            .unwrap();
        expected.push(found.map_or(json!([null, null]), |found| json!(found)));
    }
    let answers = sandbox
        .pipe(
            "select --batch --limit 1 --arch amd64 --exclude 't1.*'",
            &batch,
        )
        .exits(1)
        .json_lines();
    assert_eq!(answers.len(), 300);
    for ((answer, expected), request) in answers.iter().zip(&expected).zip(batch.lines()) {
        let best = &answer["matches"][0];
        assert_eq!(
            json!([best["instance_type"], best["cost"]]),
            *expected,
            "{request}"
        );
    }
}

#[test]
fn the_pages_cronjob_exports_the_one_object_that_it_may_change() {
    let documents: Vec<Value> = serde_saphyr::from_multiple(&block_of_the_page("yaml")).unwrap();
    let of_kind = |kind: &str| {
        documents
            .iter()
            .find(|document| document["kind"] == kind)
            .unwrap()
    };
    let steps =
        &of_kind("CronJob")["spec"]["jobTemplate"]["spec"]["template"]["spec"]["initContainers"];
    let words: Vec<&str> = steps[1]["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap())
        .collect();
    let sandbox = Sandbox::new();
    sandbox
        .run("export sqlite -r us-east-1 --out catalog.sqlite")
        .ok();
    sandbox.run(&words.join(" ").replace("/data/", "")).ok();
    let map: Value =
        serde_saphyr::from_str(&fs::read_to_string(sandbox.path("configmap.yaml")).unwrap())
            .unwrap();
    assert_eq!(
        of_kind("Role")["rules"][0]["resourceNames"],
        json!([map["metadata"]["name"]])
    );
    assert_eq!(
        of_kind("Role")["metadata"]["namespace"],
        map["metadata"]["namespace"]
    );
}
