//! YAML and JSON: parsing a file, walking its objects and documents, and reading their fields.

mod field;
mod function;
pub mod records;
mod syntax;
mod tree;
mod walk;

pub use field::Field;
pub use function::function;
pub use tree::{Tree, digest};
pub use walk::{Object, Part, Record, Source, walk};
