//! AWS's price list, in each of its shapes.

use ec2db::Os;
use serde_json::{Value, json};

use crate::support::{Sandbox, names, note, subjects};

/// A product's attributes, as changes to a plain Linux instance in Ohio, with its on-demand price.
type Sku = (
    &'static str,
    &'static [(&'static str, &'static str)],
    &'static str,
);

const LOOK_ALIKES: &[Sku] = &[
    ("m5.large", &[], "0.0960000000"),
    ("m5.large", &[("tenancy", "Dedicated")], "0.1020000000"),
    ("m5.large", &[("tenancy", "Host")], "0.0000000000"),
    (
        "m5.large",
        &[("capacitystatus", "UnusedCapacityReservation")],
        "0.0970000000",
    ),
    (
        "m5.large",
        &[("marketoption", "CapacityBlock")],
        "0.0000000000",
    ),
    ("m5.large", &[("preInstalledSw", "SQL Web")], "0.1640000000"),
    (
        "m5.large",
        &[("operatingSystem", "Windows")],
        "0.1880000000",
    ),
    (
        "m5.large",
        &[
            ("operatingSystem", "Windows"),
            ("licenseModel", "Bring your own license"),
        ],
        "0.0960000000",
    ),
    (
        "m5.large",
        &[("locationType", "AWS Local Zone")],
        "0.1200000000",
    ),
    (
        "m5.large",
        &[("regionCode", "us-east-2-xyz-1")],
        "0.1300000000",
    ),
    (
        "m5.metal",
        &[("productFamily", "Compute Instance (bare metal)")],
        "4.6080000000",
    ),
    ("c5.large", &[], "0.0850000000"),
    ("c5.large", &[], "0.0860000000"),
    (
        "a1.large",
        &[("physicalProcessor", "AWS Graviton Processor")],
        "0.0010000000",
    ),
];

/// Each attribute's name in JSON and in CSV, and its plain value.
const ATTRIBUTES: &[(&str, &str, &str)] = &[
    ("productFamily", "Product Family", "Compute Instance"),
    ("regionCode", "Region Code", "us-east-2"),
    ("locationType", "Location Type", "AWS Region"),
    ("operatingSystem", "Operating System", "Linux"),
    ("tenancy", "Tenancy", "Shared"),
    ("capacitystatus", "CapacityStatus", "Used"),
    ("preInstalledSw", "Pre Installed S/W", "NA"),
    ("licenseModel", "License Model", "No License required"),
    ("marketoption", "MarketOption", "OnDemand"),
    ("vcpu", "vCPU", "2"),
    ("memory", "Memory", "4 GiB"),
    ("physicalProcessor", "Physical Processor", "Intel Xeon"),
];

/// The same SKUs as offer CSV, offer JSON, offer JSON with its terms first, and GetProducts output.
fn price_lists(skus: &[Sku]) -> [String; 4] {
    const DATE: &str = "2026-06-01T00:00:00Z";
    let columns: Vec<&str> = ATTRIBUTES.iter().map(|(_, column, _)| *column).collect();
    let mut csv = format!(
        "\"FormatVersion\",\"v1.0\"\n\"Publication Date\",\"{DATE}\"\n\
         SKU,TermType,Unit,PricePerUnit,Currency,Instance Type,{}\n",
        columns.join(",")
    );
    let (mut products, mut on_demand, mut reserved, mut items) =
        (json!({}), json!({}), json!({}), Vec::new());
    for (index, (name, changes, price)) in skus.iter().enumerate() {
        let sku = format!("SKU{index}");
        let value = |key, plain| {
            changes
                .iter()
                .find(|(changed, _)| *changed == key)
                .map_or(plain, |(_, value)| *value)
        };
        let values: Vec<&str> = ATTRIBUTES
            .iter()
            .map(|(key, _, plain)| value(*key, *plain))
            .collect();
        for (term, price) in [("OnDemand", *price), ("Reserved", "0.06")] {
            csv += &format!(
                "{sku},{term},Hrs,{price},USD,{name},\"{}\"\n",
                values.join("\",\"")
            );
        }
        let mut attributes: Value = ATTRIBUTES
            .iter()
            .zip(&values)
            .map(|((key, ..), value)| (*key, *value))
            .collect();
        attributes["instanceType"] = json!(name);
        let term = |price| {
            let dimension = json!({"unit": "Hrs", "pricePerUnit": {"USD": price}});
            json!({format!("{sku}.T"): {"priceDimensions": {"d": dimension}}})
        };
        products[&sku] = json!({"sku": sku, "productFamily": values[0], "attributes": attributes});
        (on_demand[&sku], reserved[&sku]) = (term(*price), term("0.06"));
        let terms = json!({"OnDemand": on_demand[&sku], "Reserved": reserved[&sku]});
        items.push(
            json!({"product": products[&sku], "terms": terms, "publicationDate": DATE}).to_string(),
        );
    }
    let terms = json!({"OnDemand": on_demand, "Reserved": reserved});
    [
        csv,
        json!({"publicationDate": DATE, "products": products, "terms": terms}).to_string(),
        json!({"terms": terms, "products": products, "publicationDate": DATE}).to_string(),
        json!({"PriceList": items}).to_string(),
    ]
}

#[test]
fn every_shape_of_the_price_list_counts_the_same_skus_in_any_order() {
    let mut skus = LOOK_ALIKES.to_vec();
    for seed in 0..3 {
        fastrand::Rng::with_seed(seed).shuffle(&mut skus);
        for file in price_lists(&skus) {
            let sandbox = Sandbox::new();
            let notes = sandbox.import_notes(file, true, |it| it.os = vec![Os::Linux, Os::Windows]);
            assert!(subjects(&notes, "prices-disagree").contains("c5.large"));
            assert_eq!(
                sandbox.sql(
                    "SELECT region, instance_type, os, price, as_of \
                     FROM on_demand_prices ORDER BY 2, 3"
                ),
                json!([
                    ["us-east-2", "a1.large", "linux", 0.001, "2026-06-01"],
                    ["us-east-2", "m5.large", "linux", 0.096, "2026-06-01"],
                    ["us-east-2", "m5.large", "windows", 0.188, "2026-06-01"],
                    ["us-east-2", "m5.metal", "linux", 4.608, "2026-06-01"],
                ])
            );
        }
    }
}

#[test]
fn an_offer_file_replaces_its_region_and_a_retired_type_never_wins() {
    let sandbox = Sandbox::new();
    let [csv, ..] = price_lists(LOOK_ALIKES);
    sandbox
        .write("cut.csv", &csv[..csv.len() - 40])
        .write("offer.csv", csv);
    sandbox
        .run("import --force cut.csv")
        .exits(2)
        .says("cut off");
    sandbox.run("import offer.csv").exits(2).says("--force");
    sandbox.run("import --force offer.csv").ok();
    // c5.large is disputed, so it keeps its earlier price.
    let answer = sandbox.select("-r us-east-2 --cpu 2");
    assert_eq!(names(&answer), ["c5.large", "m5.large", "m5.metal"]);
    note(&answer, "left-out-unconfirmed");
    assert_eq!(
        names(&sandbox.select("-r us-east-2 --cpu 2 --include-unconfirmed"))[0],
        "a1.large"
    );
    let sources = "SELECT instance_type, arch, memory_mib, source FROM instance_types \
                   WHERE instance_type IN ('a1.large', 'm5.large')";
    assert_eq!(
        sandbox.sql(sources),
        json!([
            ["a1.large", "arm64", 4096, "price-list"],
            ["m5.large", "x86_64", 8192, "ec2"]
        ])
    );
    // GovCloud has a price for it too, and no offerings to rule it out.
    sandbox
        .pipe(
            "import -",
            "region,instance_type,price\nus-gov-west-1,a1.large,0.001",
        )
        .ok();
    assert_ne!(
        names(&sandbox.select("-r us-gov-west-1 --cpu 2"))[0],
        "a1.large"
    );
}

#[test]
fn spaces_and_a_spreadsheets_numbers_do_not_cost_a_type_its_hardware() {
    let changes = &[
        ("vcpu", "2.0"),
        ("memory", "1,024\u{a0}GiB"),
        ("tenancy", " Shared "),
    ];
    for file in price_lists(&[("q1.large", changes, "1")]) {
        let sandbox = Sandbox::new();
        sandbox.pipe("import --empty -", file).ok();
        let size = sandbox.sql("SELECT vcpus, memory_mib FROM instance_types");
        assert_eq!(size, json!([[2, 1_048_576]]));
    }
}
