//! With credentials: the real SDK clients against the stand-in.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::fake_api::{error, healthy, products, xml};
use super::products::{Sku, expected_of_many_orders, expected_prices, in_many_orders};
use super::server::{Reply, Request, Server};
use super::{command, credit_price, prices, run, with_keys};
use crate::support::{Output, Sandbox};

/// Three pages of instances, three requests for volumes, and one each for addresses and for EKS.
const PRICING_REQUESTS: usize = 8;

type Fault = fn(&Request) -> Reply;

fn update(sandbox: &Sandbox, server: &Server, flags: &str) -> Output {
    with_keys(sandbox, &server.url, flags)
}

/// A healthy stand-in, but for the requests that `fault` answers.
fn faulty(fault: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Server {
    Server::start(move |request| fault(request).unwrap_or_else(|| healthy(request)))
}

#[track_caller]
fn assert_us_east_1_is_exact(sandbox: &Sandbox) {
    let rows = |columns: &str, view: &str| {
        sandbox.sql(&format!(
            "SELECT {columns} FROM {view} WHERE region = 'us-east-1' ORDER BY 1, 2"
        ))
    };
    assert_eq!(prices(sandbox, "us-east-1"), expected_prices());
    assert_eq!(credit_price(sandbox), 0.061);
    assert_eq!(
        rows("zone_id, zone_name", "zones"),
        json!([["use1-az1", "us-east-1a"], ["use1-az2", "us-east-1b"]])
    );
    let (az1, az2) = ("use1-az1", "use1-az2");
    let offered = json!([
        [az1, "m5.large"],
        [az1, "m5.metal"],
        [az2, "m5.large"],
        [az2, "t3.large"],
        [az2, "z99.large"]
    ]);
    assert_eq!(rows("zone_id, instance_type", "offerings"), offered);
    assert_eq!(
        rows("zone_id, os, price", "spot_prices"),
        json!([[az1, "linux", 0.035], [az2, "linux", 0.041]])
    );
    let types = sandbox
        .sql("SELECT instance_type, vcpus, memory_mib, clock_mhz FROM instance_types ORDER BY 1");
    let expected = [
        ("m5.large", 2, 8192),
        ("m5.metal", 96, 393_216),
        ("t3.large", 2, 8192),
        ("z99.large", 6, 1024),
    ];
    assert_eq!(
        types,
        json!(expected.map(|(name, vcpus, mib)| json!([name, vcpus, mib, 3100])))
    );
}

#[test]
fn every_source_loads_and_nothing_else_is_asked() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(&sandbox, &server, "--empty").ok();
    assert_us_east_1_is_exact(&sandbox);
    assert_eq!(
        server.count(|request| request.method == "GET" || request.action() == "DescribeRegions"),
        0
    );
    let history = sandbox.sql("SELECT count(*) FROM price_history");
    update(&sandbox, &server, "").ok();
    assert_eq!(sandbox.sql("SELECT count(*) FROM price_history"), history);
}

#[test]
fn all_is_every_enabled_region() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(&sandbox, &server, "--empty -r all").ok();
    assert_us_east_1_is_exact(&sandbox);
    assert_eq!(prices(&sandbox, "eu-west-1")[0], json!(["m5.large", 0.202]));
    let refusing = faulty(|request| Some(error(request, 403, "UnauthorizedOperation")));
    update(&sandbox, &refusing, "-r all")
        .exits(2)
        .says("ec2:DescribeRegions");
}

#[test]
fn the_accounts_zone_names_replace_the_baked_in_ones() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    let query = "SELECT zone_id FROM zones WHERE zone_name = 'us-east-1a'";
    assert_eq!(sandbox.sql(query), json!([["use1-az2"]]));
    update(&sandbox, &server, "--only zones").ok();
    assert_eq!(sandbox.sql(query), json!([["use1-az1"]]));
    assert_eq!(server.count(|_| true), 1);
}

#[test]
fn look_alikes_never_count_even_if_the_filters_let_them_through() {
    let skus = [
        in_many_orders("us-east-1"),
        vec![Sku::instance("eu-west-1", "q1.large", "9")],
    ]
    .concat();
    let (sandbox, server) = (
        Sandbox::new(),
        Server::start(move |request| products(request, &skus)),
    );
    update(&sandbox, &server, "--empty --only prices").ok();
    assert_eq!(prices(&sandbox, "us-east-1"), expected_of_many_orders());
    assert_eq!(
        sandbox.sql("SELECT DISTINCT region, os FROM on_demand_prices"),
        json!([["us-east-1", "linux"]])
    );
}

#[test]
fn skus_that_disagree_are_reported_and_keep_the_old_price() {
    let sandbox = Sandbox::new();
    update(&sandbox, &Server::start(healthy), "--empty --only prices").ok();
    let extra = [
        super::products::on_sale("us-east-1"),
        vec![Sku::instance("us-east-1", "m5.large", "0.5")],
    ]
    .concat();
    update(
        &sandbox,
        &Server::start(move |request| products(request, &extra)),
        "--only prices",
    )
    .says("m5.large");
    assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
}

#[test]
fn other_systems_and_the_feeds_load_when_asked_for() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    update(
        &sandbox,
        &server,
        "--empty --os windows --only prices,spot,spot-advisor",
    )
    .ok();
    assert_eq!(
        sandbox.sql("SELECT DISTINCT os, price FROM on_demand_prices"),
        json!([["windows", 7.5]])
    );
    assert_eq!(
        sandbox.sql("SELECT zone_id, os, price FROM spot_prices"),
        json!([["use1-az1", "windows", 0.12]])
    );
    assert_eq!(
        sandbox.sql("SELECT os, band FROM spot_interruptions"),
        json!([["windows", "<5%"]])
    );
}

#[test]
fn three_in_ten_requests_throttled_change_nothing() {
    // Counted by kind, so that the order in which requests arrive does not matter.
    let seen = Mutex::new(HashMap::<String, usize>::new());
    let server = faulty(move |request| {
        let mut seen = seen.lock().unwrap();
        let number = seen
            .entry(request.action())
            .and_modify(|number| *number += 1)
            .or_default();
        [0, 3, 4]
            .contains(&(*number % 10))
            .then(|| match request.action().as_str() {
                "GetProducts" => error(request, 400, "ThrottlingException"),
                _ => error(request, 503, "RequestLimitExceeded"),
            })
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--empty -r us-east-1,eu-west-1").ok();
    assert_us_east_1_is_exact(&sandbox);
}

#[test]
fn a_passing_fault_in_mid_listing_is_overcome() {
    let faults: [(Fault, usize); 5] = [
        (
            |request| error(request, 400, "ExpiredNextTokenException"),
            2,
        ),
        (
            |request| error(request, 400, "InvalidNextTokenException"),
            2,
        ),
        (|request| error(request, 500, "InternalErrorException"), 1),
        (|_| Reply::CutOff(r#"{"PriceList": []}"#.into(), 5), 1),
        (|_| Reply::Hang, 1),
    ];
    for (fault, first_pages) in faults {
        let struck = AtomicBool::new(false);
        let server = faulty(move |request| {
            let is_last_page = request.param("NextToken").as_deref() == Some("rest");
            (is_last_page && !struck.swap(true, Ordering::Relaxed)).then(|| fault(request))
        });
        let sandbox = Sandbox::new();
        update(&sandbox, &server, "--empty --only prices --timeout 2s").ok();
        assert_eq!(prices(&sandbox, "us-east-1"), expected_prices());
        assert_eq!(
            server.count(|it| it.asks_for_instances() && it.param("NextToken").is_none()),
            first_pages
        );
    }
}

#[test]
fn a_listing_that_cannot_end_fails() {
    let sandbox = Sandbox::new();
    let circling = faulty(|request| Some(xml(request, "instanceTypeOfferingSet", &[], "again")));
    update(&sandbox, &circling, "--empty --only offerings")
        .exits(2)
        .says("repeated");
    let expiring = faulty(|request| {
        request
            .param("NextToken")
            .map(|_| error(request, 400, "ExpiredNextTokenException"))
    });
    update(&sandbox, &expiring, "--empty --only prices")
        .exits(2)
        .says("ExpiredNextTokenException");
}

#[test]
fn a_hanging_or_refusing_region_does_not_stop_the_others() {
    let faults: [(Fault, &str); 2] = [
        (|_| Reply::Hang, "--timeout"),
        (|request| error(request, 401, "AuthFailure"), "opt"),
    ];
    for (fault, cause) in faults {
        let server =
            faulty(move |request| (request.scope()[2] == "eu-west-1").then(|| fault(request)));
        let sandbox = Sandbox::new();
        update(
            &sandbox,
            &server,
            "--empty -r eu-west-1,us-east-1 --timeout 1s",
        )
        .exits(3)
        .says("eu-west-1")
        .says(cause);
        assert_us_east_1_is_exact(&sandbox);
        assert_eq!(
            sandbox.sql("SELECT count(*) FROM offerings WHERE region = 'eu-west-1'"),
            json!([[0]])
        );
    }
}

#[test]
fn a_refusal_names_the_missing_action_and_keeps_no_part_of_the_listing() {
    let server = faulty(
        |request| match (request.action().as_str(), request.param("NextToken")) {
            ("GetProducts", Some(_)) => Some(error(request, 400, "AccessDeniedException")),
            ("DescribeSpotPriceHistory", Some(_)) => {
                Some(error(request, 403, "UnauthorizedOperation"))
            }
            // Nor does the public list stand in.
            ("", _) => Some(Reply::status(404)),
            _ => None,
        },
    );
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--empty")
        .exits(3)
        .says("pricing:GetProducts")
        .says("ec2:DescribeSpotPriceHistory");
    assert_eq!(
        sandbox.sql("SELECT count(*) FROM price_history"),
        json!([[0]])
    );
    assert_eq!(sandbox.sql("SELECT count(*) FROM offerings"), json!([[5]]));
    assert_eq!(
        server.count(|request| request.action() == "DescribeSpotPriceHistory"),
        2
    );
}

#[test]
fn empty_replies_wipe_nothing_without_force() {
    let sandbox = Sandbox::new();
    update(&sandbox, &Server::start(healthy), "--empty").ok();
    let empty = Server::start(|request| match request.action().as_str() {
        "GetProducts" => products(request, &[]),
        _ => xml(request, "nothing", &[], ""),
    });
    for source in ["prices", "spot", "offerings"] {
        update(&sandbox, &empty, &format!("--only {source}"))
            .exits(2)
            .says("--force");
    }
    update(&sandbox, &empty, "--only zones,types").exits(2);
    assert_us_east_1_is_exact(&sandbox);
    update(&sandbox, &empty, "--only spot --force").ok();
    assert_eq!(sandbox.sql("SELECT * FROM spot_prices"), json!([]));
}

#[test]
fn the_pricing_endpoint_has_a_region_of_its_own() {
    let cases = [
        ("-r eu-west-1", "us-east-1"),
        ("-r cn-north-1", "cn-northwest-1"),
        ("--pricing-region ap-south-1", "ap-south-1"),
    ];
    for (flags, endpoint) in cases {
        let server = Server::start(healthy);
        update(
            &Sandbox::new(),
            &server,
            &format!("--empty --only prices {flags}"),
        )
        .ok();
        assert_eq!(
            server.count(|request| request.scope()[2] == endpoint),
            PRICING_REQUESTS,
            "{flags}"
        );
    }
}

#[test]
fn govcloud_credentials_take_prices_from_the_public_list() {
    let server = faulty(|request| {
        (request.scope()[2] == "us-east-1")
            .then(|| error(request, 400, "UnrecognizedClientException"))
    });
    let sandbox = Sandbox::new();
    update(&sandbox, &server, "--empty -r us-gov-west-1").ok();
    assert_eq!(
        prices(&sandbox, "us-gov-west-1")[0],
        json!(["m5.large", 0.202])
    );
    assert_eq!(sandbox.sql("SELECT count(*) FROM offerings"), json!([[5]]));
}

#[test]
fn each_service_has_its_own_endpoint_variable() {
    let (sandbox, [site, ec2, pricing]) =
        (Sandbox::new(), [(); 3].map(|()| Server::start(healthy)));
    let mut command = command(&sandbox, &site.url, "--empty --only zones,prices");
    command
        .env("AWS_ENDPOINT_URL_EC2", &ec2.url)
        .env("AWS_ENDPOINT_URL_PRICING", &pricing.url);
    run(command
        .env("AWS_ACCESS_KEY_ID", "testing")
        .env("AWS_SECRET_ACCESS_KEY", "testing"))
    .ok();
    assert_eq!(
        [site, ec2, pricing].map(|server| server.count(|_| true)),
        [0, 1, PRICING_REQUESTS]
    );
}

#[test]
fn a_profile_gives_its_keys_and_region_and_a_broken_one_is_an_error() {
    let (sandbox, server) = (Sandbox::new(), Server::start(healthy));
    let profiles = "[profile work]\nregion = eu-west-1\n\
                    aws_access_key_id = WORK\naws_secret_access_key = testing\n\
                    [profile broken]\nrole_arn = arn:aws:iam::1:role/r\n";
    sandbox.write("config", profiles);
    let with = |flags: &str, variable: (&str, &str)| {
        let mut command = command(&sandbox, &server.url, &format!("--empty {flags}"));
        run(command
            .env("AWS_CONFIG_FILE", sandbox.path("config"))
            .envs([variable])
            .env("AWS_SECRET_ACCESS_KEY", "testing"))
    };
    with(
        "--only zones --profile work",
        ("AWS_ACCESS_KEY_ID", "OTHER"),
    )
    .ok();
    assert_eq!(
        server.count(|request| request.scope()[0] == "WORK" && request.region() == "eu-west-1"),
        1
    );
    with("--profile absent", ("AWS_ACCESS_KEY_ID", "OTHER"))
        .exits(2)
        .says("absent");
    with("", ("AWS_PROFILE", "broken"))
        .exits(2)
        .says("--no-credentials");
    assert_eq!(server.count(|_| true), 1);
    with("", ("AWS_PROFILE", "wrok"))
        .ok()
        .says("AWS_PROFILE is 'wrok'");
    with("--no-credentials", ("AWS_ACCESS_KEY_ID", "OTHER")).ok();
    assert_eq!(server.count(|request| request.method == "POST"), 1);
}
