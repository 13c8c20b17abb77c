//! Taking a type as the model for a request.

use super::losses::INSTRUCTION_SETS;
use crate::model::{Attribute, Hardware, Value};
use crate::request::{Need, Origin, Range, Test};

use Attribute::*;

/// What starting from a type asks for.
pub const SIZE: &[Attribute] = &[Vcpus, MemoryBytes, Gpus, Accelerators, Arch, Accelerator];

/// The attributes in which every replacement, even a trade-off, must match the running node.
pub const ESSENTIALS: &[Attribute] = &[
    Vcpus,
    MemoryBytes,
    Arch,
    Gpus,
    GpuMaker,
    GpuMemoryMib,
    Accelerators,
    Accelerator,
    LocalStorageGb,
    LocalStorageType,
    Efa,
];

/// The attributes whose conditions take the place of the model's own value of `attribute`.
pub fn overridden_by(attribute: Attribute) -> Vec<Attribute> {
    match attribute {
        Accelerator => vec![Accelerators],
        GpuMaker => vec![Gpus, GpuModel, GpuMaker],
        GpuMemoryMib => vec![
            Gpus,
            GpuModel,
            GpuMemoryMib,
            GpuMemoryGb,
            GpuMemoryTotalMib,
            GpuMemoryTotalGb,
        ],
        LocalStorageType => vec![LocalStorageGb, LocalStorageType],
        NetworkMaxGbps => vec![NetworkGbps],
        EbsBaselineMbps | EbsMaxMbps => vec![EbsBaselineMbps, EbsBaselineThroughputMbs],
        EbsMaxIops => vec![EbsBaselineIops],
        MaxPods => vec![MaxPods, MaxPodsWithPrefixes],
        _ => vec![attribute],
    }
}

/// Whether the request's size came from `replace`, so that a match must have all that the node has.
pub fn asks_for_all(need: &Need) -> bool {
    let mut origins = need.constraints().map(|constraint| &constraint.origin);
    origins.any(|origin| matches!(origin, Origin::Model { setting, .. } if *setting == "replace"))
}

/// Whether the request has a filter of its own on each lost attribute, and so accepts the loss.
pub fn accepts(need: &Need, lost: &[Attribute]) -> bool {
    lost.iter().all(|attribute| {
        // Another architecture has other instruction sets, and its clock is no measure of speed.
        let is_of_the_arch = *attribute == ClockMhz || INSTRUCTION_SETS.contains(attribute);
        // The search has kept each essential that no condition overrides.
        ESSENTIALS.contains(attribute)
            || (is_of_the_arch && lost.contains(&Arch))
            || overridden_by(*attribute)
                .iter()
                .any(|it| need.constrains(*it))
    })
}

/// The test that a type passes if it has what the model has; `None` where the model has nothing.
pub fn matching(model: &Hardware, attribute: Attribute, is_exact: bool) -> Option<Test> {
    Some(match (attribute, model.get(attribute)?) {
        (Vcpus | MemoryBytes | Gpus, Value::Number(amount)) if is_exact => {
            Test::Between(attribute, Range::exactly(*amount))
        }
        (_, Value::Number(0.0) | Value::Flag(false)) => return None,
        (Accelerators, Value::Number(count)) if is_exact => {
            Test::Between(attribute, Range::exactly(*count))
        }
        (_, Value::Number(amount)) => Test::Between(attribute, Range::at_least(*amount)),
        (_, Value::Flag(true)) => Test::Has(attribute, true),
        // Any disk is as good as a spinning one.
        (LocalStorageType, Value::Text(kind)) if kind == "hdd" => return None,
        (_, Value::Text(word)) => Test::OneOf(attribute, vec![word.clone()]),
    })
}
