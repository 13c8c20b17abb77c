//! AWS's own resources, as the AWS CLI, CloudFormation or Terraform writes them. Keys match
//! whatever their case and punctuation, so one reader serves all three.

mod cloudformation;
pub mod disks;
mod entry;
mod existing;
pub mod extras;
mod find;
mod group;
pub mod instances;
mod links;
mod other_services;
mod overrides;
mod requirements;
mod resource;
mod size;
mod unknown;
mod versions;

pub use find::find_resources;
pub use group::{disks_of_template, read, read_all};
pub use links::Links;
pub use other_services::is_billable;
pub use requirements::holder;
pub use resource::{Found, Resource, Role};
pub use unknown::KNOWN_AFTER_APPLY;
