//! A stand-in for the EC2 and Pricing APIs. It pages awkwardly, as they may.

use serde_json::{Value, json};

use super::fake_site;
use super::products::{PUBLISHED, Sku, on_sale};
use super::server::{Reply, Request};

impl Request {
    /// Empty for a download.
    pub fn action(&self) -> String {
        match self.headers.get("x-amz-target") {
            Some(target) => target.trim_start_matches("AWSPriceListService.").into(),
            None => self.param("Action").unwrap_or_default(),
        }
    }

    pub fn param(&self, name: &str) -> Option<String> {
        if self.headers.contains_key("x-amz-target") {
            return self.json()[name].as_str().map(String::from);
        }
        self.body
            .split('&')
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
            .map(decode)
    }

    /// Whether it asks for the prices of instances, and not for those of another product.
    pub fn asks_for_instances(&self) -> bool {
        self.body.contains("capacitystatus")
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    /// The key id, the date, then the region that the request was signed for.
    pub fn scope(&self) -> Vec<&str> {
        let credential = self
            .headers
            .get("authorization")
            .and_then(|header| header.split_once("Credential="));
        credential.map_or(vec![""; 3], |(_, scope)| scope.split('/').collect())
    }

    /// The region that the request asks about.
    pub fn region(&self) -> String {
        match self.action().as_str() {
            "GetProducts" => {
                self.filters()
                    .into_iter()
                    .find(|(field, _)| field == "regionCode")
                    .unwrap()
                    .1
            }
            _ => self.scope()[2].into(),
        }
    }

    fn filters(&self) -> Vec<(String, String)> {
        let pair = |filter: &Value| {
            assert_eq!(filter["Type"], "TERM_MATCH");
            (
                filter["Field"].as_str().unwrap().into(),
                filter["Value"].as_str().unwrap().into(),
            )
        };
        self.json()["Filters"]
            .as_array()
            .unwrap()
            .iter()
            .map(pair)
            .collect()
    }
}

fn decode(text: &str) -> String {
    let mut parts = text.split('%');
    let start = parts.next().unwrap().to_string();
    parts.fold(start, |text, part| {
        format!(
            "{text}{}{}",
            u8::from_str_radix(&part[..2], 16).unwrap() as char,
            &part[2..]
        )
    })
}

/// An error in the dialect of the service that was asked.
pub fn error(request: &Request, status: u16, code: &str) -> Reply {
    let body = match request.action().as_str() {
        "GetProducts" => json!({"__type": code, "Message": "The stand-in says no."}).to_string(),
        _ => format!(
            "<Response><Errors><Error><Code>{code}</Code><Message>The stand-in says \
             no.</Message></Error></Errors></Response>"
        ),
    };
    Reply::Whole(status, body)
}

/// Half of the items, an empty page that still has a token, then the rest with an empty token.
fn page<'a, T>(request: &Request, items: &'a [T]) -> (&'a [T], &'static str) {
    let (first, second) = items.split_at(items.len() / 2);
    match request.param("NextToken").as_deref() {
        None => (first, "gap"),
        Some("gap") => (&[], "rest"),
        Some("rest") => (second, ""),
        Some(token) => panic!("no such token: {token:?}"),
    }
}

pub fn xml(request: &Request, list: &str, items: &[String], token: &str) -> Reply {
    let items: String = items
        .iter()
        .map(|item| format!("<item>{item}</item>"))
        .collect();
    let root = request.action() + "Response";
    Reply::ok(format!(
        "<{root}><{list}>{items}</{list}><nextToken>{token}</nextToken></{root}>"
    ))
}

fn paged_xml(request: &Request, list: &str, items: &[String]) -> Reply {
    let (items, token) = page(request, items);
    xml(request, list, items, token)
}

fn fields(pairs: &[(&str, &str)]) -> String {
    pairs
        .iter()
        .map(|(name, value)| format!("<{name}>{value}</{name}>"))
        .collect()
}

/// GetProducts, with these SKUs whatever the filters.
pub fn products(request: &Request, skus: &[Sku]) -> Reply {
    let item = |(index, sku): (usize, &Sku)| {
        let id = format!("SKU{index}");
        let mut kinds = ["OnDemand", "Reserved"];
        kinds.rotate_left(index % 2);
        let terms: Value = kinds
            .iter()
            .map(|kind| (*kind, sku.terms(&id, kind)))
            .collect();
        json!({"product": sku.product(&id), "serviceCode": "AmazonEC2", "terms": terms, "publicationDate": PUBLISHED})
            .to_string()
    };
    let items: Vec<String> = skus.iter().enumerate().map(item).collect();
    // Pricing is asked five times a second at most, so an empty list has one page.
    let (items, token) = if items.is_empty() {
        (&items[..], "")
    } else {
        page(request, &items)
    };
    Reply::ok(
        json!({"FormatVersion": "aws_v1", "PriceList": items, "NextToken": Some(token).filter(|t| !t.is_empty())}),
    )
}

pub fn filtered(request: &Request, mut skus: Vec<Sku>) -> Vec<Sku> {
    for (field, wanted) in request.filters() {
        skus.retain(|sku| match field.as_str() {
            "productFamily" => sku.family.eq_ignore_ascii_case(&wanted),
            field => sku
                .attributes
                .get(field)
                .is_some_and(|value| value.eq_ignore_ascii_case(&wanted)),
        });
    }
    skus
}

fn instance_type((name, vcpus, mib): (&str, &str, &str)) -> String {
    let processor = "<supportedArchitectures><item>x86_64</item></supportedArchitectures>\
                     <sustainedClockSpeedInGhz>3.1</sustainedClockSpeedInGhz><manufacturer>Intel</manufacturer>";
    fields(&[
        ("instanceType", name),
        ("currentGeneration", "true"),
        ("bareMetal", &name.contains("metal").to_string()),
        (
            "burstablePerformanceSupported",
            &name.starts_with('t').to_string(),
        ),
        ("processorInfo", processor),
        ("vCpuInfo", &fields(&[("defaultVCpus", vcpus)])),
        ("memoryInfo", &fields(&[("sizeInMiB", mib)])),
    ])
}

fn zone_id(region: &str, number: u8) -> String {
    let prefix = match region {
        "us-east-1" => "use1",
        "eu-west-1" => "euw1",
        "us-gov-west-1" => "usgw1",
        _ => "cnn1",
    };
    format!("{prefix}-az{number}")
}

fn spot_rows(request: &Request) -> Vec<String> {
    assert!(request.param("StartTime").is_some());
    let asked: Vec<String> = (1..=8)
        .filter_map(|index| request.param(&format!("ProductDescription.{index}")))
        .collect();
    let rows = [
        (1, "Linux/UNIX", "0.031000", "2026-09-02T00:00:01Z"),
        (
            1,
            "Linux/UNIX (Amazon VPC)",
            "0.035000",
            "2026-09-03T00:00:01Z",
        ),
        (1, "Windows", "0.120000", "2026-09-04T00:00:01Z"),
        (2, "Linux/UNIX", "0.041000", "2026-09-02T00:00:01Z"),
        (1, "Linux/UNIX", "0.039000", "2026-09-01T00:00:01Z"),
        (2, "Linux/UNIX", "0.020000", "2026-08-02T00:00:01Z"),
    ];
    let row = |(zone, product, price, at)| {
        let zone = ("availabilityZoneId", &zone_id(&request.region(), zone)[..]);
        fields(&[
            ("instanceType", "m5.large"),
            zone,
            ("productDescription", product),
            ("spotPrice", price),
            ("timestamp", at),
        ])
    };
    rows.into_iter()
        .filter(|(_, product, ..)| asked.iter().any(|name| name == product))
        .map(row)
        .collect()
}

pub fn healthy(request: &Request) -> Reply {
    let region = request.region();
    match request.action().as_str() {
        "GetProducts" if request.param("ServiceCode").as_deref() != Some("AmazonEC2") => {
            products(request, &[])
        }
        "GetProducts" => products(request, &filtered(request, on_sale(&region))),
        "DescribeRegions" => {
            let regions = ["us-east-1", "eu-west-1"].map(|code| fields(&[("regionName", code)]));
            xml(request, "regionInfo", &regions, "")
        }
        "DescribeAvailabilityZones" => {
            let zone = |(number, letter)| {
                let (id, name) = (zone_id(&region, number), format!("{region}{letter}"));
                fields(&[
                    ("zoneId", &id),
                    ("zoneName", &name),
                    ("regionName", &region),
                    ("zoneType", "availability-zone"),
                ])
            };
            xml(
                request,
                "availabilityZoneInfo",
                &[(1, 'a'), (2, 'b')].map(zone),
                "",
            )
        }
        "DescribeInstanceTypes" => {
            let types = [
                ("m5.large", "2", "8192"),
                ("m5.metal", "96", "393216"),
                ("t3.large", "2", "8192"),
            ];
            let types: Vec<String> = types
                .into_iter()
                .chain([("z99.large", "6", "1024")])
                .map(instance_type)
                .collect();
            paged_xml(request, "instanceTypeSet", &types)
        }
        "DescribeInstanceTypeOfferings" => {
            let kind = ("locationType", "availability-zone-id");
            assert_eq!(request.param("LocationType").as_deref(), Some(kind.1));
            let offering = |(name, zone)| {
                fields(&[
                    ("instanceType", name),
                    kind,
                    ("location", &zone_id(&region, zone)),
                ])
            };
            let offered = [
                ("m5.large", 1),
                ("z99.large", 2),
                ("m5.metal", 1),
                ("m5.large", 2),
                ("t3.large", 2),
            ];
            paged_xml(request, "instanceTypeOfferingSet", &offered.map(offering))
        }
        "DescribeSpotPriceHistory" => {
            paged_xml(request, "spotPriceHistorySet", &spot_rows(request))
        }
        _ => fake_site::healthy(request),
    }
}
