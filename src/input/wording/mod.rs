//! The wording of what a reader finds.

mod bridge;
mod document;
mod files;
mod population;

pub use files::FileNotes;
