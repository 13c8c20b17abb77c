//! What `commitments` reads: usage over time, and the Savings Plans and reservations that are held.

mod columns;
mod delivery;
mod explorer;
mod form;
mod held;
mod kind;
mod ledger;
pub mod notes;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod report;
mod row;

pub use form::{is_aws_usage, refuse};
pub use held::{Benefit, Family, Holding, Reservation};
pub use kind::{Kind, Machine, Resource};
pub use ledger::{Cover, Hours, Label, Ledger, MONTH, Precision, Series};
pub use reader::{Sources, Usage};
