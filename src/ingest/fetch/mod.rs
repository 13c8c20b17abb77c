//! What `update` fetches, and from where. Nothing here writes to a catalog.

mod address;
#[cfg(feature = "aws")]
mod aws;
mod failure;
mod fetched;
mod proxy;
mod public;
mod request;

mod route;

pub use public::{PublishedFile, Publisher};
pub use request::{UpdateOptions, UpdateRequest, UpdateSource};
pub use route::fetch;
