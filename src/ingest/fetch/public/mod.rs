//! AWS's public files: the price list, the spot feed and the Spot Instance Advisor's data. And a
//! catalog that someone has published.

mod download;
mod feeds;
mod index;
mod offers;
mod published;
mod wanted;

pub use published::{PublishedFile, Publisher};
pub use wanted::{Wanted, fetch};
