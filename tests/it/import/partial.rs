//! Files that hold only a part: trimmed, cut off or one page; and one too long to hold.

use serde_json::{Value, json};

use super::offerings;
use crate::support::{Sandbox, note};

#[test]
fn a_trimmed_record_keeps_what_it_does_not_mention() {
    let sandbox = Sandbox::new();
    let card = "SELECT * FROM instance_types WHERE instance_type IN ('g5.xlarge', 'trn1.2xlarge')";
    let before = sandbox.sql(card);
    let sized = |name, vcpus, mib| {
        json!({"InstanceType": name, "VCpuInfo": {"DefaultVCpus": vcpus},
               "MemoryInfo": {"SizeInMiB": mib}})
    };
    let trainium = sized("trn1.2xlarge", 8, 32768);
    let mut g5 = sized("g5.xlarge", 4, 16384);
    let import = |g5: &Value| {
        let file = json!({"InstanceTypes": [g5, trainium]});
        sandbox.import_notes(file.to_string(), false, |_| {})
    };
    note(&import(&g5), "trimmed-types");
    assert_eq!(sandbox.sql(card), before);
    g5["GpuInfo"] = json!({"Gpus": [{"Count": 1}]});
    import(&g5);
    assert_eq!(sandbox.sql(card), before);

    let mut whole = json!({
        "CurrentGeneration": true, "FreeTierEligible": false, "SupportedUsageClasses": [],
        "BareMetal": false, "BurstablePerformanceSupported": false, "HibernationSupported": false,
        "InstanceStorageSupported": false, "ProcessorInfo": {}, "EbsInfo": {}, "NetworkInfo": {},
    });
    for key in ["InstanceType", "VCpuInfo", "MemoryInfo"] {
        whole[key] = g5[key].clone();
    }
    import(&whole);
    let parts = "SELECT gpus, gpu_model, local_storage_gb FROM instance_types \
                 WHERE instance_type = 'g5.xlarge'";
    assert_eq!(sandbox.sql(parts), json!([[0, null, 0]]));
}

#[test]
fn a_lone_last_page_is_no_whole_list() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (1..=100).map(|size| format!("q1.{size}xlarge")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let from = |first: usize| offerings("use1-az1", &names[first..]);
    sandbox.pipe("import --empty -", from(0)).ok();
    sandbox
        .pipe("import -", from(10))
        .exits(2)
        .says("one page of several")
        .says("--force");
    assert_eq!(
        sandbox.sql("SELECT count(*) FROM offerings"),
        json!([[100]])
    );
    sandbox.pipe("import -", from(4)).ok().says("4 removed");
}

#[test]
fn a_quote_left_open_does_not_swallow_the_rows_below() {
    let file = "region,instance_type,price,note\n\
                us-east-1,m5.large,1,\"a\nus-east-1,c5.large,2,b\n";
    Sandbox::new()
        .pipe("import -", file)
        .exits(2)
        .says("line 2: a quote is never closed");
}

#[test]
fn a_zone_that_is_not_available_is_not_used() {
    let sandbox = Sandbox::new();
    for (state, exit) in [("constrained", 1), ("available", 0)] {
        let zones = json!({"AvailabilityZones": [
            {"ZoneId": "use1-az1", "ZoneName": "us-east-1a", "State": state},
            {"ZoneId": "use1-az2", "ZoneName": "us-east-1b", "State": "available"},
        ]});
        let types = json!({"InstanceTypes": [{"InstanceType": "m5.large",
            "VCpuInfo": {"DefaultVCpus": 2}, "MemoryInfo": {"SizeInMiB": 8192}}]});
        let offered = [
            offerings("use1-az1", &["m5.large"]),
            offerings("use1-az2", &["c5.large"]),
        ];
        sandbox.write("a.json", format!("{zones}{types}{}", offered.concat()));
        sandbox.write("b.csv", "region,instance_type,price\nus-east-1,m5.large,1");
        sandbox.run("import --empty a.json b.csv").ok();
        assert_eq!(
            sandbox.sql("SELECT state FROM zones ORDER BY zone_id")[0][0],
            state
        );
        sandbox.run("select --include m5.large").exits(exit);
    }
}

#[test]
fn a_long_spot_history_loads_whole_or_not_at_all() {
    // More rows than stay in memory, newest first. Each zone's price changes once.
    let row = |index: u32| {
        let (zone, at) = (1 + index % 2, 1_780_000_000 - index);
        let price = if index < 60_000 { zone } else { zone + 2 };
        format!(
            "{{\"AvailabilityZone\":\"us-east-1a\",\"AvailabilityZoneId\":\"use1-az{zone}\",\
             \"InstanceType\":\"m5.large\",\"ProductDescription\":\"Linux/UNIX\",\
             \"SpotPrice\":{price},\"Timestamp\":{at}}}"
        )
    };
    let rows: Vec<String> = (0..110_000).map(row).collect();
    let file = format!("{{\"SpotPriceHistory\":[{}]}}", rows.join(","));
    let sandbox = Sandbox::new();
    let cut = &file[..file.len() - 2];
    sandbox
        .pipe("import --empty --db c.sqlite -", cut)
        .exits(2)
        .says("cut off");
    assert!(!sandbox.path("c.sqlite").exists());
    sandbox
        .pipe("import --empty -", file)
        .ok()
        .says("110000 rows");
    let history = "SELECT price, 1780000000 - unixepoch(valid_from) FROM price_history ORDER BY 1";
    assert_eq!(
        sandbox.sql(history),
        json!([[1.0, 59_998], [2.0, 59_999], [3.0, 109_998], [4.0, 109_999]])
    );
}
