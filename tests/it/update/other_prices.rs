//! The prices of volumes, addresses and EKS, from each shape of the price list.

use serde_json::json;

use super::fake_site::{self, VERSION, index};
use super::products::{PUBLISHED, Sku, expected_prices, offer_csv, offer_json, on_sale};
use super::server::{Reply, Request, Server};
use super::{command, prices, run};
use crate::support::{Output, Sandbox, codes, pick};

const REGION: &str = "us-east-1";
const SERVICES: [&str; 3] = ["AmazonEC2", "AmazonEKS", "AmazonVPC"];

/// What a service lists, look-alikes included. Those cost 9.
fn listed(service: &str) -> Vec<Sku> {
    let sku = |family, usage, unit, price| Sku::other(REGION, family, usage, unit, price);
    let iops = |usage, price| sku("System Operation", usage, "IOPS-Mo", price);
    let fee = |usage, price| sku("Compute", usage, "hours", price);
    let address = |usage, price| {
        sku("", usage, "Hrs", price).but(price, &[("group", "VPCPublicIPv4Address")])
    };
    let gp3 = sku("Storage", "EBS:VolumeUsage.gp3", "GB-Mo", "0.0810000000");
    let cluster = sku(
        "Compute",
        "USE1-AmazonEKS-Hours:perCluster",
        "Hours",
        "0.11",
    );
    match service {
        "AmazonEC2" => [
            on_sale(REGION),
            vec![
                gp3.but("9", &[("locationType", "AWS Local Zone")]),
                gp3,
                iops("EBS:VolumeP-IOPS.gp3", "0.006"),
                sku(
                    "Provisioned Throughput",
                    "EBS:VolumeP-Throughput.gp3",
                    "GiBps-mo",
                    "49.152",
                ),
                sku("Storage", "EBS:VolumeUsage", "GB-Mo", "0.051"),
                sku("System Operation", "EBS:VolumeIOUsage", "IOs", "9"),
                sku("Storage", "EBS:VolumeUsage.piops", "GB-Mo", "0.13"),
                iops("EBS:VolumeP-IOPS.piops", "0.066"),
                sku("Storage", "EBS:VolumeUsage.io2", "GB-month", "0.142"),
                iops("EBS:VolumeP-IOPS.io2.tier3", "0.03626"),
                iops("EBS:VolumeP-IOPS.io2", "0.074"),
                iops("EBS:VolumeP-IOPS.io2.tier2", "0.0518"),
                iops("EBS:VolumeP-IOPS.zz9", "9"),
                sku("Storage Snapshot", "EBS:SnapshotUsage", "GB-Mo", "9"),
            ],
        ]
        .concat(),
        "AmazonEKS" => vec![
            cluster.but("9", &[("locationType", "AWS Outposts")]),
            cluster,
            fee("USE1-AmazonEKS-Hours:extendedSupport", "0.55"),
            fee("EKS-Auto:c5.large-management-hours", "0.011")
                .but("0.011", &[("instanceType", "c5.large")]),
            fee("USE1-EKS-Auto:p6-b200.48xlarge-management-hours", "5.5"),
            fee("USE1-Fargate-vCPU-Hours:perCPU", "0.041"),
            fee("USE1-Fargate-GB-Hours", "0.0045"),
            fee("USE1-Fargate-ARM-GB-Hours", "9"),
            fee("USE1-SpotUsage-Fargate-GB-Hours", "9"),
        ],
        _ => vec![
            address("USE1-PublicIPv4:InUseAddress", "0.006"),
            address("USE1-PublicIPv4:IdleAddress", "0.007"),
            sku("VpcEndpoint", "USE1-VpcEndpoint-Hours", "Hrs", "9"),
        ],
    }
}

#[track_caller]
fn assert_all_are_loaded(sandbox: &Sandbox) {
    let query = "SELECT product, detail, unit, above, price FROM other_prices ORDER BY 1, 2, 3, 4";
    let expected = json!([
        ["auto-mode", "c5.large", "instance", 0, 0.011],
        ["auto-mode", "p6-b200.48xlarge", "instance", 0, 5.5],
        ["eks-cluster", "extended-support", "cluster", 0, 0.55],
        ["eks-cluster", "standard", "cluster", 0, 0.11],
        ["fargate", "cpu", "vCPU", 0, 0.041],
        ["fargate", "memory", "GiB", 0, 0.0045],
        ["ipv4", "idle", "address", 0, 0.007],
        ["ipv4", "in-use", "address", 0, 0.006],
        ["volume", "gp3", "GiB", 0, 0.081],
        ["volume", "gp3", "IOPS", 3000, 0.006],
        ["volume", "gp3", "MiB/s", 125, 0.048],
        ["volume", "io1", "GiB", 0, 0.13],
        ["volume", "io1", "IOPS", 0, 0.066],
        ["volume", "io2", "GiB", 0, 0.142],
        ["volume", "io2", "IOPS", 0, 0.074],
        ["volume", "io2", "IOPS", 32000, 0.0518],
        ["volume", "io2", "IOPS", 64000, 0.03626],
        ["volume", "standard", "GiB", 0, 0.051],
    ]);
    assert_eq!(sandbox.sql(query), expected);
    assert_eq!(prices(sandbox, REGION), expected_prices());
    sandbox.run("verify").ok();
}

fn site(request: &Request) -> Reply {
    let Some(service) = SERVICES.into_iter().find(|it| request.path.contains(it)) else {
        return fake_site::healthy(request);
    };
    match request.path.rsplit('/').next() {
        Some("index.csv") => Reply::ok(offer_csv(&listed(service), VERSION)),
        Some("index.json") => Reply::ok(offer_json(&listed(service), VERSION)),
        _ => Reply::ok(
            index("aws", VERSION)
                .to_string()
                .replace("AmazonEC2", service),
        ),
    }
}

fn update(sandbox: &Sandbox, server: &Server, flags: &str) -> Output {
    run(&mut command(
        sandbox,
        &server.url,
        &format!("--empty {flags}"),
    ))
}

#[test]
fn the_public_files_load_them_by_default_and_are_fetched_once() {
    for has_csv in [true, false] {
        let server = Server::start(move |request| match request.path.ends_with(".csv") {
            true if !has_csv => Reply::status(404),
            _ => site(request),
        });
        let sandbox = Sandbox::new();
        update(&sandbox, &server, "").ok();
        assert_all_are_loaded(&sandbox);
        assert_eq!(
            sandbox.sql("SELECT DISTINCT as_of FROM other_prices"),
            json!([[PUBLISHED]])
        );
        let downloads = || server.count(|request| request.path.contains("/index."));
        let before = downloads();
        update(&sandbox, &server, "--only prices")
            .ok()
            .says("nothing to write");
        assert_eq!(downloads(), before);
    }
}

#[test]
fn saved_offer_files_load_them_in_either_format() {
    type Save = fn(&[Sku]) -> String;
    let formats: [Save; 2] = [
        |skus| offer_csv(skus, VERSION),
        |skus| offer_json(skus, VERSION).to_string(),
    ];
    for save in formats {
        let sandbox = Sandbox::new();
        for service in SERVICES {
            sandbox.write(service, save(&listed(service)));
        }
        let import = format!("import --empty {}", SERVICES.join(" "));
        sandbox
            .run(&import)
            .ok()
            .says("1 for IOPS or throughput whose free part is unknown");
        assert_all_are_loaded(&sandbox);
    }
}

#[test]
fn a_list_that_does_not_exist_is_a_note_and_one_that_breaks_is_a_failure() {
    let sandbox = Sandbox::new();
    update(&sandbox, &Server::start(fake_site::healthy), "")
        .ok()
        .says("us-east-1: EKS prices")
        .says("goes on without them")
        .says("lists no volume prices");
    let broken = Server::start(|request| match request.path.contains("AmazonEKS/2") {
        true => Reply::ok("<html>Sign in</html>"),
        false => site(request),
    });
    update(&sandbox, &broken, "")
        .exits(3)
        .says("us-east-1: EKS prices");
    let products = sandbox.sql("SELECT DISTINCT product FROM other_prices ORDER BY 1");
    assert_eq!(products, json!([["ipv4"], ["volume"]]));
    update(&sandbox, &Server::start(site), "").ok();
    assert_all_are_loaded(&sandbox);
}

#[test]
fn a_missing_tier_or_a_second_price_loads_nothing_and_ends_nothing() {
    let mut skus = listed("AmazonEC2");
    skus.retain(|sku| sku.attributes["usagetype"].contains("io2"));
    skus.retain(|sku| !sku.attributes["usagetype"].ends_with("tier2"));
    skus.push(skus[0].but("0.5", &[]));
    let sandbox = Sandbox::new();
    let query = "SELECT * FROM other_prices";
    let before = sandbox.sql(query);
    let report = sandbox.import_notes(offer_csv(&skus, VERSION), false, |_| {});
    assert_eq!(codes(&report)[..2], ["prices-disagree", "tier-missing"]);
    assert_eq!(sandbox.sql(query), before);
}

#[test]
fn a_changed_price_goes_into_history_and_shows_in_info_and_diff() {
    let sandbox = Sandbox::new();
    let table = |price: &str| {
        format!("region,product,detail,unit,price\neu-west-1,volume,gp3,IOPS,{price}\n")
    };
    sandbox
        .pipe("import --empty --date 2026-01-01 -", table("0.005"))
        .ok();
    sandbox.run("export sqlite --out old.sqlite").ok();
    sandbox
        .pipe("import --date 2026-03-01 -", table("0.004"))
        .ok();
    sandbox
        .pipe("import --date 2025-01-01 -", table("0.008"))
        .ok()
        .says("kept as history");
    let history = "SELECT above, price, valid_from, valid_to FROM other_price_history ORDER BY 3";
    let expected = json!([
        [3000, 0.008, "2025-01-01", "2026-01-01"],
        [3000, 0.005, "2026-01-01", "2026-03-01"],
        [3000, 0.004, "2026-03-01", null],
    ]);
    assert_eq!(sandbox.sql(history), expected);
    assert_eq!(
        sandbox.run("info -o json").ok().json()["counts"]["other_prices"],
        1
    );

    sandbox
        .run("export sqlite --no-history --out new.sqlite")
        .ok();
    let diff = |format| {
        sandbox
            .run(&format!("diff old.sqlite new.sqlite -o {format}"))
            .ok()
    };
    let moved = &diff("json").json()["other_prices"]["moved"];
    let keys = [
        "product",
        "detail",
        "unit",
        "above",
        "old_price",
        "new_price",
        "change_percent",
    ];
    assert_eq!(
        pick(moved, &keys),
        json!([["volume", "gp3", "IOPS", 3000, 0.005, 0.004, -20.0]])
    );
    assert!(diff("table").stdout.contains("gp3 IOPS above 3000"));
    assert!(diff("csv").stdout.ends_with(",volume,gp3,IOPS,3000\n"));
}

#[test]
fn the_view_is_imported_as_it_is_saved() {
    let (sandbox, query) = (
        Sandbox::new(),
        "SELECT * FROM other_prices ORDER BY 1, 2, 3, 4, above",
    );
    let before = sandbox.sql(query);
    let saved = sandbox.pipe("sql -o csv -", query).ok().stdout;
    sandbox.pipe("import --empty -", saved).ok();
    assert_eq!(sandbox.sql(query), before);
}

#[cfg(feature = "aws")]
#[test]
fn credentials_load_them_through_get_products() {
    use super::fake_api::{error, filtered, healthy, products};
    for is_denied in [false, true] {
        let server = Server::start(move |request| match request.action().as_str() {
            "GetProducts" if is_denied => error(request, 400, "AccessDeniedException"),
            "GetProducts" => {
                let service = request.param("ServiceCode").unwrap();
                products(request, &filtered(request, listed(&service)))
            }
            "" => site(request),
            _ => healthy(request),
        });
        let sandbox = Sandbox::new();
        super::with_keys(&sandbox, &server.url, "--empty").ok();
        assert_all_are_loaded(&sandbox);
        assert_eq!(
            server.count(|request| request.method == "GET") > 0,
            is_denied
        );
    }
}
