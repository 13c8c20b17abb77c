//! Requirements on node labels, as pods and NodePools both write them.

mod keys;
mod requirement;
mod selector;

pub use keys::Meaning;
pub use requirement::Requirement;
pub use selector::{Selector, require_auto_mode_sizes};
