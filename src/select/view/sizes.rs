//! What a group needs to know of its types' sizes: their weights, or that they are unlike.

use crate::error::{Result, invalid};
use crate::output::numbers::figure;
use crate::select::Match;
use crate::select::flexible::MEMORY_SPREAD;

/// The largest `WeightedCapacity` that Auto Scaling takes.
const MAX_WEIGHT: u32 = 999;

pub const WEIGHTS_ARE_VCPUS: &str =
    "the weights are vCPUs, so give the group's desired, minimum and maximum size in vCPUs too";

/// Auto Scaling wants a weight for every type or for none, and as text.
pub fn weight(found: &Match) -> Result<String> {
    let name = &found.instance_type;
    let error = match found.vcpus {
        Some(vcpus @ 1..=MAX_WEIGHT) => return Ok(vcpus.to_string()),
        Some(vcpus) => invalid!("{name} has {vcpus} vCPUs, and a weight is 1 to {MAX_WEIGHT}"),
        None => invalid!("the catalog lacks the vCPU count of {name}"),
    };
    Err(error
        .at_setting("weighted")
        .advising("leave it out with {exclude}"))
}

/// Such as `2 to 8 vCPUs and 4 to 32 GiB`; `None` for types as alike as those of a flexible set.
pub fn spread(types: &[&Match]) -> Option<String> {
    let vcpus = || types.iter().filter_map(|found| found.vcpus);
    let memory_mib = || types.iter().filter_map(|found| found.memory_mib);
    let mut parts = Vec::new();
    let (fewest, most) = (vcpus().min()?, vcpus().max()?);
    if fewest < most {
        parts.push(format!("{fewest} to {most} vCPUs"));
    }
    let (smallest, largest) = (memory_mib().min()?, memory_mib().max()?);
    if largest > smallest * u64::from(MEMORY_SPREAD) {
        let [smallest, largest] = [smallest, largest].map(|mib| figure(mib as f64 / 1024.0));
        parts.push(format!("{smallest} to {largest} GiB"));
    }
    (!parts.is_empty()).then(|| parts.join(" and "))
}
