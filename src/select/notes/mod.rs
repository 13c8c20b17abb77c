//! The notes of a selection: their codes, and their wording.

mod codes;
mod matches;
mod prices;
mod request;

pub use codes::*;
pub(super) use matches::*;
pub use prices::*;
pub(super) use request::*;
