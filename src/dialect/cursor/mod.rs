//! YAML and JSON as trees, and a cursor that knows its place in one.

mod node;
pub mod records;
pub mod syntax;
mod tree;

pub use node::Node;
pub use tree::{Piece, Tree};
