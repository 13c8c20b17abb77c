//! Instance types as Kubernetes nodes.

use std::collections::HashMap;

use crate::catalog::sql::Run;
use crate::catalog::{Store, Tariff};
use crate::error::Result;
use crate::model::Money;

record! {
    #[derive(Debug)]
    pub struct NodeFacts {
        id: i64,
        name: String,
        family: String,
        arch: String,
        generation: Option<u32>,
        quota: Option<String>,
        vcpus: i64,
        memory_mib: i64,
        allocatable_millicores: i64,
        max_pods: i64,
        ipv4_per_interface: Option<i64>,
        /// Set for a burstable type.
        baseline_millicores: Option<i64>,
        is_accelerated: bool,
        is_metal: bool,
        is_xen: bool,
        is_nitro: bool,
        gpu_maker: Option<String>,
        whole_gpus: i64,
        neuron_devices: Option<i64>,
        neuron_cores: Option<i64>,
        efa_interfaces: Option<i64>,
        has_pod_eni: bool,
        local_storage_gb: Option<i64>,
        ebs_attachments: Option<i64>,
        /// Network interfaces take none of the attachments. False where that is unknown.
        has_dedicated_ebs_limit: bool,
    }
}

impl Store {
    /// Of every type for which the catalog knows what it leaves for pods.
    pub fn node_facts(&self) -> Result<Vec<NodeFacts>> {
        self.connection.records(query!("read/node_facts"), [])
    }

    /// By family, the price of a vCPU-hour above the baseline.
    pub fn credit_rates(&self, tariff: &Tariff) -> Result<HashMap<String, Money>> {
        let select =
            "SELECT family, amount FROM credit_rate WHERE (region_id, os_id, currency) = (?, ?, ?)";
        let key = (tariff.region.id, tariff.market.os, tariff.currency);
        self.connection.pairs(select, key)
    }
}
