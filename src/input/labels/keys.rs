//! The node labels that say something about an instance type, and the typos for them.

use Meaning::*;

use crate::error::{Result, bail};
use crate::model::words::{closest, quoted};

const KARPENTER: &str = "karpenter.k8s.aws/";
/// EKS Auto Mode has Karpenter's labels under a name of its own.
const AUTO_MODE: &str = "eks.amazonaws.com/";

/// What a label says about a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// A column of the `karpenter_labels` view.
    Property(&'static str),
    Arch,
    InstanceType,
    Os,
    Region,
    Zone,
    /// With its words for on-demand, spot and reserved.
    Capacity([&'static str; 3]),
    Tenancy,
    /// `auto` on the nodes of EKS Auto Mode.
    ComputeType,
    /// Follows from the hardware, in a way that the catalog does not know.
    Hardware,
    /// Says nothing about the instance type.
    Other,
}

const LABELS: &[(&str, Meaning)] = &[
    ("kubernetes.io/arch", Arch),
    ("beta.kubernetes.io/arch", Arch),
    ("kubernetes.io/os", Os),
    ("beta.kubernetes.io/os", Os),
    ("node.kubernetes.io/instance-type", InstanceType),
    ("beta.kubernetes.io/instance-type", InstanceType),
    ("topology.kubernetes.io/region", Region),
    ("failure-domain.beta.kubernetes.io/region", Region),
    ("topology.kubernetes.io/zone", Zone),
    ("failure-domain.beta.kubernetes.io/zone", Zone),
    ("topology.k8s.aws/zone-id", Zone),
    (
        "karpenter.sh/capacity-type",
        Capacity(["on-demand", "spot", "reserved"]),
    ),
    (
        "eks.amazonaws.com/capacityType",
        Capacity(["ON_DEMAND", "SPOT", "CAPACITY_BLOCK"]),
    ),
    ("karpenter.k8s.aws/instance-family", Property("family")),
    ("karpenter.k8s.aws/instance-size", Property("size")),
    ("karpenter.k8s.aws/instance-category", Property("category")),
    (
        "karpenter.k8s.aws/instance-generation",
        Property("generation"),
    ),
    (
        "karpenter.k8s.aws/instance-capability-flex",
        Property("capability_flex"),
    ),
    ("karpenter.k8s.aws/instance-cpu", Property("cpu")),
    ("karpenter.k8s.aws/instance-memory", Property("memory")),
    (
        "karpenter.k8s.aws/instance-cpu-manufacturer",
        Property("cpu_manufacturer"),
    ),
    (
        "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz",
        Property("cpu_sustained_clock_speed_mhz"),
    ),
    (
        "karpenter.k8s.aws/instance-hypervisor",
        Property("hypervisor"),
    ),
    (
        "karpenter.k8s.aws/instance-encryption-in-transit-supported",
        Property("encryption_in_transit_supported"),
    ),
    (
        "karpenter.k8s.aws/instance-local-nvme",
        Property("local_nvme"),
    ),
    (
        "karpenter.k8s.aws/instance-ebs-bandwidth",
        Property("ebs_bandwidth"),
    ),
    (
        "karpenter.k8s.aws/instance-network-bandwidth",
        Property("network_bandwidth"),
    ),
    ("karpenter.k8s.aws/instance-gpu-name", Property("gpu_name")),
    (
        "karpenter.k8s.aws/instance-gpu-manufacturer",
        Property("gpu_manufacturer"),
    ),
    (
        "karpenter.k8s.aws/instance-gpu-count",
        Property("gpu_count"),
    ),
    (
        "karpenter.k8s.aws/instance-gpu-memory",
        Property("gpu_memory"),
    ),
    (
        "karpenter.k8s.aws/instance-accelerator-name",
        Property("accelerator_name"),
    ),
    (
        "karpenter.k8s.aws/instance-accelerator-manufacturer",
        Property("accelerator_manufacturer"),
    ),
    (
        "karpenter.k8s.aws/instance-accelerator-count",
        Property("accelerator_count"),
    ),
    ("karpenter.k8s.aws/nitro-sandbox", Property("nitro_sandbox")),
    ("karpenter.k8s.aws/instance-tenancy", Tenancy),
    ("karpenter.k8s.aws/ec2nodeclass", Other),
    ("karpenter.k8s.aws/capacity-reservation-id", Other),
    ("karpenter.k8s.aws/capacity-reservation-type", Other),
    (
        "karpenter.k8s.aws/capacity-reservation-interruptible",
        Other,
    ),
    ("karpenter.k8s.aws/placement-group-id", Other),
    ("karpenter.k8s.aws/placement-group-partition", Other),
    ("karpenter.k8s.aws/instance-ami-id", Other),
    ("karpenter.k8s.aws/instance-pods", Hardware),
    ("eks.amazonaws.com/compute-type", ComputeType),
];

/// Other storage drivers have keys much like it, so nothing counts as a typo for this one.
const EBS_ZONE: &str = "topology.ebs.csi.aws.com/zone";

/// How the keys start that device plugins and feature discovery set.
const HARDWARE_PREFIXES: &[&str] = &[
    "nvidia.com/",
    "amd.com/",
    "aws.amazon.com/neuron",
    "feature.node.kubernetes.io/",
    "k8s.amazonaws.com/accelerator",
    "vpc.amazonaws.com/efa",
    "eks.amazonaws.com/instance-",
];

impl Meaning {
    pub fn of(key: &str) -> Result<Self> {
        let in_auto_mode = key
            .strip_prefix(AUTO_MODE)
            .map(|name| format!("{KARPENTER}{name}"));
        let is_meant = |known: &str| known == key || Some(known) == in_auto_mode.as_deref();
        if let Some((_, meaning)) = LABELS.iter().find(|(known, _)| is_meant(known)) {
            return Ok(*meaning);
        }
        if key == EBS_ZONE {
            return Ok(Zone);
        }
        let is_instance_label = key.starts_with("eks.amazonaws.com/instance-");
        let meant = match in_auto_mode.filter(|_| is_instance_label) {
            Some(key) => likely_meant(&key).map(|meant| meant.replace(KARPENTER, AUTO_MODE)),
            None => likely_meant(key).map(String::from),
        };
        if let Some(meant) = meant {
            bail!("unknown label {}; did you mean '{meant}'?", quoted(key));
        }
        if let Some(name) = key.strip_prefix(KARPENTER) {
            let advice = match keys().find(|known| known.contains(name)) {
                Some(meant) => format!("did you mean '{meant}'?"),
                None => "`ec2db sql 'SELECT * FROM karpenter_labels LIMIT 1'` shows those that \
                         exist"
                    .into(),
            };
            bail!("unknown label {}; {advice}", quoted(key));
        }
        let is_hardware = HARDWARE_PREFIXES
            .iter()
            .any(|prefix| key.starts_with(prefix));
        Ok(if is_hardware { Hardware } else { Other })
    }
}

fn keys() -> impl Iterator<Item = &'static str> {
    LABELS.iter().map(|(key, _)| *key)
}

fn likely_meant(key: &str) -> Option<&'static str> {
    let near = keys().filter(|known| is_typo_for(key, known));
    near.min_by_key(|known| strsim::osa_distance(key, known))
}

/// Domain and name are weighed apart, or a long domain would make `kubernetes.io/role` a typo for
/// `kubernetes.io/os`.
fn is_typo_for(key: &str, known: &str) -> bool {
    let (Some((domain, name)), Some((known_domain, known_name))) =
        (key.split_once('/'), known.split_once('/'))
    else {
        return false;
    };
    let is_close = |typed, meant| closest(typed, [meant]).is_some();
    let is_karpenters = matches!(domain, "karpenter.sh" | "karpenter.k8s.aws");
    is_close(name, known_name) && is_close(domain, known_domain)
        || is_karpenters && name == known_name
}
