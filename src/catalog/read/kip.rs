//! The types that a KIP export chooses among.

use crate::catalog::sql::Run;
use crate::catalog::{RegionData, Store};
use crate::error::Result;

record! {
    pub struct KipCandidate {
        type_id: i64,
        name: String,
        quota: Option<String>,
        arch: Option<String>,
        /// Only a KIP file describes it.
        is_from_kip: bool,
        vcpus: Option<u32>,
        memory_gib: Option<f64>,
        burstable: bool,
        /// In vCPUs.
        baseline: Option<f64>,
        generation: String,
        gpus: u32,
        /// The count of each model, as a JSON object.
        gpu_types: String,
        has_amd_card: bool,
    }
}

impl Store {
    pub fn kip_candidates(&self, region: &RegionData) -> Result<Vec<KipCandidate>> {
        self.connection
            .records(query!("read/kip_candidates"), [region.id])
    }
}
