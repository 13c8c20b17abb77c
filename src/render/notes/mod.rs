//! The wording of notes, origins and rejections.

mod document;
mod export;
mod flexible;
mod note;
mod origin;
mod population;
mod rejection;
mod voice;

pub use voice::Voice;
