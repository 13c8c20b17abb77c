//! Kubernetes' nodes and KIP's cells.

use super::description::{Description, capacity_of, stated};
use super::ledger::{Single, State, group_name};
use crate::error::Result;
use crate::input::document::Field;
use crate::input::kubernetes::COMPUTE_TYPE;
use crate::model::{Capacity, Os, TypeName};
use crate::request::{MachineCaveat, Unpriced};

// In each list of labels, the first that a node has counts.
const TYPE_LABELS: &[&str] = &[
    "node.kubernetes.io/instance-type",
    "beta.kubernetes.io/instance-type",
];
const REGION_LABELS: &[&str] = &[
    "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/region",
];
const ZONE_LABELS: &[&str] = &[
    "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/zone",
];
const ZONE_ID_LABELS: &[&str] = &["topology.k8s.aws/zone-id"];
const OS_LABELS: &[&str] = &["kubernetes.io/os", "beta.kubernetes.io/os"];
const POOL_LABELS: &[&str] = &[
    "karpenter.sh/nodepool",
    "karpenter.sh/provisioner-name",
    "kops.k8s.io/instancegroup",
];
const CAPACITY_LABELS: &[&str] = &[
    "eks.amazonaws.com/capacityType",
    "karpenter.sh/capacity-type",
];
/// What eksctl and people's own scripts set. Any other value of these means something else.
const LIFECYCLE_LABELS: &[&str] = &[
    "node-lifecycle",
    "node.kubernetes.io/lifecycle",
    "lifecycle",
];
const KOPS_SPOT_LABEL: &str = "node-role.kubernetes.io/spot-worker";

fn label(node: &Description, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| node.tag(key)).map(String::from)
}

pub fn read_node(node: &Field) -> Result<Single> {
    let labels = node.get("metadata")?.get("labels")?;
    let mut description = Description::new("Node", None);
    description.add_tags(&labels)?;
    let group = group_name(&description).map(String::from);
    description.subject.name = group.or(label(&description, POOL_LABELS));

    // Such as `aws:///us-east-1a/i-0abc`.
    let provider_id = node.get("spec")?.get("providerID")?.as_word();
    let in_aws = provider_id.and_then(|id| id.strip_prefix("aws://"));
    let parts: Vec<&str> = in_aws.unwrap_or_default().split('/').collect();
    let instance_id = parts.last().filter(|last| last.starts_with("i-"));
    let uid = node.get("metadata")?.get("uid")?.as_word();

    let type_label = label(&description, TYPE_LABELS);
    let instance_type = type_label.and_then(|name| TypeName::parse(&name).ok());
    let is_foreign = provider_id.is_some() && in_aws.is_none();
    let compute_type = label(&description, &[COMPUTE_TYPE]);
    match compute_type.as_deref() {
        Some("fargate") => description.has_no_price(Unpriced::Fargate),
        Some("auto") => description.note(MachineCaveat::AutoModeFee),
        Some("hybrid") => description.has_no_price(Unpriced::NotEc2),
        _ => {}
    }
    // k3s and Cluster API give EC2's instances ids of their own, and OpenStack has an `m1.small`.
    let may_be_ec2 = !is_foreign
        || labels
            .blame(read_place(&mut description.clone(), &[]))
            .is_ok_and(|has_place| has_place);
    if !may_be_ec2 || instance_type.is_none() && in_aws.is_none() {
        description.has_no_price(Unpriced::NotEc2);
    } else {
        labels.blame(read_place(&mut description, &parts))?;
        read_capacity(&mut description);
        let os = label(&description, OS_LABELS);
        description.os = labels.blame(os.as_deref().map(Os::parse).transpose())?;
    }
    Ok(Single {
        id: instance_id.copied().or(uid).map(String::from),
        state: State::Running,
        instance_type: instance_type.filter(|_| may_be_ec2),
        description,
    })
}

/// Whether the node says where it is.
fn read_place(node: &mut Description, provider_id: &[&str]) -> Result<bool> {
    if let Some(region) = label(node, REGION_LABELS) {
        node.set_region(&region)?;
    }
    let of_provider = match provider_id {
        ["", zone, _, ..] if !zone.is_empty() => Some(zone.to_string()),
        _ => None,
    };
    let name = label(node, ZONE_LABELS).or(of_provider);
    for zone in name.into_iter().chain(label(node, ZONE_ID_LABELS)) {
        node.set_zone(&zone)?;
    }
    if node.tag("topology.ebs.csi.aws.com/outpost-id").is_some() {
        node.has_no_price(Unpriced::Outpost);
    }
    Ok(node.region.is_some())
}

fn read_capacity(node: &mut Description) {
    match label(node, CAPACITY_LABELS).as_deref() {
        // A Capacity Reservation is billed at the on-demand rate, unless it is a Capacity Block.
        Some("reserved") => {
            let keys = [
                "karpenter.k8s.aws/capacity-reservation-type",
                "eks.amazonaws.com/capacity-reservation-type",
            ];
            let kind = label(node, &keys).filter(|kind| kind != "default");
            node.set_lifecycle(kind.as_deref().unwrap_or("on-demand"));
        }
        Some(word) => node.set_lifecycle(word),
        None if node.tags.contains_key(KOPS_SPOT_LABEL) => node.capacity = Some(Capacity::Spot),
        None => {
            let mut words = LIFECYCLE_LABELS.iter().filter_map(|key| node.tag(key));
            node.capacity = words.find_map(capacity_of);
            if node.capacity.is_none() {
                node.note(MachineCaveat::CapacityUnknown);
            }
        }
    }
}

pub fn read_cell(cell: &Field) -> Result<Single> {
    let status = cell.get("status")?;
    let word = |key| stated(&status.get(key)?, |text| Ok(text.to_string()));
    let mut description = Description::new("Cell", word("podName")?);
    description.subject.namespace = word("podNamespace")?;
    description.add_tags(&cell.get("metadata")?.get("labels")?)?;
    match word("launchType")? {
        Some(launch_type) => description.set_lifecycle(&launch_type),
        None => description.note(MachineCaveat::CapacityUnknown),
    }
    // KIP also runs on Azure and GCE, and on Fargate as a `ContainerInstance`.
    let type_name = word("instanceType")?;
    let instance_type = type_name
        .as_deref()
        .and_then(|name| TypeName::parse(name).ok());
    if type_name.is_some() && instance_type.is_none() {
        description.has_no_price(Unpriced::NotEc2);
    }
    Ok(Single {
        id: word("instanceID")?,
        state: State::Running,
        instance_type,
        description,
    })
}
