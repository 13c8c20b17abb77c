//! Applying one slice to a draft.

mod apply;
mod families;
mod meters;
mod offerings;
mod prices;
mod timeline;
mod types;
mod writer;
mod zones;

pub use writer::Outcome;
pub(super) use writer::Writer;
