//! Importing KIP's file, and reading it in place.

use serde_json::{Value, json};

use super::{assert_same_values, exported, row, rows};
use crate::support::Sandbox;

#[test]
fn import_then_export_gives_the_same_values() {
    let sandbox = Sandbox::new();
    let small = json!({"instanceType": "t1.micro", "price": 0.02, "spotPrice": 0.002, "memory": 0.613, "cpu": 1,
        "gpu": 0, "burstable": true, "baseline": 0.0816, "generation": "current"});
    let mut retired = row("zz1.large", 0.7, 0.7);
    (retired["gpu"], retired["supportedGPUTypes"]) = (json!(2), json!({"k80": 2}));
    let file =
        json!({"us-east-1": [small, retired], "eu-west-1": [row("m5.large", 0.107, 0.0351)]});
    sandbox
        .write("kip.json", file.to_string())
        .run("import --empty kip.json")
        .ok();
    for flags in ["", "--instance-data-path kip.json"] {
        let copy = sandbox.run(&format!("export kip {flags}")).ok().json();
        assert_same_values(&file, &copy);
        assert_eq!(
            rows(&copy, "us-east-1")["t1.micro"]["architecture"],
            "amd64"
        );
        assert_eq!(
            rows(&copy, "us-east-1")["zz1.large"].get("architecture"),
            None
        );
    }
    // A spotPrice equal to the price is no offer, and a lower one holds for the region.
    let spot = sandbox.sql("SELECT instance_type, zone_id, price FROM spot_prices ORDER BY 1");
    assert_eq!(
        spot,
        json!([["m5.large", null, 0.0351], ["t1.micro", null, 0.002]])
    );
}

#[test]
fn a_kip_file_read_in_place_uses_its_own_figures_and_says_what_it_lacks() {
    let sandbox = Sandbox::new();
    let (mut burstable, mut labelled) = (row("t3.large", 0.08, 0.08), row("zz1.large", 0.3, 0.3));
    (burstable["burstable"], burstable["baseline"]) = (json!(true), json!(1.5));
    labelled["architecture"] = json!("arm64");
    let file = json!({"us-east-1": [burstable, row("m6g.large", 0.2, 0.2), labelled, row("zz2.large", 0.4, 0.4)]});
    let answer = sandbox
        .write("kip.json", file.to_string())
        .select("--instance-data-path kip.json --cpu 2");
    let found: Value = answer["matches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| json!([found["arch"], found["cost"]]))
        .collect();
    assert_eq!(
        found,
        json!([
            ["x86_64", 0.105],
            ["arm64", 0.2],
            ["arm64", 0.3],
            [null, 0.4]
        ])
    );
    assert_eq!(
        Vec::from_iter(exported(&sandbox, "--db kip.json").keys()),
        ["t3.large", "zz2.large"]
    );
    sandbox
        .run("select --db kip.json --zones use1-az1")
        .exits(2)
        .says("KIP file lacks zones");
    sandbox
        .run("export kip --db kip.json --zones use1-az1")
        .exits(2)
        .says("KIP file lacks zones");
    sandbox
        .run("select --db kip.json --clock 3")
        .exits(2)
        .says("KIP file");
}

#[test]
fn a_broken_kip_file_gets_the_place_or_a_note() {
    let sandbox = Sandbox::new();
    let good = row("m5.large", 0.096, 0.096);
    let without = |key: &str| {
        let mut row = good.clone();
        row.as_object_mut().unwrap().remove(key);
        row
    };
    for command in ["select --db kip.json", "import --empty --dry-run kip.json"] {
        let run = |text: String| sandbox.write("kip.json", text).run(command);
        run(format!("{{\"us-east-1\": [\n{good},\n]}}"))
            .exits(2)
            .says("kip.json")
            .says("line 3");
        run(format!("{{\"us-east-1\": [\n{}\n]}}", without("cpu")))
            .exits(2)
            .says("`cpu`")
            .says("line 2");
        for file in [
            json!({"us-east-1": [without("spotPrice")]}),
            json!({"eu-west-1": null, "us-east-1": [good]}),
        ] {
            let output = run(file.to_string()).ok();
            let catalog = ec2db::Catalog::open(sandbox.path("kip.json")).unwrap();
            let [note] = catalog.notes() else {
                panic!("{:?}", catalog.notes())
            };
            assert_eq!(note.code, "kip-file-incomplete");
            output.says(&note.message);
        }
    }
}
