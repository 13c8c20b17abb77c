//! The marks of a pod that runs on Fargate, and so on no instance.

use crate::input::document::Field;

pub const COMPUTE_TYPE: &str = "eks.amazonaws.com/compute-type";

/// A manifest need not show it, since a Fargate profile may select its namespace.
pub fn runs_on_fargate(pod: &Field) -> bool {
    let (metadata, spec) = (&pod.value["metadata"], &pod.value["spec"]);
    let node_name = spec["nodeName"].as_str().unwrap_or_default();
    !metadata["labels"]["eks.amazonaws.com/fargate-profile"].is_null()
        || !metadata["annotations"]["CapacityProvisioned"].is_null()
        || metadata["annotations"][COMPUTE_TYPE] == "fargate"
        || spec["nodeSelector"][COMPUTE_TYPE] == "fargate"
        || spec["schedulerName"] == "fargate-scheduler"
        || node_name.starts_with("fargate-")
}
