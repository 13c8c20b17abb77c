//! The machines that an account, a cluster or a plan runs, as `cost` reads them.

mod description;
mod eksctl;
mod group;
mod instances;
mod launchers;
mod ledger;
mod nodes;
mod roster;
mod table;
mod terraform;

pub use roster::Roster;
pub use table::is_table;
