//! Pricing what comes with machines: volumes, addresses, EKS's fees and Fargate. `cost` and `plan`
//! share it.
//!
//! `usage` says what each resource is charged by, `pricer` puts the catalog's prices to that, and
//! `line` is the result that both commands print.

mod line;
pub mod notes;
mod pricer;
mod table;
mod usage;

pub use line::{ChargeLine, merged};
pub use pricer::{ExtraPricer, Metered, NoFee};
pub use table::table;
