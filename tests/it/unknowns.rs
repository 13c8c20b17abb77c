//! What the catalog does not know, or knew long ago, stays visible.

use serde_json::{Value, json};

use crate::select::message;
use crate::support::{Sandbox, codes, names};

/// Spot prices of `date`, in use1-az1, and in use1-az2 for m4.large alone.
fn with_spot(date: &str) -> Sandbox {
    let csv = "region,capacity_type,instance_type,zone_id,price
us-east-1,spot,m4.large,use1-az1,0.01
us-east-1,spot,m4.large,use1-az2,0.02
us-east-1,spot,c5.large,use1-az1,0.03
us-east-1,spot,m5.large,use1-az1,0.04
us-east-1,spot,r5.large,use1-az1,0.05
";
    let sandbox = Sandbox::new();
    sandbox.pipe(&format!("import --date {date} -"), csv).ok();
    sandbox
}

/// m5.large is seldom interrupted and c5.large often; the others have no band.
fn import_bands(sandbox: &Sandbox, date: &str) {
    let advisor = json!({
        "ranges": [{"index": 0, "label": "<5%"}, {"index": 1, "label": ">20%"}],
        "spot_advisor": {"us-east-1": {"Linux": {
            "m5.large": {"s": 70, "r": 0},
            "c5.large": {"s": 50, "r": 1},
        }}},
    });
    let line = format!("import --date {date} -");
    sandbox.pipe(&line, advisor.to_string()).ok();
}

fn matches(answer: &Value) -> &[Value] {
    answer["matches"].as_array().unwrap()
}

#[test]
fn unpriced_types_come_last_and_smallest_first() {
    let answer = Sandbox::new().select("--cpu 8 --include-unpriced --limit 0");
    let rows = matches(&answer);
    let priced = rows.iter().take_while(|row| !row["cost"].is_null()).count();
    let unpriced = &rows[priced..];
    assert!(priced > 100 && unpriced.len() > 100);
    assert!(unpriced.iter().all(|row| row["cost"].is_null()));
    assert!(unpriced.is_sorted_by_key(|row| (row["vcpus"].as_u64(), row["memory_mib"].as_u64())));
}

#[test]
fn a_list_to_paste_says_which_of_its_types_have_no_price() {
    let sandbox = Sandbox::new();
    for format in ["eksctl", "asg", "karpenter"] {
        let select = format!("select -o {format} --include-unpriced --include m5.large,m8i.large");
        sandbox.run(&select).ok().says("the last 1 of these types");
        sandbox
            .run(&format!("{select} --os windows"))
            .ok()
            .says("in order of size, not of cost");
    }
}

#[test]
fn windows_never_lists_arm64_even_with_a_price() {
    let sandbox = Sandbox::new();
    let csv = "region,os,instance_type,price
us-east-1,windows,m6g.large,0.01
us-east-1,windows,m5.large,0.188
";
    sandbox.pipe("import -", csv).ok();
    assert_eq!(names(&sandbox.select("--os windows")), ["m5.large"]);
    let all = sandbox.select("--os windows --include-unpriced --limit 0");
    assert!(matches(&all).iter().all(|row| row["arch"] == "x86_64"));
    sandbox
        .run("select --os windows --include-unpriced --arch arm64")
        .exits(1)
        .says("Windows' need for x86");
}

#[test]
fn max_interruption_counts_the_types_that_have_no_band() {
    let sandbox = with_spot("2025-03-02");
    import_bands(&sandbox, "2025-03-02");
    let answer = sandbox.select("--capacity spot --max-interruption 5");
    assert_eq!(names(&answer), ["m5.large"]);
    // m4.large, once for its two zones, and r5.large. c5.large has a band.
    let counted = "2 matches ";
    assert!(
        message(&answer, "left-out-without-band").starts_with(counted),
        "{answer}"
    );
}

#[test]
fn max_age_judges_the_bands_only_where_they_decide() {
    let sandbox = with_spot("2025-03-02");
    import_bands(&sandbox, "2001-01-01");
    let age = "--capacity spot --max-age 7300d";
    assert_eq!(names(&sandbox.select(age))[0], "m4.large");
    for quiet in ["", "--quiet"] {
        sandbox
            .run(&format!("select {age} --max-interruption 5 {quiet}"))
            .exits(2)
            .says("the interruption bands are of 2001-01-01");
    }
    let unjudged = sandbox.select("--capacity spot --max-interruption 5");
    assert!(message(&unjudged, "stale-bands").contains("2001-01-01"));
}

#[test]
fn a_saving_between_far_apart_dates_says_so() {
    // The baked-in on-demand prices are of 2025-03-02.
    for filters in ["--capacity spot", "--capacity spot --replace m5.large"] {
        let far = with_spot("2022-05-01").select(filters);
        assert!(
            message(&far, "far-apart-prices").contains("2022-05-01 and 2025-03-02"),
            "{far}"
        );
        let near = with_spot("2025-03-05").select(filters);
        assert!(!codes(&near).contains(&"far-apart-prices"), "{near}");
    }
}

#[test]
fn old_zonal_spot_prices_give_way_to_a_fresh_feed_in_every_command() {
    let sandbox = with_spot("2022-05-01");
    let csv = "region,capacity_type,instance_type,price\nus-east-1,spot,m5.large,0.06\n";
    sandbox.pipe("import --date 2026-01-01 -", csv).ok();
    let answer = sandbox.select("--capacity spot -z use1-az1");
    assert_eq!(names(&answer), ["m5.large"]);
    assert_eq!(answer["matches"][0]["price"], 0.06);
    assert!(codes(&answer).contains(&"outdated-zonal-spot"));

    let card = sandbox.run("show m5.large -r us-east-1").ok().stdout;
    let spot = card.lines().find(|line| line.starts_with("Spot "));
    assert!(spot.unwrap().contains("0.06"), "{card}");

    let export = "export kip -r us-east-1 --include c5.large,m5.large";
    let rows = &sandbox.run(export).ok().json()["us-east-1"];
    assert_eq!(rows[0]["spotPrice"], 0.085);
    assert_eq!(rows[1]["spotPrice"], 0.06);
}

#[test]
fn a_gpu_is_found_under_the_name_that_it_is_sold_by() {
    let sandbox = Sandbox::new();
    for (model, smallest) in [
        ("rtx-pro-6000", "g7e.2xlarge"),
        ("'RTX PRO 6000'", "g7e.2xlarge"),
        ("rtx-pro-server-6000", "g7e.2xlarge"),
        ("nvidia-t4", "g4dn.xlarge"),
        ("tesla-t4", "g4dn.xlarge"),
    ] {
        let answer = sandbox.select(&format!("--include-unpriced --gpu-model {model}"));
        assert_eq!(names(&answer)[0], smallest, "{model}");
    }
}

#[test]
fn a_zone_that_is_not_available_sells_nothing_even_when_named() {
    let sandbox = with_spot("2025-03-02");
    let zone = |(number, letter): (u32, char)| {
        let state = if number == 1 { "impaired" } else { "available" };
        json!({"ZoneId": format!("use1-az{number}"), "ZoneName": format!("us-east-1{letter}"),
            "RegionName": "us-east-1", "State": state})
    };
    let zones: Value = (1..).zip("daebfc".chars()).map(zone).collect();
    let file = json!({"AvailabilityZones": zones});
    sandbox.pipe("import -", file.to_string()).ok();

    let spot = sandbox.select("--capacity spot");
    assert_eq!(names(&spot), ["m4.large"]);
    assert_eq!(spot["matches"][0]["price"], 0.02);
    let either = sandbox.select("--include m5.large -z use1-az1,use1-az2 --any-zone");
    assert_eq!(either["matches"][0]["zones"], json!(["use1-az2"]));
    for zones in ["use1-az1", "us-east-1d", "use1-az1,use1-az2"] {
        let answer = crate::select::unmet(&sandbox, &format!("-z {zones}"));
        assert!(codes(&answer).contains(&"unavailable-zone"), "{answer}");
        sandbox
            .run(&format!("export kip -r us-east-1 -z {zones}"))
            .exits(2)
            .says("available");
    }
    let exported = sandbox.run("export kip -r us-east-1 --include m4.large");
    assert_eq!(exported.ok().json()["us-east-1"][0]["spotPrice"], 0.02);
}
