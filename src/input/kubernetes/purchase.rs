//! How a node is bought, as its labels tell: on demand or as spot, and with which tenancy.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::input::machines::{Description, capacity_of, notes::capacity_assumed};
use crate::input::notes::{UNCLEAR_SPOT_LABEL, UNCLEAR_TENANCY_LABEL};
use crate::model::Capacity;
use crate::model::words::{fold, some_of};

/// EKS and Karpenter set these from the instance itself.
const CAPACITY_LABELS: [&str; 2] = [
    "eks.amazonaws.com/capacityType",
    "karpenter.sh/capacity-type",
];
const RESERVATION_LABELS: [&str; 2] = [
    "karpenter.k8s.aws/capacity-reservation-type",
    "eks.amazonaws.com/capacity-reservation-type",
];
const TENANCY_LABELS: [&str; 2] = [
    "karpenter.k8s.aws/instance-tenancy",
    "eks.amazonaws.com/instance-tenancy",
];

/// Labels whose value is the capacity type, as eksctl, Spot Ocean and people's scripts set them.
/// These are their names after any `/`, in lower case and without punctuation.
const LIFECYCLE_NAMES: [&str; 9] = [
    "lifecycle",
    "nodelifecycle",
    "instancelifecycle",
    "capacity",
    "capacitytype",
    "launchtype",
    "markettype",
    "purchaseoption",
    "purchasetype",
];
/// Likewise, labels that mark a node as spot: those of kops, CAST AI, Cluster API and OpenShift.
const SPOT_MARK_NAMES: [&str; 6] = [
    "spot",
    "isspot",
    "spotinstance",
    "spotworker",
    "interruptible",
    "interruptibleinstance",
];
/// CAST AI gives the on-demand node that stands in for a spot one both this and its spot mark.
const SPOT_FALLBACK_LABEL: &str = "scheduling.cast.ai/spot-fallback";

const SPOT_WORDS: [&str; 6] = [
    "spot",
    "ec2spot",
    "spotfleet",
    "spotinstance",
    "preemptible",
    "interruptible",
];

pub fn read_capacity(node: &mut Description) {
    let stated = first_of(node, CAPACITY_LABELS);
    match stated.as_deref() {
        // A Capacity Reservation is billed at the on-demand rate, unless it is a Capacity Block.
        Some("reserved") => {
            let kind = first_of(node, RESERVATION_LABELS).filter(|kind| kind != "default");
            node.set_lifecycle(kind.as_deref().unwrap_or("on-demand"));
        }
        Some(word) => node.set_lifecycle(word),
        None if node.tag(SPOT_FALLBACK_LABEL) == Some("true") => {
            node.capacity = Some(Capacity::OnDemand);
            return;
        }
        None => {}
    }

    let (mut said, mut understood, mut unclear) = (BTreeSet::new(), Vec::new(), Vec::new());
    for (key, value) in &node.tags {
        if let Some(capacity) = capacity_in(key, value) {
            said.insert(capacity);
            understood.push(format!("{key}={value}"));
        } else if mentions_spot(key) || mentions_spot(value) {
            unclear.push(format!("{key}={value}"));
        }
    }
    let doubt = if said.len() > 1 {
        // On-demand costs more, so a budget that is met at that price is met either way.
        node.capacity = Some(Capacity::OnDemand);
        format!("the labels {} disagree", some_of(understood))
    } else if stated.is_some() || !said.is_empty() {
        node.capacity = node.capacity.or(said.pop_first());
        return;
    } else if unclear.is_empty() {
        return node.add_note(capacity_assumed());
    } else {
        format!("the label {} may mean spot", some_of(unclear))
    };
    node.add_note(UNCLEAR_SPOT_LABEL.note(format!(
        "{doubt}, so the price may be too high; add `aws ec2 describe-instances` to the input"
    )));
}

pub fn read_tenancy(node: &mut Description) -> Result<()> {
    if let Some(word) = first_of(node, TENANCY_LABELS) {
        return node.set_tenancy(&word);
    }
    // People also write `tenancy: dedicated` for nodes that one team has to itself.
    let may_be_dedicated = |(key, value): &(&String, &String)| {
        name_of(key).ends_with("tenancy") && matches!(fold(value).as_str(), "dedicated" | "host")
    };
    if let Some((key, value)) = node.tags.iter().find(may_be_dedicated) {
        let message = format!(
            "the label {key}={value} may mean EC2's tenancy, so the price may be too low; add \
             `aws ec2 describe-instances` to the input"
        );
        node.add_note(UNCLEAR_TENANCY_LABEL.note(message));
    }
    Ok(())
}

fn first_of(node: &Description, keys: [&str; 2]) -> Option<String> {
    keys.iter().find_map(|key| node.tag(key)).map(String::from)
}

fn name_of(key: &str) -> String {
    fold(key.rsplit('/').next().unwrap_or(key))
}

/// What one label says of the capacity type, if it is understood.
fn capacity_in(key: &str, value: &str) -> Option<Capacity> {
    let name = name_of(key);
    if LIFECYCLE_NAMES.contains(&name.as_str()) {
        let is_on_demand = value.eq_ignore_ascii_case("od");
        return capacity_of(value).or(is_on_demand.then_some(Capacity::OnDemand));
    }
    if !SPOT_MARK_NAMES.contains(&name.as_str()) {
        return None;
    }
    match fold(value).as_str() {
        "" | "true" | "yes" | "1" => Some(Capacity::Spot),
        "false" | "no" | "0" => Some(Capacity::OnDemand),
        _ => None,
    }
}

fn mentions_spot(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.any(|word| {
        SPOT_WORDS
            .iter()
            .any(|spot| spot.eq_ignore_ascii_case(word))
    })
}
