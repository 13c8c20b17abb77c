//! CPU credits, discounts, commitments and spot.

use serde_json::{Value, json};

use super::manifests::*;
use crate::support::{Sandbox, codes};

#[test]
fn a_burstable_node_pays_for_all_the_cpu_requested_on_it() {
    // 0.0416, and 0.05 for each vCPU above 0.4.
    let objects = [
        deployment("web", 2, ["250m", "1Gi"], json!({})),
        as_daemon_set(deployment("agent", 1, ["500m", "1Mi"], json!({}))),
    ];
    let hourly =
        |flags| plan(&objects, &format!("--include t3.medium {flags}"))["total"]["hourly"].clone();
    assert_eq!(hourly(""), 0.0716);
    assert_eq!(hourly("--credits ignore"), 0.0416);
    assert_eq!(hourly("--max-price 0.06"), 0.1182);
    let at_baseline = plan(&objects[..1], "--include t3.medium --credits baseline");
    assert_eq!(at_baseline["total"]["hourly"], 0.0832);
}

#[test]
fn a_discount_changes_the_choice() {
    let flags = "--include m5.large,c5.large --discount 'm5.*=50'";
    assert_eq!(
        plan(&[small("web", 1, json!({}))], flags)["total"]["hourly"],
        0.048
    );
}

#[test]
fn a_commitment_gives_its_effective_rate() {
    let flags = "-o json --commitment standard:3yr:all-upfront";
    let sandbox = crate::commitments::priced();
    let plan = run_in(&sandbox, &[small("web", 1, json!({}))], flags)
        .ok()
        .json();
    let keys = ["instance_type", "cost", "upfront"];
    assert_eq!(
        json!(keys.map(|key| &plan["nodes"][0][key])),
        json!(["m5.large", 0.03, 788.4])
    );
}

#[test]
fn spot_is_priced_by_zone_and_used_where_it_is_asked_for() {
    let sandbox = Sandbox::new();
    let prices = "region,capacity_type,zone_id,instance_type,price\n\
        us-east-1,spot,use1-az1,m5.large,0.04\nus-east-1,spot,use1-az2,m5.large,0.03\n";
    sandbox
        .write("spot.csv", prices)
        .run("import spot.csv")
        .ok();
    let bought = |web: Value, flags: &str| {
        let plan = run_in(&sandbox, &[web], &format!("{M5_LARGE} -o json {flags}"))
            .ok()
            .json();
        let of_node = |it: &Value| json!([it["capacity_type"], it["zone"], it["cost"]]);
        Value::from_iter(nodes(&plan).into_iter().map(of_node))
    };
    let (plain, cheapest) = (
        small("web", 1, json!({})),
        json!(["spot", "use1-az2", 0.03]),
    );
    assert_eq!(
        bought(plain.clone(), ""),
        json!([["on-demand", null, 0.096]])
    );
    assert_eq!(bought(plain, "--capacity any"), json!([cheapest]));
    let asking = small("web", 1, selecting("karpenter.sh/capacity-type", "spot"));
    assert_eq!(bought(asking, ""), json!([cheapest]));
    let apart = small("web", 2, shunning(term("web", ZONE)));
    assert_eq!(
        bought(apart, "--capacity spot"),
        json!([["spot", "use1-az1", 0.04], cheapest])
    );
}

#[test]
fn spot_without_prices_is_never_cheap() {
    let none = plan_exiting(1, &[small("web", 1, json!({}))], "--capacity spot");
    assert_has(unplaced(&none, "web").1, "no spot prices");
    let asking = small("web", 1, selecting("karpenter.sh/capacity-type", "spot"));
    let asking = [asking];
    plan_exiting(1, &asking, "--strict --quiet");
    let standing_in = plan(&asking, M5_LARGE);
    assert_eq!(standing_in["nodes"][0]["priced_as"], "on-demand");
    assert_eq!(standing_in["total"]["hourly"], 0.096);
    assert_eq!(subjects(&standing_in, "spot-nodes-unpriced"), ["m5.large"]);
    assert!(codes(&standing_in).contains(&"spot-at-on-demand-prices"));
}

#[test]
fn a_type_from_before_nitro_draws_a_note() {
    for (name, is_noted) in [("m1.small", true), ("m5.large", false)] {
        let plan = plan(&[small("web", 1, json!({}))], &format!("--include {name}"));
        assert_eq!(codes(&plan).contains(&"xen-types"), is_noted);
    }
}

#[test]
fn max_age_judges_the_prices_of_the_planned_nodes() {
    // The cheapest type has a fresh price, but only the other holds the pod.
    let sandbox = Sandbox::new();
    let fresh = "region,instance_type,price\nus-east-1,c5.large,0.08\n";
    sandbox.pipe("import -", fresh).ok();
    let flags = "--include c5.large,r5.large --max-age 30d";
    let needing = |memory| [deployment("db", 1, ["1", memory], json!({}))];
    run_in(&sandbox, &needing("1Gi"), flags).ok();
    run_in(&sandbox, &needing("12Gi"), flags)
        .exits(2)
        .says("--max-age");
}

#[test]
fn a_pool_that_requires_dedicated_tenancy_is_priced_so() {
    let sandbox = Sandbox::new();
    let dedicated = "region,instance_type,tenancy,price\nus-east-1,m5.large,dedicated,0.125\n";
    sandbox.pipe("import -", dedicated).ok();
    let label = "karpenter.k8s.aws/instance-tenancy";
    let mut isolated = pool("isolated", "m5.large", json!({}));
    let requirements = &mut isolated["spec"]["template"]["spec"]["requirements"];
    requirements
        .as_array_mut()
        .unwrap()
        .push(one_of(label, &["dedicated"]));
    let objects = [
        isolated,
        pool("usual", "m5.large", json!({})),
        small("vault", 1, selecting(label, "dedicated")),
        small("web", 1, selecting(label, "default")),
    ];
    let plan = run_in(&sandbox, &objects, "-o json").ok().json();
    assert_eq!(where_is(&plan, "vault", "tenancy"), ["dedicated"]);
    assert_eq!(where_is(&plan, "web", "tenancy"), ["shared"]);
    assert_eq!(plan["total"]["hourly"], 0.221);
}
