//! The EC2 and Pricing APIs, through the AWS SDK.

mod credentials;
mod failure;
mod listing;
mod paging;
mod partition;
mod regions;
mod rows;
mod whole_reply;

pub use regions::{ApiOutcome, fetch};
