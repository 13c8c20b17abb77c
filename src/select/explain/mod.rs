//! Explaining an answer. None of this is needed to rank, and it runs only where it is asked for.

pub mod checks;
pub mod empty;
mod inquiry;
pub mod rows;
mod unpriced;
pub mod verdict;

pub use inquiry::Inquiry;
