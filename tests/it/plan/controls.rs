//! `--headroom`, `--min-nodes`, `--max-pods`, `--prefix-delegation` and `--single-type`.

use serde_json::json;

use super::manifests::*;

#[test]
fn headroom_is_a_share_of_what_is_allocatable() {
    // Four fifths of 1930m are 1544m.
    let node_count = |cpu| {
        let web = deployment("web", 2, [cpu, "1Mi"], json!({}));
        nodes(&plan(&[web], "--include m5.large --headroom 20%")).len()
    };
    assert_eq!(["772m", "773m"].map(node_count), [1, 2]);
}

#[test]
fn pod_slots_can_be_lowered_or_raised_by_prefixes() {
    let node_count = |flags| {
        let flags = format!("{M5_LARGE} {flags}");
        nodes(&plan(
            &[small("web", 110, json!({"hostNetwork": true}))],
            &flags,
        ))
        .len()
    };
    let flags = ["", "--max-pods 10", "--max-pods 200", "--prefix-delegation"];
    assert_eq!(flags.map(node_count), [4, 11, 4, 1]);
}

#[test]
fn the_least_nodes_are_spread_over_the_zones_and_may_stay_empty() {
    let flags = "--include m5.large --min-nodes 4 -z use1-az1,use1-az2";
    let plan = plan(&[small("web", 1, json!({}))], flags);
    let zones = Vec::from_iter(nodes(&plan).iter().map(|it| it["zone"].as_str().unwrap()));
    assert_eq!(zones, ["use1-az1", "use1-az1", "use1-az2", "use1-az2"]);
    assert_notes(&plan, "empty-nodes", "3 nodes");
}

#[test]
fn a_single_type_is_shown_beside_the_plan_or_asked_for() {
    let objects = [
        deployment("db", 1, ["1900m", "12Gi"], json!({})),
        deployment("web", 1, ["1900m", "2Gi"], json!({})),
    ];
    let flags = "--include r5.large,c5.large";
    let mixed = plan(&objects, flags);
    assert_eq!(
        [&mixed["total"]["hourly"], &mixed["single_type"]["hourly"]],
        [0.211, 0.252]
    );
    let single = plan(&objects, &format!("{flags} --single-type"));
    assert_eq!(single["total"]["hourly"], 0.252);
}

#[test]
fn a_wrong_control_is_an_error_that_names_it() {
    for flags in [
        "--headroom 100",
        "--headroom x",
        "--max-pods 0",
        "--min-nodes 100000000",
    ] {
        let (flag, _) = flags.split_once(' ').unwrap();
        run(&[small("web", 1, json!({}))], flags)
            .exits(2)
            .says(flag);
    }
    let web = [small("web", 1, json!({}))];
    run(&web, "-r us-east-1,us-west-2")
        .exits(2)
        .says("one region");
}

#[test]
fn a_filter_that_a_plan_would_ignore_is_refused() {
    for flags in [
        "--rules kip",
        "--rules kubernetes",
        "--any-zone",
        "--limit 1",
    ] {
        let flag = flags.split(' ').next().unwrap();
        run(&[small("web", 1, json!({}))], flags)
            .exits(2)
            .says(flag);
    }
}
