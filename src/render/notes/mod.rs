//! The wording of notes, origins and rejections.

mod digest;
mod document;
mod export;
mod files;
mod flexible;
mod note;
mod origin;
mod population;
mod rejection;
mod voice;

pub use digest::{About, Digest};
pub use files::FileNotes;
pub use voice::Voice;
