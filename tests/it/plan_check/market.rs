//! The types, prices and zones of us-east-1, from the catalog's views.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::support::Sandbox;

pub struct Market {
    pub types: Vec<Type>,
    /// Names by id.
    pub zones: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
pub struct Type {
    pub name: String,
    pub arch: String,
    pub category: String,
    pub vcpus: u32,
    pub gpus: u32,
    pub accelerated: u8,
    pub metal: u8,
    pub max_pods: u32,
    pub allocatable_millicores: u32,
    pub allocatable_memory_mib: u32,
    pub price: f64,
    pub baseline_vcpus: Option<f64>,
    pub credit_price: Option<f64>,
    /// The zones that offer it, each with its spot price if it has one.
    #[serde(skip)]
    pub zones: BTreeMap<String, Option<f64>>,
}

#[derive(Deserialize)]
struct Offering {
    instance_type: String,
    zone_id: String,
    zone_name: String,
    spot_price: Option<f64>,
}

const TYPES: &str = "
    SELECT instance_type AS name, iif(arch = 'x86_64', 'amd64', arch) AS arch, category, vcpus,
        iif(gpu_maker = 'nvidia', CAST(gpus AS INTEGER), 0) AS gpus,
        gpus > 0 OR accelerators > 0 AS accelerated, metal,
        max_pods, allocatable_millicores, allocatable_memory_mib,
        price, baseline_vcpus, credit_price
    FROM instance_prices
    WHERE region = 'us-east-1' AND os = 'linux' AND confirmed AND arch IN ('x86_64', 'arm64')";

const OFFERINGS: &str = "
    SELECT instance_type, zone_id, zone_name, s.price AS spot_price
    FROM offerings JOIN zones USING (region, zone_id)
    LEFT JOIN spot_prices s USING (region, zone_id, instance_type)
    WHERE region = 'us-east-1'";

/// Made-up spot prices. They differ by zone, and some pools have none.
const SPOT: &str = "zone_id,instance_type,capacity_type,price,as_of
use1-az1,c6a.large,spot,0.031,2026-12-01
use1-az2,c6a.large,spot,0.052,2026-12-01
use1-az4,c6a.large,spot,0.04,2026-12-01
use1-az1,m6a.xlarge,spot,0.11,2026-12-01
use1-az2,m6a.xlarge,spot,0.07,2026-12-01
use1-az2,m4.large,spot,0.06,2026-12-01
use1-az3,m4.large,spot,0.035,2026-12-01
use1-az4,t3a.medium,spot,0.015,2026-12-01
use1-az1,r6a.large,spot,0.12,2026-12-01
";

impl Market {
    /// Also gives the sandbox's catalog its spot prices.
    pub fn load(sandbox: &Sandbox) -> Self {
        sandbox.write("spot.csv", SPOT).run("import spot.csv").ok();
        let mut types: Vec<Type> = rows(sandbox, TYPES);
        types.sort_by(|left, right| left.name.cmp(&right.name));
        let mut zones = BTreeMap::new();
        for offering in rows::<Offering>(sandbox, OFFERINGS) {
            let found = types.binary_search_by_key(&&offering.instance_type, |one| &one.name);
            if let Ok(index) = found {
                let id = offering.zone_id.clone();
                types[index].zones.insert(id, offering.spot_price);
            }
            zones.insert(offering.zone_id, offering.zone_name);
        }
        Self { types, zones }
    }
}

fn rows<T: DeserializeOwned>(sandbox: &Sandbox, query: &str) -> Vec<T> {
    serde_json::from_str(&sandbox.pipe("sql -o json -", query).ok().stdout).unwrap()
}
