//! The long lists that only `cost` reads. An EC2 instance is a record: it is handed over as soon as
//! it is parsed, and most of its five kilobytes are never built.

use serde_json::Value;

const INSTANCE_FIELDS: [&str; 14] = [
    "InstanceId",
    "InstanceType",
    "InstanceLifecycle",
    "State",
    "Placement",
    "AvailabilityZone",
    "OutpostArn",
    "UsageOperation",
    "Platform",
    "PlatformDetails",
    "ProductCodes",
    "Tags",
    // Only a group's member has these two.
    "LifecycleState",
    "WeightedCapacity",
];
/// Where it is not yet clear that a mapping is an instance, these at least can go.
const BULKY_FIELDS: [&str; 3] = ["BlockDeviceMappings", "NetworkInterfaces", "SecurityGroups"];

/// The field whose list holds the item at `path`, through any lists between. Empty at the top.
fn list_of(path: &str) -> Option<&str> {
    let is_index = |c: char| c.is_ascii_digit() || matches!(c, '[' | ']');
    path.ends_with(']').then(|| path.trim_end_matches(is_index))
}

fn is_in_reservation(list: &str) -> bool {
    list.strip_suffix(".Instances")
        .and_then(list_of)
        .is_some_and(|outer| outer.ends_with("Reservations"))
}

/// `--query` may have stripped the reservations, or the page around them.
pub fn is_record(path: &str, value: &Value) -> bool {
    match list_of(path) {
        Some(list) if is_in_reservation(list) => true,
        Some(list) if list.is_empty() || list.ends_with("Instances") => is_instance(value),
        _ => false,
    }
}

pub fn is_instance(value: &Value) -> bool {
    let has = |key| value.get(key).is_some();
    let is_named = has("InstanceId") || has("InstanceType") && has("State");
    is_named && !has("LifecycleState")
}

pub fn is_never_read(path: &str, key: &str) -> bool {
    match list_of(path) {
        Some(list) if is_in_reservation(list) => !INSTANCE_FIELDS.contains(&key),
        // A Terraform plan holds each resource up to three times more.
        Some("resource_changes") => key == "change",
        Some(_) => BULKY_FIELDS.contains(&key) || key == "sensitive_values",
        None => path.is_empty() && key == "resource_drift",
    }
}
