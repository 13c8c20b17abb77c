//! From a request to an answer. SQL filters and costs the offers; this splits the work into
//! passes, merges and orders what they find, and explains it where that is wanted.

mod answer;
mod asked_columns;
mod bind;
mod candidate;
mod ceiling;
mod explain;
mod fields;
mod flexible;
mod implied;
mod like;
mod losses;
mod macs;
mod matches;
pub mod notes;
mod offers;
mod order;
mod passes;
mod protection;
mod rank;
mod row;
pub mod scope;
mod scoring;
mod selection;
mod selector;
mod summary;
pub mod view;

pub use answer::select;
pub use bind::{Bound, accelerator_words, bind};
pub use losses::loss_words;
pub use offers::{
    MatchingOffer, Wanted, as_replacement, can_be_replaced, losses, notes_on_offers, offers,
};
pub use row::{Match, TemplateNode};
pub use selection::{MatchCount, Selection};
