//! The one table of a type's attributes.
//!
//! Writing them, describing their columns, the type's card and the features that can be asked for
//! all follow from it. A new attribute is an entry here, a migration, and its source's mapping.

use strum::VariantArray;

use super::units::Unit::{self, *};

/// What there is to know about an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// Of `instance_type`. It is compiled in, which is what makes it safe to put into SQL.
    pub column: &'static str,
    pub unit: Unit,
    /// What people call it, as in "needs each type's ...".
    pub meaning: &'static str,
    /// A source states it. The catalog works out the others.
    pub is_stated: bool,
    /// Set for the columns of the `instance_types` view.
    pub description: Option<&'static str>,
    /// Its label on the type's card, which keeps the order of the table.
    pub card_label: Option<&'static str>,
    /// The name under which a request asks for types with it or without it.
    pub feature: Option<&'static str>,
}

const fn computed(column: &'static str, unit: Unit, meaning: &'static str) -> Definition {
    Definition {
        column,
        unit,
        meaning,
        is_stated: false,
        description: None,
        card_label: None,
        feature: None,
    }
}

const fn stated(column: &'static str, unit: Unit, meaning: &'static str) -> Definition {
    Definition {
        is_stated: true,
        ..computed(column, unit, meaning)
    }
}

impl Definition {
    const fn public(self, description: &'static str) -> Self {
        Self {
            description: Some(description),
            ..self
        }
    }

    const fn on_card(self, label: &'static str) -> Self {
        Self {
            card_label: Some(label),
            ..self
        }
    }

    const fn feature(self, name: &'static str) -> Self {
        Self {
            feature: Some(name),
            ..self
        }
    }
}

macro_rules! attributes {
    ($($name:ident = $definition:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
        pub enum Attribute { $($name),* }

        static DEFINITIONS: &[Definition] = &[$($definition),*];
    };
}

attributes! {
    Name = computed("name", Word, "instance type"),
    Family = computed("family", Word, "family")
        .public("The name before the dot"),
    Size = computed("size", Word, "size")
        .public("The name after the dot"),
    Category = computed("category", Word, "category")
        .public("The family's leading letters"),
    Generation = computed("generation", Number, "generation")
        .public("The digit in the family's name"),
    Arch = stated("arch", Word, "architecture")
        .public("x86_64, arm64, x86_64_mac or arm64_mac")
        .on_card("Architecture"),
    Vcpus = stated("vcpus", Count, "vCPU count")
        .public("Default vCPUs")
        .on_card("vCPUs"),
    BaselineVcpus = computed("baseline_vcpus", Vcpus, "burst baseline")
        .public("What runs all the time with no surcharge; NULL if unknown")
        .on_card("Baseline vCPUs"),
    BaselineMillicores = stated("baseline_millicores", Millicores, "burst baseline"),
    Cores = stated("cores", Count, "core count")
        .public("Physical cores")
        .on_card("Cores"),
    ThreadsPerCore = stated("threads_per_core", Count, "threads per core")
        .public("Default threads on each core"),
    CpuMaker = stated("cpu_maker", Word, "CPU maker")
        .public("intel, amd, aws or apple")
        .on_card("CPU maker"),
    Processor = computed("processor", Word, "processor")
        .public("Lower case, with hyphens: graviton4, ice-lake, genoa")
        .on_card("Processor"),
    ClockMhz = stated("clock_mhz", Mhz, "clock speed")
        .public("Sustained clock speed")
        .on_card("Clock"),
    MemoryMib = computed("memory_mib", Mib, "memory size")
        .public("Advertised memory")
        .on_card("Memory"),
    MemoryBytes = stated("memory_bytes", Bytes, "memory size"),
    MemoryGibPerVcpu = computed("memory_gib_per_vcpu", Gib, "memory per vCPU")
        .public("Memory for each vCPU")
        .on_card("Memory per vCPU"),
    Gpus = stated("gpus", Count, "GPU count")
        .public("GPUs; 0.125 is a share of one")
        .on_card("GPUs").feature("gpu"),
    GpuMaker = stated("gpu_maker", Word, "GPU maker")
        .public("Lower case: nvidia")
        .on_card("GPU maker"),
    GpuModel = stated("gpu_model", Word, "GPU model")
        .public("Lower case, with hyphens: t4, a10g")
        .on_card("GPU model"),
    GpuMemoryGb = stated("gpu_memory_gb", Gb, "GPU memory")
        .public("Of one card or share, as advertised")
        .on_card("Memory per GPU"),
    GpuMemoryMib = stated("gpu_memory_mib", Mib, "GPU memory")
        .public("Of one card or share, as the API reports it"),
    GpuMemoryTotalGb = computed("gpu_memory_total_gb", Gb, "GPU memory")
        .public("Of all cards, as advertised")
        .on_card("GPU memory in all"),
    GpuMemoryTotalMib = computed("gpu_memory_total_mib", Mib, "GPU memory")
        .public("Of all cards, as the API reports it"),
    Accelerators = stated("accelerators", Count, "accelerator count")
        .public("Chips that are no GPUs; NULL if unknown")
        .on_card("Accelerators").feature("accelerator"),
    Accelerator = stated("accelerator", Word, "accelerator")
        .public("A chip that is no GPU: inferentia2, u30")
        .on_card("Accelerator"),
    AcceleratorMaker = stated("accelerator_maker", Word, "accelerator maker")
        .public("aws, xilinx or qualcomm"),
    AcceleratorType = stated("accelerator_type", Word, "accelerator type")
        .public("inference, training, fpga or media"),
    AcceleratorMemoryMib = stated("accelerator_memory_mib", Mib, "accelerator memory")
        .public("Of one such chip")
        .on_card("Memory per chip"),
    // The block of EC2's reply that lists the chip, which is what Karpenter goes by.
    AcceleratorListedAs = stated("accelerator_listed_as", Word, "accelerator block"),
    NeuronDevices = computed("neuron_devices", Count, "Neuron device count")
        .public("Inferentia and Trainium chips"),
    NeuronCores = stated("neuron_cores", Count, "Neuron core count")
        .public("Cores over all Neuron devices")
        .on_card("Neuron cores"),
    // What eksctl's `neuron_devices` counts.
    InferenceChips = computed("inference_chips", Count, "inference chip count"),
    // Auto Scaling calls GPUs and other chips alike accelerators.
    Chips = computed("chips", Count, "accelerator count"),
    ChipMemoryMib = computed("chip_memory_mib", Mib, "accelerator memory"),
    ChipModel = computed("chip_model", Word, "accelerator name"),
    ChipMaker = computed("chip_maker", Word, "accelerator maker"),
    ChipType = computed("chip_type", Word, "accelerator type"),
    NetworkPerformance = stated("network_performance", Word, "network performance")
        .public("AWS's own wording: Up to 10 Gigabit")
        .on_card("Network"),
    NetworkGbps = stated("network_gbps", Gbps, "network bandwidth")
        .public("Baseline bandwidth of the whole instance")
        .on_card("Network baseline"),
    NetworkMaxGbps = stated("network_max_gbps", Gbps, "network burst bandwidth")
        .public("Burst bandwidth of the whole instance"),
    NetworkCards = stated("network_cards", Count, "network card count")
        .public("Most network cards"),
    NetworkInterfaces = stated("network_interfaces", Count, "network interface count")
        .public("Most network interfaces over all cards")
        .on_card("Interfaces"),
    Ipv4PerInterface = stated("ipv4_per_interface", Count, "address limit")
        .public("Most IPv4 addresses on one network interface")
        .on_card("IPv4 per interface"),
    EfaInterfaces = stated("efa_interfaces", Count, "EFA interface count")
        .public("Most Elastic Fabric Adapters; 0 without EFA")
        .on_card("EFA interfaces"),
    EbsBaselineMbps = stated("ebs_baseline_mbps", Mbps, "EBS bandwidth")
        .public("Baseline EBS bandwidth")
        .on_card("EBS baseline"),
    EbsMaxMbps = stated("ebs_max_mbps", Mbps, "EBS burst bandwidth")
        .public("Burst EBS bandwidth")
        .on_card("EBS burst"),
    EbsBaselineIops = stated("ebs_baseline_iops", Number, "EBS IOPS")
        .public("Baseline EBS operations a second")
        .on_card("EBS baseline IOPS"),
    EbsMaxIops = stated("ebs_max_iops", Number, "EBS burst IOPS")
        .public("Burst EBS operations a second")
        .on_card("EBS burst IOPS"),
    EbsBaselineThroughputMbs = stated("ebs_baseline_throughput_mbs", Number, "EBS throughput")
        .public("Baseline EBS throughput, in MB/s"),
    EbsMaxThroughputMbs = stated("ebs_max_throughput_mbs", Number, "EBS burst throughput")
        .public("Burst EBS throughput, in MB/s"),
    EbsAttachments = stated("ebs_attachments", Count, "EBS volume limit")
        .public("Most EBS volumes; on older types, interfaces and disks share the limit"),
    EbsAttachmentLimitType = stated("ebs_attachment_limit_type", Word, "kind of EBS volume limit")
        .public("dedicated, or shared with network interfaces and local disks"),
    // EC2's word: `default`, `supported` or `unsupported`. Karpenter tells the first two apart.
    EbsOptimizedSupport = stated("ebs_optimized_support", Word, "EBS optimisation"),
    LocalStorageGb = stated("local_storage_gb", Gb, "local storage")
        .public("Instance storage; 0 if diskless")
        .on_card("Local storage").feature("local-storage"),
    LocalDisks = stated("local_disks", Count, "disk count")
        .public("Instance storage disks; 0 if diskless")
        .on_card("Local disks"),
    LocalDiskGb = stated("local_disk_gb", Gb, "disk size")
        .public("Of one disk; NULL if they differ"),
    LocalStorageType = stated("local_storage_type", Word, "local storage type")
        .public("ssd or hdd")
        .on_card("Storage type"),
    Hypervisor = stated("hypervisor", Word, "hypervisor")
        .public("nitro or xen; NULL on metal")
        .on_card("Hypervisor"),
    MaxPods = stated("max_pods", Count, "pod limit")
        .public("Linux pods that the default network card has addresses for")
        .on_card("Pods"),
    MaxPodsWithPrefixes = computed("max_pods_with_prefixes", Count, "pod limit")
        .public("Pods with IP prefixes: Nitro only, and at most 110 or 250"),
    AllocatableMillicores = computed("allocatable_millicores", Millicores, "allocatable CPU")
        .public("CPU that Karpenter leaves for pods"),
    AllocatableMemoryMib = computed("allocatable_memory_mib", Mib, "allocatable memory")
        .public("Memory that Karpenter leaves for pods"),
    Quota = computed("quota", Word, "quota class")
        .public("The vCPU quota that it counts against: standard, g, p, x, ...")
        .on_card("Quota class"),
    CurrentGeneration = stated("current_generation", Flag, "generation flag")
        .public("AWS's flag; 1 if any loaded region says so")
        .on_card("current generation").feature("current-generation"),
    Burstable = stated("burstable", Flag, "burstable flag")
        .public("Runs on CPU credits; true of t1.micro too")
        .on_card("burstable").feature("burstable"),
    Flex = computed("flex", Flag, "flex flag")
        .public("A -flex family")
        .on_card("flex").feature("flex"),
    Metal = stated("metal", Flag, "bare-metal flag")
        .public("Bare metal")
        .on_card("metal").feature("metal"),
    Avx2 = computed("avx2", Flag, "AVX2 flag")
        .public("The processor has AVX2")
        .on_card("AVX2").feature("avx2"),
    Avx512 = computed("avx512", Flag, "AVX-512 flag")
        .public("The processor has AVX-512")
        .on_card("AVX-512").feature("avx512"),
    Amx = computed("amx", Flag, "AMX flag")
        .public("The processor has Intel's Advanced Matrix Extensions")
        .on_card("AMX").feature("amx"),
    Sve = computed("sve", Flag, "SVE flag")
        .public("The processor has Arm's Scalable Vector Extension")
        .on_card("SVE").feature("sve"),
    Sve2 = computed("sve2", Flag, "SVE2 flag")
        .public("The processor has SVE2")
        .on_card("SVE2").feature("sve2"),
    NestedVirtualization = stated("nested_virtualization", Flag, "nesting flag")
        .public("A virtual machine that can run others; 0 on metal, which needs no nesting")
        .on_card("nested virtualization").feature("nested-virtualization"),
    EbsOptimized = computed("ebs_optimized", Flag, "EBS optimisation flag")
        .public("EBS optimisation is supported, or the default")
        .on_card("EBS optimisation").feature("ebs-optimized"),
    DiskEncryption = stated("disk_encryption", Flag, "disk encryption flag")
        .public("Has instance storage that is encrypted")
        .feature("disk-encryption"),
    Nvme = stated("nvme", Flag, "NVMe flag")
        .public("Has instance storage on NVMe")
        .on_card("NVMe").feature("nvme"),
    Efa = stated("efa", Flag, "EFA flag")
        .public("Supports the Elastic Fabric Adapter")
        .on_card("EFA").feature("efa"),
    Ena = stated("ena", Flag, "ENA flag")
        .public("Supports the Elastic Network Adapter")
        .on_card("ENA").feature("ena"),
    EnaExpress = stated("ena_express", Flag, "ENA Express flag")
        .public("Supports ENA Express")
        .on_card("ENA Express").feature("ena-express"),
    Ipv6 = stated("ipv6", Flag, "IPv6 flag")
        .public("Supports IPv6")
        .on_card("IPv6").feature("ipv6"),
    PodEni = computed("pod_eni", Flag, "pod ENI flag")
        .public("Gives pods network interfaces of their own"),
    Hibernation = stated("hibernation", Flag, "hibernation flag")
        .public("Can hibernate")
        .on_card("hibernation").feature("hibernation"),
    Enclaves = stated("enclaves", Flag, "enclaves flag")
        .public("Supports Nitro Enclaves")
        .on_card("enclaves").feature("enclaves"),
    EncryptionInTransit = stated("encryption_in_transit", Flag, "encryption-in-transit flag")
        .public("Encrypts traffic between instances")
        .on_card("transit encryption").feature("encryption-in-transit"),
    NitroTpm = stated("nitro_tpm", Flag, "NitroTPM flag")
        .public("Supports NitroTPM")
        .on_card("NitroTPM").feature("nitro-tpm"),
    AutoRecovery = stated("auto_recovery", Flag, "auto-recovery flag")
        .public("Supports recovery by a CloudWatch action")
        .on_card("auto recovery").feature("auto-recovery"),
    DedicatedHost = stated("dedicated_host", Flag, "Dedicated Host flag")
        .public("Runs on Dedicated Hosts")
        .on_card("Dedicated Hosts").feature("dedicated-host"),
    ClusterPlacement = stated("cluster_placement", Flag, "cluster placement flag")
        .public("Can join a cluster placement group")
        .on_card("cluster placement").feature("cluster-placement"),
    CapacityBlock = stated("capacity_block", Flag, "usage class")
        .public("AWS lists the Capacity Block usage class; no proof of an offer"),
    SpotSupported = stated("spot_supported", Flag, "usage class")
        .public("AWS lists the spot usage class; no proof of an offer")
        .on_card("spot"),
    FreeTier = stated("free_tier", Flag, "free-tier flag")
        .public("Eligible for the free tier")
        .on_card("free tier").feature("free-tier"),
    Uefi = stated("uefi", Flag, "boot mode")
        .public("Boots with UEFI")
        .on_card("UEFI").feature("uefi"),
    LegacyBios = stated("legacy_bios", Flag, "boot mode")
        .public("Boots with a legacy BIOS")
        .feature("legacy-bios"),
    InstanceStoreRoot = stated("instance_store_root", Flag, "root device type")
        .public("Can boot from instance storage")
        .feature("instance-store-root"),
    Hvm = stated("hvm", Flag, "virtualization type")
        .public("Boots HVM images"),
    Paravirtual = stated("paravirtual", Flag, "virtualization type")
        .public("Boots paravirtual images"),
    I386 = stated("i386", Flag, "32-bit flag")
        .public("Also boots 32-bit images"),
    Source = computed("source", Word, "source")
        .public("Where the attributes come from: ec2, kip or price-list"),
}

impl Attribute {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::VARIANTS.iter().copied()
    }

    /// The attribute behind a column of the `instance_types` view.
    pub fn public(column: &str) -> Option<Self> {
        Self::all().find(|attribute| attribute.is_public() && attribute.column() == column)
    }

    pub fn definition(self) -> &'static Definition {
        &DEFINITIONS[self as usize]
    }

    pub fn column(self) -> &'static str {
        self.definition().column
    }

    pub fn meaning(self) -> &'static str {
        self.definition().meaning
    }

    /// The attribute that tells people the same, where this one is kept in a finer unit.
    pub fn as_shown(self) -> Self {
        match self {
            Self::MemoryBytes => Self::MemoryMib,
            Self::BaselineMillicores => Self::BaselineVcpus,
            other => other,
        }
    }

    pub fn is_public(self) -> bool {
        self.definition().description.is_some()
    }
}
