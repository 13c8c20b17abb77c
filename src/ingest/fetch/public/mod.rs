//! AWS's public files: the price list, the spot feed and the Spot Instance Advisor's data.

mod download;
mod feeds;
mod index;
mod offers;
mod wanted;

pub use wanted::{Wanted, fetch};
