//! The one table of what a type can lose beside the type that it replaces.

use std::sync::Arc;

use crate::catalog::{Store, TypeFacts};
use crate::error::Result;
use crate::model::Attribute::{self, *};
use crate::model::{Hardware, Value};

/// How two types are compared in one attribute.
#[derive(Clone, Copy)]
enum Comparison {
    /// A lower figure, or the lack of a feature, is a loss.
    AtLeast,
    /// Having it is a loss.
    AtMost,
    /// Any other value is a loss.
    Same,
    /// A spinning disk is a loss beside an SSD.
    DiskKind,
    /// A burstable type loses if its cost pays for less steady CPU.
    SteadyCpu,
}

use Comparison::*;

/// Each attribute with its comparison and its word in a table. A baseline is held against a
/// baseline, and a burst figure against a burst figure.
const LOSSES: &[(Attribute, Comparison, &str)] = &[
    (Vcpus, AtLeast, "CPU"),
    (MemoryMib, AtLeast, "memory"),
    (Arch, Same, "arch"),
    (Gpus, AtLeast, "GPU"),
    (GpuMaker, Same, "GPU"),
    (GpuModel, Same, "GPU model"),
    (GpuMemoryMib, AtLeast, "GPU memory"),
    (Accelerators, AtLeast, "accelerator"),
    (Accelerator, Same, "accelerator"),
    (LocalStorageGb, AtLeast, "disk"),
    (LocalStorageType, DiskKind, "disk"),
    (Efa, AtLeast, "EFA"),
    (BaselineVcpus, SteadyCpu, "steady CPU"),
    (Flex, AtMost, "steady CPU"),
    (Cores, AtLeast, "cores"),
    (ClockMhz, AtLeast, "clock"),
    (Generation, AtLeast, "generation"),
    (Avx2, AtLeast, "AVX2"),
    (Avx512, AtLeast, "AVX-512"),
    (Amx, AtLeast, "AMX"),
    (Sve, AtLeast, "SVE"),
    (Sve2, AtLeast, "SVE2"),
    (NetworkGbps, AtLeast, "network"),
    (NetworkMaxGbps, AtLeast, "network"),
    (EbsBaselineMbps, AtLeast, "EBS bandwidth"),
    (EbsMaxMbps, AtLeast, "EBS bandwidth"),
    (EbsBaselineIops, AtLeast, "EBS IOPS"),
    (EbsMaxIops, AtLeast, "EBS IOPS"),
    (MaxPods, AtLeast, "pods"),
    (Metal, AtLeast, "metal"),
];

pub const INSTRUCTION_SETS: &[Attribute] = &[Avx2, Avx512, Amx, Sve, Sve2];

/// The attribute that says whether a type has the part that `detail` describes.
fn part_of(detail: Attribute) -> Option<Attribute> {
    match detail {
        GpuMaker | GpuModel | GpuMemoryMib => Some(Gpus),
        Accelerator => Some(Accelerators),
        LocalStorageType => Some(LocalStorageGb),
        EbsBaselineMbps | EbsMaxMbps | EbsBaselineIops | EbsMaxIops => Some(EbsOptimized),
        _ => None,
    }
}

/// A flag counts as 0 or 1.
fn amount(hardware: &Hardware, attribute: Attribute) -> Option<f64> {
    match hardware.get(attribute)? {
        Value::Number(number) => Some(*number),
        Value::Flag(flag) => Some(u8::from(*flag).into()),
        Value::Text(_) => None,
    }
}

fn lacks_part(hardware: &Hardware, detail: Attribute) -> bool {
    part_of(detail).is_some_and(|part| amount(hardware, part) == Some(0.0))
}

/// The type that is to be replaced.
pub struct RunningType {
    facts: Arc<TypeFacts>,
    hardware: Hardware,
}

impl RunningType {
    pub fn of(store: &Store, name: &str) -> Result<Self> {
        Ok(Self {
            facts: store.known_type(name)?,
            hardware: store.hardware(name)?,
        })
    }

    /// Whether enough is known of it to promise that another type has all that it has.
    pub fn is_known(&self) -> bool {
        let basics = [Vcpus, MemoryMib, Arch, Gpus, LocalStorageGb];
        basics.iter().all(|it| self.hardware.get(*it).is_some())
    }

    /// What `other` gives up, where its cost pays for so much steady CPU. An unknown value on
    /// either side counts as lost. Of a type that is hardly known, only what is known counts.
    pub fn losses(
        &self,
        store: &Store,
        other: &TypeFacts,
        charged_millicores: i64,
    ) -> Result<Vec<Attribute>> {
        let (old, new) = (&self.hardware, &store.hardware(&other.name)?);
        let is_known = self.is_known();
        let mut lost = Vec::new();
        for &(attribute, comparison, _) in LOSSES {
            if lacks_part(old, attribute) || (!is_known && old.get(attribute).is_none()) {
                continue;
            }
            let (had, has) = (old.get(attribute), new.get(attribute));
            let is_kept = match comparison {
                AtLeast => match (amount(old, attribute), amount(new, attribute)) {
                    (Some(0.0), _) => true,
                    (Some(had), Some(has)) => has >= had,
                    _ => has == Some(&Value::Flag(true)),
                },
                AtMost => has == Some(&Value::Flag(false)) || had == Some(&Value::Flag(true)),
                // That a type has no such part at all is told by the part's own line.
                Same | DiskKind if lacks_part(new, attribute) => true,
                Same => had.is_some() && has == had,
                DiskKind => has == Some(&"ssd".into()) || had == Some(&"hdd".into()),
                SteadyCpu => {
                    let paid_for = other.steady_millicores().max(charged_millicores);
                    other.burstable != Some(true) || paid_for >= self.facts.steady_millicores()
                }
            };
            if !is_kept {
                lost.push(attribute);
            }
        }
        Ok(lost)
    }
}

/// Lost columns in a table's short words, such as `cores, AVX-512, EBS bandwidth`.
pub fn loss_words(columns: &[impl AsRef<str>]) -> String {
    let is_lost = |it: Attribute| columns.iter().any(|column| column.as_ref() == it.column());
    // Another architecture has other instruction sets, and a missing GPU has no memory.
    let goes_without_saying = |attribute: Attribute| {
        let whole = part_of(attribute).or(INSTRUCTION_SETS.contains(&attribute).then_some(Arch));
        whole.is_some_and(is_lost)
    };
    let lost = LOSSES
        .iter()
        .filter(|(it, ..)| is_lost(*it) && !goes_without_saying(*it));
    let mut words = Vec::from_iter(lost.map(|(.., word)| *word));
    words.dedup();
    words.join(", ")
}
