//! What `update` fetches, and from where. Nothing here writes to a catalog.

#[cfg(feature = "aws")]
mod aws;
mod failure;
mod fetched;
mod mirror;
mod proxy;
mod public;
mod request;

mod route;

pub use request::{UpdateOptions, UpdateRequest, UpdateSource};
pub use route::fetch;
