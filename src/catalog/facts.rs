//! The attributes that ranking and listing read of every match.

record! {
    /// All but the name is unknown for a type that only a price or an offering names.
    #[derive(Debug)]
    pub struct TypeFacts {
        name: String,
        arch: Option<String>,
        vcpus: Option<u32>,
        cores: Option<u32>,
        memory_mib: Option<u32>,
        gpus: Option<f64>,
        gpu_model: Option<String>,
        clock_mhz: Option<u32>,
        network_gbps: Option<f64>,
        category: Option<String>,
        generation: Option<u32>,
        current_generation: Option<bool>,
        burstable: Option<bool>,
        baseline_millicores: Option<u32>,
        quota: Option<String>,
    }
}

impl TypeFacts {
    pub fn is_described(&self) -> bool {
        self.vcpus.is_some()
    }

    /// The CPU that the type runs all the time for its list price. An unknown baseline is none.
    pub fn steady_millicores(&self) -> i64 {
        match self.burstable {
            Some(true) => self.baseline_millicores.map_or(0, i64::from),
            _ => self.vcpus.map_or(0, i64::from) * 1000,
        }
    }

    /// Whether this much CPU costs credits.
    pub fn bursts_at(&self, millicores: i64) -> bool {
        self.burstable == Some(true) && millicores > self.steady_millicores()
    }
}
