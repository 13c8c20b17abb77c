//! The documents that `select -f` reads. Each is recognised by its content and becomes requests.

mod bystanders;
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

pub use file::{read, read_stream};
pub use fleet::{Fleet, FleetNote, FleetReader, Interest, MachineGroup, PodGroup};
pub use workloads::{Counting, PopulationNote};
