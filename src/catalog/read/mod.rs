//! What can be asked of an open catalog.

mod kip;
mod listings;
mod loaded;
mod nodes;
mod offers;
mod rates;
mod regions;
mod types;

pub use kip::KipCandidate;
pub use listings::*;
pub use nodes::NodeFacts;
pub use offers::Progress;
pub use rates::{ListedRate, RateKind, RateSubject};
