//! A plan, in each of its formats.

mod notes;
mod page;
mod paste;
mod reasons;
mod view;
mod worded;

pub use view::{Output, print};
pub use worded::{
    NodeUse, NodesToday, Plan, PlanTotal, PlannedNodes, PlannedPods, SingleType, UnplacedPods,
};
