//! How a pool's nodes are set up: their image, subnets, kubelet and disks.

use serde_json::{Value, json};

use super::affinity::whole_number;
use super::scheduling::{NodeTerms, OS};
use crate::error::Result;
use crate::input::aws::disks::{self, Image};
use crate::input::document::{Field, Object};
use crate::input::labels::Requirement;
use crate::input::machines::{Description, Extra, Guess, Tool, Volume};
use crate::input::notes::not_honoured;
use crate::model::GIB;
use crate::model::note::Note;
use crate::request::quantity::{manifest_bytes, millicores, number};

pub const DEFAULT_VOLUME_GIB: i64 = 20;
pub const WINDOWS_VOLUME_GIB: i64 = 50;
const AUTO_MODE_VOLUME_GIB: i64 = 80;
/// Karpenter and Auto Mode give Bottlerocket's system this much.
const SYSTEM_VOLUME_GIB: u64 = 4;
const VOLUME_TYPE: &str = "gp3";

/// What is not set keeps Karpenter's default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kubelet {
    pub max_pods: Option<u32>,
    /// Its `maxPods` is an expression, which Karpenter works out for each type.
    pub computes_max_pods: bool,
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

#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub fn read(node: &Field, unhonoured: &mut Vec<Note>) -> Result<Self> {
        node.reject_typos(&[
            "maxPods",
            "podsPerCore",
            "kubeReserved",
            "systemReserved",
            "evictionHard",
            "evictionSoft",
        ])?;
        let eviction = node.get("evictionHard")?;
        let max_pods = whole_number(&fixed(node.get("maxPods")?, unhonoured), 0)?;
        Ok(Self {
            max_pods,
            computes_max_pods: max_pods.is_none() && !node.get("maxPods")?.is_absent(),
            pods_per_core: whole_number(&node.get("podsPerCore")?, 0)?.filter(|pods| *pods > 0),
            kube_reserved: reserved(&node.get("kubeReserved")?, unhonoured)?,
            system_reserved: reserved(&node.get("systemReserved")?, unhonoured)?,
            memory_eviction: eviction.get("memory.available")?.parse(Threshold::parse)?,
            disk_eviction: eviction.get("nodefs.available")?.parse(Threshold::parse)?,
        })
    }
}

fn reserved(node: &Field, unhonoured: &mut Vec<Note>) -> Result<Reserved> {
    node.allow_only(&["cpu", "memory", "ephemeral-storage", "pid"])?;
    let mut field = |key| node.get(key).map(|field| fixed(field, unhonoured));
    Ok(Reserved {
        millicores: field("cpu")?.parse(millicores)?,
        memory_bytes: field("memory")?.parse(manifest_bytes)?,
        disk_bytes: field("ephemeral-storage")?.parse(manifest_bytes)?,
    })
}

/// The field, or nothing if it is an expression that Karpenter works out for each type.
fn fixed<'a>(field: Field<'a>, unhonoured: &mut Vec<Note>) -> Field<'a> {
    let text = field.as_word().unwrap_or_default();
    if text.contains(['(', '*', '_', '?']) || text.contains("vcpus") {
        let why = "it is an expression, so the default applies";
        unhonoured.push(not_honoured(&field.path, why));
        return Field::absent();
    }
    field
}

/// Where pods keep their ephemeral storage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    pub volume_bytes: i64,
    /// A type that has disks of its own uses those instead.
    pub prefers_instance_store: bool,
}

/// What a node boots.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ImageFamily {
    #[default]
    Unstated,
    AmazonLinux,
    Bottlerocket,
    /// With the year of its release.
    Windows(u32),
    Custom,
}

impl ImageFamily {
    /// From `amiFamily`, such as `Windows2022`, or else from an alias, such as `al2023@latest`.
    fn read(spec: &Field) -> Result<Self> {
        let mut names = vec![spec.get("amiFamily")?];
        for term in spec.get("amiSelectorTerms")?.list()? {
            names.push(term.get("alias")?);
        }
        let Some(name) = names.iter().find_map(Field::as_word) else {
            return Ok(Self::Unstated);
        };
        let name = name.split('@').next().unwrap_or(name).to_lowercase();
        let year = name.strip_prefix("windows").and_then(|it| it.parse().ok());
        Ok(match (name.as_str(), year) {
            (_, Some(year)) => Self::Windows(year),
            ("bottlerocket", _) => Self::Bottlerocket,
            ("al2" | "al2023", _) => Self::AmazonLinux,
            _ => Self::Custom,
        })
    }

    /// The value of `node.kubernetes.io/windows-build`.
    pub fn windows_build(self) -> Option<&'static str> {
        match self {
            Self::Windows(2019) => Some("10.0.17763"),
            Self::Windows(2022) => Some("10.0.20348"),
            Self::Windows(2025) => Some("10.0.26100"),
            _ => None,
        }
    }
}

/// Karpenter's `EC2NodeClass`, or the `NodeClass` of EKS Auto Mode.
#[derive(Debug, PartialEq)]
pub struct NodeClass {
    pub family: ImageFamily,
    /// A term for each of its images. A type that meets none has nothing to boot.
    pub images: NodeTerms,
    /// It selects images by their ids, names or tags, and has no status to say what they are.
    pub hides_images: bool,
    /// From its status, so a manifest has none.
    pub subnets: Vec<Subnet>,
    pub kubelet: Option<Kubelet>,
    pub disk: Disk,
    /// The EBS volumes that a node has before any pod runs.
    pub volume_count: i64,
    /// The disks and the address that each node pays for.
    pub launch: Description,
    pub unhonoured: Vec<Note>,
    /// To be written out again.
    pub manifest: Value,
}

#[derive(Debug, PartialEq)]
pub struct Subnet {
    /// As the cluster's own account names it.
    pub zone_name: String,
    pub zone_id: Option<String>,
}

impl NodeClass {
    pub fn read(object: &Object) -> Result<Self> {
        let (spec, status) = (object.node.get("spec")?, object.node.get("status")?);
        spec.reject_typos(&["kubelet", "blockDeviceMappings", "instanceStorePolicy"])?;
        let is_auto_mode = object.kind() == "NodeClass";
        let family = ImageFamily::read(&spec)?;
        let mappings = spec.get("blockDeviceMappings")?.list()?;
        let (size, default_gib) = match family {
            _ if is_auto_mode => (
                spec.get("ephemeralStorage")?.get("size")?,
                AUTO_MODE_VOLUME_GIB,
            ),
            ImageFamily::Windows(_) => (volume_size(&mappings, family)?, WINDOWS_VOLUME_GIB),
            _ => (volume_size(&mappings, family)?, DEFAULT_VOLUME_GIB),
        };
        // Bottlerocket, which Auto Mode runs too, keeps its system and its data on two volumes.
        let has_two_volumes = is_auto_mode || family == ImageFamily::Bottlerocket;
        let least_volumes = if has_two_volumes { 2 } else { 1 };

        let mut subnets = Vec::new();
        for subnet in status.get("subnets")?.list()? {
            if let Some(zone_name) = subnet.get("zone")?.text()? {
                let zone_id = subnet.get("zoneID")?.as_word().map(String::from);
                subnets.push(Subnet { zone_name, zone_id });
            }
        }
        let image_terms = spec.get("amiSelectorTerms")?.list()?;
        let has_own_images = image_terms.iter().any(|term| !term.has("alias"));
        let (kubelet, mut unhonoured) = (spec.get("kubelet")?, Vec::new());
        let settings = Kubelet::read(&kubelet, &mut unhonoured)?;
        Ok(Self {
            family,
            images: images(&status, family)?,
            hides_images: has_own_images && status.get("amis")?.is_empty(),
            subnets,
            kubelet: (!kubelet.is_absent()).then_some(settings),
            disk: Disk {
                volume_bytes: size.parse(manifest_bytes)?.unwrap_or(default_gib * GIB),
                prefers_instance_store: spec.value["instanceStorePolicy"] == "RAID0",
            },
            volume_count: least_volumes.max(mappings.len() as i64),
            launch: launch(&spec, family, is_auto_mode)?,
            unhonoured,
            manifest: manifest(object.node.value),
        })
    }
}

fn launch(spec: &Field, family: ImageFamily, is_auto_mode: bool) -> Result<Description> {
    let is_windows = matches!(family, ImageFamily::Windows(_));
    let image = Image::of_node(is_windows, family == ImageFamily::Bottlerocket);
    let system = Volume::new(SYSTEM_VOLUME_GIB, VOLUME_TYPE);
    let data = Volume::new(image.data_gib(), VOLUME_TYPE);
    let disks = match family {
        _ if is_auto_mode => auto_mode_disks(&spec.get("ephemeralStorage")?)?,
        // A class's own mappings take the place of all of Karpenter's.
        _ if !spec.get("blockDeviceMappings")?.is_empty() => {
            let disks = disks::launched(std::slice::from_ref(spec), image, Tool::Kubernetes)?;
            disks::volumes_of(disks)
        }
        ImageFamily::Bottlerocket => [system, data].map(Extra::Volume).into(),
        ImageFamily::Custom | ImageFamily::Unstated => {
            vec![Extra::Volume(data.assumed(Guess::Image))]
        }
        _ => vec![Extra::Volume(data)],
    };
    let networking = if is_auto_mode {
        spec.get("advancedNetworking")?
    } else {
        spec.clone()
    };
    Ok(Description {
        disks: Some(disks),
        has_public_address: Some(networking.get("associatePublicIPAddress")?.flag()?),
        ..Description::new(Tool::Kubernetes, "", None)
    })
}

/// AWS documents neither the system's volume nor the type.
fn auto_mode_disks(storage: &Field) -> Result<Vec<Extra>> {
    let usual = Volume::new(AUTO_MODE_VOLUME_GIB as u64, VOLUME_TYPE);
    let mut data = disks::volume(
        std::slice::from_ref(storage),
        Some(&usual),
        Tool::Kubernetes,
    )?;
    if let Extra::Volume(volume) = &mut data {
        volume.guess.take_if(|_| storage.has("size"));
    }
    let system = Volume::new(SYSTEM_VOLUME_GIB, VOLUME_TYPE).assumed(Guess::Image);
    Ok(vec![Extra::Volume(system), data])
}

/// For a pool whose class is not in the input.
pub fn disks_without_class(is_auto_mode: bool) -> Vec<Extra> {
    let sizes = if is_auto_mode {
        vec![SYSTEM_VOLUME_GIB, AUTO_MODE_VOLUME_GIB as u64]
    } else {
        vec![DEFAULT_VOLUME_GIB as u64]
    };
    let disk = |gib| Extra::Volume(Volume::new(gib, VOLUME_TYPE).assumed(Guess::NodeClass));
    sizes.into_iter().map(disk).collect()
}

/// An object as its author wrote it, without what a cluster adds.
pub fn manifest(object: &Value) -> Value {
    let metadata = &object["metadata"];
    let mut annotations = metadata["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    annotations.retain(|key, _| {
        let is_hash = key.starts_with("karpenter.") && key.contains("-hash");
        !is_hash && key != "kubectl.kubernetes.io/last-applied-configuration"
    });
    json!({
        "apiVersion": object["apiVersion"],
        "kind": object["kind"],
        "metadata": {
            "name": metadata["name"],
            "labels": metadata["labels"],
            "annotations": (!annotations.is_empty()).then_some(annotations),
        },
        "spec": object["spec"],
    })
}

/// The family decides the system. Only a class that comes from a cluster shows its images.
fn images(status: &Field, family: ImageFamily) -> Result<NodeTerms> {
    let system = match family {
        ImageFamily::Unstated => Vec::new(),
        ImageFamily::Windows(_) => vec![Requirement::equal_to(OS, "windows".into())?],
        _ => vec![Requirement::equal_to(OS, "linux".into())?],
    };
    let mut images = Vec::new();
    for image in status.get("amis")?.list()? {
        let mut term = system.clone();
        for field in image.get("requirements")?.list()? {
            term.push(Requirement::read(&field)?);
        }
        term.retain(|requirement| !requirement.is_custom());
        images.push(term);
    }
    if images.is_empty() {
        images.push(system);
    }
    Ok(images)
}

/// The size of the volume that holds ephemeral storage, found as Karpenter finds it.
fn volume_size<'a>(mappings: &[Field<'a>], family: ImageFamily) -> Result<Field<'a>> {
    let named = |name: &str| mappings.iter().find(|it| it.value["deviceName"] == name);
    let usual = match family {
        ImageFamily::Bottlerocket => named("/dev/xvdb"),
        ImageFamily::Custom => mappings.last(),
        _ => named("/dev/xvda").or(named("/dev/sda1")),
    };
    let marked = mappings.iter().find(|it| it.value["rootVolume"] == true);
    match marked.or(usual) {
        Some(mapping) => mapping.get("ebs")?.get("volumeSize"),
        None => Ok(Field::absent()),
    }
}
