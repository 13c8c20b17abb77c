//! Machines and groups in one typed form, whichever tool described them.

mod agreement;
mod count_once;
mod description;
mod extra;
mod group;
mod instance;
mod launch;
mod lot;
pub mod notes;
mod occupancy;
mod records;
mod requests;
mod same_group;
mod size;
mod unpriced;

pub use count_once::{Beside, Counted, count_once};
pub use description::{
    AUTO_MODE_LABEL, Description, MonthlyHours, Stage, Tool, capacity_of, stated, whole_number,
};
pub use extra::{Address, DEFAULT_VOLUME_TYPE, Extra, Guess, Volume};
pub use group::{
    FargateSelector, Group, GroupKind, Member, OnDemandShare, Override, TypeChoice, WarmPool,
};
pub use group::{group_request, percentage};
pub use instance::{Instance, Instances, State, group_name, is_identifying};
pub use lot::{Allocation, Lot, Machines, NotCovered, TypeOption, Types};
pub use occupancy::{Chips, Occupancy, Tenant};
pub use records::{ExtraRecord, ExtraRecords, Extras, gathered};
pub use size::{Extent, ScheduledAction, Size, minutes_of_week};
pub use unpriced::Unpriced;
