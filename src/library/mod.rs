//! The library's face.

mod catalog;
mod instance_type;
mod plan_options;
mod requirements;

pub use catalog::{Catalog, DocumentSelections};
pub use instance_type::InstanceType;
pub use plan_options::PlanOptions;
pub use requirements::Requirements;
