//! What a fleet costs, what would save money, and whether that is within its limits.

mod advice;
mod bill;
mod commitments;
mod comparison;
mod grouping;
mod itemiser;
mod limits;
mod line;
mod note;
mod prices;
mod remarks;
mod terms;
mod total;
pub mod view;

pub use advice::{Advice, Alternatives, Suggestion};
pub use bill::{Bill, BillOptions, bill, total};
pub use commitments::CommittedTotal;
pub use comparison::{Change, Comparison};
pub use grouping::{Group, GroupBy};
pub use limits::{Check, Limit, Outcome};
pub use line::{Gap, Item, Line};
pub use note::{Assumption, BillNote, Concerned};
pub use terms::{request, takes};
pub use total::Total;
