//! Applying one slice to a draft.

mod apply;
mod hosts;
mod offerings;
mod outcome;
mod prices;
mod risks;
mod shrinking;
mod timeline;
mod types;
mod writer;
mod zones;

pub use outcome::{Change, Outcome};
pub(super) use writer::Writer;
