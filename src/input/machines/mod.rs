//! Machines and groups in one typed form, whichever tool described them.

mod count_once;
mod description;
mod group;
mod instance;
mod launch;
mod lot;
pub mod notes;
mod requests;
mod size;
mod unpriced;

pub use count_once::{Counted, count_once};
pub use description::{Description, MonthlyHours, Stage, Tool, capacity_of, stated, whole_number};
pub use group::{Group, GroupKind, Member, OnDemandShare, Override, TypeChoice, WarmPool};
pub use group::{group_request, percentage};
pub use instance::{AUTO_MODE_LABEL, Instance, Instances, State, group_name, is_identifying};
pub use lot::{Allocation, Lot, Machines, NotCovered, TypeOption, Types};
pub use size::{ScheduledAction, Size, minutes_of_week};
pub use unpriced::Unpriced;
