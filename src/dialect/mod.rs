//! The documents that `select -f` reads. Each is recognised by its content and becomes requests.

mod cursor;
mod file;
mod groups;
mod labels;
mod machines;
mod node_pools;
mod type_list;
mod workloads;

pub use file::{read, read_stream};
