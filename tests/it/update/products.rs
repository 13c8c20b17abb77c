//! What the stand-ins sell, and the price list's three ways of writing it down.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Sku {
    pub family: &'static str,
    pub attributes: BTreeMap<&'static str, String>,
    unit: &'static str,
    price: String,
}

const COLUMNS: [(&str, &str); 15] = [
    ("instanceType", "Instance Type"),
    ("instance", "Instance"),
    ("vcpu", "vCPU"),
    ("memory", "Memory"),
    ("physicalProcessor", "Physical Processor"),
    ("tenancy", "Tenancy"),
    ("operatingSystem", "Operating System"),
    ("licenseModel", "License Model"),
    ("usagetype", "usageType"),
    ("operation", "operation"),
    ("capacitystatus", "CapacityStatus"),
    ("marketoption", "MarketOption"),
    ("preInstalledSw", "Pre Installed S/W"),
    ("locationType", "Location Type"),
    ("regionCode", "Region Code"),
];
const RESERVED_PRICE: &str = "0.0010000000";
pub const PUBLISHED: &str = "2026-10-01T12:00:00Z";

impl Sku {
    /// Linux, shared, on demand: the one that counts.
    pub fn instance(region: &str, name: &str, price: &str) -> Self {
        let attributes = [
            ("instanceType", name),
            ("vcpu", "2"),
            ("memory", "8 GiB"),
            ("physicalProcessor", "Intel Xeon Platinum 8175"),
            ("tenancy", "Shared"),
            ("operatingSystem", "Linux"),
            ("licenseModel", "No License required"),
            ("usagetype", &format!("BoxUsage:{name}")),
            ("operation", "RunInstances"),
            ("capacitystatus", "Used"),
            ("marketoption", "OnDemand"),
            ("preInstalledSw", "NA"),
            ("locationType", "AWS Region"),
            ("regionCode", region),
        ];
        let family = if name.contains("metal") {
            "Compute Instance (bare metal)"
        } else {
            "Compute Instance"
        };
        let attributes = attributes
            .map(|(key, value)| (key, value.to_string()))
            .into();
        Self {
            family,
            attributes,
            unit: "Hrs",
            price: price.into(),
        }
    }

    /// A volume, an address or a fee, which only its usage type tells apart.
    pub fn other(
        region: &str,
        family: &'static str,
        usage: &str,
        unit: &'static str,
        price: &str,
    ) -> Self {
        let attributes = [
            ("usagetype", usage),
            ("locationType", "AWS Region"),
            ("regionCode", region),
        ];
        Self {
            family,
            attributes: attributes
                .map(|(key, value)| (key, value.to_string()))
                .into(),
            unit,
            price: price.into(),
        }
    }

    fn credit(region: &str, family: &str, os: &str, price: &str) -> Self {
        let attributes = [
            ("instance", &family.to_uppercase()[..]),
            ("usagetype", &format!("EU-CPUCredits:{family}")),
            ("operatingSystem", os),
            ("locationType", "AWS Region"),
            ("regionCode", region),
        ];
        let attributes = attributes
            .map(|(key, value)| (key, value.to_string()))
            .into();
        Self {
            family: "CPU Credits",
            attributes,
            unit: "vCPU-Hours",
            price: price.into(),
        }
    }

    pub fn but(&self, price: &str, changes: &[(&'static str, &str)]) -> Self {
        let mut other = Self {
            price: price.into(),
            ..self.clone()
        };
        other
            .attributes
            .extend(changes.iter().map(|(key, value)| (*key, value.to_string())));
        other
    }

    /// This SKU, then the ones that must not be taken for it. Windows costs 7.5.
    pub fn with_look_alikes(&self) -> Vec<Self> {
        let local_zone = format!("{}-bos-1", self.attributes["regionCode"]);
        vec![
            self.clone(),
            self.but("7.1", &[("tenancy", "Dedicated")]),
            self.but("0.0000000000", &[("tenancy", "Host")]),
            self.but(
                "0.0000000000",
                &[("capacitystatus", "AllocatedCapacityReservation")],
            ),
            self.but("7.2", &[("capacitystatus", "UnusedCapacityReservation")]),
            self.but("0.0000000000", &[("marketoption", "CapacityBlock")]),
            self.but(
                "7.3",
                &[
                    ("preInstalledSw", "SQL Web"),
                    ("operation", "RunInstances:0200"),
                ],
            ),
            self.but(
                "7.4",
                &[
                    ("operatingSystem", "Windows"),
                    ("licenseModel", "Bring your own license"),
                ],
            ),
            self.but(
                "7.5",
                &[
                    ("operatingSystem", "Windows"),
                    ("operation", "RunInstances:0002"),
                ],
            ),
            self.but(
                "7.6",
                &[
                    ("locationType", "AWS Local Zone"),
                    ("regionCode", &local_zone),
                ],
            ),
        ]
    }

    pub fn product(&self, id: &str) -> Value {
        json!({"sku": id, "productFamily": self.family, "attributes": self.attributes})
    }

    pub fn terms(&self, id: &str, kind: &str) -> Value {
        let price = if kind == "Reserved" {
            RESERVED_PRICE
        } else {
            &self.price
        };
        let dimension = json!({"unit": self.unit, "beginRange": "0", "endRange": "Inf", "pricePerUnit": {"USD": price}});
        json!({format!("{id}.{kind}"): {"sku": id, "priceDimensions": {format!("{id}.{kind}.RATE"): dimension}}})
    }
}

/// What a healthy region sells. `z99.large` is in no SDK's enum.
pub fn on_sale(region: &str) -> Vec<Sku> {
    let m5 = if region == "us-east-1" {
        "0.1010000000"
    } else {
        "0.2020000000"
    };
    let prices = [
        ("m5.large", m5),
        ("m5.metal", "4.6080000000"),
        ("t3.large", "0.0832"),
        ("z99.large", "21.957642"),
    ];
    let instances = prices
        .iter()
        .flat_map(|(name, price)| Sku::instance(region, name, price).with_look_alikes());
    let credits = [
        Sku::credit(region, "t3", "Windows", "0.099"),
        Sku::credit(region, "t3", "Linux", "0.0610000000"),
    ];
    instances.chain(credits).collect()
}

/// The Linux rows of [`on_sale`] in us-east-1.
pub fn expected_prices() -> Value {
    json!([
        ["m5.large", 0.101],
        ["m5.metal", 4.608],
        ["t3.large", 0.0832],
        ["z99.large", 21.957642]
    ])
}

/// A hundred types at 1, 2, 3... an hour. The first twenty put every two SKUs in both orders and
/// the true one in every place; the others are shuffled.
pub fn in_many_orders(region: &str) -> Vec<Sku> {
    let mut random = fastrand::Rng::with_seed(4);
    let one_type = |index: usize| {
        let name = format!("q1.{}xlarge", index + 1);
        let mut skus = Sku::instance(region, &name, &(index + 1).to_string()).with_look_alikes();
        skus.rotate_left(index % 10);
        match index / 10 {
            0 => {}
            1 => skus.reverse(),
            _ => random.shuffle(&mut skus),
        }
        skus
    };
    (0..100).flat_map(one_type).collect()
}

pub fn expected_of_many_orders() -> Value {
    let by_name: BTreeSet<(String, u32)> = (1..=100)
        .map(|size| (format!("q1.{size}xlarge"), size))
        .collect();
    by_name
        .into_iter()
        .map(|(name, price)| json!([name, f64::from(price)]))
        .collect()
}

pub fn offer_csv(skus: &[Sku], version: &str) -> String {
    let line = |values: Vec<&str>| {
        let quote = |value: &str| {
            if value.is_empty() {
                String::new()
            } else {
                format!("\"{value}\"")
            }
        };
        values.into_iter().map(quote).collect::<Vec<_>>().join(",") + "\n"
    };
    let mut text =
        line(vec!["FormatVersion", "v1.0"]) + &line(vec!["Disclaimer", "Invented, for tests"]);
    text += &(line(vec!["Publication Date", PUBLISHED]) + &line(vec!["Version", version]));
    text += &line(vec!["OfferCode", "AmazonEC2"]);
    let header = [
        "SKU",
        "TermType",
        "Unit",
        "PricePerUnit",
        "Currency",
        "Product Family",
    ];
    text += &line(
        header
            .into_iter()
            .chain(COLUMNS.map(|(_, column)| column))
            .collect(),
    );
    for (index, sku) in skus.iter().enumerate() {
        let mut terms = [("OnDemand", &sku.price[..]), ("Reserved", RESERVED_PRICE)];
        terms.rotate_left(index % 2);
        for (term, price) in terms {
            let start = [
                &format!("SKU{index}")[..],
                term,
                sku.unit,
                price,
                "USD",
                sku.family,
            ];
            let rest = COLUMNS.map(|(key, _)| sku.attributes.get(key).map_or("", String::as_str));
            text += &line(start.into_iter().chain(rest).collect());
        }
    }
    text
}

pub fn offer_json(skus: &[Sku], version: &str) -> Value {
    let by_id = |part: &dyn Fn(&Sku, &str) -> Value| -> Value {
        let ids = (0..).map(|index| format!("SKU{index}"));
        ids.zip(skus)
            .map(|(id, sku)| (id.clone(), part(sku, &id)))
            .collect()
    };
    let terms = |kind| by_id(&|sku, id| sku.terms(id, kind));
    json!({
        "formatVersion": "v1.0", "offerCode": "AmazonEC2", "version": version, "publicationDate": PUBLISHED,
        "products": by_id(&Sku::product),
        "terms": {"OnDemand": terms("OnDemand"), "Reserved": terms("Reserved")},
    })
}
