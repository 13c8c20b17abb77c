//! Whatever launches machines of several types: eksctl's node groups, and AWS's own groups, fleets
//! and templates, as the AWS CLI, CloudFormation or Terraform writes them.

pub mod address;
mod capacity;
pub mod cloudformation;
pub mod eksctl;
pub mod entry;
mod findings;
pub mod launcher;
pub mod links;
mod requests;
pub mod requirements;
pub mod surroundings;
mod survey;
mod terraform;

pub use findings::Findings;
pub use requests::EKS_DEFAULT_TYPE;
pub use survey::Survey;
