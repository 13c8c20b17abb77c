//! What a node leaves for pods, and what a pod takes of it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::offers::NodeOffer;
use super::options::PlanOptions;
use crate::catalog::NodeFacts;
use crate::input::cluster::{
    Cluster, DEFAULT_VOLUME_GIB, Disk, ImageFamily, Kubelet, NodePool, Pods, VpcCni,
    WINDOWS_VOLUME_GIB,
};
use crate::input::{DEVICES, Device};
use crate::model::{Arch, Attribute, GIB, MIB, Resource};
use crate::output::figure;
use crate::request::{Credits, Request};

const EPHEMERAL_STORAGE: &str = "ephemeral-storage";
/// The kubelet's own default, which Auto Mode keeps to, and Karpenter on Windows.
const USUAL_MAX_PODS: i64 = 110;
/// A type's default `maxPods` has so many slots beyond its addresses, for `aws-node` and `kube-proxy`.
const HOST_NETWORK_SLOTS: i64 = 2;
const ADDRESSES_IN_A_PREFIX: i64 = 16;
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
    /// EBS attachments.
    Volumes,
    Device(Device),
    /// Each pod takes one, unless it is on the host's network.
    Addresses,
}

impl Dimension {
    /// CPU, memory and pod slots, and whatever else some pod asks for and some node limits.
    /// Addresses come last.
    pub fn all_of(cluster: &Cluster) -> Vec<Self> {
        let limits_disk = cluster.pools.iter().any(|pool| pool.disk().is_some());
        let mut all = vec![Self::Cpu, Self::Memory, Self::Pods];
        let pods = || cluster.workloads.iter().chain(&cluster.daemons);
        if pods().any(|pods| Self::Volumes.demand(pods) > 0) {
            all.push(Self::Volumes);
        }
        let resources = pods().flat_map(|pods| pods.requests.resources());
        for dimension in resources.filter_map(Self::of) {
            if !all.contains(&dimension) && (dimension != Self::Disk || limits_disk) {
                all.push(dimension);
            }
        }
        all.push(Self::Addresses);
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
        match self {
            Self::Pods => return 1,
            Self::Addresses => return i64::from(!pods.scheduling.is_on_host_network),
            Self::Volumes => return pods.scheduling.volumes.ebs_attachments,
            _ => {}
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
            _ => amount.to_string(),
        }
    }
}

impl Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "CPU",
            Self::Memory => "memory",
            Self::Pods => "pod slots",
            Self::Addresses => "pod addresses",
            Self::Volumes => "EBS attachments",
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
    /// `None` if the input lacks `aws-node`.
    pub cni: Option<VpcCni>,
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
            // A `maxPods` above what the VPC CNI can serve means that another plugin runs.
            Dimension::Addresses if self.max_pods() > self.addressable_pods() => self.max_pods(),
            Dimension::Addresses => self.addresses(),
            Dimension::Volumes => self.ebs_attachments(),
            Dimension::Disk => match self.pool.disk() {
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
            Dimension::Memory | Dimension::Pods | Dimension::Addresses => less_headroom,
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

    fn has_prefixes(self) -> bool {
        let is_set = self.cni.is_some_and(|cni| cni.has_prefixes);
        (is_set || self.filters.need.has_prefix_delegation) && self.offer.facts.is_nitro
    }

    /// The most network interfaces that the VPC CNI attaches, and the addresses that each has for pods.
    fn interfaces(self) -> (i64, i64) {
        let facts = &self.offer.facts;
        let on_all = facts.max_pods - HOST_NETWORK_SLOTS;
        let on_each = facts
            .ipv4_per_interface
            .map_or(on_all, |all| all - 1)
            .max(1);
        let mut count = on_all / on_each;
        if self.offer.os.is_windows() {
            count = 1;
        } else if let Some(most) = self.cni.and_then(|cni| cni.max_interfaces) {
            count = count.min(most);
        }
        if self.has_prefixes() {
            return (count, on_each * ADDRESSES_IN_A_PREFIX);
        }
        (count, on_each)
    }

    /// The addresses that the VPC CNI can give to pods.
    fn addresses(self) -> i64 {
        let (interfaces, on_each) = self.interfaces();
        // `aws-node` runs on neither of these.
        let is_without_it = self.offer.os.is_windows() || self.pool.is_auto_mode();
        let cni = self.cni.filter(|_| !is_without_it).unwrap_or_default();
        let has_trunk = cni.has_trunk && self.offer.facts.has_pod_eni;
        let reserved = i64::from(cni.has_custom_networking) + i64::from(has_trunk);
        (interfaces - reserved).max(0) * on_each
    }

    /// The pods that the node has addresses for, with those of EKS on the host's network.
    pub fn addressable_pods(self) -> i64 {
        if self.offer.os.is_windows() {
            return self.addresses();
        }
        self.addresses() + HOST_NETWORK_SLOTS
    }

    /// The `maxPods` that the plan counts on.
    pub fn max_pods(self) -> i64 {
        let addressable = self.addressable_pods();
        let max_pods = match self.pool.kubelet.max_pods.map(i64::from) {
            Some(stated) if self.cni.is_some() => stated.min(addressable),
            Some(stated) => stated,
            None if self.has_prefixes() => addressable.min(managed_cap(&self.offer.facts)),
            None => addressable,
        };
        max_pods.min(self.options.max_pods.map_or(UNLIMITED, i64::from))
    }

    /// Whether Karpenter would give the node another `maxPods`. It knows neither of prefixes nor
    /// of custom networking. Auto Mode has no such setting, and Windows counts addresses by itself.
    pub fn needs_max_pods(self) -> bool {
        let (pool, offer) = (self.pool, self.offer);
        if pool.is_auto_mode() || offer.os.is_windows() || pool.kubelet.computes_max_pods {
            return false;
        }
        let stated = pool.kubelet.max_pods.map(i64::from);
        self.max_pods() != stated.unwrap_or(offer.facts.max_pods)
    }

    fn pod_slots(self) -> i64 {
        let (pool, facts) = (self.pool, &self.offer.facts);
        let mut slots = self.max_pods();
        if let Some(per_core) = pool.kubelet.pods_per_core
            && pool.image_family() != ImageFamily::Bottlerocket
        {
            slots = slots.min(i64::from(per_core) * facts.vcpus);
        }
        if pool.is_auto_mode() {
            slots = slots.min(USUAL_MAX_PODS);
        }
        // Without a NodePool, the node is taken to be a managed group's.
        if pool.name.is_none() {
            slots = slots.min(managed_cap(facts));
        }
        slots
    }

    /// The volumes that pods can attach, beside the node's own.
    fn ebs_attachments(self) -> i64 {
        // The EBS CSI driver's limits for a type that it does not know, and for any before Nitro.
        const USUAL_LIMIT: i64 = 27;
        const XEN_LIMIT: i64 = 39;

        let facts = &self.offer.facts;
        let mut limit = facts.ebs_attachments.unwrap_or(USUAL_LIMIT);
        if facts.is_xen {
            limit = limit.min(XEN_LIMIT);
        } else if !facts.has_dedicated_ebs_limit {
            // The limit allows for the primary interface. The CNI adds those that a full node
            // needs, and keeps one more ready.
            let (interfaces, on_each) = self.interfaces();
            let reserved = interfaces - self.addresses() / on_each;
            let when_full = reserved + (self.pod_slots() + on_each - 1) / on_each + 1;
            limit -= interfaces.min(when_full) - 1;
        }
        let own_volumes = self.pool.class.as_ref().map_or(1, |it| it.volume_count);
        (limit - own_volumes).max(0)
    }

    /// The extended resources that the node advertises, where their number is known.
    pub fn devices(self) -> BTreeMap<String, i64> {
        let counts = DEVICES
            .iter()
            .map(|&(_, device)| (device, devices(&self.offer.facts, device)));
        let known = counts.filter(|(_, count)| (1..UNLIMITED).contains(count));
        known
            .map(|(device, count)| (device.resource_name().into(), count))
            .collect()
    }

    /// With no kubelet settings, this is the catalog's `allocatable_memory_mib`.
    fn memory_bytes(self) -> i64 {
        let (facts, kubelet) = (&self.offer.facts, &self.pool.kubelet);
        let capacity = memory_capacity_bytes(facts);
        // Amazon Linux reserves memory by the type's addresses, and these two by `maxPods`.
        let pods = match self.pool.image_family() {
            ImageFamily::Bottlerocket => self.max_pods(),
            ImageFamily::Windows(_) => kubelet.max_pods.map_or(USUAL_MAX_PODS, i64::from),
            _ => facts.max_pods,
        };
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
            (Some(Dimension::Disk), _) => match self.pool.disk() {
                Some(disk) => disk_bytes(disk, facts),
                None => self.default_volume_gib() * GIB,
            },
            (Some(Dimension::Device(Device::PodEni)), _) => 0,
            (Some(Dimension::Device(device)), _) => devices(facts, device),
            (_, "nodes") => 1,
            (_, "pods") => self.pod_slots(),
            _ => 0,
        }
    }

    /// Without a node class.
    pub fn default_volume_gib(self) -> i64 {
        if self.offer.os.is_windows() {
            WINDOWS_VOLUME_GIB
        } else {
            DEFAULT_VOLUME_GIB
        }
    }

    /// The smallest root volume, in GiB, that leaves pods so much ephemeral storage.
    pub fn volume_gib_for(self, bytes: i64) -> i64 {
        const LARGEST_GIB: i64 = 64 << 10;
        let holds = |gib: &i64| left_of_disk(gib * GIB, &self.pool.kubelet) >= bytes;
        (self.default_volume_gib()..LARGEST_GIB)
            .find(holds)
            .unwrap_or(LARGEST_GIB)
    }
}

/// The most pods that a managed group allows on a node, whatever its addresses.
fn managed_cap(facts: &NodeFacts) -> i64 {
    if facts.vcpus > 30 {
        250
    } else {
        USUAL_MAX_PODS
    }
}

/// The pod slots that a managed group gives a node unless it is told otherwise.
pub fn managed_max_pods(facts: &NodeFacts) -> i64 {
    facts.max_pods.min(managed_cap(facts))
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
