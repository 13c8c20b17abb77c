//! The types that a KIP export chooses among.

use rusqlite::named_params;

use crate::catalog::RegionData;
use crate::catalog::Store;
use crate::catalog::sql::Run;
use crate::error::Result;
use crate::model::{Currency, Grain, Market, Moment, Money, Os, ZoneSet};

record! {
    pub struct KipCandidate {
        type_id: i64,
        name: String,
        quota: Option<String>,
        gpu_maker: Option<String>,
        arch: Option<String>,
        source: Option<String>,
        vcpus: Option<u32>,
        memory_bytes: Option<i64>,
        gpus: Option<f64>,
        gpu_model: Option<String>,
        burstable: Option<bool>,
        baseline_millicores: Option<u32>,
        current_generation: Option<bool>,
        as_of: Moment,
        zone_bits: Option<ZoneSet>,
        spot_price: Option<Money>,
        confirmed: bool,
        kip_memory_gib: Option<f64>,
        kip_baseline: Option<f64>,
        kip_generation: Option<String>,
        kip_gpu_types: Option<String>,
    }
}

impl Store {
    pub fn kip_candidates(&self, region: &RegionData, zones: ZoneSet) -> Result<Vec<KipCandidate>> {
        let spot_grain = region.grain_in_use(Market::spot(Os::Linux), Currency::USD);
        let params = named_params! {
            ":region": region.id,
            ":scope": zones,
            ":has_zonal_spot": spot_grain == Some(Grain::Zone),
        };
        self.connection
            .records(query!("read/kip_candidates"), params)
    }
}
