//! YAML and JSON as trees, and a cursor that knows its place in one.

mod field;
pub mod records;
pub mod syntax;
mod tree;

pub use field::Field;
pub use tree::{Piece, Tree};
