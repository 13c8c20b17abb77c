//! The codes of a selection's notes, and the notes that other commands give too. The rest are
//! worded where they arise.

mod codes;
mod prices;

pub use codes::*;
pub use prices::*;
