//! Splitting the cost of nodes among the pods on them.

use crate::catalog::NodeFacts;
use crate::input::machines::{Occupancy, Tenant};
use crate::model::{GIB, MIB};

/// The weights of AWS's own split cost allocation, in GiB of memory.
const VCPU_WEIGHT: f64 = 9.0;
const ACCELERATOR_WEIGHT: f64 = 90.0;

/// Each tenant's part of the nodes, by its requests against their full size. What is left of 1 is
/// idle.
pub fn shares(occupancy: &Occupancy, facts: &NodeFacts) -> Vec<f64> {
    let accelerators = facts.whole_gpus + facts.neuron_devices.unwrap_or(0);
    let of_one_node = [
        facts.vcpus as f64 * VCPU_WEIGHT,
        (facts.memory_mib * MIB) as f64 / GIB as f64,
        accelerators as f64 * ACCELERATOR_WEIGHT,
    ];
    let sizes = of_one_node.map(|weight| weight * occupancy.nodes as f64);
    let requests = Vec::from_iter(occupancy.tenants.iter().map(|it| weights(it, facts)));
    let whole: f64 = sizes.iter().sum();
    let mut shares = vec![0.0; requests.len()];
    for (resource, size) in sizes.into_iter().enumerate() {
        // Pods that take turns on a GPU may request more than there is.
        let requested: f64 = requests.iter().map(|it| it[resource]).sum();
        let scale = if requested > size {
            size / requested
        } else {
            1.0
        };
        for (share, request) in shares.iter_mut().zip(&requests) {
            *share += request[resource] * scale / whole;
        }
    }
    shares
}

fn weights(tenant: &Tenant, facts: &NodeFacts) -> [f64; 3] {
    // So many slices or cores, of which a node has `all` on its `chips`.
    let in_chips =
        |parts: i64, all: i64, chips: i64| parts as f64 * chips as f64 / all.max(1) as f64;
    let (asked, gpus) = (tenant.chips, facts.whole_gpus);
    let [devices, cores] = [facts.neuron_devices, facts.neuron_cores].map(|it| it.unwrap_or(0));
    let accelerators = in_chips(asked.gpus, asked.gpus_of_node.unwrap_or(gpus), gpus)
        + in_chips(asked.neuron_cores, cores, devices)
        + asked.neuron_devices as f64;
    let of_one_pod = [
        tenant.millicores as f64 / 1000.0 * VCPU_WEIGHT,
        tenant.memory_bytes as f64 / GIB as f64,
        accelerators * ACCELERATOR_WEIGHT,
    ];
    of_one_pod.map(|weight| weight * tenant.pods as f64)
}
