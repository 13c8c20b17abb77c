//! EC2's description of an instance type, saved or live, and what we make of its oddities.
//!
//! To read a new attribute, add its field to `shapes` and a line that sets it below.

use serde::Deserialize;

use super::chips::{Chips, add_chips, clear_chips, correct_trainium};
use crate::error::{Result, bail};
use crate::model::words::kebab;
use crate::model::{Arch, Attribute, AttributeSource, DescribedType, Hardware, MIB, TypeName};

/// Hands the fields that we read to another macro, each struct with the SDK's name for it.
/// Their definitions are made from this list here, and their conversion in `fetch::aws::rows`.
macro_rules! shapes {
    ($generate:ident) => {
        $generate! {
            Description from InstanceTypeInfo {
                instance_type: String,
                current_generation: bool,
                free_tier_eligible: bool,
                supported_usage_classes: Vec<String>,
                supported_virtualization_types: Vec<String>,
                bare_metal: bool,
                hypervisor: String,
                burstable_performance_supported: bool,
                hibernation_supported: bool,
                nitro_enclaves_support: String,
                nitro_tpm_support: String,
                auto_recovery_supported: bool,
                dedicated_hosts_supported: bool,
                supported_boot_modes: Vec<String>,
                supported_root_device_types: Vec<String>,
                placement_group_info: Placement,
                instance_storage_supported: bool,
                processor_info: Processor,
                v_cpu_info: VCpus,
                memory_info: Memory,
                instance_storage_info: Storage,
                ebs_info: Ebs,
                network_info: Network,
                gpu_info: Chips,
                fpga_info: Chips,
                inference_accelerator_info: Chips,
                media_accelerator_info: Chips,
                neuron_info: Chips,
            }
            Processor from ProcessorInfo {
                supported_architectures: Vec<String>,
                sustained_clock_speed_in_ghz: f64,
                manufacturer: String,
                supported_features: Vec<String>,
            }
            Placement from PlacementGroupInfo {
                supported_strategies: Vec<String>,
            }
            VCpus from VCpuInfo {
                default_v_cpus: u32,
                default_cores: u32,
                default_threads_per_core: u32,
            }
            Memory from MemoryInfo {
                #[serde(rename = "SizeInMiB")]
                size_in_mib: u32,
            }
            Storage from InstanceStorageInfo {
                #[serde(rename = "TotalSizeInGB")]
                total_size_in_gb: u32,
                disks: Vec<Disk>,
                nvme_support: String,
                encryption_support: String,
            }
            Disk from DiskInfo {
                r#type: String,
                count: u32,
                #[serde(rename = "SizeInGB")]
                size_in_gb: u32,
            }
            Ebs from EbsInfo {
                ebs_optimized_support: String,
                ebs_optimized_info: EbsBandwidth,
                maximum_ebs_attachments: u32,
                attachment_limit_type: String,
            }
            EbsBandwidth from EbsOptimizedInfo {
                baseline_bandwidth_in_mbps: u32,
                maximum_bandwidth_in_mbps: u32,
                baseline_iops: u32,
                maximum_iops: u32,
                baseline_throughput_in_m_bps: f64,
                maximum_throughput_in_m_bps: f64,
            }
            Network from NetworkInfo {
                network_performance: String,
                maximum_network_interfaces: u32,
                default_network_card_index: u32,
                network_cards: Vec<NetworkCard>,
                ipv4_addresses_per_interface: u32,
                ipv6_supported: bool,
                ena_support: String,
                efa_supported: bool,
                efa_info: Efa,
                encryption_in_transit_supported: bool,
                maximum_network_cards: u32,
                ena_srd_supported: bool,
                secondary_network_supported: bool,
            }
            Efa from EfaInfo {
                maximum_efa_interfaces: u32,
            }
            NetworkCard from NetworkCardInfo {
                network_card_index: u32,
                maximum_network_interfaces: u32,
                baseline_bandwidth_in_gbps: f64,
                peak_bandwidth_in_gbps: f64,
            }
        }
    };
}
#[cfg(feature = "aws")]
pub(crate) use shapes;

/// Any field may be missing or `null`, as in EC2's replies.
macro_rules! define {
    ($($name:ident from $sdk:ident { $($(#[$meta:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(rename_all = "PascalCase")]
        pub struct $name { $($(#[$meta])* pub $field: Option<$kind>,)* }
    )*};
}

shapes!(define);

fn lists(list: &Option<Vec<String>>, word: &str) -> Option<bool> {
    Some(list.as_ref()?.iter().any(|item| item == word))
}

fn is_supported(support: &Option<String>) -> Option<bool> {
    support.as_ref().map(|word| word != "unsupported")
}

impl Description {
    /// EC2 leaves out the block of a GPU or disk that a type lacks, but a user's `--query` may leave
    /// it out of a type that has one. So an absent block means "none" only in a whole record: one
    /// that has what EC2 has sent for every type since the call exists.
    pub fn is_whole(&self) -> bool {
        let always_sent = [
            self.current_generation.is_some(),
            self.free_tier_eligible.is_some(),
            self.supported_usage_classes.is_some(),
            self.bare_metal.is_some(),
            self.burstable_performance_supported.is_some(),
            self.hibernation_supported.is_some(),
            self.instance_storage_supported.is_some(),
            self.processor_info.is_some(),
            self.ebs_info.is_some(),
            self.network_info.is_some(),
        ];
        !always_sent.contains(&false)
    }

    pub fn into_type(self, is_whole: bool) -> Result<DescribedType> {
        let Some(name) = &self.instance_type else {
            bail!("it has no InstanceType")
        };
        let name = TypeName::parse(name)?;

        let mut hardware = self.size(&name)?;
        self.set_features(&mut hardware, &name, is_whole);
        self.set_hosting(&mut hardware);
        hardware.set_if_said(Attribute::NestedVirtualization, self.can_nest());
        self.set_disks(&mut hardware, is_whole);
        if let Some(processor) = &self.processor_info {
            processor.set(&mut hardware);
        }
        if let Some(ebs) = &self.ebs_info {
            ebs.set(&mut hardware);
        }
        if let Some(network) = &self.network_info {
            network.set(&mut hardware, is_whole);
        }
        self.set_chips(&mut hardware, is_whole);
        correct_trainium(&name, &mut hardware, is_whole);
        Ok(DescribedType {
            name,
            source: AttributeSource::Ec2,
            hardware,
            kip_figures: None,
        })
    }

    fn size(&self, name: &TypeName) -> Result<Hardware> {
        let cpus = self.v_cpu_info.as_ref();
        let Some(vcpus @ 1..) = cpus.and_then(|it| it.default_v_cpus) else {
            bail!("{name} has no VCpuInfo.DefaultVCpus");
        };
        let Some(mib @ 1..) = self.memory_info.as_ref().and_then(|it| it.size_in_mib) else {
            bail!("{name} has no MemoryInfo.SizeInMiB");
        };
        let mut hardware = Hardware::sized(vcpus, i64::from(mib) * MIB);
        hardware.set_if_said(Attribute::Cores, cpus.and_then(|it| it.default_cores));
        let threads = cpus.and_then(|it| it.default_threads_per_core);
        hardware.set_if_said(Attribute::ThreadsPerCore, threads);
        Ok(hardware)
    }

    fn set_features(&self, hardware: &mut Hardware, name: &TypeName, is_whole: bool) {
        use Attribute::*;
        let is_flagged_burstable = self.burstable_performance_supported == Some(true);
        hardware.set(Burstable, is_flagged_burstable || name.is_burstable());
        hardware.set(Metal, self.bare_metal.unwrap_or(name.is_metal()));
        if is_whole || self.hypervisor.is_some() {
            hardware.set_or_erase(Hypervisor, self.hypervisor.as_deref());
        }
        hardware.set_if_said(CurrentGeneration, self.current_generation);
        hardware.set_if_said(Hibernation, self.hibernation_supported);
        hardware.set_if_said(Enclaves, is_supported(&self.nitro_enclaves_support));
        hardware.set_if_said(FreeTier, self.free_tier_eligible);
        hardware.set_if_said(SpotSupported, lists(&self.supported_usage_classes, "spot"));
        let virtualization = &self.supported_virtualization_types;
        hardware.set_if_said(Hvm, lists(virtualization, "hvm"));
        hardware.set_if_said(Paravirtual, lists(virtualization, "paravirtual"));
    }

    /// Where a type can run, and how it boots.
    fn set_hosting(&self, hardware: &mut Hardware) {
        use Attribute::*;
        let usage_classes = &self.supported_usage_classes;
        let root_devices = &self.supported_root_device_types;
        hardware.set_if_said(AutoRecovery, self.auto_recovery_supported);
        hardware.set_if_said(DedicatedHost, self.dedicated_hosts_supported);
        hardware.set_if_said(CapacityBlock, lists(usage_classes, "capacity-block"));
        hardware.set_if_said(NitroTpm, is_supported(&self.nitro_tpm_support));
        hardware.set_if_said(Uefi, lists(&self.supported_boot_modes, "uefi"));
        hardware.set_if_said(LegacyBios, lists(&self.supported_boot_modes, "legacy-bios"));
        hardware.set_if_said(InstanceStoreRoot, lists(root_devices, "instance-store"));
        if let Some(placement) = &self.placement_group_info {
            let strategies = &placement.supported_strategies;
            hardware.set_if_said(ClusterPlacement, lists(strategies, "cluster"));
        }
    }

    /// A record that does not list nested virtualization may be older than that feature. It means
    /// "no" only if the record has `SecondaryNetworkSupported`, which EC2 added at the same time.
    fn can_nest(&self) -> Option<bool> {
        let processor = self.processor_info.as_ref()?;
        if lists(&processor.supported_features, "nested-virtualization") == Some(true) {
            return Some(true);
        }
        let network = self.network_info.as_ref()?;
        let is_recent = network.secondary_network_supported.is_some();
        (is_recent && self.is_whole()).then_some(false)
    }

    fn set_disks(&self, hardware: &mut Hardware, is_whole: bool) {
        use Attribute::*;
        if let Some(storage) = &self.instance_storage_info {
            let mut disks = storage.disks.iter().flatten();
            let kind = disks.find_map(|disk| disk.r#type.as_deref());
            hardware.set_if_said(LocalStorageGb, storage.total_size_in_gb);
            hardware.set_if_said(LocalStorageType, kind);
            hardware.set_if_said(Nvme, is_supported(&storage.nvme_support));
            hardware.set_if_said(DiskEncryption, is_supported(&storage.encryption_support));
            hardware.set_if_said(LocalDisks, storage.disk_count());
            hardware.set_if_said(LocalDiskGb, storage.disk_gb());
        } else if !self.instance_storage_supported.unwrap_or(!is_whole) {
            hardware.set(LocalStorageGb, 0);
            hardware.erase(LocalStorageType);
            hardware.set(Nvme, false);
            hardware.set(DiskEncryption, false);
            hardware.set(LocalDisks, 0);
            hardware.erase(LocalDiskGb);
        }
    }

    fn set_chips(self, hardware: &mut Hardware, is_whole: bool) {
        if is_whole {
            clear_chips(hardware);
        }
        // Inferentia is listed twice; Neuron comes last so that it is what counts.
        let blocks = [
            ("gpu", self.gpu_info),
            ("fpga", self.fpga_info),
            ("media", self.media_accelerator_info),
            ("inference", self.inference_accelerator_info),
            ("neuron", self.neuron_info),
        ];
        for (block, chips) in blocks {
            let devices = chips.and_then(|chips| chips.devices).unwrap_or_default();
            add_chips(hardware, block, &devices, is_whole);
        }
    }
}

impl Processor {
    fn set(&self, hardware: &mut Hardware) {
        // Nine types list i386 first.
        let mut listed = self.supported_architectures.iter().flatten();
        let arch = listed.find_map(|arch| Arch::parse(arch).ok());
        let ghz = self.sustained_clock_speed_in_ghz;
        let mhz = ghz.map(|ghz| (ghz * 1000.0).round());
        hardware.set_if_said(Attribute::Arch, arch.map(Arch::as_str));
        let has_i386 = lists(&self.supported_architectures, "i386");
        hardware.set_if_said(Attribute::I386, has_i386);
        hardware.set_if_said(Attribute::ClockMhz, mhz.filter(|mhz| *mhz > 0.0));
        hardware.set_if_said(Attribute::CpuMaker, self.manufacturer.as_deref().map(kebab));
    }
}

impl Storage {
    fn disk_count(&self) -> Option<f64> {
        let disks = self.disks.as_ref().filter(|disks| !disks.is_empty())?;
        disks.iter().map(|disk| disk.count.map(f64::from)).sum()
    }

    /// The size that all its disks have.
    fn disk_gb(&self) -> Option<u32> {
        let mut sizes = self.disks.iter().flatten().map(|disk| disk.size_in_gb);
        let first = sizes.next()?;
        first.filter(|_| sizes.all(|size| size == first))
    }
}

impl Ebs {
    fn set(&self, hardware: &mut Hardware) {
        use Attribute::*;
        hardware.set_if_said(EbsOptimizedSupport, self.ebs_optimized_support.as_deref());
        hardware.set_if_said(EbsAttachments, self.maximum_ebs_attachments);
        hardware.set_if_said(
            EbsAttachmentLimitType,
            self.attachment_limit_type.as_deref(),
        );
        if let Some(info) = &self.ebs_optimized_info {
            hardware.set_if_said(EbsBaselineMbps, info.baseline_bandwidth_in_mbps);
            hardware.set_if_said(EbsMaxMbps, info.maximum_bandwidth_in_mbps);
            hardware.set_if_said(EbsBaselineIops, info.baseline_iops);
            hardware.set_if_said(EbsMaxIops, info.maximum_iops);
            hardware.set_if_said(EbsBaselineThroughputMbs, info.baseline_throughput_in_m_bps);
            hardware.set_if_said(EbsMaxThroughputMbs, info.maximum_throughput_in_m_bps);
        }
    }
}

impl Network {
    fn set(&self, hardware: &mut Hardware, is_whole: bool) {
        use Attribute::*;
        let efa_interfaces = match (self.efa_supported, &self.efa_info) {
            (Some(false), _) => Some(0),
            (_, efa) => efa.as_ref().and_then(|efa| efa.maximum_efa_interfaces),
        };
        // Pods use one card. If a trimmed record lacks the cards, its total may be that of several.
        let card = self.default_card();
        let card_interfaces = card.and_then(|card| card.maximum_network_interfaces);
        if is_whole || card_interfaces.is_some() {
            let interfaces = card_interfaces.or(self.maximum_network_interfaces);
            hardware.set_if_said(MaxPods, interfaces.and_then(|count| self.max_pods(count)));
        }
        hardware.set_if_said(NetworkGbps, self.gbps(|it| it.baseline_bandwidth_in_gbps));
        hardware.set_if_said(NetworkMaxGbps, self.gbps(|it| it.peak_bandwidth_in_gbps));
        hardware.set_if_said(NetworkCards, self.maximum_network_cards);
        hardware.set_if_said(Ipv4PerInterface, self.ipv4_addresses_per_interface);
        hardware.set_if_said(EnaExpress, self.ena_srd_supported);
        hardware.set_if_said(NetworkPerformance, self.network_performance.as_deref());
        hardware.set_if_said(NetworkInterfaces, self.maximum_network_interfaces);
        hardware.set_if_said(Attribute::Efa, self.efa_supported);
        hardware.set_if_said(EfaInterfaces, efa_interfaces);
        hardware.set_if_said(Ena, is_supported(&self.ena_support));
        hardware.set_if_said(Ipv6, self.ipv6_supported);
        hardware.set_if_said(EncryptionInTransit, self.encryption_in_transit_supported);
    }

    fn default_card(&self) -> Option<&NetworkCard> {
        let index = self.default_network_card_index.unwrap_or(0);
        let mut cards = self.network_cards.iter().flatten();
        cards.find(|card| card.network_card_index.unwrap_or(0) == index)
    }

    /// Adding up several cards overstates some types and understates others,
    /// so there the stated total stands.
    fn gbps(&self, card_gbps: fn(&NetworkCard) -> Option<f64>) -> Option<f64> {
        let stated = || {
            let performance = self.network_performance.as_deref()?;
            let figure = performance.strip_suffix(" Gigabit")?;
            let (cards, each) = figure.split_once("x ").unwrap_or(("1", figure));
            Some(cards.parse::<f64>().ok()? * each.parse::<f64>().ok()?)
                .filter(|gbps| gbps.is_finite())
        };
        let of_card = self.default_card().and_then(card_gbps);
        match self.network_cards.as_ref().map_or(0, Vec::len) {
            0 | 1 => of_card,
            _ => stated().or(of_card),
        }
    }

    /// Each interface of the default card keeps one address; two pods use the host's network.
    fn max_pods(&self, interfaces: u32) -> Option<u32> {
        let addresses = self.ipv4_addresses_per_interface?.checked_sub(1)?;
        interfaces.checked_mul(addresses)?.checked_add(2)
    }
}
