//! The public methods of `Catalog`, in a file for each command, which the command line calls too.

mod catalog;
mod commitments;
mod cost;
mod export;
mod inspect;
mod instance_type;
mod plan;
mod requirements;
mod select;
mod update;

pub use catalog::Catalog;
pub use commitments::*;
pub use cost::*;
pub use export::*;
pub use inspect::*;
pub use plan::*;
pub use requirements::Requirements;
pub use select::*;
pub use update::*;
