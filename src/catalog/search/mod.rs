//! The statements that search one region's offers in one market, with their filters and costs.
//!
//! A search splits into a shape, which decides the text, and values, which are bound. So the text
//! is put together once for all searches of one shape.

pub(super) mod memory;
pub(super) mod predicate;
mod query;
pub(super) mod shape;

pub use query::{Confirmation, Interruption, Offer, Search, Source, Stage, Tariff, ZoneScope};
