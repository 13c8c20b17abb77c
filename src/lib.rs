//! A catalog of EC2 instance types, prices and zone offerings in SQLite, and a selector that finds
//! the cheapest instance that fits and can launch. Real data is baked in, and selecting needs no
//! network.
//!
//! ```
//! use ec2db::{Arch, Catalog, Requirements};
//!
//! let catalog = Catalog::baked_in()?;
//! let wanted = Requirements::new().vcpus(2.0).memory_mib(8192).arch(Arch::X86_64);
//! let selection = catalog.select(&wanted)?;
//! let best = &selection.matches[0];
//! assert_eq!((best.instance_type.as_str(), best.cost), ("m5a.large", Some(0.086)));
//! for note in &selection.notes {
//!     eprintln!("{note}");
//! }
//! # Ok::<(), ec2db::Error>(())
//! ```

mod analysis;
mod atomic;
mod browse;
mod catalog;
#[doc(hidden)]
pub mod cli;
mod delimited;
mod dialect;
mod engine;
mod error;
mod export;
mod files;
#[cfg(test)]
mod fuzz;
mod ingest;
mod input;
mod library;
mod limits;
mod model;
mod render;
mod request;
mod spool;
mod threads;

pub use engine::{Match, TemplateNode};
pub use error::{Error, ErrorKind};
pub use library::{Catalog, DocumentSelections, InstanceType, PlanOptions, Requirements};
pub use model::{Arch, Capacity, Os, Value};
pub use render::bill::{Bill, BillLine, BillTotal};
pub use render::plan::{
    NodeUse, NodesToday, Plan, PlanTotal, PlannedNodes, PlannedPods, SingleType, UnplacedPods,
};
pub use render::selection::Selection;
