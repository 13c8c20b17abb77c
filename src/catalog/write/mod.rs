//! Applying one slice, or a published catalog, to a draft.

mod apply;
mod families;
mod meters;
mod offerings;
mod prices;
pub(super) mod published;
mod timeline;
mod types;
mod writer;
mod zones;

pub use published::Publication;
pub use writer::Outcome;
pub(super) use writer::Writer;
