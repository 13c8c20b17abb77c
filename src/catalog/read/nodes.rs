//! Instance types as Kubernetes nodes.

use std::collections::HashMap;

use rusqlite::named_params;

use crate::catalog::sql::{Run, fill};
use crate::catalog::{Store, Tariff};
use crate::error::Result;
use crate::model::Money;
use crate::request::Label;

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
        max_pods_with_prefixes: i64,
        ipv4_per_interface: Option<i64>,
        /// Set for a burstable type.
        baseline_millicores: Option<i64>,
        is_accelerated: bool,
        is_metal: bool,
        is_xen: bool,
        gpu_maker: Option<String>,
        whole_gpus: i64,
        neuron_devices: Option<i64>,
        neuron_cores: Option<i64>,
        efa_interfaces: Option<i64>,
        has_pod_eni: bool,
        local_storage_gb: Option<i64>,
    }
}

impl Store {
    /// Of every type for which the catalog knows what it leaves for pods.
    pub fn node_facts(&self) -> Result<Vec<NodeFacts>> {
        self.connection.records(query!("read/node_facts"), [])
    }

    /// By the name of each type that has the label.
    pub fn label_of_each_type(&self, label: Label) -> Result<HashMap<String, String>> {
        record! { struct Row { name: String, value: String } }
        let sql = fill(query!("read/label_of_each_type"), &[("column", label.0)]);
        let rows: Vec<Row> = self.connection.records(&sql, [])?;
        Ok(rows.into_iter().map(|row| (row.name, row.value)).collect())
    }

    /// By family, the price of a vCPU-hour above the baseline.
    pub fn credit_rates(&self, tariff: &Tariff) -> Result<HashMap<String, Money>> {
        record! { struct Row { family: String, amount: Money } }
        let params = named_params! {
            ":region": tariff.region.id,
            ":os": tariff.market.os,
            ":currency": tariff.currency,
        };
        let rows: Vec<Row> = self
            .connection
            .records(query!("read/credit_rates"), params)?;
        Ok(rows
            .into_iter()
            .map(|row| (row.family, row.amount))
            .collect())
    }
}
