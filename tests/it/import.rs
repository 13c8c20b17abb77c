//! `import`: each kind of file, as people save it.

mod library;
mod other_tools;
mod partial;
mod price_list;
mod repeated_flags;

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Sandbox, codes, names, note, project, subjects};

const PRICES: &str = "SELECT region, instance_type, price FROM on_demand_prices ORDER BY 1, 2";

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}"
        .encode_utf16()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_baked_in_catalog_is_what_the_rebuild_script_makes() {
    let sandbox = Sandbox::new();
    let mut script = std::process::Command::new("bash");
    script
        .arg(project("data/rebuild.sh"))
        .arg(sandbox.path("new.sqlite"))
        .env("EC2DB", env!("CARGO_BIN_EXE_ec2db"));
    assert!(script.output().unwrap().status.success());
    let [mut rebuilt, mut shipped] = [sandbox.path("new.sqlite"), project("data/catalog.sqlite")]
        .map(|path| std::fs::read(path).unwrap());
    assert!(shipped.len() < 4_000_000);
    // These four bytes hold the version of the SQLite library that wrote the file.
    rebuilt[96..100].fill(0);
    shipped[96..100].fill(0);
    assert!(rebuilt == shipped, "run data/rebuild.sh");
    let tables = ["instance_types", "offerings", "zones", "on_demand_prices"];
    let counts =
        tables.map(|view| sandbox.sql(&format!("SELECT count(*) FROM {view}"))[0][0].clone());
    // The corrections end 24 of the 14,898 prices, and add 3.
    assert_eq!(json!(counts), json!([1434, 66068, 95, 14877]));
}

#[test]
fn a_price_csv_reads_the_same_however_it_was_saved() {
    let clean = "region,instance_type,price\nus-east-1,c5.large,0.05\nus-east-1,m5.large,1.234\n";
    let european =
        "Region;Instance Type;Price\r\nus-east-1;c5.large;0,05\r\nUS-EAST-1;M5.Large;1,234\r\n";
    let files: [Vec<u8>; 8] = [
        clean.into(),
        format!("\u{feff}{european}").into(),
        utf16(&clean.replace(',', "\t")),
        gzip(&utf16(european)),
        clean.replace('\n', "\r").into(),
        format!("Prices, May 2026\n\n{}\n,,\n", clean.replace('\n', ",\n\n")).into(),
        "price,note,InstanceType,region\n$0.05,\"a\nb\",c5.large,us-east-1\n \
         1234e-3 ,,m5.large,us-east-1"
            .into(),
        format!("sep=,\n{clean}{clean}").into(),
    ];
    for (index, file) in files.iter().enumerate() {
        let sandbox = Sandbox::new();
        note(&sandbox.import_notes(file, true, |_| {}), "dated-now");
        assert_eq!(
            sandbox.sql(PRICES),
            json!([
                ["us-east-1", "c5.large", 0.05],
                ["us-east-1", "m5.large", 1.234]
            ]),
            "file {index}"
        );
    }
}

#[test]
fn a_bad_price_csv_names_its_line_and_writes_nothing() {
    let plain = "region,instance_type,price\r\n\r\nus-east-1,c5.large,1\r\n";
    let cases = [
        (
            format!("{plain}us-east-1,m5.large,-0.1\r\n"),
            "line 4: the price '-0.1' is negative",
        ),
        (
            format!("Title\r\n{plain}us-east-1,m5.large,cheap"),
            "line 5: 'cheap' is not a price",
        ),
        (
            format!("{plain}us-east-1,m5.large,0,05\r\n"),
            "line 4: it has more fields",
        ),
        (
            format!("{plain}us-east-1,m5.large,\"1,234\"\r\n"),
            "line 4: the price '1,234' is ambiguous",
        ),
        (format!("{plain}us-east-1,c5.large,2\r\n"), "on line 3"),
        (
            format!("{plain}us-east1,m5.large,2\r\n"),
            "did you mean 'us-east-1'",
        ),
        (
            format!("{plain}us-east-1,m5.`large`,2\r\n"),
            "is not an instance type",
        ),
        (
            "region,instance_type,price,capacity_typ\n".into(),
            "did you mean 'capacity_type'",
        ),
        (
            "region,instance_type,price,zone_id\nus-east-1,c5.large,1,use1-az1".into(),
            "no capacity_type",
        ),
        (
            "region,instance_type,price,zone_id,capacity_type\nus-east-1,c5.large,1,usw2-az1,spot"
                .into(),
            "is in us-west-2",
        ),
        ("region,instance_type,cost\n".into(), "no price column"),
        (String::new(), "it is empty"),
    ];
    for (file, message) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("good.csv", plain).write("bad.csv", file);
        sandbox
            .run("import --db new.sqlite good.csv bad.csv")
            .exits(2)
            .says("bad.csv")
            .says(message);
        assert!(!sandbox.path("new.sqlite").exists());
    }
}

#[test]
fn a_price_csv_merges_and_skips_what_has_no_price() {
    let sandbox = Sandbox::new();
    let file = "instance_type,price\nm5.large,0.5\nc5.large,\nr5.large,0.000\n";
    sandbox
        .pipe("import --region us-east-1 --date 2026-01-01 -", file)
        .ok()
        .says("skipped 2 rows")
        .says("1 changed");
    let three = "SELECT price, as_of FROM on_demand_prices WHERE region = 'us-east-1' \
                 AND instance_type IN ('c5.large', 'm5.large', 'r5.large') ORDER BY instance_type";
    assert_eq!(
        sandbox.sql(three),
        json!([
            [0.085, "2025-03-02"],
            [0.5, "2026-01-01"],
            [0.126, "2025-03-02"]
        ])
    );
}

fn offerings(zone: &str, names: &[&str]) -> String {
    let rows: Vec<Value> = names
        .iter()
        .map(|name| json!({"InstanceType": name, "Location": zone}))
        .collect();
    json!({"InstanceTypeOfferings": rows}).to_string()
}

#[test]
fn offerings_by_name_follow_the_accounts_zones_in_any_order_of_files() {
    for files in ["offerings.json zones.json", "zones.json offerings.json"] {
        let sandbox = Sandbox::new();
        let zones =
            json!({"AvailabilityZones": [{"ZoneName": "us-east-1a", "ZoneId": "use1-az5"}]});
        sandbox
            .write("zones.json", utf16(&zones.to_string()))
            .write("offerings.json", offerings("us-east-1a", &["m5.large"]));
        sandbox
            .run("import --empty offerings.json")
            .exits(2)
            .says("the id of zone us-east-1a is unknown");
        sandbox.run(&format!("import --empty {files}")).ok();
        assert_eq!(
            sandbox.sql("SELECT * FROM offerings"),
            json!([["us-east-1", "use1-az5", "m5.large"]])
        );
    }
}

#[test]
fn offerings_replace_only_their_zone_and_a_shrunken_list_needs_force() {
    let sandbox = Sandbox::new();
    sandbox.write("few.json", offerings("use1-az1", &["m5.large"]));
    sandbox.run("import few.json").exits(2).says("--force");
    sandbox.run("import --force few.json").ok();
    let counts =
        "SELECT count(*) FROM offerings WHERE zone_id IN ('use1-az1', 'use1-az3') GROUP BY zone_id";
    assert_eq!(sandbox.sql(counts), json!([[1], [68]]));
}

#[test]
fn pages_of_offerings_replace_their_zone_only_together() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(
            "import --empty -",
            offerings("use1-az1", &["a1.large", "c5.large", "m5.large"]),
        )
        .ok();
    sandbox.write(
        "1.json",
        offerings("use1-az1", &["c5.large"]).replacen('{', r#"{"NextToken": "x", "#, 1),
    );
    sandbox.write("2.json", offerings("use1-az1", &["m5.large"]));
    let offered = "SELECT instance_type FROM offerings ORDER BY 1";
    let page = std::fs::read(sandbox.path("1.json")).unwrap();
    note(&sandbox.import_notes(page, false, |_| {}), "one-page");
    assert_eq!(
        sandbox.sql(offered),
        json!([["a1.large"], ["c5.large"], ["m5.large"]])
    );
    sandbox.run("import 2.json 1.json").ok();
    assert_eq!(sandbox.sql(offered), json!([["c5.large"], ["m5.large"]]));
}

#[test]
fn an_unknown_type_is_pointed_out() {
    let file = "region,instance_type,price\nus-east-1,m5.lage,1\nus-east-1,m5.large,1";
    let notes = Sandbox::new().import_notes(file, false, |_| {});
    assert_eq!(
        subjects(&notes, "priced-without-hardware"),
        ["m5.lage"].into()
    );
}

#[test]
fn a_price_in_another_currency_counts_as_none_and_is_mentioned() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(
            "import -",
            "region,instance_type,price,currency\nus-east-1,m5.large,0.01,EUR",
        )
        .ok();
    let answer = sandbox
        .run("select --include m5.large -o json")
        .exits(1)
        .json();
    note(&answer, "currency-left-out");
    note(&answer, "only-unpriced");
    let catalog = ec2db::Catalog::open(sandbox.catalog_path()).unwrap();
    let wanted = ec2db::Requirements::new().region("us-east-1");
    let export = catalog
        .export_kip(&wanted, &ec2db::KipFormat::Json)
        .unwrap();
    assert!(codes(&json!({"note_details": export.note_details})).contains(&"kip-other-currency"));
}

#[test]
fn a_date_far_ahead_is_refused() {
    let file = "region,instance_type,price\nus-east-1,m5.large,1";
    Sandbox::new()
        .pipe("import --date 2962-10-01 -", file)
        .exits(2)
        .says("check the date");
}

#[test]
fn a_kip_file_does_not_revive_a_retired_type() {
    let sandbox = Sandbox::new();
    let row = json!({"instanceType": "cc2.8xlarge", "price": 2, "memory": 60.5,
                     "cpu": 32, "gpu": 0, "burstable": false});
    sandbox
        .pipe("import -", json!({"us-gov-west-1": [row]}).to_string())
        .ok();
    let output = sandbox.run("select -r us-gov-west-1 --include cc2.8xlarge -o json");
    note(&output.exits(1).json(), "left-out-unconfirmed");
}

#[test]
fn each_system_keeps_its_own_credit_price_whichever_is_newer() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe(
            "import -",
            "region,instance_type,price,os\nus-east-1,t3.large,0.1,windows",
        )
        .ok();
    for (os, rate, date) in [
        ("Linux", "0.06", "2026-06-01"),
        ("Windows", "0.2", "2026-05-01"),
    ] {
        let file = format!(
            "SKU,TermType,Unit,PricePerUnit,Currency,Product Family,usageType,\
             Operating System,Region Code\n\
             A,OnDemand,vCPU-Hours,{rate},USD,CPU Credits,CPUCredits:t3,{os},us-east-1\n"
        );
        sandbox
            .pipe(&format!("import --os {os} --date {date} -"), file)
            .ok();
    }
    // 1.4 vCPUs above the baseline, on list prices of 0.0832 and 0.1.
    let cost = |os| {
        sandbox.select(&format!("--cpu 2 --include t3.large --os {os}"))["matches"][0]["cost"]
            .clone()
    };
    assert_eq!(
        [cost("linux"), cost("windows")],
        [json!(0.1672), json!(0.38)]
    );
}

#[test]
fn a_batch_may_be_utf16() {
    let answers = Sandbox::new()
        .pipe("select --batch", utf16("{\"cpu\": 1}\r\n{\"gpus\": 1}\r\n"))
        .ok()
        .json_lines();
    assert_eq!(
        [names(&answers[0])[0], names(&answers[1])[0]],
        ["c6g.medium", "g5g.xlarge"]
    );
}

#[test]
fn two_currencies_are_never_ranked_together() {
    let sandbox = Sandbox::new();
    let file = "region,instance_type,price\ncn-north-1,m5.large,0.001\ncn-north-1,t3.large,0.0001";
    note(
        &sandbox.import_notes(file, false, |_| {}),
        "price-currency-assumed",
    );
    sandbox
        .run("select -r cn-north-1,us-east-1")
        .exits(2)
        .says("two currencies");
    let everywhere = sandbox.select("-r all --include m5.large --limit 0");
    assert!(
        everywhere["matches"]
            .as_array()
            .unwrap()
            .iter()
            .all(|found| found["currency"] == "USD")
    );
    note(&everywhere, "currency-left-out");
    // A surcharge in dollars is never added to a price in yuan.
    assert_eq!(
        names(&sandbox.select("-r cn-north-1 --cpu 2")),
        ["m5.large"]
    );
}

#[test]
fn saved_spot_history_gives_each_pools_last_price_and_its_past() {
    let sandbox = Sandbox::new();
    let row = |price, at| {
        json!({"AvailabilityZoneId": "use1-az1", "InstanceType": "m5.large",
               "ProductDescription": "Linux/UNIX", "SpotPrice": price, "Timestamp": at})
    };
    let rows = [
        row("0.04", "2026-01-02T10:00:00+02:00"),
        row("0.05", "2026-01-03T08:00:00Z"),
        row("0.03", "2026-01-01T08:00:00Z"),
    ];
    sandbox
        .pipe(
            "import --empty -",
            json!({"SpotPriceHistory": rows}).to_string(),
        )
        .ok();
    assert_eq!(
        sandbox.sql("SELECT price, valid_from, valid_to FROM price_history ORDER BY 2"),
        json!([
            [0.03, "2026-01-01T08:00:00Z", "2026-01-02T08:00:00Z"],
            [0.04, "2026-01-02T08:00:00Z", "2026-01-03T08:00:00Z"],
            [0.05, "2026-01-03T08:00:00Z", null],
        ])
    );
}
