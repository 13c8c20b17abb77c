//! Taking a type as the model for a request, and what another type gives up beside it.

use crate::catalog::TypeFacts;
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

fn falls_short(model: &Hardware, other: &Hardware, attribute: Attribute) -> bool {
    if matching(model, attribute, false).is_none() {
        return false;
    }
    match (model.get(attribute), other.get(attribute)) {
        (Some(Value::Number(wanted)), Some(Value::Number(amount))) => amount < wanted,
        // Having no card or disk at all is already told by the count.
        (_, None) if attribute == GpuMaker => other.get(Gpus) != Some(&Value::Number(0.0)),
        (_, None) if attribute == LocalStorageType => {
            other.get(LocalStorageGb) != Some(&Value::Number(0.0))
        }
        (wanted, value) => value != wanted,
    }
}

/// Whether enough is known of the model for [`losses`] to be whole.
pub fn is_known(model: &Hardware) -> bool {
    [Vcpus, MemoryBytes, Arch, Gpus, LocalStorageGb]
        .iter()
        .all(|attribute| model.get(*attribute).is_some())
}

/// The columns in which `other` falls short of the model. What is unknown of it counts as lost.
pub fn losses(model: &Hardware, other: &Hardware) -> Vec<&'static str> {
    let lost = WHOLE
        .iter()
        .filter(|attribute| falls_short(model, other, **attribute));
    lost.map(|attribute| attribute.as_shown().column())
        .collect()
}

/// Whether a burstable type, at the CPU that its cost pays for, runs slower than the model.
pub fn loses_steady_cpu(model: &TypeFacts, other: &TypeFacts, charged_millicores: i64) -> bool {
    let paid_for = other.steady_millicores().max(charged_millicores);
    other.burstable == Some(true) && paid_for < model.steady_millicores()
}
