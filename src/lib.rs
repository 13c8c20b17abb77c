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

mod browse;
mod catalog;
#[doc(hidden)]
pub mod cli;
mod commitments;
mod cost;
mod error;
mod extras;
#[cfg(test)]
mod fuzz;
mod ingest;
mod input;
mod inspect;
mod io;
mod kip;
mod library;
mod limits;
mod model;
#[cfg(test)]
mod note_codes;
mod output;
mod packing;
mod plan;
mod request;
mod select;
mod threads;
mod update;

pub use error::{Error, ErrorKind};
pub use input::Input;
pub use library::*;
pub use model::note::{Note, Severity};
pub use model::{Arch, Capacity, Os, Value};
