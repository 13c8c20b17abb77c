//! The five blocks in which EC2 lists GPUs and other accelerators.

use serde::Deserialize;

use crate::model::words::kebab;
use crate::model::{Attribute, Hardware, MIB, TypeName, Value};

#[derive(Debug, Default, Deserialize)]
pub struct Chips {
    #[serde(rename = "Gpus", alias = "Fpgas")]
    #[serde(alias = "Accelerators", alias = "NeuronDevices")]
    pub devices: Option<Vec<Chip>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Chip {
    pub name: Option<String>,
    pub manufacturer: Option<String>,
    pub count: Option<u32>,
    pub gpu_partition_size: Option<f64>,
    pub logical_gpu_count: Option<u32>,
    pub memory_info: Option<ChipMemory>,
    pub core_info: Option<Cores>,
}

#[derive(Debug, Deserialize)]
pub struct ChipMemory {
    #[serde(rename = "SizeInMiB")]
    pub size_in_mib: Option<u32>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Cores {
    pub count: Option<u32>,
}

pub fn clear_chips(hardware: &mut Hardware) {
    use Attribute::*;
    for count in [Gpus, Accelerators, NeuronCores] {
        hardware.set(count, 0);
    }
    let of_gpus = [GpuModel, GpuMaker, GpuMemoryMib, GpuMemoryGb];
    let of_others = [
        Accelerator,
        AcceleratorMaker,
        AcceleratorType,
        AcceleratorListedAs,
        AcceleratorMemoryMib,
    ];
    for attribute in of_gpus.into_iter().chain(of_others) {
        hardware.erase(attribute);
    }
}

/// A figure that a whole record lacks becomes unknown. One that a trimmed record lacks is kept.
pub fn add_chips(hardware: &mut Hardware, block: &'static str, chips: &[Chip], is_whole: bool) {
    let Some(first) = chips.first() else { return };
    for (&attribute, value) in describe(block, first, chips, is_whole).stated() {
        if is_whole || value.is_some() {
            hardware.set_or_erase(attribute, value.clone());
        }
    }
}

fn describe(block: &'static str, first: &Chip, chips: &[Chip], is_whole: bool) -> Hardware {
    use Attribute::*;
    let mut said = Hardware::default();
    let name = first.name.as_deref().map(kebab);
    let mut maker = first.manufacturer.as_deref().map(kebab);
    let memory_mib = first.memory_info.as_ref().and_then(|it| it.size_in_mib);
    let is_trainium = name.as_ref().is_some_and(|it| it.starts_with("trainium"));
    if block == "gpu" && !is_trainium {
        said.set_or_erase(Gpus, chips.iter().map(Chip::gpus).sum::<Option<f64>>());
        said.set_or_erase(GpuModel, name);
        said.set_or_erase(GpuMaker, maker);
        said.set_or_erase(GpuMemoryMib, memory_mib);
        said.set_or_erase(GpuMemoryGb, memory_mib.map(advertised_gb));
        return said;
    }
    let count: Option<f64> = chips.iter().map(|chip| chip.count.map(f64::from)).sum();
    if is_trainium || block == "neuron" {
        maker = Some("aws".into());
    }
    let kind = match block {
        _ if is_trainium => "training",
        "neuron" => "inference",
        other => other,
    };
    if maker.as_deref() == Some("aws") {
        let cores: Option<f64> = chips.iter().map(Chip::neuron_cores).sum();
        said.set_or_erase(NeuronCores, cores);
    }
    said.set_or_erase(Accelerators, count);
    said.set_or_erase(AcceleratorMaker, maker);
    // Without its name, a Neuron device may be of either kind.
    said.set_or_erase(
        AcceleratorType,
        (is_whole || name.is_some()).then_some(kind),
    );
    said.set_or_erase(Accelerator, name);
    said.set_or_erase(AcceleratorListedAs, is_whole.then_some(block));
    said.set_or_erase(AcceleratorMemoryMib, memory_mib);
    said
}

impl Chip {
    fn neuron_cores(&self) -> Option<f64> {
        let each = self.core_info.as_ref()?.count?;
        Some(f64::from(self.count?) * f64::from(each))
    }

    /// A shared GPU has a count of 0 and a partition size.
    fn gpus(&self) -> Option<f64> {
        match self.count? {
            0 => Some(self.gpu_partition_size? * f64::from(self.logical_gpu_count.unwrap_or(1))),
            count => Some(count.into()),
        }
    }
}

/// EC2 reports some cards in whole GiB (T4: 16,384 MiB) and others in decimal GB (L4: 22,888 MiB).
fn advertised_gb(mib: u32) -> u32 {
    let decimal = f64::from(mib) * MIB as f64 / 1e9;
    match mib % 1024 {
        0 => mib / 1024,
        _ if (decimal - decimal.round()).abs() < 0.01 => decimal.round() as u32,
        _ => mib.div_ceil(1024),
    }
}

pub fn correct_trainium(name: &TypeName, hardware: &mut Hardware, is_whole: bool) {
    // trn2u lists no accelerator, yet must not pass for a plain machine. Its count stays unknown.
    if let Some(("trn", generation)) = name.category_and_generation()
        && is_whole
        && hardware.get(Attribute::Accelerator).is_none()
    {
        let chip = match generation {
            ..=1 => "trainium".into(),
            _ => format!("trainium{generation}"),
        };
        hardware.set(Attribute::Accelerator, chip);
        hardware.set(Attribute::AcceleratorMaker, "aws");
        hardware.set(Attribute::AcceleratorType, "training");
        hardware.erase(Attribute::Accelerators);
        hardware.erase(Attribute::NeuronCores);
    }
    // 512 GiB on one Trainium2 chip is several times its successor's memory, so it is not believed.
    if hardware.get(Attribute::Accelerator) == Some(&Value::from("trainium2"))
        && hardware.get(Attribute::AcceleratorMemoryMib) == Some(&Value::from(524_288))
    {
        hardware.erase(Attribute::AcceleratorMemoryMib);
    }
}
