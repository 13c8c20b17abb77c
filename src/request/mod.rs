//! The one form of a question. Flags, pods, groups and node pools all become a [`Request`].

mod condition;
mod field;
mod filter_value;
mod filters;
mod listing;
mod need;
mod origin;
mod pricing;
pub mod quantity;
mod question;
mod settings;

pub use condition::{Conditions, Constraint, Label, LabelTest, PlaceRule, Quantifier, Test};
pub use field::{Field, MatchKey};
pub use filter_value::{features, percent};
pub use filters::{Command, FILTERS, Filter, Takes};
pub use listing::{Columns, Sort};
pub use need::{Load, MinValues, NamedType, Need, Rules, Spread};
pub use origin::{Origin, Rule};
pub use pricing::{CapacityUnit, Credits, Discount, Pricing, Protection, RunningNode, SpotLimit};
pub use quantity::Range;
pub use question::{Request, Subject};
pub use settings::Settings;
