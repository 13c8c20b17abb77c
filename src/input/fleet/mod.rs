//! The files of one bill: machines, groups and workloads, told apart by their content.

mod contents;
mod groups;
mod pods;
mod reader;

pub use contents::{Fleet, FleetNote, MachineGroup, PodGroup};
pub use reader::{FleetReader, Interest};
