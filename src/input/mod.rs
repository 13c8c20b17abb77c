//! The documents that `select -f` reads. Each is recognised by its content and becomes requests.

mod bystanders;
pub mod cluster;
mod document;
mod file;
mod fleet;
mod groups;
mod kubernetes;
mod labels;
mod machine_reader;
pub mod machines;
mod node_pools;
pub mod notes;
mod source;
mod table;
mod type_list;
mod walk;
mod wording;

pub use file::{nothing_to_select_for, read, read_stream};
pub use fleet::{Fleet, FleetNote, FleetReader, Interest, MachineGroup, PodGroup};
pub use kubernetes::{Counting, Device, PopulationNote};
pub use labels::{Meaning, Requirement};
pub use source::Input;
pub use wording::FileNotes;
