//! Loading commitments, licences, dedicated prices and hosts.

mod expected;
mod import;
mod offers;
mod plans;
mod select;
mod update;

pub use select::priced;
