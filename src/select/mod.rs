//! From a request to an answer. SQL filters and costs the offers; this splits the work into
//! passes, merges and orders what they find, and explains it where that is wanted.

mod answer;
mod bind;
mod ceiling;
mod choice;
mod explain;
mod extras;
mod fields;
mod flexible;
mod implied;
mod likeness;
mod losses;
mod macs;
mod matches;
mod note;
pub mod notes;
mod order;
mod passes;
mod protection;
mod quote;
mod rank;
mod rejection;
pub mod scope;
mod scoring;
mod select;
pub mod stock;
mod trial;
pub mod view;
pub mod wording;

pub use answer::{Answer, Match, MatchCount, TemplateNode};
pub use bind::{Bound, bind};
pub use choice::{Choice, as_replacement, can_be_replaced, choices, losses};
pub use flexible::MEMORY_SPREAD;
pub use losses::loss_words;
pub use note::{Caveat, Doubt, Flexibility, Lack, Note, Protected, Relaxation, UnpricedFits};
pub use quote::{costs, tariff};
pub use rejection::{
    Actual, Ceiling, CostedNode, DeadEnd, Failure, Obstacle, Rejection, Removal, Runner, Verdict,
    ZoneLabel,
};
pub use select::{answer, select};
