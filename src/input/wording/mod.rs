//! The wording of what a reader finds.

mod bridge;
mod document;
