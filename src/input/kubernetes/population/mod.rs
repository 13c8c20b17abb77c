//! How many pods each workload stands for, over all the files of one run.

mod census;
mod identity;
mod note;
mod register;
mod scale;

pub use census::{Census, LivePod, PodCount, PodSet};
pub use note::{Counting, PopulationNote};
pub use register::Population;
