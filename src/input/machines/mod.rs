//! The machines that an account, a cluster or a plan runs, as `cost` reads them.

mod description;
mod eksctl;
mod group;
mod instance;
mod instances;
mod launchers;
mod ledger;
mod lot;
pub mod notes;
mod roster;
mod terraform;

pub use crate::request::{MonthlyHours, Stage, Unpriced};
pub use description::{Description, capacity_of, stated, whole_number};
pub use instance::{Instance, State, group_name};
pub use lot::{Allocation, Lot, MachineList, Machines, NotCovered, TypeOption, Types};
pub use roster::Roster;
