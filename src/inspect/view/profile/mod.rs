//! The view of `show`.

mod card;
mod commitments;
mod comparison;
mod pane;
mod regions;
mod view;

pub use comparison::write_window as write_comparison;
pub use pane::Pane;
