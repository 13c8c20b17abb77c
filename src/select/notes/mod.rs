//! The notes of a selection: their codes, and their wording.

mod codes;
mod prices;

pub use codes::*;
pub use prices::*;
