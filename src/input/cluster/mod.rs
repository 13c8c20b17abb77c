//! A cluster as `plan` reads it: its pods with all that the scheduler asks for them, and its pools.

mod contents;
mod neighbours;
mod node_class;
mod note;
mod pod_selector;
mod pool;
mod reader;
mod scheduling;
mod taints;

pub use contents::{Cluster, Pods};
pub use neighbours::{SpreadRule, Topology};
pub use node_class::{DEFAULT_VOLUME_GIB, Disk, Kubelet};
pub use note::{ClusterNote, Unhonoured};
pub use pod_selector::Labels;
pub use pool::{NodePool, POOL_LABEL};
pub use reader::ClusterReader;
pub use scheduling::Scheduling;
pub use taints::Taint;
