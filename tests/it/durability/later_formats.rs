//! The files of formats 2 and 3. Expected values are those of their inputs, in `fixtures/catalog-v2`
//! and `fixtures/catalog-v3`.

use super::{csv, edit, import, released};
use crate::support::{Sandbox, names};

/// A query for each kind of data, and its rows.
const CONTENT: &[(&str, &str)] = &[
    (
        "SELECT instance_type, vcpus, source FROM instance_types ORDER BY 1",
        "g4dn.xlarge,4,ec2 m1.large,2,price-list m5.large,2,ec2 mac2.metal,8,ec2 t3.large,2,ec2",
    ),
    (
        "SELECT zone_id, count(*) FROM offerings GROUP BY 1",
        "use1-az1,4 use1-az2,4",
    ),
    (
        "SELECT region, os, price, currency FROM on_demand_prices \
         WHERE instance_type = 'm5.large' ORDER BY 1, 2",
        "cn-north-1,linux,0.7,CNY us-east-1,linux,0.09,USD us-east-1,windows,0.18,USD",
    ),
    (
        "SELECT instance_type, zone_id, price FROM spot_prices ORDER BY 1",
        "m5.large,use1-az1,0.03 t3.large,,0.02",
    ),
    (
        "SELECT price, valid_to FROM price_history WHERE valid_to NOT NULL ORDER BY 1",
        "0.04,2026-02-01 0.1,2026-02-01",
    ),
    (
        "SELECT tenancy, kind, years, price FROM commitment_prices ORDER BY price",
        "shared,ec2,3,0.035 shared,convertible,3,0.045 shared,standard,1,0.05 \
         shared,compute,1,0.066 dedicated,standard,1,0.07 dedicated,compute,1,0.077",
    ),
    (
        "SELECT instance_type, price FROM dedicated_prices",
        "m5.large,0.11",
    ),
    ("SELECT family, price FROM host_prices", "mac2,0.65"),
    (
        "SELECT instance_type, band FROM spot_interruptions",
        "m5.large,5-10%",
    ),
    (
        "SELECT DISTINCT credit_price FROM instance_prices \
         WHERE instance_type = 't3.large' AND region = 'us-east-1'",
        "0.06",
    ),
    (
        "SELECT count(DISTINCT kind) FROM sources WHERE origin <> 'other-prices.csv'",
        "14",
    ),
];

fn rows(sandbox: &Sandbox, query: &str) -> String {
    Vec::from_iter(csv(sandbox, query).lines().skip(1)).join(" ")
}

fn assert_whole(sandbox: &Sandbox) {
    sandbox.run("verify --db c.sqlite").ok();
    for (query, expected) in CONTENT {
        assert_eq!(rows(sandbox, query), *expected, "{query}");
    }
    // m1.large has a price too, but no zone offers it.
    assert_eq!(
        names(&sandbox.select("--db c.sqlite")),
        ["t3.large", "m5.large"]
    );
    let committed = sandbox.select("--db c.sqlite --commitment ec2:3yr:all-upfront");
    assert_eq!(committed["matches"][0]["cost"], 0.035);
}

#[test]
fn each_opens_whole_and_stays_so_through_an_import() {
    // Format 2 gets the baked-in price.
    for (format, gp3) in [(2, "0.08,"), (3, "0.1,2026-03-01 0.09,")] {
        let sandbox = Sandbox::new();
        sandbox.write("c.sqlite", released(format));
        let info = sandbox.run("info --db c.sqlite -o json").ok().json();
        assert_eq!(info["schema_version"], format);
        assert_whole(&sandbox);
        let after = std::fs::read(sandbox.path("c.sqlite")).unwrap();
        assert!(after == released(format), "reading changed the file");
        import(&sandbox, "").ok();
        assert_whole(&sandbox);
        let history = "SELECT price, valid_to FROM other_price_history \
                       WHERE (detail, unit) = ('gp3', 'GiB') ORDER BY valid_from";
        assert_eq!(rows(&sandbox, history), gp3);
    }
}

#[test]
fn a_users_tables_survive_format_3_even_under_names_that_it_needs() {
    for format in [1, 2] {
        let sandbox = Sandbox::new();
        sandbox.write("c.sqlite", released(format));
        edit(
            &sandbox,
            "CREATE TABLE regions (team); INSERT INTO regions VALUES ('web');
             CREATE TABLE meter (n); INSERT INTO meter VALUES (7);
             CREATE VIEW report AS SELECT team, n, vcpus FROM regions, meter, instance_types
                 WHERE instance_type = 'm5.large';
             CREATE VIEW joined AS SELECT DISTINCT name, currency FROM price
                 JOIN region r ON r.id = region_id JOIN instance_type t ON t.id = type_id
                 WHERE (code, name) = ('us-east-1', 'm5.large');",
        );
        for is_migrated in [false, true] {
            if is_migrated {
                import(&sandbox, "").ok().says("regions_user");
            }
            assert_eq!(
                rows(&sandbox, "SELECT * FROM report, joined"),
                "web,7,2,m5.large,USD"
            );
            let ours = "SELECT currency FROM regions WHERE region = 'us-east-1'";
            assert_eq!(rows(&sandbox, ours), "USD");
            sandbox.run("verify --db c.sqlite").ok();
        }
    }
}
