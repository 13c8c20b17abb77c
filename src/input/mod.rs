//! From files to one [`Inventory`]. Each kind of input is known by its content.

mod accounts;
mod aws;
pub mod cluster;
mod document;
mod eksctl;
mod fleet;
mod inventory;
mod kubernetes;
mod labels;
mod machine_reader;
pub mod machines;
pub mod notes;
mod placement;
mod requests;
mod source;
mod table;
mod terraform;
mod type_list;
pub mod usage;

pub use fleet::{Fleet, Holdings, Maximum};
pub use inventory::Inventory;
pub use kubernetes::{DEVICES, Device};
pub use labels::{Meaning, Requirement};
pub use placement::{PodGroup, PodRules};
pub use source::Input;
