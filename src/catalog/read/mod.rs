//! What can be asked of an open catalog.

mod kip;
mod listed_prices;
mod listings;

mod meters;
mod nodes;
mod offers;
mod regions;
mod replay;
mod types;

pub use kip::KipCandidate;
pub use listed_prices::{ListedPrice, PriceKind, PricePeriod};
pub use listings::*;
pub use nodes::NodeFacts;
pub use replay::TracedOffer;
