//! Terraform's plans and states. They become resources as `aws/` reads them, in which a value
//! that a plan leaves open stands as a function.

mod address;
mod configuration;
mod plan;
mod planned_values;
mod state;

pub use plan::{is_plan, read};
