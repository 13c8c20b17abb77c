//! The extended resources that follow from an instance type.

use crate::input::notes::NotApplied;
use crate::model::Attribute;
use crate::request::{Range, Test};

pub const NVIDIA_GPU: &str = "nvidia.com/gpu";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    NvidiaGpu,
    AmdGpu,
    /// A node advertises as many as the attribute counts.
    Counted(Attribute),
    PodEni,
}

/// Why a resource chooses no instance type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoDevice {
    /// A node of any type can be set up with it.
    NotOfTheType,
    HugePages,
    Unknown,
}

impl NoDevice {
    pub fn reason(self) -> NotApplied {
        match self {
            Self::NotOfTheType => {
                NotApplied::harmless("it depends on how the node is set up, not on its type")
            }
            Self::HugePages => NotApplied::shortfall(
                "a node sets them aside from its memory, so add them with {memory}",
            ),
            Self::Unknown => NotApplied::shortfall(
                "the catalog does not know which types have it, so these may lack it",
            ),
        }
    }
}

pub const DEVICES: &[(&str, Device)] = &[
    (NVIDIA_GPU, Device::NvidiaGpu),
    ("amd.com/gpu", Device::AmdGpu),
    (
        "aws.amazon.com/neuron",
        Device::Counted(Attribute::NeuronDevices),
    ),
    (
        "aws.amazon.com/neurondevice",
        Device::Counted(Attribute::NeuronDevices),
    ),
    (
        "aws.amazon.com/neuroncore",
        Device::Counted(Attribute::NeuronCores),
    ),
    (
        "vpc.amazonaws.com/efa",
        Device::Counted(Attribute::EfaInterfaces),
    ),
    ("vpc.amazonaws.com/pod-eni", Device::PodEni),
];

impl Device {
    /// The device, or why the resource chooses no type.
    pub fn named(name: &str) -> Result<Self, NoDevice> {
        if let Some((_, device)) = DEVICES.iter().find(|(known, _)| *known == name) {
            return Ok(*device);
        }
        Err(match name {
            // EKS adds the address to every Windows pod.
            "ephemeral-storage" | "vpc.amazonaws.com/PrivateIPv4Address" => NoDevice::NotOfTheType,
            _ if name.starts_with("hugepages-") => NoDevice::HugePages,
            _ => NoDevice::Unknown,
        })
    }

    pub fn resource_name(self) -> &'static str {
        let found = DEVICES.iter().find(|(_, device)| *device == self);
        found.map_or("", |(name, _)| name)
    }

    pub fn has_at_least(self, count: i64) -> Test {
        let range = Range::at_least(count as f64);
        match self {
            Self::NvidiaGpu | Self::AmdGpu => Test::Between(Attribute::Gpus, range),
            Self::Counted(attribute) => Test::Between(attribute, range),
            Self::PodEni => Test::Has(Attribute::PodEni, true),
        }
    }

    pub fn is_of_maker(self) -> Option<Test> {
        let maker = Attribute::GpuMaker;
        match self {
            // KIP hands the pod any GPU of a file that names no makers.
            Self::NvidiaGpu => Some(Test::OneOfUnlessUnsaid(maker, vec!["nvidia".into()])),
            Self::AmdGpu => Some(Test::OneOf(maker, vec!["amd".into()])),
            Self::Counted(_) | Self::PodEni => None,
        }
    }
}
