//! Taking a type as the model for a request.

use crate::model::{Attribute, Hardware, Value};
use crate::request::{Range, Test};

use Attribute::*;

/// What starting from a type asks for.
pub const SIZE: &[Attribute] = &[Vcpus, MemoryBytes, Gpus, Accelerators, Arch, Accelerator];

/// What a safe replacement keeps.
pub const WHOLE: &[Attribute] = &[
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
        _ => vec![attribute],
    }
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
