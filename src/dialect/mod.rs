//! The documents that `select -f` reads. Each is recognised by its content and becomes requests.

mod bystanders;
pub mod cluster;
mod cursor;
mod file;
mod fleet;
mod groups;
mod labels;
mod machines;
mod node_pools;
mod type_list;
mod walk;
mod workloads;

pub use file::{nothing_to_select_for, read, read_stream};
pub use fleet::{Fleet, FleetNote, FleetReader, Interest, MachineGroup, PodGroup};
pub use labels::{Meaning, Requirement};
pub use workloads::{Counting, Device, PopulationNote};
