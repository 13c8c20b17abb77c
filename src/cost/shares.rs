//! Splitting the cost of nodes among the pods on them.

use crate::catalog::TypeFacts;
use crate::input::machines::{Occupancy, Tenant};
use crate::model::{GIB, MIB};

/// The weights of AWS's own split cost allocation, in GiB of memory.
const VCPU_WEIGHT: f64 = 9.0;
const GPU_WEIGHT: f64 = 90.0;

/// Each tenant's part of the nodes, by its requests against their full size. What is left of 1 is
/// idle. `None` where the catalog lacks the size of the type.
pub fn shares(occupancy: &Occupancy, facts: &TypeFacts) -> Option<Vec<f64>> {
    let of_one_node = [
        f64::from(facts.vcpus?) * VCPU_WEIGHT,
        f64::from(facts.memory_mib?) * MIB as f64 / GIB as f64,
        facts.gpus.unwrap_or(0.0) * GPU_WEIGHT,
    ];
    let sizes = of_one_node.map(|weight| weight * occupancy.nodes as f64);
    let requests = Vec::from_iter(occupancy.tenants.iter().map(weights));
    let whole: f64 = sizes.iter().sum();
    let mut shares = vec![0.0; requests.len()];
    for (resource, size) in sizes.into_iter().enumerate() {
        // Pods that take turns on a GPU request more than there is.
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
    Some(shares)
}

fn weights(tenant: &Tenant) -> [f64; 3] {
    let of_one_pod = [
        tenant.millicores as f64 / 1000.0 * VCPU_WEIGHT,
        tenant.memory_bytes as f64 / GIB as f64,
        tenant.gpus as f64 * GPU_WEIGHT,
    ];
    of_one_pod.map(|weight| weight * tenant.pods as f64)
}
