//! What a fleet costs, what would save money, and whether that is within its limits.
//!
//! `side` turns the input into [`charge::Charge`]s. The total, the groups, the comparison
//! and the limits go over those, and every format is written from the [`Bill`] that results.

mod bill;
mod charge;
mod commitments;
mod comparison;
mod estimate;
mod grouping;
mod limits;
mod line_pricer;
pub mod notes;
mod options;
mod pools;
mod price_notes;
mod prices;
mod savings;
mod settings;
mod shares;
mod side;
mod suggestions;
mod total;
mod view;

pub use bill::{Bill, BillLine};
pub use charge::SavingKind;
pub use commitments::CommitmentTotal;
pub use comparison::{Change, ChangeSide, Comparison};
pub use estimate::estimate;
pub use grouping::{BillGroup, GroupBy};
pub use limits::{LimitCheck, LimitKind, not_an_amount};
pub use options::CostOptions;
pub use savings::Saving;
pub use settings::BillSettings;
pub use suggestions::{Alternatives, Suggestion};
pub use total::BillTotal;
pub use view::BillView;
