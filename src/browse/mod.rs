//! The terminal browser. Its table is an answer of `select`, and its pages are those of `show`
//! and `history`; what it adds is a line to type filters on, menus, marks and a screen.

mod clause;
mod draw;
mod keys;
mod keywords;
mod line;
mod menu;
mod names;
mod pages;
mod painted;
mod query;
mod results;
mod state;
pub mod terminal;
#[cfg(test)]
mod tests;
mod viewport;
mod words;

pub use clause::Clause;
pub use results::Selector;
pub use state::{Browser, Ending};
