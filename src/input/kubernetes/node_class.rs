//! How a pool's nodes are set up: their kubelet and their disk.

use super::affinity::whole_number;
use super::unhonoured::Unhonoured;
use crate::error::Result;
use crate::input::document::Field;
use crate::model::GIB;
use crate::request::quantity::{manifest_bytes, millicores, number};

pub const DEFAULT_VOLUME_GIB: i64 = 20;
const DEFAULT_DISK_BYTES: i64 = DEFAULT_VOLUME_GIB * GIB;
const AUTO_MODE_DISK_BYTES: i64 = 80 * GIB;

/// What is not set keeps Karpenter's default.
#[derive(Clone, Debug, Default)]
pub struct Kubelet {
    pub max_pods: Option<u32>,
    pub pods_per_core: Option<u32>,
    pub kube_reserved: Reserved,
    pub system_reserved: Reserved,
    pub memory_eviction: Option<Threshold>,
    pub disk_eviction: Option<Threshold>,
}

impl Kubelet {
    pub fn sets_reserves(&self) -> bool {
        [self.kube_reserved, self.system_reserved] != [Reserved::default(); 2]
            || self.memory_eviction.is_some()
            || self.disk_eviction.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reserved {
    pub millicores: Option<i64>,
    pub memory_bytes: Option<i64>,
    pub disk_bytes: Option<i64>,
}

#[derive(Clone, Copy, Debug)]
pub enum Threshold {
    Bytes(i64),
    Percent(f64),
}

impl Threshold {
    fn parse(text: &str) -> Result<Self> {
        match text.strip_suffix('%').map(number).transpose()? {
            // That is how the kubelet is told to switch a threshold off.
            Some(100.0) => Ok(Self::Bytes(0)),
            Some(percent) => Ok(Self::Percent(percent)),
            None => manifest_bytes(text).map(Self::Bytes),
        }
    }

    pub fn of(self, capacity_bytes: i64) -> i64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Percent(percent) => (capacity_bytes as f64 / 100.0 * percent).ceil() as i64,
        }
    }
}

impl Kubelet {
    /// Karpenter counts no soft eviction threshold.
    pub fn read(node: &Field, unhonoured: &mut Vec<Unhonoured>) -> Result<Self> {
        node.reject_typos(&[
            "maxPods",
            "podsPerCore",
            "kubeReserved",
            "systemReserved",
            "evictionHard",
            "evictionSoft",
        ])?;
        let eviction = node.get("evictionHard")?;
        Ok(Self {
            max_pods: whole_number(&fixed(node.get("maxPods")?, unhonoured), 0)?,
            pods_per_core: whole_number(&node.get("podsPerCore")?, 0)?.filter(|pods| *pods > 0),
            kube_reserved: reserved(&node.get("kubeReserved")?, unhonoured)?,
            system_reserved: reserved(&node.get("systemReserved")?, unhonoured)?,
            memory_eviction: eviction.get("memory.available")?.parse(Threshold::parse)?,
            disk_eviction: eviction.get("nodefs.available")?.parse(Threshold::parse)?,
        })
    }
}

fn reserved(node: &Field, unhonoured: &mut Vec<Unhonoured>) -> Result<Reserved> {
    node.allow_only(&["cpu", "memory", "ephemeral-storage", "pid"])?;
    let mut field = |key| node.get(key).map(|field| fixed(field, unhonoured));
    Ok(Reserved {
        millicores: field("cpu")?.parse(millicores)?,
        memory_bytes: field("memory")?.parse(manifest_bytes)?,
        disk_bytes: field("ephemeral-storage")?.parse(manifest_bytes)?,
    })
}

/// The field, or nothing if it is an expression that Karpenter works out for each type.
fn fixed<'a>(field: Field<'a>, unhonoured: &mut Vec<Unhonoured>) -> Field<'a> {
    let text = field.as_word().unwrap_or_default();
    if text.contains(['(', '*', '_', '?']) || text.contains("vcpus") {
        unhonoured.push(Unhonoured::KubeletExpression(field.path));
        return Field::absent();
    }
    field
}

/// Where pods keep their ephemeral storage.
#[derive(Clone, Copy, Debug)]
pub struct Disk {
    pub volume_bytes: i64,
    /// A type that has disks of its own uses those instead.
    pub prefers_instance_store: bool,
}

/// Karpenter's `EC2NodeClass`, or the `NodeClass` of EKS Auto Mode.
#[derive(Clone, Debug)]
pub struct NodeClass {
    pub kubelet: Option<Kubelet>,
    pub disk: Disk,
    /// Its kubelet reserves memory for the pods that it admits, and not for the type's addresses.
    pub is_bottlerocket: bool,
    pub unhonoured: Vec<Unhonoured>,
}

impl NodeClass {
    pub fn read(class: &Field, is_auto_mode: bool) -> Result<Self> {
        let spec = class.get("spec")?;
        spec.reject_typos(&["kubelet", "blockDeviceMappings", "instanceStorePolicy"])?;
        let mut families = vec![spec.get("amiFamily")?];
        for term in spec.get("amiSelectorTerms")?.list()? {
            families.push(term.get("alias")?);
        }
        let mut families = families.iter().filter_map(Field::as_word);
        let is_bottlerocket = families.any(|name| name.to_lowercase().starts_with("bottlerocket"));
        let volume_bytes = if is_auto_mode {
            let size = spec.get("ephemeralStorage")?.get("size")?;
            size.parse(manifest_bytes)?.unwrap_or(AUTO_MODE_DISK_BYTES)
        } else {
            volume_bytes(&spec, is_bottlerocket)?.unwrap_or(DEFAULT_DISK_BYTES)
        };
        let (kubelet, mut unhonoured) = (spec.get("kubelet")?, Vec::new());
        let settings = Kubelet::read(&kubelet, &mut unhonoured)?;
        Ok(Self {
            kubelet: (!kubelet.is_absent()).then_some(settings),
            disk: Disk {
                volume_bytes,
                prefers_instance_store: spec.value["instanceStorePolicy"] == "RAID0",
            },
            is_bottlerocket,
            unhonoured,
        })
    }
}

fn volume_bytes(spec: &Field, is_bottlerocket: bool) -> Result<Option<i64>> {
    let usual_names = if is_bottlerocket {
        ["/dev/xvdb"].as_slice()
    } else {
        &["/dev/xvda", "/dev/sda1"]
    };
    let is_marked = |mapping: &&Field| mapping.value["rootVolume"] == true;
    let is_usual = |it: &&Field| {
        usual_names
            .iter()
            .any(|name| it.value["deviceName"] == *name)
    };
    let mappings = spec.get("blockDeviceMappings")?.list()?;
    let marked = mappings.iter().find(is_marked);
    match marked.or_else(|| mappings.iter().find(is_usual)) {
        Some(mapping) => mapping.get("ebs")?.get("volumeSize")?.parse(manifest_bytes),
        None => Ok(None),
    }
}
