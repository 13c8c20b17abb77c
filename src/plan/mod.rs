//! `plan`: the cheapest nodes for a cluster's pods. This states the packing problem in the
//! scheduler's terms, and reads its solution back in them.

mod adviser;
mod candidates;
mod controls;
mod grouping;
mod labels;
mod note;
mod planner;
mod pools;
mod proposal;
mod region;
mod review;
mod room;
mod searches;
mod statement;
mod supply;
mod today;
pub mod view;
mod zones;

pub use controls::Controls;
pub use note::PlanNote;
pub use planner::plan;
pub use proposal::{Housed, Misfit, NodeGroup, Proposal, Usage};
pub use room::Dimension;
pub use supply::Zone;
