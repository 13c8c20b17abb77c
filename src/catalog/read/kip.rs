//! The types that a KIP export chooses among.

use rusqlite::named_params;

use crate::catalog::RegionData;
use crate::catalog::Store;
use crate::catalog::sql::Run;
use crate::error::Result;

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
        kip_memory_gib: Option<f64>,
        kip_baseline: Option<f64>,
        kip_generation: Option<String>,
        kip_gpu_types: Option<String>,
    }
}

impl Store {
    pub fn kip_candidates(&self, region: &RegionData) -> Result<Vec<KipCandidate>> {
        let params = named_params! {":region": region.id};
        self.connection
            .records(query!("read/kip_candidates"), params)
    }
}
