//! What a node leaves for pods, and what a pod takes of it.

use std::fmt::{self, Display};

use super::offers::NodeOffer;
use super::options::PlanOptions;
use crate::catalog::NodeFacts;
use crate::input::Device;
use crate::input::cluster::{Cluster, DEFAULT_VOLUME_GIB, Disk, Kubelet, NodePool, Pods};
use crate::model::{Arch, Attribute, GIB, MIB, Resource};
use crate::output::figure;
use crate::request::{Credits, Request};

const EPHEMERAL_STORAGE: &str = "ephemeral-storage";
const AUTO_MODE_PODS: i64 = 110;
const MEMORY_EVICTION_BYTES: i64 = 100 * MIB;
/// More than any cluster asks for.
pub const UNLIMITED: i64 = i64::MAX;

/// A resource that pods take from a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Cpu,
    Memory,
    Pods,
    Disk,
    Device(Device),
}

impl Dimension {
    /// CPU, memory and pod slots, and whatever else some pod asks for and some node limits.
    pub fn all_of(cluster: &Cluster) -> Vec<Self> {
        let limits_disk = cluster.pools.iter().any(|pool| pool.disk.is_some());
        let mut all = vec![Self::Cpu, Self::Memory, Self::Pods];
        let pods = cluster.workloads.iter().chain(&cluster.daemons);
        let resources = pods.flat_map(|pods| pods.requests.resources());
        for dimension in resources.filter_map(Self::of) {
            if !all.contains(&dimension) && (dimension != Self::Disk || limits_disk) {
                all.push(dimension);
            }
        }
        all
    }

    pub fn of(resource: &Resource) -> Option<Self> {
        match resource {
            Resource::Cpu => Some(Self::Cpu),
            Resource::Memory => Some(Self::Memory),
            Resource::Named(name) if name == EPHEMERAL_STORAGE => Some(Self::Disk),
            Resource::Named(name) => Device::named(name).ok().map(Self::Device),
        }
    }

    /// What one of the pods takes.
    pub fn demand(self, pods: &Pods) -> i64 {
        if self == Self::Pods {
            return 1;
        }
        let resources = pods.requests.resources();
        let own = resources.filter(|resource| Self::of(resource) == Some(self));
        let amounts = own.filter_map(|resource| pods.requests.get(resource));
        amounts.fold(0, i64::saturating_add)
    }

    /// An amount as a Kubernetes quantity.
    pub fn quantity(self, amount: i64) -> String {
        let in_units = |unit: i64| figure(amount as f64 / unit as f64);
        match self {
            Self::Cpu => in_units(1000),
            Self::Memory | Self::Disk if amount % GIB == 0 => in_units(GIB) + "Gi",
            Self::Memory | Self::Disk => format!("{}Mi", amount / MIB),
            Self::Pods | Self::Device(_) => amount.to_string(),
        }
    }
}

impl Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "CPU",
            Self::Memory => "memory",
            Self::Pods => "pod slots",
            Self::Disk => EPHEMERAL_STORAGE,
            Self::Device(device) => device.resource_name(),
        })
    }
}

/// A node of one offer, as its pool and the options set it up.
#[derive(Clone, Copy)]
pub struct NodeSetup<'a> {
    pub offer: &'a NodeOffer,
    pub pool: &'a NodePool,
    pub options: &'a PlanOptions,
    pub filters: &'a Request,
}

impl NodeSetup<'_> {
    /// Below zero where the reserves exceed what there is. The kubelet would not start there.
    pub fn allocatable(self, dimension: Dimension) -> i64 {
        let (facts, kubelet) = (&self.offer.facts, &self.pool.kubelet);
        match dimension {
            Dimension::Cpu => {
                let reserved = kubelet.kube_reserved.millicores;
                let left = reserved.map(|reserved| facts.vcpus * 1000 - reserved);
                let left = left.unwrap_or(facts.allocatable_millicores);
                left.saturating_sub(kubelet.system_reserved.millicores.unwrap_or(0))
            }
            Dimension::Memory => self.memory_bytes(),
            Dimension::Pods => self.pod_slots(),
            Dimension::Disk => match self.pool.disk {
                Some(disk) => left_of_disk(disk_bytes(disk, facts), kubelet),
                None => UNLIMITED,
            },
            Dimension::Device(device) => devices(facts, device),
        }
    }

    /// What the plan may fill: the allocatable amount, less the headroom.
    pub fn usable(self, dimension: Dimension) -> i64 {
        let allocatable = self.allocatable(dimension);
        let percent = 100.0 - self.options.headroom_percent;
        let less_headroom = (allocatable as f64 * percent / 100.0).floor() as i64;
        match dimension {
            Dimension::Cpu => less_headroom.min(self.affordable_millicores()),
            Dimension::Memory => less_headroom,
            _ => allocatable,
        }
    }

    /// The CPU that a burstable node may be loaded with under `--credits` and `--max-price`.
    fn affordable_millicores(self) -> i64 {
        let Some(baseline) = self.offer.facts.baseline_millicores else {
            return UNLIMITED;
        };
        let max_price = self.filters.pricing.max_price;
        match (self.filters.credit_mode(), self.offer.credit_rate) {
            (Credits::Ignore, _) => UNLIMITED,
            (Credits::Baseline, _) | (Credits::Unlimited, None) => baseline,
            (Credits::Unlimited, Some(rate)) => max_price.map_or(UNLIMITED, |max| {
                let spare = (max - self.offer.cost).0.saturating_mul(1000);
                baseline.saturating_add(spare / rate.0.max(1))
            }),
        }
    }

    /// The pods that the node has addresses for.
    pub fn addressable_pods(self) -> i64 {
        let facts = &self.offer.facts;
        if self.filters.need.has_prefix_delegation {
            return facts.max_pods_with_prefixes;
        }
        match facts.ipv4_per_interface {
            // Windows uses one network interface.
            Some(addresses) if self.offer.os.is_windows() => addresses - 1,
            _ => facts.max_pods,
        }
    }

    fn pod_slots(self) -> i64 {
        let kubelet = &self.pool.kubelet;
        let per_core = kubelet.pods_per_core.filter(|_| !self.pool.is_bottlerocket);
        let caps = [
            per_core.map(|pods| i64::from(pods) * self.offer.facts.vcpus),
            self.pool.is_auto_mode().then_some(AUTO_MODE_PODS),
            self.options.max_pods.map(i64::from),
        ];
        let slots = kubelet.max_pods.map(i64::from);
        let slots = slots.unwrap_or_else(|| self.addressable_pods());
        caps.into_iter().flatten().fold(slots, i64::min)
    }

    /// With no kubelet settings, this is the catalog's `allocatable_memory_mib`.
    fn memory_bytes(self) -> i64 {
        let (facts, kubelet) = (&self.offer.facts, &self.pool.kubelet);
        let capacity = memory_capacity_bytes(facts);
        let stated_pods = kubelet.max_pods.filter(|_| self.pool.is_bottlerocket);
        let pods = stated_pods.map_or(facts.max_pods, i64::from);
        let eviction = kubelet.memory_eviction.map(|it| it.of(capacity));
        let reserves = [
            (kubelet.kube_reserved.memory_bytes).unwrap_or((11 * pods + 255) * MIB),
            kubelet.system_reserved.memory_bytes.unwrap_or(0),
            eviction.unwrap_or(MEMORY_EVICTION_BYTES),
        ];
        reserves.into_iter().fold(capacity, i64::saturating_sub)
    }

    /// What one node counts against its pool's limit on a resource.
    pub fn against_limit(self, resource: &Resource) -> i64 {
        let facts = &self.offer.facts;
        match (Dimension::of(resource), resource.name()) {
            (Some(Dimension::Cpu), _) => facts.vcpus * 1000,
            (Some(Dimension::Memory), _) => memory_capacity_bytes(facts),
            (Some(Dimension::Disk), _) => match self.pool.disk {
                Some(disk) => disk_bytes(disk, facts),
                None => DEFAULT_VOLUME_GIB * GIB,
            },
            (Some(Dimension::Device(Device::PodEni)), _) => 0,
            (Some(Dimension::Device(device)), _) => devices(facts, device),
            (_, "nodes") => 1,
            (_, "pods") => self.pod_slots(),
            _ => 0,
        }
    }

    /// The smallest root volume, in GiB, that leaves pods so much ephemeral storage.
    pub fn volume_gib_for(self, bytes: i64) -> i64 {
        const LARGEST_GIB: i64 = 64 << 10;
        let holds = |gib: &i64| left_of_disk(gib * GIB, &self.pool.kubelet) >= bytes;
        (DEFAULT_VOLUME_GIB..LARGEST_GIB)
            .find(holds)
            .unwrap_or(LARGEST_GIB)
    }
}

/// What the kernel sees, as Karpenter estimates it.
fn memory_capacity_bytes(facts: &NodeFacts) -> i64 {
    let firmware_mib = if facts.arch == Arch::Arm64.as_str() {
        64
    } else {
        0
    };
    (facts.memory_mib - firmware_mib) * 925 / 1000 * MIB
}

fn disk_bytes(disk: Disk, facts: &NodeFacts) -> i64 {
    match facts.local_storage_gb {
        Some(gb) if gb > 0 && disk.prefers_instance_store => gb * 1_000_000_000,
        _ => disk.volume_bytes,
    }
}

fn left_of_disk(bytes: i64, kubelet: &Kubelet) -> i64 {
    let reserves = [
        kubelet.kube_reserved.disk_bytes.unwrap_or(GIB),
        kubelet.system_reserved.disk_bytes.unwrap_or(0),
        kubelet.disk_eviction.map_or(bytes / 10, |it| it.of(bytes)),
    ];
    reserves.into_iter().fold(bytes, i64::saturating_sub)
}

fn devices(facts: &NodeFacts, device: Device) -> i64 {
    let gpus_by = |maker| (facts.gpu_maker.as_deref() == Some(maker)).then_some(facts.whole_gpus);
    let count = match device {
        Device::NvidiaGpu => gpus_by("nvidia"),
        Device::AmdGpu => gpus_by("amd"),
        Device::Counted(Attribute::NeuronDevices) => facts.neuron_devices,
        Device::Counted(Attribute::NeuronCores) => facts.neuron_cores,
        Device::Counted(Attribute::EfaInterfaces) => facts.efa_interfaces,
        Device::Counted(_) => None,
        Device::PodEni => facts.has_pod_eni.then_some(UNLIMITED),
    };
    count.unwrap_or(0)
}
