//! Lookups outside the selector's own statement.

pub(super) mod cache;
mod facts;
mod kip;
mod listings;
mod loaded;
mod nodes;
mod rates;
mod region;
mod regions;
mod types;

pub use facts::TypeFacts;
pub use kip::KipCandidate;
pub use listings::*;
pub use nodes::NodeFacts;
pub use rates::{ListedRate, RateKind, RateSubject};
pub use region::{Ranking, RegionData, ZoneData};
