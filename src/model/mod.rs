//! The nouns of the catalog, with their units and their validation. No I/O.

mod attribute;
pub mod clue;
pub mod decimal;
mod hardware;
mod instance;

mod location;
mod market;
mod money;
pub mod note;
mod os;
mod product;
mod refresh;
mod region_choice;
mod scores;
mod slice;
mod time;
mod units;
pub mod words;
mod workload;
mod zone_set;

pub use attribute::Attribute;
pub use hardware::{AttributeSource, DescribedType, Hardware, KipFigures, Value};
pub use instance::{Arch, QUOTAS, STANDARD_QUOTA, TypeName, names_a_mac};
pub use location::{DEFAULT_REGION, Place, Region, ZoneKind, ZoneRef};
pub use market::{
    Capacity, Commitment, CommitmentKind, Grain, Market, Payment, Purchase, Scheme, Tenancy, Term,
};
pub use money::{Currency, Expense, ListPrice, Money};
pub use os::Os;
pub use product::{Measure, Meter, MeterPrice, Product, Tier};
pub use refresh::Refresh;
pub use region_choice::{ALL, RegionChoice, RegionPattern};
pub use scores::{Score, Scores};
pub use slice::*;
pub use time::{DAY, HOUR, Moment, parse_duration};
pub use units::{GIB, HOURS_PER_MONTH, MIB, Unit};
pub use workload::{Amounts, Demand, InitContainer, PodResources, Resource};
pub use zone_set::ZoneSet;
