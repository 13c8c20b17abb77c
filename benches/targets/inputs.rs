//! Seeded, synthetic inputs in the shape of real ones. Their prices mean nothing.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

pub const PRICES: &str = include_str!("../../data/bootstrap/on-demand-prices.csv");

fn bootstrap(name: &str) -> Value {
    let file = File::open(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("data/bootstrap")
            .join(name),
    )
    .unwrap();
    serde_json::from_reader(std::io::BufReader::new(flate2::read::GzDecoder::new(file))).unwrap()
}

fn virginia_prices() -> impl Iterator<Item = (&'static str, &'static str)> {
    PRICES
        .lines()
        .filter_map(|line| line.strip_prefix("us-east-1,")?.split_once(','))
}

pub fn regions() -> Vec<String> {
    let mut regions: Vec<String> = PRICES
        .lines()
        .skip(1)
        .map(|line| line.split(',').next().unwrap().into())
        .collect();
    regions.dedup();
    regions
}

/// The same requests as `--batch` lines, and as the KIP page's statement with its values written
/// in.
pub fn requests(count: usize, regions: &[String]) -> (String, String) {
    let statement = include_str!("../../queries/cookbook/cheapest-match.sql");
    let statement = statement
        .lines()
        .filter(|line| !line.starts_with("--"))
        .collect::<Vec<_>>()
        .join(" ");
    let mut random = fastrand::Rng::with_seed(1);
    let (mut lines, mut script) = (String::new(), String::new());
    for _ in 0..count {
        let region = &regions[random.usize(..regions.len())];
        // Spread evenly by magnitude: 50m to 100 CPUs, 128 MiB to 512 GiB.
        let millicores = (50.0 * 2000_f64.powf(random.f64())) as u32;
        let mib = (128.0 * 4096_f64.powf(random.f64())) as u32;
        let gpus = if random.u8(..10) == 0 {
            1 << random.u8(..4)
        } else {
            0
        };
        let (cpu, memory) = (format!("{millicores}m"), format!("{mib}Mi"));
        let mut request = json!({"region": region, "cpu": cpu, "memory": memory});
        if gpus > 0 {
            request["gpus"] = gpus.into();
        }
        writeln!(lines, "{request}").unwrap();
        let bound = statement
            .replace(":region", &format!("'{region}'"))
            .replace(":memory_mib", &mib.to_string());
        let bound = bound
            .replace(":cpu", &format!("{:?}", f64::from(millicores) / 1000.0))
            .replace(":gpus", &gpus.to_string());
        writeln!(script, "{bound};").unwrap();
    }
    (lines, script)
}

/// `--batch` lines as a controller might send them, a fair share of which match nothing. `zones`
/// has the zone ids of each region.
pub fn varied_requests(count: usize, zones: &[(&str, Vec<&str>)]) -> String {
    // Each filter with the percentage of requests that have it, and its values.
    const FILTERS: &[(&str, u8, &[&str])] = &[
        ("capacity", 30, &["spot", "any"]),
        ("gpus", 15, &["1", "2", "4", "8"]),
        ("arch", 40, &["amd64", "arm64"]),
        ("generation", 15, &["5", "6", "7", "8"]),
        ("network", 10, &["5", "10", "25", "100"]),
        ("local-storage", 10, &["100", "500", "2000"]),
        ("cpu-maker", 10, &["intel", "amd", "aws"]),
        ("with", 10, &["nvme", "efa", "avx512", "metal"]),
        ("without", 10, &["burstable"]),
        ("exclude", 10, &["t*", "*.metal*", "m5*"]),
        ("max-price", 8, &["0.05", "0.5", "2"]),
        ("limit", 80, &["1", "1", "3", "5"]),
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut lines = String::new();
    for _ in 0..count {
        let (region, own_zones) = random.choice(zones).unwrap();
        let cpu = format!("{:.0}m", 50.0 * 2000_f64.powf(random.f64()));
        let memory = format!("{:.0}Mi", 128.0 * 4096_f64.powf(random.f64()));
        let mut request = json!({"region": region, "cpu": cpu, "memory": memory});
        match random.u8(..100) {
            ..5 => request["region"] = json!([region, random.choice(zones).unwrap().0]),
            5..17 => request["zones"] = json!(random.choice(own_zones)),
            17..29 => request["zones"] = json!(random.choose_multiple(own_zones, 2)),
            _ => {}
        }
        for (name, percent, values) in FILTERS {
            if random.u8(..100) < *percent {
                request[name] = json!(random.choice(*values));
            }
        }
        writeln!(lines, "{request}").unwrap();
    }
    lines
}

/// An offer file of 90 columns, where one row in 480 counts.
pub fn offer_csv(path: &Path) {
    let mut out = BufWriter::new(File::create(path).unwrap());
    let about = [
        ("FormatVersion", "v1.0"),
        ("Disclaimer", "Synthetic."),
        ("Publication Date", "2026-01-01T00:00:00Z"),
        ("Version", "20260101000000"),
        ("OfferCode", "AmazonEC2"),
    ];
    about
        .iter()
        .for_each(|(key, value)| writeln!(out, "\"{key}\",\"{value}\"").unwrap());
    let mut sku = 0;
    for (name, price) in virginia_prices() {
        for variant in 0..48 {
            sku += 1;
            let os = ["Linux", "Windows", "RHEL", "SUSE"][variant % 4];
            let tenancy = ["Shared", "Dedicated"][variant / 4 % 2];
            let status = [
                "Used",
                "UnusedCapacityReservation",
                "AllocatedCapacityReservation",
            ][variant / 8 % 3];
            let software = ["NA", "SQL Web"][variant / 24];
            for term in 0..10 {
                let (id, rate) = (
                    format!("{sku:016X}"),
                    format!("{sku:016X}.JRTCKXETXF.6YS6EN2CT7"),
                );
                let (text, usage) = (
                    format!("${price} per {os} {name} Instance Hour, {tenancy}"),
                    format!("BoxUsage:{name}"),
                );

                let cells = [
                    ("SKU", &*id),
                    ("OfferTermCode", "JRTCKXETXF"),
                    ("RateCode", &rate),
                    (
                        "TermType",
                        if term < 3 && (term == 0 || variant > 0) {
                            "OnDemand"
                        } else {
                            "Reserved"
                        },
                    ),
                    ("PriceDescription", &text),
                    ("EffectiveDate", "2026-01-01"),
                    ("StartingRange", "0"),
                    ("EndingRange", "Inf"),
                    ("Unit", "Hrs"),
                    ("PricePerUnit", price),
                    ("Currency", "USD"),
                    ("Product Family", "Compute Instance"),
                    ("serviceCode", "AmazonEC2"),
                    ("Location", "US East (N. Virginia)"),
                    ("Location Type", "AWS Region"),
                    ("Instance Type", name),
                    ("Current Generation", "Yes"),
                    ("Instance Family", "General purpose"),
                    ("vCPU", "2"),
                    ("Physical Processor", "Intel Xeon Platinum 8175"),
                    ("Clock Speed", "3.1 GHz"),
                    ("Memory", "8 GiB"),
                    ("Storage", "EBS only"),
                    ("Network Performance", "Up to 10 Gigabit"),
                    ("Tenancy", tenancy),
                    ("Operating System", os),
                    ("License Model", "No License required"),
                    ("usageType", &usage),
                    ("operation", "RunInstances"),
                    ("CapacityStatus", status),
                    ("MarketOption", "OnDemand"),
                    ("Pre Installed S/W", software),
                    ("Processor Features", "Intel AVX; Intel AVX2; Intel Turbo"),
                    ("Region Code", "us-east-1"),
                    ("serviceName", "Amazon Elastic Compute Cloud"),
                ];
                if (sku, term) == (1, 0) {
                    let spare = (cells.len()..90)
                        .map(|index| format!(",\"Spare {index}\""))
                        .collect::<String>();
                    writeln!(
                        out,
                        "\"{}\"{spare}",
                        cells.map(|(heading, _)| heading).join("\",\"")
                    )
                    .unwrap();
                }
                writeln!(
                    out,
                    "\"{}\"{}",
                    cells.map(|(_, value)| value).join("\",\""),
                    ",".repeat(90 - cells.len())
                )
                .unwrap();
            }
        }
    }
    out.flush().unwrap();
}

/// The name of one copy of a type. The first keeps the type's own.
pub fn renamed(name: &str, copy: usize) -> String {
    if copy == 0 {
        name.into()
    } else {
        name.replace('.', &format!("-v{copy}."))
    }
}

/// us-east-1 with every type `copies` times over, and a spot price a day for a year for half the
/// priced ones.
pub fn scaled_region(folder: &Path, copies: usize) {
    for (source, key, target) in [
        ("instance-types.json.gz", "InstanceTypes", "types.json"),
        (
            "offerings/us-east-1.json.gz",
            "InstanceTypeOfferings",
            "offerings.json",
        ),
    ] {
        let mut rows = Vec::new();
        for row in bootstrap(source)[key].as_array().unwrap() {
            for copy in 0..copies {
                let mut row = row.clone();
                row["InstanceType"] = renamed(row["InstanceType"].as_str().unwrap(), copy).into();
                rows.push(row);
            }
        }
        std::fs::write(folder.join(target), json!({key: rows}).to_string()).unwrap();
    }
    let types: Vec<(String, f64)> = virginia_prices()
        .flat_map(|(name, price)| {
            (0..copies).map(move |copy| {
                (
                    renamed(name, copy),
                    price.parse::<f64>().unwrap() * (1.0 + copy as f64 / 100.0),
                )
            })
        })
        .collect();
    let prices: String = types
        .iter()
        .map(|(name, price)| format!("us-east-1,{name},{price:.6}\n"))
        .collect();
    std::fs::write(
        folder.join("prices.csv"),
        format!("region,instance_type,price\n{prices}"),
    )
    .unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let mut date = jiff::civil::Date::constant(2025, 1, 1);
    for (file, days) in [("spot.csv", 365), ("next-day.csv", 1)] {
        let mut text = String::from("zone_id,instance_type,capacity_type,price,as_of\n");
        for _ in 0..days {
            for (name, price) in types.iter().step_by(2) {
                writeln!(
                    text,
                    "use1-az1,{name},spot,{:.8},{date}",
                    price * (0.3 + random.f64() * 0.3)
                )
                .unwrap();
            }
            date = date.tomorrow().unwrap();
        }
        std::fs::write(folder.join(file), text).unwrap();
    }
}
