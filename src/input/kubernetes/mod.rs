//! Pods and the objects that make them.

mod devices;
mod fargate;
mod placement;
mod pod;
mod population;
mod resources;
mod sizing;

pub use devices::Device;
pub use fargate::{COMPUTE_TYPE, runs_on_fargate};
pub use placement::{PREFERRED, REQUIRED};
pub use pod::{ANNOTATIONS as KIP_ANNOTATIONS, kinds, read, running_kinds, template_path};
pub use population::{Census, Counting, LivePod, PodCount, PodSet, Population, PopulationNote};
pub use resources::{DEFAULT_NAMESPACE, LimitRanges};
pub use sizing::Sizing;
