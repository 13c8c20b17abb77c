//! The wording of notes, origins and rejections.

mod digest;
mod flexible;
mod note;
mod origin;
mod rejection;

pub use digest::{About, Digest};
