//! Without credentials, and what failure leaves behind.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Barrier, mpsc};

use serde_json::json;

use super::fake_site::{VERSION, healthy, index, is_offer};
use super::products::{
    PUBLISHED, Sku, expected_of_many_orders, expected_prices, in_many_orders, offer_csv,
    offer_json, on_sale,
};
use super::server::{Reply, Server};
use super::{command, credit_price, prices, run};
use crate::support::{Output, Sandbox, names};

fn update(sandbox: &Sandbox, server: &Server, flags: &str) -> Output {
    run(&mut command(sandbox, &server.url, flags))
}

/// A healthy site whose every offer file is `offer()`.
fn offering(offer: impl Fn() -> Reply + Send + Sync + 'static) -> Server {
    Server::start(move |request| {
        if is_offer(request) {
            offer()
        } else {
            healthy(request)
        }
    })
}

fn good_csv() -> String {
    offer_csv(&on_sale("us-east-1"), VERSION)
}

#[test]
fn falls_back_to_the_public_files() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    let output = update(&sandbox, &server, "--empty")
        .ok()
        .says("credentials")
        .says("skipped zones, types");
    assert!(!output.stderr.contains(['\x1b', '\r']), "{}", output.stderr);
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
    assert_eq!(credit_price(&sandbox), 0.061);
    assert_eq!(
        sandbox.sql("SELECT DISTINCT os, as_of FROM on_demand_prices"),
        json!([["linux", PUBLISHED]])
    );
    let spot = sandbox.sql("SELECT region, zone_id, os, price FROM spot_prices");
    assert_eq!(spot, json!([["us-east-1", null, "linux", 0.037]]));
    assert_eq!(
        sandbox.sql("SELECT region, os, band FROM spot_interruptions"),
        json!([["us-east-1", "linux", "5-10%"]])
    );
}

#[test]
fn the_command_that_an_unpriced_answer_gives_prices_it() {
    let sandbox = Sandbox::new();
    let said = sandbox.run("select --include m8a.large").exits(1).stderr;
    let advised = said.split('`').nth(1).unwrap();
    let flags = advised.strip_prefix("ec2db update").unwrap();
    // A list much shorter than the baked-in one would be refused.
    let known = prices(&sandbox, "us-east-1");
    let known = known.as_array().unwrap().iter();
    let names = known
        .map(|row| row[0].as_str().unwrap())
        .chain(["m8a.large"]);
    let skus = names.map(|name| Sku::instance("us-east-1", name, "0.125"));
    let csv = offer_csv(
        &Vec::from_iter(skus.chain(on_sale("us-east-1").pop())),
        VERSION,
    );
    update(&sandbox, &offering(move || Reply::ok(csv.clone())), flags).ok();
    assert_eq!(
        sandbox.select("--include m8a.large")["matches"][0]["cost"],
        0.125
    );
}

#[test]
fn look_alikes_never_count_in_csv_or_json() {
    for missing_csv in [None, Some(403), Some(404)] {
        let server =
            Server::start(
                move |request| match (request.path.rsplit('/').next(), missing_csv) {
                    (Some("index.csv"), Some(status)) => Reply::status(status),
                    (Some("index.csv"), None) => {
                        Reply::ok(offer_csv(&in_many_orders("us-east-1"), VERSION))
                    }
                    (Some("index.json"), Some(_)) => {
                        Reply::ok(offer_json(&in_many_orders("us-east-1"), VERSION))
                    }
                    _ => healthy(request),
                },
            );
        let sandbox = Sandbox::new();
        update(&sandbox, &server, "--empty --only prices").ok();
        assert_eq!(prices(&sandbox, "us-east-1"), expected_of_many_orders());
    }
}

#[test]
fn a_loaded_version_is_not_downloaded_again() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    let downloads = |flags: &str| {
        let before = server.count(is_offer);
        update(&sandbox, &server, &format!("--empty {flags}")).ok();
        server.count(is_offer) - before
    };
    assert_eq!(downloads("--only prices"), 1);
    assert_eq!(downloads("--only prices"), 0);
    assert_eq!(downloads(""), 0);
    assert_eq!(credit_price(&sandbox), 0.061);
    assert_eq!(downloads("--force"), 1);
    assert_eq!(downloads("--os linux,windows"), 1);
    assert_eq!(
        sandbox.sql("SELECT DISTINCT price FROM on_demand_prices WHERE os = 'windows'"),
        json!([[7.5]])
    );

    let later = Server::start(|request| {
        match request
            .path
            .ends_with("AmazonEC2/current/region_index.json")
        {
            true => Reply::ok(index("aws", "20261008120000")),
            false => healthy(request),
        }
    });
    update(&sandbox, &later, "").ok();
    assert_eq!(later.count(is_offer), 1);
}

#[test]
fn a_retired_type_does_not_become_the_cheapest() {
    let server = offering(|| {
        let skus = [("a1.large", "0.051"), ("m5.large", "0.101")];
        Reply::ok(offer_csv(
            &skus.map(|(name, price)| Sku::instance("us-east-1", name, price)),
            VERSION,
        ))
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--only prices --force").ok();
    assert_eq!(names(&sandbox.select("--cpu 2")), ["m5.large"]);
    assert_eq!(
        names(&sandbox.select("--cpu 2 --include-unconfirmed")),
        ["a1.large", "m5.large"]
    );
}

#[test]
fn govcloud_and_china_load_and_all_means_the_catalogs_regions() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(&sandbox, &server, "--empty -r all")
        .exits(2)
        .says("--region");
    update(
        &sandbox,
        &server,
        "--empty --only prices -r us-gov-west-1,cn-north-1",
    )
    .ok();
    update(&sandbox, &server, "--only prices -r all --force").ok();
    assert_eq!(server.count(is_offer), 4);
    let loaded = sandbox.sql("SELECT DISTINCT region, currency FROM on_demand_prices ORDER BY 1");
    assert_eq!(
        loaded,
        json!([["cn-north-1", "CNY"], ["us-gov-west-1", "USD"]])
    );
}

#[test]
fn a_pattern_chooses_among_the_catalogs_regions_and_a_name_among_all() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(
        &sandbox,
        &server,
        "--empty --only prices -r ireland,virginia",
    )
    .ok();
    let loaded = sandbox.sql("SELECT DISTINCT region FROM on_demand_prices ORDER BY 1");
    assert_eq!(loaded, json!([["eu-west-1"], ["us-east-1"]]));
    update(&sandbox, &server, "--only prices -r 'eu-*' --force").ok();
    assert_eq!(server.count(is_offer), 3);
    update(&sandbox, &server, "-r 'ap-*,ireland'")
        .exits(2)
        .says("'ap-*' matches none");
    assert_eq!(server.count(is_offer), 3);
}

#[test]
fn the_default_region_is_the_one_that_select_uses() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    run(command(&sandbox, &server.url, "--empty").env("AWS_REGION", "eu-west-1")).ok();
    assert_eq!(
        sandbox.sql("SELECT DISTINCT region FROM on_demand_prices"),
        json!([["eu-west-1"]])
    );
}

#[test]
fn naming_a_source_that_needs_credentials_fails() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(&sandbox, &server, "--empty --only offerings")
        .exits(2)
        .says("offerings")
        .says("credentials");
    update(&sandbox, &server, "--empty --only on-demand,instance-types")
        .exits(3)
        .says("credentials");
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
}

#[test]
fn typos_get_a_suggestion() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(&sandbox, &server, "--only prises")
        .exits(2)
        .says("did you mean 'prices'");
    update(&sandbox, &server, "--os windos")
        .exits(2)
        .says("did you mean 'windows'");
    update(&sandbox, &server, "--timeout 0")
        .exits(2)
        .says("--timeout");
    update(&sandbox, &server, "--empty -r us-esat-1")
        .exits(2)
        .says("did you mean 'us-east-1'");
    let schemeless = server.url.trim_start_matches("http://");
    run(&mut command(&sandbox, schemeless, "--no-credentials"))
        .exits(2)
        .says("https://");
}

#[test]
fn a_failing_feed_is_a_notice_unless_it_was_all_there_is_for_spot() {
    let server = Server::start(|request| match request.path.as_str() {
        "/spot.json" => Reply::status(403),
        "/spot-advisor-data.json" => Reply::ok("<html>moved</html>"),
        _ => healthy(request),
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--empty")
        .ok()
        .says("spot.json")
        .says("403")
        .says("spot-advisor-data.json");
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
    update(&sandbox, &server, "--only spot-feed,spot-advisor")
        .ok()
        .says("403");
    update(&sandbox, &server, "--only spot")
        .exits(2)
        .says("403");

    update(&sandbox, &Server::start(healthy), "--only spot").ok();
    assert_eq!(
        sandbox.sql("SELECT price FROM spot_prices"),
        json!([[0.037]])
    );
}

#[test]
fn a_shrunken_feed_is_only_a_notice() {
    let sandbox = Sandbox::new();
    let rows: String = (1..=9)
        .map(|size| format!("us-east-1,q1.{size}xlarge,spot,0.5\n"))
        .collect();
    sandbox.write(
        "spot.csv",
        format!("region,instance_type,capacity_type,price\n{rows}"),
    );
    sandbox
        .run("import --empty --date 2026-01-01 spot.csv")
        .ok();
    update(&sandbox, &Server::start(healthy), "")
        .ok()
        .says("--force");
    assert_eq!(
        sandbox.sql("SELECT count(*) FROM spot_prices"),
        json!([[9]])
    );
}

#[test]
fn one_failing_region_does_not_stop_the_others() {
    let server = Server::start(|request| match request.path.contains("eu-west-1") {
        true => Reply::Stalled(good_csv()),
        false => healthy(request),
    });
    let sandbox = Sandbox::new();
    update(
        &sandbox,
        &server,
        "--empty -r eu-west-1,us-east-1 --timeout 1s",
    )
    .exits(3)
    .says("eu-west-1")
    .says("--timeout");
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
    assert_eq!(prices(&sandbox, "eu-west-1"), json!([]));
}

#[test]
fn a_cut_off_download_is_tried_again() {
    let attempts = AtomicUsize::new(0);
    let server = offering(move || match attempts.fetch_add(1, Ordering::Relaxed) {
        0 => Reply::CutOff(good_csv(), 3000),
        1 => Reply::status(503),
        _ => Reply::ok(good_csv()),
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--empty").ok();
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
}

#[test]
fn a_bad_download_leaves_the_catalog_as_it_was() {
    let sandbox = Sandbox::new();
    update(
        &sandbox,
        &Server::start(healthy),
        "--empty --db c.sqlite --only spot-feed",
    )
    .ok();
    let before = fs::read(sandbox.path("c.sqlite")).unwrap();
    // Cut between two rows, so that what arrives is a sound file.
    let cut_off = || {
        Reply::CutOff(
            good_csv(),
            good_csv().match_indices('\n').nth(60).unwrap().0 + 1,
        )
    };
    type Offer = fn() -> Reply;
    let cases: [(Offer, &str); 5] = [
        (cut_off, "cut off"),
        (|| Reply::Hang, "--timeout"),
        (|| Reply::status(403), "403"),
        (
            || Reply::ok("<html>Sign in to the guest network</html>"),
            "index.csv",
        ),
        (|| Reply::ok(""), "index.csv"),
    ];
    for (reply, cause) in cases {
        update(
            &sandbox,
            &offering(reply),
            "--db c.sqlite --only prices --timeout 1s",
        )
        .exits(2)
        .says(cause);
        assert!(
            fs::read(sandbox.path("c.sqlite")).unwrap() == before,
            "{cause}"
        );
    }
    update(&sandbox, &Server::start(healthy), "--db c.sqlite --dry-run")
        .ok()
        .says("dry run");
    assert!(fs::read(sandbox.path("c.sqlite")).unwrap() == before);
}

#[test]
fn an_empty_or_shrunken_list_needs_force() {
    for skus in [
        vec![],
        vec![Sku::instance("us-east-1", "m5.large", "0.1")],
        on_sale("eu-west-1"),
    ] {
        let (sandbox, server) = (
            Sandbox::new(),
            offering(move || Reply::ok(offer_csv(&skus, VERSION))),
        );
        let before = prices(&sandbox, "us-east-1");
        update(&sandbox, &server, "--only prices")
            .exits(2)
            .says("--force");
        assert_eq!(prices(&sandbox, "us-east-1"), before);
        // Or the next run would take the list for loaded.
        update(&sandbox, &server, "--only prices").exits(2);
    }
    let sandbox = Sandbox::new();
    update(&sandbox, &Server::start(healthy), "--only prices --force").ok();
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
}

#[test]
fn a_killed_update_leaves_the_catalog_and_the_next_clears_up() {
    let (sandbox, healthy_server) = (Sandbox::new(), Server::start(healthy));
    update(
        &sandbox,
        &healthy_server,
        "--empty --db data/c.sqlite -r eu-west-1",
    )
    .ok();
    let before = fs::read(sandbox.path("data/c.sqlite")).unwrap();
    let (started, downloading) = mpsc::channel();
    let server = offering(move || {
        started.send(()).ok();
        Reply::Stalled(good_csv())
    });
    let mut child = command(&sandbox, &server.url, "--db data/c.sqlite")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    downloading
        .recv_timeout(std::time::Duration::from_secs(60))
        .unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(fs::read(sandbox.path("data/c.sqlite")).unwrap() == before);

    // What a kill in the midst of writing leaves.
    sandbox
        .write("data/.c.sqlite.draft", "half")
        .write("data/.c.sqlite.final", "half");
    update(&sandbox, &healthy_server, "--db data/c.sqlite").ok();
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 1);
}

#[test]
fn two_updates_at_once_lose_nothing() {
    // Neither download ends until both have begun.
    let both = Barrier::new(2);
    let server = Server::start(move |request| {
        if is_offer(request) {
            both.wait();
        }
        healthy(request)
    });
    let sandbox = Sandbox::new();
    std::thread::scope(|scope| {
        scope.spawn(|| update(&sandbox, &server, "--empty -r us-east-1").ok());
        scope.spawn(|| update(&sandbox, &server, "--empty -r eu-west-1").ok());
    });
    let loaded = sandbox.sql(
        "SELECT region, price FROM on_demand_prices WHERE instance_type = 'm5.large' ORDER BY 1",
    );
    assert_eq!(loaded, json!([["eu-west-1", 0.202], ["us-east-1", 0.101]]));
}

#[test]
fn a_mirrors_password_is_sent_but_never_shown_or_stored() {
    let server =
        Server::start(
            |request| match request.headers.get("authorization").map(String::as_str) {
                Some("Basic bWU6aHVudGVyMg==") if !request.path.contains("eu-west-1") => {
                    healthy(request)
                }
                _ => Reply::status(401),
            },
        );
    let (sandbox, url) = (Sandbox::new(), server.url.replace("//", "//me:hunter2@"));
    let output = run(&mut command(
        &sandbox,
        &url,
        "--empty --db c.sqlite -r us-east-1,eu-west-1",
    ))
    .exits(3)
    .says("401");
    let file = fs::read(sandbox.path("c.sqlite")).unwrap();
    let refused = run(&mut command(
        &sandbox,
        &url.replace("http", "ftp"),
        "--no-credentials",
    ))
    .exits(2);
    for text in [
        &output.stderr[..],
        &output.stdout,
        &refused.stderr,
        &String::from_utf8_lossy(&file),
    ] {
        assert!(!text.contains("hunter2"));
    }
}
