//! Kubernetes' objects: workloads and what bears on their pods, nodes, and Karpenter's pools.

mod affinity;
mod autoscaler;
mod devices;
mod id;
mod label_selector;
mod node;
mod node_class;
mod node_pool;
mod objects;
mod operators;
mod pod;
mod purchase;
mod replicas;
mod resources;
mod scheduling;
mod sizing;
mod taints;
mod unhonoured;
mod workload;

pub use affinity::{SpreadRule, Topology};
pub use devices::{Device, NoDevice};
pub use id::namespace_or_default;
pub use label_selector::{Labels, Neighbour};
pub use node_class::{DEFAULT_VOLUME_GIB, Disk, Kubelet};
pub use node_pool::{NodePool, POOL_LABEL};
pub use objects::{Objects, known_kinds};
pub use pod::LaunchType;
pub use replicas::{PodCount, PodSet, count_pods};
pub use scheduling::{Host, Scheduling};
pub use sizing::request_for;
pub use taints::Taint;
pub use unhonoured::Unhonoured;
pub use workload::Workload;
