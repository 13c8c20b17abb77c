//! Explaining an answer. None of this is needed to rank, and it runs only where it is asked for.

pub mod checks;
pub mod empty;
mod funnel;
mod outcome;
pub mod rows;
pub mod why;

pub use outcome::Outcome;
