//! From sources to slices, and from slices into a catalog.

mod apply;
pub mod fetch;
mod formats;
mod kip_catalog;

pub mod notes;
mod progress;
mod source_data;

pub use apply::apply;
pub use formats::{holds_savings_plans, read, read_scores};
pub use kip_catalog::open_kip_file;

pub use progress::{Callback, Progress, Reporter};
pub use source_data::{ExtraPrices, Hints};
