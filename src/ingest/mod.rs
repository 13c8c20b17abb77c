//! From sources to slices, and from slices into a catalog.

mod apply;
pub mod fetch;
mod formats;

pub mod notes;
mod open;
mod progress;
mod source_data;

pub use apply::apply;
pub use formats::{DecimalMarks, holds_savings_plans, read, read_scores};
pub use open::{is_absent, open_catalog};

pub use progress::{Callback, Progress, Reporter};
pub use source_data::{ExtraPrices, Hints};
